use pollster::block_on;
use tracedrop_analysis::tasks::{TaskGraph, TaskReport, TaskTotals, neighbourhood, report};
use tracedrop_model::{
    Counter, CounterMode, Dependency, DependencyKind, Event, Interval, Pace, Region, Sample, Sink, Task, TaskId, Time,
};
use tracedrop_store::Store;

use crate::stores::{definitions, drawn, lane, select, span, store};

/// A task's name, worker, start and end. Its number is its place in the list.
type Run = (&'static str, usize, i64, i64);

/// All workers belong to the first one's process, whose ready tasks follow `ready`.
fn program(workers: &[&str], runs: &[Run], dependencies: &[(u64, u64)], ready: &[(i64, f64)]) -> Store {
    let mut definitions = definitions(workers.len(), [""; 0]);
    for (index, worker_type) in workers.iter().enumerate() {
        let worker = &mut definitions.lanes[lane(index)];
        (worker.worker_type, worker.main_lane) = (Some(worker_type.to_string()), (index > 0).then(|| lane(0)));
    }
    let counter = Counter { name: Counter::READY_TASKS.into(), unit: String::new(), mode: CounterMode::LevelUntilNext };
    let (counter, id) = (definitions.counters.intern(counter), |number| TaskId { scope: 0, number });
    store(definitions, span(0, runs.iter().map(|run| run.3).max().unwrap()), |sink| {
        for (&(name, worker, start, end), number) in runs.iter().zip(0..) {
            let region = sink.definitions().regions.intern(Region::named(name.into()));
            sink.event(lane(worker), Event::Task(Task { span: span(start, end), id: id(number), region }));
        }
        for &(earlier, later) in dependencies {
            let dependency =
                Dependency { time: Time(0), earlier: id(earlier), later: id(later), kind: DependencyKind::Plain };
            sink.event(lane(0), Event::Dependency(dependency));
        }
        ready
            .iter()
            .for_each(|&(time, value)| sink.event(lane(0), Event::Sample(counter, Sample { time: Time(time), value })));
    })
}

fn report_on(store: &Store, window: Interval) -> tracedrop_analysis::Result<TaskReport> {
    let pace = Pace::default();
    block_on(async { report(&select(store, window), &TaskGraph::new(store, &pace).await, &pace).await })
}

fn whole(store: &Store) -> TaskReport {
    report_on(store, Interval::ALL).unwrap()
}

fn path_of(report: TaskReport) -> (f64, String) {
    let path = report.critical_path.unwrap();
    (path.length_s, path.first_tasks.into_iter().map(|call| call.region.name).collect())
}

/// Tasks of these lengths, one after another.
fn in_turn(name: &'static str, worker: usize, start: i64, lengths: &[i64]) -> Vec<Run> {
    let run = |end: &mut i64, length: &i64| Some((name, worker, std::mem::replace(end, *end + length), *end));
    lengths.iter().scan(start, run).collect()
}

const FOUR_TASKS: [Run; 4] = [("a", 0, 0, 1), ("b", 1, 0, 4), ("c", 1, 4, 6), ("d", 0, 1, 4)];

#[test]
fn the_area_bound_moves_tasks_to_where_they_are_fast() {
    let gemm = [in_turn("gemm", 0, 0, &[4; 3]), in_turn("gemm", 1, 0, &[4; 2]), in_turn("gemm", 2, 0, &[1; 5])];
    let runs = [gemm.concat(), in_turn("potrf", 1, 8, &[2; 4])].concat();
    let report = whole(&program(&["CPU", "CPU", "CUDA", "CUDA"], &runs, &[], &[]));
    assert!((report.area_bound_s.unwrap() - 8.0).abs() < 1e-9, "{:?}", report.area_bound_s);
    let rows = report
        .kernels
        .iter()
        .map(|row| (&*row.region.name, &*row.worker_type, row.tasks, row.ideal_tasks.unwrap().round()));
    assert_eq!(Vec::from_iter(rows), [("gemm", "CPU", 5, 2.0), ("potrf", "CPU", 4, 4.0), ("gemm", "CUDA", 5, 8.0)]);
    assert_eq!(Vec::from_iter(report.workers.iter().map(|row| row.idleness)), [0.25, 0.0, 0.6875, 1.0]);
    assert_eq!((report.run_s, report.critical_path), (16.0, None));
}

#[test]
fn the_critical_path_may_start_at_any_task() {
    let store = program(&["CPU"; 2], &FOUR_TASKS, &[(0, 2), (1, 2), (0, 3), (0, 3)], &[]);
    assert_eq!(whole(&store).totals, TaskTotals { count: 4, dependencies: 3 });
    assert_eq!(whole(&store).area_bound_s, Some(5.0));
    assert_eq!(path_of(whole(&store)), (6.0, "bc".into()));
    assert_eq!(path_of(report_on(&store, span(1, 9)).unwrap()), (3.0, "d".into()));
}

#[test]
fn paths_and_neighbours_go_through_jobs_that_never_ran() {
    let store = program(&["CPU"; 2], &FOUR_TASKS, &[(0, 3), (3, 70), (70, 71), (71, 2), (70, 2)], &[]);
    assert_eq!((whole(&store).totals.dependencies, path_of(whole(&store))), (1, (6.0, "adc".into())));

    let (graph, selection) = (block_on(TaskGraph::new(&store, &Pace::default())), select(&store, Interval::ALL));
    let around = neighbourhood(&selection, &graph, graph.runs[3].call(&selection).id).unwrap();
    let levels: Vec<_> = around.tasks.iter().map(|task| (task.call.region.name.as_str(), task.level)).collect();
    assert_eq!((levels, &around.edges[..]), (vec![("c", 0), ("d", -1), ("a", -2)], &[(1, 0), (2, 1)][..]));
    assert_eq!((around.predecessors, around.successors, around.is_on_critical_path), (1, 0, true));
}

#[test]
fn a_cycle_counts_each_of_its_tasks_once() {
    let store = program(&["CPU"; 2], &FOUR_TASKS, &[(0, 1), (1, 2), (2, 0), (3, 3)], &[]);
    assert_eq!(path_of(whole(&store)).0, 7.0);
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let (runs, dependencies) =
        (in_turn("a", 0, 0, &[1; 100_000]), Vec::from_iter((1..100_000).map(|later| (later, later - 1))));
    assert_eq!(path_of(whole(&program(&["CPU"], &runs, &dependencies, &[]))).0, 100_000.0);
}

#[test]
fn an_outlier_is_judged_among_its_kernel_and_type_of_worker() {
    // The quartiles are 22.5 and 47.5, which puts the fence at 85.
    let outliers = |longest| {
        let runs = [
            in_turn("a", 0, 0, &[10, 20, 30, 40, 50, longest]),
            in_turn("a", 1, 0, &[900]),
            in_turn("b", 0, 500, &[900]),
        ];
        let found = whole(&program(&["CPU", "CUDA"], &runs.concat(), &[], &[])).worst_outliers;
        Vec::from_iter(found.into_iter().map(|(call, median_s)| (call.duration_s, median_s)))
    };
    assert_eq!((outliers(85), outliers(86)), (vec![], vec![(86.0, 35.0)]));
}

#[test]
fn steps_tell_where_tasks_are_lacking_or_unevenly_spread() {
    let report =
        whole(&program(&["CPU"; 2], &[("a", 0, 0, 100), ("a", 1, 0, 50)], &[], &[(10, 2.0), (40, 1.0), (70, 5.0)]));
    assert_eq!(report.processes[0].lacks_ready_tasks, [(0.0, 10.0), (40.0, 70.0)]);
    assert_eq!(
        [10, 90].map(|step| (report.steps[step].busy, report.steps[step].imbalance)),
        [(1.0, Some(0.0)), (0.5, Some(1.0))]
    );
}

#[test]
fn without_tasks_the_answer_says_so() {
    assert_eq!(report_on(&drawn(&["a )"]), Interval::ALL).unwrap_err().to_string(), "This trace records no tasks.");
    assert!(report_on(&program(&["CPU"; 2], &FOUR_TASKS, &[], &[]), span(5, 6)).is_err());
}
