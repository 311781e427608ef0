//! Opens a drop of files, or follows a link, and asks what the page would. Any answer will do, but no panic.
//!
//! An input is a row of files, each a name, a newline and its content. A link starts with `#`.

#![no_main]

use std::error::Error;
use std::rc::Rc;

use libfuzzer_sys::fuzz_target;
use pollster::block_on;
use tracedrop_analysis::Scope;
use tracedrop_engine::diagnosis::{DiagnosisOf, Timing};
use tracedrop_engine::io::IoOf;
use tracedrop_engine::link::{Link, ViewOf};
use tracedrop_engine::pictures::FrameOf;
use tracedrop_engine::queries::{CallTreeOf, MainPhase, MessagesOf, Query, SummaryJson, TasksOf};
use tracedrop_engine::{Loader, Trace};
use tracedrop_formats::discover;
use tracedrop_model::Pace;
use tracedrop_render::timeline::Surface;
use tracedrop_source::Memory;

const FILE_SEPARATOR: &[u8] = b"\0next file\0";
const LINKED_TRACE: &[u8] = include_bytes!("../demos/late-sender.tdrop");

thread_local! {
    static LINKED: Trace = open([("run.tdrop".into(), LINKED_TRACE)]).expect("the demo opens");
}

fn files(input: &[u8]) -> impl Iterator<Item = (String, &[u8])> {
    let (ends, mut start) = (memchr::memmem::find_iter(input, FILE_SEPARATOR).chain([input.len()]), 0);
    ends.filter_map(move |end| {
        let file = &input[std::mem::replace(&mut start, end + FILE_SEPARATOR.len())..end];
        let (name, content) = file.split_at(memchr::memchr(b'\n', file)?);
        Some((String::from_utf8_lossy(name).into_owned(), &content[1..]))
    })
}

fn open<'a>(files: impl IntoIterator<Item = (String, &'a [u8])>) -> Result<Trace, Box<dyn Error>> {
    let memory = Rc::new(Memory::default());
    let entries = files.into_iter().map(|(name, content)| memory.add(&name, content)).collect();
    let mut trace = Trace::plan(&discover(entries, &*memory, &mut drop)?[0], memory.clone())?;
    trace.replay_if_untimed(Default::default(), drop)?;
    let mut batches = Vec::new();
    let mut loader = Loader::new(trace.plan.definitions.clone(), None, &mut batches);
    for job in trace.jobs() {
        block_on(loader.read(&trace.plan.context, &job, &*memory))?;
    }
    drop(loader);
    batches.into_iter().for_each(|batch| trace.append(0, batch));
    Ok(trace)
}

fn ask<Q: Query>(trace: &Trace, query: Q) -> Option<Q::Answer> {
    block_on(query.ask(trace, &Pace::default())).ok()
}

fn explore(trace: &Trace, scope: Scope) {
    let surface = Surface { width: 60.0, height: 40.0, pixel_ratio: 1.0, ..Surface::default() };
    ask(trace, SummaryJson(scope.clone()));
    ask(trace, FrameOf { scope: scope.clone(), surface, ..FrameOf::default() });
    ask(trace, CallTreeOf(scope.clone()));
    ask(trace, MessagesOf(scope.clone()));
    ask(trace, TasksOf(scope.clone()));
    ask(trace, IoOf(scope.clone(), Default::default()));
    ask(trace, DiagnosisOf(scope));
    ask(trace, MainPhase);
}

fn follow(trace: &Trace, fragment: &str) -> Option<()> {
    let link = Link::parse(fragment).ok()??;
    let followed = ask(trace, ViewOf { fragment: link.view, timing: Timing::Recorded })?;
    explore(trace, followed.view.scope(followed.view.asked_range(&trace.info().catalog)));
    Some(())
}

fuzz_target!(|input: &[u8]| {
    if let Some(fragment) = input.strip_prefix(b"#") {
        LINKED.with(|trace| follow(trace, &String::from_utf8_lossy(fragment)));
    } else if let Ok(trace) = open(files(input)) {
        explore(&trace, Scope::default());
    }
});
