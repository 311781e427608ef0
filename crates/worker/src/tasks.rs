//! Runs queries in short slices, so that a frame never waits long for a scan.

use std::collections::BTreeMap;
use std::error::Error;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Wake, Waker};

use futures::FutureExt;
use futures::channel::mpsc::UnboundedSender;
use futures::future::LocalBoxFuture;
use js_sys::{Array, Date};
use serde::Serialize;
use tracedrop_engine::diagnosis::Timing;
use tracedrop_engine::io::IoListing;
use tracedrop_engine::saving::Saving;
use tracedrop_engine::{Trace, TraceInfo};
use tracedrop_formats::Rewrite;
use tracedrop_model::Pace;
use web_sys::Blob;

use crate::listing::csv;
use crate::page;
use crate::protocol::{Request, Stage, Ticket, ToPage};
use crate::rewriting::rewrite;
use crate::saving::save;

const SLICE_MS: f64 = 4.0;
/// Tasks that have had less time than this go first. The others take turns, so that new ones cannot starve them.
const HEAD_START_MS: f64 = 150.0;
const PROGRESS_EVERY_MS: f64 = 150.0;
const SECOND_PASS_SLOT: u32 = u32::MAX;
const RETIMING_SLOT: u32 = u32::MAX - 1;

struct Awake(AtomicBool);

impl Wake for Awake {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

struct Task {
    ticket: Option<Ticket>,
    work: LocalBoxFuture<'static, ()>,
    pace: Rc<Pace>,
    awake: Arc<Awake>,
    spent_ms: f64,
    last_run_ms: f64,
}

impl Task {
    fn new(ticket: Option<Ticket>, work: impl AsyncFnOnce(&Pace) + 'static) -> Task {
        let (pace, awake) = (Rc::new(Pace::default()), Arc::new(Awake(AtomicBool::new(true))));
        let own_pace = pace.clone();
        Task {
            ticket,
            work: async move { work(&own_pace).await }.boxed_local(),
            pace,
            awake,
            spent_ms: 0.0,
            last_run_ms: 0.0,
        }
    }

    /// Returns whether it is done.
    fn run_for(&mut self, slice_ms: f64) -> bool {
        let (start, waker) = (Date::now(), Waker::from(self.awake.clone()));
        self.last_run_ms = start;
        while Date::now() - start < slice_ms && self.awake.0.swap(false, Ordering::Relaxed) {
            if self.work.poll_unpin(&mut Context::from_waker(&waker)).is_ready() {
                return true;
            }
        }
        let reports = |spent_ms: f64| (spent_ms / PROGRESS_EVERY_MS) as u32;
        let earlier = reports(self.spent_ms);
        self.spent_ms += Date::now() - start;
        if let Some(ticket) = self.ticket.filter(|_| reports(self.spent_ms) > earlier) {
            page().send(&ToPage::Working(ticket, self.pace.fraction_done()));
        }
        false
    }
}

/// Both maps are by slot.
#[derive(Default)]
pub(crate) struct Tasks {
    asked: BTreeMap<u32, (Ticket, Box<Request>)>,
    running: BTreeMap<u32, Task>,
}

impl Tasks {
    pub fn ask(&mut self, ticket: Ticket, request: Box<Request>) {
        self.running.remove(&ticket.slot);
        self.asked.insert(ticket.slot, (ticket, request));
    }

    pub fn forget(&mut self, slot: u32) {
        self.running.remove(&slot);
        self.asked.remove(&slot);
    }

    /// Tells the page that the trace has all its events, and starts the second pass over them.
    pub fn announce(&mut self, trace: Rc<Trace>, timing: Timing) {
        let own = trace.clone();
        let tell = move |stage| {
            page().send(&ToPage::Grown(stage, Box::new(TraceInfo { timing: timing.clone(), ..own.info() })))
        };
        tell(Stage::Read);
        let task = Task::new(None, async move |pace: &Pace| {
            trace.pairs(pace).await;
            trace.task_graph(pace).await;
            tell(Stage::Matched);
            // Here no newer query cancels it. Whoever asks for them hears of a failure.
            if !trace.is_remote {
                trace.interactions(pace).await.ok();
            }
        });
        self.running.insert(SECOND_PASS_SLOT, Task { spent_ms: SLICE_MS, ..task });
    }

