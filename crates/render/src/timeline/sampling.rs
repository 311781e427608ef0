//! The moments at which a frame looks at the calls.

use tracedrop_model::{Clock, Interval, RegionId, Time};
use tracedrop_store::{CallBlock, OpenCall, Pages, Track, sample_fraction};

use crate::axis::Range;

/// Some moments in each pixel column. They depend on the zoom but not on the pan, so that a moving picture does
/// not shimmer.
pub(super) struct Moments {
    pub times: Vec<Time>,
    pub per_column: usize,
    pub column_ticks: u64,
}

impl Moments {
    #[inline(never)]
    pub fn new(clock: Clock, range: Range, columns: usize, per_column: usize) -> Moments {
        let ticks_per_second = clock.ticks_per_second as f64;
        let (start, column_ticks) =
            (range.from_s * ticks_per_second, range.length_s() * ticks_per_second / columns as f64);
        let first_column = (start / column_ticks).round();
        let offset = start.fract() + (first_column - start / column_ticks) * column_ticks;
        let (origin, first) = (clock.span.start.0.saturating_add(start as i64), first_column as i64 as u64);
        let moment = |index: u32| {
            let jitter = sample_fraction(first.wrapping_mul(per_column as u64).wrapping_add(index.into()));
            let ticks = offset + (f64::from(index) + jitter) * column_ticks / per_column as f64;
            Time(origin.saturating_add(ticks.floor() as i64))
        };
        let times = (0..(columns * per_column) as u32).map(moment).collect();
        Moments { times, per_column, column_ticks: column_ticks as u64 }
    }

    /// The innermost region of `track` at each moment.
    pub fn innermost(&self, pages: &Pages, track: &Track, out: &mut Vec<Option<RegionId>>) {
        out.clear();
        out.resize(self.times.len(), None);
        track.sample(pages, &self.times, self.column_ticks, out);
    }

    /// For each of the first `depths` depths, the region at each moment. Past `block_limit` blocks, one block stands
    /// for each run of neighbours.
    #[inline(never)]
    pub fn stacks(
        &self,
        pages: &Pages,
        track: &Track,
        depths: usize,
        block_limit: usize,
    ) -> Vec<Vec<Option<RegionId>>> {
        let mut levels: Vec<Level> = (0..depths).map(|_| Level::new(self)).collect();
        let blocks = track.blocks_in(Interval::new(self.times[0], self.times[self.times.len() - 1].after(1)));
        let (stride, mut block) = (blocks.len().div_ceil(block_limit).max(1), CallBlock::default());
        for first in blocks.clone().step_by(stride) {
            let run = Interval::new(
                track.block_span(first).start,
                track.block_span((first + stride).min(blocks.end) - 1).end,
            );
            track.read_block(pages, first, &mut block);
            let (mut stack, mut events) = (block.open.clone(), block.events().peekable());
            let shrink = block.span().ticks() as f64 / run.ticks().max(1) as f64;
            let [from, to] = [run.start, run.end].map(|edge| self.times.partition_point(|&time| time < edge));
            for (index, &time) in self.times.iter().enumerate().take(to).skip(from) {
                let time =
                    if stride == 1 { time } else { run.start.after((time.since(run.start) as f64 * shrink) as u64) };
                while let Some((start, entered)) = events.next_if(|&(event, _)| event <= time) {
                    match entered {
                        Some(region) => stack.push(OpenCall { region, start }),
                        None => stack.truncate(stack.len().saturating_sub(1)),
                    }
                }
                levels.iter_mut().zip(&stack).for_each(|(level, &call)| level.set(index, call));
            }
        }
        levels.into_iter().map(|level| level.samples).collect()
    }
}

struct Level {
    samples: Vec<Option<RegionId>>,
    /// The call seen last, and the moment at which it was first seen.
    current: Option<(OpenCall, usize)>,
    wide_call_samples: usize,
}

impl Level {
    fn new(moments: &Moments) -> Level {
        Level { samples: vec![None; moments.times.len()], current: None, wide_call_samples: 5 * moments.per_column }
    }

    /// Leaves a gap after a wide call, or two calls of one function in a row would look like one.
    fn set(&mut self, index: usize, call: OpenCall) {
        let ended =
            if self.current.is_some_and(|(own, _)| own == call) { None } else { self.current.replace((call, index)) };
        if !ended.is_some_and(|(last, since)| last.region == call.region && index - since >= self.wide_call_samples) {
            self.samples[index] = Some(call.region);
        }
    }
}
