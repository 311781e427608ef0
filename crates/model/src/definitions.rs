use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Category, CounterId, FileId, Id, Keyed, LaneId, LayerId, RegionId, Table, TextId};

/// A rank, thread, worker or GPU stream.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    /// The format's own identifier.
    pub key: String,
    pub name: String,
    /// The groups above it, outermost first: machine, node, process.
    pub path: Vec<String>,
    /// The main lane of its process, unless it is that lane itself.
    pub main_lane: Option<LaneId>,
    /// For a worker of a task runtime, such as `CPU` or `CUDA`.
    pub worker_type: Option<String>,
}

/// One kind of call stack that lanes can have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub name: String,
    /// Summaries cover the default layers.
    pub is_default: bool,
}

impl Layer {
    /// The layer of formats that have only one.
    pub fn calls() -> Layer {
        Layer { name: "calls".into(), is_default: true }
    }
}

/// A function or other stretch of code that a lane can be in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub name: String,
    pub group: String,
    pub category: Category,
    /// `file:line`, where the trace says.
    pub source: Option<String>,
    pub colouring: Colouring,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Colouring {
    ByCategory,
    /// The red, green and blue that the trace gives.
    Own([u8; 3]),
    /// Any colour that tells it from other regions of its category, as kernels of tasks need.
    Distinct,
}

impl Region {
    /// A region of which the trace gives nothing but a name.
    pub fn named(name: String) -> Region {
        let category = Category::of_name(&name);
        Region { name, group: String::new(), category, source: None, colouring: Colouring::ByCategory }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CounterMode {
    /// A level that holds until the next sample.
    LevelUntilNext,
    /// A level that held since the previous sample.
    LevelSincePrevious,
    /// A running total, shown as a rate.
    Accumulated,
    /// What was added since the previous sample, shown as a rate.
    Increment,
}

impl CounterMode {
    pub fn is_rate(self) -> bool {
        matches!(self, CounterMode::Accumulated | CounterMode::Increment)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counter {
    pub name: String,
    pub unit: String,
    pub mode: CounterMode,
}

impl Counter {
    /// The name of the counter that a process's main lane has for the tasks that wait only for a worker.
    pub const READY_TASKS: &str = "Ready tasks";
}

/// A file of the traced program, as one I/O interface sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub interface: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Communicator {
    pub name: String,
    pub size: u32,
}

impl Keyed for Lane {
    fn key(&self) -> String {
        self.key.clone()
    }
}

impl Keyed for File {
    fn key(&self) -> String {
        format!("{}\0{}", self.interface, self.name)
    }
}

macro_rules! keyed_by_name {
    ($($row:ty),*) => {$(
        impl Keyed for $row {
            fn key(&self) -> String {
                self.name.clone()
            }
        }
    )*};
}

keyed_by_name!(Layer, Region, Counter);

/// What counts as a lane's useful work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum UsefulTime {
    /// Calls that compute or do I/O.
    #[default]
    Calls,
    OnlyComputation,
    /// Also the time between calls.
    CallsAndGaps,
}

/// Everything that events refer to by id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Definitions {
    /// Without one, times are shown as if a tick were a second.
    pub ticks_per_second: Option<u64>,
    pub lanes: Table<LaneId, Lane>,
    pub layers: Table<LayerId, Layer>,
    pub regions: Table<RegionId, Region>,
    pub counters: Table<CounterId, Counter>,
    pub files: Table<FileId, File>,
    pub texts: Table<TextId, String>,
    pub communicators: BTreeMap<u32, Communicator>,
    /// What the trace says of itself, such as its creator.
    pub about: Vec<(String, String)>,
    /// Whether nothing is known of the records but how many there are of each kind.
    pub has_only_counts: bool,
    pub useful_time: UsefulTime,
    /// Whether the arrows are any kind of cause and effect. They count as messages only if they carry bytes.
    #[serde(default)]
    pub has_flows: bool,
}

/// The definitions that one loader has found among the events since it last reported.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Additions {
    lanes: Vec<Lane>,
    layers: Vec<Layer>,
    regions: Vec<Region>,
    counters: Vec<Counter>,
    files: Vec<File>,
    texts: Vec<String>,
    /// Lanes that were in use before the trace gave their name and place.
    pub revised_lanes: Vec<Lane>,
}

