//! The bytes by rank and time that a tracer binned itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tracedrop_model::{BinnedBytes, Time};

use super::{Amount, IoFilter};
use crate::Selection;

/// With more ranks than this, neighbours share a row.
const MOST_ROWS: usize = 32;
const MOST_BINS: u64 = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BytesOverTime {
    pub interface: String,
    /// The first and last rank of each row, and its bins, which know bytes but no counts.
    pub rows: Vec<((u32, u32), Vec<Amount>)>,
}

/// The bins know no files and no part of the run, so there are none for a narrower question.
pub(super) fn bytes_over_time(selection: &Selection, filter: &IoFilter) -> Vec<BytesOverTime> {
    let mut by_interface = BTreeMap::<&str, Vec<&BinnedBytes>>::new();
    let recorded = selection.store.recorded_io.iter().filter(|_| selection.is_whole_run() && filter.file.is_empty());
    for own in recorded.flat_map(|recorded| &recorded.over_time) {
        if filter.interface.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(&own.interface)) {
            by_interface.entry(&own.interface).or_default().push(own);
        }
    }
    by_interface.into_iter().map(|(interface, ranks)| of_interface(selection, interface, ranks)).collect()
}

fn of_interface(selection: &Selection, interface: &str, mut ranks: Vec<&BinnedBytes>) -> BytesOverTime {
    ranks.sort_by_key(|own| own.rank);
    let end = ranks.iter().map(|own| own.bin_ticks.saturating_mul(own.bins.len() as u64)).fold(1, u64::max);
    let widest = ranks.iter().map(|own| own.bin_ticks).fold(1, u64::max);
    let width = widest.saturating_mul(end.div_ceil(widest).div_ceil(MOST_BINS));
    let edge_s = |bin: u64| selection.clock.seconds_at(Time(0).after(bin.saturating_mul(width)));
    let rows = ranks.chunks(ranks.len().div_ceil(MOST_ROWS)).map(|group| {
        let empty = |bin| Amount { span_s: Some((edge_s(bin), edge_s(bin + 1))), ..Amount::default() };
        let mut bins: Vec<Amount> = (0..end.div_ceil(width)).map(empty).collect();
        for own in group {
            for (&[bytes_read, bytes_written], bin) in own.bins.iter().zip(0..) {
                let position = (own.bin_ticks.saturating_mul(bin).min(end - 1) / width) as usize;
                bins[position].add(&Amount { bytes_read, bytes_written, ..Amount::default() });
            }
        }
        ((group[0].rank, group[group.len() - 1].rank), bins)
    });
    BytesOverTime { interface: interface.to_owned(), rows: rows.collect() }
}
