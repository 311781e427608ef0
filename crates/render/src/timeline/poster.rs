//! A frame with its lane names, axis and legend, to stand alone in a file.

use super::Frame;
use crate::axis::{AXIS_HEIGHT, time_axis};
use crate::charts::{heat_legend, legend};
use crate::picture::{Anchor, Picture, Rect};
use crate::text::fitted;
use crate::{Theme, units};

const NAMES_WIDTH: f32 = 130.0;
const LEGEND_ROOM: f32 = 28.0;

/// How much wider and higher than its frame a poster is.
pub fn poster_margins() -> (f32, f32) {
    (NAMES_WIDTH, AXIS_HEIGHT + LEGEND_ROOM)
}

pub fn poster(frame: Frame, theme: Theme) -> Picture {
    // A few lanes do not fill the frame.
    let used = frame.rows.last().map_or(0.0, |row| (row.top + row.height).ceil());
    let (width, height, margins) = (frame.picture.width, frame.picture.height.min(used), poster_margins());
    let bottom = AXIS_HEIGHT + height;
    let mut poster = Picture::new(width + margins.0, height + margins.1);
    poster.place(frame.picture, (NAMES_WIDTH, AXIS_HEIGHT));
    // Arrows run over the frame's edges.
    for (left, top, width, height) in [
        (0.0, 0.0, NAMES_WIDTH, bottom),
        (0.0, 0.0, poster.width, AXIS_HEIGHT),
        (0.0, bottom, poster.width, poster.height),
    ] {
        poster.fill(Rect::new(left, top, width, height), theme.background());
    }
    poster.place(time_axis(frame.range, width, theme), (NAMES_WIDTH, 0.0));
    for row in frame.rows.iter().filter(|row| row.height >= 8.0 && AXIS_HEIGHT + row.top + 8.0 < bottom) {
        let (x, y) = (4.0 + 8.0 * row.indent as f32, AXIS_HEIGHT + row.top + (row.height / 2.0).min(44.0));
        poster.text(fitted(&row.label, NAMES_WIDTH - x - 4.0), (x, y), Anchor::Start, theme.ink());
    }
    let legend = match frame.heat_scale {
        Some((title, ends)) => heat_legend(&title, ends, width, theme),
        None => {
            let regions = frame.regions.iter().map(|(region, colour)| (region.name.as_str(), *colour));
            legend(regions.chain(frame.categories.iter().map(|&own| (own.label(), theme.category(own)))), width, theme)
        }
    };
    poster.place(legend, (NAMES_WIDTH, bottom + 5.0));
    if frame.message_stride > 1 {
        let note = format!("Arrows: 1 message in {}", units::count(frame.message_stride));
        poster.text(note, (poster.width - 4.0, bottom + 15.0), Anchor::End, theme.muted());
    }
    poster
}