/// Maps the ids of one loader to those of the store. Loaders share no memory, so they number new names apart.
#[derive(Clone, Debug)]
pub struct Translation {
    pub lanes: IdMap<LaneId>,
    pub layers: IdMap<LayerId>,
    pub regions: IdMap<RegionId>,
    pub counters: IdMap<CounterId>,
    pub files: IdMap<FileId>,
    pub texts: IdMap<TextId>,
}

#[derive(Clone, Debug)]
pub struct IdMap<I> {
    /// How many ids all loaders got from the plan.
    shared: usize,
    added: Vec<I>,
    is_identity: bool,
}

impl<I: Id> IdMap<I> {
    fn new<T>(planned: &Table<I, T>) -> Self {
        IdMap { shared: planned.len(), added: Vec::new(), is_identity: true }
    }

    pub fn get(&self, id: I) -> I {
        id.index().checked_sub(self.shared).map_or(id, |added| self.added[added])
    }

    pub fn is_identity(&self) -> bool {
        self.is_identity
    }

    fn push(&mut self, id: I) {
        self.is_identity &= id.index() == self.shared + self.added.len();
        self.added.push(id);
    }

    fn merge<T: Keyed>(&mut self, table: &mut Table<I, T>, rows: Vec<T>) {
        rows.into_iter().for_each(|row| self.push(table.intern(row)));
    }
}

impl Definitions {
    pub fn text(&mut self, text: &str) -> TextId {
        self.texts.find(text).unwrap_or_else(|| self.texts.intern(text.to_owned()))
    }

    /// The main lane of the process that `lane` belongs to.
    #[inline]
    pub fn process_of(&self, lane: LaneId) -> LaneId {
        self.lanes[lane].main_lane.unwrap_or(lane)
    }

    /// The size of each table, to ask later what was added.
    pub fn sizes(&self) -> [usize; 6] {
        let Definitions { lanes, layers, regions, counters, files, texts, .. } = self;
        [lanes.len(), layers.len(), regions.len(), counters.len(), files.len(), texts.len()]
    }

    pub fn added_since(&self, [lanes, layers, regions, counters, files, texts]: [usize; 6]) -> Additions {
        Additions {
            revised_lanes: Vec::new(),
            lanes: self.lanes.rows_from(lanes),
            layers: self.layers.rows_from(layers),
            regions: self.regions.rows_from(regions),
            counters: self.counters.rows_from(counters),
            files: self.files.rows_from(files),
            texts: self.texts.rows_from(texts),
        }
    }

    /// The translation for a loader that starts from these definitions.
    pub fn translation(&self) -> Translation {
        Translation {
            lanes: IdMap::new(&self.lanes),
            layers: IdMap::new(&self.layers),
            regions: IdMap::new(&self.regions),
            counters: IdMap::new(&self.counters),
            files: IdMap::new(&self.files),
            texts: IdMap::new(&self.texts),
        }
    }

    pub fn merge(&mut self, additions: Additions, translation: &mut Translation) {
        for mut lane in additions.lanes {
            lane.main_lane = lane.main_lane.map(|main| translation.lanes.get(main));
            translation.lanes.push(self.lanes.intern(lane));
        }
        for revised in additions.revised_lanes {
            let lane = self.lanes.intern(revised.clone());
            (self.lanes[lane].name, self.lanes[lane].path) = (revised.name, revised.path);
        }
        translation.layers.merge(&mut self.layers, additions.layers);
        translation.regions.merge(&mut self.regions, additions.regions);
        translation.counters.merge(&mut self.counters, additions.counters);
        translation.files.merge(&mut self.files, additions.files);
        translation.texts.merge(&mut self.texts, additions.texts);
    }
}
