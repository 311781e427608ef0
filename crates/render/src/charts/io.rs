//! Reads and writes over time, by size, and by offset.

use tracedrop_analysis::io::{Amount, IoReport, Offsets, WindowBins};
use tracedrop_analysis::messages::Measure;
use tracedrop_model::Category;

use super::columns::{Bin, split_histogram};
use super::legend::LEGEND_HEIGHT;
use super::{Style, heat_legend, legend};
use crate::axis::{AXIS_HEIGHT, Range, time_axis};
use crate::io_tables::size_class;
use crate::picture::{Anchor, Picture, Rect, Target};
use crate::text::{fitted, text_width};
use crate::units;

const OFFSETS_HEIGHT: f32 = 192.0;

pub(super) fn amount_tooltip(title: String, amount: &Amount) -> String {
    let sides =
        [(amount.reads, amount.bytes_read, "read", "read"), (amount.writes, amount.bytes_written, "write", "written")];
    let lines =
        sides.into_iter().filter(|&(count, bytes, ..)| count > 0 || bytes > 0).map(|(count, bytes, noun, verb)| {
            let requests = if count > 0 { format!(" in {}", units::counted(count, noun)) } else { String::new() };
            format!("{} {verb}{requests}", units::bytes(bytes as f64))
        });
    [title].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}

/// `reads` is the part of each bin that is drawn below the writes.
fn reads_and_writes(bins: Vec<Bin>, reads: &[f64], title: &str, measure: Measure, style: &Style) -> Picture {
    let [read, write] = [Category::Compute, Category::Io].map(|category| style.theme.category(category));
    let mut picture = split_histogram(bins, (reads, read), title, measure, write, style);
    let key = legend([("Reads", read), ("Writes", write)].into_iter(), style.width, style.theme);
    picture.place(key, (0.0, picture.height));
    picture.height += LEGEND_HEIGHT;
    picture
}

pub fn io_bandwidth(windows: &WindowBins, style: &Style) -> Picture {
    let bin_s = windows.window_s * windows.windows_per_bin as f64;
    let bins = windows.bins.iter().enumerate().map(|(bin, tally)| {
        let (range, amount) = (Range::between(windows.start_s(bin), windows.start_s(bin + 1)), Amount::of(tally));
        let value = amount.bytes() as f64 / bin_s;
        Bin {
            label: units::moment(range.from_s, bin_s / 10.0),
            value,
            tooltip: amount_tooltip(format!("{}: {}", range.label(), units::bandwidth(value)), &amount),
            target: Some(Target::Range { from_s: range.from_s, to_s: range.to_s }),
        }
    });
    let reads: Vec<f64> = windows.bins.iter().map(|tally| tally.reads.bytes as f64 / bin_s).collect();
    let title = binned(format!("Windows of {}", units::moment(windows.window_s, 1e-12)), windows.windows_per_bin);
    reads_and_writes(bins.collect(), &reads, &title, Measure::Bandwidth, style)
}

/// Paths are long, and differ at their ends.
pub(super) fn base_name(path: &str) -> &str {
    path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(path)
}

pub(super) fn binned(title: String, per_bin: u64) -> String {
    if per_bin > 1 { format!("{title}, {} drawn as one", units::count(per_bin)) } else { title }
}

pub fn io_sizes(report: &IoReport, style: &Style) -> Picture {
    let [reads, writes] = report.sizes;
    let bins = reads.into_iter().zip(writes).enumerate().map(|(class, (reads, writes))| {
        let (least, most) = size_class(class);
        let label = units::bytes(least.saturating_sub(1) as f64);
        let title = most.map_or(format!("Above {label}"), |most| format!("{label} to {}", units::bytes(most as f64)));
        let tooltip = format!("{title}\n{}, {}", units::counted(reads, "read"), units::counted(writes, "write"));
        Bin { label, value: reads as f64 + writes as f64, tooltip, target: None }
    });
    reads_and_writes(bins.collect(), &reads.map(|count| count as f64), "Size of a request", Measure::Count, style)
}

pub fn io_offsets(offsets: &Offsets, style: &Style) -> Picture {
    let (theme, range) = (style.theme, Range::between(offsets.span_s.0, offsets.span_s.1));
    let levels = [0.0, 0.5, 1.0].map(|level| (level, units::bytes(offsets.end_byte as f64 * f64::from(level))));
    let left = levels.iter().map(|(_, text)| text_width(text)).fold(0.0, f32::max) + 6.0;
    let plot = Rect::new(left, 26.0, style.width - left - 2.0, OFFSETS_HEIGHT);
    let mut picture = Picture::new(style.width, plot.bottom() + AXIS_HEIGHT + LEGEND_HEIGHT);
    picture.text(fitted(base_name(&offsets.file), style.width), (0.0, 8.0), Anchor::Start, theme.muted());
    for (level, text) in levels {
        let y = plot.bottom() - plot.height * level;
        picture.line((plot.left, y), (plot.right(), y), theme.grid());
        picture.text(text, (plot.left - 5.0, y), Anchor::End, theme.muted());
    }
    let (width, height) = (plot.width / Offsets::COLUMNS as f32, plot.height / Offsets::ROWS as f32);
    let byte_at = |row: usize| units::bytes(offsets.end_byte as f64 * row as f64 / Offsets::ROWS as f64);
    for mark in &offsets.marks {
        let top = plot.bottom() - height * (mark.first_row + mark.rows) as f32;
        let rect = Rect::new(plot.left + width * mark.column as f32, top, width, height * mark.rows as f32);
        let level = if offsets.lanes.len() > 1 { mark.lane as f64 / (offsets.lanes.len() - 1) as f64 } else { 0.6 };
        picture.fill(rect, theme.heat(level));
        let [from_s, to_s] = [mark.column, mark.column + 1].map(|edge| range.at(edge as f64 / Offsets::COLUMNS as f64));
        let (first, last) = (byte_at(mark.first_row), byte_at(mark.first_row + mark.rows));
        let tooltip =
            format!("{}\n{}\nOffset {first} to {last}", offsets.lanes[mark.lane], Range { from_s, to_s }.label());
        let within_reach = Rect::new(rect.left - 1.0, rect.top - 2.0, rect.width + 2.0, rect.height + 4.0);
        picture.hit(within_reach, tooltip, Some(Target::Range { from_s, to_s }));
    }
    picture.place(time_axis(range, plot.width, theme), (plot.left, plot.bottom()));
    if let [first, .., last] = offsets.lanes.as_slice() {
        let ends = [first, last].map(|name| fitted(name, style.width / 4.0));
        picture.place(heat_legend("Lane", ends, style.width, theme), (0.0, picture.height - LEGEND_HEIGHT));
    }
    picture
}
