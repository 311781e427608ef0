use tracedrop_model::{Id, Interval, RegionId, Time};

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
    open_calls: u32,
    is_listed: bool,
}

/// Adds up [`Totals`] by region. Emptying it costs the regions that were seen, not all that exist.
pub struct Tally {
    /// By region number; slot 0 collects the time outside any call.
    slots: Vec<Slot>,
    seen: Vec<RegionId>,
}

impl Default for Tally {
    fn default() -> Tally {
        Tally { slots: vec![Slot::default()], seen: Vec::new() }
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
        self.slot(region).totals.add(totals);
    }

    pub(crate) fn add_duration(&mut self, call: &Call) {
        self.slot(call.region).totals.add_duration(call.span.ticks());
    }

    /// Adds the part of `block` that lies in `window`. Calls that came open into the block and end in it are returned
    /// instead of giving their duration, since they count where they start.
    #[inline]
    pub(crate) fn scan(&mut self, block: &CallBlock, window: Interval) -> Vec<Call> {
        // An inclusive time is the sum of its ends minus the sum of its starts, in wrapping arithmetic.
        let clipped = |time: Time| window.clamp(time).0 as u64;
        let mut now = clipped(block.start);
        let mut stack = Vec::with_capacity(block.open.len() + 64);
        let mut top = 0;
        for call in &block.open {
            self.slot(call.region).open(now);
            stack.push((std::mem::replace(&mut top, call.region.number()), call.start));
        }
        let mut carried = Vec::new();
        let mut inherited = stack.len();
        for (time, entered) in block.events() {
            let elapsed = clipped(time).wrapping_sub(now);
            now = clipped(time);
            let current = &mut self.slots[top as usize];
            current.totals.exclusive = current.totals.exclusive.wrapping_add(elapsed);
            if let Some(region) = entered {
                let slot = self.slot(region);
                slot.totals.calls += u64::from(window.contains(time));
                slot.open(now);
                stack.push((std::mem::replace(&mut top, region.number()), time));
            } else if let Some((caller, start)) = stack.pop() {
                current.close(now);
                if stack.len() < inherited {
                    inherited = stack.len();
                    let region = RegionId::from_index(top as usize - 1);
                    carried.push(Call { region, span: Interval { start, end: time }, depth: inherited as u32 });
                } else if window.contains(start) {
                    current.totals.add_duration(time.since(start));
                }
                top = caller;
            }
        }
        while let Some((caller, _)) = stack.pop() {
            self.slots[std::mem::replace(&mut top, caller) as usize].close(now);
        }
        carried
    }

    #[inline]
    fn slot(&mut self, region: RegionId) -> &mut Slot {
        let number = region.number() as usize;
        if self.slots.get(number).is_none_or(|slot| !slot.is_listed) {
            self.list(region);
        }
        &mut self.slots[number]
    }

    #[cold]
    fn list(&mut self, region: RegionId) {
        let number = region.number() as usize;
        self.slots.resize(self.slots.len().max(number + 1), Slot::default());
        self.slots[number].is_listed = true;
        self.seen.push(region);
    }
}

impl Slot {
    #[inline]
    fn open(&mut self, now: u64) {
        if self.open_calls == 0 {
            self.totals.inclusive = self.totals.inclusive.wrapping_sub(now);
        }
        self.open_calls += 1;
    }

    #[inline]
    fn close(&mut self, now: u64) {
        self.open_calls -= 1;
        if self.open_calls == 0 {
            self.totals.inclusive = self.totals.inclusive.wrapping_add(now);
        }
    }
}
