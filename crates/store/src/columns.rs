//! Integer columns, bit-packed in groups of 32 that each have their own width, so that one long pause costs its
//! group and not its block. Every page of the store is a run of these.

const GROUP: usize = 32;
/// Wider values could straddle nine bytes, so they are stored in full.
const WIDEST_PACKED: u32 = 56;
/// Zeros that end a page, so that every value can be fetched with one 8-byte load.
const PADDING: usize = 8;

const CONSTANT: u64 = 0;
const ABOVE_MINIMUM: u64 = 1;
const RISING: u64 = 2;
const SIGNED_STEPS: u64 = 3;

pub(crate) struct Writer<'a> {
    out: &'a mut Vec<u8>,
}

impl Writer<'_> {
    /// Appends one page to `out`, and returns where it lies.
    pub fn page(out: &mut Vec<u8>, write: impl FnOnce(&mut Writer)) -> std::ops::Range<usize> {
        let start = out.len();
        write(&mut Writer { out });
        out.extend_from_slice(&[0; PADDING]);
        start..out.len()
    }

    pub fn number(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.out.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.out.push(value as u8);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.out.extend_from_slice(bytes);
    }

    /// Writes `value(0)` to `value(len - 1)` as they are.
    #[inline]
    pub fn packed(&mut self, len: usize, mut value: impl FnMut(usize) -> u64) {
        for first in (0..len).step_by(GROUP) {
            let mut group = [0; GROUP];
            let group = &mut group[..GROUP.min(len - first)];
            group.iter_mut().enumerate().for_each(|(index, slot)| *slot = value(first + index));
            self.group(group);
        }
    }

    /// Writes `values` in whichever form suits them: a constant, offsets from the least, or steps.
    pub fn column(&mut self, values: &[u64]) {
        let least = values.iter().copied().min().unwrap_or(0);
        let step = |index: usize| values[index].wrapping_sub(values[index.saturating_sub(1)]);
        let above_least = values.iter().fold(0, |bits, value| bits | (value - least));
        let signed_steps = (0..values.len()).fold(0, |bits, index| bits | zigzag(step(index)));
        if above_least == 0 {
            self.form(CONSTANT, least);
        } else if signed_steps & 1 == 0 {
            self.form(RISING, values[0]);
            self.packed(values.len(), step);
        } else if signed_steps.leading_zeros() > above_least.leading_zeros() {
            self.form(SIGNED_STEPS, values[0]);
            self.packed(values.len(), |index| zigzag(step(index)));
        } else {
            self.form(ABOVE_MINIMUM, least);
            self.packed(values.len(), |index| values[index] - least);
        }
    }

    /// Writes one column for each cell of the rows.
    pub fn table<T, const N: usize>(&mut self, rows: &[T], cells: impl Fn(&T) -> [u64; N]) {
        self.number(rows.len() as u64);
        let mut column = Vec::with_capacity(rows.len());
        for index in (0..N).filter(|_| !rows.is_empty()) {
            column.clear();
            column.extend(rows.iter().map(|row| cells(row)[index]));
            self.column(&column);
        }
    }

    fn form(&mut self, form: u64, base: u64) {
        self.number(form);
        self.number(base);
    }

    fn group(&mut self, values: &[u64]) {
        let width = u64::BITS - values.iter().fold(0, |bits, value| bits | value).leading_zeros();
        if width > WIDEST_PACKED {
            self.out.push(64);
            values.iter().for_each(|value| self.out.extend_from_slice(&value.to_le_bytes()));
            return;
        }
        let mut packed = [0; 256 + 8];
        let (mut pending, mut pending_bits, mut at) = (0u64, 0, 0u8);
        for value in values {
            pending |= value << pending_bits;
            pending_bits += width;
            packed[at as usize..][..8].copy_from_slice(&pending.to_le_bytes());
            at += (pending_bits / 8) as u8;
            pending >>= pending_bits & !7;
            pending_bits &= 7;
        }
        self.out.push(width as u8);
        self.out.extend_from_slice(&packed[..(values.len() * width as usize).div_ceil(8)]);
    }
}

/// Reads what a [`Writer`] wrote, in the same order.
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn number(&mut self) -> u64 {
        let len = 1 + self.0.iter().take_while(|&&byte| byte >= 0x80).count();
        self.take(len).iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f))
    }

    pub fn bytes(&mut self) -> &'a [u8] {
        let len = self.number() as usize;
        self.take(len)
    }

    /// Fills `out` with what `convert` makes of each value.
    #[inline]
    pub fn packed<T>(&mut self, out: &mut [T], mut convert: impl FnMut(u64) -> T) {
        for group in out.chunks_mut(GROUP) {
            let width = self.take(1)[0] as usize;
            let mask = u64::MAX.checked_shr(64 - width as u32).unwrap_or(0);
            for (index, slot) in group.iter_mut().enumerate() {
                let bit = index * width;
                let word = u64::from_le_bytes(self.0[bit / 8..bit / 8 + 8].try_into().expect("eight bytes"));
                *slot = convert((word >> (bit % 8)) & mask);
            }
            self.take((group.len() * width).div_ceil(8));
        }
    }

    pub fn column(&mut self, out: &mut [u64]) {
        let (form, mut base) = (self.number(), self.number());
        let mut advance = |step: u64| {
            base = base.wrapping_add(step);
            base
        };
        match form {
            CONSTANT => out.fill(base),
            RISING => self.packed(out, advance),
            SIGNED_STEPS => self.packed(out, |step| advance(unzigzag(step))),
            _ => self.packed(out, |offset| base + offset),
        }
    }

    pub fn table<const N: usize>(&mut self) -> impl Iterator<Item = [u64; N]> + use<N> {
        let len = self.number() as usize;
        let mut cells = vec![0; N * len];
        cells.chunks_mut(len.max(1)).for_each(|column| self.column(column));
        (0..len).map(move |row| std::array::from_fn(|column| cells[column * len + row]))
    }

    #[inline]
    fn take(&mut self, len: usize) -> &'a [u8] {
        self.0.split_off(..len).expect("pages are written by this crate")
    }
}

#[inline]
pub(crate) fn zigzag(signed: u64) -> u64 {
    (signed << 1) ^ ((signed as i64 >> 63) as u64)
}

#[inline]
pub(crate) fn unzigzag(value: u64) -> u64 {
    (value >> 1) ^ (value & 1).wrapping_neg()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn round_trip(values: &[u64]) -> (Vec<u64>, usize) {
        let mut page = Vec::new();
        Writer::page(&mut page, |writer| writer.table(values, |&value| [value]));
        (Reader(&page).table().map(|[value]| value).collect(), page.len())
    }

    proptest! {
        #[test]
        fn any_column_comes_back(base: u64, shift in 0..64u32, noise: Vec<u64>, is_sorted: bool) {
            let mut values: Vec<u64> = noise.iter().map(|noise| base.wrapping_add(noise >> shift)).collect();
            if is_sorted {
                values.sort();
            }
            prop_assert_eq!(round_trip(&values).0, values);
        }
    }

    #[test]
    fn a_slowly_wandering_value_costs_its_steps() {
        let values: Vec<u64> = (0..1024).map(|index| (1 << 50) + 3 * index - 5 * (index % 2)).collect();
        let (read, bytes) = round_trip(&values);
        assert_eq!(read, values);
        assert!(bytes < 1024 * 6 / 8, "{bytes} bytes");
    }
}
