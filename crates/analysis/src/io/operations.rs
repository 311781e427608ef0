//! The single operations, in order of start.

use serde::{Deserialize, Serialize};
use tracedrop_model::{File, IoKind, LaneId, Pace};

use super::IoFilter;
use super::scan::{Order, Scan, require_operations};
use crate::{Result, Selection};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperationRow {
    pub kind: IoKind,
    pub file: File,
    pub lane: LaneId,
    pub lane_name: String,
    pub start_s: f64,
    pub duration_s: f64,
    /// Where a transfer began, or where a seek went.
    pub offset: Option<u64>,
    pub bytes: u64,
    pub is_collective: bool,
    pub has_failed: bool,
}

pub struct Operations<'a> {
    selection: Selection<'a>,
    scan: Scan<'a>,
    kind: Option<IoKind>,
}

impl<'a> Operations<'a> {
    /// Nothing is added up here, so all interfaces are listed unless one is chosen.
    pub fn new(selection: &Selection<'a>, filter: &IoFilter, kind: Option<IoKind>) -> Result<Operations<'a>> {
        require_operations(selection)?;
        let definitions = &selection.store.definitions;
        let files = match filter.interface {
            Some(_) => filter.apply(definitions)?,
            None => filter.in_all_interfaces(definitions),
        };
        Ok(Operations { selection: selection.clone(), scan: Scan::new(selection, files, Order::AcrossLanes), kind })
    }

    /// The next few, or none at the end.
    pub async fn next_rows(&mut self, pace: &Pace) -> Option<Vec<OperationRow>> {
        let (selection, mut rows) = (&self.selection, Vec::new());
        loop {
            let has_more = self.scan.step(&mut |lane, own| {
                rows.extend(self.kind.is_none_or(|kind| kind == own.kind).then(|| OperationRow {
                    kind: own.kind,
                    file: selection.store.definitions.files[own.file].clone(),
                    lane,
                    lane_name: selection.lane_name(lane).to_owned(),
                    start_s: selection.clock.seconds_at(own.span.start),
                    duration_s: selection.clock.seconds(own.span.ticks()),
                    offset: own.offset,
                    bytes: own.bytes,
                    is_collective: own.is_collective,
                    has_failed: own.has_failed,
                }));
            });
            self.scan.pause(pace).await;
            if !has_more || !rows.is_empty() {
                return Some(rows).filter(|rows| !rows.is_empty());
            }
        }
    }
}
