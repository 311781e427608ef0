//! Keeps the parts of a backing that were used last, within a budget of memory.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use tracedrop_source::ReadAt;

use crate::pages::{Page, Unreadable};

/// A read that begins this soon after an extent is taken for a scan, and reads twice that extent's length.
const SCAN_GAP_BYTES: u64 = 32 << 10;
const LONGEST_READ_BYTES: u64 = 4 << 20;
/// Wanted pages that lie this close are read as one.
const JOINED_GAP_BYTES: u64 = 2 << 10;
/// A page can name others, as a summary does its block. After so many trials, the work just waits for each page.
const MOST_TRIALS: usize = 6;

struct Extent {
    bytes: Arc<Vec<u8>>,
    last_use: u64,
}

#[derive(Default)]
struct State {
    /// By offset. None lies within another.
    extents: BTreeMap<u64, Extent>,
    held_bytes: usize,
    uses: u64,
    /// During a trial, the pages that it lacked.
    wanted: Option<Vec<Range<u64>>>,
    failure: Option<Unreadable>,
}

pub(crate) struct Cache {
    backing: Arc<dyn ReadAt>,
    budget_bytes: usize,
    state: Mutex<State>,
}

impl Cache {
    /// The errors of `backing` are shown to the user as they are.
    pub fn new(backing: Arc<dyn ReadAt>, budget_bytes: usize) -> Cache {
        Cache { backing, budget_bytes, state: Mutex::default() }
    }

    /// `backed_bytes` is how far the backing goes by now.
    pub fn get(&self, range: Range<u64>, backed_bytes: u64) -> Option<Page<'static>> {
        let mut state = self.state();
        state.uses += 1;
        let (now, mut ahead) = (state.uses, 0);
        if state.failure.is_some() {
            return None;
        }
        if let Some((&offset, extent)) = state.extents.range_mut(..=range.start).next_back() {
            let len = extent.bytes.len() as u64;
            if range.end <= offset + len {
                extent.last_use = now;
                let within = (range.start - offset) as usize..(range.end - offset) as usize;
                return Some(Page::Cached(extent.bytes.clone(), within));
            }
            if range.start <= offset + len + SCAN_GAP_BYTES {
                ahead = (2 * len).min(self.longest_read_bytes());
            }
        }
        if let Some(wanted) = &mut state.wanted {
            wanted.push(range);
            return None;
        }
        let read = self.backing.read_at(range.start..(range.start + ahead).min(backed_bytes).max(range.end));
        let bytes = Arc::new(state.unless_failed(read)?);
        state.keep(range.start, bytes.clone(), self.budget_bytes);
        Some(Page::Cached(bytes, 0..(range.end - range.start) as usize))
    }

    pub fn check(&self) -> Result<(), Unreadable> {
        self.state().failure.clone().map_or(Ok(()), Err)
    }

    pub fn has_latency(&self) -> bool {
        self.backing.has_latency()
    }

    pub async fn prefetching<T>(&self, mut work: impl FnMut() -> T) -> T {
        for _ in 0..MOST_TRIALS {
            self.state().wanted = Some(Vec::new());
            let result = work();
            let ranges = self.joined(self.state().wanted.take().unwrap_or_default());
            if ranges.is_empty() {
                return result;
            }
            if ranges.iter().map(|range| range.end - range.start).sum::<u64>() > self.budget_bytes as u64 / 2 {
                break;
            }
            let read = self.backing.read_each(ranges.clone()).await;
            let mut state = self.state();
            for (range, bytes) in ranges.iter().zip(state.unless_failed(read).unwrap_or_default()) {
                state.keep(range.start, bytes.into(), self.budget_bytes);
            }
        }
        work()
    }

    fn joined(&self, mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, joined| {
            let joins =
                next.start <= joined.end + JOINED_GAP_BYTES && next.start - joined.start < self.longest_read_bytes();
            joined.end = if joins { joined.end.max(next.end) } else { joined.end };
            joins
        });
        ranges
    }

    /// Many scans may take turns, one for each lane, and should not push each other out.
    fn longest_read_bytes(&self) -> u64 {
        LONGEST_READ_BYTES.min(self.budget_bytes as u64 / 256)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no user of the cache panics")
    }
}

