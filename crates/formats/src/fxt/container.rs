//! FxT's file layout: a header of nested blocks, and then one block of events.

use serde::{Deserialize, Serialize};
use tracedrop_model::NoticeKind;
use tracedrop_source::{Entry, Input, Storage};

use crate::plan::notice_for;
use crate::{Error, Result};

const ARCHITECTURE_BYTES: usize = 4;
const BLOCK_HEAD_BYTES: usize = 16;
const HEADER_BLOCK: u64 = 1;
const RUN_BLOCK: u64 = 0x10;
const UNAME_BLOCK: u64 = 0x11;
const KERNEL_EVENT_BLOCKS: [u64; 2] = [0x100, 0x101];
const NARROW_EVENT_BLOCK: u64 = 0x200;
const WIDE_EVENT_BLOCK: u64 = 0x201;
const TIME_BYTES: usize = 8;
/// Small enough to stay in the processor's cache between being read and being parsed.
const SLICE_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Coding {
    is_big_endian: bool,
    word_bytes: usize,
}

impl Coding {
    const USUAL: Coding = Coding { is_big_endian: false, word_bytes: 8 };

    fn of(head: &[u8]) -> Option<Coding> {
        Some(Coding { is_big_endian: u32::from_be_bytes(*head.first_chunk()?) >= 0x1_0000, word_bytes: 8 })
    }

    #[inline(always)]
    fn number(self, bytes: &[u8], at: usize, len: usize) -> Option<u64> {
        let bytes = bytes.get(at..)?.get(..len)?;
        Some(match bytes.try_into() {
            Ok(eight) if !self.is_big_endian => u64::from_le_bytes(eight),
            _ => self.unusual_number(bytes),
        })
    }

    #[cold]
    fn unusual_number(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
    }

    /// The size and the type of the block at `at`.
    fn block(self, bytes: &[u8], at: usize) -> Option<(u64, u64)> {
        Some((self.number(bytes, at, 8)?, self.number(bytes, at + 8, 4)?))
    }

    /// The event at the start of `bytes` and its length, if all of it is there.
    #[inline(always)]
    pub fn event(self, bytes: &[u8]) -> Option<(Event<'_>, usize)> {
        let (word, time) = (self.word_bytes, self.number(bytes, 0, TIME_BYTES)?);
        let (head, start) = (self.number(bytes, TIME_BYTES + word, word)?, TIME_BYTES + 2 * word);
        let end = start + word * (head as u8).saturating_sub(1) as usize;
        // Zeros and noise are no events.
        let code = u32::try_from(head >> 8).ok().filter(|&code| code != 0);
        Some((Event { time, code: code?, parameters: bytes.get(start..end)?, coding: self }, end))
    }

    fn is_noise(self, bytes: &[u8]) -> bool {
        let head = self.number(bytes, TIME_BYTES + self.word_bytes, self.word_bytes);
        head.is_some_and(|head| !(1..=u32::MAX.into()).contains(&(head >> 8)))
    }
}

pub fn is_fxt(head: &[u8]) -> bool {
    let kind_at = |at| Some(Coding::of(head)?.block(head, at)?.1);
    [kind_at(ARCHITECTURE_BYTES), kind_at(ARCHITECTURE_BYTES + BLOCK_HEAD_BYTES)] == [HEADER_BLOCK, RUN_BLOCK].map(Some)
}

/// Where a file's events lie, and how they are written.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct EventBlock {
    pub coding: Coding,
    pub start: u64,
    /// None if they run to the end of the file.
    end: Option<u64>,
}

impl EventBlock {
    pub fn find(file: &Entry, head: &[u8], storage: &dyn Storage) -> Result<EventBlock> {
        let damaged = |fault| Error::Damaged { path: file.name().to_owned(), fault };
        let cut = || damaged("it ends before its first event");
        let coding = Coding::of(head).ok_or_else(cut)?;
        let (header_bytes, _) = coding.block(head, ARCHITECTURE_BYTES).ok_or_else(cut)?;
        let (at, mut block) = (header_bytes.saturating_add(ARCHITECTURE_BYTES as u64), [0; BLOCK_HEAD_BYTES]);
        let len = file.open_at(storage, at)?.fill(&mut block)?;
        let (size, kind) = coding.block(&block, 0).filter(|_| len == BLOCK_HEAD_BYTES).ok_or_else(cut)?;
        let word_bytes = match kind {
            NARROW_EVENT_BLOCK => 4,
            WIDE_EVENT_BLOCK => 8,
            _ if KERNEL_EVENT_BLOCKS.contains(&kind) => {
                let reason = "it is an FxT trace of the kernel, and only those of programs are read".into();
                return Err(Error::Unsupported { path: file.name().to_owned(), reason });
            }
            _ => return Err(damaged("no events follow its header")),
        };
        let end = (size > 0).then(|| at.saturating_add(size));
        Ok(EventBlock { coding: Coding { word_bytes, ..coding }, start: at + BLOCK_HEAD_BYTES as u64, end })
    }
}

