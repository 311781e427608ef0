use std::cell::OnceCell;
use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::Arc;

use futures::lock::Mutex;
use serde::{Deserialize, Serialize};
use tracedrop_analysis::catalog::{Catalog, catalog};
use tracedrop_analysis::diagnosis::{Diagnosis, Interactions};
use tracedrop_analysis::summary::{Summary, summary};
use tracedrop_analysis::tasks::{self, TaskGraph};
use tracedrop_analysis::{Result, Scope, Selection};
use tracedrop_formats::{Context, Format, Found, Job, Plan};
use tracedrop_ingest::match_messages;
use tracedrop_model::{Definitions, Interval, LaneId, Pace, natural_order};
use tracedrop_source::{Entry, Storage};
use tracedrop_store::{Batch, Pages, Pairs, Store, Unreadable};

use crate::diagnosis::Timing;
use crate::guide::Guide;
use crate::portion::Portion;
use crate::replay::{Outcome, Replay};

/// An open trace, as far as it has been read.
pub struct Trace {
    /// The path of its main file.
    pub path: String,
    pub format: &'static Format,
    pub plan: Arc<Plan>,
    pub store: Store,
    pub read_bytes: u64,
    pub replay: Option<Replay>,
    pub guide: Guide,
    /// The part that is loaded, unless it is all.
    pub portion: Option<Portion>,
    /// The length of its file, if that is a packed one.
    pub packed_bytes: Option<u64>,
    /// Whether it is so large and far away that it should be read only as far as the user looks.
    pub is_remote: bool,
    pub(crate) packed_main_phase: Option<Interval>,
    pub(crate) picture_turn: Mutex<()>,
    pub(crate) files: Vec<Entry>,
    /// The recorded trace, if this is one on other clocks.
    pub(crate) origin: Option<Rc<Trace>>,
    pub(crate) storage: Rc<dyn Storage>,
    order: OnceCell<Vec<LaneId>>,
    pub(crate) pairs: OnceCell<Pairs>,
    task_graph: OnceCell<TaskGraph>,
    interactions: OnceCell<Interactions>,
    /// That of the whole trace.
    pub(crate) diagnosis: OnceCell<Diagnosis>,
    second_pass: Mutex<()>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TraceInfo {
    pub path: String,
    pub format: String,
    pub input_bytes: u64,
    pub catalog: Catalog,
    pub replay: Option<Outcome>,
    pub timing: Timing,
    /// The length of its file, if a scan would have to fetch that.
    pub remote_bytes: Option<u64>,
    pub guide: Guide,
}

impl Trace {
    /// Reads the definitions. The events are still to be loaded.
    pub fn plan(found: &Found, storage: Rc<dyn Storage>) -> tracedrop_formats::Result<Trace> {
        let plan = Arc::new(found.plan(&*storage)?);
        if matches!(plan.context, Context::Packed) {
            return Trace::from_packed_entry(&found.main, &*storage);
        }
        let trace =
            Trace::empty(found.main.path.clone(), found.format, plan.clone(), plan.definitions.clone(), storage);
        Ok(Trace { files: found.files(), ..trace })
    }

    pub(crate) fn empty(
        path: String,
        format: &'static Format,
        plan: Arc<Plan>,
        definitions: Definitions,
        storage: Rc<dyn Storage>,
    ) -> Trace {
        let mut store = Store::new(definitions);
        store.pages = Pages::within(storage.budget());
        store.findings.notices.merge(&plan.notices);
        Trace {
            path,
            format,
            plan,
            store,
            read_bytes: 0,
            replay: None,
            guide: Guide::default(),
            portion: None,
            packed_bytes: None,
            is_remote: false,
            packed_main_phase: None,
            picture_turn: Mutex::new(()),
            files: Vec::new(),
            origin: None,
            diagnosis: OnceCell::new(),
            interactions: OnceCell::new(),
            storage,
            order: OnceCell::new(),
            pairs: OnceCell::new(),
            task_graph: OnceCell::new(),
            second_pass: Mutex::new(()),
        }
    }

    pub(crate) fn with_store(&self, store: Store, origin: Option<Rc<Trace>>) -> Trace {
        let (plan, storage) = (self.plan.clone(), self.storage.clone());
        let empty = Trace::empty(self.path.clone(), self.format, plan, Definitions::default(), storage);
        Trace {
            store,
            origin,
            guide: self.guide.clone(),
            packed_bytes: self.packed_bytes,
            files: self.files.clone(),
            ..empty
        }
    }

