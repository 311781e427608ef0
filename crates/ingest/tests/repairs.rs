//! The sink's repairs, against a plain stack.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tracedrop_ingest::Ingest;
use tracedrop_model::{Definitions, Id, Interval, Lane, Layer, NoticeKind, RegionId, Sink, Step, Time};
use tracedrop_store::{BLOCK_EVENTS, CallBlock, Store};

/// The enters and leaves after repair, and how many repairs of each kind there were.
type Repaired = (Vec<(Time, Option<RegionId>)>, BTreeMap<NoticeKind, u64>);

fn by_plain_stack(steps: &[Step]) -> Repaired {
    let (mut events, mut repairs, mut stack, mut now) = (Vec::new(), BTreeMap::new(), Vec::new(), Time::MIN);
    let mut count = |kind, count: usize| *repairs.entry(kind).or_default() += count as u64;
    for step in steps {
        let ended = stack.iter().rposition(|&open| step.left.is_none_or(|left| left == open));
        if step.entered.is_none() && ended.is_none() {
            count(NoticeKind::LeaveWithoutEnter, 1);
            continue;
        }
        count(NoticeKind::TimeWentBack, usize::from(step.time < now));
        now = now.max(step.time);
        if let Some(region) = step.entered {
            stack.push(region);
            events.push((now, step.entered));
        } else if let Some(depth) = ended {
            count(NoticeKind::BadNesting, stack.len() - depth - 1);
            events.extend(stack.drain(depth..).map(|_| (now, None)));
        }
    }
    count(NoticeKind::UnclosedCall, stack.len());
    events.extend(stack.iter().map(|_| (now, None)));
    repairs.retain(|_, count| *count > 0);
    (events, repairs)
}

fn by_sink(steps: &[Step]) -> Repaired {
    let (mut definitions, mut batches) = (Definitions::default(), Vec::new());
    let layer = definitions.layers.intern(Layer::calls());
    let lane = definitions.lanes.intern(Lane { key: "0".into(), name: "0".into(), ..Lane::default() });
    let mut sink = Ingest::new(definitions.clone(), &mut batches);
    let (track, mut steps) = (sink.track(lane, layer), steps.iter().copied());
    sink.steps(track, || steps.next());
    pollster::block_on(sink.finish_job());

    let (mut store, mut block, mut events) = (Store::new(definitions), CallBlock::default(), Vec::new());
    batches.into_iter().for_each(|batch| store.append(0, batch));
    for track in &store.lane(lane).tracks {
        for index in track.blocks_in(Interval::ALL) {
            track.read_block(&store.pages, index, &mut block);
            events.extend(block.events());
        }
    }
    (events, store.findings.notices.iter().map(|notice| (notice.kind, notice.count)).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_steps_are_repaired_as_a_plain_stack_would(
        drawn in prop::collection::vec((0..5u8, 0..6usize, -2..9i64), 0..4 * BLOCK_EVENTS),
    ) {
        let step = |(index, &(kind, region, jitter)): (i64, &(u8, usize, i64))| {
            let region = Some(RegionId::from_index(region));
            Step { time: Time(8 * index + jitter), entered: region.filter(|_| kind < 3), left: region.filter(|_| kind % 2 == 1) }
        };
        let steps: Vec<Step> = (0..).zip(&drawn).map(step).collect();
        prop_assert!(by_sink(&steps) == by_plain_stack(&steps));
    }
}
