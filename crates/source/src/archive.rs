use std::io::{self, Read, Seek, SeekFrom};

use zip::CompressionMethod;

use crate::{Codec, Ending, Entry, Error, Input, ReadSeek, Result, Storage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Archive {
    Tar,
    Zip,
}

/// The files in an archive. Their paths continue the archive's own, and are only ever labels.
pub struct Members {
    pub entries: Vec<Entry>,
    pub is_complete: bool,
}

impl Archive {
    pub fn recognise(head: &[u8]) -> Option<Archive> {
        let is_tar = head.get(257..262) == Some(b"ustar");
        let is_zip = head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06");
        is_tar.then_some(Archive::Tar).or(is_zip.then_some(Archive::Zip))
    }

    /// Lists the members where they lie. Only an archive that is itself compressed is copied, since it has no random
    /// access; `progress` then hears of each piece read.
    pub fn members(self, archive: &Entry, storage: &dyn Storage, progress: &mut dyn FnMut(u64)) -> Result<Members> {
        let failed = |cause: io::Error| Error::Unpack { path: archive.path.clone(), cause: cause.to_string() };
        let (plain, ending) = if archive.codecs.is_empty() {
            (archive.clone(), Ending::Whole)
        } else {
            let mut inflated = Reporting { input: archive.open(storage)?, len: 0, progress };
            let source = storage.spill(&mut inflated).map_err(failed)?;
            (Entry::whole(archive.path.clone(), source, inflated.len), inflated.input.ending())
        };
        let mut source = storage.open(plain.source).map_err(failed)?;
        source.seek(SeekFrom::Start(plain.offset)).map_err(failed)?;
        let bytes = source.take(plain.stored_len);
        let mut members = match self {
            Archive::Tar => tar_members(&plain, bytes),
            Archive::Zip => zip_members(&plain, bytes),
        }
        .map_err(failed)?;
        members.is_complete &= ending == Ending::Whole;
        Ok(members)
    }
}

fn member(archive: &Entry, name: &str, start: u64, len: u64) -> Entry {
    let start = start.min(archive.stored_len);
    Entry {
        path: format!("{}/{}", archive.path, name.trim_start_matches("./")),
        source: archive.source,
        offset: archive.offset + start,
        stored_len: len.min(archive.stored_len - start),
        codecs: Vec::new(),
    }
}

fn tar_members(archive: &Entry, bytes: impl ReadSeek) -> io::Result<Members> {
    let mut members = Members { entries: Vec::new(), is_complete: true };
    for found in tar::Archive::new(bytes).entries_with_seek()? {
        let Ok(found) = found else {
            members.is_complete = false;
            break;
        };
        let name = String::from_utf8_lossy(&found.path_bytes()).into_owned();
        if found.header().entry_type().is_gnu_sparse() {
            return Err(io::Error::other(format!("{name} is stored as a sparse file")));
        }
        if found.header().entry_type().is_file() {
            let entry = member(archive, &name, found.raw_file_position(), found.size());
            members.is_complete &= entry.stored_len == found.size();
            members.entries.push(entry);
        } else if let Some(target) = found.link_name_bytes().filter(|_| found.header().entry_type().is_hard_link()) {
            let target = member(archive, &String::from_utf8_lossy(&target), 0, 0).path;
            let original = members.entries.iter().rfind(|entry| entry.path == target).cloned();
            members.entries.extend(original.map(|entry| Entry { path: member(archive, &name, 0, 0).path, ..entry }));
        }
    }
    Ok(members)
}

fn zip_members(archive: &Entry, bytes: impl ReadSeek) -> io::Result<Members> {
    let mut zip = zip::ZipArchive::new(bytes)
        .map_err(|cause| io::Error::other(format!("it is cut short or damaged ({cause})")))?;
    let mut entries = Vec::new();
    for index in 0..zip.len() {
        let found = zip.by_index_raw(index)?;
        // Old Windows tools separate folders by backslashes.
        let name = String::from_utf8_lossy(found.name_raw()).replace('\\', "/");
        let is_deflated = found.compression() == CompressionMethod::Deflated;
        if found.encrypted() {
            return Err(io::Error::other("it needs a password"));
        }
        if !is_deflated && found.compression() != CompressionMethod::Stored {
            return Err(io::Error::other(format!("{name} is compressed with another method than deflate")));
        }
        if let Some(start) = found.data_start().filter(|_| found.is_file()) {
            let codec = Codec::Zip { is_deflated, crc: found.crc32() };
            entries.push(member(archive, &name, start, found.compressed_size()).decoded_by(codec));
        }
    }
    Ok(Members { entries, is_complete: true })
}

struct Reporting<'a> {
    input: Input,
    len: u64,
    progress: &'a mut dyn FnMut(u64),
}

impl Read for Reporting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        self.len += len as u64;
        (self.progress)(self.input.take_progress());
        Ok(len)
    }
}
