use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, RwLock};

use tracedrop_source::{Budget, Entry, ReadAt, ReadSeek, ScratchFile, SourceId, Storage};

enum Source {
    /// Opened only while it is read: a trace can have more files than a process may hold open.
    Named(PathBuf),
    /// It has no name, so it is gone however the process ends.
    Spilled(Arc<Mutex<File>>),
}

pub struct Disk {
    sources: RwLock<Vec<Source>>,
    budget_bytes: usize,
}

impl Default for Disk {
    fn default() -> Disk {
        Disk::within(1 << 30)
    }
}

impl Disk {
    pub fn within(budget_bytes: usize) -> Disk {
        Disk { sources: RwLock::default(), budget_bytes }
    }

    pub fn add(&self, path: &Path, len: u64) -> Entry {
        let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        Entry::whole(name, self.keep(Source::Named(path.to_owned())), len)
    }

    fn keep(&self, source: Source) -> SourceId {
        let mut sources = self.sources.write().expect("no writer panics");
        sources.push(source);
        SourceId(sources.len() as u32 - 1)
    }
}

impl Storage for Disk {
    fn open(&self, source: SourceId) -> io::Result<Box<dyn ReadSeek>> {
        Ok(match &self.sources.read().expect("no writer panics")[source.0 as usize] {
            Source::Named(path) => Box::new(File::open(path)?),
            Source::Spilled(file) => Box::new(SharedFile { file: file.clone(), position: 0 }),
        })
    }

    fn open_at_random(&self, source: SourceId) -> io::Result<Box<dyn ReadAt>> {
        Ok(Box::new(OpenFile(match &self.sources.read().expect("no writer panics")[source.0 as usize] {
            Source::Named(path) => Arc::new(Mutex::new(File::open(path)?)),
            Source::Spilled(file) => file.clone(),
        })))
    }

    fn spill(&self, data: &mut dyn Read) -> io::Result<SourceId> {
        let mut file = io::BufWriter::with_capacity(1 << 20, tempfile::tempfile()?);
        io::copy(data, &mut file)?;
        Ok(self.keep(Source::Spilled(Arc::new(Mutex::new(file.into_inner()?)))))
    }

    fn budget(&self) -> Budget {
        let new_file = || Ok(Arc::new(OpenFile(Arc::new(Mutex::new(tempfile::tempfile()?)))) as Arc<dyn ScratchFile>);
        Budget { bytes: self.budget_bytes, new_file: Arc::new(new_file) }
    }
}

struct OpenFile(Arc<Mutex<File>>);

impl ReadAt for OpenFile {
    fn read_at(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        SharedFile { file: self.0.clone(), position: range.start }.read_exact(&mut bytes).map(|()| bytes)
    }
}

impl ScratchFile for OpenFile {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        SharedFile { file: self.0.clone(), position: offset }.in_turn(|file| file.write_all(bytes))
    }
}

/// One reader's place in a file that others read too.
struct SharedFile {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl SharedFile {
    fn in_turn<T>(&mut self, work: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut file = self.file.lock().expect("no reader panics");
        file.seek(SeekFrom::Start(self.position))?;
        let result = work(&mut file)?;
        self.position = file.stream_position()?;
        Ok(result)
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.in_turn(|file| file.read(buffer))
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.in_turn(|file| file.seek(to))
    }
}
