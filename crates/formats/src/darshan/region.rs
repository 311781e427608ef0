//! One region of a log, unpacked as it is read. It is many compressed streams back to back.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Take};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::ZlibDecoder;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tracedrop_model::NoticeKind;
use tracedrop_source::{Entry, Input, Storage};

use super::Context;
use crate::Result;
use crate::numbers::{Numbers, text_until_nul};

const BUFFER_BYTES: usize = 128 << 10;
const LONGEST_NAME: u64 = 64 << 10;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Compression {
    Zlib,
    Bzip2,
    None,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Extent {
    pub offset: u64,
    pub len: u64,
}

type Stored = BufReader<Take<Input>>;

enum Unpacker {
    /// Empty only between two streams.
    Zlib(Option<ZlibDecoder<Stored>>),
    Bzip2(MultiBzDecoder<Stored>),
    None(Stored),
}

impl Unpacker {
    fn stored(&mut self) -> &mut Stored {
        match self {
            Unpacker::Zlib(stream) => stream.as_mut().expect("a stream is under way").get_mut(),
            Unpacker::Bzip2(streams) => streams.get_mut(),
            Unpacker::None(stored) => stored,
        }
    }
}

impl Read for Unpacker {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Unpacker::Bzip2(streams) => streams.read(buffer),
            Unpacker::None(stored) => stored.read(buffer),
            Unpacker::Zlib(current) => loop {
                let stream = current.as_mut().expect("a stream is under way");
                let len = stream.read(buffer)?;
                if len > 0 || buffer.is_empty() || stream.get_mut().fill_buf()?.is_empty() {
                    return Ok(len);
                }
                *current = current.take().map(|ended| ZlibDecoder::new(ended.into_inner()));
            },
        }
    }
}

/// After a fault it gives nothing more.
pub(super) struct Region {
    content: BufReader<Unpacker>,
    is_big_endian: bool,
    record: Vec<u8>,
    pub fault: Option<NoticeKind>,
}

impl Region {
    pub fn open(context: &Context, extent: Extent, file: &Entry, storage: &dyn Storage) -> Result<Region> {
        let stored = BufReader::with_capacity(BUFFER_BYTES, file.open_at(storage, extent.offset)?.take(extent.len));
        let unpacker = match context.compression {
            _ if extent.len == 0 => Unpacker::None(stored),
            Compression::Zlib => Unpacker::Zlib(Some(ZlibDecoder::new(stored))),
            Compression::Bzip2 => Unpacker::Bzip2(MultiBzDecoder::new(stored)),
            Compression::None => Unpacker::None(stored),
        };
        let content = BufReader::with_capacity(BUFFER_BYTES, unpacker);
        Ok(Region { content, is_big_endian: context.is_big_endian, record: Vec::new(), fault: None })
    }

    pub fn take_progress(&mut self) -> u64 {
        self.content.get_mut().stored().get_mut().get_mut().take_progress()
    }

    fn checked<T>(&mut self, read: impl FnOnce(&mut Region) -> io::Result<T>) -> Option<T> {
        let outcome = self.fault.is_none().then(|| read(self))?;
        let is_cut = |error: &io::Error| error.kind() == ErrorKind::UnexpectedEof;
        let fault = |error| if is_cut(error) { NoticeKind::CutShort } else { NoticeKind::DamagedFile };
        self.fault = outcome.as_ref().err().map(fault);
        outcome.ok()
    }

    /// The first `len` bytes of the next record, unless the region ends here.
    pub fn start(&mut self, len: usize) -> Option<Numbers<'_>> {
        let is_at_end = self.checked(|own| match own.content.fill_buf()?.is_empty() {
            true if own.content.get_mut().stored().get_ref().limit() > 0 => Err(ErrorKind::UnexpectedEof.into()),
            is_at_end => Ok(is_at_end),
        });
        if is_at_end? { None } else { self.next(len) }
    }

    /// The next `len` bytes of a record.
    #[inline]
    pub fn next(&mut self, len: usize) -> Option<Numbers<'_>> {
        self.record.resize(len, 0);
        self.checked(|own| own.content.read_exact(&mut own.record))?;
        Some(Numbers { bytes: &self.record, is_big_endian: self.is_big_endian })
    }

    /// Up to a NUL, the region's end, or `limit` bytes.
    pub fn text(&mut self, limit: u64) -> Option<String> {
        self.record.clear();
        self.checked(|own| own.content.by_ref().take(limit).read_until(0, &mut own.record))?;
        Some(text_until_nul(&self.record))
    }

    pub fn damaged<T>(&mut self) -> Option<T> {
        self.fault = Some(NoticeKind::DamagedFile);
        None
    }
}

/// What records are about: paths, data sets and heat maps.
pub(super) struct Names(FxHashMap<u64, String>);

impl Names {
    pub fn read(context: &Context, region: &mut Region) -> Names {
        let mut next = || {
            let id = region.start(8)?.i64()? as u64;
            if context.version != "3.00" {
                return Some((id, region.text(LONGEST_NAME)?));
            }
            match region.next(4)?.signed(4)? as u64 {
                len @ ..LONGEST_NAME => Some((id, text_until_nul(region.next(len as usize)?.bytes))),
                _ => region.damaged(),
            }
        };
        let mut names = FxHashMap::default();
        for (id, name) in std::iter::from_fn(&mut next).filter(|(_, name)| !name.is_empty()) {
            names.entry(id).or_insert(name);
        }
        Names(names)
    }

    pub fn get(&self, id: u64) -> Option<&str> {
        self.0.get(&id).map(String::as_str)
    }
}
