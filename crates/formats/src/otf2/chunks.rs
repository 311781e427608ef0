//! A definition or event file as a run of chunks, and a chunk as a run of items.

use tracedrop_model::{NoticeKind, Place};
use tracedrop_source::{Entry, Input, Storage};

use super::cursor::Cursor;
use super::layouts::{ENTER, LEAVE, event_layout};
use crate::Result;
use crate::plan::notice_for;

const END_OF_CHUNK: u8 = 0;
const END_OF_FILE: u8 = 2;
const TIME: u8 = 5;
const ATTRIBUTES: u8 = 6;

pub enum Item<'a> {
    Time(u64),
    /// They belong to the next event.
    Attributes(Cursor<'a>),
    Record(u8, Cursor<'a>),
}

/// Why a chunk has no further item.
#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    EndOfChunk,
    EndOfFile,
    Broken,
}

#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    cursor: Cursor<'a>,
    /// Where in the file the chunk ends.
    end_offset: u64,
}

impl<'a> Chunk<'a> {
    /// Where in the file the next item starts.
    pub fn offset(&self) -> u64 {
        self.end_offset - self.cursor.bytes.len() as u64
    }

    /// Takes the next item if it is a time that `is_wanted`. The chunk must be little-endian.
    #[inline(always)]
    pub fn time_if(&mut self, is_wanted: impl FnOnce(u64) -> bool) -> Option<u64> {
        let (&[TIME, ref ticks @ ..], rest) = self.cursor.bytes.split_first_chunk::<9>()? else { return None };
        let ticks = Some(u64::from_le_bytes(*ticks)).filter(|&ticks| is_wanted(ticks))?;
        self.cursor.bytes = rest;
        Some(ticks)
    }

    /// Takes the next item if it enters or leaves a region that `look_up` knows, and says whether it enters. The chunk
    /// must be little-endian.
    #[inline(always)]
    pub fn enter_or_leave<T>(&mut self, look_up: impl FnOnce(u32) -> Option<T>) -> Option<(bool, T)> {
        const MASKS: [u32; 5] = [0, 0xff, 0xffff, 0xff_ffff, 0xffff_ffff];
        let &[id @ ENTER..=LEAVE, len @ 0..=4, ref region @ ..] = self.cursor.bytes.first_chunk::<6>()? else {
            return None;
        };
        let region = look_up(u32::from_le_bytes(*region) & MASKS[usize::from(len)])?;
        self.cursor.bytes = &self.cursor.bytes[2 + usize::from(len)..];
        Some((id == ENTER, region))
    }

    pub fn is_little_endian(&self) -> bool {
        !self.cursor.is_big_endian
    }

    #[inline(always)]
    pub fn next_event_item(&mut self) -> std::result::Result<Item<'a>, Stop> {
        self.next_item(|id, cursor| match id {
            TIME => cursor.u64().map(Item::Time),
            ATTRIBUTES => cursor.record().map(Item::Attributes),
            _ if event_layout(id).is_some_and(|layout| layout.is_bare) => Some(Item::Record(id, cursor.bare_record()?)),
            _ => Some(Item::Record(id, cursor.record()?)),
        })
    }

    pub fn next_definition(&mut self) -> std::result::Result<(u8, Cursor<'a>), Stop> {
        self.next_item(|id, cursor| Some((id, cursor.record()?)))
    }

    #[inline(always)]
    fn next_item<T>(&mut self, body: impl FnOnce(u8, &mut Cursor<'a>) -> Option<T>) -> std::result::Result<T, Stop> {
        let mut cursor = self.cursor;
        let item = match cursor.u8() {
            None | Some(END_OF_CHUNK) => Err(Stop::EndOfChunk),
            Some(END_OF_FILE) => Err(Stop::EndOfFile),
            Some(id) => body(id, &mut cursor).ok_or(Stop::Broken),
        }?;
        self.cursor = cursor;
        Ok(item)
    }
}

pub struct Chunks<'a> {
    entry: &'a Entry,
    pub input: Input,
    buffer: Vec<u8>,
    next_offset: u64,
    is_at_end: bool,
    /// How the latest chunk stopped, and where.
    stop: (Stop, u64),
}

impl<'a> Chunks<'a> {
    /// Starts with the chunk that holds `offset`.
    pub fn open(entry: &'a Entry, chunk_bytes: usize, offset: u64, storage: &dyn Storage) -> Result<Chunks<'a>> {
        let next_offset = offset - offset % chunk_bytes as u64;
        let input = entry.open_at(storage, next_offset)?;
        let buffer = vec![0; input.buffer_size(chunk_bytes)];
        Ok(Chunks { entry, input, buffer, next_offset, is_at_end: false, stop: (Stop::EndOfChunk, next_offset) })
    }

    /// Gives the next chunk to `read`, which takes items until it stops. Returns whether another may follow.
    pub fn read_next(&mut self, read: impl FnOnce(&mut Chunk) -> Stop) -> Result<bool> {
        let len = self.input.fill(&mut self.buffer)?;
        self.is_at_end = len < self.buffer.len();
        let cursor = Cursor::after_magic(&self.buffer[..len]).and_then(|mut cursor| {
            let (_first_event, _last_event) = (cursor.u64()?, cursor.u64()?);
            Some(cursor)
        });
        self.stop = cursor.map_or((Stop::Broken, self.next_offset), |cursor| {
            let mut chunk = Chunk { cursor, end_offset: self.next_offset + len as u64 };
            (read(&mut chunk), chunk.offset())
        });
        self.next_offset += len as u64;
        Ok(self.stop.0 == Stop::EndOfChunk && !self.is_at_end)
    }

    /// After the last chunk: what is wrong with the file, if anything.
    pub fn fault(&self) -> Option<(NoticeKind, Place)> {
        /// A record that breaks further from the end than this was not cut.
        const USUAL_RECORD_BYTES: u64 = 4096;
        let (stop, offset) = self.stop;
        let kind = notice_for(self.input.ending()).or(match stop {
            Stop::EndOfFile => None,
            _ if self.is_at_end && self.next_offset - offset < USUAL_RECORD_BYTES => Some(NoticeKind::CutShort),
            _ => Some(NoticeKind::DamagedFile),
        })?;
        Some((kind, Place::offset(self.entry.name(), offset)))
    }

    /// Reads a whole definition file.
    pub fn for_each_definition(mut self, mut take: impl FnMut(u8, Cursor) -> Option<()>) -> Result<Self> {
        while self.read_next(|chunk| {
            loop {
                match chunk.next_definition().map(|(id, body)| take(id, body)) {
                    Ok(Some(())) => {}
                    Ok(None) => return Stop::Broken,
                    Err(stop) => return stop,
                }
            }
        })? {}
        Ok(self)
    }
}
