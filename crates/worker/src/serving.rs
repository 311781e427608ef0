//! The query worker: it finds the trace, has it loaded, and answers the page.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use futures::channel::mpsc::unbounded;
use futures::stream::{self, StreamExt};
use gloo_timers::callback::Timeout;
use js_sys::{Array, Date};
use tracedrop_engine::Trace;
use tracedrop_engine::diagnosis::Timing;
use tracedrop_formats::{Found, discover};
use tracedrop_replay::Machine;
use tracedrop_source::Entry;
use web_sys::MessageChannel;

use crate::blobs::Blobs;
use crate::loading::{FromLoader, Loaders};
use crate::mail::{Letter, Letters, Mailbox, describe};
use crate::page;
use crate::protocol::{Order, Origin, Stage, ToPage, ToWorker};
use crate::remote::{Fetched, fetch};
use crate::scratch::Scratch;
use crate::tasks::Tasks;

const PROGRESS_EVERY_MS: f64 = 250.0;
/// Each repaint takes a core from the loaders, so the wait for the next grows by this factor, up to the longest.
const REPAINT_BACKOFF: f64 = 3.0;
const LONGEST_REPAINT_WAIT_MS: f64 = 2500.0;
const WAITING_TURN_MS: u32 = 4;
/// No store that is under this part of the budget has pages to write, nor has anything that is made from it.
const SCRATCH_AFTER_PART: u64 = 16;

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
    Order { origin, portion, budget_bytes }: Order,
    files: Array,
    ports: Array,
    mut letters: Letters<ToWorker>,
) -> Result<(), String> {
    let scratch = Arc::new(Scratch::default());
    let (blobs, mut tasks) = (Rc::new(Blobs::within(scratch.budget(budget_bytes))), Tasks::default());
    let trace = match gather(origin, files, &blobs).await? {
        Fetched::Open(trace) => Ok(*trace),
        Fetched::Files(entries) => {
            Trace::plan(&choose(find(entries, &blobs)?, &mut letters, &mut tasks).await, blobs.clone())
        }
    };
    let mut trace = trace.and_then(with_times).map_err(|error| error.to_string())?;
    portion.into_iter().for_each(|portion| trace.narrow(portion));
    let mut trace = Rc::new(trace);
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

    let (mut loaders, total_bytes) = (Loaders::start(ports, &trace, &blobs)?, trace.input_bytes());
    let (mut progress, mut repaint) = (Every::new(PROGRESS_EVERY_MS), Every::new(PROGRESS_EVERY_MS));
    let (mut is_loading, mut has_turn) = (true, false);
    loop {
        if is_loading && loaders.are_done() {
            is_loading = false;
            tasks.announce(trace.clone(), Timing::Recorded);
        } else if is_loading && progress.is_due() {
            page().send(&ToPage::Reading { bytes: trace.read_bytes, total_bytes });
            if repaint.is_due() {
                repaint.period_ms = (REPAINT_BACKOFF * repaint.period_ms).min(LONGEST_REPAINT_WAIT_MS);
                let mut info = trace.info();
                // What seems to be missing may still come.
                info.catalog.notices = Default::default();
                page().send(&ToPage::Grown(Stage::Reading, Box::new(info)));
            }
        }
        if !has_turn && tasks.has_work(is_loading) {
            has_turn = true;
            ask_for_turn(Mailbox::new(turns.port2()), tasks.is_waiting());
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
                let stored_bytes = trace.store.pages.len_bytes() + u64::from(letter.paper.byte_length());
                if stored_bytes > budget_bytes as u64 / SCRATCH_AFTER_PART {
                    scratch.prepare().await;
                }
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

fn ask_for_turn(turns: Mailbox, can_wait: bool) {
    if can_wait {
        Timeout::new(WAITING_TURN_MS, move || turns.send(&())).forget();
    } else {
        turns.send(&())
    }
}

fn with_times(mut trace: Trace) -> tracedrop_formats::Result<Trace> {
    let (total_bytes, mut progress) = (trace.input_bytes(), Every::new(PROGRESS_EVERY_MS));
    trace.replay_if_untimed(Machine::default(), |bytes| {
        if progress.is_due() {
            page().send(&ToPage::Reading { bytes, total_bytes });
        }
    })?;
    Ok(trace)
}

async fn gather(origin: Origin, files: Array, blobs: &Blobs) -> Result<Fetched, String> {
    let progress = RefCell::new(Every::new(PROGRESS_EVERY_MS));
    let on_arrival = |bytes, total_bytes| {
        if progress.borrow_mut().is_due() {
            page().send(&ToPage::Downloading { bytes, total_bytes });
        }
    };
    match origin {
        Origin::Files(paths) => Ok(Fetched::Files(
            paths.into_iter().zip(files).map(|(path, blob)| blobs.entry(path, blob.into())).collect(),
        )),
        Origin::Url(url) => fetch(url, blobs, &on_arrival).await,
    }
}

fn find(entries: Vec<Entry>, blobs: &Blobs) -> Result<Vec<Found>, String> {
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
