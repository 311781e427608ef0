//! Zoomed-out pictures sample the innermost region at moments spread over time. Taking the dominant region instead
//! would paint a few long waits far above their true share.

use tracedrop_model::{Id, Interval, RegionId, Time};

use crate::CallBlock;

pub(crate) const THUMBNAIL_SAMPLES: usize = 1024;

/// Where within its cell, from 0 to 1, sample `index` is taken. Evenly spaced samples would beat against the
/// period of a program's main loop.
#[inline]
pub fn sample_fraction(index: u64) -> f64 {
    let mixed = (index ^ 0x2545_f491).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    f64::from((mixed >> 32) as u32) / (1u64 << 32) as f64
}

/// The moments that the thumbnail of `span` samples.
pub(crate) fn thumbnail_times(span: Interval) -> Vec<Time> {
    let cell = span.ticks() as f64 / THUMBNAIL_SAMPLES as f64;
    let last = span.ticks().saturating_sub(1);
    let offset =
        |index: u32| (f64::from(index) + sample_fraction((span.start.0 as u64).wrapping_add(index.into()))) * cell;
    (0..THUMBNAIL_SAMPLES as u32).map(|index| span.start.after((offset(index) as i64 as u64).min(last))).collect()
}

/// Looks up each of the rising `times` in `block`.
pub(crate) fn sample_block(block: &CallBlock, times: &[Time], out: &mut [Option<RegionId>]) {
    let mut stack: Vec<_> = [None].into_iter().chain(block.open.iter().map(|call| Some(call.region))).collect();
    let (mut depth, mut passed) = (block.open.len(), 0);
    stack.resize(depth + block.times.len() + 2, None);
    for (&time, sample) in times.iter().zip(out) {
        // Enters and leaves are too irregular to branch on. What a leave writes lies above the top.
        for (_, &entered) in block.times[passed..].iter().zip(&block.entered[passed..]).take_while(|own| *own.0 <= time)
        {
            stack[depth + 1] = entered;
            depth = depth + 2 * usize::from(entered.is_some()) - 1;
            passed += 1;
        }
        *sample = stack[depth];
    }
}

/// Region numbers of 1, 2 or 4 bytes each, which a frame reads in place.
#[derive(Clone, Copy)]
pub(crate) struct Thumbnail<'a>(pub &'a [u8]);

impl Thumbnail<'_> {
    pub fn encode(samples: &[Option<RegionId>]) -> Vec<u8> {
        let numbers = samples.iter().map(|&sample| RegionId::number_or_zero(sample));
        match numbers.clone().max() {
            None | Some(..0x100) => numbers.map(|number| number as u8).collect(),
            Some(..0x1_0000) => numbers.flat_map(|number| (number as u16).to_le_bytes()).collect(),
            Some(_) => numbers.flat_map(u32::to_le_bytes).collect(),
        }
    }

    /// Looks up each of `times`, which lie in the thumbnail's `span`.
    pub fn sample(self, span: Interval, times: &[Time], out: &mut [Option<RegionId>]) {
        match self.0.len() / THUMBNAIL_SAMPLES {
            1 => self.sample_as(span, times, out, |[byte]| byte.into()),
            2 => self.sample_as(span, times, out, |bytes| u16::from_le_bytes(bytes).into()),
            _ => self.sample_as(span, times, out, u32::from_le_bytes),
        }
    }

    fn sample_as<const WIDTH: usize>(
        self,
        span: Interval,
        times: &[Time],
        out: &mut [Option<RegionId>],
        number: impl Fn([u8; WIDTH]) -> u32,
    ) {
        let (cells, _) = self.0.as_chunks();
        // Fixed-point arithmetic, with the ticks cut to 32 bits.
        let shift = 32u32.saturating_sub(span.ticks().leading_zeros());
        let scale = ((THUMBNAIL_SAMPLES as u64) << 52) / (span.ticks() >> shift).max(1);
        for (time, sample) in times.iter().zip(out) {
            let cell = ((time.since(span.start) >> shift) * scale + (scale >> 1)) >> 52;
            *sample = RegionId::from_number(number(cells[(cell as usize).min(THUMBNAIL_SAMPLES - 1)]));
        }
    }
}
