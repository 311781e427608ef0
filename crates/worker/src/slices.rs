//! Reads a blob. A blocking read gets a new buffer each time, which costs as much as parsing it; a stream fills
//! buffers that are used again, but must be awaited. So a loader tops its readers up whenever it pauses, and a read
//! blocks only for what is not there yet.

use std::cell::RefCell;
use std::collections::VecDeque;

use js_sys::{ArrayBuffer, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, FileReaderSync, ReadableStreamByobReader, ReadableStreamReadResult};

/// A blocking read costs about a millisecond whatever its size, so slices grow while reading goes straight on.
pub(crate) const SLICE_BYTES: std::ops::RangeInclusive<u64> = 64 << 10..=16 << 20;
const SLICE_GROWTH: u64 = 4;
/// A stream is not worth starting before this much has been read.
const STREAM_AFTER_BYTES: u64 = 256 << 10;
const BUFFER_BYTES: u32 = 1 << 20;

thread_local! {
    static SPARE_BUFFERS: RefCell<Vec<ArrayBuffer>> = const { RefCell::new(Vec::new()) };
}

pub(crate) struct Slices {
    blob: Blob,
    pub len: u64,
    pub position: u64,
    /// The bytes from `position` to `ready_end`. They stay outside the wasm heap; readers copy what fits their cache.
    ready: VecDeque<Uint8Array>,
    ready_end: u64,
    /// It goes on at `ready_end`.
    stream: Option<Stream>,
    last_slice_bytes: u64,
    sought: u64,
    paused_at: u64,
}

struct Stream(ReadableStreamByobReader);

impl Drop for Stream {
    fn drop(&mut self) {
        drop(self.0.cancel());
    }
}

impl Slices {
    pub fn new(blob: Blob, position: u64) -> Slices {
        Slices {
            len: blob.size() as u64,
            blob,
            position,
            ready: VecDeque::new(),
            ready_end: position,
            stream: None,
            last_slice_bytes: 0,
            sought: position,
            paused_at: position,
        }
    }

    pub fn seek(&mut self, position: u64) {
        if (self.position..=self.ready_end).contains(&position) {
            while self.position < position {
                self.take(position - self.position);
            }
        } else {
            *self = Slices::new(self.blob.clone(), position);
        }
    }

    pub fn read(&mut self, buffer: &mut [u8]) -> Result<usize, JsValue> {
        if self.position >= self.len {
            return Ok(0);
        }
        if self.ready.is_empty() {
            let wanted = (buffer.len() as u64).max(SLICE_GROWTH * self.last_slice_bytes);
            self.last_slice_bytes = wanted.clamp(*SLICE_BYTES.start(), *SLICE_BYTES.end());
            let slice = FileReaderSync::new()?.read_as_array_buffer(&self.unread(self.last_slice_bytes)?)?;
            self.stream = None;
            self.push(Uint8Array::new(&slice.into()));
        }
        let bytes = self.take(buffer.len() as u64);
        bytes.copy_to(&mut buffer[..bytes.length() as usize]);
        Ok(bytes.length() as usize)
    }

    /// How many bytes should be ready to last until the next pause, going by the last stretch.
    pub fn pause(&mut self) -> u64 {
        let stretch = self.position - std::mem::replace(&mut self.paused_at, self.position);
        let is_worth_it = self.position - self.sought >= STREAM_AFTER_BYTES;
        if is_worth_it { (stretch + stretch / 2).min(2 * SLICE_BYTES.end()) } else { 0 }
    }

    /// Starts to fill a buffer, unless `wanted` bytes are ready. What it gives must go to [`Slices::receive`].
    pub fn request(&mut self, wanted: u64) -> Option<JsFuture> {
        if self.ready_end >= self.len.min(self.position + wanted) {
            return None;
        }
        if self.stream.is_none() {
            self.stream = Some(Stream(ReadableStreamByobReader::new(&self.unread(self.len).ok()?.stream()).ok()?));
        }
        let buffer = SPARE_BUFFERS.with_borrow_mut(Vec::pop).unwrap_or_else(|| ArrayBuffer::new(BUFFER_BYTES));
        Some(self.stream.as_ref()?.0.read_with_array_buffer_view(&Uint8Array::new(&buffer)).into())
    }

    /// Returns whether the stream goes on. If it has failed, the next blocking read says why.
    pub fn receive(&mut self, outcome: Result<JsValue, JsValue>) -> bool {
        let outcome = outcome.ok().map(JsCast::unchecked_into::<ReadableStreamReadResult>);
        match outcome.filter(|outcome| outcome.get_done() == Some(false)) {
            Some(outcome) => self.push(outcome.get_value().unchecked_into()),
            None => self.stream = None,
        }
        self.stream.is_some()
    }

    fn unread(&self, most: u64) -> Result<Blob, JsValue> {
        self.blob.slice_with_f64_and_f64(self.ready_end as f64, (self.ready_end + most) as f64)
    }

    fn push(&mut self, bytes: Uint8Array) {
        self.ready_end += u64::from(bytes.length());
        self.ready.push_back(bytes);
    }

    fn take(&mut self, most: u64) -> Uint8Array {
        let first = self.ready.pop_front().expect("bytes are ready");
        let len = most.min(first.length().into()) as u32;
        self.position += u64::from(len);
        if len < first.length() {
            self.ready.push_front(first.subarray(len, first.length()));
        } else if self.stream.is_some() && first.buffer().byte_length() == BUFFER_BYTES {
            SPARE_BUFFERS.with_borrow_mut(|spare| spare.push(first.buffer()));
        }
        first.subarray(0, len)
    }
}
