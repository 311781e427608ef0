use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::{Codec, Entry};

/// Files that came together, in which a reader looks up the siblings of a trace's main file.
pub struct FileSet {
    entries: Vec<Entry>,
    by_lower_case_path: FxHashMap<String, Vec<usize>>,
    misses: RefCell<Option<Vec<String>>>,
}

impl FileSet {
    /// Leaves out the companion files that macOS adds to archives and copies. A file with an ending such as `.gz`
    /// stands for the one that it holds.
    pub fn new(mut entries: Vec<Entry>) -> FileSet {
        entries.retain(|entry| !entry.name().starts_with("._"));
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let mut by_lower_case_path = FxHashMap::<_, Vec<_>>::default();
        for (index, entry) in entries.iter_mut().enumerate() {
            if entry.plain_path() != entry.path && entry.codecs.last() != Some(&Codec::Compression) {
                entry.codecs.push(Codec::Compression);
            }
            by_lower_case_path.entry(entry.plain_path().to_lowercase()).or_default().push(index);
        }
        FileSet { entries, by_lower_case_path, misses: RefCell::default() }
    }

    /// In order of path.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Letter case matters only where it tells two files apart. A plain file goes before a compressed one.
    pub fn find(&self, path: &str) -> Option<&Entry> {
        let Some(alike) = self.by_lower_case_path.get(&path.to_lowercase()) else {
            self.misses.borrow_mut().iter_mut().for_each(|misses| misses.push(path.to_owned()));
            return None;
        };
        let mut alike = alike.iter().map(|&index| &self.entries[index]);
        alike.clone().find(|entry| entry.plain_path() == path).or_else(|| alike.next())
    }

    /// The paths that `work` looks for in vain.
    pub fn misses_of(&self, work: impl FnOnce()) -> Vec<String> {
        self.misses.replace(Some(Vec::new()));
        work();
        self.misses.take().unwrap_or_default()
    }

    /// The files whose path starts with `prefix`.
    pub fn under(&self, prefix: &str) -> &[Entry] {
        let rest = &self.entries[self.entries.partition_point(|entry| entry.path.as_str() < prefix)..];
        &rest[..rest.partition_point(|entry| entry.path.starts_with(prefix))]
    }
}
