//! Bytes: the files of a drop, the members of archives, and their compression.

mod archive;
mod budget;
mod compression;
mod entry;
mod file_set;
mod input;
mod lines;
mod read_at;
mod shelf;
mod storage;

pub use archive::{Archive, Members};
pub use budget::{Budget, ScratchFile};
pub use entry::{Codec, Entry};
pub use file_set::FileSet;
pub use input::{Ending, Input};
pub use lines::Lines;
pub use read_at::{ReadAt, Reads};
pub use shelf::{Shelf, Shelved};
pub use storage::{Memory, ReadSeek, SourceId, Storage};

/// The first bytes of a packed file.
pub const PACKED_MAGIC: &[u8] = b"\x89TDROP\r\n";

/// Why bytes could not be had.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Cannot read {path}: {cause}.")]
    Read { path: String, cause: std::io::Error },
    #[error("Cannot unpack {path}: {cause}. Copy it again, or unpack it yourself and open the folder.")]
    Unpack { path: String, cause: String },
    #[error("{path} has a line longer than {limit_mib} MiB, so it is damaged or no trace file. Copy the trace again.")]
    LineTooLong { path: String, limit_mib: usize },
}

pub type Result<T> = std::result::Result<T, Error>;
