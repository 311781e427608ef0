//! The I/O summaries against plain sums over random operations, and each finding at its threshold.

use std::collections::BTreeMap;

use pollster::block_on;
use proptest::prelude::*;
use tracedrop_analysis::io::{self, IoFilter, Operations, WindowRows};
use tracedrop_model::{
    Event, File, FileId, FileUse, FileUser, Id, Interval, IoKind, IoOperation, IoTally, Load, Pace, RecordedIo, Sink,
    Transfers,
};
use tracedrop_store::Store;

use crate::stores::{definitions, lane, seeded, select, span, store};

const FILES: [(&str, &str); 4] = [("a", "POSIX"), ("b", "POSIX"), ("a", "MPI-IO"), ("log", "STDIO")];
const MIB: u64 = 1 << 20;

fn operation(time: i64, kind: IoKind, file: usize, offset: Option<u64>, bytes: u64) -> IoOperation {
    let (span, file) = (span(time, time + 1), FileId::from_index(file));
    IoOperation { span, kind, file, handle: 3, bytes, offset, is_collective: false, has_failed: false }
}

/// Lane 2 is a thread of lane 0.
fn run(operations: &[(usize, IoOperation)], counted: Vec<FileUse>) -> Store {
    let mut definitions = definitions(3, [""; 0]);
    definitions.lanes[lane(2)].main_lane = Some(lane(0));
    for (name, interface) in FILES {
        definitions.files.intern(File { name: name.into(), interface: interface.into() });
    }
    let end = operations.iter().map(|(_, own)| own.span.end.0).max().unwrap_or(0);
    store(definitions, span(0, end), |sink| {
        operations.iter().for_each(|&(index, own)| sink.event(lane(index), Event::Io(own)));
        if !counted.is_empty() {
            sink.io_totals(RecordedIo { ranks: 3, uses: counted, ..RecordedIo::default() });
        }
    })
}

fn report(store: &Store) -> io::IoReport {
    block_on(io::report(&select(store, Interval::ALL), &IoFilter::default(), &Pace::default())).unwrap()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn windows_and_regions_add_up_to_the_lifetime_rows(
        drawn in prop::collection::vec((0..2usize, 0..3000i64, 0..6usize, 0..2usize, 0..4000u64, 0..40u64), 1..5000),
        window in 1..50u32,
        region in 1..30u64,
    ) {
        let made = drawn.iter().map(|&(lane, time, kind, file, offset, bytes)| {
            (lane, operation(time, IoKind::ALL[kind], file, Some(offset), bytes))
        });
        let operations: Vec<_> = made.collect();
        let (store, pace, all) = (run(&operations, Vec::new()), Pace::default(), IoFilter::default());
        let (selection, report) = (select(&store, Interval::ALL), report(&store));
        let (mut windows, mut regions) = (BTreeMap::<_, IoTally>::new(), BTreeMap::<_, [u64; 4]>::new());
        for (_, own) in &operations {
            windows.entry((own.span.start.0 as u64 / u64::from(window), own.file)).or_default().count(own);
            let Some(side) = [IoKind::Read, IoKind::Write].iter().position(|&kind| kind == own.kind) else { continue };
            for (nth, byte) in (own.offset.unwrap()..).take(own.bytes as usize).enumerate() {
                let sums = regions.entry((own.file, byte / region)).or_default();
                sums[side] += u64::from(nth == 0 || byte % region == 0);
                sums[2 + side] += 1;
            }
        }

        let mut listed = WindowRows::new(&selection, &all, Some(window.into())).unwrap();
        let listed = std::iter::from_fn(|| block_on(listed.next_rows(&pace))).flatten();
        prop_assert!(listed.map(|row| ((row.window, row.file), row.tally)).eq(windows.clone()));
        let figures = |own: io::Amount| [own.reads, own.writes, own.bytes_read, own.bytes_written];
        let listed = block_on(io::region_rows(&selection, &all, region, &pace)).unwrap();
        prop_assert!(listed.map(|row| ((row.file, row.region.unwrap().0), figures(row.amount))).eq(regions.clone()));

        let sum = |tallies: &mut dyn Iterator<Item = &IoTally>| tallies.fold(IoTally::default(), |mut sum, own| { sum.add(own); sum });
        let bins = block_on(io::window_bins(&selection, &all, Some(window.into()), &pace)).unwrap().bins;
        prop_assert_eq!(sum(&mut bins.iter()), sum(&mut windows.values()));
        let map = block_on(io::region_map(&selection, &report.busiest, region, &pace)).unwrap();
        for row in &report.files {
            let is_own = |file: FileId| store.definitions.files[file] == row.file;
            prop_assert_eq!(row.tally, sum(&mut windows.iter().filter(|(key, _)| is_own(key.1)).map(|(_, own)| own)));
            let add = |sum: [u64; 4], own: [u64; 4]| std::array::from_fn(|at| sum[at] + own[at]);
            let exact = regions.iter().filter(|(key, _)| is_own(key.0)).map(|(_, own)| *own).fold([0; 4], add);
            let drawn = map.files.iter().filter(|(file, _)| *file == row.file).flat_map(|(_, bins)| bins);
            prop_assert_eq!(drawn.copied().map(figures).fold([0; 4], add), exact);
            prop_assert_eq!(&exact[2..], [row.tally.reads.bytes, row.tally.writes.bytes]);
        }
    }
}

