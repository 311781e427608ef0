use std::rc::Rc;

use rustc_hash::FxHashSet;
use tracedrop_model::{NoticeKind, Place};
use tracedrop_source::{Archive, Codec, Entry, FileSet, Storage};

use crate::{Error, FORMATS, Format, Plan, Result, chrome};

const ARCHIVE_DEPTH_LIMIT: usize = 3;
const TAR_HEADER_BYTES: usize = 512;
const FONT_MAGICS: [&[u8]; 2] = [b"OTTO", b"\x00\x01\x00\x00"];
const FOREIGN_PACKINGS: [(&[u8], &str); 3] = [(b"7z\xbc\xaf", "7-Zip"), (b"Rar!", "RAR"), (b"\x04\x22\x4d\x18", "LZ4")];

/// A trace among the given files.
pub struct Found {
    pub format: &'static Format,
    pub main: Entry,
    pub(crate) files: Rc<FileSet>,
    damaged_archive: Option<String>,
}

impl Found {
    /// Reads the definitions.
    pub fn plan(&self, storage: &dyn Storage) -> Result<Plan> {
        let planned = (self.format.plan)(&self.main, &self.files, storage);
        let Some(archive) = &self.damaged_archive else { return planned };
        match planned {
            Err(Error::MissingPart { .. }) => Err(cut_archive(archive)),
            planned => planned.map(|mut plan| {
                plan.notices.add(NoticeKind::DamagedArchive, || Place(archive.clone()));
                plan
            }),
        }
    }

    /// The main file and the others of this trace.
    pub fn files(&self) -> Vec<Entry> {
        [&self.main].into_iter().chain((self.format.parts)(&self.main, &self.files)).cloned().collect()
    }

    /// Whether its main file, given by name, is a trace by itself, whatever lies beside it. Only their names suggest
    /// that several Chrome files are the ranks of one run.
    pub fn stands_alone(&self) -> bool {
        self.format.key == chrome::FORMAT.key
    }

    /// Whether the file at `path` is part of this trace, or the archive that holds it.
    pub fn involves(&self, path: &str) -> bool {
        self.main.path.strip_prefix(path).is_some_and(|rest| rest.starts_with('/'))
            || self.files().iter().any(|own| own.path == path)
    }
}

/// Finds the traces among `entries` by their content, in archives too, or says why there is none.
/// `progress` hears of the bytes read while a compressed archive is unpacked.
pub fn discover(entries: Vec<Entry>, storage: &dyn Storage, progress: &mut dyn FnMut(u64)) -> Result<Vec<Found>> {
    let search = Search::through(entries, storage, Some(progress));
    match (search.explanation, search.unrelated.len()) {
        _ if !search.found.is_empty() => Ok(search.found),
        (Some(explanation), _) => Err(explanation),
        (None, 0) => Err(Error::NoFiles),
        (None, 1) => Err(search.unrelated.into_iter().next().expect("there is one")),
        (None, count) => Err(Error::NoTrace(count)),
    }
}

/// Like [`discover`], but leaves archives closed.
pub fn discover_unpacked(entries: Vec<Entry>, storage: &dyn Storage) -> Vec<Found> {
    Search::through(entries, storage, None).found
}

struct Search<'a> {
    storage: &'a dyn Storage,
    /// Without it, archives stay closed.
    progress: Option<&'a mut dyn FnMut(u64)>,
    found: Vec<Found>,
    /// The first sign that a trace was meant but cannot be had.
    explanation: Option<Error>,
    /// What to say of each other file, had it come alone.
    unrelated: Vec<Error>,
}

impl<'a> Search<'a> {
    fn through(entries: Vec<Entry>, storage: &'a dyn Storage, progress: Option<&'a mut dyn FnMut(u64)>) -> Self {
        let mut search = Search { storage, progress, found: Vec::new(), explanation: None, unrelated: Vec::new() };
        search.look_through(entries, 0, None);
        search.found.sort_by(|a, b| a.main.path.cmp(&b.main.path));
        search
    }

