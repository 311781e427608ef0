//! Each lane's time, stacked by category.

use tracedrop_analysis::profile::{LaneTime, Profile};
use tracedrop_model::Category;

use super::{Style, category_legend};
use crate::axis::{AXIS_HEIGHT, Range, time_axis};
use crate::picture::{Anchor, Picture, Rect, Target};
use crate::text::{fitted, text_width};
use crate::{Highlight, units};

/// With more lanes than this, a bar is the mean of some neighbours.
const MOST_BARS: usize = 256;

pub fn lanes(profile: &Profile, style: &Style) -> Picture {
    let (theme, used) = (style.theme, || profile.categories.iter().map(|&(category, _)| category));
    let groups: Vec<_> = profile.lanes.chunks(profile.lanes.len().div_ceil(MOST_BARS).max(1)).collect();
    let mean_s = |group: &[LaneTime], category: Category| {
        group.iter().map(|lane| lane.categories[category as usize]).sum::<f64>() / group.len() as f64
    };
    let total_s = |group| used().map(|category| mean_s(group, category)).sum::<f64>();
    let longest_s = groups.iter().map(|group| total_s(group)).fold(1e-12, f64::max);
    let left = groups.iter().map(|group| text_width(&group[0].name)).fold(0.0, f32::max).min(0.35 * style.width) + 6.0;
    let (room, pitch) = (style.width - left, (700.0 / groups.len() as f32).clamp(12.0, 20.0).floor());

    let mut picture = category_legend(used(), style.width, theme);
    picture.place(time_axis(Range::between(0.0, longest_s), room, theme), (left, picture.height));
    picture.height += AXIS_HEIGHT;
    for group in groups {
        let row = Rect::new(0.0, picture.height, style.width, pitch);
        picture.height += pitch;
        picture.text(fitted(&group[0].name, left - 6.0), (left - 6.0, row.middle().1), Anchor::End, theme.ink());
        let mut tooltip = match group {
            [first, .., last] => format!("{} – {}, mean", first.name, last.name),
            _ => group[0].name.clone(),
        };
        let mut x = left;
        for (category, seconds) in used().map(|category| (category, mean_s(group, category))).filter(|(_, s)| *s > 0.0)
        {
            let width = room * (seconds / longest_s) as f32;
            picture.fill(Rect::new(x, row.top + 1.0, width, pitch - 2.0), theme.category(category));
            tooltip += &format!("\n{}: {}", category.label(), units::seconds(seconds));
            x += width;
        }
        if group.iter().any(|lane| style.highlight.has_lane(lane.lane)) {
            picture.outline(row, theme.ink());
        }
        let lanes = group.iter().map(|lane| lane.lane).collect();
        picture.hit(row, tooltip, Some(Target::Highlight(Highlight::Lanes(lanes))));
    }
    picture
}