    /// Fails if a page could not be read. No result may be handed out without asking this first.
    pub fn check(&self) -> std::result::Result<(), Unreadable> {
        let pages = [&self.store.pages, &self.recorded().store.pages];
        pages.into_iter().chain(self.pairs.get().map(|pairs| &pairs.pages)).try_for_each(Pages::check)
    }

    pub fn storage(&self) -> &dyn Storage {
        &*self.storage
    }

    /// The largest first, so that no loader is left alone with one at the end.
    pub fn jobs(&self) -> Vec<Job> {
        let mut jobs = if self.replay.is_some() { Vec::new() } else { self.plan.jobs.clone() };
        let is_wanted =
            |&lane: &LaneId| self.portion.as_ref().is_none_or(|own| own.has_lane(&self.plan.definitions.lanes[lane]));
        jobs.retain(|job| job.lanes.is_empty() || job.lanes.iter().any(is_wanted));
        jobs.sort_by_key(|job| Reverse(job.stored_bytes().max(1).ilog2()));
        jobs
    }

    pub fn input_bytes(&self) -> u64 {
        self.plan.jobs.iter().map(Job::stored_bytes).sum()
    }

    pub fn append(&mut self, loader_number: usize, batch: Batch) {
        self.read_bytes += batch.input_bytes;
        let renames_lanes = !batch.additions.revised_lanes.is_empty();
        self.store.append(loader_number, batch);
        if renames_lanes || self.order.get().is_some_and(|order| order.len() < self.store.definitions.lanes.len()) {
            self.order.take();
        }
    }

    /// All lanes in natural order.
    pub fn order(&self) -> &[LaneId] {
        self.order.get_or_init(|| natural_order(&self.store.definitions))
    }

    pub fn select(&self, scope: &Scope) -> Result<Selection<'_>> {
        Selection::new(&self.store, self.order(), scope)
    }

    /// Matches the messages, or waits for the query that is doing so. The trace must be fully read.
    pub async fn pairs(&self, pace: &Pace) -> &Pairs {
        self.once(&self.pairs, match_messages(&self.store, pace)).await
    }

    /// Builds it, or waits for the query that is doing so. The trace must be fully read.
    pub async fn task_graph(&self, pace: &Pace) -> &TaskGraph {
        self.once(&self.task_graph, TaskGraph::new(&self.store, pace)).await
    }

    /// Finds them, or waits for the query that is doing so. The trace must be fully read.
    pub async fn interactions(&self, pace: &Pace) -> Result<&Interactions> {
        if self.interactions.get().is_none() {
            Interactions::check_size(&self.select(&Scope::default())?)?;
        }
        let pairs = self.pairs(pace).await;
        Ok(self.once(&self.interactions, Interactions::new(&self.store, self.order(), pairs, pace)).await)
    }

    async fn once<'a, T>(&self, result: &'a OnceCell<T>, work: impl Future<Output = T>) -> &'a T {
        let _turn = if result.get().is_none() { Some(self.second_pass.lock().await) } else { None };
        if let Some(result) = result.get() {
            return result;
        }
        let done = work.await;
        result.get_or_init(|| done)
    }

    pub fn task_graph_if_built(&self) -> Option<&TaskGraph> {
        self.task_graph.get()
    }

    pub fn pairs_if_matched(&self) -> Option<&Pairs> {
        self.pairs.get()
    }

    pub async fn summary(&self, scope: &Scope, pace: &Pace) -> Result<Summary> {
        let selection = self.select(scope)?;
        let tasks = tasks::totals(&selection, self.task_graph(pace).await);
        Ok(Summary { tasks, ..summary(self.format.key, &selection, self.pairs(pace).await, pace).await })
    }

    pub fn info(&self) -> TraceInfo {
        TraceInfo {
            path: self.path.clone(),
            format: self.format.label.to_owned(),
            input_bytes: self.packed_bytes.unwrap_or_else(|| self.input_bytes()),
            catalog: catalog(&self.store, self.pairs.get()),
            replay: self.replay.as_ref().map(|replay| replay.outcome.clone()),
            timing: Timing::Recorded,
            remote_bytes: self.packed_bytes.filter(|_| self.is_remote),
            guide: self.guide.clone(),
        }
    }
}
