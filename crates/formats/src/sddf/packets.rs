//! The packets of one file, in either form.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tracedrop_model::NoticeKind;
use tracedrop_source::{Entry, Input, Storage};

use super::binary::{self, Encoding};
use super::dialects::Dialect;
use super::text;
use crate::plan::notice_for;
use crate::{Bookmark, Error, Result, Value};

const SLICE_BYTES: usize = 256 << 10;
const LARGEST_PACKET: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Char,
    Int,
    Long,
    Float,
    Double,
}

pub struct Field {
    pub name: String,
    pub scalar: Scalar,
    pub dimensions: usize,
}

pub struct Descriptor {
    pub name: String,
    pub fields: Vec<Field>,
    pub dialect: Dialect,
}

impl Descriptor {
    pub fn new(name: String, fields: Vec<Field>) -> Descriptor {
        Descriptor { name, dialect: Dialect::of(&fields), fields }
    }
}

/// Text refers to them by name, the binary form by tag.
#[derive(Default)]
pub struct Descriptors {
    pub by_name: FxHashMap<Vec<u8>, Rc<Descriptor>>,
    pub by_tag: FxHashMap<i64, Rc<Descriptor>>,
}

/// A record. An array of several dimensions is one flat list.
pub struct Data {
    pub descriptor: Rc<Descriptor>,
    pub values: Vec<Value>,
}

impl Data {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(self.descriptor.fields.iter().position(|field| field.name == name)?)
    }

    pub fn integer(&self, name: &str) -> Option<i64> {
        self.get(name)?.number().map(|number| number as i64)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Value::Text(text) = self.get(name)? { Some(text) } else { None }
    }
}

pub enum Item {
    Attributes(Vec<(String, String)>),
    Data(Data),
    /// A descriptor, which is now known.
    Declaration,
    /// A command, or white space.
    Skipped,
    Fault(NoticeKind),
}

/// What the start of some bytes turned out to be.
pub enum Parsed {
    /// With the bytes that it took.
    Item(Item, usize),
    Incomplete,
    /// There is no telling where the next packet starts.
    Lost,
}

pub struct Packets {
    pub input: Input,
    /// None for text.
    encoding: Option<Encoding>,
    descriptors: Descriptors,
    buffer: Vec<u8>,
    used: usize,
    is_all_read: bool,
    has_ended: bool,
    /// Where the next packet starts, and where the last descriptor ended.
    pub place: Bookmark,
    /// Of the last packet, in text. It counts from 1.
    pub line: Option<u64>,
}

impl Packets {
    pub fn open(file: &Entry, storage: &dyn Storage) -> Result<Packets> {
        let head = file.head(storage)?;
        let refuse = |reason: &str| Error::Unsupported { path: file.name().into(), reason: reason.into() };
        let encoding = head.starts_with(binary::MAGIC).then(|| Encoding::new(&head).map_err(refuse)).transpose()?;
        let offset = encoding.map_or_else(|| text::header_len(&head), |encoding| encoding.header_len) as u64;
        Ok(Packets {
            input: file.open_at(storage, offset)?,
            encoding,
            descriptors: Descriptors::default(),
            buffer: Vec::new(),
            used: 0,
            is_all_read: false,
            has_ended: false,
            place: Bookmark { offset, ..Bookmark::default() },
            line: encoding.is_none().then_some(1),
        })
    }

    /// Reads the descriptors that precede `from`, and goes on there.
    pub fn resume(file: &Entry, storage: &dyn Storage, from: Bookmark) -> Result<Packets> {
        let mut packets = Packets::open(file, storage)?;
        while packets.place.offset < from.declarations_end && packets.next()?.is_some() {}
        if from.offset > packets.place.offset {
            let input = file.open_at(storage, from.offset)?;
            packets = Packets { input, buffer: Vec::new(), used: 0, is_all_read: false, place: from, ..packets };
        }
        Ok(packets)
    }

    pub fn next(&mut self) -> Result<Option<Item>> {
        while !self.has_ended {
            let rest = &self.buffer[self.used..];
            let parsed = match self.encoding {
                Some(encoding) => encoding.packet(rest, &mut self.descriptors),
                None => text::packet(rest, self.is_all_read, &mut self.descriptors),
            };
            let fault = match parsed {
                Parsed::Item(item, len) => {
                    self.line = self.line.map(|line| line + memchr::memchr_iter(b'\n', &rest[..len]).count() as u64);
                    (self.used, self.place.offset) = (self.used + len, self.place.offset + len as u64);
                    match item {
                        Item::Declaration => self.place.declarations_end = self.place.offset,
                        Item::Skipped => {}
                        item => return Ok(Some(item)),
                    }
                    continue;
                }
                Parsed::Incomplete if self.is_all_read => {
                    notice_for(self.input.ending()).or((!rest.is_empty()).then_some(NoticeKind::CutShort))
                }
                Parsed::Incomplete if rest.len() < LARGEST_PACKET => {
                    self.read_on()?;
                    continue;
                }
                Parsed::Incomplete | Parsed::Lost => Some(NoticeKind::DamagedFile),
            };
            self.has_ended = true;
            return Ok(fault.map(Item::Fault));
        }
        Ok(None)
    }

    fn read_on(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.used));
        let kept = self.buffer.len();
        let wanted = self.input.buffer_size(SLICE_BYTES).max(kept);
        self.buffer.resize(kept + wanted, 0);
        let len = self.input.fill(&mut self.buffer[kept..])?;
        self.buffer.truncate(kept + len);
        self.is_all_read = len < wanted;
        Ok(())
    }
}
