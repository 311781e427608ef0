//! A buffer in front of the files, and the spellings of numbers.

use std::io;

use crate::Files;

/// Small enough to stay in the processor's cache.
const BUFFER_BYTES: usize = 256 << 10;
/// Room for two numbers of 32 bits, and what stands around them.
const PHRASE_BYTES: usize = 32;
const EIGHT_DIGITS: u64 = 100_000_000;
const ASCII_ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// Appends each of its arguments, which are [`Spelled`], to an [`Out`].
macro_rules! put {
    ($out:expr, $($piece:expr),+ $(,)?) => {{
        $($crate::out::Spelled::spell($piece, &mut $out.bytes);)+
    }};
}
pub(crate) use put;

pub(crate) struct Out<'a> {
    pub bytes: Vec<u8>,
    stem: &'a str,
    files: &'a mut dyn Files,
}

impl<'a> Out<'a> {
    pub fn new(stem: &'a str, files: &'a mut dyn Files) -> Out<'a> {
        Out { bytes: Vec::new(), stem, files }
    }

    /// Starts the file whose path is the trace's stem and then `rest`.
    pub fn start(&mut self, rest: &str) -> io::Result<()> {
        self.flush()?;
        self.files.start(&format!("{}{rest}", self.stem))
    }

    #[inline]
    pub fn flush_if_full(&mut self) -> io::Result<()> {
        if self.bytes.len() < BUFFER_BYTES { Ok(()) } else { self.flush() }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if !self.bytes.is_empty() {
            self.files.append(&self.bytes)?;
            self.bytes.clear();
        }
        Ok(())
    }
}

pub(crate) trait Spelled {
    fn spell(self, bytes: &mut Vec<u8>);
}

impl<T: AsRef<[u8]> + ?Sized> Spelled for &T {
    #[inline(always)]
    fn spell(self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(self.as_ref());
    }
}

macro_rules! in_decimal {
    ($($integer:ty),*) => {$(
        impl Spelled for $integer {
            #[inline(always)]
            fn spell(self, bytes: &mut Vec<u8>) {
                (self as u64).spell(bytes);
            }
        }
    )*};
}

in_decimal!(u32, usize);

/// The eight digits of `number`, the first in the lowest byte. It is halved three times, all halves at once.
#[inline(always)]
fn eight_digits(number: u64) -> u64 {
    let fours = (number / 10_000) | (number % 10_000) << 32;
    let high = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let pairs = high | (fours - 100 * high) << 16;
    let high = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
    high | (pairs - 10 * high) << 8
}

/// A library would give a slice, whose copy then costs more than the digits do.
impl Spelled for u64 {
    #[inline(always)]
    fn spell(self, bytes: &mut Vec<u8>) {
        let digits = eight_digits(self % EIGHT_DIGITS);
        if self < EIGHT_DIGITS {
            let zeros = (digits | 1 << 56).trailing_zeros() / 8;
            append_start(bytes, ((digits | ASCII_ZEROS) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize);
        } else {
            spell_apart(self / EIGHT_DIGITS, bytes);
            bytes.extend_from_slice(&(digits | ASCII_ZEROS).to_le_bytes());
        }
    }
}

#[inline(never)]
fn spell_apart(number: u64, bytes: &mut Vec<u8>) {
    number.spell(bytes);
}

impl Spelled for i64 {
    fn spell(self, bytes: &mut Vec<u8>) {
        bytes.extend((self < 0).then_some(b'-'));
        self.unsigned_abs().spell(bytes);
    }
}

/// A few words that stand in many lines.
pub(crate) struct Phrase([u8; PHRASE_BYTES], u8);

impl Phrase {
    pub fn new(text: String) -> Phrase {
        let mut bytes = [0; PHRASE_BYTES];
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Phrase(bytes, text.len() as u8)
    }
}

impl Spelled for &Phrase {
    #[inline(always)]
    fn spell(self, bytes: &mut Vec<u8>) {
        append_start(bytes, self.0, self.1.into());
    }
}

/// It must be finite.
impl Spelled for f64 {
    fn spell(self, bytes: &mut Vec<u8>) {
        match self as i64 {
            whole if whole as f64 == self => whole.spell(bytes),
            _ => format!("{self:?}").as_str().spell(bytes),
        }
    }
}

/// Appends the first `len` bytes of `word`. A copy of fixed size is much faster than one of `len` bytes.
#[inline(always)]
pub(crate) fn append_start<const N: usize>(bytes: &mut Vec<u8>, word: [u8; N], len: usize) {
    bytes.extend_from_slice(&word);
    bytes.truncate(bytes.len() - N + len);
}

pub(crate) struct Hex<T>(pub T);

impl<T: Into<u64>> Spelled for Hex<T> {
    #[inline(always)]
    fn spell(self, bytes: &mut Vec<u8>) {
        let number = self.0.into();
        let len = (number | 1).ilog2() / 4 + 1;
        let digit = |place: usize| b"0123456789abcdef"[(number << (64 - 4 * len) >> (60 - 4 * place)) as usize & 0xf];
        if len <= 4 {
            append_start::<4>(bytes, std::array::from_fn(digit), len as usize);
        } else {
            append_start::<16>(bytes, std::array::from_fn(digit), len as usize);
        }
    }
}

/// A number of units of 10^-`PLACES`, with all its decimals, which are nine at most.
#[derive(Clone, Copy)]
pub(crate) struct Fixed<const PLACES: u32>(pub u64);

impl<const PLACES: u32> Spelled for Fixed<PLACES> {
    #[inline(always)]
    fn spell(self, bytes: &mut Vec<u8>) {
        let one = 10u64.pow(PLACES);
        let fraction = self.0 % one;
        (self.0 / one).spell(bytes);
        append_start(bytes, [b'.', b'0' + (fraction / EIGHT_DIGITS) as u8], 1 + usize::from(PLACES == 9));
        let digits = (eight_digits(fraction % EIGHT_DIGITS) | ASCII_ZEROS).to_le_bytes();
        bytes.extend_from_slice(&digits[8 - PLACES.min(8) as usize..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_spelled_as_the_standard_library_does() {
        let edges = (0..19).flat_map(|power| [-1, 0, 1].map(|step| 10i64.pow(power) + step));
        for number in edges.chain((0..200_000).map(|own| own * 10_001)).chain([i64::MIN, i64::MAX, -7]) {
            let mut bytes = Vec::new();
            number.spell(&mut bytes);
            assert_eq!(bytes, number.to_string().as_bytes());
        }
    }
}
