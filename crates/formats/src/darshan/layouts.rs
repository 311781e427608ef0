//! The counters of each module, in the order of the file. `NAME:n` is a list of n.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

const RANKS: &str = "FASTEST_RANK FASTEST_RANK_BYTES SLOWEST_RANK SLOWEST_RANK_BYTES";
const SIZES: &str = "MAX_READ_TIME_SIZE MAX_WRITE_TIME_SIZE SIZE_READ:10 SIZE_WRITE:10";
const RANK_TIMES: &str = "F_FASTEST_RANK_TIME F_SLOWEST_RANK_TIME F_VARIANCE_RANK_TIME F_VARIANCE_RANK_BYTES";
const TIMES: &str = "F_OPEN_START_TIMESTAMP F_READ_START_TIMESTAMP F_WRITE_START_TIMESTAMP F_CLOSE_START_TIMESTAMP \
    F_OPEN_END_TIMESTAMP F_READ_END_TIMESTAMP F_WRITE_END_TIMESTAMP F_CLOSE_END_TIMESTAMP \
    F_READ_TIME F_WRITE_TIME F_META_TIME F_MAX_READ_TIME F_MAX_WRITE_TIME";

const POSIX: &[&str] = &[
    "OPENS FILENOS DUPS READS WRITES SEEKS STATS MMAPS FOPENS FREADS FWRITES FSEEKS FSYNCS FDSYNCS RENAME_SOURCES \
     RENAME_TARGETS RENAMED_FROM MODE BYTES_READ BYTES_WRITTEN MAX_BYTE_READ MAX_BYTE_WRITTEN CONSEC_READS \
     CONSEC_WRITES SEQ_READS SEQ_WRITES RW_SWITCHES MEM_NOT_ALIGNED MEM_ALIGNMENT FILE_NOT_ALIGNED FILE_ALIGNMENT",
    SIZES,
    "STRIDE_STRIDE:4 STRIDE_COUNT:4 ACCESS_ACCESS:4 ACCESS_COUNT:4",
    RANKS,
    TIMES,
    RANK_TIMES,
];
const MPI_IO: &[&str] = &[
    "INDEP_OPENS COLL_OPENS INDEP_READS INDEP_WRITES COLL_READS COLL_WRITES SPLIT_READS SPLIT_WRITES NB_READS \
     NB_WRITES SYNCS HINTS VIEWS MODE BYTES_READ BYTES_WRITTEN RW_SWITCHES",
    SIZES,
    "ACCESS_ACCESS:4 ACCESS_COUNT:4",
    RANKS,
    TIMES,
    RANK_TIMES,
];
const STDIO: &[&str] = &[
    "OPENS FDOPENS READS WRITES SEEKS FLUSHES BYTES_WRITTEN BYTES_READ MAX_BYTE_READ MAX_BYTE_WRITTEN",
    RANKS,
    "F_META_TIME F_WRITE_TIME F_READ_TIME F_OPEN_START_TIMESTAMP F_CLOSE_START_TIMESTAMP F_WRITE_START_TIMESTAMP \
     F_READ_START_TIMESTAMP F_OPEN_END_TIMESTAMP F_CLOSE_END_TIMESTAMP F_WRITE_END_TIMESTAMP F_READ_END_TIMESTAMP",
    RANK_TIMES,
];
const H5F: &[&str] = &["OPENS FLUSHES USE_MPIIO F_OPEN_START_TIMESTAMP F_CLOSE_START_TIMESTAMP F_OPEN_END_TIMESTAMP \
     F_CLOSE_END_TIMESTAMP F_META_TIME"];
const H5D: &[&str] = &[
    "FILE_ID OPENS READS WRITES FLUSHES BYTES_READ BYTES_WRITTEN RW_SWITCHES REGULAR_HYPERSLAB_SELECTS \
     IRREGULAR_HYPERSLAB_SELECTS POINT_SELECTS",
    SIZES,
    "ACCESS1:11 ACCESS2:11 ACCESS3:11 ACCESS4:11 ACCESS_COUNT:4 DATASPACE_NDIMS DATASPACE_NPOINTS DATATYPE_SIZE \
     CHUNK_SIZE:5 USE_MPIIO_COLLECTIVE USE_DEPRECATED",
    RANKS,
    TIMES,
    RANK_TIMES,
];

const STDIO_IN_POSIX: &str = "FOPENS FREADS FWRITES FSEEKS";
const DUPS_AND_RENAMES: &str = "FILENOS DUPS RENAME_SOURCES RENAME_TARGETS RENAMED_FROM";
const INNER_TIMES: &str = "F_CLOSE_START_TIMESTAMP F_OPEN_END_TIMESTAMP";

/// Where each counter lies among the eight-byte words that follow a record's id and rank.
pub(super) struct Layout {
    pub fields: IndexMap<&'static str, std::ops::Range<usize>, FxBuildHasher>,
    pub words: usize,
}

impl Layout {
    pub fn new(module: &str, version: u32) -> Option<Layout> {
        let (all, lacking): (_, &[&str]) = match (module, version) {
            ("POSIX", 4) => (POSIX, &[STDIO_IN_POSIX]),
            ("POSIX", 3) => (POSIX, &[STDIO_IN_POSIX, DUPS_AND_RENAMES]),
            ("POSIX", 2) => (POSIX, &[STDIO_IN_POSIX, DUPS_AND_RENAMES, INNER_TIMES]),
            ("POSIX", 1) => (POSIX, &[DUPS_AND_RENAMES, INNER_TIMES]),
            ("MPI-IO", 3) => (MPI_IO, &[]),
            ("MPI-IO", 1 | 2) => (MPI_IO, &[INNER_TIMES]),
            ("STDIO", 2) => (STDIO, &[]),
            ("STDIO", 1) => (STDIO, &["FDOPENS"]),
            ("H5F", 3) => (H5F, &[]),
            ("H5F", 2) => (H5F, &["FLUSHES USE_MPIIO F_META_TIME"]),
            ("H5F", 1) => (H5F, &["FLUSHES USE_MPIIO F_META_TIME", INNER_TIMES]),
            ("H5D", 2) => (H5D, &[]),
            ("H5D", 1) => (H5D, &["FILE_ID"]),
            _ => return None,
        };
        let words_of = |lists: &'static [&'static str]| lists.iter().flat_map(|list| list.split_whitespace());
        let mut layout = Layout { fields: IndexMap::default(), words: 0 };
        for field in words_of(all).filter(|&field| words_of(lacking).all(|lacked| lacked != field)) {
            let (name, len) =
                field.split_once(':').map_or(Some((field, 1)), |(name, len)| Some((name, len.parse().ok()?)))?;
            layout.fields.insert(name, layout.words..layout.words + len);
            layout.words += len;
        }
        Some(layout)
    }
}

pub(super) fn is_float(field: &str) -> bool {
    field.starts_with("F_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_has_the_size_that_darshan_writes() {
        let sizes: [(&str, &[usize]); 5] = [
            ("POSIX", &[680, 648, 664, 704]),
            ("MPI-IO", &[544, 544, 560]),
            ("STDIO", &[240, 248]),
            ("H5F", &[40, 56, 80]),
            ("H5D", &[904, 912]),
        ];
        for (module, expected) in sizes {
            let bytes = (1..).map_while(|version| Layout::new(module, version)).map(|layout| 16 + 8 * layout.words);
            assert_eq!(bytes.collect::<Vec<_>>(), expected, "{module}");
        }
    }
}
