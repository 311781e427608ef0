use serde::{Deserialize, Serialize};

use crate::compression::{Compression, ENDINGS};
use crate::{Ending, Error, Input, Result, SourceId, Storage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Codec {
    /// gzip, zstd, xz, bzip2 or none, as its first bytes say.
    Compression,
    /// A zlib stream that may stop at any flush, with no final block.
    OpenEndedZlib,
    /// A member of a zip archive.
    Zip { is_deflated: bool, crc: u32 },
}

/// A named file: a range of a source, and the codecs that turn it into the file's content.
/// It is plain data, so a job can carry it to another worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// With `/` between folders.
    pub path: String,
    pub source: SourceId,
    pub offset: u64,
    pub stored_len: u64,
    /// Outermost first.
    pub codecs: Vec<Codec>,
}

impl Entry {
    pub const HEAD_BYTES: usize = 16 << 10;

    pub fn whole(path: String, source: SourceId, len: u64) -> Entry {
        Entry { path, source, offset: 0, stored_len: len, codecs: Vec::new() }
    }

    pub fn name(&self) -> &str {
        &self.path[self.folder().len()..]
    }

    /// The path up to and including its last `/`.
    pub fn folder(&self) -> &str {
        &self.path[..self.path.rfind('/').map_or(0, |slash| slash + 1)]
    }

    /// The path without an ending such as `.gz`.
    pub fn plain_path(&self) -> &str {
        let (rest, ending) =
            self.path.split_at(self.path.rfind('.').filter(|&dot| dot > self.folder().len()).unwrap_or(0));
        if !rest.is_empty() && ENDINGS.iter().any(|own| own.eq_ignore_ascii_case(ending)) { rest } else { &self.path }
    }

    /// The plain path without the name's last ending.
    pub fn stem(&self) -> &str {
        let path = self.plain_path();
        &path[..path.rfind('.').filter(|&dot| dot >= self.folder().len()).unwrap_or(path.len())]
    }

    /// The plain path's last ending, in lower case.
    pub fn ending(&self) -> String {
        self.plain_path()[self.stem().len()..].trim_start_matches('.').to_ascii_lowercase()
    }

    pub fn decoded_by(mut self, codec: Codec) -> Entry {
        self.codecs.push(codec);
        self
    }

    pub fn open(&self, storage: &dyn Storage) -> Result<Input> {
        self.open_at(storage, 0)
    }

    /// Opens the content at `position`, which for a compressed file means decoding all that comes before.
    pub fn open_at(&self, storage: &dyn Storage, position: u64) -> Result<Input> {
        Input::open(self, storage, position).map_err(|cause| Error::Read { path: self.path.clone(), cause })
    }

    /// Whether all of the content can be decoded.
    pub fn is_intact(&self, storage: &dyn Storage) -> Result<bool> {
        Ok(self.open_at(storage, u64::MAX)?.ending() == Ending::Whole)
    }

    /// The file, or what it holds if it is compressed under a name that does not say so, and the head of that.
    pub fn decompressed(self, storage: &dyn Storage) -> Result<(Entry, Vec<u8>)> {
        let head = self.head(storage)?;
        if Compression::recognise(&head).is_none() {
            return Ok((self, head));
        }
        let inner = self.decoded_by(Codec::Compression);
        inner.head(storage).map(|head| (inner, head))
    }

    /// The first bytes of the content, by which formats are recognised.
    pub fn head(&self, storage: &dyn Storage) -> Result<Vec<u8>> {
        let mut head = vec![0; Entry::HEAD_BYTES];
        let len = self.open(storage)?.fill(&mut head)?;
        head.truncate(len);
        Ok(head)
    }
}
