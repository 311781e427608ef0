//! Where in a file each lane read and wrote as time went by, on a grid as fine as a chart.

use serde::{Deserialize, Serialize};
use tracedrop_model::{Id, IoOperation, LaneId, Pace};

use super::Extent;
use super::filter::ChosenFiles;
use super::scan::{Order, Scan, byte_range, require_operations};
use crate::{Result, Selection, Unavailable};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offsets {
    pub file: String,
    pub end_byte: u64,
    pub span_s: (f64, f64),
    /// The names of the lanes that have a mark, in natural order.
    pub lanes: Vec<String>,
    pub marks: Vec<OffsetMark>,
}

impl Offsets {
    pub const COLUMNS: usize = 160;
    pub const ROWS: usize = 96;
}

/// Neighbouring cells of one column in which one lane began operations. Of several lanes in a cell, one stands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OffsetMark {
    pub column: usize,
    pub first_row: usize,
    pub rows: usize,
    /// Its position in [`Offsets::lanes`].
    pub lane: usize,
}

pub async fn offsets(selection: &Selection<'_>, extent: Extent, pace: &Pace) -> Result<Offsets> {
    require_operations(selection)?;
    let (definitions, span, clock) = (&selection.store.definitions, selection.span(), selection.clock);
    let file = definitions.files.get(extent.file).ok_or(Unavailable::NoneSelected("transfers"))?.name.clone();
    let mut grid = vec![[None::<LaneId>; Offsets::ROWS]; Offsets::COLUMNS];
    let columns_per_tick = Offsets::COLUMNS as f64 / span.ticks().max(1) as f64;
    let rows_per_byte = Offsets::ROWS as f64 / extent.end_byte.max(1) as f64;
    let row = |byte: u64| ((byte as f64 * rows_per_byte) as usize).min(Offsets::ROWS - 1);
    Scan::new(selection, ChosenFiles::only(definitions, [extent.file]), Order::WithinProcess)
        .run(
            pace,
            #[inline(always)]
            |lane, operation: &IoOperation| {
                let Some((start, end)) = byte_range(operation) else { return };
                let column = (span.clamp(operation.span.start).since(span.start) as f64 * columns_per_tick) as usize;
                grid[column.min(Offsets::COLUMNS - 1)][row(start)..=row(end - 1)].fill(Some(lane));
            },
        )
        .await;

    let mut positions = vec![None; definitions.lanes.len()];
    grid.iter().flatten().flatten().for_each(|lane| positions[lane.index()] = Some(0));
    let lanes: Vec<LaneId> = selection.lanes.iter().copied().filter(|lane| positions[lane.index()].is_some()).collect();
    lanes.iter().enumerate().for_each(|(position, lane)| positions[lane.index()] = Some(position));
    let mut marks = Vec::new();
    for (column, cells) in grid.iter().enumerate() {
        let mut first_row = 0;
        for run in cells.chunk_by(|a, b| a == b) {
            let lane = run[0].and_then(|lane| positions[lane.index()]);
            marks.extend(lane.map(|lane| OffsetMark { column, first_row, rows: run.len(), lane }));
            first_row += run.len();
        }
    }
    let lanes = lanes.into_iter().map(|lane| selection.lane_name(lane).to_owned()).collect();
    let span_s = (clock.seconds_at(span.start), clock.seconds_at(span.end.max(span.start.after(1))));
    Ok(Offsets { file, end_byte: extent.end_byte, span_s, lanes, marks })
}
