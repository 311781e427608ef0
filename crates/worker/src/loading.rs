//! A load worker, and the query worker's side of its port.

use std::collections::VecDeque;
use std::sync::Arc;

use futures::channel::oneshot;
use futures::lock::Mutex;
use futures::{FutureExt, StreamExt};
use js_sys::{Array, ArrayBuffer};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tracedrop_engine::portion::Portion;
use tracedrop_engine::{Loader, Trace};
use tracedrop_formats::{Context, Job};
use tracedrop_ingest::Outlet;
use tracedrop_model::Definitions;
use tracedrop_source::Storage;
use tracedrop_store::Batch;

use crate::blobs::Blobs;
use crate::bundle;
use crate::mail::{Letter, Letters, Mailbox, describe};
use crate::scratch::Scratch;

/// A loader waits when this many of its batches are not yet in the store.
const BATCHES_IN_FLIGHT: usize = 8;
/// With a second bundle in hand, a loader does not wait while the query worker paints.
const BUNDLES_IN_HAND: usize = 2;

#[derive(Serialize, Deserialize)]
enum ToLoader {
    /// The definitions, the context, the portion and the budget, encoded once for all loaders.
    Plan(ByteBuf),
    /// Attached: the blobs of their files.
    Bundle(Vec<Job>),
    /// Attached: the batch's paper.
    Stored,
    /// Deliver what has been read, and read no more.
    Stop,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum FromLoader {
    Batch(Box<Batch>),
    /// How many of its jobs were read to their end.
    BundleDone(Result<usize, String>),
}

struct Port {
    mailbox: Mailbox,
    letters: Letters<ToLoader>,
    bundles: VecDeque<(Vec<Job>, Array)>,
    in_flight: usize,
    papers: Vec<ArrayBuffer>,
    /// Dropping it stops the reading.
    going: Option<oneshot::Sender<()>>,
}

impl Port {
    async fn next_bundle(&mut self) -> (Vec<Job>, Array) {
        loop {
            match self.bundles.pop_front() {
                Some(bundle) => return bundle,
                None => self.take_letter().await,
            }
        }
    }

    async fn take_letter(&mut self) {
        let letter = self.letters.next().await;
        self.take(letter);
    }

    fn take(&mut self, letter: Option<Letter<ToLoader>>) {
        match letter {
            Some(Letter { body: ToLoader::Stop, .. }) => self.going = None,
            Some(Letter { body: ToLoader::Bundle(jobs), attachments, .. }) => {
                self.bundles.push_back((jobs, attachments))
            }
            Some(Letter { body: ToLoader::Stored, attachments, .. }) => {
                self.in_flight -= 1;
                self.papers.push(attachments.get(0).into());
            }
            _ => unreachable!("the plan comes once, and the port stays open"),
        }
    }
}

/// Shared with the loop that feeds the loader its jobs.
struct SharedPort<'a>(&'a Mutex<Port>, &'a Blobs, &'a Scratch);

impl Outlet for SharedPort<'_> {
    async fn deliver(&mut self, batch: Batch) {
        let mut port = self.0.lock().await;
        let paper = port.papers.pop();
        port.mailbox.send_on(paper, &FromLoader::Batch(Box::new(batch)));
        port.in_flight += 1;
        while let Some(letter) = port.letters.next().now_or_never() {
            port.take(letter);
        }
        while port.in_flight >= BATCHES_IN_FLIGHT {
            port.take_letter().await;
        }
    }

    async fn pause(&mut self) {
        self.1.read_ahead().await;
        self.2.prepare_if_wanted().await;
    }
}

