//! Time by kernel and type of worker, and the area bound that follows from it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tracedrop_model::{Colouring, LaneId, RegionId};

use super::Chosen;
use super::area_bound::{Load, area_bound};
use crate::names::RegionLabel;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelRow {
    pub region: RegionLabel,
    pub colouring: Colouring,
    pub worker_type: String,
    pub tasks: u64,
    pub total_s: f64,
    pub shortest_s: f64,
    pub longest_s: f64,
    pub outliers: u64,
    /// How many of the kernel's tasks the area bound gives to this type.
    pub ideal_tasks: Option<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct Totals {
    pub tasks: u64,
    pub ticks: u128,
    shortest: u64,
    longest: u64,
    outliers: u64,
}

impl Totals {
    const NONE: Totals = Totals { tasks: 0, ticks: 0, shortest: u64::MAX, longest: 0, outliers: 0 };

    fn add(&mut self, other: Totals) {
        (self.tasks, self.ticks) = (self.tasks + other.tasks, self.ticks + other.ticks);
        (self.shortest, self.longest) = (self.shortest.min(other.shortest), self.longest.max(other.longest));
        self.outliers += other.outliers;
    }
}

pub(super) type ByWorker = BTreeMap<LaneId, FxHashMap<RegionId, Totals>>;

pub(super) fn by_worker(chosen: &Chosen) -> ByWorker {
    let mut workers = ByWorker::new();
    for runs in chosen.runs.chunk_by(|a, b| a.lane == b.lane) {
        let kernels = workers.entry(runs[0].lane).or_default();
        for run in runs {
            let ticks = run.span.ticks();
            let totals = Totals { tasks: 1, ticks: ticks.into(), shortest: ticks, longest: ticks, outliers: 0 };
            kernels.entry(run.region).or_insert(Totals::NONE).add(totals);
        }
    }
    for (run, _) in chosen.outliers() {
        workers.entry(run.lane).or_default().entry(run.region).and_modify(|totals| totals.outliers += 1);
    }
    workers
}

/// The rows of some workers, the costliest first, and their area bound.
pub(super) fn kernels(chosen: &Chosen, totals: &ByWorker, lanes: &[LaneId]) -> (Vec<KernelRow>, Option<f64>) {
    let (definitions, clock) = (&chosen.selection.store.definitions, chosen.selection.clock);
    let type_name = |lane: LaneId| definitions.lanes[lane].worker_type.as_deref().unwrap_or("worker");
    let busy: Vec<LaneId> = lanes.iter().copied().filter(|lane| totals.contains_key(lane)).collect();
    let types = Vec::from_iter(busy.iter().map(|&lane| type_name(lane)).collect::<BTreeSet<_>>());
    let (mut workers, mut kernels) = (vec![0; types.len()], BTreeMap::<RegionId, BTreeMap<usize, Totals>>::new());
    for lane in busy {
        let worker_type = types.partition_point(|&name| name < type_name(lane));
        workers[worker_type] += 1;
        for (&region, &own) in &totals[&lane] {
            kernels.entry(region).or_default().entry(worker_type).or_insert(Totals::NONE).add(own);
        }
    }
    let load =
        |(&worker_type, own): (_, &Totals)| Load { worker_type, tasks: own.tasks, total_s: clock.seconds(own.ticks) };
    let loads: Vec<Vec<Load>> = kernels.values().map(|by_type| by_type.iter().map(load).collect()).collect();
    let bound = area_bound(&loads, &workers).filter(|_| !kernels.is_empty());

    let mut rows = Vec::new();
    for (kernel, (&region, by_type)) in kernels.iter().enumerate() {
        rows.extend(by_type.iter().enumerate().map(|(place, (&worker_type, own))| KernelRow {
            region: RegionLabel::new(definitions, region),
            colouring: definitions.regions[region].colouring,
            worker_type: types[worker_type].to_owned(),
            tasks: own.tasks,
            total_s: clock.seconds(own.ticks),
            shortest_s: clock.seconds(own.shortest),
            longest_s: clock.seconds(own.longest),
            outliers: own.outliers,
            ideal_tasks: bound.as_ref().map(|bound| bound.ideal_tasks[kernel][place]),
        }));
    }
    rows.sort_by(|a, b| b.total_s.total_cmp(&a.total_s).then_with(|| a.region.name.cmp(&b.region.name)));
    (rows, bound.map(|bound| bound.seconds))
}
