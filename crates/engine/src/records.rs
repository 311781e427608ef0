//! The raw records, read again from the trace's files, so that a trace of any size can be paged through.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use tracedrop_analysis::names::Pattern;
use tracedrop_analysis::{Result, Scope, Unavailable};
use tracedrop_formats::{Bookmark, Context, Header, Record, RecordVisitor};
use tracedrop_model::{Id, Interval, LaneId, Pace};
use tracedrop_render::table::{Cell, Table};

use crate::Trace;
use crate::queries::Query;

const ONLY_EVENTS: &str = "A packed file keeps the events, and of the raw records only their counts over the whole run. \
    Open the original trace to list them.";

/// Which records. One without a time, such as a definition, passes any window; one without a lane passes unless
/// lanes are chosen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordFilter {
    pub scope: Scope,
    /// The format's own name for them, in any letter case.
    pub kind: Option<String>,
    /// A [`Pattern`] for the kind or the fields.
    pub text: String,
}

/// The place after a record. The default is before the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    job: usize,
    bookmark: Bookmark,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordRow {
    pub kind: String,
    pub lane: Option<(LaneId, String)>,
    pub ticks: Option<i64>,
    /// Known once the events are loaded, since it counts from the first.
    pub time_s: Option<f64>,
    pub file: String,
    pub fields: String,
}

impl RecordRow {
    pub fn new(trace: &Trace, record: &Record) -> RecordRow {
        let Header { kind, lane, time } = record.header;
        let has_origin = !trace.store.findings.span.is_nothing();
        RecordRow {
            kind: kind.to_owned(),
            lane: lane.map(|lane| (lane, trace.store.definitions.lanes[lane].name.clone())),
            ticks: time.map(|time| time.0),
            time_s: time.filter(|_| has_origin).map(|time| trace.store.clock().seconds_at(time)),
            file: record.file.to_owned(),
            fields: record.fields.to_string(),
        }
    }

    pub fn cells(&self) -> [Cell; 6] {
        [
            Cell::text(&self.kind),
            self.lane.as_ref().map_or(Cell::Empty, |(_, name)| Cell::text(name)),
            self.time_s.map_or(Cell::Empty, Cell::Moment),
            self.ticks.map_or(Cell::Empty, |ticks| ticks.try_into().map_or(Cell::Quantity(ticks as f64), Cell::Count)),
            Cell::text(&self.fields),
            Cell::text(&self.file),
        ]
    }

    pub fn table<'a>(rows: impl IntoIterator<Item = &'a RecordRow>) -> Table {
        let columns = [
            ("kind", "Record"),
            ("lane", "Lane"),
            ("time_s", "Time"),
            ("ticks", "Ticks"),
            ("fields", "Fields"),
            ("source_file", "File"),
        ];
        Table::new(columns, rows.into_iter().map(RecordRow::cells))
    }
}

struct Filtered<'a, F> {
    kind: Option<&'a str>,
    pattern: Option<Pattern>,
    window: Interval,
    /// For each lane whether it is chosen, unless all are.
    lanes: Option<Vec<bool>>,
    job: usize,
    take: F,
}

impl<F> Filtered<'_, F> {
    fn has_lane(&self, lane: Option<LaneId>) -> bool {
        self.lanes.as_ref().is_none_or(|chosen| lane.is_some_and(|lane| chosen[lane.index()]))
    }
}

impl<F: FnMut(Record, Cursor) -> ControlFlow<()>> RecordVisitor for Filtered<'_, F> {
    fn wants(&self, header: &Header) -> bool {
        header.time.is_none_or(|time| self.window.contains(time))
            && self.kind.is_none_or(|kind| kind.eq_ignore_ascii_case(header.kind))
            && self.has_lane(header.lane)
    }

    fn take(&mut self, record: Record, bookmark: Bookmark) -> ControlFlow<()> {
        let finds = |pattern: &Pattern| pattern.finds(record.header.kind) || pattern.finds(&record.fields.to_string());
        if self.pattern.as_ref().is_none_or(finds) {
            (self.take)(record, Cursor { job: self.job, bookmark })?;
        }
        ControlFlow::Continue(())
    }
}

/// Gives `take` the records after `from`, file by file, until it breaks off. A window needs the events loaded.
pub async fn walk_records(
    trace: &Trace,
    filter: &RecordFilter,
    from: Cursor,
    pace: &Pace,
    take: impl FnMut(Record, Cursor) -> ControlFlow<()>,
) -> Result<()> {
    if matches!(trace.plan.context, Context::Packed) {
        return Err(Unavailable::Unsupported(ONLY_EVENTS.into()));
    }
    let selection = trace.select(&filter.scope)?;
    let mut chosen = vec![false; trace.order().len()];
    selection.lanes.iter().for_each(|lane| chosen[lane.index()] = true);
    let mut visitor = Filtered {
        kind: filter.kind.as_deref(),
        pattern: (!filter.text.trim().is_empty()).then(|| Pattern::new(&filter.text)),
        window: selection.window,
        lanes: chosen.contains(&false).then_some(chosen),
        job: from.job,
        take,
    };
    for (number, job) in trace.plan.jobs.iter().enumerate().skip(from.job) {
        if !job.lanes.is_empty() && !job.lanes.iter().any(|&lane| visitor.has_lane(Some(lane))) {
            continue;
        }
        visitor.job = number;
        pace.step(number, trace.plan.jobs.len()).await;
        let bookmark = if number == from.job { from.bookmark } else { Bookmark::default() };
        let read =
            trace.plan.read_records(&trace.store.definitions, job, bookmark, &*trace.storage, &mut visitor, pace).await;
        if read.map_err(|error| Unavailable::Unreadable(error.to_string()))?.is_break() {
            break;
        }
    }
    Ok(())
}

/// The counts by name of those kinds that the summary counts. Only a narrowed scope reads the files again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CountRecords(pub Scope);

impl Query for CountRecords {
    type Answer = BTreeMap<String, u64>;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Self::Answer> {
        let (all, selection) = (&trace.store.findings.records, trace.select(&self.0)?);
        if selection.window == Interval::ALL && selection.lanes.len() == trace.order().len() {
            return Ok(all.clone());
        }
        let mut counts = BTreeMap::<String, u64>::new();
        let count = |record: Record, _| {
            *counts.entry(record.header.kind.to_owned()).or_default() += 1;
            ControlFlow::Continue(())
        };
        let filter = RecordFilter { scope: self.0.clone(), ..RecordFilter::default() };
        walk_records(trace, &filter, Cursor::default(), pace, count).await?;
        counts.retain(|kind, _| all.contains_key(kind));
        Ok(counts)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordsFrom {
    pub filter: RecordFilter,
    pub cursor: Cursor,
    pub limit: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordPage {
    pub rows: Vec<RecordRow>,
    /// Absent at the end of the trace.
    pub next: Option<Cursor>,
}

impl Query for RecordsFrom {
    type Answer = RecordPage;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<RecordPage> {
        let mut page = RecordPage::default();
        let take = |record: Record, next| {
            page.rows.push(RecordRow::new(trace, &record));
            page.next = (page.rows.len() >= self.limit).then_some(next);
            if page.next.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        walk_records(trace, &self.filter, self.cursor, pace, take).await?;
        Ok(page)
    }
}