impl State {
    fn unless_failed<T>(&mut self, read: io::Result<T>) -> Option<T> {
        read.map_err(|error| _ = self.failure.get_or_insert(Unreadable(error.to_string()))).ok()
    }

    fn keep(&mut self, offset: u64, bytes: Arc<Vec<u8>>, budget_bytes: usize) {
        let end = offset + bytes.len() as u64;
        let end_of = |(start, extent): (&u64, &Extent)| start + extent.bytes.len() as u64;
        // Another query may have read the same meanwhile.
        if self.extents.range(..=offset).next_back().is_some_and(|earlier| end_of(earlier) >= end) {
            return;
        }
        while let Some((&start, _)) = self.extents.range(offset..end).next().filter(|&later| end_of(later) <= end) {
            self.forget(start);
        }
        if self.held_bytes + bytes.len() > budget_bytes {
            // Making room for many at once spares a list in order of use.
            let mut by_use: Vec<_> = self.extents.iter().map(|(&start, extent)| (extent.last_use, start)).collect();
            by_use.sort_unstable();
            for (_, start) in by_use {
                if self.held_bytes + bytes.len() > budget_bytes / 4 * 3 {
                    self.forget(start);
                }
            }
        }
        self.held_bytes += bytes.len();
        self.extents.insert(offset, Extent { bytes, last_use: self.uses });
    }

    fn forget(&mut self, offset: u64) {
        self.held_bytes -= self.extents.remove(&offset).map_or(0, |extent| extent.bytes.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEN: u64 = 6 << 30;

    /// Each byte is that of its offset. It cannot be read at 5 GiB.
    struct Endless(Arc<Mutex<Vec<Range<u64>>>>);

    impl ReadAt for Endless {
        fn read_at(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
            self.0.lock().unwrap().push(range.clone());
            if range.contains(&(5 << 30)) { Err(io::Error::other("worn out")) } else { Ok(bytes(range)) }
        }
    }

    fn bytes(range: Range<u64>) -> Vec<u8> {
        range.map(|offset| (offset % 251) as u8).collect()
    }

    fn cache(budget_bytes: usize) -> (Cache, impl Fn() -> Vec<Range<u64>>) {
        let reads = Arc::<Mutex<_>>::default();
        (Cache::new(Arc::new(Endless(Arc::clone(&reads))), budget_bytes), move || reads.lock().unwrap().clone())
    }

    #[test]
    fn a_scan_past_4_gib_reads_ahead_and_keeps_to_the_budget() {
        let (cache, reads) = cache(1 << 20);
        for start in ((4 << 30) - 1_000_000..(4 << 30) + 2_000_000).step_by(100) {
            assert_eq!(*cache.get(start..start + 100, LEN).unwrap(), *bytes(start..start + 100));
            assert!(cache.state().held_bytes <= 1 << 20);
        }
        assert!(reads().len() < 1000, "{} reads", reads().len());
    }

    #[test]
    fn a_page_in_use_outlasts_those_that_pass() {
        let (cache, reads) = cache(10_000);
        for start in (1..100).map(|index| index << 20) {
            cache.get(0..1000, LEN).and(cache.get(start..start + 1000, LEN)).unwrap();
        }
        assert_eq!(reads().iter().filter(|range| range.start == 0).count(), 1);
    }

    #[test]
    fn trials_read_neighbours_together_and_follow_what_they_find() {
        let (cache, reads) = cache(1 << 24);
        let found = pollster::block_on(cache.prefetching(|| {
            let [first, _] = [7..9, 20..30].map(|range| cache.get(range, LEN));
            let start = u64::from(first?[0]) << 20;
            Some(cache.get(start..start + 1, LEN)?[0])
        }));
        assert_eq!((found, reads()), (Some(bytes(7 << 20..(7 << 20) + 1)[0]), vec![7..30, 7 << 20..(7 << 20) + 1]));
    }

    #[test]
    fn a_failure_lasts() {
        let (cache, _) = cache(1 << 20);
        assert!(cache.get(0..1, LEN).is_some() && cache.check().is_ok());
        assert!(cache.get(5 << 30..(5 << 30) + 1, LEN).is_none() && cache.get(0..1, LEN).is_none());
        assert_eq!(cache.check().unwrap_err().0, "worn out");
    }
}
