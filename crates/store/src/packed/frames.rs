//! The pages lie in frames of 1 KiB that each end in a checksum, so that any part can be checked as it is read.
//! A checksum starts from the directory's and from the frame's number: it also catches a frame that is out of place, or
//! comes from a file that has replaced this one on its host.

use std::io::{self, Write};
use std::ops::Range;

use tracedrop_source::{ReadAt, Reads};

use super::damaged;

const FRAME_BYTES: u64 = 1024;
const CHECKSUM_BYTES: u64 = 4;
const CONTENT_BYTES: u64 = FRAME_BYTES - CHECKSUM_BYTES;
const WRITE_BYTES: usize = 1 << 20;

fn checksum(seed: u32, frame: u64, content: &[u8]) -> [u8; CHECKSUM_BYTES as usize] {
    let mut hasher = crc32fast::Hasher::new_with_initial(seed.wrapping_add(frame as u32));
    hasher.update(content);
    hasher.finalize().to_le_bytes()
}

pub(super) fn framed_bytes(content_bytes: u64) -> u64 {
    content_bytes.saturating_add(content_bytes.div_ceil(CONTENT_BYTES) * CHECKSUM_BYTES)
}

pub(super) struct FrameWriter<'a> {
    out: &'a mut dyn Write,
    seed: u32,
    frames: u64,
    waiting: Vec<u8>,
}

impl<'a> FrameWriter<'a> {
    pub fn new(out: &'a mut dyn Write, seed: u32) -> Self {
        FrameWriter { out, seed, frames: 0, waiting: Vec::new() }
    }

    /// Returns whether that has led to a write.
    pub fn add(&mut self, page: &[u8]) -> io::Result<bool> {
        self.waiting.extend_from_slice(page);
        let is_due = self.waiting.len() >= WRITE_BYTES;
        if is_due {
            self.write(self.waiting.len() / CONTENT_BYTES as usize * CONTENT_BYTES as usize)?;
        }
        Ok(is_due)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.write(self.waiting.len())
    }

    fn write(&mut self, len: usize) -> io::Result<()> {
        let mut framed = Vec::with_capacity(framed_bytes(len as u64) as usize);
        for content in self.waiting[..len].chunks(CONTENT_BYTES as usize) {
            framed.extend_from_slice(content);
            framed.extend(checksum(self.seed, self.frames, content));
            self.frames += 1;
        }
        self.waiting.drain(..len);
        self.out.write_all(&framed)
    }
}

/// The content of the frames that lie at `place` in a file.
pub(super) struct Frames {
    pub name: String,
    pub file: Box<dyn ReadAt>,
    pub place: Range<u64>,
    pub seed: u32,
}

impl Frames {
    fn around(&self, content: &Range<u64>) -> Range<u64> {
        let place = |frame: u64| (self.place.start + frame * FRAME_BYTES).min(self.place.end);
        place(content.start / CONTENT_BYTES)..place(content.end.div_ceil(CONTENT_BYTES))
    }

    fn unframed(&self, range: Range<u64>, framed: &[u8]) -> io::Result<Vec<u8>> {
        let mut content = Vec::with_capacity((range.end - range.start) as usize);
        for (frame, number) in framed.chunks(FRAME_BYTES as usize).zip(range.start / CONTENT_BYTES..) {
            let checked = frame.split_last_chunk().filter(|(own, sum)| checksum(self.seed, number, own) == **sum);
            let (own, _) = checked.ok_or_else(|| {
                let byte = self.place.start + number * FRAME_BYTES;
                let fault = format!("the part at byte {byte} fails its checksum, or was replaced while it was open");
                io::Error::other(damaged(&self.name, &fault))
            })?;
            let within = |edge: u64| edge.saturating_sub(number * CONTENT_BYTES).min(own.len() as u64) as usize;
            content.extend_from_slice(&own[within(range.start)..within(range.end)]);
        }
        Ok(content)
    }
}

impl ReadAt for Frames {
    fn read_at(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let framed = self.file.read_at(self.around(&range))?;
        self.unframed(range, &framed)
    }

    fn has_latency(&self) -> bool {
        self.file.has_latency()
    }

    fn read_each(&self, ranges: Vec<Range<u64>>) -> Reads<'_> {
        Box::pin(async {
            let framed = self.file.read_each(ranges.iter().map(|range| self.around(range)).collect()).await?;
            ranges.into_iter().zip(framed).map(|(range, framed)| self.unframed(range, &framed)).collect()
        })
    }
}
