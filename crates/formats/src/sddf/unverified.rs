//! The names and codes that no real file has confirmed. A file that shows otherwise is put right here.

use tracedrop_model::IoKind;

use super::packets::Scalar;

/// Pablo's I/O records. Of these names, only the two of opens are confirmed.
pub const IO_RECORDS: [(&str, IoKind); 7] = [
    ("Open", IoKind::Open),
    ("Global Open", IoKind::Open),
    ("Close", IoKind::Close),
    ("Read", IoKind::Read),
    ("Write", IoKind::Write),
    ("Seek", IoKind::Seek),
    ("Flush", IoKind::Flush),
];

// Their fields.
pub const FILE_ID: &str = "File ID";
pub const FILE_NAME: &str = "Filename";
pub const BYTES: &str = "Number Bytes";
pub const OFFSET: &str = "Offset";
pub const WHENCE: &str = "Whence";

/// By their code in a binary descriptor. That of `long` is a guess.
pub const TYPE_CODES: [Scalar; 5] = [Scalar::Char, Scalar::Int, Scalar::Float, Scalar::Double, Scalar::Long];

/// The position of the field in TAU's records that is 1 on entry and -1 on exit.
pub const TAU_DIRECTION: usize = 3;
