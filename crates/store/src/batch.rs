use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use tracedrop_model::{
    Additions, Channel, Interval, LaneId, LayerId, Notices, RecordedIo, RecordedTotals, RegionId, Time,
};

use crate::columns::Writer;
use crate::sampling::{THUMBNAIL_SAMPLES, Thumbnail, sample_block, thumbnail_times};
use crate::summary::Summary;
use crate::{CallBlock, RowBuffer, SeriesKind, Tally};

/// What reading has found out, apart from the events.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Findings {
    pub span: Interval,
    /// Counts under the format's own names.
    pub records: BTreeMap<String, u64>,
    pub notices: Notices,
    /// What is particular to the format, each value as JSON.
    pub detail: BTreeMap<String, String>,
}

impl Default for Findings {
    fn default() -> Findings {
        Findings {
            span: Interval::NOTHING,
            records: BTreeMap::new(),
            notices: Notices::default(),
            detail: BTreeMap::new(),
        }
    }
}

impl Findings {
    pub fn count_records(&mut self, name: &str, count: u64) {
        if count > 0 {
            let total = self.records.entry(name.to_owned()).or_default();
            *total = total.saturating_add(count);
        }
    }

    pub fn merge(&mut self, other: &Findings) {
        self.span.include(other.span);
        other.records.iter().for_each(|(name, &count)| self.count_records(name, count));
        self.notices.merge(&other.notices);
        self.detail.extend(other.detail.clone());
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SealedCalls {
    pub span: Interval,
    pub events: u64,
    pub depth: u32,
    pub block: Range<usize>,
    pub thumbnail: Range<usize>,
    pub summary: Range<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SealedRows {
    pub kind: SeriesKind,
    pub span: Interval,
    pub first_posted: Time,
    pub len: u32,
    pub page: Range<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct TrackKey {
    pub lane: LaneId,
    pub layer: LayerId,
    /// Tells apart the tracks of one loader.
    pub serial: u32,
}

/// What a loader hands to the store in one go: sealed blocks as plain bytes, and what it learned on the way.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Batch {
    /// The stored size of the input behind it.
    pub input_bytes: u64,
    pub additions: Additions,
    pub findings: Findings,
    pub totals: Vec<(LaneId, RecordedTotals)>,
    pub io_totals: Option<RecordedIo>,
    /// How many more sends than receives were left out at the start of each channel.
    pub early_sends: Vec<(Channel, i64)>,
    pub(crate) calls: Vec<(TrackKey, SealedCalls)>,
    pub(crate) rows: Vec<(LaneId, SealedRows)>,
    #[serde(with = "serde_bytes")]
    pub(crate) bytes: Vec<u8>,
}

impl Batch {
    pub fn add_calls(&mut self, lane: LaneId, layer: LayerId, serial: u32, block: &CallBlock, tally: &mut Tally) {
        self.calls.push((TrackKey { lane, layer, serial }, seal_calls(block, tally, &mut self.bytes)));
    }

    /// Leaves `buffer` empty.
    pub fn add_rows(&mut self, lane: LaneId, buffer: &mut RowBuffer) {
        if !buffer.is_empty() {
            self.rows.push((lane, buffer.seal(&mut self.bytes)));
        }
    }

    pub fn sealed_bytes(&self) -> usize {
        self.bytes.len()
    }
}

pub(crate) fn seal_calls(block: &CallBlock, tally: &mut Tally, out: &mut Vec<u8>) -> SealedCalls {
    let (span, events) = (block.span(), block.times.len() as u64);
    let carried = tally.scan(block, Interval::ALL);
    let mut samples: Vec<Option<RegionId>> = Vec::new();
    if block.times.len() > THUMBNAIL_SAMPLES {
        samples.resize(THUMBNAIL_SAMPLES, None);
        sample_block(block, &thumbnail_times(span), &mut samples);
    }
    SealedCalls {
        span,
        events,
        depth: tally.nesting.greatest_depth as u32,
        block: Writer::page(out, |writer| block.write(writer, &tally.nesting)),
        thumbnail: Writer::page(out, |writer| writer.raw(&Thumbnail::encode(&samples))),
        summary: Writer::page(out, |writer| Summary::write(writer, events, &carried, &tally.drain())),
    }
}
