use pollster::block_on;
use proptest::prelude::*;
use proptest::sample::Index;
use tracedrop_analysis::find::{Seek, Wanted, count, longest, nearest};
use tracedrop_analysis::names::Regions;
use tracedrop_model::{Id, Interval, LayerId, Pace, Sink, Time};

use crate::random::{LARGE, edges};
use crate::stores::{definitions, drawn, lane, region, seeded, select, span, store};

#[test]
fn a_nanosecond_call_in_an_hour_is_found() {
    const ORIGIN: i64 = 1_700_000_000_000_000_001;
    const STEP: i64 = 36_000_000;
    const BLINK: i64 = ORIGIN + 77_777 * STEP + 5;
    let mut definitions = definitions(1, ["step", "blink"]);
    definitions.ticks_per_second = Some(1_000_000_000);
    let store = store(definitions, span(ORIGIN, ORIGIN + 100_000 * STEP), |sink| {
        let track = sink.track(lane(0), LayerId::from_index(0));
        for start in (0..100_000).map(|index| ORIGIN + index * STEP) {
            sink.enter(track, Time(start), region(0));
            if (start..start + STEP).contains(&BLINK) {
                sink.enter(track, Time(BLINK), region(1));
                sink.leave_top(track, Time(BLINK + 1));
            }
            sink.leave_top(track, Time(start + STEP));
        }
    });
    let (selection, blink) =
        (select(&store, Interval::ALL), Regions::Matching("blink".into()).resolve(&store.definitions));
    let found = block_on(longest(&selection, &blink, &Pace::default())).unwrap().unwrap();
    assert_eq!((selection.clock.duration_s(), count(&selection, &blink)), (3600.0, 1));
    assert_eq!((found.id.start, found.id.depth, found.duration_s), (Time(BLINK), 1, 1e-9));
    assert_eq!(selection.clock.time_at(found.start_s), Time(BLINK));
    assert_eq!(Wanted::any_of(&blink).all_if_rare(&selection, 1).map(|calls| calls.len()), Some(1));

    let mut seen = [None; 3];
    store.lane(lane(0)).tracks[0].sample(&store.pages, &[BLINK - 1, BLINK, BLINK + 1].map(Time), 0, &mut seen);
    assert_eq!(seen, [0, 1, 0].map(|index| Some(region(index))));
}

#[test]
fn stepping_visits_calls_that_start_together_one_by_one() {
    let store = drawn(&["f ) . f )", "f . ) g )"]);
    let (selection, regions) =
        (select(&store, Interval::ALL), Regions::Matching("f".into()).resolve(&store.definitions));
    let walk = |seek: fn(_) -> Seek| {
        let next = |from| {
            block_on(nearest(&selection, &Wanted::any_of(&regions), seek(from), 1, &Pace::default())).unwrap().pop()
        };
        let calls = std::iter::successors(next(None), |call| next(Some(call.id)));
        calls.map(|call| format!("{} at {}", call.lane_name, call.start_s)).collect::<Vec<_>>()
    };
    assert_eq!(walk(Seek::After), ["rank 0 at 0", "rank 1 at 0", "rank 0 at 3"]);
    assert_eq!(walk(Seek::Before), ["rank 0 at 3", "rank 1 at 0", "rank 0 at 0"]);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_longest_call_of_a_window_is_that_of_a_plain_search(index in 0..50usize, edges in edges()) {
        let (window, regions) = (LARGE.window(edges), Regions::One(region(index)).resolve(&LARGE.store.definitions));
        let calls = LARGE.calls.iter().filter(|call| call.region == region(index) && window.contains(call.span.start));
        let expected = calls.min_by_key(|call| (std::cmp::Reverse(call.span.ticks()), call.span.start));
        let found = block_on(longest(&select(&LARGE.store, window), &regions, &Pace::default())).unwrap();
        prop_assert_eq!(found.map(|call| (call.id.start, call.duration_s as u64)), expected.map(|call| (call.span.start, call.span.ticks())));
    }

    #[test]
    fn the_stack_at_any_time_has_the_whole_span_of_each_call(at: Index) {
        let at = at.get(&LARGE.calls);
        let open = LARGE.calls.iter().filter(|call| call.lane == at.lane && call.span.contains(at.span.start));
        let stack = LARGE.store.lane(at.lane).tracks[0].calls_at(&LARGE.store.pages, at.span.start);
        let stack: Vec<_> = stack.iter().map(|call| (call.region, call.span, call.depth)).collect();
        prop_assert_eq!(stack, open.map(|call| (call.region, call.span, call.depth)).collect::<Vec<_>>());
    }
}