/// The host's `uname`. The list of its processes, which follows in the header, is private and never read.
pub fn host(head: &[u8]) -> Option<String> {
    let (coding, mut rest) = (Coding::of(head)?, head.get(ARCHITECTURE_BYTES + BLOCK_HEAD_BYTES..)?);
    loop {
        let (size, kind) = coding.block(rest, 0)?;
        let (block, after) = rest.split_at_checked(size.try_into().ok()?)?;
        let content = block.get(BLOCK_HEAD_BYTES..)?;
        if kind == UNAME_BLOCK {
            let text = String::from_utf8_lossy(content.get(4..)?.get(..coding.number(content, 0, 4)? as usize)?);
            return Some(text.split(['\0', ' ', '\n']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "));
        }
        rest = after;
    }
}

#[derive(Clone, Copy)]
pub struct Event<'a> {
    /// Nanoseconds of the host's own clock.
    pub time: u64,
    pub code: u32,
    parameters: &'a [u8],
    coding: Coding,
}

impl<'a> Event<'a> {
    pub fn words(self) -> usize {
        self.parameters.len() / self.coding.word_bytes
    }

    #[inline(always)]
    pub fn word(self, index: usize) -> Option<u64> {
        self.coding.number(self.parameters, index * self.coding.word_bytes, self.coding.word_bytes)
    }

    #[inline]
    pub fn signed(self, index: usize) -> Option<i64> {
        let unused_bits = 64 - 8 * self.coding.word_bytes;
        Some((self.word(index)? << unused_bits) as i64 >> unused_bits)
    }

    /// The string that starts at word `index`. It ends at a NUL or with the event.
    pub fn string(self, index: usize) -> Option<&'a [u8]> {
        self.parameters.get(index * self.coding.word_bytes..)?.split(|&byte| byte == 0).next()
    }
}

/// A file's events, a slice at a time.
pub struct Events {
    pub input: Input,
    block: EventBlock,
    buffer: Vec<u8>,
    filled: usize,
    taken: usize,
    buffer_offset: u64,
}

impl Events {
    /// An event must start at `offset`.
    pub fn open(file: &Entry, block: EventBlock, offset: u64, storage: &dyn Storage) -> Result<Events> {
        let input = file.open_at(storage, offset)?;
        let buffer = vec![0; input.buffer_size(SLICE_BYTES)];
        Ok(Events { input, block, buffer, filled: 0, taken: 0, buffer_offset: offset })
    }

    /// Reads the next slice, if there is one.
    pub fn refill(&mut self) -> Result<bool> {
        if self.block.coding.is_noise(self.rest()) {
            return Ok(false);
        }
        self.buffer.copy_within(self.taken..self.filled, 0);
        (self.buffer_offset, self.filled, self.taken) = (self.offset(), self.filled - self.taken, 0);
        let in_block = self.block.end.unwrap_or(u64::MAX).saturating_sub(self.buffer_offset);
        let room = in_block.min(self.buffer.len() as u64) as usize;
        let added = self.input.fill(&mut self.buffer[self.filled..room])?;
        self.filled += added;
        Ok(added > 0)
    }

    /// The next event of this slice, and the offset after it.
    #[inline(always)]
    pub fn next_in_slice(&mut self) -> Option<(Event<'_>, u64)> {
        let (bytes, coding) = (&self.buffer[self.taken..self.filled], self.block.coding);
        // The same call, but with a constant that the compiler can fold.
        let is_usual = !coding.is_big_endian && coding.word_bytes == Coding::USUAL.word_bytes;
        let (event, len) = if is_usual { Coding::USUAL.event(bytes) } else { coding.event(bytes) }?;
        self.taken += len;
        Some((event, self.buffer_offset + self.taken as u64))
    }

    /// Where the next event starts.
    pub fn offset(&self) -> u64 {
        self.buffer_offset + self.taken as u64
    }

    /// After the last slice: why the events ended early, if they did.
    pub fn fault(&self) -> Option<NoticeKind> {
        let is_cut = !self.rest().is_empty() || self.block.end.is_some_and(|end| self.offset() < end);
        let is_noise = self.block.coding.is_noise(self.rest());
        let own = if is_noise { Some(NoticeKind::DamagedFile) } else { is_cut.then_some(NoticeKind::CutShort) };
        notice_for(self.input.ending()).or(own)
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.taken..self.filled]
    }
}
