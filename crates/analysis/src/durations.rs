//! How long the calls of a region last.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use tracedrop_model::Pace;

use crate::find::{Wanted, census};
use crate::names::RegionSet;
use crate::{Result, Selection, Unavailable};

const BINS: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DurationBin {
    pub ticks: RangeInclusive<u64>,
    pub least_s: f64,
    pub most_s: f64,
    pub calls: u64,
    pub total_s: f64,
}

/// Bins from the shortest call to the longest, each wider than the last by one factor: durations have long tails.
pub async fn histogram(selection: &Selection<'_>, regions: &RegionSet, pace: &Pace) -> Result<Vec<DurationBin>> {
    selection.require_calls()?;
    let ticks = census(selection, regions).1.ok_or(Unavailable::NoneSelected("calls of this region that start"))?;
    let (shortest, longest) = (*ticks.start(), *ticks.end());
    let (low, high) = (shortest.max(1) as f64, longest as f64 + 1.0);
    let edge = |bin: usize| ((low * (high / low).powf(bin as f64 / BINS as f64)) as u64).clamp(shortest, longest);
    let mut edges: Vec<u64> = std::iter::once(shortest).chain((1..BINS).map(edge)).collect();
    edges.dedup();

    let mut sums = vec![(0u64, 0u128); edges.len()];
    let count = |_, _, call: tracedrop_store::Call| {
        let (calls, total) = &mut sums[edges.partition_point(|&edge| edge <= call.span.ticks()) - 1];
        (*calls, *total) = (*calls + 1, *total + u128::from(call.span.ticks()));
    };
    Wanted::any_of(regions).for_each(selection, selection.window, pace, count).await;

    let seconds = |ticks: u64| selection.clock.seconds(ticks);
    let bins = sums.into_iter().enumerate().map(|(index, (calls, total))| {
        let (least, most) = (edges[index], edges.get(index + 1).map_or(longest, |next| next - 1));
        let total_s = selection.clock.seconds(total);
        DurationBin { ticks: least..=most, least_s: seconds(least), most_s: seconds(most), calls, total_s }
    });
    Ok(bins.collect())
}
