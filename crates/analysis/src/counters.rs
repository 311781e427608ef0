//! A counter's mean over equal stretches of time: its level, or its rate per second.

use tracedrop_model::{CounterId, CounterMode, LaneId, Sample};
use tracedrop_store::{Rows, SeriesKind, Store};

/// Equal stretches of time, in seconds from the first event.
#[derive(Clone, Copy)]
pub struct Bins {
    pub from_s: f64,
    pub to_s: f64,
    pub count: usize,
}

/// A bin is empty before the first sample and, for all but a level that holds, after the last. With more than
/// `block_limit` blocks in view, their outlines stand in for them.
pub fn means(store: &Store, lane: LaneId, counter: CounterId, bins: Bins, block_limit: usize) -> Vec<Option<f64>> {
    let (clock, mode) = (store.clock(), store.definitions.counters[counter].mode);
    let all = store.lane(lane).blocks(SeriesKind::Samples(counter));
    let (from, to) = (clock.tick_holding(bins.from_s), clock.tick_holding(bins.to_s));
    // The samples just outside the view decide its edges.
    let first = all.partition_point(|block| block.span.start <= from).saturating_sub(1);
    let blocks = &all[first..(all.partition_point(|block| block.span.end <= to) + 1).clamp(first, all.len())];

    let bins_per_s = bins.count as f64 / (bins.to_s - bins.from_s);
    let position = |sample: &Sample| (clock.seconds_at(sample.time) - bins.from_s) * bins_per_s;
    let mut sums = Sums(vec![(0.0, 0.0); bins.count]);
    let (mut rows, mut previous, mut added) = (Rows::default(), None::<(f64, f64)>, 0.0);
    for block in blocks {
        let page = block.outline.filter(|_| blocks.len() > block_limit).unwrap_or(block.page);
        for sample in rows.read::<Sample>(&store.pages, page).filter(|sample| sample.value.is_finite()) {
            let end = position(&sample);
            let Some((start, earlier)) = previous.replace((end, sample.value)) else { continue };
            added += if mode == CounterMode::Accumulated { sample.value - earlier } else { sample.value };
            // What was added within one tick goes to the next stretch that has a length.
            if end > start {
                let rate = std::mem::take(&mut added) / (end - start) * bins_per_s;
                let level = if mode == CounterMode::LevelUntilNext { earlier } else { sample.value };
                sums.add(start, end, if mode.is_rate() { rate } else { level });
            }
        }
    }
    if let (Some((start, level)), CounterMode::LevelUntilNext) = (previous, mode) {
        sums.add(start, (clock.duration_s() - bins.from_s) * bins_per_s, level);
    }
    sums.0.into_iter().map(|(area, width)| (width > 0.0).then(|| area / width)).collect()
}

/// For each bin, the area under the counter and the width that is covered.
struct Sums(Vec<(f64, f64)>);

impl Sums {
    #[inline]
    fn add(&mut self, start: f64, end: f64, value: f64) {
        let first = start.max(0.0) as usize;
        for (bin, (area, width)) in self.0.iter_mut().enumerate().skip(first).take_while(|(bin, _)| (*bin as f64) < end)
        {
            let overlap = end.min(bin as f64 + 1.0) - start.max(bin as f64);
            *area += overlap * value;
            *width += overlap;
        }
    }
}
