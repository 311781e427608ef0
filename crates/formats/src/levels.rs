//! Counters that a file sets, raises and lowers, in any order of time.

use rustc_hash::FxHashMap;
use tracedrop_model::{CounterId, Event, LaneId, NoticeKind, Place, Sample, Sink, Time};

use crate::sorter::Sorter;

#[derive(Clone, Copy)]
pub(crate) enum Change {
    Set(f64),
    Add(f64),
}

/// Every level starts from 0.
#[derive(Default)]
pub(crate) struct Levels {
    changes: Sorter<((LaneId, CounterId), Change)>,
    latest: FxHashMap<(LaneId, CounterId), Sample>,
}

impl Levels {
    #[inline]
    pub fn change(&mut self, lane: LaneId, counter: CounterId, time: Time, change: Change) {
        self.changes.push(time, ((lane, counter), change));
    }

    /// Turns the changes that are due into samples.
    pub fn release(&mut self, is_at_end: bool, sink: &mut impl Sink) {
        for (time, ((lane, counter), change)) in self.changes.release(is_at_end) {
            let latest = self.latest.entry((lane, counter)).or_insert(Sample { time, value: 0.0 });
            if time < latest.time {
                let name = sink.definitions().counters[counter].name.clone();
                sink.notice(NoticeKind::TimeWentBack, || Place(name));
            }
            let value = match change {
                Change::Set(value) => value,
                Change::Add(step) => latest.value + step,
            };
            *latest = Sample { time: time.max(latest.time), value };
            sink.event(lane, Event::Sample(counter, *latest));
        }
    }
}
