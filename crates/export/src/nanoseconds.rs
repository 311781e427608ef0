use crate::{Error, Loss, Part, Result};

const PER_SECOND: u64 = 1_000_000_000;

/// Converts a part's ticks, for formats whose clock is fixed.
#[derive(Clone, Copy)]
pub struct Nanoseconds {
    whole_per_tick: u64,
    /// In units of 2^-64.
    fraction_per_tick: u64,
}

impl Nanoseconds {
    pub fn new(part: &Part) -> Result<Nanoseconds> {
        let rate = part.ticks_per_second;
        if u128::from(part.ticks) * u128::from(PER_SECOND) / u128::from(rate) >= i64::MAX as u128 {
            return Err(Error::TooLarge("it lasts longer than 64 bits of nanoseconds"));
        }
        let fraction_per_tick = (u128::from(PER_SECOND % rate) << 64).div_ceil(rate.into()) as u64;
        part.lose(Loss::RoundedTimes, (fraction_per_tick > 0).into());
        Ok(Nanoseconds { whole_per_tick: PER_SECOND / rate, fraction_per_tick })
    }

    /// To the nearest.
    #[inline(always)]
    pub fn of(self, ticks: u64) -> u64 {
        ticks * self.whole_per_tick
            + ((u128::from(ticks) * u128::from(self.fraction_per_tick) + (1 << 63)) >> 64) as u64
    }
}
