use tracedrop_model::{Id, Interval, RegionId, Time};

use crate::columns::{Reader, Writer};
use crate::nesting::Nesting;

/// How many enters and leaves a block holds, unless its stack is so deep that restating it would outweigh them.
pub const BLOCK_EVENTS: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenCall {
    pub region: RegionId,
    pub start: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub region: RegionId,
    pub span: Interval,
    /// The number of calls around it.
    pub depth: u32,
}

/// A run of one track's enters and leaves, with the stack that is open before them, so that it can be read alone.
/// While a call is open, it starts where the block before it ends.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallBlock {
    pub start: Time,
    pub open: Vec<OpenCall>,
    pub times: Vec<Time>,
    /// The region that each event enters; none for a leave.
    pub entered: Vec<Option<RegionId>>,
}

impl CallBlock {
    pub fn span(&self) -> Interval {
        Interval { start: self.start, end: self.times.last().copied().unwrap_or(self.start) }
    }

    pub fn events(&self) -> impl Iterator<Item = (Time, Option<RegionId>)> {
        self.times.iter().copied().zip(self.entered.iter().copied())
    }

    /// The calls that are open after the first `events` events, outermost first.
    pub fn stack_after(&self, events: usize) -> Vec<OpenCall> {
        let mut stack = self.open.clone();
        for (start, entered) in self.events().take(events) {
            match entered {
                Some(region) => stack.push(OpenCall { region, start }),
                None => drop(stack.pop()),
            }
        }
        stack
    }

    /// Visits the calls that end in this block, in the order in which they end.
    #[inline]
    pub fn for_each_ended(&self, mut visit: impl FnMut(Call)) {
        let mut stack = self.open.clone();
        for (time, entered) in self.events() {
            if let Some(region) = entered {
                stack.push(OpenCall { region, start: time });
            } else if let Some(OpenCall { region, start }) = stack.pop() {
                visit(Call { region, span: Interval { start, end: time }, depth: stack.len() as u32 });
            }
        }
    }

    /// The block must have events, and `nesting` must be its own.
    pub(crate) fn write(&self, writer: &mut Writer, nesting: &Nesting) {
        writer.number(self.start.0 as u64);
        writer.table(&self.open, |call| [call.region.number().into(), self.start.since(call.start)]);
        writer.number(self.times.len() as u64);
        writer.number(self.times[0].since(self.start));
        writer.packed(self.times.windows(2).map(|pair| pair[1].since(pair[0])));
        writer.flags(&self.entered, Option::is_some);
        let begun = &nesting.calls()[self.open.len()..];
        writer.number(begun.len() as u64);
        writer.packed(begun.iter().map(|call| call.region.into()));
    }

    /// Replaces this block by the one in `page`, reusing its memory.
    pub(crate) fn read(&mut self, page: &[u8]) {
        let mut reader = Reader(page);
        let start = reader.number() as i64;
        self.start = Time(start);
        self.open.clear();
        self.open.extend(reader.table().map(|[region, age]| OpenCall {
            region: RegionId::from_index(region as usize - 1),
            start: Time(start.wrapping_sub_unsigned(age)),
        }));
        let len = reader.number() as usize;
        self.times.resize(len, Time(0));
        let mut now = start.wrapping_add_unsigned(reader.number());
        self.times[0] = Time(now);
        reader.packed(&mut self.times[1..], |step| {
            now = now.wrapping_add_unsigned(step);
            Time(now)
        });

        let enter_bits = reader.bytes();
        let enters = reader.number() as usize;
        let mut regions = vec![0; enters + 1];
        reader.packed(&mut regions[..enters], |region| region as u32);
        self.entered.resize(len, None);
        let mut next = 0;
        for (bits, events) in enter_bits.iter().zip(self.entered.chunks_mut(8)) {
            for (index, entered) in events.iter_mut().enumerate() {
                let is_enter = u32::from(bits >> index & 1);
                *entered = RegionId::from_number(regions[next] * is_enter);
                next += is_enter as usize;
            }
        }
    }
}
