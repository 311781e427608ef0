//! Random traces, each with a plain list of its calls to count from.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use tracedrop_model::{Id, Interval, LaneId, LayerId, RegionId, Sink, Time};
use tracedrop_store::{BLOCK_EVENTS, Store};

use crate::stores::{Loading, definitions, lane, region, span};

#[derive(Clone, Copy)]
pub struct PlainCall {
    pub lane: LaneId,
    pub region: RegionId,
    pub span: Interval,
    pub depth: u32,
    pub caller: Option<RegionId>,
    pub is_recursive: bool,
}

pub struct RandomTrace {
    pub store: Store,
    /// Lane by lane, in the order in which they start.
    pub calls: Vec<PlainCall>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub events: usize,
    pub regions: usize,
    pub deepest: usize,
    /// Half of all steps take no time; the others take up to this.
    pub longest_step: u64,
}

/// A lane with two levels of nodes above its blocks, one with too many regions for its nodes to have tables, and one
/// whose calls stay open over many blocks.
pub static LARGE: LazyLock<RandomTrace> = LazyLock::new(|| {
    let tall = Shape { events: 75 * BLOCK_EVENTS, regions: 6, deepest: 8, longest_step: 10 };
    let wide = Shape { events: 10 * BLOCK_EVENTS, regions: 20_000, deepest: 5, longest_step: 75 };
    let deep = Shape { events: 18 * BLOCK_EVENTS, regions: 40, deepest: 400, longest_step: 40 };
    RandomTrace::new(1, &[tall, wide, deep])
});

pub fn small_shapes() -> impl Strategy<Value = Vec<Shape>> {
    let shape = (1..200usize, 1..6usize, 1..9usize, prop_oneof![1..4u64, Just(1 << 40)]);
    let shape =
        shape.prop_map(|(events, regions, deepest, longest_step)| Shape { events, regions, deepest, longest_step });
    prop::collection::vec(shape, 1..4)
}

impl RandomTrace {
    pub fn new(seed: u64, shapes: &[Shape]) -> RandomTrace {
        RandomTrace::loaded(seed, shapes, Loading::default())
    }

    pub fn loaded(seed: u64, shapes: &[Shape], loading: Loading) -> RandomTrace {
        let mut state = seed;
        let mut below = |limit: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 20) % limit
        };
        let regions = shapes.iter().map(|shape| shape.regions).max().unwrap();
        let mut calls = Vec::<PlainCall>::new();
        let store = loading.store(
            definitions(shapes.len(), (0..regions).map(|index| format!("f{index}"))),
            span(0, 0),
            |sink| {
                for (index, shape) in shapes.iter().enumerate() {
                    let (lane, mut now, mut open) = (lane(index), Time(-100), Vec::<usize>::new());
                    let track = sink.track(lane, LayerId::from_index(0));
                    for _ in 0..shape.events {
                        now = now.after(below(2) * below(shape.longest_step + 1));
                        if open.is_empty() || open.len() < shape.deepest && below(2) == 0 {
                            let region = region(below(shape.regions as u64) as usize);
                            let is_recursive = open.iter().any(|&call| calls[call].region == region);
                            let (depth, caller) = (open.len() as u32, open.last().map(|&call| calls[call].region));
                            open.push(calls.len());
                            calls.push(PlainCall {
                                lane,
                                region,
                                span: Interval::at(now),
                                depth,
                                caller,
                                is_recursive,
                            });
                            sink.enter(track, now, region);
                        } else if let Some(call) = open.pop() {
                            calls[call].span.end = now;
                            sink.leave(track, now, calls[call].region);
                        }
                    }
                    open.into_iter().for_each(|call| calls[call].span.end = now);
                    sink.extend_span(span(-100, now.0));
                }
            },
        );
        RandomTrace { store, calls }
    }

    /// Its edges are where counting is most likely to slip: at, or a tick beside, a call's start or a block's end.
    pub fn window(&self, edges: [(Index, bool, i64); 2]) -> Interval {
        let [a, b] = edges.map(|(index, is_of_block, nudge)| {
            let call = index.get(&self.calls);
            let track = &self.store.lane(call.lane).tracks[0];
            let block = track.blocks_in(Interval::new(call.span.start, Time::MAX)).start;
            nudge + if is_of_block { track.block_span(block).end.0 } else { call.span.start.0 }
        });
        span(a.min(b), a.max(b))
    }
}

pub fn edges() -> impl Strategy<Value = [(Index, bool, i64); 2]> {
    prop::array::uniform2((any::<Index>(), any::<bool>(), -1..=1i64))
}
