//! What each command asks the engine, and which table it prints.

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use serde_json::json;
use tracedrop_analysis::Scope;
use tracedrop_analysis::call_tree::Direction;
use tracedrop_analysis::find::Seek;
use tracedrop_analysis::names::Regions;
use tracedrop_analysis::profile::Grouping;
use tracedrop_analysis::summary::Summary;
use tracedrop_engine::queries::{CallTreeOf, CollectivesOf, DurationsOf, FindCalls, MessagesOf, ProfileOf, Which};
use tracedrop_engine::records::CountRecords;
use tracedrop_render::table::{Cell, Table};
use tracedrop_render::{tables, units};

use crate::arguments::{Arguments, Command, MessagesBy, ProfileBy, Report};
use crate::convert::{convert, cut};
use crate::diagnosis::{compare, diagnose};
use crate::dump::dump;
use crate::open::{Opened, with_progress};
use crate::output::{aligned, print_json, print_table};
use crate::plot::plot;
use crate::replay::{replay, rewrite};
use crate::tasks::tasks;

const SUMMARY_ROWS: usize = 20;
/// Name, exclusive, share, inclusive and calls.
const SUMMARY_COLUMNS: usize = 5;

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Summary(report) => summary(&report),
        Command::Counts(report) => print_counts(&Opened::loaded(&report.input)?, &report),
        Command::Dump { report, kind } => dump(&report, kind),
        Command::Tasks { report, by } => tasks(&report, by),
        Command::Io(arguments) => crate::io::io(&arguments),
        Command::Diagnose { report, by } => diagnose(&report, by),
        Command::Compare(arguments) => compare(&arguments),
        Command::Replay { report, sweep, faster } => replay(&report, sweep, faster),
        Command::Convert(arguments) => convert(&arguments),
        Command::Cut(arguments) => cut(&arguments),
        Command::Translate(own) => rewrite(&own.source, own.phases.phases, &own.output, true),
        Command::Plot(arguments) => plot(&arguments),
        Command::Publish(arguments) => crate::publish::publish(&arguments),
        Command::Completions { shell } => {
            // The library would panic if a reader such as `head` stopped.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "tracedrop", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        Command::Profile { report, by } => print(&report, |opened, scope| {
            let grouping = match by {
                ProfileBy::Region => Grouping::Region,
                ProfileBy::Group => Grouping::Group,
                ProfileBy::Category => Grouping::Category,
            };
            Ok(tables::profile(&opened.ask(ProfileOf { scope, grouping, scans: true })?))
        }),
        Command::Lanes(report) => print(&report, |opened, scope| {
            Ok(tables::lanes(&opened.ask(ProfileOf { scope, grouping: Grouping::Category, scans: false })?))
        }),
        Command::Tree { report, bottom_up, depth } => print(&report, |opened, scope| {
            let direction = if bottom_up { Direction::BottomUp } else { Direction::TopDown };
            let table = tables::call_tree(&opened.ask(CallTreeOf(scope))?, direction, depth);
            Ok(if report.json || report.csv { table } else { indented(table) })
        }),
        Command::Durations { report, pattern } => print(&report, |opened, scope| {
            Ok(tables::durations(&opened.ask(DurationsOf(scope, Regions::Matching(pattern)))?))
        }),
        Command::Find { report, pattern, longest, limit } => print(&report, |opened, scope| {
            let first = Which::Nearest { seek: Seek::After(None), ticks: 0..=u64::MAX, limit };
            let which = if longest { Which::Longest } else { first };
            Ok(tables::calls(&opened.ask(FindCalls { scope, regions: Regions::Matching(pattern), which })?))
        }),
        Command::Messages { report, by } => print(&report, |opened, scope| {
            let messages = opened.ask(MessagesOf(scope))?;
            Ok(match by {
                MessagesBy::Pair => tables::message_pairs(&messages),
                MessagesBy::Size => tables::message_sizes(&messages),
                MessagesBy::Time => tables::messages_over_time(&messages),
            })
        }),
        Command::Collectives(report) => {
            print(&report, |opened, scope| Ok(tables::collectives(&opened.ask(CollectivesOf(scope))?)))
        }
        Command::About(report) => print(&report, |opened, _| {
            with_progress(&opened.trace, async |pace| opened.trace.pairs(pace).await)?;
            let info = opened.trace.info();
            Ok(tables::about(&info.catalog, &info.format, info.input_bytes))
        }),
    }
}

