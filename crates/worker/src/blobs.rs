//! The user's files, and unpacked archives, as a [`Storage`].

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::{Rc, Weak};

use js_sys::{Array, Uint8Array};
use tracedrop_source::{Budget, Entry, ReadAt, ReadSeek, SourceId, Storage};
use wasm_bindgen::JsValue;
use web_sys::{Blob, FileReaderSync};

use crate::mail::describe;
use crate::slices::{SLICE_BYTES, Slices};

const PART_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct Blobs {
    by_source: RefCell<BTreeMap<u32, Blob>>,
    readers: RefCell<Vec<Weak<RefCell<Slices>>>>,
    budget: Budget,
    /// A source that has been read whole.
    held: RefCell<Option<(SourceId, Rc<[u8]>)>>,
}

impl Blobs {
    pub fn within(budget: Budget) -> Blobs {
        Blobs { budget, ..Blobs::default() }
    }

    pub fn add(&self, blob: Blob) -> SourceId {
        let source = SourceId(self.by_source.borrow().len() as u32);
        self.insert(source, blob);
        source
    }

    pub fn entry(&self, path: String, blob: Blob) -> Entry {
        let len = blob.size() as u64;
        Entry::whole(path, self.add(blob), len)
    }

    pub fn insert(&self, source: SourceId, blob: Blob) {
        self.by_source.borrow_mut().insert(source.0, blob);
    }

    /// Reads all of `blob` now, in place of the one held before.
    pub fn hold(&self, source: SourceId, blob: &Blob) -> io::Result<()> {
        self.held.replace(Some((source, read_whole(blob)?.into())));
        Ok(())
    }

    pub fn get(&self, source: SourceId) -> Blob {
        self.by_source.borrow()[&source.0].clone()
    }

    /// Fetches what the open readers are likely to want next.
    pub async fn read_ahead(&self) {
        let readers: Vec<_> = self.readers.borrow().iter().filter_map(Weak::upgrade).collect();
        for reader in readers {
            let wanted = reader.borrow_mut().pause();
            let request = || reader.borrow_mut().request(wanted);
            while let Some(pending) = request() {
                let outcome = pending.await;
                if !reader.borrow_mut().receive(outcome) {
                    break;
                }
            }
        }
    }
}

fn io_error(thrown: JsValue) -> io::Error {
    let cause = describe(thrown);
    // The browser's own words for these speak of permissions.
    if ["NotReadableError", "NotFoundError"].iter().any(|name| cause.starts_with(name)) {
        return io::Error::other("it has been changed or moved since it was opened, or may not be read. Open it again");
    }
    io::Error::other(cause)
}

fn read_whole(blob: &Blob) -> io::Result<Vec<u8>> {
    let bytes = FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(blob)).map_err(io_error)?;
    Ok(Uint8Array::new(&bytes).to_vec())
}

impl Storage for Blobs {
    fn open(&self, source: SourceId) -> io::Result<Box<dyn ReadSeek>> {
        if let Some((_, bytes)) = self.held.borrow().as_ref().filter(|held| held.0 == source) {
            return Ok(Box::new(io::Cursor::new(bytes.clone())));
        }
        let (slices, mut readers) =
            (Rc::new(RefCell::new(Slices::new(self.get(source), 0))), self.readers.borrow_mut());
        readers.retain(|reader| reader.strong_count() > 0);
        readers.push(Rc::downgrade(&slices));
        Ok(Box::new(BlobReader(slices)))
    }

    fn open_at_random(&self, source: SourceId) -> io::Result<Box<dyn ReadAt>> {
        Ok(Box::new(BlobParts(self.get(source))))
    }

    fn budget(&self) -> Budget {
        self.budget.clone()
    }

    fn spill(&self, data: &mut dyn Read) -> io::Result<SourceId> {
        let (mut writer, mut part) = (BlobWriter::default(), Vec::new());
        while data.take(*SLICE_BYTES.end()).read_to_end(&mut part)? > 0 {
            writer.append(&part)?;
            part.clear();
        }
        Ok(self.add(writer.finish()?))
    }
}

/// Each part leaves the heap as it comes.
#[derive(Default)]
pub(crate) struct BlobWriter(Array);

impl BlobWriter {
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let part = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).map_err(io_error)?;
        self.0.push(&part);
        Ok(())
    }

    /// For writers of small pieces.
    pub fn buffered(&mut self) -> impl io::Write {
        io::BufWriter::with_capacity(PART_BYTES, self)
    }

    pub fn finish(self) -> io::Result<Blob> {
        Blob::new_with_blob_sequence(&self.0).map_err(io_error)
    }
}

impl io::Write for BlobWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct BlobParts(Blob);

impl ReadAt for BlobParts {
    fn read_at(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let bytes =
            read_whole(&self.0.slice_with_f64_and_f64(range.start as f64, range.end as f64).map_err(io_error)?)?;
        (bytes.len() as u64 == range.end - range.start).then_some(bytes).ok_or(io::ErrorKind::UnexpectedEof.into())
    }

    fn has_latency(&self) -> bool {
        true
    }
}

struct BlobReader(Rc<RefCell<Slices>>);

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.borrow_mut().read(buffer).map_err(io_error)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let mut slices = self.0.borrow_mut();
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => slices.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => slices.position.checked_add_signed(offset),
        };
        slices.seek(position.ok_or(io::ErrorKind::InvalidInput)?);
        Ok(slices.position)
    }
}
