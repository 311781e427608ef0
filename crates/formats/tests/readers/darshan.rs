//! Darshan logs, assembled field by field.

use std::io::Read;

use tracedrop_model::NoticeKind;

use crate::files::Files;
use crate::opened::{open, refusal};

const FILE: i64 = 77;

#[derive(Clone, Copy)]
pub struct Log {
    pub version: &'static str,
    pub is_big_endian: bool,
    /// 0 is zlib, 1 bzip2 and 2 none.
    pub compression: u8,
    pub has_segments: bool,
    pub partial_slots: i64,
}

pub const LOG: Log =
    Log { version: "3.41", is_big_endian: false, compression: 0, has_segments: true, partial_slots: 0 };

impl Log {
    fn numbers(&self, width: usize, numbers: &[i64]) -> Vec<u8> {
        let bytes = |number: &i64| match self.is_big_endian {
            true => number.to_be_bytes()[8 - width..].to_vec(),
            false => number.to_le_bytes()[..width].to_vec(),
        };
        numbers.iter().flat_map(bytes).collect()
    }

    /// Each part is a stream of its own.
    fn region(&self, parts: &[Vec<u8>]) -> Vec<u8> {
        let mut packed = Vec::new();
        for mut part in parts.iter().map(Vec::as_slice) {
            let written = match self.compression {
                0 => flate2::read::ZlibEncoder::new(part, Default::default()).read_to_end(&mut packed),
                1 => bzip2::read::BzEncoder::new(part, bzip2::Compression::fast()).read_to_end(&mut packed),
                _ => part.read_to_end(&mut packed),
            };
            written.unwrap();
        }
        packed
    }

    /// Writes of 100 bytes, each from a start to an end in seconds.
    fn segments(&self, rank: i64, writes: &[(f64, f64)]) -> Vec<u8> {
        let head = [FILE, rank, -1, 0, 0, 0, 0, 0, 0, 0, 0, writes.len() as i64, 0];
        let bits = |seconds: f64| seconds.to_bits() as i64;
        let segments = writes.iter().flat_map(|&(start, end)| [100 * rank, 100, bits(start), bits(end)]);
        self.numbers(8, &head.into_iter().chain(segments).collect::<Vec<_>>())
    }

    pub fn files(&self) -> Files {
        let is_wide = self.version == "3.41";
        let job: &[i64] = if is_wide { &[0, 10, 0, 19, 0, 2, 5] } else { &[0, 10, 18, 2, 5] };
        let job = self.region(&[[self.numbers(8, job), vec![0; 1024], b"./app\0".to_vec()].concat()]);
        let mut counters = [0; 88];
        (counters[0], counters[1], counters[2], counters[2 + 4], counters[2 + 15]) = (FILE, -1, 2, 4, 400);
        let mut modules = vec![(1, 4, self.region(&[self.numbers(8, &counters)]))];
        let heat_map = self.numbers(8, &[FILE + 1, 1, 2f64.to_bits() as i64, 2, 0, 0, 150, 250, 0, 0]);
        modules.extend(is_wide.then(|| (15, 1, self.region(&[heat_map]))));
        if self.has_segments {
            let posix = [self.segments(0, &[(2.0, 3.0)]), self.segments(1, &[(1.0, 5.0), (2.0, 3.0), (4.0, 6.0)])];
            let first = if is_wide { 10 } else { 9 };
            modules.extend([
                (first, 1, self.region(&posix)),
                (first + 1, 2, self.region(&[self.segments(0, &[(1.0, 4.0)])])),
            ]);
        }
        let name = |id, name: &str| [self.numbers(8, &[id]), name.into(), vec![0]].concat();
        let names = self.region(&[name(FILE, ""), name(FILE, "/out"), name(FILE + 1, "heatmap:POSIX")]);

        let (slots, header_len) = if is_wide { (64, 1328) } else { (16, 360) };
        let (mut extents, mut versions, mut body) = (vec![0; 2 * slots + 2], vec![0; slots], job);
        for (at, region) in
            [(0, &names)].into_iter().chain(modules.iter().map(|(slot, _, region)| (2 + 2 * slot, region)))
        {
            (extents[at], extents[at + 1]) = (header_len + body.len() as i64, region.len() as i64);
            body.extend(region);
        }
        modules.iter().for_each(|&(slot, version, _)| versions[slot] = version);
        let width = if is_wide { 8 } else { 4 };
        let parts = [
            format!("{}\0\0\0\0", self.version).into_bytes(),
            self.numbers(8, &[6_567_223]),
            [vec![self.compression], vec![0; width - 1]].concat(),
            self.numbers(width, &[self.partial_slots]),
            self.numbers(8, &extents),
            self.numbers(4, &versions),
            body,
        ];
        Files::one("log", parts.concat())
    }
}

#[test]
fn posix_nests_in_mpi_io_and_overlapping_segments_are_all_kept() {
    let opened = open(&LOG.files());
    assert_eq!(opened.calls("rank 0"), ["POSIX write 2000000000..3000000000", "MPI-IO write 1000000000..4000000000"]);
    assert_eq!(opened.summary.regions["MPI-IO write"].exclusive_s, 2.0);
    assert_eq!(
        (opened.summary.regions["POSIX write"].calls, opened.summary.regions["POSIX write"].exclusive_s),
        (4, 8.0)
    );
    assert_eq!(opened.summary.io.as_ref().map(|io| (io.writes, io.bytes_written)), Some((4, 400)));
    assert_eq!(opened.summary.detail["heatmap"]["heatmap:POSIX"]["bytes_written"], 400);
    assert_eq!(opened.notices(), []);
}

#[test]
fn header_byte_order_and_compression_change_no_figure() {
    for version in ["3.21", "3.41"] {
        let plain = open(&Log { version, ..LOG }.files());
        assert_eq!((plain.summary.duration_s, plain.summary.detail["run_time_s"].as_f64()), (Some(5.0), Some(9.0)));
        for (is_big_endian, compression) in [(true, 0), (false, 1), (true, 2)] {
            assert_eq!(open(&Log { version, is_big_endian, compression, ..LOG }.files()).figures(), plain.figures());
        }
    }
}

#[test]
fn a_log_of_counters_has_totals_and_says_what_is_partial() {
    let opened = open(&Log { has_segments: false, partial_slots: 2, ..LOG }.files());
    assert_eq!((opened.summary.duration_s, opened.summary.io.as_ref().unwrap().writes), (None, 4));
    assert_eq!(opened.notices(), [(NoticeKind::DroppedRecords, 1), (NoticeKind::TotalsOnly, 1)]);
}

#[test]
fn another_version_is_refused_by_name() {
    assert!(refusal(&Log { version: "2.06", ..LOG }.files()).contains("\"2.06\""));
}

#[test]
fn every_cut_is_refused_or_noticed() {
    let files = LOG.files();
    for len in 1300..files.0["log"].len() {
        let opened = crate::opened::try_open(&files.changed("log", |bytes| bytes.truncate(len)));
        assert!(opened.is_err() || opened.is_ok_and(|opened| opened.has_lost_data()), "{len} bytes");
    }
}

#[test]
fn records_have_darshans_names_and_can_be_paged() {
    let opened = open(&LOG.files());
    assert!(opened.dump()[0].starts_with("POSIX id=\"/out\"<77> rank=-1 OPENS=2 FILENOS=0"));
    assert_eq!(opened.dump_in_pages(2), opened.dump());
}
