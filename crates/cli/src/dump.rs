use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;

use anyhow::Result;
use serde::Serialize;
use tracedrop_engine::records::{Cursor, RecordFilter, RecordRow, walk_records};
use tracedrop_formats::{Fields, Record};
use tracedrop_model::Pace;
use tracedrop_render::table::CsvWriter;

use crate::arguments::Report;
use crate::open::Opened;
use crate::output::printable;

#[derive(Serialize)]
struct JsonLine<'a> {
    kind: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    lane: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ticks: Option<i64>,
    source_file: &'a str,
    fields: &'a Fields,
}

pub fn dump(report: &Report, kind: Option<String>) -> Result<()> {
    // Loading takes a small part of the time that printing does, and finds the notices and the first event.
    let opened = Opened::loaded(&report.input)?;
    opened.print_notices();
    let filter = RecordFilter { scope: opened.scope.clone(), kind, text: String::new() };
    let mut out = BufWriter::new(io::stdout().lock());
    let lane_name =
        |record: &Record| record.header.lane.map(|lane| opened.trace.store.definitions.lanes[lane].name.as_str());
    let written = if report.csv {
        let mut csv = CsvWriter::new(&RecordRow::table([]).columns, &mut out)?;
        let written = for_each(&opened, &filter, |record| csv.write(&RecordRow::new(&opened.trace, record).cells()))?;
        csv.finish().map(|()| written)?
    } else {
        for_each(&opened, &filter, |record| {
            let (kind, lane, ticks) = (record.header.kind, lane_name(record), record.header.time.map(|time| time.0));
            if report.json {
                let line = JsonLine { kind, lane, ticks, source_file: record.file, fields: &record.fields };
                serde_json::to_writer(&mut out, &line)?;
                return writeln!(out);
            }
            let (lane, ticks) = (printable(lane.unwrap_or("")), ticks.map_or(String::new(), |ticks| ticks.to_string()));
            writeln!(out, "{kind:<28} {lane:<12} {ticks:>16}  {}", printable(&record.fields.to_string()))
        })?
    };
    out.flush()?;
    if let (0, Some(kind)) = (written, &filter.kind) {
        eprintln!("notice: No record here is named {kind:?}; `tracedrop counts` lists the names.");
    }
    Ok(())
}

/// Returns how many records there were.
fn for_each(opened: &Opened, filter: &RecordFilter, mut write: impl FnMut(&Record) -> io::Result<()>) -> Result<u64> {
    let mut written = Ok(0);
    let take = |record: Record, _| {
        written = write(&record).map(|()| written.as_ref().map_or(0, |count| count + 1));
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    pollster::block_on(walk_records(&opened.trace, filter, Cursor::default(), &Pace::default(), take))?;
    Ok(written?)
}
