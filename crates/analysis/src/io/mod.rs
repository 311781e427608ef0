//! A run's I/O: its operations, their summaries by file, time window and file region, and what is wrong with them.
//! An operation counts where it starts.

mod filter;
mod findings;
mod offsets;
mod operations;
mod recorded_bins;
mod regions;
mod report;
mod scan;
mod uses;
mod windows;

pub use filter::IoFilter;
pub use findings::findings;
pub use offsets::{OffsetMark, Offsets, offsets};
pub use operations::{OperationRow, Operations};
pub use recorded_bins::BytesOverTime;
pub use regions::{RegionMap, RegionRow, region_map, region_rows, usual_region_bytes};
pub use report::{Extent, InterfaceRow, IoReport, Lifetime, Share, report};
use serde::{Deserialize, Serialize};
use tracedrop_model::{Clock, Interval, IoTally};
use tracedrop_store::{SeriesKind, Store};
pub use windows::{WindowBins, WindowRow, WindowRows, window_bins};

pub fn is_recorded(store: &Store) -> bool {
    store.has(SeriesKind::Io) || store.recorded_io.is_some()
}

/// Reads and writes, and when they happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Amount {
    pub reads: u64,
    pub writes: u64,
    pub bytes_read: u64,
    pub bytes_written: u64,
    pub span_s: Option<(f64, f64)>,
}

impl Amount {
    pub fn of(&IoTally { reads, writes, .. }: &IoTally) -> Amount {
        Amount {
            reads: reads.count,
            writes: writes.count,
            bytes_read: reads.bytes,
            bytes_written: writes.bytes,
            span_s: None,
        }
    }

    fn new(tally: &IoTally, span: Interval, clock: Clock) -> Amount {
        Amount { span_s: span_s(span, clock), ..Amount::of(tally) }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes_read.saturating_add(self.bytes_written)
    }

    pub fn add(&mut self, other: &Amount) {
        self.reads = self.reads.saturating_add(other.reads);
        self.writes = self.writes.saturating_add(other.writes);
        self.bytes_read = self.bytes_read.saturating_add(other.bytes_read);
        self.bytes_written = self.bytes_written.saturating_add(other.bytes_written);
        self.span_s = self.span_s.into_iter().chain(other.span_s).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }
}

fn span_s(span: Interval, clock: Clock) -> Option<(f64, f64)> {
    (!span.is_nothing()).then(|| (clock.seconds_at(span.start), clock.seconds_at(span.end)))
}
