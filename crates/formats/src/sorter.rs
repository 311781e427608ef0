//! Puts records that a file holds out of order into the order of time, in bounded memory.

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tracedrop_model::Time;
use tracedrop_source::{Shelf, Shelved};

const RUN_RECORDS: usize = 1 << 20;
/// Merging holds one chunk of each run.
pub(crate) const CHUNK_RECORDS: usize = 1 << 12;

pub(crate) struct Sorter<T> {
    held: Vec<(Time, T)>,
    runs: Vec<Vec<Shelved>>,
    shelf: Shelf,
}

impl<T: Serialize + DeserializeOwned + 'static> Sorter<T> {
    pub fn new(shelf: &Shelf) -> Self {
        Sorter { held: Vec::new(), runs: Vec::new(), shelf: shelf.clone() }
    }

    #[inline]
    pub fn push(&mut self, time: Time, record: T) {
        self.held.push((time, record));
        if self.held.len() == RUN_RECORDS {
            self.end_run();
        }
    }

    #[cold]
    fn end_run(&mut self) {
        self.sort_held();
        let chunks = self.held.chunks(CHUNK_RECORDS).map(|own| postcard::to_vec(own).expect("it is plain data"));
        self.runs.push(chunks.map(|bytes| self.shelf.put(bytes)).collect());
        self.held.clear();
    }

    fn sort_held(&mut self) {
        if !self.held.is_sorted_by_key(|&(time, _)| time) {
            self.held.sort_by_key(|&(time, _)| time);
        }
    }

    /// Ties keep their order.
    pub fn sorted(mut self) -> Box<dyn Iterator<Item = (Time, T)>> {
        if self.runs.is_empty() {
            self.sort_held();
            return Box::new(self.held.into_iter());
        }
        self.end_run();
        let runs = self.runs.into_iter().enumerate().map(|(number, chunks)| {
            let shelf = self.shelf.clone();
            let chunks = chunks.into_iter().map_while(move |own| postcard::from_bytes(&shelf.take(own)?).ok());
            chunks.flat_map(Vec::<(Time, T)>::into_iter).map(move |(time, record)| ((time, number), record))
        });
        Box::new(runs.kmerge_by(|a, b| a.0 < b.0).map(|((time, _), record)| (time, record)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_finds_its_place_however_late_it_comes() {
        let (mut sorter, last) = (Sorter::new(&Shelf::default()), 2 * RUN_RECORDS as i64 + 5);
        (0..=last).for_each(|serial| sorter.push(Time((last - serial) / 2), serial));
        let expected = (0..=last).map(|nth| (Time(nth / 2), last - (nth ^ 1)));
        assert!(sorter.sorted().eq(expected));
    }
}