    fn look_through(&mut self, entries: Vec<Entry>, depth: usize, damaged_archive: Option<&str>) {
        let files = Rc::new(FileSet::new(entries));
        // Opening a file is slow in a browser. Likely main files go first, and the parts they claim are never opened.
        let mut candidates: Vec<&Entry> = files.entries().iter().collect();
        candidates.sort_by_cached_key(|entry| !is_named_like_main(entry));
        let mut claimed = FxHashSet::default();
        for entry in candidates {
            if claimed.contains(&entry.path) {
                continue;
            }
            match self.look_at(entry.clone(), &files, depth) {
                Ok(Some((format, main))) => {
                    claimed.extend((format.parts)(&main, &files).into_iter().map(|part| &part.path));
                    let damaged_archive = damaged_archive.map(str::to_owned);
                    self.found.push(Found { format, main, files: files.clone(), damaged_archive });
                }
                Ok(None) => {}
                Err(explanation) => drop(self.explanation.get_or_insert(explanation)),
            }
        }
    }

    fn look_at(&mut self, entry: Entry, files: &FileSet, depth: usize) -> Result<Option<(&'static Format, Entry)>> {
        let (entry, head) = entry.decompressed(self.storage)?;
        // An archive shows what it is only some way in.
        let is_compressed = entry.codecs.last() == Some(&Codec::Compression);
        if is_compressed && head.len() < TAR_HEADER_BYTES && !entry.is_intact(self.storage)? {
            self.unrelated.push(cut_archive(entry.name()));
            return Ok(None);
        }
        if let Some(archive) = Archive::recognise(&head) {
            return self.unpack(archive, &entry, depth + 1).map(|()| None);
        }
        if let Some(mended) = with_newlines(&head)
            && FORMATS.iter().any(|format| (format.is_main)(&entry, &mended, files))
        {
            let reason = "its lines end in a carriage return alone; convert them to LF or CRLF".into();
            return Err(Error::Unsupported { path: entry.name().to_owned(), reason });
        }
        if let Some(format) = FORMATS.iter().find(|format| (format.is_main)(&entry, &head, files)) {
            return Ok(Some((format, entry)));
        }
        if chrome::has_events_further_in(&entry, &head, self.storage)? {
            return Ok(Some((&chrome::FORMAT, entry)));
        }
        if let Some(explanation) = FORMATS.iter().find_map(|format| (format.explain_stray)(&entry, &head)) {
            return Err(explanation);
        }
        let name = entry.name().to_owned();
        match head.as_slice() {
            [] if is_named_like_main(&entry) => return Err(Error::EmptyFile(name)),
            [] => self.unrelated.push(Error::EmptyFile(name)),
            _ if FONT_MAGICS.iter().any(|magic| head.starts_with(magic)) => self.unrelated.push(Error::Font(name)),
            _ => self.unrelated.push(match FOREIGN_PACKINGS.iter().find(|(magic, _)| head.starts_with(magic)) {
                Some((_, packer)) => {
                    let reason = format!("it is packed with {packer}; unpack it and open the folder");
                    Error::Unsupported { path: name, reason }
                }
                None => Error::UnknownFormat(name),
            }),
        }
        Ok(None)
    }

    fn unpack(&mut self, archive: Archive, entry: &Entry, depth: usize) -> Result<()> {
        if depth > ARCHIVE_DEPTH_LIMIT {
            let reason = format!("archives are nested more than {ARCHIVE_DEPTH_LIMIT} deep; unpack the outer ones");
            return Err(Error::Unsupported { path: entry.path.clone(), reason });
        }
        let Some(progress) = &mut self.progress else { return Ok(()) };
        let members = archive.members(entry, self.storage, *progress)?;
        let damaged = (!members.is_complete).then_some(entry.name());
        if let Some(name) = damaged {
            self.explanation.get_or_insert(cut_archive(name));
        }
        self.look_through(members.entries, depth, damaged);
        Ok(())
    }
}

/// For text of several lines that end as on a classic Mac, the same with usual line ends.
fn with_newlines(head: &[u8]) -> Option<Vec<u8>> {
    let applies = head.trim_ascii().contains(&b'\r') && !head.contains(&b'\n') && !head.contains(&0);
    applies.then(|| head.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect())
}

fn is_named_like_main(entry: &Entry) -> bool {
    FORMATS.iter().any(|format| format.main_endings.contains(&entry.ending().as_str()))
}

fn cut_archive(name: &str) -> Error {
    Error::Damaged { path: name.to_owned(), fault: "the archive ends before the files that a trace needs" }
}
