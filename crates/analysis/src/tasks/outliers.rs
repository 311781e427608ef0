//! Tasks that last unusually long for their kernel and type of worker.

use rustc_hash::FxHashMap;
use tracedrop_model::Definitions;

use super::graph::Run;

/// Tukey's fence lies this many interquartile ranges above the third quartile.
const FENCE: f64 = 1.5;

#[derive(Clone, Copy)]
pub struct Outlier {
    /// Its place among the graph's runs.
    pub run: usize,
    /// Of its kernel on its type of worker.
    pub median_ticks: f64,
}

/// Those that exceed their median by most come first.
pub(super) fn outliers(definitions: &Definitions, runs: &[Run]) -> Vec<Outlier> {
    let mut groups = FxHashMap::<_, Vec<(u64, usize)>>::default();
    for (index, run) in runs.iter().enumerate() {
        groups
            .entry((run.region, &definitions.lanes[run.lane].worker_type))
            .or_default()
            .push((run.span.ticks(), index));
    }
    let mut found = Vec::new();
    for mut group in groups.into_values() {
        let [first, median_ticks, third] = [0.25, 0.5, 0.75].map(|fraction| quantile(&mut group, fraction));
        let beyond = group.iter().filter(|&&(ticks, _)| ticks as f64 > third + FENCE * (third - first));
        found.extend(beyond.map(|&(ticks, run)| (ticks as f64 - median_ticks, Outlier { run, median_ticks })));
    }
    found.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.run.cmp(&b.1.run)));
    found.into_iter().map(|(_, outlier)| outlier).collect()
}

/// Interpolates linearly between neighbours, as R does by default.
fn quantile(group: &mut [(u64, usize)], fraction: f64) -> f64 {
    let place = fraction * (group.len() - 1) as f64;
    let (_, &mut (below, _), rest) = group.select_nth_unstable_by_key(place as usize, |&(ticks, _)| ticks);
    let above = rest.iter().map(|&(ticks, _)| ticks).min().unwrap_or(below);
    below as f64 + place.fract() * (above - below) as f64
}
