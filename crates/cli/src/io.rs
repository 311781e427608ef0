//! `tracedrop io`, and its views for `tracedrop plot`.

use std::io::{self, BufWriter, Write};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use serde::Serializer;
use tracedrop_analysis::Unavailable;
use tracedrop_analysis::io::{IoFilter, IoReport, usual_region_bytes};
use tracedrop_engine::io::{IoListing, IoOf, IoOffsetsOf, IoRegionsOf, IoWindowsOf, Listed};
use tracedrop_model::IoKind;
use tracedrop_render::charts::{self, Style};
use tracedrop_render::picture::Picture;
use tracedrop_render::table::Table;
use tracedrop_render::{io_tables, units};

use crate::arguments::{Report, View, WrongUsage};
use crate::open::{Opened, with_progress};
use crate::output::{aligned, print_table, printable};

const OVERVIEW_ROWS: usize = 10;
/// Name, interface, and the counts and bytes of reads and writes.
const OVERVIEW_COLUMNS: usize = 6;
/// An aligned table has to be held whole.
const MOST_ALIGNED_ROWS: usize = 10_000;
const HEADING: &str = "I/O";

#[derive(Args)]
pub struct IoOptions {
    /// The length of a time window [default: a round hundredth of the run]
    #[arg(long, value_name = "TIME", value_parser = units::parse_window, help_heading = HEADING)]
    window: Option<f64>,
    /// Only the file of this name, or those that have it as a piece or match it as a regular expression
    #[arg(long, value_name = "PATTERN", help_heading = HEADING)]
    file: Option<String>,
    /// Only this interface, such as MPI-IO [default: for each file the lowest]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    interface: Option<String>,
}

impl IoOptions {
    fn filter(&self) -> IoFilter {
        IoFilter { interface: self.interface.clone(), file: self.file.clone().unwrap_or_default() }
    }
}

#[derive(Args)]
pub struct IoArguments {
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    options: IoOptions,
    /// The size of a file region [default: a power of two, up to 64 to a file]
    #[arg(long, value_name = "SIZE", value_parser = units::parse_region, help_heading = HEADING)]
    region: Option<u64>,
    /// Only this table, with all its rows
    #[arg(long, value_enum, help_heading = HEADING)]
    by: Option<IoBy>,
    /// List the operations of this kind: open, close, read, write, seek, flush or other
    #[arg(long, value_parser = parse_kind, help_heading = HEADING)]
    kind: Option<IoKind>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum IoBy {
    Interface,
    File,
    Lane,
    Size,
    Finding,
    /// The bytes by rank and time that the tracer binned itself
    Bin,
    Window,
    Region,
    Operation,
}

fn parse_kind(text: &str) -> Result<IoKind, String> {
    let kind = IoKind::ALL.into_iter().find(|kind| kind.label().eq_ignore_ascii_case(text));
    kind.ok_or_else(|| format!("the kinds are {}", IoKind::ALL.map(IoKind::label).join(", ")))
}

enum Rows {
    Held(Table),
    Listed(IoListing),
}

struct Answer<'a> {
    arguments: &'a IoArguments,
    opened: Opened,
    report: IoReport,
}

pub fn io(arguments: &IoArguments) -> Result<()> {
    let IoArguments { report: output, options, by, kind, region } = arguments;
    if kind.is_some() && by.is_some_and(|by| by != IoBy::Operation) {
        bail!(WrongUsage("--kind goes only with --by operation".into()));
    }
    let opened = Opened::loaded(&output.input)?;
    opened.print_notices();
    let report = opened.ask(IoOf(opened.scope.clone(), options.filter()))?;
    report.timeline_advice.iter().for_each(|advice| eprintln!("notice: {advice}"));
    let (answer, mut out) = (Answer { arguments, opened, report }, BufWriter::new(io::stdout()));
    let sized = [options.window.map(|_| IoBy::Window), region.map(|_| IoBy::Region)].into_iter().flatten();
    match by.or(kind.map(|_| IoBy::Operation)) {
        Some(by) => answer.print(by, &mut out)?,
        None if output.json => answer.print_all_as_json(&mut out)?,
        None if output.csv => match sized.collect::<Vec<_>>()[..] {
            [] => answer.print(IoBy::File, &mut out)?,
            [by] => answer.print(by, &mut out)?,
            _ => bail!(WrongUsage("A CSV file holds one table; choose it with --by.".into())),
        },
        None => {
            writeln!(io::stdout(), "{}", overview(&answer.report))?;
            for by in sized.filter(|_| answer.report.timeline_advice.is_none()) {
                writeln!(io::stdout())?;
                answer.print(by, &mut out)?;
            }
        }
    }
    Ok(out.flush()?)
}

/// Ends a listing early.
#[derive(Debug, thiserror::Error)]
#[error("These are the first {} rows; --csv and --json list all.", units::count(MOST_ALIGNED_ROWS as u64))]
struct Enough;

