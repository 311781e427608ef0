//! A block's enters and leaves, paired into calls. Whether an event enters or leaves is too irregular for a processor
//! to predict, so this pass looks at it without a branch.

use tracedrop_model::{Id, RegionId, Time};

use crate::CallBlock;

#[derive(Clone, Copy, Default)]
pub(crate) struct NestedCall {
    /// For a call that is open at the block's start, that is the block's start.
    pub start: Time,
    /// For a call that stays open, that is the block's end.
    pub end: Time,
    /// Region numbers, with 0 for none.
    pub region: u32,
    pub caller: u32,
}

#[derive(Clone, Copy, Default)]
struct Frame {
    call: u32,
    region: u32,
}

/// One block at a time, in memory that is reused. Entry 0 of `calls` and of `stack` stands for being in no call.
#[derive(Default)]
pub(crate) struct Nesting {
    calls: Vec<NestedCall>,
    stack: Vec<Frame>,
    len: usize,
    final_depth: usize,
    pub greatest_depth: usize,
}

impl Nesting {
    pub fn pair(&mut self, block: &CallBlock) {
        let (inherited, events) = (block.open.len(), block.times.len());
        let room = inherited + events + 2;
        self.calls.resize(room.max(self.calls.len()), NestedCall::default());
        self.stack.resize(room.max(self.stack.len()), Frame::default());
        let (calls, stack) = (&mut self.calls[..room], &mut self.stack[..room]);
        for (call, open) in (1..).zip(&block.open) {
            let (region, caller) = (open.region.number(), stack[call - 1].region);
            calls[call] = NestedCall { start: block.start, end: block.start, region, caller };
            stack[call] = Frame { call: call as u32, region };
        }
        let (mut next, mut depth, mut greatest_depth) = (inherited + 1, inherited, inherited);
        // Each event is written as both. What an enter writes as an end, or a leave as a call, is overwritten later.
        for (time, entered) in block.events() {
            let (top, region) = (stack[depth], RegionId::number_or_zero(entered));
            calls[top.call as usize].end = time;
            let call = &mut calls[next];
            (call.start, call.region, call.caller) = (time, region, top.region);
            stack[depth + 1] = Frame { call: next as u32, region };
            next += usize::from(entered.is_some());
            depth = depth + 2 * usize::from(entered.is_some()) - 1;
            greatest_depth = greatest_depth.max(depth);
        }
        stack[1..=depth].iter().for_each(|frame| calls[frame.call as usize].end = block.span().end);
        (self.len, self.final_depth, self.greatest_depth) = (next - 1, depth, greatest_depth);
    }

    /// In the order in which they start, so those of the block's open stack come first.
    pub fn calls(&self) -> &[NestedCall] {
        &self.calls[1..=self.len]
    }

    /// The positions among [`Nesting::calls`] of those that stay open, rising.
    pub fn unended(&self) -> impl Iterator<Item = usize> {
        self.stack[1..=self.final_depth].iter().map(|frame| frame.call as usize - 1)
    }
}
