//! Stacks calls of which a file gives only the start and the end.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use tracedrop_model::{Interval, LaneId, Layer, NoticeKind, Place, RegionId, Sink, Time, TrackId};

/// It bounds the search for room. The last track takes whatever fits nowhere, and cuts it short.
const MOST_TRACKS: usize = 256;

pub(crate) const TICKS_PER_SECOND: u64 = 1_000_000_000;

/// None for what is no number, or beyond any clock.
pub(crate) fn ticks_of(seconds: f64) -> Option<i64> {
    // Apart, since seconds from 1970 leave a float no room for nanoseconds.
    let whole = seconds as i64;
    let part = ((seconds - whole as f64) * TICKS_PER_SECOND as f64 + 0.5f64.copysign(seconds)) as i64;
    (seconds.abs() < 4e9).then(|| whole * TICKS_PER_SECOND as i64 + part)
}

#[derive(Clone, Copy)]
pub(crate) struct TimedCall {
    pub span: Interval,
    pub region: RegionId,
    /// Whether it calls nothing, so that whatever lies within its time ran beside it.
    pub is_leaf: bool,
}

struct Stack {
    track: TrackId,
    open: Vec<TimedCall>,
    now: Time,
}

impl Stack {
    fn end_until(&mut self, time: Time, sink: &mut impl Sink) {
        while let Some(call) = self.open.pop_if(|call| call.span.end <= time) {
            self.now = call.span.end;
            sink.leave_top(self.track, self.now);
        }
    }

    fn fits(&self, call: &TimedCall) -> bool {
        self.now <= call.span.start && self.open.last().is_none_or(|top| !top.is_leaf && call.span.end <= top.span.end)
    }
}

/// The stacks of one lane. A call that overlaps others without lying inside them goes to a spare track.
pub(crate) struct Stacks {
    lane: LaneId,
    /// That of the stack at each position.
    layer: fn(usize) -> Layer,
    stacks: Vec<Stack>,
}

impl Stacks {
    pub fn new(lane: LaneId, layer: fn(usize) -> Layer) -> Stacks {
        Stacks { lane, layer, stacks: Vec::new() }
    }

    /// Calls must come by their start, the longer first. This one is then the innermost of the track that is given.
    #[inline]
    pub fn add(&mut self, mut call: TimedCall, sink: &mut impl Sink) -> TrackId {
        let Stacks { lane, layer, stacks } = self;
        let room = stacks.iter_mut().position(|stack| {
            stack.end_until(call.span.start, sink);
            stack.fits(&call)
        });
        if room.is_none() && stacks.len() < MOST_TRACKS {
            let layer = sink.definitions().layers.intern(layer(stacks.len()));
            stacks.push(Stack { track: sink.track(*lane, layer), open: Vec::new(), now: Time::MIN });
        }
        let position = room.unwrap_or(stacks.len() - 1);
        let stack = &mut stacks[position];
        if !stack.fits(&call) {
            call.span =
                Interval::new(stack.now, stack.open.last().map_or(Time::MAX, |top| top.span.end)).clip(call.span);
            let name = sink.definitions().lanes[*lane].name.clone();
            sink.notice(NoticeKind::BadNesting, || Place(name));
        }
        stack.now = call.span.start;
        sink.enter(stack.track, call.span.start, call.region);
        stack.open.push(call);
        stack.track
    }

    pub fn end_all(&mut self, sink: &mut impl Sink) {
        self.stacks.iter_mut().for_each(|stack| stack.end_until(Time::MAX, sink));
        sink.rest(self.stacks.iter().map(|stack| stack.track));
    }
}

#[derive(Default)]
pub(crate) struct Nester {
    stacks: FxHashMap<LaneId, Stacks>,
}

impl Nester {
    /// Takes calls of one lane in any order, and leaves `calls` empty.
    pub fn add(&mut self, lane: LaneId, calls: &mut Vec<TimedCall>, sink: &mut impl Sink) {
        let stacks = self.stacks.entry(lane).or_insert_with(|| Stacks::new(lane, call_layer));
        calls.sort_by_key(|call| (call.span.start, Reverse(call.span.end), call.is_leaf));
        calls.drain(..).for_each(|call| _ = stacks.add(call, sink));
        stacks.end_all(sink);
    }
}

pub(crate) fn call_layer(position: usize) -> Layer {
    match position {
        0 => Layer::calls(),
        _ => Layer { name: format!("overlapping calls {position}"), is_default: true },
    }
}
