use std::collections::BTreeMap;

use pollster::block_on;
use proptest::prelude::*;
use tracedrop_analysis::names::Regions;
use tracedrop_analysis::profile::{Grouping, profile, scan_inclusive};
use tracedrop_model::{Category, Id, Interval, Pace, RegionId, Time};

use crate::random::{LARGE, RandomTrace, edges, small_shapes};
use crate::stores::{drawn, lane, seeded, select, span};

#[derive(Clone, Debug, Default, PartialEq)]
struct Figures {
    calls: u64,
    inclusive: i64,
    exclusive: i64,
    durations: u64,
    shortest_and_longest: Option<(u64, u64)>,
}

fn counted(trace: &RandomTrace, window: Interval) -> BTreeMap<RegionId, Figures> {
    let mut by_region = vec![Figures::default(); trace.store.definitions.regions.len()];
    for call in trace.calls.iter().filter(|call| window.meets(call.span)) {
        let (inside, whole) = (window.clip(call.span).ticks() as i64, call.span.ticks());
        if let Some(caller) = call.caller {
            by_region[caller.index()].exclusive -= inside;
        }
        let figures = &mut by_region[call.region.index()];
        figures.exclusive += inside;
        figures.inclusive += if call.is_recursive { 0 } else { inside };
        if window.contains(call.span.start) {
            let (shortest, longest) = figures.shortest_and_longest.unwrap_or((whole, whole));
            figures.shortest_and_longest = Some((shortest.min(whole), longest.max(whole)));
            figures.calls += 1;
            figures.durations += whole;
        }
    }
    (0..).map(RegionId::from_index).zip(by_region).filter(|(_, figures)| *figures != Figures::default()).collect()
}

fn assert_profile_is_exact(trace: &RandomTrace, window: Interval) {
    let mut expected = counted(trace, window);
    for row in block_on(profile(&select(&trace.store, window), Grouping::Region, &Pace::default())).rows {
        let Regions::One(region) = row.regions else { panic!("a row for each region") };
        let figures = Figures {
            calls: row.calls,
            inclusive: row.inclusive_s.unwrap() as i64,
            exclusive: row.exclusive_s as i64,
            durations: row.durations.map_or(0, |spread| (spread.mean_s * row.calls as f64).round() as u64),
            shortest_and_longest: row.durations.map(|spread| (spread.least_s as u64, spread.most_s as u64)),
        };
        assert_eq!(Some(figures), expected.remove(&region), "{} in {window:?}", row.name);
    }
    assert_eq!(expected, BTreeMap::new(), "missing in {window:?}");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_window_of_a_small_trace_equals_a_plain_count(seed: u64, shapes in small_shapes(), edges in edges()) {
        let trace = RandomTrace::new(seed, &shapes);
        assert_profile_is_exact(&trace, trace.window(edges));
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_window_over_many_blocks_equals_a_plain_count(edges in edges()) {
        assert_profile_is_exact(&LARGE, LARGE.window(edges));
    }
}

#[test]
fn the_whole_of_a_large_trace_equals_a_plain_count() {
    assert_profile_is_exact(&LARGE, Interval::ALL);
}

#[test]
fn samples_from_thumbnails_keep_each_regions_share() {
    const SAMPLES: i64 = 2000;
    let track = &LARGE.store.lane(lane(0)).tracks[0];
    let end = track.block_span(track.blocks_in(Interval::ALL).end - 1).end.0;
    let times: Vec<Time> = (0..SAMPLES).map(|index| Time(index * end / SAMPLES)).collect();
    let mut samples = vec![None; times.len()];
    track.sample(&LARGE.store.pages, &times, u64::MAX, &mut samples);
    let mut selection = select(&LARGE.store, span(0, end));
    selection.lanes.truncate(1);
    for row in block_on(profile(&selection, Grouping::Region, &Pace::default())).rows {
        let sampled = samples.iter().flatten().filter(|&&region| row.regions == Regions::One(region)).count();
        assert!((sampled as f64 / SAMPLES as f64 - row.exclusive_s / end as f64).abs() < 0.03, "{}", row.name);
    }
}

#[test]
fn a_category_counts_once_however_its_regions_nest() {
    let store = drawn(&["main . MPI_Wait MPI_Test . ) ) . )", "main MPI_Wait ) . )"]);
    let selection = select(&store, span(1, 100));
    let mut profile = block_on(profile(&selection, Grouping::Category, &Pace::default()));
    block_on(scan_inclusive(&selection, &mut profile, &Pace::default()));
    let rows: Vec<_> =
        profile.rows.iter().map(|row| (row.category, row.calls, row.inclusive_s, row.exclusive_s)).collect();
    assert_eq!(rows, [(Category::Compute, 0, Some(10.0), 5.0), (Category::Mpi, 3, Some(5.0), 5.0)]);
    let (spread, busiest) = (profile.rows[1].over_lanes, profile.rows[1].busiest_lane.as_str());
    assert_eq!((spread.least_s, spread.mean_s, spread.most_s, busiest), (1.0, 2.5, 4.0, "rank 0"));
}
