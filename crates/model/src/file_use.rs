//! What was done with a file, whether a tracer counted it or it is added up from single operations.

use serde::{Deserialize, Serialize};

use crate::{FileId, Interval, IoKind, IoOperation, LaneId};

/// The largest request of each size class but the last.
pub const SIZE_CLASS_ENDS: [u64; 9] =
    [100, 1 << 10, 10 << 10, 100 << 10, 1 << 20, 4 << 20, 10 << 20, 100 << 20, 1 << 30];

/// Requests by size class.
pub type SizeCounts = [u64; SIZE_CLASS_ENDS.len() + 1];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transfers {
    pub count: u64,
    pub bytes: u64,
    pub ticks: u64,
}

impl Transfers {
    #[inline]
    pub fn add(&mut self, other: Transfers) {
        self.count = self.count.saturating_add(other.count);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.ticks = self.ticks.saturating_add(other.ticks);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IoTally {
    pub reads: Transfers,
    pub writes: Transfers,
    pub opens: u64,
    pub closes: u64,
    pub seeks: u64,
    pub flushes: u64,
    /// The time in all but reads and writes.
    pub meta_ticks: u64,
}

impl IoTally {
    #[inline(always)]
    pub fn count(&mut self, operation: &IoOperation) {
        let one = Transfers { count: 1, bytes: operation.bytes, ticks: operation.span.ticks() };
        match operation.kind {
            IoKind::Read => return self.reads.add(one),
            IoKind::Write => return self.writes.add(one),
            IoKind::Open => self.opens += 1,
            IoKind::Close => self.closes += 1,
            IoKind::Seek => self.seeks += 1,
            IoKind::Flush => self.flushes += 1,
            IoKind::Other => {}
        }
        self.meta_ticks = self.meta_ticks.saturating_add(one.ticks);
    }

    pub fn add(&mut self, other: &IoTally) {
        self.reads.add(other.reads);
        self.writes.add(other.writes);
        self.opens = self.opens.saturating_add(other.opens);
        self.closes = self.closes.saturating_add(other.closes);
        self.seeks = self.seeks.saturating_add(other.seeks);
        self.flushes = self.flushes.saturating_add(other.flushes);
        self.meta_ticks = self.meta_ticks.saturating_add(other.meta_ticks);
    }

    /// Reads and writes together.
    pub fn transfers(&self) -> Transfers {
        let mut both = self.reads;
        both.add(self.writes);
        both
    }

    pub fn ticks(&self) -> u64 {
        self.transfers().ticks.saturating_add(self.meta_ticks)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FileUser {
    Lane(LaneId),
    /// A process of which there may be nothing but totals.
    Rank(u32),
    AllRanks,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub user: FileUser,
    pub bytes: u64,
    pub ticks: u64,
}

/// One user's work on one file. Pairs are of reads and writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileUse {
    pub file: FileId,
    pub user: FileUser,
    pub span: Interval,
    pub tally: IoTally,
    pub sizes: [SizeCounts; 2],
    /// Requests that begin before the end of the previous one.
    pub backward: [u64; 2],
    pub collective: [u64; 2],
    /// Requests that miss the alignment of the file, and that of memory.
    pub misaligned: [u64; 2],
    /// The fastest and the slowest of [`FileUser::AllRanks`].
    pub extremes: Option<[Load; 2]>,
}

impl FileUse {
    pub fn new(file: FileId, user: FileUser) -> FileUse {
        let (tally, sizes, span) = (IoTally::default(), Default::default(), Interval::NOTHING);
        FileUse {
            file,
            user,
            span,
            tally,
            sizes,
            backward: [0; 2],
            collective: [0; 2],
            misaligned: [0; 2],
            extremes: None,
        }
    }
}

/// The bytes that one rank moved through one interface, in bins of equal time from tick 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BinnedBytes {
    pub interface: String,
    pub rank: u32,
    pub bin_ticks: u64,
    /// Read and written.
    pub bins: Vec<[u64; 2]>,
}

/// The totals over the whole run that a tracer kept, with or without the single operations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedIo {
    pub ranks: u32,
    pub uses: Vec<FileUse>,
    pub over_time: Vec<BinnedBytes>,
    /// The one that a summary counts.
    pub main_interface: String,
    /// The interfaces of which the tracer dropped records.
    pub partial_interfaces: Vec<String>,
    /// How to make the tracer record single operations.
    pub timeline_advice: String,
}
