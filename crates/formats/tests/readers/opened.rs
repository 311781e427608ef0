//! Opens files as the engine does, and shows the result in forms that are easy to compare.

use std::ops::ControlFlow;

use pollster::block_on;
use tracedrop_analysis::summary::{Summary, summary};
use tracedrop_analysis::tasks::{TaskGraph, TaskReport, report};
use tracedrop_analysis::{Scope, Selection};
use tracedrop_formats::{Bookmark, Found, Header, Plan, Record, RecordVisitor, Result, Rewrite, Rewriter, discover};
use tracedrop_ingest::{Ingest, match_messages};
use tracedrop_model::{Interval, LaneId, NoticeKind, Pace, Sample, natural_order};
use tracedrop_replay::{Machine, replay};
use tracedrop_source::Memory;
use tracedrop_store::{CallBlock, Row, Rows, SeriesKind, Store};

use crate::files::Files;

pub struct Opened {
    pub store: Store,
    pub summary: Summary,
    plan: Plan,
    memory: Memory,
}

fn find(files: &Files, memory: &Memory) -> Result<Vec<Found>> {
    discover(files.0.iter().map(|(path, content)| memory.add(path, content)).collect(), memory, &mut |_| {})
}

/// The main files of the traces among `files`.
pub fn traces(files: &Files) -> Vec<String> {
    find(files, &Memory::default()).unwrap().into_iter().map(|found| found.main.path).collect()
}

/// Each job gets a loader of its own, so that names found among the events have to be merged.
pub fn try_open(files: &Files) -> Result<Opened> {
    let (memory, pace) = (Memory::default(), Pace::default());
    let found = find(files, &memory)?.remove(0);
    let plan = found.plan(&memory)?;
    let script = plan.read_script(&memory, &mut |_| {})?;
    let replayed = script.as_ref().map(|script| (script, replay(&script.program, &Machine::default())));
    let definitions =
        replayed.as_ref().map_or_else(|| plan.definitions.clone(), |(script, schedule)| script.definitions(schedule));
    let mut store = Store::new(definitions.clone());
    store.findings.notices.merge(&plan.notices);
    for (loader, job) in plan.jobs.iter().enumerate() {
        let mut batches = Vec::new();
        let mut sink = Ingest::new(definitions.clone(), &mut batches);
        match &replayed {
            Some((script, schedule)) => script.tell(schedule, &mut sink),
            None => block_on(plan.context.read_events(job, &memory, &mut sink))?,
        }
        block_on(sink.finish_job());
        batches.into_iter().for_each(|batch| store.append(loader, batch));
    }
    let pairs = block_on(match_messages(&store, &pace));
    let selection = Selection::new(&store, &natural_order(&store.definitions), &Scope::default()).unwrap();
    let summary = block_on(summary(found.format.key, &selection, &pairs, &pace));
    Ok(Opened { store, summary, plan, memory })
}

pub fn open(files: &Files) -> Opened {
    try_open(files).unwrap_or_else(|error| panic!("refused: {error}"))
}

pub fn refusal(files: &Files) -> String {
    try_open(files).err().expect("the files are refused").to_string()
}

impl Opened {
    pub fn lane(&self, name: &str) -> LaneId {
        self.store.definitions.lanes.iter().find(|(_, lane)| lane.name == name).expect("a lane has that name").0
    }

    /// The new file, or why there is none.
    pub fn rewritten(&self, rewrite: Rewrite) -> Result<Vec<u8>> {
        let (mut rewriter, mut file) = (Rewriter::new(&self.plan, &self.memory, rewrite)?, Vec::new());
        while let Some((piece, _)) = rewriter.next_piece()? {
            file.extend(piece);
        }
        Ok(file)
    }

    pub fn lane_names(&self) -> Vec<&str> {
        let definitions = &self.store.definitions;
        natural_order(definitions).into_iter().map(|lane| definitions.lanes[lane].name.as_str()).collect()
    }

