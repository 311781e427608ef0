use rustc_hash::FxHashMap;

use super::words::Word;

/// No packed word is 0.
const VACANT: (u64, usize) = (0, 0);
/// As a fraction of 2^64. Multiplying by it spreads similar numbers far apart.
pub const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
const SLOTS_PER_WORD: usize = 4;

/// Indices by word. Each line takes four look-ups, which a general hash map makes the slowest step of reading it, so
/// words that pack into one number have a sparse table with linear probing.
pub struct Dictionary {
    /// A power of two of them.
    slots: Vec<(u64, usize)>,
    short_words: usize,
    long: FxHashMap<Box<[u8]>, usize>,
}

impl Default for Dictionary {
    fn default() -> Self {
        Dictionary { slots: vec![VACANT; SLOTS_PER_WORD], short_words: 0, long: FxHashMap::default() }
    }
}

impl Dictionary {
    #[inline(always)]
    pub fn get(&self, word: Word) -> Option<usize> {
        let Some(packed) = word.packed() else { return self.get_long(word.bytes()) };
        self.get_packed(packed)
    }

    #[inline(always)]
    pub fn get_packed(&self, packed: u64) -> Option<usize> {
        let (found, index) = self.slots[self.slot_for(packed)];
        (found == packed).then_some(index)
    }

    #[inline(never)]
    fn get_long(&self, word: &[u8]) -> Option<usize> {
        self.long.get(word).copied()
    }

    /// The first index for a word stands.
    pub fn add(&mut self, word: Word, index: usize) {
        match word.packed() {
            _ if self.get(word).is_some() => {}
            Some(packed) => self.add_packed(packed, index),
            None => drop(self.long.insert(word.bytes().into(), index)),
        }
    }

    /// `packed` must be new, and not 0.
    pub fn add_packed(&mut self, packed: u64, index: usize) {
        self.short_words += 1;
        let mut homeless = vec![(packed, index)];
        if SLOTS_PER_WORD * self.short_words > self.slots.len() {
            let larger = vec![VACANT; 2 * self.slots.len()];
            homeless.extend(std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != VACANT));
        }
        for (packed, index) in homeless {
            let slot = self.slot_for(packed);
            self.slots[slot] = (packed, index);
        }
    }

    /// The slot that holds the word, or else the one where it belongs.
    #[inline(always)]
    fn slot_for(&self, packed: u64) -> usize {
        let hash = packed.wrapping_mul(GOLDEN_RATIO) >> 32;
        let mut slot = ((hash * self.slots.len() as u64) >> 32) as usize;
        while self.slots[slot].0 != packed && self.slots[slot].0 != VACANT.0 {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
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
