//! The enters and leaves of a strand, clipped to the part.

use std::ops::Range;

use tracedrop_model::{Id, RegionId, Time};
use tracedrop_store::Track;

use super::Part;
use crate::Loss;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CallStep {
    pub ticks: u64,
    pub region: RegionId,
    pub is_enter: bool,
}

pub(crate) struct Steps<'a> {
    part: &'a Part<'a>,
    track: Option<&'a Track>,
    blocks: Range<usize>,
    /// The calls that are open after `ready`, dropped ones too. None before the first block.
    stack: Option<Vec<RegionId>>,
    has_begun: bool,
    is_counted: bool,
    ready: Vec<CallStep>,
    taken: usize,
}

impl<'a> Part<'a> {
    pub fn steps(&'a self, strand: usize) -> impl Iterator<Item = CallStep> {
        Steps::new(self, strand)
    }

    /// For a writer that looks ahead. These count neither as progress nor as losses.
    pub(crate) fn map_blocks<T>(
        &'a self,
        strand: usize,
        mut map: impl FnMut(&[CallStep]) -> T,
    ) -> impl Iterator<Item = T> {
        let mut steps = Steps { is_counted: false, ..Steps::new(self, strand) };
        std::iter::from_fn(move || {
            steps.ready = self.spare_steps.take();
            steps.ready.clear();
            let mapped = Some(steps.ahead()).filter(|block| !block.is_empty()).map(&mut map);
            self.spare_steps.replace(std::mem::take(&mut steps.ready));
            mapped
        })
    }
}

impl<'a> Steps<'a> {
    pub fn new(part: &'a Part<'a>, strand: usize) -> Steps<'a> {
        let track = part.strands[strand].track;
        let blocks = track.map_or(0..0, |track| track.blocks_in(part.window()));
        Steps { part, track, blocks, stack: None, has_begun: false, is_counted: true, ready: Vec::new(), taken: 0 }
    }

    /// Some of the next steps; none only at the end.
    #[inline(always)]
    pub fn ahead(&mut self) -> &[CallStep] {
        while self.taken == self.ready.len() && !self.blocks.is_empty() {
            self.read_block();
        }
        &self.ready[self.taken..]
    }

    #[inline(never)]
    fn read_block(&mut self) {
        let (Some(track), Some(index)) = (self.track, self.blocks.next()) else { return };
        let (part, window, mut block) = (self.part, self.part.window(), self.part.spare_block.borrow_mut());
        track.read_block(&part.selection.store.pages, index, &mut block);
        let stack = self.stack.get_or_insert_with(|| block.open.iter().map(|call| call.region).collect());
        let (ready, mut dropped) = (&mut self.ready, 0);
        ready.clear();
        ready.reserve(block.times.len());
        self.taken = 0;
        let mut tell = |time: Time, region, is_enter| match part.dropped.contains(region) {
            true => dropped += u64::from(is_enter),
            false => ready.push(CallStep { ticks: part.ticks_at(time), region, is_enter }),
        };
        let mut events = block.events().take_while(|&(time, _)| time < window.end).peekable();
        if !self.has_begun {
            // A call that ends just as the window starts is not in it.
            let is_before = |&(time, entered): &(Time, Option<RegionId>)| {
                time < window.start || time == window.start && entered.is_none()
            };
            while let Some((_, entered)) = events.next_if(is_before) {
                match entered {
                    Some(region) => stack.push(region),
                    None => _ = stack.pop(),
                }
            }
            self.has_begun = events.peek().is_some() || self.blocks.is_empty();
            stack.iter().filter(|_| self.has_begun).for_each(|&region| tell(window.start, region, true));
        }
        // Enters and leaves alternate unpredictably, so both do the same work, on a stack with room above its top.
        let (mut depth, filler) = (stack.len(), RegionId::from_index(0));
        stack.resize(depth + block.times.len(), filler);
        for (time, entered) in events {
            stack[depth] = entered.unwrap_or(filler);
            if let Some(own) = (depth + usize::from(entered.is_some())).checked_sub(1) {
                tell(time, stack[own], entered.is_some());
                depth = own + usize::from(entered.is_some());
            }
        }
        stack.truncate(depth);
        if self.blocks.is_empty() {
            stack.drain(..).rev().for_each(|region| tell(window.end, region, false));
        }
        if self.is_counted {
            part.count_block();
            part.lose(Loss::DroppedCalls, dropped);
        }
    }
}

impl Iterator for Steps<'_> {
    type Item = CallStep;

    #[inline(always)]
    fn next(&mut self) -> Option<CallStep> {
        let step = *self.ahead().first()?;
        self.taken += 1;
        Some(step)
    }
}
