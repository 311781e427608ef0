//! A line that begins or ends one call reads `2:cpu:application:task:thread:` `time` `:type:value`. Remembering what
//! its head and its tail stood for leaves only the time to be parsed.

use tracedrop_model::Time;
use wide::u8x16;

use super::layers::Change;
use crate::digits::up_to_sixteen_digits;
use crate::sparse_table::SparseTable;

const PART_BYTES: usize = 16;
const WINDOW: usize = 3 * PART_BYTES;
const COLONS_IN_HEAD: usize = 5;
/// Threads that wander over many processors give many heads.
const MOST_HEADS: usize = 1 << 16;

/// The bytes of a head or a tail.
type Key = [u64; 2];

#[inline(always)]
fn part(window: &[u8; WINDOW], start: usize) -> Option<u8x16> {
    Some(u8x16::from_array(*window.get(start..)?.first_chunk()?))
}

#[inline(always)]
fn key(bytes: u8x16, len: usize) -> Option<Key> {
    const KEPT: [[u8; PART_BYTES]; 2] = [[0xff; PART_BYTES], [0; PART_BYTES]];
    let kept = KEPT.as_flattened()[PART_BYTES.checked_sub(len)?..].first_chunk()?;
    Some(bytemuck::cast(bytes & u8x16::from_array(*kept)))
}

#[inline(always)]
fn places(bytes: u8x16, mark: u8) -> u64 {
    bytes.simd_eq(u8x16::splat(mark)).to_bitmask().into()
}

pub struct Cut {
    head: Key,
    pub time: Time,
    tail: Key,
    /// With the newline. It is found first, so that the processor can start on the next line.
    pub len: usize,
}

impl Cut {
    #[inline(always)]
    pub fn of(text: &[u8]) -> Option<Cut> {
        let window = text.first_chunk()?;
        let [first, second, third] = [part(window, 0)?, part(window, PART_BYTES)?, part(window, 2 * PART_BYTES)?];
        let newlines =
            places(first, b'\n') | places(second, b'\n') << PART_BYTES | places(third, b'\n') << (2 * PART_BYTES);
        let colons = (1..COLONS_IN_HEAD).fold(places(first, b':'), |colons, _| colons & colons.wrapping_sub(1));
        let [len, head_len] = [newlines.trailing_zeros() as usize + 1, colons.trailing_zeros() as usize + 1];
        let head = key(first, head_len)?;
        let (time, digits @ 1..) = up_to_sixteen_digits(window[head_len..].first_chunk()?) else { return None };
        let tail = key(part(window, head_len + digits)?, len.checked_sub(head_len + digits)?)?;
        Some(Cut { head, time: Time(time as i64), tail, len })
    }
}

#[derive(Default)]
pub struct Shortcuts {
    lanes: SparseTable<2, usize>,
    calls: SparseTable<2, Change>,
}

impl Shortcuts {
    /// The position of the line's lane, and its call.
    #[inline(always)]
    pub fn get(&self, cut: &Cut) -> Option<(usize, Change)> {
        Some((*self.lanes.get(cut.head)?, *self.calls.get(cut.tail)?))
    }

    pub fn add(&mut self, cut: &Cut, lane: usize, call: Change) {
        if self.lanes.len < MOST_HEADS {
            self.lanes.add(cut.head, lane);
        }
        self.calls.add(cut.tail, call);
    }
}
