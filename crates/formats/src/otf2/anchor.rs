use tracedrop_source::{Entry, Storage};

use super::cursor::Cursor;
use crate::{Error, Result};

const SIGNATURE: &[u8] = b"OTF2\0";
const ANCHOR_BYTES_READ: usize = 1 << 20;
/// The library writes chunks of 256 KiB to 16 MiB.
const CHUNK_BYTES: std::ops::RangeInclusive<u64> = 64..=64 << 20;

/// The file that a user opens.
pub struct Anchor {
    pub event_chunk_bytes: usize,
    pub definition_chunk_bytes: usize,
    pub about: Vec<(String, String)>,
}

pub fn is_anchor(head: &[u8]) -> bool {
    Cursor::after_magic(head).is_some_and(|cursor| cursor.bytes.starts_with(SIGNATURE))
}

pub fn read(entry: &Entry, storage: &dyn Storage) -> Result<Anchor> {
    let mut input = entry.open(storage)?;
    let mut bytes = vec![0; input.buffer_size(ANCHOR_BYTES_READ)];
    let len = input.fill(&mut bytes)?;
    let path = entry.name().to_owned();
    match Cursor::after_magic(&bytes[..len]).and_then(parse) {
        Some(Ok(anchor)) => Ok(anchor),
        Some(Err(reason)) => Err(Error::Unsupported { path, reason: reason.to_owned() }),
        None => Err(Error::Damaged { path, fault: "its header is incomplete or makes no sense" }),
    }
}

fn parse(mut cursor: Cursor) -> Option<std::result::Result<Anchor, &'static str>> {
    cursor.bytes = cursor.bytes.strip_prefix(SIGNATURE)?;
    let (layout, trace_format) = (cursor.u8().filter(|&layout| layout > 0)?, cursor.u8()?);
    let version = format!("{}.{}.{}", cursor.u8()?, cursor.u8()?, cursor.u8()?);
    let mut chunk_bytes = || cursor.u64().filter(|bytes| CHUNK_BYTES.contains(bytes)).map(|bytes| bytes as usize);
    let (event_chunk_bytes, definition_chunk_bytes) = (chunk_bytes()?, chunk_bytes()?);
    match (trace_format, cursor.u8()?, cursor.u8()?) {
        (3.., ..) => return Some(Err("it is in a newer version of OTF2 than tracedrop knows")),
        (_, 2, _) => return Some(Err("its events are in a SION container; record with SCOREP_TRACING_USE_SION=false")),
        (_, 0 | 3.., _) => return Some(Err("it was written without event files; record with the POSIX substrate")),
        (_, _, 2..) => return Some(Err("its chunks are compressed; record without OTF2's compression")),
        _ => {}
    }
    let mut about = vec![("OTF2 version".to_owned(), version)];
    // The rest only describes the trace, which is as good without it.
    let _ = describe(cursor, layout, &mut about);
    about.retain(|(_, text)| !text.is_empty());
    Some(Ok(Anchor { event_chunk_bytes, definition_chunk_bytes, about }))
}

fn describe(mut cursor: Cursor, layout: u8, about: &mut Vec<(String, String)>) -> Option<()> {
    let (_locations, _definitions) = (cursor.u64()?, cursor.u64()?);
    for label in ["Machine", "Creator", "Description"] {
        about.push((label.to_owned(), cursor.text()?));
    }
    for _ in 0..if layout >= 2 { cursor.unsigned(4)? } else { 0 } {
        about.push((cursor.text()?, cursor.text()?));
    }
    Some(())
}
