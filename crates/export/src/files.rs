use std::io::{self, Write};

use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

use crate::Target;

/// Where a writer's files go, one after another.
pub trait Files {
    /// Ends the file before it. `path` may start with one folder.
    fn start(&mut self, path: &str) -> io::Result<()>;

    fn append(&mut self, bytes: &[u8]) -> io::Result<()>;
}

/// A trace as one stream of bytes: its only file, or a zip archive of them all.
pub enum OneDownload<W: Write> {
    Plain(W),
    Zip(Box<ZipWriter<StreamWriter<W>>>),
}

impl<W: Write> OneDownload<W> {
    pub fn new(target: Target, stream: W) -> Self {
        if target.is_one_file() { Self::Plain(stream) } else { Self::Zip(Box::new(ZipWriter::new_stream(stream))) }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Plain(mut stream) => stream.flush(),
            Self::Zip(zip) => zip.finish()?.flush(),
        }
    }
}

impl<W: Write> Files for OneDownload<W> {
    fn start(&mut self, path: &str) -> io::Result<()> {
        let Self::Zip(zip) = self else { return Ok(()) };
        Ok(zip.start_file(path, SimpleFileOptions::default().compression_level(Some(1)).large_file(true))?)
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Plain(stream) => stream.write_all(bytes),
            Self::Zip(zip) => zip.write_all(bytes),
        }
    }
}
