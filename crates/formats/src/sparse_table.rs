//! A map for keys of a few words. Text formats look several up in each line, which a general hash map makes the
//! slowest step of reading it, so this one is mostly empty and probes linearly.

/// As a fraction of 2^64. Multiplying by it spreads similar numbers far apart.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
const SLOTS_PER_KEY: usize = 4;
/// A second probe is a branch that the processor cannot predict, so small tables are sparser still.
const SMALL_TABLE_SLOTS_PER_KEY: usize = 32;
const SMALL_TABLE_SLOTS: usize = 1 << 14;

#[inline(always)]
pub(crate) fn digest(words: &[u64]) -> u64 {
    words.iter().fold(0, |digest, word| digest.wrapping_mul(GOLDEN_RATIO).rotate_left(27) ^ word)
}

/// A comparison of arrays would be a call that goes byte by byte in wasm.
#[inline(always)]
pub(crate) fn are_equal<const N: usize>(a: &[u64; N], b: &[u64; N]) -> bool {
    a.iter().zip(b).fold(0, |bits, (a, b)| bits | (a ^ b)) == 0
}

pub(crate) struct SparseTable<const N: usize, T> {
    /// A power of two of them.
    slots: Vec<Option<([u64; N], T)>>,
    pub len: usize,
}

impl<const N: usize, T: Copy> Default for SparseTable<N, T> {
    fn default() -> Self {
        SparseTable { slots: vec![None; SLOTS_PER_KEY], len: 0 }
    }
}

impl<const N: usize, T: Copy> SparseTable<N, T> {
    #[inline(always)]
    pub fn get(&self, key: [u64; N]) -> Option<&T> {
        self.slots[self.slot_for(key)].as_ref().map(|(_, value)| value)
    }

    /// The first value for a key stands.
    pub fn add(&mut self, key: [u64; N], value: T) {
        if self.get(key).is_some() {
            return;
        }
        self.len += 1;
        let mut homeless = vec![Some((key, value))];
        let wanted = (SMALL_TABLE_SLOTS_PER_KEY * self.len).min(SMALL_TABLE_SLOTS).max(SLOTS_PER_KEY * self.len);
        if wanted > self.slots.len() {
            let larger = vec![None; wanted.next_power_of_two()];
            homeless.extend(std::mem::replace(&mut self.slots, larger));
        }
        for (key, value) in homeless.into_iter().flatten() {
            let slot = self.slot_for(key);
            self.slots[slot] = Some((key, value));
        }
    }

    /// The slot that holds the key, or else the one where it belongs.
    #[inline(always)]
    fn slot_for(&self, key: [u64; N]) -> usize {
        let hash = digest(&key).wrapping_mul(GOLDEN_RATIO) >> 32;
        let mut slot = ((hash * self.slots.len() as u64) >> 32) as usize;
        while self.slots[slot].as_ref().is_some_and(|(own, _)| !are_equal(own, &key)) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }
}
