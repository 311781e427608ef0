//! A buffer in front of the files, and the spellings of numbers.

use std::io;

use crate::Files;

/// Small enough to stay in the processor's cache.
const BUFFER_BYTES: usize = 256 << 10;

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
                itoa::Buffer::new().format(self).spell(bytes);
            }
        }
    )*};
}

in_decimal!(u32, u64, i64, usize);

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

/// A number of units of 10^-`PLACES`, with all its decimals.
#[derive(Clone, Copy)]
pub(crate) struct Fixed<const PLACES: u32>(pub u64);

impl<const PLACES: u32> Spelled for Fixed<PLACES> {
    #[inline(always)]
    fn spell(self, bytes: &mut Vec<u8>) {
        let one = 10u64.pow(PLACES);
        (self.0 / one).spell(bytes);
        // The leading 1 keeps the fraction's zeros, and then makes way for the point.
        let point = bytes.len();
        (one + self.0 % one).spell(bytes);
        bytes[point] = b'.';
    }
}
