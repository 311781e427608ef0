//! Whatever happens to its files, a trace opens as far as it goes or is refused. It never panics or hangs.

use std::io::{BufReader, Read};
use std::sync::LazyLock;

use flate2::read::GzDecoder;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tracedrop_formats::{Phases, Rewrite};
use zip::CompressionMethod::Deflated;

use crate::darshan::{LOG, Log};
use crate::files::{Files, gzip, open_ended_zlib};
use crate::opened::{Opened, open, try_open};
use crate::otf2::busy_archive;
use crate::sddf;
use crate::{chrome, dimemas, paraver};

static TRACES: LazyLock<Vec<Files>> = LazyLock::new(|| {
    let (otf, otf2) = (Files::fixture("otf-every-record"), busy_archive().files());
    let packed = [otf2.tar(), gzip(&otf.tar()), otf2.zip(Deflated)].map(|archive| Files::one("run", archive));
    [otf, otf2, Files::fixture("otf2-every-record"), Files::fixture("paje-syntax")]
        .into_iter()
        .chain(packed)
        .chain([
            fxt_run(),
            Files::fixture("dimemas-tasks"),
            dimemas::halo(),
            paraver::two_ranks(),
            chrome::training_step(),
        ])
        .chain([0, 1, 2].map(|compression| Log { compression, ..LOG }.files()))
        .chain([sddf::pablo_run(), sddf::binary(true, true), Files::one("pvm", sddf::PVM)])
        .collect()
});

/// The first two thousand events of both ranks.
fn fxt_run() -> Files {
    let head =
        |packed: &[u8]| BufReader::new(GzDecoder::new(packed)).bytes().take(100_000).map(Result::unwrap).collect();
    Files(Files::fixture("fxt-cholesky").0.into_iter().map(|(path, packed)| (path, head(&packed))).collect())
}

fn damaged(trace: Index, file: Index, damage: impl FnOnce(&mut Vec<u8>)) -> Files {
    let files = trace.get(&TRACES);
    files.changed(files.0.keys().nth(file.index(files.0.len())).unwrap(), damage)
}

fn assert_consistent_or_refused(files: &Files) {
    let opened = match try_open(files) {
        Ok(opened) => opened,
        Err(error) => return assert!(error.to_string().ends_with('.'), "{error}"),
    };
    assert!(opened.dump().len() as u64 >= opened.summary.records.values().sum::<u64>());
    if let Ok(tasks) = opened.tasks() {
        assert!(tasks.workers.iter().all(|worker| (0.0..=1.0).contains(&worker.idleness)), "{:?}", tasks.workers);
    }
    if let Ok(file) = opened.rewritten(Rewrite { phases: Phases::default(), translates: true }) {
        assert!(file.trim_ascii_start().starts_with(b"SDDFA"));
    }
    for (name, region) in opened.summary.regions.iter().filter(|_| opened.summary.duration_s.is_some()) {
        assert!(region.calls > 0 && Some(region.exclusive_s) <= region.inclusive_s, "{name}: {region:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_file_may_be_cut_anywhere(trace: Index, file: Index, len: Index) {
        assert_consistent_or_refused(&damaged(trace, file, |bytes| bytes.truncate(len.index(bytes.len()))));
    }

    #[test]
    fn any_bytes_may_change(
        trace: Index,
        file: Index,
        changes in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), 0..9u8, b'0'..=b'f', Just(0xff)]), 1..12),
    ) {
        let change = |bytes: &mut Vec<u8>| changes.iter().for_each(|(at, byte)| *at.get_mut(bytes) = *byte);
        assert_consistent_or_refused(&damaged(trace, file, change));
    }
}

/// Cuts `path` at each of its first `len` bytes. There is always a notice, and a later cut never gives less.
fn assert_every_cut_is_noticed(files: &Files, path: &str, len: usize, events: impl Fn(&Opened) -> u64) {
    let read = (0..len).map(|len| {
        let opened = open(&files.changed(path, |bytes| bytes.truncate(len)));
        assert!(opened.has_lost_data(), "no notice for {len} bytes");
        events(&opened)
    });
    let read: Vec<u64> = read.collect();
    assert!(read.is_sorted(), "{read:?}");
    assert_eq!((read[0], read[len - 1]), (0, events(&open(files))));
}

#[test]
fn an_otf2_event_file_opens_up_to_any_cut() {
    let files = busy_archive().files();
    // The last byte follows the mark that ends the file.
    assert_every_cut_is_noticed(&files, "t/1.evt", files.0["t/1.evt"].len() - 1, Opened::matched_messages);
}

#[test]
fn a_compressed_otf_file_opens_up_to_any_cut() {
    let events = open_ended_zlib((1..40).map(|time| format!("{time:x}\n*1\nN\n")).collect::<String>().as_bytes());
    let files = Files::one("t.otf", "1:1\n").with("t.0.def", "DTR1\n").with("t.1.events.z", &events);
    assert_every_cut_is_noticed(&files, "t.1.events.z", events.len(), |opened| {
        opened.summary.records.get("NoOp").copied().unwrap_or(0)
    });
}
