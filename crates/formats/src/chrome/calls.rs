//! Tells the sink the sorted calls of one thread. A piece's subject is its region, or 0 for an end, and its extra the
//! position of its arguments.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use tracedrop_model::{Id, Interval, LaneId, Layer, NoticeKind, Place, RegionId, Sink, Step, Time, TrackId};

use super::arguments::Arguments;
use super::runs::{Piece, Runs};
use super::threads::Thread;
use crate::nesting::{Stacks, TimedCall, call_layer};

/// How many pieces are told between two pauses.
pub const PIECES_PER_PAUSE: usize = 1 << 14;
/// How many late pieces may wait unpacked.
pub const MOST_LATE: usize = 1 << 19;

pub async fn tell_calls(thread: Thread, lane: LaneId, arguments: &Arguments, sink: &mut impl Sink) {
    let (end, mut teller) = (thread.end.unwrap_or_default(), Teller { lane, arguments, sink });
    if !thread.calls.is_empty() {
        let (mut calls, mut late_arguments) = (thread.calls, FxHashMap::default());
        teller.pair(thread.edges, end, &mut calls, &mut late_arguments);
        teller.nest(calls, call_layer, &late_arguments).await;
    } else if !thread.edges.is_empty() {
        teller.follow(thread.edges, end).await;
    }
    teller.nest(thread.async_spans, async_layer, &FxHashMap::default()).await;
}

fn async_layer(position: usize) -> Layer {
    Layer {
        name: if position == 0 { "async".into() } else { format!("overlapping async {position}") },
        is_default: false,
    }
}

struct Teller<'a, S> {
    lane: LaneId,
    arguments: &'a Arguments,
    sink: &'a mut S,
}

impl<S: Sink> Teller<'_, S> {
    /// Begins and ends alone nest by themselves.
    async fn follow(&mut self, edges: Runs, end: Time) {
        let layer = self.sink.definitions().layers.intern(Layer::calls());
        let (track, mut edges) = (self.sink.track(self.lane, layer), edges.sorted());
        let step = |edge: Piece| Step { time: edge.time, entered: RegionId::from_number(edge.subject), left: None };
        loop {
            let (mut room, mut described) = (PIECES_PER_PAUSE, None);
            while room > 0 {
                self.sink.steps(track, || {
                    room = room.checked_sub(1)?;
                    described = edges.next();
                    described.take_if(|edge| edge.extra == 0).map(step)
                });
                let Some(edge) = described.take() else { break };
                (edge.subject == 0).then(|| self.describe(track, edge.extra));
                self.sink.step(track, step(edge));
                (edge.subject != 0).then(|| self.describe(track, edge.extra));
            }
            self.sink.advance(0).await;
            if room > 0 {
                return self.sink.close_all(track, end);
            }
        }
    }

    /// Adds begins and ends to `calls`. `late_arguments` gets those of the ends, by the serial number of the begin.
    fn pair(&mut self, edges: Runs, end: Time, calls: &mut Runs, late_arguments: &mut FxHashMap<u64, u64>) {
        let (mut open, mut late) = (Vec::new(), 0);
        let mut close = |begin: Piece, end: Time| {
            late += usize::from(calls.push(Piece { ticks: Reverse(end.since(begin.time)), ..begin }));
            if late == MOST_LATE {
                late = 0;
                calls.pack_late();
            }
        };
        for edge in edges.sorted() {
            if edge.subject != 0 {
                open.push(edge);
            } else if let Some(begin) = open.pop() {
                late_arguments.extend((edge.extra != 0).then_some((begin.serial, edge.extra)));
                close(begin, edge.time);
            } else {
                self.notice(NoticeKind::LeaveWithoutEnter);
            }
        }
        for begin in open {
            self.notice(NoticeKind::UnclosedCall);
            close(begin, end);
        }
    }

    async fn nest(&mut self, calls: Runs, layer: fn(usize) -> Layer, late_arguments: &FxHashMap<u64, u64>) {
        let mut stacks = Stacks::new(self.lane, layer);
        for (done, call) in (1usize..).zip(calls.sorted()) {
            let span = Interval { start: call.time, end: call.time.after(call.ticks.0) };
            let region = RegionId::from_index(call.subject as usize - 1);
            let track = stacks.add(TimedCall { span, region, is_leaf: false }, self.sink);
            self.describe(track, call.extra);
            late_arguments.get(&call.serial).into_iter().for_each(|&position| self.describe(track, position));
            if done.is_multiple_of(PIECES_PER_PAUSE) {
                self.sink.advance(0).await;
            }
        }
        stacks.end_all(self.sink);
    }

    #[inline]
    fn describe(&mut self, track: TrackId, position: u64) {
        self.arguments.list(position).for_each(|(key, value)| self.sink.describe_call(track, key, value));
    }

    fn notice(&mut self, kind: NoticeKind) {
        let name = self.sink.definitions().lanes[self.lane].name.clone();
        self.sink.notice(kind, || Place(name));
    }
}
