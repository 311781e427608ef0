//! Stores whose clock ticks once a second, so that figures in seconds are exact.

use pollster::block_on;
use proptest::test_runner::{Config, RngSeed};
use tracedrop_analysis::{Scope, Selection};
use tracedrop_ingest::{Ingest, Portion};
use tracedrop_model::{
    Definitions, Id, Interval, Lane, LaneId, Layer, LayerId, Region, RegionId, Sink, Time, natural_order,
};
use tracedrop_source::Budget;
use tracedrop_store::{Batch, Pages, Store};

pub type TestSink<'a> = Ingest<&'a mut Vec<Batch>>;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn lane(index: usize) -> LaneId {
    LaneId::from_index(index)
}

pub fn region(index: usize) -> RegionId {
    RegionId::from_index(index)
}

pub fn span(start: i64, end: i64) -> Interval {
    Interval { start: Time(start), end: Time(end) }
}

/// The lanes are named `rank 0` and so on.
pub fn definitions(lanes: usize, regions: impl IntoIterator<Item = impl ToString>) -> Definitions {
    let mut definitions = Definitions { ticks_per_second: Some(1), ..Definitions::default() };
    definitions.layers.intern(Layer::calls());
    for name in (0..lanes).map(|index| format!("rank {index}")) {
        definitions.lanes.intern(Lane { key: name.clone(), name, ..Lane::default() });
    }
    regions.into_iter().for_each(|name| _ = definitions.regions.intern(Region::named(name.to_string())));
    definitions
}

pub fn store(definitions: Definitions, run: Interval, fill: impl FnOnce(&mut TestSink)) -> Store {
    Loading::default().store(definitions, run, fill)
}

#[derive(Default)]
pub struct Loading {
    pub budget: Budget,
    pub portion: Option<Portion>,
}

impl Loading {
    pub fn store(self, definitions: Definitions, run: Interval, fill: impl FnOnce(&mut TestSink)) -> Store {
        let mut batches = Vec::new();
        let mut sink = Ingest::new(definitions.clone(), &mut batches).keeping(self.portion);
        fill(&mut sink);
        sink.extend_span(run);
        block_on(sink.finish_job());
        let mut store = Store::new(definitions);
        store.pages = Pages::within(self.budget);
        batches.into_iter().for_each(|batch| store.append(0, batch));
        store
    }
}

/// One lane for each picture. A picture is one word a tick: a name enters, `)` leaves, and `.` lets the tick pass.
pub fn drawn(pictures: &[&str]) -> Store {
    let end = pictures.iter().map(|picture| picture.split_whitespace().count() as i64 - 1).max().unwrap();
    store(definitions(pictures.len(), [""; 0]), span(0, end), |sink| {
        for (index, picture) in pictures.iter().enumerate() {
            let track = sink.track(lane(index), LayerId::from_index(0));
            for (word, time) in picture.split_whitespace().zip((0..).map(Time)).filter(|&(word, _)| word != ".") {
                if word == ")" {
                    sink.leave_top(track, time);
                } else {
                    let region = sink.definitions().regions.intern(Region::named(word.into()));
                    sink.enter(track, time, region);
                }
            }
        }
    })
}

pub fn select(store: &Store, window: Interval) -> Selection<'_> {
    let mut selection = Selection::new(store, &natural_order(&store.definitions), &Scope::default()).unwrap();
    selection.window = window;
    selection
}