    /// `name start..end` in ticks, track by track, in the order in which the calls end.
    pub fn calls(&self, lane: &str) -> Vec<String> {
        let (mut block, mut calls) = (CallBlock::default(), Vec::new());
        for track in &self.store.lane(self.lane(lane)).tracks {
            for index in track.blocks_in(Interval::ALL) {
                track.read_block(&self.store.pages, index, &mut block);
                block.for_each_ended(|call| {
                    let name = &self.store.definitions.regions[call.region].name;
                    calls.push(format!("{name} {}..{}", call.span.start.0, call.span.end.0));
                });
            }
        }
        calls
    }

    pub fn rows<R: Row>(&self, lane: &str, kind: SeriesKind) -> Vec<R> {
        let blocks = self.store.lane(self.lane(lane)).blocks(kind).iter();
        blocks.flat_map(|block| Rows::default().read(&self.store.pages, block.page).collect::<Vec<R>>()).collect()
    }

    pub fn samples(&self, lane: &str, counter: &str) -> Vec<f64> {
        let kind = SeriesKind::Samples(self.store.definitions.counters.find(counter).unwrap());
        self.rows::<Sample>(lane, kind).iter().map(|sample| sample.value).collect()
    }

    pub fn tasks(&self) -> tracedrop_analysis::Result<TaskReport> {
        let (store, pace) = (&self.store, Pace::default());
        let selection = Selection::new(store, &natural_order(&store.definitions), &Scope::default())?;
        block_on(async { report(&selection, &TaskGraph::new(store, &pace).await, &pace).await })
    }

    pub fn notices(&self) -> Vec<(NoticeKind, u64)> {
        self.summary.notices.iter().map(|notice| (notice.kind, notice.count)).collect()
    }

    pub fn has_lost_data(&self) -> bool {
        self.summary.notices.iter().any(|notice| notice.kind.loses_data())
    }

    pub fn matched_messages(&self) -> u64 {
        self.summary.messages.as_ref().map_or(0, |messages| messages.matched)
    }

    /// All figures, without the notices, which name files.
    pub fn figures(&self) -> String {
        let Summary { duration_s, records, regions, messages, io, .. } = &self.summary;
        format!("{duration_s:?} {records:?} {regions:?} {messages:?} {io:?}")
    }

    /// `kind@ticks fields` of each record.
    pub fn dump(&self) -> Vec<String> {
        self.dump_in_pages(usize::MAX)
    }

    pub fn dump_in_pages(&self, page_len: usize) -> Vec<String> {
        let mut pager = Pager { lines: Vec::new(), page_len, next: Bookmark::default() };
        for job in &self.plan.jobs {
            pager.next = Bookmark::default();
            let mut read_page = || {
                block_on(self.plan.read_records(
                    &self.store.definitions,
                    job,
                    pager.next,
                    &self.memory,
                    &mut pager,
                    &Pace::default(),
                ))
            };
            while read_page().unwrap().is_break() {}
        }
        pager.lines
    }

    #[track_caller]
    pub fn assert_dumps(&self, lines: &[&str]) {
        let dump = self.dump();
        for line in lines {
            let alike: Vec<_> =
                dump.iter().filter(|own| own.split([' ', '@']).next() == line.split([' ', '@']).next()).collect();
            assert!(alike.iter().any(|own| own == line), "{line} is not among {alike:#?}");
        }
    }
}

struct Pager {
    lines: Vec<String>,
    page_len: usize,
    next: Bookmark,
}

impl RecordVisitor for Pager {
    fn wants(&self, _: &Header) -> bool {
        true
    }

    fn take(&mut self, Record { header, fields, .. }: Record, next: Bookmark) -> ControlFlow<()> {
        let time = header.time.map_or(String::new(), |time| format!("@{}", time.0));
        self.lines.push(format!("{}{time} {fields}", header.kind));
        self.next = next;
        if self.lines.len().is_multiple_of(self.page_len) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
