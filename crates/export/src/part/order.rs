//! Calls and other events together, strand by strand or all strands by time.

use std::collections::VecDeque;
use std::io;

use tracedrop_model::{Pace, RegionId};
use tracedrop_store::SeriesKind;

use super::moments::{Moments, Place};
use super::steps::{CallStep, Steps};
use super::tournament::Tournament;
use super::{Moment, Part};

const HAPPENINGS_PER_PAUSE: usize = 4096;
const STAGED_AT_ONCE: usize = 64;
const MERGED_AT_ONCE: usize = 1024;

pub(crate) enum Happening {
    Step(CallStep),
    Other(Moment),
}

struct Happenings<'a> {
    steps: Steps<'a>,
    moments: Moments<'a>,
    next_moment: Option<(u64, Place)>,
}

impl<'a> Happenings<'a> {
    fn new(part: &'a Part<'a>, strand: usize, held: fn(SeriesKind) -> bool) -> Happenings<'a> {
        let mut moments = Moments::new(part, strand, held);
        Happenings { steps: Steps::new(part, strand), next_moment: moments.peek(), moments }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<(u64, Happening)> {
        if let Some((ticks, place)) = self.next_moment {
            // Other tools look for a send or a receive inside the call that made it.
            let steps = self.steps.ahead();
            let is_due = steps.first().is_none_or(|step| match place {
                _ if step.ticks != ticks => ticks < step.ticks,
                Place::BeforeLeaves => !step.is_enter,
                _ => !steps.iter().take_while(|step| step.ticks == ticks).any(|step| step.is_enter),
            });
            if is_due {
                let (_, moment) = self.moments.next()?;
                self.next_moment = self.moments.peek();
                return Some((ticks, Happening::Other(moment)));
            }
        }
        let step = self.steps.next()?;
        Some((step.ticks, Happening::Step(step)))
    }
}

/// A step or, without a region, the strand's next moment.
#[derive(Clone, Copy)]
struct Staged {
    ticks: u64,
    region: Option<RegionId>,
    is_enter: bool,
}

struct Staging<'a> {
    happenings: Happenings<'a>,
    /// Those that are staged and not yet told.
    moments: VecDeque<Moment>,
}

impl Staging<'_> {
    /// `queue` has the earliest last, and is refilled when it is empty.
    #[inline(always)]
    fn next_ticks(&mut self, queue: &mut Vec<Staged>) -> Option<u64> {
        if queue.is_empty() {
            self.refill(queue);
        }
        queue.last().map(|staged| staged.ticks)
    }

    #[inline(never)]
    fn refill(&mut self, queue: &mut Vec<Staged>) {
        while queue.len() < STAGED_AT_ONCE
            && let Some((ticks, happening)) = self.happenings.next()
        {
            queue.push(match happening {
                Happening::Step(CallStep { region, is_enter, .. }) => Staged { ticks, region: Some(region), is_enter },
                Happening::Other(moment) => {
                    self.moments.push_back(moment);
                    Staged { ticks, region: None, is_enter: false }
                }
            });
        }
        queue.reverse();
    }
}

impl Part<'_> {
    /// Tells what happens on one strand, of the series that are `held`.
    pub(crate) async fn tell_strand(
        &self,
        strand: usize,
        held: fn(SeriesKind) -> bool,
        pace: &Pace,
        mut tell: impl FnMut(u64, Happening) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut happenings = Happenings::new(self, strand, held);
        let mut tell_some = || {
            for _ in 0..HAPPENINGS_PER_PAUSE {
                let Some((ticks, happening)) = happenings.next() else { return io::Result::Ok(false) };
                tell(ticks, happening)?;
            }
            Ok(true)
        };
        while tell_some()? {
            self.step(pace).await;
        }
        self.step(pace).await;
        Ok(())
    }

    /// Tells what happens on all strands, in order of time. It holds a block of each.
    pub(crate) async fn tell_by_time(
        &self,
        held: fn(SeriesKind) -> bool,
        pace: &Pace,
        mut tell: impl FnMut(usize, u64, Happening) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut strands, mut turns) = (Vec::new(), Tournament::new(self.strands.len()));
        let (mut queues, mut merged) = (Vec::new(), Vec::new());
        for strand in 0..self.strands.len() {
            strands.push(Staging { happenings: Happenings::new(self, strand, held), moments: VecDeque::new() });
            queues.push(Vec::new());
            turns.set(strand, strands[strand].next_ticks(&mut queues[strand]));
            self.step(pace).await;
        }
        // Reading a strand, merging and telling each get a loop of their own, in which the processor can run ahead.
        while turns.earliest().is_some() {
            while let Some(strand) = turns.earliest().filter(|_| merged.len() < MERGED_AT_ONCE) {
                merged.extend(queues[strand].pop().map(|staged| (strand, staged)));
                turns.set(strand, strands[strand].next_ticks(&mut queues[strand]));
            }
            for (strand, Staged { ticks, region, is_enter }) in merged.drain(..) {
                let happening = match region {
                    Some(region) => Happening::Step(CallStep { ticks, region, is_enter }),
                    None => Happening::Other(strands[strand].moments.pop_front().expect("it was staged")),
                };
                tell(strand, ticks, happening)?;
            }
            self.step(pace).await;
        }
        Ok(())
    }
}
