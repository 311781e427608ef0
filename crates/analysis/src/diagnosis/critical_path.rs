//! The chain of activity, free of waiting, that sets the run time. It is found by walking back from the end.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tracedrop_model::{CollectiveKind, Id, Interval, LaneId, Pace, RegionId, Time};
use tracedrop_store::{CallBlock, Store, Tally};

use super::stops::{StopId, main_track};
use super::{Interactions, Subject};
use crate::names::RegionLabel;

const SEGMENTS_PER_STEP: usize = 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CriticalPath {
    pub length_s: f64,
    /// These two are by falling time on the path.
    pub regions: Vec<PathRegion>,
    pub lanes: Vec<(String, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathRegion {
    /// None for the time outside calls.
    pub region: Option<RegionLabel>,
    pub seconds: f64,
    /// How much more that is than its time without waits on an average lane.
    pub imbalance_s: f64,
}

/// A reduction's root waits only for the first sender, but its result needs the last.
fn reduction_jumps(all: &Interactions, store: &Store) -> FxHashMap<StopId, (Time, StopId)> {
    let mut jumps = FxHashMap::default();
    for meeting in all.meetings.iter().filter(|meeting| meeting.kind == CollectiveKind::AllToOne) {
        let Some(last) = meeting.parts.iter().max_by_key(|part| part.span.start) else { continue };
        let (root, have_all_stayed) = (
            meeting.root_part(store).map(|part| part.stop),
            meeting.parts.iter().all(|part| part.span.end >= last.span.start),
        );
        let held = meeting.parts.iter().filter(|part| part.is_blocking && part.span.start < last.span.start);
        let held = held.filter(|part| have_all_stayed || Some(part.stop) == root);
        jumps.extend(held.map(|part| (part.stop, (last.span.start.min(part.span.end), last.stop))));
    }
    jumps
}

/// They tile the interval, from where the first lane on the path starts.
pub(super) async fn segments(
    all: &Interactions,
    store: &Store,
    interval: Interval,
    pace: &Pace,
) -> Vec<(LaneId, Interval)> {
    let last_to_finalize =
        all.finalizers(store).into_iter().max_by_key(|&stop| all.stop(stop).span.start).map(|stop| stop.lane);
    let last_to_end =
        store.lanes().map(|(lane, _)| lane).max_by_key(|lane| (all.lane_spans[lane.index()].end, Reverse(*lane)));
    let Some(mut lane) = last_to_finalize.or(last_to_end).filter(|_| all.gap_in_messages().is_none()) else {
        return Vec::new();
    };
    let (jumps, mut segments, mut now) =
        (reduction_jumps(all, store), Vec::new(), interval.end.min(all.lane_spans[lane.index()].end));
    // No stop is looked at twice, so the walk ends even where clocks disagree.
    let mut unvisited: Vec<usize> = all.stops.iter().map(Vec::len).collect();
    while now > interval.start {
        let stops = &all.stops[lane.index()][..unvisited[lane.index()]];
        let earlier = stops[..stops.partition_point(|stop| stop.span.start < now)].iter().enumerate().rev();
        let jump = earlier.take_while(|(_, stop)| stop.span.end > interval.start).find_map(|(index, stop)| {
            let by_reduction = jumps.get(&StopId { lane, index: index as u32 }).copied();
            Some((index, by_reduction.or(stop.wait.map(|wait| (wait.span.end, wait.cause)))?))
        });
        let start = jump.map_or(all.lane_spans[lane.index()].start, |(_, (until, _))| until).clamp(interval.start, now);
        segments.extend((start < now).then_some((lane, Interval { start, end: now })));
        let Some((index, (_, cause))) = jump else { break };
        (unvisited[lane.index()], lane, now) = (index, cause.lane, start);
        if segments.len() % SEGMENTS_PER_STEP == 0 {
            pace.pause().await;
        }
    }
    segments.reverse();
    segments
}

pub(super) async fn report(subject: &Subject<'_>) -> Option<CriticalPath> {
    let Subject { selection, all, interval, pace, .. } = *subject;
    let (store, clock, mut segments) =
        (selection.store, selection.clock, segments(all, selection.store, interval, pace).await);
    segments.first()?;
    segments.sort_by_key(|&(lane, span)| (lane, span.start));
    let (mut on_path, mut lanes, mut block) =
        (vec![0u64; store.definitions.regions.len() + 1], Vec::new(), CallBlock::default());
    for own in segments.chunk_by(|a, b| a.0 == b.0) {
        let (lane, mut unread) = (own[0].0, 0);
        let spans: Vec<_> = own.iter().map(|&(_, span)| all.recorded(lane, span)).collect();
        lanes.push((
            selection.lane_name(lane).to_owned(),
            clock.seconds(spans.iter().map(|span| span.ticks()).sum::<u64>()),
        ));
        let Some(track) = main_track(store, lane) else { continue };
        for (position, &span) in spans.iter().enumerate() {
            for index in track.blocks_in(span) {
                if index >= unread {
                    unread = index + 1;
                    track.read_block(&store.pages, index, &mut block);
                    add_exclusive(&block, &spans[position..], &mut on_path);
                    pace.pause().await;
                }
            }
        }
    }
    let length = segments.iter().map(|(_, span)| span.ticks()).sum::<u64>();
    on_path[0] = length.saturating_sub(on_path[1..].iter().sum());
    let means_s = means_without_waits_s(subject).await;
    let region = |(number, ticks): (usize, u64)| PathRegion {
        region: RegionId::from_number(number as u32).map(|id| RegionLabel::new(&store.definitions, id)),
        seconds: clock.seconds(ticks),
        imbalance_s: (clock.seconds(ticks) - means_s[number]).max(0.0),
    };
    let mut regions: Vec<_> = on_path.into_iter().enumerate().filter(|&(_, ticks)| ticks > 0).map(region).collect();
    regions.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    lanes.sort_by(|a, b| b.1.total_cmp(&a.1));
    Some(CriticalPath { length_s: clock.seconds(length), regions, lanes })
}

/// Adds, by region number, the block's time within `spans`, which are in order.
#[inline(never)]
fn add_exclusive(block: &CallBlock, spans: &[Interval], ticks: &mut [u64]) {
    let mut stack: Vec<_> = [None].into_iter().chain(block.open.iter().map(|call| Some(call.region))).collect();
    let (mut depth, mut next, mut since) = (block.open.len(), 0, block.start);
    stack.resize(depth + block.times.len() + 2, None);
    for &span in spans.iter().take_while(|span| span.start < block.span().end) {
        while let Some(&time) = block.times.get(next) {
            ticks[RegionId::number_or_zero(stack[depth]) as usize] +=
                span.clip(Interval { start: since, end: time }).ticks();
            if time > span.end {
                break;
            }
            stack[depth + 1] = block.entered[next];
            depth = depth + 2 * usize::from(block.entered[next].is_some()) - 1;
            (next, since) = (next + 1, time);
        }
    }
}

/// By region number, over the lanes that have calls.
async fn means_without_waits_s(&Subject { selection, all, interval, pace, .. }: &Subject<'_>) -> Vec<f64> {
    let (store, mut tally, mut lanes) = (selection.store, Tally::default(), 0.0);
    let mut sums = vec![0i128; store.definitions.regions.len() + 1];
    for (lane, track) in store.lanes().filter_map(|(lane, _)| Some((lane, main_track(store, lane)?))) {
        track.profile(&store.pages, all.recorded(lane, interval), &mut tally);
        sums[0] += i128::from(interval.clip(all.lane_spans[lane.index()]).ticks());
        for (region, totals) in tally.drain() {
            sums[region.number() as usize] += i128::from(totals.exclusive);
            sums[0] -= i128::from(totals.exclusive);
        }
        for stop in all.stops_in(lane, interval).1 {
            let waited = stop.wait.map_or(0, |wait| interval.clip(wait.span).ticks());
            sums[RegionId::number_or_zero(all.paths.region(stop.path)) as usize] -= i128::from(waited);
        }
        lanes += 1.0;
        pace.pause().await;
    }
    sums.into_iter().map(|ticks| selection.clock.seconds(ticks.max(0) as u128) / f64::max(lanes, 1.0)).collect()
}