    /// The page offers only timings that it has seen succeed.
    pub fn retime(&mut self, recorded: Rc<Trace>, timing: Timing, done: UnboundedSender<(Rc<Trace>, Timing)>) {
        self.running.remove(&SECOND_PASS_SLOT);
        let task = Task::new(None, async move |pace: &Pace| {
            let retimed = recorded.retimed(&timing, pace).await.unwrap_or(recorded);
            done.unbounded_send((retimed, timing)).ok();
        });
        self.running.insert(RETIMING_SLOT, task);
    }

    pub fn rewrite(&mut self, ticket: Ticket, trace: Rc<Trace>, wanted: Rewrite) {
        self.write_file(ticket, async move |pace: &Pace| Ok((rewrite(&trace, wanted, pace).await?, ())));
    }

    pub fn save(&mut self, ticket: Ticket, trace: Rc<Trace>, wanted: Saving) {
        self.write_file(ticket, async move |pace: &Pace| Ok(save(&trace, &wanted, pace).await?));
    }

    pub fn list(&mut self, ticket: Ticket, trace: Rc<Trace>, wanted: IoListing) {
        self.write_file(ticket, async move |pace: &Pace| Ok((csv(&trace, &wanted, pace).await?, ())));
    }

    /// `write` gives the file and the answer that it is attached to.
    fn write_file<A: Serialize>(
        &mut self,
        ticket: Ticket,
        write: impl AsyncFnOnce(&Pace) -> Result<(Blob, A), Box<dyn Error>> + 'static,
    ) {
        let task = Task::new(Some(ticket), async move |pace: &Pace| match write(pace).await {
            Ok((file, answer)) => {
                let answer = postcard::to_vec(&answer).expect("answers are plain data");
                page().send_with(&ToPage::Answer(ticket, Ok(answer.into())), Array::of1(&file), Array::new());
            }
            Err(reason) => page().send(&ToPage::Answer(ticket, Err(reason.to_string()))),
        });
        self.running.insert(ticket.slot, task);
    }

    pub fn has_work(&self, is_loading: bool) -> bool {
        !self.running.is_empty() || self.asked.values().any(|(_, request)| !is_loading || request.runs_while_loading())
    }

    /// Whether all that there is to do waits for the network.
    pub fn is_waiting(&self) -> bool {
        self.asked.is_empty() && self.running.values().all(|task| !task.awake.0.load(Ordering::Relaxed))
    }

    /// Gives a slice to one task. While the trace grows, no task may outlast the call.
    pub fn work(&mut self, trace: &Rc<Trace>, is_loading: bool) {
        let can_start = |(_, request): &(Ticket, Box<Request>)| !is_loading || request.runs_while_loading();
        let urgency = |(_, request): &&(Ticket, Box<Request>)| !matches!(**request, Request::FrameOf(_));
        let next = self.asked.values().filter(|asked| can_start(asked)).min_by_key(urgency).map(|asked| asked.0.slot);
        if let Some((ticket, request)) = next.and_then(|slot| self.asked.remove(&slot)) {
            let trace = trace.clone();
            let task = Task::new(Some(ticket), async move |pace: &Pace| answer(ticket, &request, &trace, pace).await);
            self.running.insert(ticket.slot, task);
        }
        let awake = self.running.iter().filter(|(_, task)| task.awake.0.load(Ordering::Relaxed));
        let Some(slot) = next.or(awake
            .min_by_key(|(_, task)| (task.spent_ms.min(HEAD_START_MS) as u64, task.last_run_ms as u64))
            .map(|(&slot, _)| slot))
        else {
            return;
        };
        if self
            .running
            .get_mut(&slot)
            .is_some_and(|task| task.run_for(if is_loading { f64::INFINITY } else { SLICE_MS }))
        {
            self.running.remove(&slot);
        }
    }
}

async fn answer(ticket: Ticket, request: &Request, trace: &Trace, pace: &Pace) {
    match request.answer(trace, pace).await {
        Ok((bytes, pixels)) => {
            let buffers: Array = pixels.iter().map(|pixels| pixels.buffer()).collect();
            page().send_with(&ToPage::Answer(ticket, Ok(bytes)), buffers.clone(), buffers);
        }
        Err(reason) => page().send(&ToPage::Answer(ticket, Err(reason))),
    }
}
