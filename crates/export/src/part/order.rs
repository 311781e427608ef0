//! Calls and other events together, strand by strand or all strands by time.

use std::io;

use tracedrop_model::Pace;
use tracedrop_store::SeriesKind;

use super::moments::{Moments, Place};
use super::steps::{CallStep, Steps};
use super::tournament::Tournament;
use super::{Moment, Part};

const HAPPENINGS_PER_PAUSE: usize = 4096;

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
    fn next_ticks(&mut self) -> Option<u64> {
        let of_step = self.steps.ahead().first().map(|step| step.ticks);
        self.next_moment.map(|(ticks, _)| ticks.min(of_step.unwrap_or(ticks))).or(of_step)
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
        self.repeat(pace, || happenings.next().map(|(ticks, happening)| tell(ticks, happening))).await
    }

    /// Tells what happens on all strands, in order of time. It holds a block of each.
    pub(crate) async fn tell_by_time(
        &self,
        held: fn(SeriesKind) -> bool,
        pace: &Pace,
        mut tell: impl FnMut(usize, u64, Happening) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut strands, mut turns) = (Vec::new(), Tournament::new(self.strands.len()));
        for strand in 0..self.strands.len() {
            strands.push(Happenings::new(self, strand, held));
            turns.set(strand, strands[strand].next_ticks());
            self.step(pace).await;
        }
        self.repeat(pace, || {
            let strand = turns.earliest()?;
            let (ticks, happening) = strands[strand].next()?;
            turns.set(strand, strands[strand].next_ticks());
            Some(tell(strand, ticks, happening))
        })
        .await
    }

    async fn repeat(&self, pace: &Pace, mut work: impl FnMut() -> Option<io::Result<()>>) -> io::Result<()> {
        let mut work_a_while = || {
            for _ in 0..HAPPENINGS_PER_PAUSE {
                let Some(outcome) = work() else { return io::Result::Ok(false) };
                outcome?;
            }
            Ok(true)
        };
        loop {
            let goes_on = work_a_while()?;
            self.step(pace).await;
            if !goes_on {
                return Ok(());
            }
        }
    }
}
