use tracedrop_model::{Id, Interval, RegionId, Time};

use crate::nesting::{NestedCall, Nesting};
use crate::{Call, CallBlock};

/// What one region did in a stretch of one track, in ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Totals {
    /// The calls that start in the stretch.
    pub calls: u64,
    /// The time that the region is on the stack, which adds up over stretches despite recursion.
    pub inclusive: u64,
    pub exclusive: u64,
    /// The sum, least and greatest of the whole durations of those calls.
    pub durations: u64,
    pub shortest: u64,
    pub longest: u64,
}

impl Default for Totals {
    fn default() -> Totals {
        Totals { calls: 0, inclusive: 0, exclusive: 0, durations: 0, shortest: u64::MAX, longest: 0 }
    }
}

impl Totals {
    #[inline]
    fn add_duration(&mut self, ticks: u64) {
        self.durations = self.durations.saturating_add(ticks);
        self.shortest = self.shortest.min(ticks);
        self.longest = self.longest.max(ticks);
    }

    fn add(&mut self, other: &Totals) {
        self.calls += other.calls;
        self.inclusive = self.inclusive.saturating_add(other.inclusive);
        self.exclusive = self.exclusive.saturating_add(other.exclusive);
        self.durations = self.durations.saturating_add(other.durations);
        self.shortest = self.shortest.min(other.shortest);
        self.longest = self.longest.max(other.longest);
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    totals: Totals,
    /// Within the block being scanned, the time up to which the region's inclusive time is counted.
    covered_until: Time,
    is_listed: bool,
}

/// Adds up [`Totals`] by region. Emptying it costs the regions that were seen, not all that exist.
pub struct Tally {
    /// By region number; slot 0 is the caller of the outermost calls.
    slots: Vec<Slot>,
    seen: Vec<RegionId>,
    /// Of the block last scanned.
    pub(crate) nesting: Nesting,
}

impl Default for Tally {
    fn default() -> Tally {
        Tally { slots: vec![Slot::default()], seen: Vec::new(), nesting: Nesting::default() }
    }
}

impl Tally {
    /// Hands out the totals by rising region, and starts afresh.
    pub fn drain(&mut self) -> Vec<(RegionId, Totals)> {
        self.seen.sort_unstable();
        let rows = self.seen.drain(..).map(|id| (id, std::mem::take(&mut self.slots[id.number() as usize]).totals));
        rows.filter(|(_, totals)| *totals != Totals::default()).collect()
    }

    pub(crate) fn add(&mut self, region: RegionId, totals: &Totals) {
        self.slot(region.number()).totals.add(totals);
    }

    pub(crate) fn add_duration(&mut self, call: &Call) {
        self.slot(call.region.number()).totals.add_duration(call.span.ticks());
    }

    /// Adds the part of `block` that lies in `window`. Calls that came open into the block and end in it are returned
    /// instead of giving their duration, since they count where they start.
    #[inline(always)]
    pub(crate) fn scan(&mut self, block: &CallBlock, window: Interval) -> Vec<Call> {
        let mut nesting = std::mem::take(&mut self.nesting);
        nesting.pair(block);
        self.seen.iter().for_each(|region| self.slots[region.number() as usize].covered_until = Time::MIN);
        let (calls, inherited) = (nesting.calls(), block.open.len());
        for call in &calls[..inherited] {
            self.add_time(call, window);
        }
        let mut first = inherited;
        for unended in nesting.unended().filter(|&position| position >= inherited).chain([calls.len()]) {
            for call in &calls[first..unended] {
                let totals = self.add_time(call, window);
                if window == Interval::ALL || window.contains(call.start) {
                    totals.calls += 1;
                    totals.add_duration(call.end.since(call.start));
                }
            }
            if let Some(call) = calls.get(unended) {
                self.add_time(call, window).calls += u64::from(window == Interval::ALL || window.contains(call.start));
            }
            first = unended + 1;
        }
        let still_open = nesting.unended().take_while(|&position| position < inherited).count();
        let ended = (still_open..inherited).rev().map(|depth| {
            let span = Interval { start: block.open[depth].start, end: calls[depth].end };
            Call { region: block.open[depth].region, span, depth: depth as u32 }
        });
        let carried = ended.collect();
        self.nesting = nesting;
        carried
    }

    /// Calls must come in the order in which they start.
    #[inline(always)]
    fn add_time(&mut self, call: &NestedCall, window: Interval) -> &mut Totals {
        let Interval { start, end } = window.clip(Interval { start: call.start, end: call.end });
        let of_caller = &mut self.slots[call.caller as usize].totals.exclusive;
        *of_caller = of_caller.wrapping_sub(end.since(start));
        let Slot { totals, covered_until, .. } = self.slot(call.region);
        totals.exclusive = totals.exclusive.wrapping_add(end.since(start));
        // A recursive call lies in time that is covered already.
        let uncovered = start.max(*covered_until);
        *covered_until = end.max(*covered_until);
        totals.inclusive = totals.inclusive.wrapping_add(covered_until.since(uncovered));
        totals
    }

    #[inline(always)]
    fn slot(&mut self, region_number: u32) -> &mut Slot {
        let number = region_number as usize;
        if self.slots.get(number).is_none_or(|slot| !slot.is_listed) {
            self.list(number);
        }
        &mut self.slots[number]
    }

    #[cold]
    fn list(&mut self, number: usize) {
        self.slots.resize(self.slots.len().max(number + 1), Slot::default());
        self.slots[number] = Slot { totals: Totals::default(), covered_until: Time::MIN, is_listed: true };
        self.seen.push(RegionId::from_index(number - 1));
    }
}
