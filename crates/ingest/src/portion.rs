//! Keeps a part of a trace while it is read, for one that is too large to be kept whole.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use tracedrop_model::{Channel, Collective, Definitions, Event, Id, Interval, Lane, LaneId};
use tracedrop_store::CallBlock;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Portion {
    pub window: Interval,
    /// By key. None for all.
    pub lanes: Option<BTreeSet<String>>,
    /// In the user's words.
    pub label: String,
}

impl Portion {
    pub fn has_lane(&self, lane: &Lane) -> bool {
        self.lanes.as_ref().is_none_or(|keys| keys.contains(&lane.key))
    }
}

pub(crate) struct Sieve {
    portion: Portion,
    /// By lane, as far as they have been met.
    has_lane: Vec<bool>,
    /// How many more sends than receives each channel had before the window.
    pub early_sends: FxHashMap<Channel, i64>,
    /// By lane and communicator.
    collectives: FxHashMap<(LaneId, u32), u64>,
}

impl Sieve {
    pub fn new(portion: Portion) -> Sieve {
        Sieve { portion, has_lane: Vec::new(), early_sends: FxHashMap::default(), collectives: FxHashMap::default() }
    }

    fn has_lane(&mut self, lane: LaneId, definitions: &Definitions) -> bool {
        let new = (self.has_lane.len()..=lane.index()).map(|index| &definitions.lanes[LaneId::from_index(index)]);
        self.has_lane.extend(new.map(|own| self.portion.has_lane(own)));
        self.has_lane[lane.index()]
    }

    pub fn span(&self, span: Interval) -> Interval {
        if self.portion.window.meets(span) { self.portion.window.clip(span) } else { Interval::NOTHING }
    }

    /// The calls that cross an edge of the window begin or end there.
    pub fn calls(&mut self, lane: LaneId, block: &CallBlock, definitions: &Definitions) -> Option<CallBlock> {
        let window = self.portion.window;
        if !self.has_lane(lane, definitions) || !window.meets(block.span()) {
            return None;
        }
        let [first, end] = [window.start, window.end].map(|edge| block.times.partition_point(|&time| time < edge));
        let (mut open, mut events) = (block.stack_after(first), Vec::new());
        open.iter_mut().for_each(|call| call.start = call.start.max(window.start));
        if block.start < window.start {
            events.extend(open.drain(..).map(|call| (call.start, Some(call.region))));
        }
        events.extend(block.events().take(end).skip(first));
        if end < block.times.len() {
            events.extend(block.stack_after(end).iter().map(|_| (window.end, None)));
        }
        let start = if open.is_empty() { events.first()?.0 } else { block.start };
        let (times, entered) = events.into_iter().unzip();
        Some(CallBlock { start, open, times, entered })
    }

    #[inline(never)]
    pub fn event(&mut self, lane: LaneId, mut event: Event, definitions: &Definitions) -> Option<Event> {
        let (has_lane, window, time) = (self.has_lane(lane, definitions), self.portion.window, event.posted());
        match &mut event {
            Event::Send(end) if time < window.start => self.count_early(end.channel, 1),
            Event::Receive(end) if time < window.start => self.count_early(end.channel, -1),
            Event::Collective(part) if window != Interval::ALL => self.number(lane, part, definitions),
            _ => {}
        }
        (has_lane && window.contains(time)).then_some(event)
    }

    fn count_early(&mut self, channel: Channel, sends: i64) {
        let balance = self.early_sends.entry(channel).or_default();
        *balance += sends;
        if *balance == 0 {
            self.early_sends.remove(&channel);
        }
    }

    /// Parts meet by their number on a communicator, which the edge of the window would shift for some lanes. So each
    /// operation gets a communicator of its own.
    fn number(&mut self, lane: LaneId, part: &mut Collective, definitions: &Definitions) {
        if definitions.communicators.get(&part.communicator).is_none_or(|own| own.size > 1) {
            let number = self.collectives.entry((lane, part.communicator)).or_default();
            *number += 1;
            part.communicator = FxBuildHasher.hash_one(part.communicator).wrapping_add(*number) as u32;
        }
    }
}
