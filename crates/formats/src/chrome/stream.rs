//! Finds the events in a file, a slice at a time, however its lines are broken.

use std::ops::ControlFlow;

use tracedrop_model::NoticeKind;
use tracedrop_source::{Entry, Input, Storage};

use super::json::{Cursor, PADDING};
use super::syntax::Event;
use crate::plan::notice_for;
use crate::{Error, Result};

/// Small enough to stay in the processor's cache between being read and being parsed.
const SLICE_BYTES: usize = 256 << 10;
const EVENT_LIMIT_MIB: usize = 64;
const KEY: &[u8] = b"traceEvents";

/// Walks over all that is not an array of events, which can be much.
#[derive(Default)]
pub struct Surroundings {
    pub depth: usize,
    is_in_text: bool,
    is_escaped: bool,
    /// The start of the latest string.
    text: Vec<u8>,
}

impl Surroundings {
    /// Gives the position after the bracket that opens the events, if that is among these bytes.
    pub fn find_events(&mut self, bytes: &[u8]) -> Option<usize> {
        let opens = |&byte: &u8| {
            let is_escaped = std::mem::take(&mut self.is_escaped);
            match (self.is_in_text, byte) {
                (true, b'"') if !is_escaped => self.is_in_text = false,
                (true, _) => {
                    self.is_escaped = byte == b'\\' && !is_escaped;
                    self.text.extend((self.text.len() <= KEY.len()).then_some(byte));
                }
                (_, b'"') => {
                    self.is_in_text = true;
                    self.text.clear();
                }
                (_, b'[') if self.depth == 0 || self.depth == 1 && self.text == KEY => return true,
                (_, b'{' | b'[') => self.depth += 1,
                (_, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            false
        };
        bytes.iter().position(opens).map(|at| at + 1)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Outside,
    AmongEvents,
    /// After a malformed event, until the next good one.
    Lost,
}

pub enum Found<'a, 'e> {
    /// With its text, and the offset after that.
    Event(&'e Event<'a>, &'a [u8], u64),
    Malformed(u64),
}

pub struct Stream {
    pub input: Input,
    surroundings: Surroundings,
    state: State,
    /// It starts with `kept` bytes of an event whose end is still to be read.
    buffer: Vec<u8>,
    kept: usize,
    /// That of the buffer.
    pub offset: u64,
}

impl Stream {
    /// `offset` is 0, or the end of an event.
    pub fn open(file: &Entry, offset: u64, storage: &dyn Storage) -> Result<Stream> {
        let input = file.open_at(storage, offset)?;
        Ok(Stream {
            buffer: vec![0; input.buffer_size(SLICE_BYTES) + PADDING],
            input,
            surroundings: Surroundings { depth: (offset > 0).into(), ..Surroundings::default() },
            state: if offset == 0 { State::Outside } else { State::AmongEvents },
            kept: 0,
            offset,
        })
    }

    /// Tells of the events in the next slice, unless `visit` breaks off. None at the end of the file.
    #[inline(always)]
    pub fn read_slice(&mut self, mut visit: impl FnMut(Found) -> ControlFlow<()>) -> Result<Option<ControlFlow<()>>> {
        let Some(filled) = self.fill()? else { return Ok(None) };
        let text = &self.buffer[..filled + PADDING];
        let (mut cursor, position) = (Cursor { rest: text }, |cursor: Cursor| text.len() - cursor.rest.len());
        let used = loop {
            let start = position(cursor);
            match (self.state, cursor.rest[0]) {
                _ if start >= filled => break filled,
                (State::Outside, _) => {
                    let Some(len) = self.surroundings.find_events(&text[start..filled]) else { break filled };
                    (self.state, cursor.rest) = (State::AmongEvents, &cursor.rest[len..]);
                }
                (_, b'{') => match Event::parse(&mut cursor) {
                    Some(event) if event.phase.is_empty() => {}
                    Some(event) => {
                        let end = position(cursor);
                        self.state = State::AmongEvents;
                        if visit(Found::Event(&event, &text[start..end], self.offset + end as u64)).is_break() {
                            return Ok(Some(ControlFlow::Break(())));
                        }
                        cursor.rest = cursor.rest.strip_prefix(b",\n").unwrap_or(cursor.rest);
                    }
                    None if position(cursor) >= filled => break start,
                    None => {
                        // What was parsed may have run into the next event.
                        cursor.rest = &text[start + 1..];
                        if std::mem::replace(&mut self.state, State::Lost) != State::Lost {
                            _ = visit(Found::Malformed(self.offset + start as u64));
                        }
                    }
                },
                (State::Lost, _) | (_, b',' | b' ' | b'\n' | b'\r' | b'\t') => cursor.rest = &cursor.rest[1..],
                (_, b']') => (self.state, cursor.rest) = (State::Outside, &cursor.rest[1..]),
                _ => {
                    self.state = State::Lost;
                    _ = visit(Found::Malformed(self.offset + start as u64));
                }
            }
        };
        self.buffer.copy_within(used..filled, 0);
        (self.kept, self.offset) = (filled - used, self.offset + used as u64);
        Ok(Some(ControlFlow::Continue(())))
    }

    /// Gives the length of the buffer's content, if that has grown.
    fn fill(&mut self) -> Result<Option<usize>> {
        if self.kept + PADDING == self.buffer.len() {
            if self.kept >= EVENT_LIMIT_MIB << 20 {
                let reason = format!("it has an event of more than {EVENT_LIMIT_MIB} MiB, so it is probably damaged");
                return Err(Error::Unsupported { path: self.input.path().to_owned(), reason });
            }
            self.buffer.resize(2 * self.kept + PADDING, 0);
        }
        let room = self.buffer.len() - PADDING;
        let filled = self.kept + self.input.fill(&mut self.buffer[self.kept..room])?;
        self.buffer[filled..][..PADDING].fill(0);
        Ok((filled > self.kept).then_some(filled))
    }

    /// After the last slice. The format allows a bare array to lack its end, but not one in an object.
    pub fn fault(&self) -> Option<NoticeKind> {
        let is_cut = self.kept > 0 || self.state == State::AmongEvents && self.surroundings.depth > 0;
        notice_for(self.input.ending()).or(is_cut.then_some(NoticeKind::CutShort))
    }
}
