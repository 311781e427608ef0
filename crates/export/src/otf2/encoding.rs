//! OTF2's numbers, records and chunks, in little-endian order.

use std::io;

use crate::out::{Out, Spelled, append_start, put};

pub const MAGIC: &[u8] = &[3, 0x42];
pub const END_OF_FILE: &[u8] = &[2, 1];
/// The bounds of the library.
pub const SMALLEST_CHUNK_BYTES: usize = 256 << 10;
pub const LARGEST_CHUNK_BYTES: usize = 16 << 20;
/// A chunk's header and end marks, with some to spare.
pub const FRAME_BYTES: usize = 64;
pub const UNDEFINED: u32 = u32::MAX;

/// A compressed number: how many bytes it has, and those.
pub struct C64(pub u64);

impl Spelled for C64 {
    #[inline(always)]
    fn spell(self, bytes: &mut Vec<u8>) {
        let len = if self.0 == u64::MAX { 0 } else { 8 - self.0.leading_zeros() as usize / 8 };
        bytes.push(if self.0 == u64::MAX { 0xff } else { len as u8 });
        append_start(bytes, self.0.to_le_bytes(), len);
    }
}

#[derive(Clone, Copy)]
pub struct C32(pub u32);

impl C32 {
    pub fn of(index: usize) -> C32 {
        C32(index as u32)
    }
}

impl Spelled for C32 {
    #[inline(always)]
    fn spell(self, bytes: &mut Vec<u8>) {
        C64(if self.0 == UNDEFINED { u64::MAX } else { self.0.into() }).spell(bytes);
    }
}

pub struct Text<'a>(pub &'a str);

impl Spelled for Text<'_> {
    fn spell(self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(self.0.as_bytes());
        bytes.push(0);
    }
}

/// Appends a record with an id, a length and these fields to whatever has `bytes`.
macro_rules! record {
    ($out:expr, $id:expr $(, $field:expr)* $(,)?) => {{
        let start = $out.bytes.len();
        $crate::out::put!($out, &[$id, 0] $(, $field)*);
        $crate::otf2::encoding::set_length(&mut $out.bytes, start);
    }};
}
pub(crate) use record;

#[inline]
pub fn set_length(bytes: &mut Vec<u8>, record_start: usize) {
    let (at, len) = (record_start + 1, bytes.len() - record_start - 2);
    bytes[at] = len.min(0xff) as u8;
    if len >= 0xff {
        bytes.splice(at + 1..at + 1, (len as u64).to_le_bytes());
    }
}

/// Keeps the current chunk of a file in the buffer, since its header gives the number of its last event.
pub struct Chunks {
    chunk_bytes: usize,
    pub events: u64,
}

impl Chunks {
    /// The buffer must be empty.
    pub fn new(chunk_bytes: usize, out: &mut Out) -> Chunks {
        let chunks = Chunks { chunk_bytes, events: 0 };
        chunks.start(out);
        chunks
    }

    /// Starts a new chunk unless `len` more bytes fit, and says whether it did.
    #[inline(always)]
    pub fn make_room(&self, len: usize, out: &mut Out) -> io::Result<bool> {
        if out.bytes.len() + len + END_OF_FILE.len() <= self.chunk_bytes {
            return Ok(false);
        }
        self.complete_header(out);
        out.bytes.resize(self.chunk_bytes, 0);
        out.flush()?;
        self.start(out);
        Ok(true)
    }

    pub fn finish(self, out: &mut Out) {
        self.complete_header(out);
        put!(out, END_OF_FILE);
    }

    fn start(&self, out: &mut Out) {
        put!(out, MAGIC, &(self.events + 1).to_le_bytes(), &[0; 8]);
    }

    fn complete_header(&self, out: &mut Out) {
        out.bytes[MAGIC.len() + 8..][..8].copy_from_slice(&self.events.to_le_bytes());
    }
}
