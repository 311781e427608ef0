//! Puts records that a file holds out of order into the order of time, in bounded memory.

use tracedrop_model::Time;

/// A record can come this many places late, and at least half as many, and still be put right.
const MOST_HELD: usize = 1 << 21;

pub(crate) struct Sorter<T> {
    held: Vec<(Time, T)>,
}

impl<T> Default for Sorter<T> {
    fn default() -> Self {
        Sorter { held: Vec::new() }
    }
}

impl<T> Sorter<T> {
    #[inline]
    pub fn push(&mut self, time: Time, record: T) {
        self.held.push((time, record));
    }

    /// The records that cannot wait any longer: all of them at the end of the file. Ties keep their order.
    pub fn release(&mut self, is_at_end: bool) -> impl Iterator<Item = (Time, T)> {
        let due = match self.held.len() {
            held if is_at_end => held,
            held if held >= MOST_HELD => held / 2,
            _ => 0,
        };
        if due > 0 && !self.held.is_sorted_by_key(|&(time, _)| time) {
            self.held.sort_by_key(|&(time, _)| time);
        }
        self.held.drain(..due)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_sorter_gives_up_its_earlier_half() {
        let mut sorter = Sorter::default();
        (1..MOST_HELD as i64).rev().for_each(|time| sorter.push(Time(time), ()));
        assert_eq!(sorter.release(false).count(), 0);
        sorter.push(Time(0), ());
        let mut times: Vec<i64> = sorter.release(false).map(|(time, ())| time.0).collect();
        assert_eq!(times.len(), MOST_HELD / 2);
        times.extend(sorter.release(true).map(|(time, ())| time.0));
        assert!(times.into_iter().eq(0..MOST_HELD as i64));
    }
}
