//! Nearly all lines change a state, and read `id time A B` or `id time A B value`, where A and B are a type and a
//! container. Remembering which stack `id A B` stood for spares most of the work of reading such a line.

use super::layouts::Kind;
use super::words::{WINDOW, Word, line_masks};
use crate::sparse_table::{SparseTable, are_equal, digest};

const WORD_BYTES: usize = size_of::<u64>();
/// A and B, with the blanks between them, must fit in this many.
const SUBJECT_BYTES: usize = 3 * WORD_BYTES;

/// The bytes of the id and of A and B, and whether a value follows.
type Key = [u64; 5];

/// A line of four or five words.
pub struct Cut<'a> {
    pub time: &'a [u8],
    pub value: Option<Word<'a>>,
    /// With the newline.
    pub len: usize,
    key: Key,
}

impl Cut<'_> {
    #[inline(always)]
    pub fn of(text: &[u8]) -> Option<Cut<'_>> {
        let text: &[u8; WINDOW + SUBJECT_BYTES] = text.first_chunk()?;
        let masks = line_masks(text.first_chunk()?)?;
        // Starts and ends of words, by turns.
        let mut edges = masks.in_word ^ (masks.in_word << 1);
        let [_, id_end, time_start, time_end, start, _, _, end, value_start, value_end] = std::array::from_fn(|_| {
            let edge = edges.trailing_zeros() as usize;
            edges &= edges.wrapping_sub(1);
            edge
        });
        if edges != 0 || end >= WINDOW || id_end > WORD_BYTES || end - start > SUBJECT_BYTES {
            return None;
        }
        let quotes = match masks.special >> end {
            0 => 0,
            special if special.count_ones() == 2 && value_end - value_start >= 2 => {
                ([text[value_start], text[value_end - 1]] == [b'"'; 2]).then_some(1)?
            }
            _ => return None,
        };
        let value = Word::within(&text[value_start + quotes..], value_end - value_start - 2 * quotes);
        let bytes = |at: usize, len: usize, word: usize| {
            const KEPT: [[u8; SUBJECT_BYTES]; 2] = [[0xff; SUBJECT_BYTES], [0; SUBJECT_BYTES]];
            let load =
                |bytes: &[u8]| bytes[WORD_BYTES * word..].first_chunk().map_or(0, |&own| u64::from_le_bytes(own));
            load(&text[at..]) & load(&KEPT.as_flattened()[SUBJECT_BYTES - len..])
        };
        let (subject, has_value) = (|word| bytes(start, end - start, word), value_start < WINDOW);
        let key = [bytes(0, id_end, 0), subject(0), subject(1), subject(2), has_value.into()];
        Some(Cut { time: text.get(time_start..time_end)?, value: has_value.then_some(value), len: masks.len + 1, key })
    }
}

/// What a line does, but for its time and value.
#[derive(Clone, Copy)]
pub struct Subject {
    pub layout: usize,
    pub kind: Kind,
    pub state_type: usize,
    pub stack: usize,
}

#[derive(Default)]
pub struct Shortcuts {
    by_digest: SparseTable<1, usize>,
    known: Vec<(Key, Subject)>,
}

impl Shortcuts {
    #[inline(always)]
    pub fn get(&self, cut: &Cut) -> Option<Subject> {
        let (key, subject) = &self.known[*self.by_digest.get([digest(&cut.key)])?];
        are_equal(key, &cut.key).then_some(*subject)
    }

    pub fn add(&mut self, cut: &Cut, subject: Subject) {
        if self.by_digest.get([digest(&cut.key)]).is_none() {
            self.by_digest.add([digest(&cut.key)], self.known.len());
            self.known.push((cut.key, subject));
        }
    }
}
