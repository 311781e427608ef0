//! Files in memory, and the ways to pack them.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

/// Contents by path.
#[derive(Clone, Default)]
pub struct Files(pub BTreeMap<String, Vec<u8>>);

impl Files {
    pub fn one(path: &str, content: impl AsRef<[u8]>) -> Files {
        Files::default().with(path, content)
    }

    /// A trace from `tests/fixtures`.
    pub fn fixture(name: &str) -> Files {
        Files::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(name))
            .without("expected.json")
    }

    fn read(folder: &Path) -> Files {
        folder.read_dir().unwrap().flatten().fold(Files::default(), |files, entry| {
            let (path, name) = (entry.path(), entry.file_name().into_string().unwrap());
            if path.is_dir() {
                files.and(Files::read(&path).under(&name))
            } else {
                files.with(&name, std::fs::read(path).unwrap())
            }
        })
    }

    pub fn with(mut self, path: &str, content: impl AsRef<[u8]>) -> Files {
        self.0.insert(path.to_owned(), content.as_ref().to_vec());
        self
    }

    pub fn without(mut self, path: &str) -> Files {
        self.0.remove(path).expect("the file is there");
        self
    }

    pub fn only(&self, path: &str) -> Files {
        Files::one(path, &self.0[path])
    }

    pub fn changed(&self, path: &str, change: impl FnOnce(&mut Vec<u8>)) -> Files {
        let mut files = self.clone();
        change(files.0.get_mut(path).expect("the file is there"));
        files
    }

    pub fn and(mut self, others: Files) -> Files {
        self.0.extend(others.0);
        self
    }

    pub fn under(self, folder: &str) -> Files {
        Files(self.0.into_iter().map(|(path, content)| (format!("{folder}/{path}"), content)).collect())
    }

    pub fn tar(&self) -> Vec<u8> {
        let mut archive = tar::Builder::new(Vec::new());
        for (path, content) in &self.0 {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            archive.append_data(&mut header, path, content.as_slice()).unwrap();
        }
        archive.into_inner().unwrap()
    }

    pub fn zip(&self, method: CompressionMethod) -> Vec<u8> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (path, content) in &self.0 {
            archive.start_file(path, SimpleFileOptions::default().compression_method(method)).unwrap();
            archive.write_all(content).unwrap();
        }
        archive.finish().unwrap().into_inner()
    }
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

/// As libotf writes a `.z` file: flushed and never finished.
pub fn open_ended_zlib(content: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content).unwrap();
    encoder.flush().unwrap();
    encoder.get_ref().clone()
}
