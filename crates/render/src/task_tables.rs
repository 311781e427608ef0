//! The tables of a [`TaskReport`]. Rows keep the order of the report.

use tracedrop_analysis::tasks::TaskReport;

use crate::table::{Cell, Table};
use crate::units;

pub const NO_DEPENDENCIES: &str = "This trace records no dependencies, so it has no critical path.";

pub fn headline(report: &TaskReport) -> String {
    let counts = [(report.totals.count, "task"), (report.workers.len() as u64, "worker"), (report.outliers, "outlier")];
    let [tasks, workers, outliers] = counts.map(|(count, noun)| units::counted(count, noun));
    format!("{tasks} on {workers}, {outliers}")
}

/// The run's length and its lower bounds, as far as they are known: name, key and seconds.
pub fn lengths(report: &TaskReport) -> impl Iterator<Item = (&'static str, &'static str, Option<f64>)> {
    let path = report.critical_path.as_ref();
    [
        ("Real run", "run_s", Some(report.run_s)),
        ("Area bound", "area_bound_s", report.area_bound_s),
        ("Critical path", "critical_path_s", path.map(|path| path.length_s)),
        ("With its messages", "critical_path_with_transfers_s", path.and_then(|path| path.with_transfers_s)),
    ]
    .into_iter()
}

pub fn bounds(report: &TaskReport) -> Table {
    let row = |(name, _, seconds): (&str, _, Option<f64>)| {
        Some([Cell::text(name), Cell::Seconds(seconds?), Cell::share(seconds?, report.run_s)])
    };
    Table::new([("name", "Length"), ("time_s", "Time"), ("share", "Of the run")], lengths(report).filter_map(row))
}

pub fn kernels(report: &TaskReport) -> Table {
    let columns = [
        ("name", "Kernel"),
        ("worker_type", "On"),
        ("tasks", "Tasks"),
        ("ideal_tasks", "Ideal"),
        ("total_s", "Time"),
        ("mean_s", "Mean"),
        ("min_s", "Shortest"),
        ("max_s", "Longest"),
        ("outliers", "Outliers"),
    ];
    let rows = report.kernels.iter().map(|row| {
        [
            Cell::text(&row.region.name),
            Cell::text(&row.worker_type),
            Cell::Count(row.tasks),
            row.ideal_tasks.map_or(Cell::Empty, Cell::Quantity),
            Cell::Seconds(row.total_s),
            Cell::Seconds(row.total_s / row.tasks as f64),
            Cell::Seconds(row.shortest_s),
            Cell::Seconds(row.longest_s),
            Cell::Count(row.outliers),
        ]
    });
    Table::new(columns, rows)
}

pub fn workers(report: &TaskReport) -> Table {
    let rows = report.workers.iter();
    Table::new(
        [("name", "Worker"), ("tasks", "Tasks"), ("busy_s", "Busy"), ("idleness", "Idle")],
        rows.map(|row| {
            [Cell::text(&row.name), Cell::Count(row.tasks), Cell::Seconds(row.busy_s), Cell::Share(row.idleness)]
        }),
    )
}

pub fn processes(report: &TaskReport) -> Table {
    let columns = [
        ("name", "Process"),
        ("workers", "Workers"),
        ("area_bound_s", "Area bound"),
        ("lacking_ready_tasks", "Too few ready"),
    ];
    let rows = report.processes.iter().map(|row| {
        let lacking = if row.ready_tasks.is_some() { Cell::share(row.lacking_s(), report.run_s) } else { Cell::Empty };
        [Cell::text(&row.name), Cell::Count(row.workers), Cell::seconds(row.area_bound_s), lacking]
    });
    Table::new(columns, rows)
}

/// The stretches in which too few tasks were ready.
pub fn shortages(report: &TaskReport) -> Table {
    let rows = report.processes.iter().flat_map(|row| {
        let stretches = row.lacks_ready_tasks.iter();
        stretches.map(|&(from_s, to_s)| [Cell::text(&row.name), Cell::Moment(from_s), Cell::Moment(to_s)])
    });
    Table::new([("process", "Process"), ("from_s", "From"), ("to_s", "To")], rows)
}

pub fn outliers(report: &TaskReport) -> Table {
    let columns = [
        ("name", "Outlier"),
        ("lane", "Worker"),
        ("start_s", "Start"),
        ("duration_s", "Duration"),
        ("median_s", "Median"),
    ];
    let rows = report.worst_outliers.iter().map(|(call, median_s)| {
        let (name, lane) = (Cell::text(&call.region.name), Cell::text(&call.lane_name));
        [name, lane, Cell::Moment(call.start_s), Cell::Seconds(call.duration_s), Cell::Seconds(*median_s)]
    });
    Table::new(columns, rows)
}

pub fn critical_path(report: &TaskReport) -> Table {
    crate::tables::calls(report.critical_path.as_ref().map_or(&[], |path| &path.first_tasks))
}

pub fn steps(report: &TaskReport) -> Table {
    let rows = report.steps.iter().map(|step| {
        let imbalance = step.imbalance.map_or(Cell::Empty, Cell::Share);
        [Cell::Moment(step.from_s), Cell::Moment(step.to_s), Cell::Share(step.busy), imbalance]
    });
    Table::new([("from_s", "From"), ("to_s", "To"), ("busy", "Busy"), ("imbalance", "Imbalance")], rows)
}
