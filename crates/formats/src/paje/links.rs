//! Links, as messages. A link's two lines know each other only by a key, so they are paired here, and each pair gets
//! a channel of its own.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tracedrop_model::{Channel, Event, LaneId, MessageEnd, Sink, Time};

use crate::sorter::{CHUNK_RECORDS, Sorter};

#[derive(Clone, Copy, Serialize, Deserialize)]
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

pub async fn pair(ends: Sorter<LinkEnd>, sink: &mut impl Sink) {
    // Under each key either starts or ends wait, never both. The first stands apart, as it is usually alone.
    let mut waiting = FxHashMap::<u64, (Timed, VecDeque<Timed>)>::default();
    let mut channel = 0u32;
    let mut emit = |end: Timed, other: Option<Timed>, sink: &mut _| {
        channel = channel.wrapping_add(1);
        emit(if end.1.is_start { [Some(end), other] } else { [other, Some(end)] }, channel, sink);
    };
    for (done, (time, end)) in (1usize..).zip(ends.sorted()) {
        match waiting.entry(end.key) {
            Entry::Vacant(place) => drop(place.insert(((time, end), VecDeque::new()))),
            Entry::Occupied(mut queue) if queue.get().0.1.is_start == end.is_start => {
                queue.get_mut().1.push_back((time, end))
            }
            Entry::Occupied(mut queue) => {
                let (first, others) = queue.get_mut();
                emit((time, end), Some(*first), sink);
                match others.pop_front() {
                    Some(next) => *first = next,
                    None => drop(queue.remove()),
                }
            }
        }
        if done % CHUNK_RECORDS == 0 {
            sink.advance(0).await;
        }
    }
    let mut alone: Vec<_> =
        waiting.into_values().flat_map(|(first, others)| [first].into_iter().chain(others)).collect();
    alone.sort_by_key(|(time, end)| (*time, end.key));
    alone.into_iter().for_each(|end| emit(end, None, sink));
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
