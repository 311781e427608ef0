//! Heat maps of bytes: by file and region, by file and lane, and by rank and time.

use tracedrop_analysis::io::{Amount, BytesOverTime, IoReport, RegionMap};

use super::io::{amount_tooltip, base_name, binned};
use super::legend::LEGEND_HEIGHT;
use super::{Style, heat_legend};
use crate::axis::Range;
use crate::io_tables::ranks_name;
use crate::picture::{Anchor, Picture, Rect, Target};
use crate::text::{fitted, text_width};
use crate::units;

const LABELLED_HEIGHT: f32 = 16.0;
/// Beyond this, rows get thinner and only some are named.
const TALLEST_MAP: f32 = 256.0;
const MOST_FILES: usize = 12;
const MOST_LANES: usize = 128;

struct HeatMap<'a> {
    rows: Vec<(String, &'a [Amount])>,
    /// What a cell stands for, given its column.
    column_name: &'a dyn Fn(usize, &Amount) -> String,
    ends: [String; 2],
    title: String,
}

fn heat_map(HeatMap { rows, column_name, ends, title }: HeatMap, style: &Style) -> Picture {
    let theme = style.theme;
    let names: Vec<_> = rows.iter().map(|(name, _)| fitted(base_name(name), 0.3 * style.width)).collect();
    let left = names.iter().map(|name| text_width(name)).fold(0.0, f32::max) + 6.0;
    let height = LABELLED_HEIGHT.min(TALLEST_MAP / rows.len() as f32);
    let grid = Rect::new(left, 4.0, style.width - left - 2.0, height * rows.len() as f32);
    let width = grid.width / rows.iter().map(|(_, cells)| cells.len()).fold(1, usize::max) as f32;
    let most = rows.iter().flat_map(|(_, cells)| *cells).map(Amount::bytes).fold(1, u64::max) as f64;
    let mut picture = Picture::new(style.width, grid.bottom() + 36.0 + LEGEND_HEIGHT);
    for (row, (name, cells)) in rows.iter().enumerate() {
        let strip = Rect::new(left, grid.top + height * row as f32, width * cells.len() as f32, height - 1.0);
        picture.fill(strip, theme.outside());
        if row % (LABELLED_HEIGHT / height).ceil() as usize == 0 {
            picture.text(&names[row], (left - 5.0, strip.middle().1), Anchor::End, theme.ink());
        }
        for (column, cell) in cells.iter().enumerate().filter(|(_, cell)| cell.bytes() > 0) {
            let rect = Rect { left: left + width * column as f32, width, ..strip };
            picture.fill(rect, theme.heat(cell.bytes() as f64 / most));
            let target = cell.span_s.map(|(from_s, to_s)| Target::Range { from_s, to_s });
            picture.hit(rect, amount_tooltip(format!("{name}\n{}", column_name(column, cell)), cell), target);
        }
    }
    let [first, last] = ends.map(|text| fitted(&text, grid.width / 2.0 - 4.0));
    picture.text(first, (left, grid.bottom() + 9.0), Anchor::Start, theme.muted());
    picture.text(last, (grid.right(), grid.bottom() + 9.0), Anchor::End, theme.muted());
    picture.text(title, (style.width / 2.0, grid.bottom() + 26.0), Anchor::Middle, theme.ink());
    let legend = heat_legend("Read and written", [0.0, most].map(units::bytes), style.width, theme);
    picture.place(legend, (0.0, picture.height - LEGEND_HEIGHT));
    picture
}

pub fn io_regions(map: &RegionMap, style: &Style) -> Picture {
    let edge = |bin: usize| units::bytes(bin as f64 * map.regions_per_bin as f64 * map.region_bytes as f64);
    let map = HeatMap {
        rows: map.files.iter().map(|(file, bins)| (file.name.clone(), bins.as_slice())).collect(),
        column_name: &|bin, _| format!("Offset {} to {}", edge(bin), edge(bin + 1)),
        ends: [edge(0), edge(map.files.iter().map(|(_, bins)| bins.len()).max().unwrap_or(0))],
        title: binned(format!("Regions of {}", units::bytes(map.region_bytes as f64)), map.regions_per_bin),
    };
    heat_map(map, style)
}

pub fn io_shares(report: &IoReport, style: &Style) -> Picture {
    let lanes: Vec<_> = report.shares.chunk_by(|a, b| a.lane_name == b.lane_name).collect();
    let per_column = lanes.len().div_ceil(MOST_LANES).max(1);
    let files = report.files.iter().take(MOST_FILES).filter(|row| row.tally.transfers().bytes > 0);
    let mut cells = vec![vec![Amount::default(); lanes.len().div_ceil(per_column)]; MOST_FILES];
    for (position, shares) in lanes.iter().enumerate() {
        let shown = shares.iter().filter(|share| share.file < MOST_FILES);
        shown.for_each(|share| cells[share.file][position / per_column].add(&share.amount));
    }
    let name =
        |position: usize| lanes.get(position).or(lanes.last()).map_or(String::new(), |own| own[0].lane_name.clone());
    let map = HeatMap {
        rows: files.zip(&cells).map(|(row, cells)| (row.file.name.clone(), cells.as_slice())).collect(),
        column_name: &|column, _| match per_column {
            1 => name(column),
            _ => format!("{} – {}", name(column * per_column), name((column + 1) * per_column - 1)),
        },
        ends: [name(0), if lanes.len() > 1 { name(lanes.len()) } else { String::new() }],
        title: binned("Lanes".into(), per_column as u64),
    };
    heat_map(map, style)
}

pub fn io_over_time(map: &BytesOverTime, style: &Style) -> Picture {
    let range = |bin: &Amount| bin.span_s.map(|(from_s, to_s)| Range { from_s, to_s }).unwrap_or_default();
    let bins = map.rows.first().map_or(&[][..], |(_, bins)| bins);
    let [first, last] = [bins.first(), bins.last()].map(|bin| bin.map(range).unwrap_or_default());
    let map = HeatMap {
        rows: map.rows.iter().map(|(ranks, bins)| (ranks_name(*ranks), bins.as_slice())).collect(),
        column_name: &|_, bin| range(bin).label(),
        ends: [first.from_s, last.to_s].map(units::seconds),
        title: format!("Time, in bins of {}", units::seconds(first.length_s())),
    };
    heat_map(map, style)
}
