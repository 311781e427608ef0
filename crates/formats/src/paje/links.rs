//! Links, as messages. A link's two lines know each other only by a key, so they are paired here, and each pair gets
//! a channel of its own.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use tracedrop_model::{Channel, Event, LaneId, MessageEnd, Sink, Time};

use crate::sorter::Sorter;

#[derive(Clone, Copy)]
pub struct LinkEnd {
    pub key: u64,
    pub is_start: bool,
    pub lane: LaneId,
    pub bytes: u64,
    pub tag: u64,
}

/// A digest of all that two ends must have in common. Only links in flight together could collide.
pub fn key(container: usize, link_type: usize, key: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    (container as u32, link_type as u32).hash(&mut hasher);
    hasher.write(key);
    hasher.finish()
}

type Timed = (Time, LinkEnd);

#[derive(Default)]
pub struct Links {
    pub ends: Sorter<LinkEnd>,
    /// Under each key either starts or ends wait, never both. The first stands apart, as it is usually alone.
    waiting: FxHashMap<u64, (Timed, VecDeque<Timed>)>,
    channels: u32,
}

impl Links {
    /// Pairs the ends that are due.
    pub fn release(&mut self, is_at_end: bool, sink: &mut impl Sink) {
        let mut emit = |ends: [Option<Timed>; 2]| {
            self.channels = self.channels.wrapping_add(1);
            emit(ends, self.channels, sink);
        };
        let in_order = |end: Timed, other| if end.1.is_start { [Some(end), other] } else { [other, Some(end)] };
        for (time, end) in self.ends.release(is_at_end) {
            match self.waiting.entry(end.key) {
                Entry::Vacant(place) => drop(place.insert(((time, end), VecDeque::new()))),
                Entry::Occupied(mut queue) => {
                    let (first, others) = queue.get_mut();
                    if first.1.is_start == end.is_start {
                        others.push_back((time, end));
                        continue;
                    }
                    emit(in_order((time, end), Some(*first)));
                    match others.pop_front() {
                        Some(next) => *first = next,
                        None => drop(queue.remove()),
                    }
                }
            }
        }
        if is_at_end {
            let mut alone: Vec<_> =
                self.waiting.drain().flat_map(|(_, (first, others))| [first].into_iter().chain(others)).collect();
            alone.sort_by_key(|(time, end)| (*time, end.key));
            alone.into_iter().for_each(|end| emit(in_order(end, None)));
        }
    }
}

fn emit(ends: [Option<Timed>; 2], communicator: u32, sink: &mut impl Sink) {
    let [sender, receiver] = ends.map(|end| Some(end?.1.lane));
    let (bytes, tag) = ends.iter().flatten().next().map_or((0, 0), |(_, first)| (first.bytes, first.tag));
    for (time, end) in ends.into_iter().flatten() {
        let message =
            MessageEnd { time, posted: time, channel: Channel { sender, receiver, communicator, tag }, bytes };
        sink.event(end.lane, if end.is_start { Event::Send(message) } else { Event::Receive(message) });
    }
}
