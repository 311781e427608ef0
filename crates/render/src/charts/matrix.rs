//! Who sends to whom: a row for each sender, a column for each receiver.

use tracedrop_analysis::messages::{Measure, Messages, Party};

use super::legend::LEGEND_HEIGHT;
use super::{Style, heat_legend, measure_name, measure_text, traffic_tooltip};
use crate::Highlight;
use crate::picture::{Anchor, Picture, Rect, Target};
use crate::text::{fitted, text_width};

const LARGEST_CELL: f32 = 56.0;
const TOP: f32 = 34.0;

/// `42` for `rank 42`, where all names begin with that word; a group goes by its first.
fn short_names(parties: &[Party]) -> Vec<String> {
    let first_word =
        parties.first().and_then(|party| party.name.split_inclusive(' ').next()).filter(|w| w.ends_with(' '));
    let shared = first_word.filter(|word| parties.iter().all(|party| party.name.starts_with(word))).map_or(0, str::len);
    parties.iter().map(|party| fitted(party.name[shared..].split(" – ").next().unwrap_or(""), 80.0)).collect()
}

pub fn matrix(messages: &Messages, measure: Measure, style: &Style) -> Picture {
    let (senders, receivers, theme) = (short_names(&messages.senders), short_names(&messages.receivers), style.theme);
    let widest = |names: &[String]| names.iter().map(|name| text_width(name)).fold(0.0, f32::max);
    let left = widest(&senders) + 24.0;
    let side = ((style.width - left - 2.0) / receivers.len() as f32).min(LARGEST_CELL);
    let grid = Rect::new(left, TOP, side * receivers.len() as f32, side * senders.len() as f32);
    let cell = |row: usize, column: usize| Rect::new(left + side * column as f32, TOP + side * row as f32, side, side);

    let mut picture = Picture::new(style.width, grid.bottom().max(TOP + 44.0) + LEGEND_HEIGHT + 6.0);
    picture.text("Receiver", (grid.middle().0, 8.0), Anchor::Middle, theme.ink());
    picture.text("Sender", (7.0, grid.middle().1.max(TOP + 22.0)), Anchor::Upright, theme.ink());
    let every = |room: f32| ((room / side).ceil() as usize).next_power_of_two();
    for (row, name) in senders.iter().enumerate().step_by(every(14.0)) {
        picture.text(name, (left - 4.0, cell(row, 0).middle().1), Anchor::End, theme.muted());
    }
    for (column, name) in receivers.iter().enumerate().step_by(every(widest(&receivers) + 8.0)) {
        picture.text(name, (cell(0, column).middle().0, TOP - 9.0), Anchor::Middle, theme.muted());
    }
    picture.fill(grid, theme.dimmed().faded(0.55));

    let most = messages.cells().filter_map(|(.., traffic)| traffic.measure(measure)).fold(0.0, f64::max);
    let gap = if side >= 10.0 { 1.0 } else { 0.0 };
    let mut outlined = Vec::new();
    for (row, column, traffic) in messages.cells() {
        let (sender, receiver, rect) = (&messages.senders[row], &messages.receivers[column], cell(row, column));
        let value = traffic.measure(measure);
        let colour = value.map_or(theme.grid(), |value| theme.heat(value / most.max(f64::MIN_POSITIVE)));
        picture.fill(Rect { width: side - gap, height: side - gap, ..rect }, colour);
        if let Some(text) = value.map(|value| measure_text(measure, value)).filter(|text| text_width(text) <= side) {
            picture.text(text, rect.middle(), Anchor::Middle, colour.readable());
        }
        let pair = Highlight::pair(messages, row, column);
        let has_picked_lane = |party: &Party| party.processes.iter().any(|&lane| style.highlight.has_lane(lane));
        let is_of_picked_lane =
            matches!(style.highlight, Highlight::Lanes(_)) && (has_picked_lane(sender) || has_picked_lane(receiver));
        outlined.extend((pair == style.highlight || is_of_picked_lane).then_some(rect));
        let tooltip = traffic_tooltip(format!("{} → {}", sender.name, receiver.name), traffic);
        picture.hit(rect, tooltip, Some(Target::Highlight(pair)));
    }
    outlined.into_iter().for_each(|rect| picture.outline(rect, theme.category(tracedrop_model::Category::Mpi)));
    let ends = [0.0, most].map(|value| measure_text(measure, value));
    let legend = heat_legend(measure_name(measure), ends, style.width, theme);
    picture.place(legend, (0.0, picture.height - LEGEND_HEIGHT));
    picture
}
