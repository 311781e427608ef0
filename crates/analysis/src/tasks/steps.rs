//! The run in equal steps of time: how many tasks were ready, and how evenly the workers were busy.

use serde::{Deserialize, Serialize};
use tracedrop_model::{Counter, LaneId, Time};
use tracedrop_store::SeriesKind;

use super::Chosen;
use crate::counters::{Bins, means};

const STEPS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub from_s: f64,
    pub to_s: f64,
    /// The share of the workers' time that went to tasks.
    pub busy: f64,
    /// 0 if all workers were equally busy, 1 if only one was. None if none was, or if there is only one.
    pub imbalance: Option<f64>,
}

fn bins(chosen: &Chosen) -> Bins {
    let [from_s, to_s] = [chosen.span.start, chosen.span.end].map(|time| chosen.selection.clock.seconds_at(time));
    Bins { from_s, to_s, count: if to_s > from_s { STEPS } else { 0 } }
}

pub(super) fn steps(chosen: &Chosen, workers: usize) -> Vec<Step> {
    let Bins { from_s, to_s, count } = bins(chosen);
    let position = |time: Time| time.since(chosen.span.start) as f64 / chosen.span.ticks() as f64 * count as f64;
    let (mut sums, mut most) = (vec![0.0; count], vec![0.0f64; count]);
    for runs in chosen.runs.chunk_by(|a, b| a.lane == b.lane) {
        let mut busy = vec![0.0; count];
        for run in runs {
            let (start, end) = (position(run.span.start), position(run.span.end));
            for step in (start as usize..count).take_while(|&step| (step as f64) < end) {
                busy[step] += end.min(step as f64 + 1.0) - start.max(step as f64);
            }
        }
        for (step, busy) in busy.into_iter().enumerate() {
            (sums[step], most[step]) = (sums[step] + busy, most[step].max(busy));
        }
    }
    let (edge, workers) = (|step: usize| from_s + (to_s - from_s) * step as f64 / count as f64, workers as f64);
    let step = |step: usize| {
        let (mean, most) = (sums[step] / workers, most[step]);
        let imbalance =
            (most > 0.0 && workers > 1.0).then(|| ((most - mean) / most * workers / (workers - 1.0)).max(0.0));
        Step { from_s: edge(step), to_s: edge(step + 1), busy: mean, imbalance }
    };
    (0..count).map(step).collect()
}

/// The mean number of ready tasks of a process in each step, if it records them.
pub(super) fn ready_tasks(chosen: &Chosen, process: LaneId) -> Option<Vec<f64>> {
    let store = chosen.selection.store;
    let counter = store.definitions.counters.find(Counter::READY_TASKS)?;
    store.lane(process).blocks(SeriesKind::Samples(counter)).first()?;
    let levels = means(store, process, counter, bins(chosen), usize::MAX);
    Some(levels.into_iter().map(|level| level.unwrap_or(0.0)).collect())
}

/// The stretches in which fewer than `workers` tasks were ready, from and to in seconds.
pub(super) fn lacking(steps: &[Step], ready: &[f64], workers: usize) -> Vec<(f64, f64)> {
    // A mean of equal levels can fall a rounding error below them.
    let lacks = |ready: f64| ready < workers as f64 - 1e-9;
    let marked: Vec<_> = steps.iter().zip(ready).map(|(step, &ready)| (step, lacks(ready))).collect();
    let stretches = marked.chunk_by(|a, b| a.1 == b.1).filter(|alike| alike[0].1);
    stretches.map(|alike| (alike[0].0.from_s, alike[alike.len() - 1].0.to_s)).collect()
}
