//! Integer columns, bit-packed in groups of 32 that each have their own width, so that one long pause costs its
//! group and not its block. Every page of the store is a run of these.

use bitpacking::{BitPacker, BitPacker1x};

const GROUP: usize = BitPacker1x::BLOCK_LEN;
/// Values are packed as their low halves, after their high halves in the rare column that has any.
const HALF_BITS: u32 = 32;

pub(crate) const EMPTY_TABLE: &[u8] = &[0];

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
        self.raw(bytes);
    }

    pub fn raw(&mut self, bytes: &[u8]) {
        self.out.extend_from_slice(bytes);
    }

    /// Writes [`Writer::bytes`] with one bit for each item, the first in the lowest.
    #[inline]
    pub fn flags<T>(&mut self, items: &[T], is_set: impl Fn(&T) -> bool) {
        // The product moves bit 0 of each of eight bytes into the top byte.
        let gather = |flags: [u8; 8]| (u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        let mut flags: Vec<u8> = items.iter().map(|item| is_set(item).into()).collect();
        flags.resize(items.len().next_multiple_of(8), 0);
        self.bytes(&flags.as_chunks().0.iter().copied().map(gather).collect::<Vec<u8>>());
    }

    /// Writes `values` as they are.
    #[inline]
    pub fn packed(&mut self, values: impl Iterator<Item = u64> + Clone) {
        let mut bits = 0;
        let low = values.clone().map(|value| {
            bits |= value;
            value as u32
        });
        let low: Vec<u32> = low.collect();
        self.number((bits >> HALF_BITS != 0).into());
        if bits >> HALF_BITS != 0 {
            self.halves(&values.map(|value| (value >> HALF_BITS) as u32).collect::<Vec<_>>());
        }
        self.halves(&low);
    }

    /// Writes `values` in whichever form suits them: a constant, offsets from the least, or steps.
    pub fn column(&mut self, values: &[u64]) {
        let first = values.first().copied().unwrap_or(0);
        if values.iter().fold(0, |bits, value| bits | (value ^ first)) == 0 {
            return self.form(CONSTANT, first);
        }
        let steps = values.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]));
        let signed_steps = steps.clone().fold(0, |bits, step| bits | zigzag(step));
        if signed_steps & 1 == 0 {
            self.form(RISING, first);
            return self.packed(steps);
        }
        let (least, most) = values.iter().fold((first, first), |(least, most), &new| (least.min(new), most.max(new)));
        if signed_steps.leading_zeros() > (most - least).leading_zeros() {
            self.form(SIGNED_STEPS, first);
            self.packed(steps.map(zigzag));
        } else {
            self.form(ABOVE_MINIMUM, least);
            self.packed(values.iter().map(|value| value - least));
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

    fn halves(&mut self, halves: &[u32]) {
        let mut end = self.out.len();
        self.out.resize(end + halves.len().div_ceil(GROUP) * (1 + size_of::<[u32; GROUP]>()), 0);
        let mut pack = |group: &[u32; GROUP], len| {
            let width = (u32::BITS - group.iter().fold(0, |bits, half| bits | half).leading_zeros()) as u8;
            self.out[end] = width;
            BitPacker1x.compress(group, &mut self.out[end + 1..], width);
            end += 1 + packed_bytes(len, width);
        };
        let (whole, rest) = halves.as_chunks();
        whole.iter().for_each(|group| pack(group, GROUP));
        if !rest.is_empty() {
            pack(&padded(rest), rest.len());
        }
        self.out.truncate(end);
    }
}

/// The packer takes only whole groups.
fn padded<T: Copy + Default, const N: usize>(part: &[T]) -> [T; N] {
    let mut whole = [T::default(); N];
    whole[..part.len()].copy_from_slice(part);
    whole
}

fn packed_bytes(len: usize, width: u8) -> usize {
    (len * usize::from(width)).div_ceil(8)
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
        let high = (self.number() == 1).then(|| self.halves(out.len()));
        let low = self.halves(out.len()).into_iter().map(u64::from);
        match high {
            None => out.iter_mut().zip(low).for_each(|(slot, value)| *slot = convert(value)),
            Some(high) => {
                let values = high.into_iter().zip(low).map(|(high, low)| u64::from(high) << HALF_BITS | low);
                out.iter_mut().zip(values).for_each(|(slot, value)| *slot = convert(value));
            }
        }
    }

    /// `out` must not be empty.
    pub fn column(&mut self, out: &mut [u64]) {
        let (form, mut base) = (self.number(), self.number());
        out[0] = base;
        let mut advance = |step: u64| {
            base = base.wrapping_add(step);
            base
        };
        match form {
            CONSTANT => out.fill(base),
            RISING => self.packed(&mut out[1..], advance),
            SIGNED_STEPS => self.packed(&mut out[1..], |step| advance(unzigzag(step))),
            _ => self.packed(out, |offset| base + offset),
        }
    }

    pub fn table<const N: usize>(&mut self) -> impl Iterator<Item = [u64; N]> + use<N> {
        let len = self.number() as usize;
        let mut cells = vec![0; N * len];
        cells.chunks_mut(len.max(1)).for_each(|column| self.column(column));
        (0..len).map(move |row| std::array::from_fn(|column| cells[column * len + row]))
    }

    /// At least `len` values: the last group is filled up.
    fn halves(&mut self, len: usize) -> Vec<u32> {
        let mut halves = vec![0; len.next_multiple_of(GROUP)];
        for (group, first) in halves.as_chunks_mut::<GROUP>().0.iter_mut().zip((0..).step_by(GROUP)) {
            let width = self.take(1)[0];
            let packed = self.take(packed_bytes(GROUP.min(len - first), width));
            if first + GROUP <= len {
                BitPacker1x.decompress(packed, group, width);
            } else {
                BitPacker1x.decompress(&padded::<u8, { 4 * GROUP }>(packed), group, width);
            }
        }
        halves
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