pub(crate) async fn load(mailbox: Mailbox) {
    let mut letters = mailbox.letters();
    let Some(Letter { body: ToLoader::Plan(plan), .. }) = letters.next().await else { return };
    let (definitions, context, portion, budget_bytes): (Definitions, Context, Option<Portion>, usize) =
        postcard::from_bytes(&plan).expect("it is of this build");
    let ((going, stop), (bundles, papers)) = (oneshot::channel(), Default::default());
    let port =
        Mutex::new(Port { mailbox: mailbox.clone(), letters, bundles, in_flight: 0, papers, going: Some(going) });
    let stop = stop.shared();
    let scratch = Arc::new(Scratch::default());
    let blobs = Blobs::within(scratch.budget(budget_bytes));
    let mut loader = Loader::new(definitions, portion, SharedPort(&port, &blobs, &scratch));
    loop {
        let (jobs, attachments) = port.lock().await.next_bundle().await;
        let read_all = async {
            bundle::unpack(&jobs, attachments, &blobs)?;
            for (done, job) in jobs.iter().enumerate() {
                if !loader.read_until(&context, job, &blobs, stop.clone()).await.map_err(|error| error.to_string())? {
                    return Ok(done);
                }
            }
            Ok(jobs.len())
        };
        mailbox.send(&FromLoader::BundleDone(read_all.await));
    }
}

/// Hands out a trace's jobs.
pub(crate) struct Loaders {
    ports: Vec<Mailbox>,
    waiting: VecDeque<Job>,
    /// By loader, in the order in which it reads them.
    in_hand: Vec<VecDeque<Vec<Job>>>,
    /// Once there is no more room: why, and the jobs that were not read to their end.
    shortfall: Option<(String, Vec<Job>)>,
}

impl Loaders {
    pub fn start(ports: Vec<Mailbox>, trace: &Trace, blobs: &Blobs) -> Result<Loaders, String> {
        let plan =
            postcard::to_vec(&(&trace.plan.definitions, &trace.plan.context, &trace.portion, blobs.budget().bytes))
                .expect("a plan is plain data");
        let (plan, jobs) = (ToLoader::Plan(plan.into()), trace.jobs());
        ports.iter().take(jobs.len()).for_each(|port| port.send(&plan));
        let mut loaders =
            Loaders { in_hand: vec![VecDeque::new(); ports.len()], ports, waiting: jobs.into(), shortfall: None };
        (0..BUNDLES_IN_HAND * loaders.ports.len())
            .try_for_each(|turn| loaders.hand_out(turn % loaders.ports.len(), blobs))?;
        Ok(loaders)
    }

    pub fn are_done(&self) -> bool {
        self.in_hand.iter().all(VecDeque::is_empty)
    }

    pub fn take(
        &mut self,
        loader: usize,
        letter: Letter<FromLoader>,
        trace: &mut Trace,
        blobs: &Blobs,
    ) -> Result<(), String> {
        match letter.body {
            FromLoader::Batch(batch) => {
                trace.append(loader, *batch);
                let paper = Array::of1(&letter.paper);
                self.ports[loader].send_with(&ToLoader::Stored, paper.clone(), paper);
                if let Some(cause) = trace.store.pages.lack_of_room().filter(|_| self.shortfall.is_none()) {
                    self.shortfall = Some((cause.to_owned(), self.waiting.drain(..).collect()));
                    self.ports.iter().for_each(|port| port.send(&ToLoader::Stop));
                }
            }
            FromLoader::BundleDone(outcome) => {
                let (done, jobs) = (outcome?, self.in_hand[loader].pop_front());
                self.hand_out(loader, blobs)?;
                let are_done = self.are_done();
                if let Some((cause, unfinished)) = &mut self.shortfall {
                    unfinished.extend(jobs.into_iter().flatten().skip(done));
                    if are_done && !unfinished.is_empty() {
                        trace.stop_short(unfinished, cause);
                    }
                }
            }
        }
        Ok(())
    }

    fn hand_out(&mut self, loader: usize, blobs: &Blobs) -> Result<(), String> {
        let jobs = bundle::take_next(&mut self.waiting);
        if !jobs.is_empty() {
            self.in_hand[loader].push_back(jobs.clone());
            let (jobs, files) = bundle::pack(jobs, blobs).map_err(describe)?;
            self.ports[loader].send_with(&ToLoader::Bundle(jobs), files, Array::new());
        }
        Ok(())
    }
}
