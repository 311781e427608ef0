//! A load worker, and the query worker's side of its port.

use std::collections::VecDeque;
use std::vec;

use futures::StreamExt;
use futures::lock::Mutex;
use js_sys::{Array, ArrayBuffer};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tracedrop_engine::{Loader, Trace};
use tracedrop_formats::{Context, Job};
use tracedrop_ingest::Outlet;
use tracedrop_model::Definitions;
use tracedrop_store::Batch;

use crate::blobs::Blobs;
use crate::mail::{Letter, Letters, Mailbox};

/// A loader waits when this many of its batches are not yet in the store.
const BATCHES_IN_FLIGHT: usize = 8;
/// With a second job in hand, a loader does not wait while the query worker paints.
const JOBS_IN_HAND: usize = 2;

#[derive(Serialize, Deserialize)]
enum ToLoader {
    /// The definitions and the context, encoded once for all loaders.
    Plan(ByteBuf),
    /// Attached: the blob of each of its files.
    Job(Job),
    /// Attached: the batch's paper.
    Stored,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum FromLoader {
    Batch(Box<Batch>),
    JobDone(Result<(), String>),
}

struct Port {
    mailbox: Mailbox,
    letters: Letters<ToLoader>,
    jobs: VecDeque<(Job, Array)>,
    in_flight: usize,
    papers: Vec<ArrayBuffer>,
}

impl Port {
    async fn next_job(&mut self) -> (Job, Array) {
        loop {
            match self.jobs.pop_front() {
                Some(job) => return job,
                None => self.take_letter().await,
            }
        }
    }

    async fn take_letter(&mut self) {
        match self.letters.next().await {
            Some(Letter { body: ToLoader::Job(job), attachments, .. }) => self.jobs.push_back((job, attachments)),
            Some(Letter { body: ToLoader::Stored, attachments, .. }) => {
                self.in_flight -= 1;
                self.papers.push(attachments.get(0).into());
            }
            _ => unreachable!("the plan comes once, and the port stays open"),
        }
    }
}

/// Shared with the loop that feeds the loader its jobs.
struct SharedPort<'a>(&'a Mutex<Port>, &'a Blobs);

impl Outlet for SharedPort<'_> {
    async fn deliver(&mut self, batch: Batch) {
        let mut port = self.0.lock().await;
        let paper = port.papers.pop();
        port.mailbox.send_on(paper, &FromLoader::Batch(Box::new(batch)));
        port.in_flight += 1;
        while port.in_flight >= BATCHES_IN_FLIGHT {
            port.take_letter().await;
        }
    }

    async fn pause(&mut self) {
        self.1.read_ahead().await;
    }
}

pub(crate) async fn load(mailbox: Mailbox) {
    let mut letters = mailbox.letters();
    let Some(Letter { body: ToLoader::Plan(plan), .. }) = letters.next().await else { return };
    let (definitions, context): (Definitions, Context) = postcard::from_bytes(&plan).expect("it is of this build");
    let port =
        Mutex::new(Port { mailbox: mailbox.clone(), letters, jobs: VecDeque::new(), in_flight: 0, papers: Vec::new() });
    let blobs = Blobs::default();
    let mut loader = Loader::new(definitions, SharedPort(&port, &blobs));
    loop {
        let (job, attachments) = port.lock().await.next_job().await;
        job.files.iter().zip(attachments).for_each(|(file, blob)| blobs.insert(file.source, blob.into()));
        let outcome = loader.read(&context, &job, &blobs).await;
        mailbox.send(&FromLoader::JobDone(outcome.map_err(|error| error.to_string())));
    }
}

/// Hands out a trace's jobs.
pub(crate) struct Loaders {
    ports: Vec<Mailbox>,
    waiting: vec::IntoIter<Job>,
    unfinished: usize,
}

impl Loaders {
    pub fn start(ports: Vec<Mailbox>, trace: &Trace, blobs: &Blobs) -> Loaders {
        let plan = postcard::to_stdvec(&(&trace.plan.definitions, &trace.plan.context)).expect("a plan is plain data");
        let (plan, jobs) = (ToLoader::Plan(plan.into()), trace.jobs());
        ports.iter().take(jobs.len()).for_each(|port| port.send(&plan));
        let mut loaders = Loaders { ports, unfinished: jobs.len(), waiting: jobs.into_iter() };
        (0..JOBS_IN_HAND * loaders.ports.len()).for_each(|turn| loaders.hand_out(turn % loaders.ports.len(), blobs));
        loaders
    }

    pub fn are_done(&self) -> bool {
        self.unfinished == 0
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
            }
            FromLoader::JobDone(outcome) => {
                outcome?;
                self.unfinished -= 1;
                self.hand_out(loader, blobs);
            }
        }
        Ok(())
    }

    fn hand_out(&mut self, loader: usize, blobs: &Blobs) {
        if let Some(job) = self.waiting.next() {
            let files = job.files.iter().map(|file| blobs.get(file.source)).collect();
            self.ports[loader].send_with(&ToLoader::Job(job), files, Array::new());
        }
    }
}
