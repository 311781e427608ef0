//! Runs of task-based programs: where the time went, and how much shorter the run could have been.

mod area_bound;
mod critical_path;
mod findings;
mod graph;
mod kernels;
mod neighbourhood;
mod outliers;
mod steps;

pub use critical_path::CriticalPath;
pub use findings::findings;
pub use graph::{Run, TaskGraph};
use indexmap::IndexMap;
pub use kernels::KernelRow;
pub use neighbourhood::{Neighbour, Neighbourhood, neighbourhood};
pub use outliers::Outlier;
use serde::{Deserialize, Serialize};
pub use steps::Step;
use tracedrop_model::{Id, Interval, LaneId, Pace};

use crate::find::FoundCall;
use crate::{Result, Selection, Unavailable};

const MOST_LISTED: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskTotals {
    pub count: u64,
    /// The direct ones between two of the counted tasks.
    pub dependencies: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskReport {
    pub totals: TaskTotals,
    /// From the first start to the last end.
    pub run_s: f64,
    pub area_bound_s: Option<f64>,
    /// None if the trace records no dependencies.
    pub critical_path: Option<CriticalPath>,
    pub kernels: Vec<KernelRow>,
    /// Also those that ran nothing.
    pub workers: Vec<WorkerRow>,
    pub processes: Vec<ProcessRow>,
    pub outliers: u64,
    /// Each with the median of its kind.
    pub worst_outliers: Vec<(FoundCall, f64)>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkerRow {
    pub lane: LaneId,
    pub name: String,
    pub tasks: u64,
    pub busy_s: f64,
    /// A share of the run.
    pub idleness: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProcessRow {
    pub name: String,
    pub workers: u64,
    pub area_bound_s: Option<f64>,
    /// The mean in each step, if the trace records it.
    pub ready_tasks: Option<Vec<f64>>,
    /// From and to, in seconds: where fewer tasks were ready than the smallest process has workers.
    pub lacks_ready_tasks: Vec<(f64, f64)>,
}

impl ProcessRow {
    pub fn lacking_s(&self) -> f64 {
        self.lacks_ready_tasks.iter().fold(0.0, |sum, (from_s, to_s)| sum + to_s - from_s)
    }
}

/// The tasks that start in a selection. They count whole.
struct Chosen<'a> {
    selection: &'a Selection<'a>,
    graph: &'a TaskGraph,
    has_lane: Vec<bool>,
    /// By lane, and then by start.
    runs: Vec<&'a Run>,
    /// By node.
    has_task: Vec<bool>,
    span: Interval,
}

impl<'a> Chosen<'a> {
    fn new(selection: &'a Selection, graph: &'a TaskGraph) -> Chosen<'a> {
        let (has_lane, has_task) = (vec![false; selection.store.lanes().len()], vec![false; graph.run_of.len()]);
        let mut chosen = Chosen { selection, graph, has_lane, runs: Vec::new(), has_task, span: Interval::NOTHING };
        selection.lanes.iter().for_each(|lane| chosen.has_lane[lane.index()] = true);
        chosen.runs = graph.runs.iter().filter(|run| chosen.has(run)).collect();
        for run in &chosen.runs {
            chosen.has_task[run.node as usize] = true;
            chosen.span.include(run.span);
        }
        chosen
    }

    fn has(&self, run: &Run) -> bool {
        self.has_lane[run.lane.index()] && self.selection.window.contains(run.span.start)
    }

    fn outliers(&self) -> impl Iterator<Item = (&Run, f64)> {
        let runs = self.graph.outliers.iter().map(|outlier| (&self.graph.runs[outlier.run], outlier.median_ticks));
        runs.filter(|(run, _)| self.has(run))
    }

    fn totals(&self) -> TaskTotals {
        let tasks = (0..).zip(&self.has_task).filter_map(|(node, &is_chosen)| is_chosen.then_some(node));
        let earlier = tasks.clone().flat_map(|node| self.graph.predecessors.of(node));
        let dependencies = earlier.filter(|&&node| self.has_task.get(node as usize) == Some(&true));
        TaskTotals { count: tasks.count() as u64, dependencies: dependencies.count() as u64 }
    }
}

/// None if the trace has no tasks.
pub fn totals(selection: &Selection, graph: &TaskGraph) -> Option<TaskTotals> {
    (!graph.runs.is_empty()).then(|| Chosen::new(selection, graph).totals())
}

pub async fn report(selection: &Selection<'_>, graph: &TaskGraph, pace: &Pace) -> Result<TaskReport> {
    graph.runs.first().ok_or(Unavailable::NotRecorded("tasks"))?;
    let (chosen, definitions, clock) = (Chosen::new(selection, graph), &selection.store.definitions, selection.clock);
    chosen.runs.first().ok_or(Unavailable::NoneSelected("tasks"))?;
    pace.step(1, 4).await;
    let (by_worker, run_s) = (kernels::by_worker(&chosen), clock.seconds(chosen.span.ticks()));
    let is_worker = |lane: &LaneId| definitions.lanes[*lane].worker_type.is_some() || by_worker.contains_key(lane);
    let lanes: Vec<LaneId> = selection.lanes.iter().copied().filter(is_worker).collect();
    let (kernels, area_bound_s) = kernels::kernels(&chosen, &by_worker, &lanes);
    let worker = |&lane: &LaneId| {
        let own = by_worker.get(&lane).into_iter().flat_map(|kernels| kernels.values());
        let busy_s = clock.seconds(own.clone().map(|totals| totals.ticks).sum::<u128>());
        let (name, idleness) = (selection.lane_name(lane).to_owned(), 1.0 - (busy_s / run_s).min(1.0));
        WorkerRow { lane, name, tasks: own.map(|totals| totals.tasks).sum(), busy_s, idleness }
    };
    pace.step(2, 4).await;
    let steps = steps::steps(&chosen, lanes.len());
    let processes = processes(&chosen, &by_worker, &lanes, &steps, pace).await;
    pace.step(3, 4).await;
    let outlier =
        |(run, median_ticks): (&Run, f64)| (run.call(selection), median_ticks / clock.ticks_per_second as f64);
    Ok(TaskReport {
        totals: chosen.totals(),
        run_s,
        area_bound_s,
        critical_path: critical_path::critical_path(&chosen),
        kernels,
        workers: lanes.iter().map(worker).collect(),
        processes,
        outliers: chosen.outliers().count() as u64,
        worst_outliers: chosen.outliers().take(MOST_LISTED).map(outlier).collect(),
        steps,
    })
}

async fn processes(
    chosen: &Chosen<'_>,
    by_worker: &kernels::ByWorker,
    workers: &[LaneId],
    steps: &[Step],
    pace: &Pace,
) -> Vec<ProcessRow> {
    let mut teams = IndexMap::<LaneId, Vec<LaneId>>::new();
    workers
        .iter()
        .for_each(|&lane| teams.entry(chosen.selection.store.definitions.process_of(lane)).or_default().push(lane));
    let (smallest, mut rows) = (teams.values().map(Vec::len).min().unwrap_or(0), Vec::new());
    for (process, team) in teams {
        let ready_tasks = steps::ready_tasks(chosen, process);
        rows.push(ProcessRow {
            name: chosen.selection.lane_name(process).to_owned(),
            workers: team.len() as u64,
            area_bound_s: kernels::kernels(chosen, by_worker, &team).1,
            lacks_ready_tasks: ready_tasks.as_ref().map_or(Vec::new(), |ready| steps::lacking(steps, ready, smallest)),
            ready_tasks,
        });
        pace.pause().await;
    }
    rows
}