fn print(report: &Report, table: impl FnOnce(&Opened, Scope) -> Result<Table>) -> Result<()> {
    let opened = Opened::loaded(&report.input)?;
    let table = table(&opened, opened.scope.clone());
    opened.print_notices();
    Ok(print_table(&table?, report)?)
}

/// Turns a first column of depths into indents of the second.
fn indented(mut table: Table) -> Table {
    table.columns.remove(0);
    for row in &mut table.rows {
        let depth = row.remove(0).number().unwrap_or(0.0) as usize;
        row[0] = Cell::Text(format!("{}{}", "  ".repeat(depth), row[0]));
    }
    table
}

fn print_counts(opened: &Opened, report: &Report) -> Result<()> {
    let records = opened.ask(CountRecords(opened.scope.clone()))?;
    let total = tables::total_count(&records);
    opened.print_notices();
    if report.json {
        return Ok(print_json(&json!({ "records": records, "total": total }))?);
    }
    let mut table = tables::record_counts(&records);
    table.rows.extend((!report.csv).then(|| vec![Cell::text("Total"), Cell::Count(total)]));
    Ok(print_table(&table, report)?)
}

fn summary(report: &Report) -> Result<()> {
    let opened = Opened::loaded(&report.input)?;
    if opened.trace.store.definitions.has_only_counts && !report.json {
        return print_counts(&opened, report);
    }
    let summary = with_progress(&opened.trace, async |pace| opened.trace.summary(&opened.scope, pace).await)??;
    opened.print_notices();
    match report {
        Report { json: true, .. } => print_json(&summary)?,
        Report { csv: true, .. } => print_table(&tables::profile(&summary.profile), report)?,
        _ => writeln!(io::stdout(), "{}", summary_text(opened.trace.format.label, &summary))?,
    }
    Ok(())
}

fn summary_text(format: &str, summary: &Summary) -> String {
    let duration = summary.duration_s.map_or("totals only".into(), units::seconds);
    let mut head = vec![format!("{format}, {}, {duration}", units::counted(summary.locations as u64, "lane"))];
    head.extend(summary.messages.as_ref().map(|messages| {
        let (sent, bytes) = (units::counted(messages.sent, "message"), units::bytes(messages.sent_bytes as f64));
        format!("{sent} sent ({bytes}), {} matched", units::count(messages.matched))
    }));
    head.extend(
        summary.tasks.map(|tasks| format!("{}; `tracedrop tasks` explains them", units::counted(tasks.count, "task"))),
    );
    head.extend(summary.io.as_ref().map(|io| {
        let part = |count, noun, bytes| format!("{} ({})", units::counted(count, noun), units::bytes(bytes as f64));
        format!("{}, {}", part(io.reads, "read", io.bytes_read), part(io.writes, "write", io.bytes_written))
    }));
    let mut profile = tables::profile(&summary.profile);
    let left_out = profile.rows.len().saturating_sub(SUMMARY_ROWS);
    profile.rows.truncate(SUMMARY_ROWS);
    profile.columns.truncate(SUMMARY_COLUMNS);
    profile.rows.iter_mut().for_each(|row| row.truncate(SUMMARY_COLUMNS));
    let mut parts = vec![head.join("\n"), aligned(&tables::categories(&summary.profile)), aligned(&profile)];
    parts.extend((left_out > 0).then(|| format!("`tracedrop profile` lists {left_out} more.")));
    parts.join("\n\n")
}
