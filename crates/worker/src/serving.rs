//! The query worker: it finds the trace, has it loaded, and answers the page.

use std::rc::Rc;

use futures::channel::mpsc::unbounded;
use futures::stream::{self, StreamExt};
use js_sys::{Array, Date};
use tracedrop_engine::Trace;
use tracedrop_engine::diagnosis::Timing;
use tracedrop_formats::{Found, discover};
use tracedrop_replay::Machine;
use tracedrop_source::Entry;
use web_sys::{Blob, MessageChannel};

use crate::blobs::Blobs;
use crate::loading::{FromLoader, Loaders};
use crate::mail::{Letter, Letters, Mailbox, describe};
use crate::page;
use crate::protocol::{Stage, ToPage, ToWorker, VERSION};
use crate::tasks::Tasks;

const PROGRESS_EVERY_MS: f64 = 250.0;
/// Each repaint takes a core from the loaders.
const REPAINT_EVERY_MS: f64 = 700.0;

enum Event {
    Page(ToWorker),
    Loader(usize, Letter<FromLoader>),
    /// The worker's own note to go on with its tasks, once it has seen what else has come.
    Turn,
    Retimed(Rc<Trace>, Timing),
}

/// Says yes at most once in each period.
struct Every {
    period_ms: f64,
    last_ms: f64,
}

impl Every {
    fn new(period_ms: f64) -> Every {
        Every { period_ms, last_ms: Date::now() }
    }

    fn is_due(&mut self) -> bool {
        let is_due = Date::now() - self.last_ms >= self.period_ms;
        self.last_ms = if is_due { Date::now() } else { self.last_ms };
        is_due
    }
}

pub(crate) async fn serve(
    version: &str,
    paths: Vec<String>,
    files: Array,
    ports: Array,
    mut letters: Letters<ToWorker>,
) -> Result<(), String> {
    if version != VERSION {
        return Err("This site was updated after the page was loaded. Reload the page.".into());
    }
    let (blobs, mut tasks) = (Rc::new(Blobs::default()), Tasks::default());
    let found = choose(find(paths, files, &blobs)?, &mut letters, &mut tasks).await;
    let mut trace = Rc::new(plan(&found, blobs.clone()).map_err(|error| error.to_string())?);
    let ports: Vec<_> = ports.into_iter().map(Mailbox::new).collect();
    let turns = MessageChannel::new().map_err(describe)?;
    let mut events = stream::select_all(
        ports
            .iter()
            .enumerate()
            .map(|(number, port)| port.letters().map(move |letter| Event::Loader(number, letter)).boxed_local()),
    );
    events.push(letters.map(|letter| Event::Page(letter.body)).boxed_local());
    events.push(Mailbox::new(turns.port1()).letters::<()>().map(|_| Event::Turn).boxed_local());
    let ((retimed, arrivals), mut recorded) = (unbounded(), None);
    events.push(arrivals.map(|(trace, timing)| Event::Retimed(trace, timing)).boxed_local());

    let (mut loaders, total_bytes) = (Loaders::start(ports, &trace, &blobs), trace.input_bytes());
    let (mut progress, mut repaint) = (Every::new(PROGRESS_EVERY_MS), Every::new(REPAINT_EVERY_MS));
    let (mut is_loading, mut has_turn) = (true, false);
    loop {
        if is_loading && loaders.are_done() {
            is_loading = false;
            tasks.announce(trace.clone(), Timing::Recorded);
        } else if is_loading && progress.is_due() {
            page().send(&ToPage::Reading { bytes: trace.read_bytes, total_bytes });
            if repaint.is_due() {
                page().send(&ToPage::Grown(Stage::Reading, Box::new(trace.info())));
            }
        }
        if !has_turn && tasks.has_work(is_loading) {
            has_turn = true;
            Mailbox::new(turns.port2()).send(&());
        }
        match events.select_next_some().await {
            Event::Page(ToWorker::Retime(timing)) => {
                tasks.retime(recorded.get_or_insert_with(|| trace.clone()).clone(), timing, retimed.clone());
            }
            Event::Retimed(own, timing) => {
                trace = own;
                tasks.announce(trace.clone(), timing);
            }
            Event::Page(ToWorker::Rewrite(ticket, rewrite)) => tasks.rewrite(ticket, trace.clone(), rewrite),
            Event::Page(ToWorker::Save(ticket, saving)) => tasks.save(ticket, trace.clone(), *saving),
            Event::Page(ToWorker::List(ticket, listing)) => tasks.list(ticket, trace.clone(), *listing),
            Event::Page(letter) => take_request(letter, &mut tasks),
            Event::Loader(number, letter) => {
                let trace = Rc::get_mut(&mut trace).expect("no task lasts while the trace grows");
                loaders.take(number, letter, trace, &blobs)?;
            }
            Event::Turn => {
                has_turn = false;
                tasks.work(&trace, is_loading);
                trace.check().map_err(|failure| failure.0)?;
            }
        }
    }
}

fn plan(found: &Found, blobs: Rc<Blobs>) -> tracedrop_formats::Result<Trace> {
    let (mut trace, mut progress) = (Trace::plan(found, blobs)?, Every::new(PROGRESS_EVERY_MS));
    let total_bytes = trace.input_bytes();
    trace.replay_if_untimed(Machine::default(), |bytes| {
        if progress.is_due() {
            page().send(&ToPage::Reading { bytes, total_bytes });
        }
    })?;
    Ok(trace)
}

fn find(paths: Vec<String>, files: Array, blobs: &Blobs) -> Result<Vec<Found>, String> {
    let entry = |(path, blob): (String, Blob)| {
        let len = blob.size() as u64;
        Entry::whole(path, blobs.add(blob), len)
    };
    let entries = paths.into_iter().zip(files.into_iter().map(Blob::from)).map(entry).collect();
    let (mut bytes, mut progress) = (0, Every::new(PROGRESS_EVERY_MS));
    let mut on_unpacked = |more: u64| {
        bytes += more;
        if progress.is_due() {
            page().send(&ToPage::Unpacking { bytes });
        }
    };
    discover(entries, blobs, &mut on_unpacked).map_err(|error| error.to_string())
}

async fn choose(mut found: Vec<Found>, letters: &mut Letters<ToWorker>, tasks: &mut Tasks) -> Found {
    if found.len() > 1 {
        let names = found.iter().map(|found| (found.main.path.clone(), found.format.label.to_owned()));
        page().send(&ToPage::Choice(names.collect()));
        while let Some(Letter { body, .. }) = letters.next().await {
            match body {
                ToWorker::Choose(index) => return found.swap_remove(index),
                other => take_request(other, tasks),
            }
        }
    }
    found.swap_remove(0)
}

fn take_request(letter: ToWorker, tasks: &mut Tasks) {
    match letter {
        ToWorker::Ask(ticket, request) => tasks.ask(ticket, request),
        ToWorker::Forget { slot } => tasks.forget(slot),
        _ => {}
    }
}
