//! The records of the modules that are read, as they stand in their regions.

use super::header::Module;
use super::layouts::Layout;
use super::region::Region;
use crate::numbers::text_until_nul;

const HOST_BYTES: usize = 64;

pub(super) enum Content {
    Counters(Layout),
    Segments(SegmentForm),
    HeatMap,
    /// One of the above in a version that is not known.
    Unreadable,
    Other,
}

impl Module {
    pub fn content(&self) -> Content {
        let segments = |bytes, has_offsets| Content::Segments(SegmentForm { bytes, has_offsets });
        match (self.name.as_str(), self.version) {
            _ if self.extent.len == 0 => Content::Other,
            ("DXT_MPIIO", 1) => segments(32, false),
            ("DXT_POSIX", 1) | ("DXT_MPIIO", 2) => segments(32, true),
            ("DXT_POSIX", 2) | ("DXT_MPIIO", 3) => segments(40, true),
            ("HEATMAP", 1) => Content::HeatMap,
            ("DXT_POSIX" | "DXT_MPIIO" | "HEATMAP", _) => Content::Unreadable,
            (name, _) if Layout::new(name, 1).is_none() => Content::Other,
            (name, version) => Layout::new(name, version).map_or(Content::Unreadable, Content::Counters),
        }
    }
}

/// The name of the interface that a module or a heat map is about.
pub(super) fn interface(name: &str) -> &str {
    match name.trim_start_matches("DXT_").trim_start_matches("heatmap:") {
        "MPIIO" => "MPI-IO",
        "H5F" | "H5D" => "HDF5",
        other => other,
    }
}

pub(super) struct Counters<'a> {
    pub id: u64,
    /// -1 for the sum over all ranks.
    pub rank: i64,
    pub layout: &'a Layout,
    pub words: Vec<i64>,
}

impl<'a> Counters<'a> {
    pub fn next(region: &mut Region, layout: &'a Layout) -> Option<Counters<'a>> {
        let mut numbers = region.start(16 + 8 * layout.words)?;
        let (id, rank) = (numbers.i64()? as u64, numbers.i64()?);
        Some(Counters { id, rank, layout, words: std::iter::from_fn(|| numbers.i64()).collect() })
    }

    /// Empty if the module has no such counter.
    pub fn get(&self, name: &str) -> &[i64] {
        self.layout.fields.get(name).map_or(&[], |range| &self.words[range.clone()])
    }
}

#[derive(Clone, Copy)]
pub(super) struct SegmentForm {
    bytes: usize,
    has_offsets: bool,
}

/// What precedes the segments of one rank in one file: first all writes, then all reads.
pub(super) struct SegmentList {
    pub id: u64,
    pub rank: u32,
    pub host: String,
    pub writes: u64,
    pub reads: u64,
}

impl SegmentList {
    pub fn next(region: &mut Region) -> Option<SegmentList> {
        let mut numbers = region.start(40 + HOST_BYTES)?;
        let (id, rank, _is_shared) = (numbers.i64()? as u64, numbers.i64()?, numbers.i64()?);
        let host = text_until_nul(numbers.take(HOST_BYTES)?);
        match (rank.try_into(), numbers.i64()?.try_into(), numbers.i64()?.try_into()) {
            (Ok(rank), Ok(writes), Ok(reads)) => Some(SegmentList { id, rank, host, writes, reads }),
            _ => region.damaged(),
        }
    }
}

pub(super) struct Segment {
    pub offset: Option<u64>,
    pub length: i64,
    pub start_s: f64,
    pub end_s: f64,
    pub thread: Option<i64>,
}

impl Segment {
    #[inline]
    pub fn next(region: &mut Region, form: SegmentForm) -> Option<Segment> {
        let mut numbers = region.next(form.bytes)?;
        let offset = numbers.i64()?.try_into().ok().filter(|_| form.has_offsets);
        Some(Segment {
            offset,
            length: numbers.i64()?,
            start_s: numbers.f64()?,
            end_s: numbers.f64()?,
            thread: numbers.i64(),
        })
    }
}

pub(super) struct HeatMap {
    pub id: u64,
    pub rank: i64,
    pub bin_width_s: f64,
    pub written: Vec<i64>,
    pub read: Vec<i64>,
}

impl HeatMap {
    pub fn next(region: &mut Region) -> Option<HeatMap> {
        let mut numbers = region.start(48)?;
        let (id, rank, bin_width_s, bins) = (numbers.i64()? as u64, numbers.i64()?, numbers.f64()?, numbers.i64()?);
        let mut list = || (0..bins).map(|_| region.next(8)?.i64()).collect::<Option<Vec<i64>>>();
        Some(HeatMap { id, rank, bin_width_s, written: list()?, read: list()? })
    }
}
