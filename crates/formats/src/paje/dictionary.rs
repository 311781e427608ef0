use rustc_hash::FxHashMap;

use super::words::Word;
use crate::sparse_table::SparseTable;

/// Indices by word.
#[derive(Default)]
pub struct Dictionary {
    /// The words that pack into one number.
    short: SparseTable<1, usize>,
    long: FxHashMap<Box<[u8]>, usize>,
}

impl Dictionary {
    #[inline(always)]
    pub fn get(&self, word: Word) -> Option<usize> {
        let Some(packed) = word.packed() else { return self.get_long(word.bytes()) };
        self.short.get([packed]).copied()
    }

    #[inline(never)]
    fn get_long(&self, word: &[u8]) -> Option<usize> {
        self.long.get(word).copied()
    }

    /// The first index for a word stands.
    pub fn add(&mut self, word: Word, index: usize) {
        match word.packed() {
            Some(packed) => self.short.add([packed], index),
            None => _ = self.long.entry(word.bytes().into()).or_insert(index),
        }
    }
}

/// The objects of one name space, which lines refer to by alias or else by name.
pub struct NameSpace<T> {
    pub items: Vec<T>,
    by_identifier: Dictionary,
    by_name: Dictionary,
}

impl<T> Default for NameSpace<T> {
    fn default() -> Self {
        NameSpace { items: Vec::new(), by_identifier: Dictionary::default(), by_name: Dictionary::default() }
    }
}

impl<T> NameSpace<T> {
    #[inline(always)]
    pub fn find(&self, word: Word) -> Option<usize> {
        match self.by_identifier.get(word) {
            None => self.first_named(word),
            found => found,
        }
    }

    /// An object's identifier is its alias, or its name if it has none.
    pub fn identified_by(&self, identifier: Word) -> Option<usize> {
        self.by_identifier.get(identifier)
    }

    #[inline(never)]
    pub fn first_named(&self, name: Word) -> Option<usize> {
        self.by_name.get(name)
    }

    pub fn is_only_a_name(&self, word: Word) -> bool {
        self.identified_by(word).is_none() && self.first_named(word).is_some()
    }

    /// Of two objects with one identifier the first stands.
    pub fn add(&mut self, identifier: Word, name: Word, item: T) -> usize {
        let index = self.identified_by(identifier).unwrap_or_else(|| {
            self.by_identifier.add(identifier, self.items.len());
            self.items.push(item);
            self.items.len() - 1
        });
        self.by_name.add(name, index);
        index
    }
}
