//! A web host lists no folders, so the other files of a trace have to be asked for by name.

use tracedrop_source::{Entry, FileSet, Storage};

use crate::Found;

const FEWEST_NEIGHBOURS: u64 = 4;

impl Found {
    /// The paths of absent files that may belong to the trace. Those that turn up can lead to more.
    pub fn wanted_files(&self, storage: &dyn Storage) -> Vec<String> {
        let numbered = self.numbered_neighbours();
        if numbered.is_empty() { self.files.misses_of(|| drop(self.plan(storage))) } else { numbered }
    }

    /// For the formats that have a numbered file for each process.
    fn numbered_neighbours(&self) -> Vec<String> {
        let Some((stem, digits, ending)) = split_number(&self.main.path) else { return Vec::new() };
        let numbers = self.files.entries().iter().filter_map(|file| split_number(&file.path)?.1.parse::<u64>().ok());
        let reach = FEWEST_NEIGHBOURS.max(self.files.entries().len() as u64);
        let (first, last) = (numbers.clone().min().unwrap_or(0), numbers.max().unwrap_or(0));
        let width = if digits.starts_with('0') { digits.len() } else { 0 };
        let neighbours = (first.saturating_sub(reach)..first).chain((1..=reach).map(|step| last.saturating_add(step)));
        let named = |number| Entry { path: format!("{stem}{number:0width$}{ending}"), ..self.main.clone() };
        let files = FileSet::new(neighbours.map(named).collect());
        (self.format.parts)(&self.main, &files).into_iter().map(|part| part.path.clone()).collect()
    }
}

fn split_number(path: &str) -> Option<(&str, &str, &str)> {
    let plain = path.strip_suffix(".gz").unwrap_or(path);
    let stem = plain.trim_end_matches(|last: char| last.is_ascii_digit());
    (stem != plain).then(|| (stem, &plain[stem.len()..], &path[plain.len()..]))
}
