//! Counters that a file sets, raises and lowers, in any order of time.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tracedrop_model::{CounterId, Event, LaneId, Sample, Sink, Time};
use tracedrop_source::Shelf;

use crate::sorter::{CHUNK_RECORDS, Sorter};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Change {
    Set(f64),
    Add(f64),
}

/// Every level starts from 0.
pub(crate) struct Levels(Sorter<((LaneId, CounterId), Change)>);

impl Levels {
    pub fn new(shelf: &Shelf) -> Levels {
        Levels(Sorter::new(shelf))
    }

    #[inline]
    pub fn change(&mut self, lane: LaneId, counter: CounterId, time: Time, change: Change) {
        self.0.push(time, ((lane, counter), change));
    }

    /// Turns the changes into samples.
    pub async fn finish(self, sink: &mut impl Sink) {
        let mut levels = FxHashMap::<_, f64>::default();
        for (done, (time, ((lane, counter), change))) in (1usize..).zip(self.0.sorted()) {
            let level = levels.entry((lane, counter)).or_default();
            *level = match change {
                Change::Set(value) => value,
                Change::Add(step) => *level + step,
            };
            sink.event(lane, Event::Sample(counter, Sample { time, value: *level }));
            if done % CHUNK_RECORDS == 0 {
                sink.advance(0).await;
            }
        }
    }
}
