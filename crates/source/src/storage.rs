use std::io::{self, Cursor, Read, Seek};
use std::sync::{Arc, RwLock};

use serde::{Deserialize, Serialize};

use crate::{Budget, Entry, ReadAt};

/// A run of bytes that a [`Storage`] can open: a file on disk, or a blob in the browser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourceId(pub u32);

pub trait ReadSeek: Read + Seek {}

impl<T: Read + Seek> ReadSeek for T {}

/// Where bytes are kept. Reads block.
pub trait Storage {
    fn open(&self, source: SourceId) -> io::Result<Box<dyn ReadSeek>>;

    fn open_at_random(&self, source: SourceId) -> io::Result<Box<dyn ReadAt>>;

    /// Keeps all of `data` as a new source, outside the heap where that is possible.
    fn spill(&self, data: &mut dyn Read) -> io::Result<SourceId>;

    /// For the trace that is read from it.
    fn budget(&self) -> Budget {
        Budget::default()
    }
}

/// Storage for bytes that are already in memory.
#[derive(Default)]
pub struct Memory {
    sources: RwLock<Vec<Arc<[u8]>>>,
}

impl Memory {
    pub fn add(&self, path: &str, bytes: &[u8]) -> Entry {
        Entry::whole(path.to_owned(), self.keep(bytes), bytes.len() as u64)
    }

    fn keep(&self, bytes: &[u8]) -> SourceId {
        let mut sources = self.sources.write().expect("no writer panics");
        sources.push(bytes.into());
        SourceId(sources.len() as u32 - 1)
    }
}

impl Storage for Memory {
    fn open(&self, source: SourceId) -> io::Result<Box<dyn ReadSeek>> {
        let sources = self.sources.read().expect("no writer panics");
        Ok(Box::new(Cursor::new(sources[source.0 as usize].clone())))
    }

    fn open_at_random(&self, source: SourceId) -> io::Result<Box<dyn ReadAt>> {
        Ok(Box::new(self.sources.read().expect("no writer panics")[source.0 as usize].clone()))
    }

    fn spill(&self, data: &mut dyn Read) -> io::Result<SourceId> {
        let mut bytes = Vec::new();
        data.read_to_end(&mut bytes)?;
        Ok(self.keep(&bytes))
    }
}
