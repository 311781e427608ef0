//! Finding single calls: the next one, the longest one, or all of a kind. The summary trees say which blocks to skip.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use tracedrop_model::{Interval, LaneId, Pace, Time};
use tracedrop_store::{Call, CallBlock, Tally, Track};

use crate::names::{RegionLabel, RegionSet};
use crate::profile::lane_totals;
use crate::{Result, Selection};

/// Names one call. Calls sort by their start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CallId {
    pub start: Time,
    pub lane: LaneId,
    pub track: usize,
    pub depth: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundCall {
    pub id: CallId,
    pub region: RegionLabel,
    pub lane_name: String,
    pub start_s: f64,
    pub duration_s: f64,
}

impl FoundCall {
    pub fn new(selection: &Selection, lane: LaneId, track: usize, call: Call) -> FoundCall {
        FoundCall {
            id: CallId { start: call.span.start, lane, track, depth: call.depth },
            region: RegionLabel::new(&selection.store.definitions, call.region),
            lane_name: selection.lane_name(lane).to_owned(),
            start_s: selection.clock.seconds_at(call.span.start),
            duration_s: selection.clock.seconds(call.span.ticks()),
        }
    }
}

/// The calls of some regions that last this many ticks.
pub struct Wanted<'a> {
    pub regions: &'a RegionSet,
    pub ticks: RangeInclusive<u64>,
}

impl Wanted<'_> {
    pub fn any_of(regions: &RegionSet) -> Wanted<'_> {
        Wanted { regions, ticks: 0..=u64::MAX }
    }

    /// The first `limit` blocks of `track` in which a wanted call that starts in `window` may end.
    fn blocks(&self, selection: &Selection, track: &Track, window: Interval, limit: usize) -> Vec<usize> {
        track.blocks_ending(&selection.store.pages, window, limit, |region, shortest, longest| {
            self.regions.contains(region) && shortest <= *self.ticks.end() && *self.ticks.start() <= longest
        })
    }

    #[inline]
    fn for_each_in(&self, block: &CallBlock, window: Interval, mut visit: impl FnMut(Call)) {
        block.for_each_ended(|call| {
            if self.regions.contains(call.region)
                && window.contains(call.span.start)
                && self.ticks.contains(&call.span.ticks())
            {
                visit(call);
            }
        });
    }

    /// Visits the wanted calls that start in `window`, track by track.
    pub(crate) async fn for_each(
        &self,
        selection: &Selection<'_>,
        window: Interval,
        pace: &Pace,
        mut visit: impl FnMut(LaneId, usize, Call),
    ) {
        let (mut block, tracks) = (CallBlock::default(), selection.tracks().count());
        for (done, (lane, position, track)) in selection.tracks().enumerate() {
            for index in self.blocks(selection, track, window, usize::MAX) {
                track.read_block(&selection.store.pages, index, &mut block);
                self.for_each_in(&block, window, |call| visit(lane, position, call));
                pace.step(done, tracks).await;
            }
        }
    }

    /// All wanted calls that start in the window, unless they lie in more than `block_limit` blocks.
    pub fn all_if_rare(&self, selection: &Selection, block_limit: usize) -> Option<Vec<(LaneId, usize, Call)>> {
        let mut blocks = Vec::new();
        for (lane, position, track) in selection.tracks() {
            let own = self.blocks(selection, track, selection.window, block_limit + 1 - blocks.len());
            blocks.extend(own.into_iter().map(|index| (lane, position, track, index)));
            (blocks.len() <= block_limit).then_some(())?;
        }
        let (mut block, mut calls) = (CallBlock::default(), Vec::new());
        for (lane, position, track, index) in blocks {
            track.read_block(&selection.store.pages, index, &mut block);
            self.for_each_in(&block, selection.window, |call| calls.push((lane, position, call)));
        }
        Some(calls)
    }
}

/// How many calls of some regions start in the window, and the ticks of the shortest and the longest.
pub(crate) fn census(selection: &Selection, regions: &RegionSet) -> (u64, Option<RangeInclusive<u64>>) {
    let (mut tally, mut calls, mut shortest, mut longest) = (Tally::default(), 0, u64::MAX, 0);
    let totals = selection.lanes.iter().filter_map(|&lane| lane_totals(selection, lane, &mut tally)).flatten();
    for (_, totals) in totals.filter(|(region, _)| regions.contains(*region)) {
        (calls, shortest, longest) = (calls + totals.calls, shortest.min(totals.shortest), longest.max(totals.longest));
    }
    (calls, (shortest <= longest).then_some(shortest..=longest))
}

pub fn count(selection: &Selection, regions: &RegionSet) -> u64 {
    census(selection, regions).0
}

pub async fn longest(selection: &Selection<'_>, regions: &RegionSet, pace: &Pace) -> Result<Option<FoundCall>> {
    selection.require_calls()?;
    let Some(ticks) = census(selection, regions).1 else { return Ok(None) };
    let wanted = Wanted { regions, ticks: *ticks.end()..=*ticks.end() };
    Ok(nearest(selection, &wanted, Seek::After(None), 1, pace).await?.pop())
}

/// From which call to look, and which way. Without a call, from the edge of the window.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Seek {
    After(Option<CallId>),
    Before(Option<CallId>),
}

/// Up to `limit` wanted calls, the nearest first. It looks at ever longer stretches of time, so that a frequent region
/// costs a block on each lane and not a scan.
pub async fn nearest(
    selection: &Selection<'_>,
    wanted: &Wanted<'_>,
    seek: Seek,
    limit: usize,
    pace: &Pace,
) -> Result<Vec<FoundCall>> {
    selection.require_calls()?;
    let all = selection.window.clip(Interval::new(selection.clock.span.start, selection.clock.span.end.after(1)));
    let mut left = match seek {
        Seek::After(from) => Interval::new(from.map_or(all.start, |from| all.clamp(from.start)), all.end),
        Seek::Before(from) => Interval::new(all.start, from.map_or(all.end, |from| all.clamp(from.start.after(1)))),
    };
    let is_beyond = |id: CallId| match seek {
        Seek::After(from) => from.is_none_or(|from| id > from),
        Seek::Before(from) => from.is_none_or(|from| id < from),
    };
    let keep_nearest = |found: &mut Vec<(CallId, Call)>| {
        found.sort_by(|a, b| if matches!(seek, Seek::After(_)) { a.0.cmp(&b.0) } else { b.0.cmp(&a.0) });
        found.truncate(limit);
    };
    let (mut found, mut ticks) = (Vec::new(), (all.ticks() >> 16).max(1));
    while found.len() < limit && left.ticks() > 0 {
        let mut stretch = left;
        ticks = ticks.min(left.ticks());
        match seek {
            Seek::After(_) => (stretch.end, left.start) = (left.start.after(ticks), left.start.after(ticks)),
            Seek::Before(_) => {
                let edge = left.start.after(left.ticks() - ticks);
                (stretch.start, left.end) = (edge, edge);
            }
        }
        let visit = |lane, track, call: Call| {
            let id = CallId { start: call.span.start, lane, track, depth: call.depth };
            found.extend(is_beyond(id).then_some((id, call)));
            if found.len() >= limit.saturating_mul(2).max(4096) {
                keep_nearest(&mut found);
            }
        };
        wanted.for_each(selection, stretch, pace, visit).await;
        ticks = ticks.saturating_mul(4);
    }
    keep_nearest(&mut found);
    Ok(found.into_iter().map(|(id, call)| FoundCall::new(selection, id.lane, id.track, call)).collect())
}
