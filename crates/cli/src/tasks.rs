//! `tracedrop tasks`.

use std::io::{self, Write};

use anyhow::Result;
use clap::ValueEnum;
use serde_json::{Map, Value, json};
use tracedrop_analysis::tasks::TaskReport;
use tracedrop_engine::queries::TasksOf;
use tracedrop_render::table::Table;
use tracedrop_render::{task_tables, units};

use crate::arguments::{Report, TasksBy};
use crate::open::Opened;
use crate::output::{aligned, print_json, print_table};

const OVERVIEW_ROWS: usize = 10;

pub fn tasks(options: &Report, by: Option<TasksBy>) -> Result<()> {
    let opened = Opened::loaded(&options.input)?;
    let report = opened.ask(TasksOf(opened.scope.clone()));
    opened.print_notices();
    let report = report?;
    match by.or(options.csv.then_some(TasksBy::Kernel)) {
        Some(by) => print_table(&table(&report, by).1, options)?,
        None if options.json => print_json(&all_figures(&report))?,
        None => writeln!(io::stdout(), "{}", overview(&report))?,
    }
    Ok(())
}

/// With its key in JSON.
fn table(report: &TaskReport, by: TasksBy) -> (&'static str, Table) {
    match by {
        TasksBy::Kernel => ("kernels", task_tables::kernels(report)),
        TasksBy::Worker => ("workers", task_tables::workers(report)),
        TasksBy::Process => ("processes", task_tables::processes(report)),
        TasksBy::Outlier => ("worst_outliers", task_tables::outliers(report)),
        TasksBy::Path => ("critical_path", task_tables::critical_path(report)),
        TasksBy::Shortage => ("shortages", task_tables::shortages(report)),
        TasksBy::Time => ("steps", task_tables::steps(report)),
    }
}

fn all_figures(report: &TaskReport) -> Map<String, Value> {
    let counts = [
        ("count", json!(report.totals.count)),
        ("dependencies", json!(report.totals.dependencies)),
        ("outliers", json!(report.outliers)),
        ("critical_path_tasks", json!(report.critical_path.as_ref().map(|path| path.tasks))),
    ];
    let lengths = task_tables::lengths(report).map(|(_, key, seconds)| (key, json!(seconds)));
    let tables = TasksBy::value_variants().iter().map(|&by| table(report, by)).map(|(key, table)| (key, json!(table)));
    counts.into_iter().chain(lengths).chain(tables).map(|(key, value)| (key.to_owned(), value)).collect()
}

fn overview(report: &TaskReport) -> String {
    let mut parts = vec![task_tables::headline(report), aligned(&task_tables::bounds(report))];
    parts.extend(report.critical_path.is_none().then(|| task_tables::NO_DEPENDENCIES.to_owned()));
    for by in [TasksBy::Kernel, TasksBy::Worker, TasksBy::Process, TasksBy::Outlier] {
        let (_, mut table) = table(report, by);
        let left_out = table.rows.len().saturating_sub(OVERVIEW_ROWS) as u64;
        table.rows.truncate(OVERVIEW_ROWS);
        let option = by.to_possible_value().filter(|_| left_out > 0);
        let more = option.map(|by| format!("\n`--by {}` lists {} more.", by.get_name(), units::count(left_out)));
        parts.extend((!table.rows.is_empty()).then(|| aligned(&table) + &more.unwrap_or_default()));
    }
    parts.join("\n\n")
}
