use rustc_hash::FxHashMap;
use tracedrop_model::{LaneId, LayerId, RegionId, Step, Time};
use tracedrop_store::{BLOCK_EVENTS, CallBlock, OpenCall};

/// A block holds at least this many events for each call that is open at its start.
const EVENTS_PER_OPEN_CALL: usize = 4;
/// Buffers start small and double, since a trace can have very many short tracks.
const FIRST_ROOM: usize = 16;

/// A track that is being written: its stack, and the events that are not sealed yet.
pub(crate) struct OpenTrack {
    pub lane: LaneId,
    pub layer: LayerId,
    pub serial: u32,
    pub now: Time,
    /// Its columns hold `len` events, and then room for more.
    pub block: CallBlock,
    len: usize,
    capacity: usize,
    /// Frame 0 stands for being in no call, and those above `depth` are room.
    frames: Vec<Frame>,
    pub depth: usize,
    census: Census,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Frame {
    pub start: Time,
    pub region: Option<RegionId>,
    is_in_census: bool,
}

/// Counts the open calls by region, so that stray leaves under a deep stack do not each search all of it.
/// It catches up with the stack only when asked.
#[derive(Default)]
struct Census {
    counted: Vec<Option<RegionId>>,
    open: FxHashMap<Option<RegionId>, u32>,
}

impl OpenTrack {
    pub fn new(lane: LaneId, layer: LayerId, serial: u32) -> OpenTrack {
        OpenTrack {
            lane,
            layer,
            serial,
            now: Time::MIN,
            block: CallBlock::default(),
            len: 0,
            capacity: BLOCK_EVENTS,
            frames: vec![Frame::default()],
            depth: 0,
            census: Census::default(),
        }
    }

    /// Takes steps while there is room and they need no repair. Returns the first that it cannot take.
    #[inline(always)]
    pub fn take_regular(&mut self, mut next: impl FnMut() -> Option<Step>) -> Option<Step> {
        let (times, frames) = (self.block.times.as_mut_slice(), self.frames.as_mut_slice());
        let entered = &mut self.block.entered[..times.len()];
        let (mut len, mut depth, mut now) = (self.len, self.depth, self.now);
        let refused = loop {
            let Some(step) = next() else { break None };
            let Some([_, above]) = frames.get_mut(depth..).and_then(|frames| frames.first_chunk_mut()) else {
                break Some(step);
            };
            if step.time < now || len >= times.len() {
                break Some(step);
            }
            // Enters and leaves alternate unpredictably, so both do the same work and no branch tells them apart.
            *above = Frame { start: step.time, region: step.entered, is_in_census: false };
            let own = depth + usize::from(step.entered.is_some());
            if step.left.map_or(own == 0, |left| frames[own].region != Some(left)) {
                break Some(step);
            }
            (times[len], entered[len], now) = (step.time, step.entered, step.time);
            len += 1;
            depth = own - usize::from(step.entered.is_none());
        };
        (self.len, self.depth, self.now) = (len, depth, now);
        refused
    }

    pub fn is_full(&self) -> bool {
        self.len >= self.capacity
    }

    /// Makes room for one more step, unless the block is full.
    pub fn make_room(&mut self) {
        if self.len == self.block.times.len() {
            self.resize((2 * self.len).clamp(FIRST_ROOM, self.capacity));
        }
        self.frames.resize(self.frames.len().max(self.depth + 2), Frame::default());
    }

    pub fn innermost(&self) -> Frame {
        self.frames[self.depth]
    }

    /// Hands the buffered events, if any, to `seal` and starts the next block.
    pub fn seal(&mut self, seal: impl FnOnce(&OpenTrack)) {
        if self.len == 0 {
            return;
        }
        self.resize(self.len);
        if self.block.open.is_empty() {
            self.block.start = self.block.times[0];
        }
        seal(self);
        let open = self.frames[1..=self.depth].iter();
        self.block.open =
            open.filter_map(|frame| Some(OpenCall { region: frame.region?, start: frame.start })).collect();
        self.block.start = self.now;
        self.capacity = BLOCK_EVENTS.max(EVENTS_PER_OPEN_CALL * self.depth);
        self.len = 0;
    }

    /// How many calls are open inside the one that a leave of `region` ends, if that is open at all.
    pub fn calls_inside(&mut self, region: Option<RegionId>) -> Option<usize> {
        let (stack, Census { counted, open }) = (&mut self.frames[1..=self.depth], &mut self.census);
        if region.is_none() || stack.last()?.region == region {
            return (self.depth > 0).then_some(0);
        }
        let still_counted = stack.iter().rposition(|frame| frame.is_in_census).map_or(0, |position| position + 1);
        counted.drain(still_counted..).for_each(|left| *open.entry(left).or_default() -= 1);
        for frame in &mut stack[still_counted..] {
            frame.is_in_census = true;
            counted.push(frame.region);
            *open.entry(frame.region).or_default() += 1;
        }
        open.get(&region).filter(|&&count| count > 0)?;
        stack.iter().rev().position(|frame| frame.region == region)
    }

    fn resize(&mut self, events: usize) {
        self.block.times.resize(events, Time(0));
        self.block.entered.resize(events, None);
    }
}