impl Answer<'_> {
    fn region_bytes(&self) -> u64 {
        self.arguments.region.unwrap_or(usual_region_bytes(&self.report.busiest))
    }

    /// With its key in JSON.
    fn rows(&self, by: IoBy) -> (&'static str, Rows) {
        let (report, options) = (&self.report, &self.arguments.options);
        let listed =
            |listed| Rows::Listed(IoListing { scope: self.opened.scope.clone(), filter: options.filter(), listed });
        match by {
            IoBy::Interface => ("interfaces", Rows::Held(io_tables::interfaces(report))),
            IoBy::File => ("lifetime", Rows::Held(io_tables::lifetime(report))),
            IoBy::Lane => ("lanes", Rows::Held(io_tables::shares(report))),
            IoBy::Size => ("sizes", Rows::Held(io_tables::sizes(report))),
            IoBy::Finding => ("findings", Rows::Held(io_tables::findings(report))),
            IoBy::Bin => ("bins", Rows::Held(io_tables::bytes_over_time(&report.over_time))),
            IoBy::Window => ("windows", listed(Listed::Windows { size_s: options.window })),
            IoBy::Region => ("regions", listed(Listed::Regions { size_bytes: self.region_bytes() })),
            IoBy::Operation => ("operations", listed(Listed::Operations(self.arguments.kind))),
        }
    }

    fn print(&self, by: IoBy, out: &mut impl Write) -> Result<()> {
        let (output, trace) = (&self.arguments.report, &self.opened.trace);
        match self.rows(by).1 {
            Rows::Held(table) => Ok(print_table(&table, output)?),
            Rows::Listed(listing) if output.csv => {
                with_progress(trace, async |pace| listing.write_csv(trace, pace, out).await)?
            }
            Rows::Listed(listing) if output.json => self.write_json(&listing, out).and_then(|()| Ok(writeln!(out)?)),
            Rows::Listed(listing) => {
                let mut table = Table { columns: listing.columns(), rows: Vec::new() };
                let take = |row| match table.rows.len() {
                    MOST_ALIGNED_ROWS => bail!(Enough),
                    _ => {
                        table.rows.push(row);
                        Ok(())
                    }
                };
                match with_progress(trace, async |pace| listing.for_each(trace, pace, take).await)? {
                    Err(error) if error.is::<Enough>() => eprintln!("notice: {error}"),
                    outcome => outcome?,
                }
                Ok(print_table(&table, output)?)
            }
        }
    }

    fn write_json(&self, listing: &IoListing, out: &mut impl Write) -> Result<()> {
        let (columns, mut separator) = (listing.columns(), "[");
        let take = |row: Vec<_>| -> Result<()> {
            write!(out, "{}\n  ", std::mem::replace(&mut separator, ","))?;
            let fields = columns.iter().map(|column| column.key).zip(&row);
            Ok(serde_json::Serializer::new(&mut *out).collect_map(fields).map_err(io::Error::from)?)
        };
        with_progress(&self.opened.trace, async |pace| listing.for_each(&self.opened.trace, pace, take).await)??;
        Ok(write!(out, "{}", if separator == "[" { "[]" } else { "\n]" })?)
    }

    fn print_all_as_json(&self, out: &mut impl Write) -> Result<()> {
        let (options, has_operations) = (&self.arguments.options, self.report.timeline_advice.is_none());
        let windows = || self.opened.ask(IoWindowsOf(self.opened.scope.clone(), options.filter(), options.window));
        let window_s = has_operations.then(windows).transpose()?.map(|windows| windows.window_s);
        let sizes = [serde_json::to_string(&window_s)?, serde_json::to_string(&window_s.map(|_| self.region_bytes()))?];
        write!(out, "{{\n\"window_s\": {},\n\"region_bytes\": {}", sizes[0], sizes[1])?;
        for (key, rows) in IoBy::value_variants().iter().filter(|&&by| by != IoBy::Operation).map(|&by| self.rows(by)) {
            write!(out, ",\n\"{key}\": ")?;
            match rows {
                Rows::Held(table) => serde_json::to_writer_pretty(&mut *out, &table).map_err(io::Error::from)?,
                Rows::Listed(listing) if has_operations => self.write_json(&listing, out)?,
                Rows::Listed(_) => write!(out, "[]")?,
            }
        }
        Ok(writeln!(out, "\n}}")?)
    }
}

fn overview(report: &IoReport) -> String {
    let mut parts = vec![io_tables::headline(report)];
    parts.extend(io_tables::partial_warning(report));
    parts.push(aligned(&io_tables::interfaces(report)));
    parts.extend((report.interfaces.len() > 1).then(|| io_tables::LAYERED.to_owned()));
    let mut files = io_tables::lifetime(report);
    files.rows.truncate(OVERVIEW_ROWS);
    files.columns.truncate(OVERVIEW_COLUMNS);
    files.rows.iter_mut().for_each(|row| row.truncate(OVERVIEW_COLUMNS));
    parts.push(aligned(&files) + "\n`--by file` lists all files and all their figures.");
    parts.extend(report.findings.iter().map(|own| format!("{}\n  {}", printable(&own.text), own.advice)));
    parts.join("\n\n")
}

pub fn picture(
    opened: &Opened,
    view: View,
    options: &IoOptions,
    region: Option<u64>,
    style: &Style,
) -> Result<Picture> {
    let scope = || opened.scope.clone();
    if let View::IoBandwidth = view {
        return Ok(charts::io_bandwidth(&opened.ask(IoWindowsOf(scope(), options.filter(), options.window))?, style));
    }
    let report = opened.ask(IoOf(scope(), options.filter()))?;
    let busiest = || report.busiest.first().copied().ok_or(Unavailable::NoneSelected("single reads or writes"));
    Ok(match view {
        View::IoOffsets => charts::io_offsets(&opened.ask(IoOffsetsOf(scope(), busiest()?))?, style),
        View::IoRegions => {
            busiest()?;
            charts::io_regions(&opened.ask(IoRegionsOf(scope(), report.busiest.clone(), region))?, style)
        }
        View::IoBins => charts::io_over_time(
            report.over_time.first().ok_or(Unavailable::NotRecorded("bytes binned by time"))?,
            style,
        ),
        View::IoLanes => charts::io_shares(&report, style),
        _ => charts::io_sizes(&report, style),
    })
}
