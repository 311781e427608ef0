//! Stores that pass their budget, and parts of a trace that are loaded in its place.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use pollster::block_on;
use proptest::prelude::*;
use tracedrop_analysis::profile::{Grouping, profile};
use tracedrop_ingest::Portion;
use tracedrop_model::{Interval, Pace};
use tracedrop_source::{Budget, ReadAt, ScratchFile};
use tracedrop_store::{BLOCK_EVENTS, Store};

use crate::random::{RandomTrace, Shape, edges};
use crate::stores::{Loading, seeded, select};

const SHAPES: [Shape; 2] = [
    Shape { events: 9 * BLOCK_EVENTS, regions: 6, deepest: 8, longest_step: 10 },
    Shape { events: 3 * BLOCK_EVENTS, regions: 40, deepest: 400, longest_step: 40 },
];
const BUDGET_BYTES: usize = 16 << 10;

struct Disk {
    bytes: Mutex<Vec<u8>>,
    room: usize,
}

impl ReadAt for Disk {
    fn read_at(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        Ok(self.bytes.lock().unwrap()[range.start as usize..range.end as usize].to_vec())
    }
}

impl ScratchFile for Disk {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        if offset as usize + bytes.len() > self.room {
            return Err(io::Error::other("it is full"));
        }
        self.bytes.lock().unwrap().splice(offset as usize.., bytes.iter().copied());
        Ok(())
    }
}

/// With the bytes that went to the disk.
fn within_budget(room: usize) -> (Store, u64) {
    let disk = Arc::new(Disk { bytes: Mutex::default(), room });
    let file: Arc<dyn ScratchFile> = disk.clone();
    let budget = Budget { bytes: BUDGET_BYTES, new_file: Arc::new(move || Ok(file.clone())) };
    let store = RandomTrace::loaded(1, &SHAPES, Loading { budget, portion: None }).store;
    (store, disk.bytes.lock().unwrap().len() as u64)
}

fn times(store: &Store, window: Interval) -> Vec<(String, f64, Option<f64>)> {
    let rows = block_on(profile(&select(store, window), Grouping::Region, &Pace::default())).rows;
    let busy = rows.into_iter().filter(|row| row.exclusive_s > 0.0);
    busy.map(|row| (row.name, row.exclusive_s, row.inclusive_s)).collect()
}

#[test]
fn what_passes_the_budget_leaves_memory_and_changes_no_figure() {
    let (whole, (store, written)) = (RandomTrace::new(1, &SHAPES).store, within_budget(usize::MAX));
    assert!(written > 0 && store.pages.len_bytes() - written <= 2 * BUDGET_BYTES as u64);
    for window in [Interval::ALL, crate::stores::span(1234, 98_765)] {
        assert_eq!(times(&store, window), times(&whole, window));
    }
    assert_eq!(store.pages.lack_of_room(), None);
}

#[test]
fn a_full_disk_loses_nothing_and_asks_to_stop() {
    let (store, written) = within_budget(2 * BUDGET_BYTES);
    assert!(written > 0);
    assert_eq!(times(&store, Interval::ALL), times(&RandomTrace::new(1, &SHAPES).store, Interval::ALL));
    assert_eq!(store.pages.lack_of_room(), Some("it is full"));
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_portion_has_the_profile_of_its_window(edges in edges()) {
        let whole = RandomTrace::new(1, &SHAPES);
        let window = whole.window(edges);
        let portion = Some(Portion { window, lanes: None, label: String::new() });
        let part = RandomTrace::loaded(1, &SHAPES, Loading { portion, ..Loading::default() });
        prop_assert_eq!(times(&part.store, Interval::ALL), times(&whole.store, window));
    }
}