#[test]
fn offsets_follow_a_handle_that_threads_share_from_before_the_range() {
    let steps = [
        (0, IoKind::Open, None, 0),
        (2, IoKind::Write, None, 10),
        (1, IoKind::Write, None, 7),
        (0, IoKind::Write, None, 5),
        (2, IoKind::Seek, Some(3), 0),
        (0, IoKind::Read, None, 4),
        (2, IoKind::Close, None, 0),
    ];
    let made =
        steps.iter().zip(0..).map(|(&(lane, kind, to, bytes), time)| (lane, operation(time, kind, 0, to, bytes)));
    let store = run(&made.collect::<Vec<_>>(), Vec::new());
    let mut listed = Operations::new(&select(&store, span(2, 6)), &IoFilter::default(), None).unwrap();
    let offsets: Vec<_> = block_on(listed.next_rows(&Pace::default())).unwrap().iter().map(|row| row.offset).collect();
    assert_eq!(offsets, [0, 10, 3, 3].map(Some));
    assert_eq!(report(&store).files[0].open_s, Some(7.0));
}

#[test]
fn after_a_seek_to_an_unknown_place_bytes_are_in_no_region_and_never_random() {
    let seek_and_read = |nth: i64| {
        [operation(2 * nth, IoKind::Seek, 0, None, 0), operation(2 * nth + 1, IoKind::Read, 0, None, 2 * MIB)]
    };
    let all = [operation(0, IoKind::Read, 0, None, 5)].into_iter().chain((1..=2000).flat_map(seek_and_read));
    let store = run(&all.map(|own| (0, own)).collect::<Vec<_>>(), Vec::new());
    let rows = block_on(io::region_rows(&select(&store, Interval::ALL), &IoFilter::default(), 8, &Pace::default()));
    let rows: Vec<_> = rows.unwrap().map(|row| (row.region, row.amount.bytes_read)).collect();
    assert_eq!(rows, [(Some((0, 0)), 5), (None, 4000 * MIB)]);
    assert_eq!((report(&store).unplaced_bytes, kinds(&store)), (4000 * MIB, vec!["slow_metadata".to_owned()]));
}

#[test]
fn bytes_that_pass_through_two_interfaces_count_once() {
    let report = report(&run(&[0, 2, 3].map(|file| (0, operation(0, IoKind::Write, file, None, 100))), Vec::new()));
    assert!(report.interfaces.iter().map(|row| &row.name).eq(["MPI-IO", "STDIO", "POSIX"]));
    assert!(report.files.iter().map(|row| &row.file.interface).eq(["POSIX", "STDIO"]));
}

fn kinds(store: &Store) -> Vec<String> {
    let found = block_on(io::findings(&select(store, Interval::ALL), &Pace::default())).unwrap();
    found.into_iter().map(|finding| finding.kind).collect()
}

#[test]
fn small_random_and_independent_requests_are_found_once_there_are_many() {
    let writes = |count: u64, file, bytes, offset: fn(u64) -> u64| {
        let made = (0..count).map(|nth| (0, operation(nth as i64, IoKind::Write, file, Some(offset(nth)), bytes)));
        kinds(&run(&made.collect::<Vec<_>>(), Vec::new()))
    };
    let rising = |nth| 2 * MIB * nth;
    assert_eq!(writes(1001, 0, MIB, rising), ["small_writes"]);
    assert_eq!(writes(1002, 0, 2 * MIB, |_| 0), ["random_writes"]);
    assert_eq!(writes(1001, 2, 2 * MIB, rising), ["no_collective_writes"]);
    for harmless in [writes(1000, 0, MIB, rising), writes(1001, 0, MIB + 1, rising), writes(1000, 2, 2 * MIB, rising)] {
        assert_eq!(harmless, [""; 0]);
    }
}

#[test]
fn uneven_ranks_and_heavy_stdio_are_found_past_their_shares() {
    let writes = |second: (usize, u64)| {
        let write = |file, bytes| operation(0, IoKind::Write, file, None, bytes);
        kinds(&run(&[(0, write(0, 900)), (1, write(second.0, second.1))], Vec::new()))
    };
    assert_eq!(writes((0, 700)), [""; 0]);
    assert_eq!(writes((0, 650)), ["io_stragglers"]);
    assert_eq!(writes((0, 600)), ["uneven_writes", "io_stragglers"]);
    assert_eq!((writes((3, 100)), writes((3, 101))), (vec![], vec!["heavy_stdio".to_owned()]));
}

#[test]
fn counters_alone_show_misalignment_slow_metadata_and_stragglers() {
    let counted = |user, change: fn(&mut FileUse)| {
        let mut own = FileUse::new(FileId::from_index(0), user);
        own.tally.reads = Transfers { count: 100, bytes: 1000, ticks: 100 };
        change(&mut own);
        kinds(&run(&[], vec![own]))
    };
    assert_eq!(counted(FileUser::Rank(1), |own| (own.misaligned, own.tally.meta_ticks) = ([10, 10], 30)), [""; 0]);
    assert_eq!(counted(FileUser::Rank(1), |own| own.misaligned = [11, 0]), ["misaligned_file"]);
    assert_eq!(counted(FileUser::Rank(1), |own| own.tally.meta_ticks = 31), ["slow_metadata"]);
    let straggle = |own: &mut FileUse| {
        own.extremes =
            Some([(0, 20), (2, 36)].map(|(rank, ticks)| Load { user: FileUser::Rank(rank), bytes: 9, ticks }));
    };
    assert_eq!(counted(FileUser::AllRanks, straggle), ["io_stragglers"]);
}
