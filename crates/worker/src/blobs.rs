//! The user's files, and unpacked archives, as a [`Storage`].

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};

use js_sys::{Array, Uint8Array};
use tracedrop_source::{ReadSeek, SourceId, Storage};
use wasm_bindgen::JsValue;
use web_sys::{Blob, FileReaderSync};

use crate::mail::describe;

/// A read costs about a millisecond whatever its size, so slices grow while reading goes straight on.
const SLICE_BYTES: std::ops::RangeInclusive<u64> = 64 << 10..=16 << 20;
const SLICE_GROWTH: u64 = 16;

#[derive(Default)]
pub(crate) struct Blobs(RefCell<BTreeMap<u32, Blob>>);

impl Blobs {
    pub fn add(&self, blob: Blob) -> SourceId {
        let source = SourceId(self.0.borrow().len() as u32);
        self.insert(source, blob);
        source
    }

    pub fn insert(&self, source: SourceId, blob: Blob) {
        self.0.borrow_mut().insert(source.0, blob);
    }

    pub fn get(&self, source: SourceId) -> Blob {
        self.0.borrow()[&source.0].clone()
    }
}

fn io_error(thrown: JsValue) -> io::Error {
    io::Error::other(describe(thrown))
}

impl Storage for Blobs {
    fn open(&self, source: SourceId) -> io::Result<Box<dyn ReadSeek>> {
        let blob = self.get(source);
        let (len, slice) = (blob.size() as u64, Uint8Array::new_with_length(0));
        Ok(Box::new(BlobReader { blob, len, position: 0, slice, sliced: 0..0 }))
    }

    fn spill(&self, data: &mut dyn Read) -> io::Result<SourceId> {
        let (parts, mut part) = (Array::new(), Vec::new());
        while data.take(*SLICE_BYTES.end()).read_to_end(&mut part)? > 0 {
            let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(part.as_slice())));
            parts.push(&blob.map_err(io_error)?.into());
            part.clear();
        }
        Ok(self.add(Blob::new_with_blob_sequence(&parts).map_err(io_error)?))
    }
}

struct BlobReader {
    blob: Blob,
    len: u64,
    position: u64,
    /// It stays outside the wasm heap; readers copy what fits their cache.
    slice: Uint8Array,
    sliced: std::ops::Range<u64>,
}

impl BlobReader {
    fn read_slice(&mut self, wanted: u64) -> Result<(), JsValue> {
        let before = if self.position == self.sliced.end { self.sliced.end - self.sliced.start } else { 0 };
        let len = (SLICE_GROWTH * wanted.max(before)).clamp(*SLICE_BYTES.start(), *SLICE_BYTES.end());
        let end = self.len.min(self.position + len);
        let slice = self.blob.slice_with_f64_and_f64(self.position as f64, end as f64)?;
        self.slice = Uint8Array::new(&FileReaderSync::new()?.read_as_array_buffer(&slice)?.into());
        self.sliced = self.position..self.position + u64::from(self.slice.length());
        Ok(())
    }
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.len {
            return Ok(0);
        }
        if !self.sliced.contains(&self.position) {
            self.read_slice(buffer.len() as u64).map_err(io_error)?;
        }
        let start = (self.position - self.sliced.start) as u32;
        let len = buffer.len().min((self.sliced.end - self.position) as usize);
        self.slice.subarray(start, start + len as u32).copy_to(&mut buffer[..len]);
        self.position += len as u64;
        Ok(len)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
