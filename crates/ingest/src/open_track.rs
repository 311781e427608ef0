use rustc_hash::FxHashMap;
use tracedrop_model::{LaneId, LayerId, RegionId, Time};
use tracedrop_store::{BLOCK_EVENTS, CallBlock, OpenCall};

/// A block holds at least this many events for each call that is open at its start.
const EVENTS_PER_OPEN_CALL: usize = 4;

/// A track that is being written: its stack, and the events that are not sealed yet.
pub(crate) struct OpenTrack {
    pub lane: LaneId,
    pub layer: LayerId,
    pub serial: u32,
    pub stack: Vec<OpenCall>,
    pub block: CallBlock,
    pub now: Time,
    capacity: usize,
    census: Census,
}

/// Counts the open calls by region, so that stray leaves under a deep stack do not each search all of it.
/// It catches up with the stack only when asked.
#[derive(Default)]
struct Census {
    counted: Vec<RegionId>,
    /// How much of `counted` is still the bottom of the stack.
    valid: usize,
    open: FxHashMap<RegionId, u32>,
}

impl OpenTrack {
    pub fn new(lane: LaneId, layer: LayerId, serial: u32) -> OpenTrack {
        OpenTrack {
            lane,
            layer,
            serial,
            stack: Vec::new(),
            block: CallBlock::default(),
            now: Time::MIN,
            capacity: BLOCK_EVENTS,
            census: Census::default(),
        }
    }

    #[inline]
    pub fn enter(&mut self, region: RegionId) {
        self.stack.push(OpenCall { region, start: self.now });
        self.block.times.push(self.now);
        self.block.entered.push(Some(region));
    }

    #[inline]
    pub fn leave(&mut self) {
        self.stack.pop();
        self.census.valid = self.census.valid.min(self.stack.len());
        self.block.times.push(self.now);
        self.block.entered.push(None);
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.block.times.len() >= self.capacity
    }

    /// Hands the buffered events, if any, to `seal` and starts the next block.
    pub fn seal(&mut self, seal: impl FnOnce(&OpenTrack)) {
        let Some(&first) = self.block.times.first() else { return };
        if self.block.open.is_empty() {
            self.block.start = first;
        }
        seal(self);
        self.block.start = self.now;
        self.block.open.clone_from(&self.stack);
        self.block.times.clear();
        self.block.entered.clear();
        self.capacity = BLOCK_EVENTS.max(EVENTS_PER_OPEN_CALL * self.stack.len());
    }

    /// How many calls are open inside the innermost call of `region`, if that is open at all.
    pub fn calls_inside(&mut self, region: RegionId) -> Option<usize> {
        let Census { counted, valid, open } = &mut self.census;
        counted.drain(*valid..).for_each(|left| *open.entry(left).or_default() -= 1);
        for call in &self.stack[*valid..] {
            counted.push(call.region);
            *open.entry(call.region).or_default() += 1;
        }
        *valid = counted.len();
        open.get(&region).filter(|&&count| count > 0)?;
        self.stack.iter().rev().position(|call| call.region == region)
    }
}
