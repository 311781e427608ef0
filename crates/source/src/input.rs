use std::cell::Cell;
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::rc::Rc;

use flate2::CrcReader;
use flate2::bufread::{DeflateDecoder, ZlibDecoder};

use crate::compression::{decompress, window_too_large};
use crate::{Codec, Entry, Error, Result, Storage};

const COMPRESSED_BUFFER_BYTES: u64 = 64 << 10;
/// Traces shrink a hundredfold at most. A file that grows far more would only fill the disk.
const EXPANSION_LIMIT: u64 = 1000;
const FREE_EXPANSION_BYTES: u64 = 256 << 20;
/// The bytes that zlib ends a flush with.
const FLUSH_MARK: u32 = 0x0000_ffff;

/// How the content of a file came to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Whole,
    CutShort,
    Damaged,
}

/// The content of an [`Entry`], read from front to back. Broken compression ends it early and is no error, so that
/// a trace opens as far as it goes.
pub struct Input {
    path: String,
    reader: Box<dyn Read>,
    stored: Rc<Tally>,
    /// Known unless the file is compressed.
    len: Option<u64>,
    ending: Ending,
    content_bytes: u64,
    reported_bytes: u64,
}

impl Input {
    pub(crate) fn open(entry: &Entry, storage: &dyn Storage, position: u64) -> io::Result<Input> {
        let sought = if entry.codecs.is_empty() { position.min(entry.stored_len) } else { 0 };
        let mut source = storage.open(entry.source)?;
        source.seek(SeekFrom::Start(entry.offset + sought))?;
        let stored = Rc::new(Tally::default());
        let buffer_bytes = entry.stored_len.clamp(1, COMPRESSED_BUFFER_BYTES) as usize;
        let mut input = Input {
            path: entry.path.clone(),
            reader: Box::new(Counted { inner: source.take(entry.stored_len - sought), tally: stored.clone() }),
            stored,
            len: entry.codecs.is_empty().then_some(entry.stored_len),
            ending: Ending::Whole,
            content_bytes: 0,
            reported_bytes: 0,
        };
        for &codec in &entry.codecs {
            match decode(std::mem::replace(&mut input.reader, Box::new(io::empty())), codec, buffer_bytes) {
                Ok(decoder) => input.reader = decoder,
                Err(error) => input.end_by(error)?,
            }
        }
        io::copy(&mut input.by_ref().take(position - sought), &mut io::sink())?;
        Ok(input)
    }

    /// Fills `buffer`, unless the content ends first. Returns the number of bytes.
    pub fn fill(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(len) => filled += len,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => return Err(Error::Read { path: self.path.clone(), cause }),
            }
        }
        Ok(filled)
    }

    /// `wanted`, or less if the whole content needs less.
    pub fn buffer_size(&self, wanted: usize) -> usize {
        self.len.map_or(wanted, |len| (wanted as u64).min(len + 1) as usize)
    }

    /// The stored bytes read since the last call.
    pub fn take_progress(&mut self) -> u64 {
        let read = self.stored.bytes_read.get();
        read - std::mem::replace(&mut self.reported_bytes, read)
    }

    pub fn ending(&self) -> Ending {
        self.ending
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// Only a failure of the storage, or a limit, is an error. Any other comes from a decoder.
    fn end_by(&mut self, error: io::Error) -> io::Result<()> {
        self.ending = match (self.stored.failure.take(), error.kind()) {
            (Some(failure), _) => return Err(failure),
            (_, ErrorKind::OutOfMemory) => return Err(window_too_large()),
            (_, ErrorKind::UnexpectedEof) => Ending::CutShort,
            _ => Ending::Damaged,
        };
        Ok(())
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ending != Ending::Whole {
            return Ok(0);
        }
        let len = self.reader.read(buffer).or_else(|error| self.end_by(error).map(|()| 0))?;
        self.content_bytes += len as u64;
        if self.content_bytes > FREE_EXPANSION_BYTES + EXPANSION_LIMIT * self.stored.bytes_read.get() {
            return Err(io::Error::other(format!("it unpacks to more than {EXPANSION_LIMIT} times its size")));
        }
        Ok(len)
    }
}

fn decode(inner: Box<dyn Read>, codec: Codec, buffer_bytes: usize) -> io::Result<Box<dyn Read>> {
    let inner = BufReader::with_capacity(buffer_bytes, Tail { inner, last_bytes: FLUSH_MARK });
    Ok(match codec {
        Codec::Compression => decompress(inner)?,
        Codec::OpenEndedZlib => Box::new(OpenEnded(ZlibDecoder::new(inner))),
        Codec::Zip { is_deflated: true, crc } => Box::new(Checked(CrcReader::new(DeflateDecoder::new(inner)), crc)),
        Codec::Zip { is_deflated: false, crc } => Box::new(Checked(CrcReader::new(inner), crc)),
    })
}

/// What has happened beneath the decoders.
#[derive(Default)]
struct Tally {
    bytes_read: Cell<u64>,
    failure: Cell<Option<io::Error>>,
}

struct Counted<R> {
    inner: R,
    tally: Rc<Tally>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.inner.read(buffer).map_err(|failure| {
            let kind = failure.kind();
            self.tally.failure.set(Some(failure));
            kind
        })?;
        self.tally.bytes_read.set(self.tally.bytes_read.get() + len as u64);
        Ok(len)
    }
}

/// Remembers the last four bytes that were read.
struct Tail<R> {
    inner: R,
    last_bytes: u32,
}

impl<R: Read> Read for Tail<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.inner.read(buffer)?;
        let last = buffer[len.saturating_sub(4)..len].iter();
        self.last_bytes = last.fold(self.last_bytes, |bytes, &byte| bytes << 8 | u32::from(byte));
        Ok(len)
    }
}

struct OpenEnded<R>(ZlibDecoder<BufReader<Tail<R>>>);

impl<R: Read> Read for OpenEnded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).or_else(|error| {
            let ends_at_flush = self.0.get_ref().get_ref().last_bytes == FLUSH_MARK;
            if error.kind() == ErrorKind::UnexpectedEof && ends_at_flush { Ok(0) } else { Err(error) }
        })
    }
}

struct Checked<R>(CrcReader<R>, u32);

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() && self.0.crc().sum() != self.1 => Err(ErrorKind::InvalidData.into()),
            len => Ok(len),
        }
    }
}
