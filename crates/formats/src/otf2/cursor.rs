/// Reads OTF2's encodings from borrowed bytes. Every read returns `None` when the bytes run out or make no sense.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub is_big_endian: bool,
}

const ALL_BITS: u8 = 0xff;

impl<'a> Cursor<'a> {
    /// Takes the two bytes that start every file and every chunk, and that give the byte order.
    pub fn after_magic(bytes: &'a [u8]) -> Option<Cursor<'a>> {
        match bytes {
            [3, order @ (0x42 | 0x23), bytes @ ..] => Some(Cursor { bytes, is_big_endian: *order == 0x23 }),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn u8(&mut self) -> Option<u8> {
        self.bytes.split_off_first().copied()
    }

    #[inline(always)]
    pub fn u64(&mut self) -> Option<u64> {
        let (bytes, rest) = self.bytes.split_first_chunk()?;
        self.bytes = rest;
        Some(if self.is_big_endian { u64::from_be_bytes(*bytes) } else { u64::from_le_bytes(*bytes) })
    }

    /// An unsigned number of up to eight bytes.
    #[inline(always)]
    pub fn unsigned(&mut self, len: usize) -> Option<u64> {
        if let (Some(word), 0..8, false) = (self.bytes.first_chunk(), len, self.is_big_endian) {
            self.bytes = &self.bytes[len..];
            return Some(u64::from_le_bytes(*word) & !(u64::MAX << (8 * len)));
        }
        let bytes = self.bytes.split_off(..len)?.iter();
        let append = |value: u64, &byte| value << 8 | u64::from(byte);
        Some(if self.is_big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) })
    }

    #[inline(always)]
    pub fn c32(&mut self) -> Option<u32> {
        self.compressed(4).map(|value| value as u32)
    }

    #[inline(always)]
    pub fn c64(&mut self) -> Option<u64> {
        self.compressed(8)
    }

    pub fn text(&mut self) -> Option<String> {
        let text = self.bytes.split_off(..memchr::memchr(0, self.bytes)?)?;
        self.u8()?;
        Some(String::from_utf8_lossy(text).into_owned())
    }

    /// Takes a length and as many bytes.
    #[inline(always)]
    pub fn record(&mut self) -> Option<Cursor<'a>> {
        let len = match self.u8()? {
            ALL_BITS => self.u64()?.try_into().ok()?,
            len => len.into(),
        };
        Some(Cursor { bytes: self.bytes.split_off(..len)?, ..*self })
    }

    /// Takes one compressed number, undecoded.
    pub fn bare_record(&mut self) -> Option<Cursor<'a>> {
        let start = *self;
        self.c64()?;
        Some(Cursor { bytes: &start.bytes[..start.bytes.len() - self.bytes.len()], ..start })
    }

    #[inline(always)]
    fn compressed(&mut self, most_bytes: u8) -> Option<u64> {
        match self.u8()? {
            len if len <= most_bytes => self.unsigned(len.into()),
            ALL_BITS => Some(u64::MAX),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compressed_numbers_in_both_byte_orders() {
        let padded = |bytes: &[u8]| [bytes, &[0; 8]].concat();
        for bytes in
            [padded(b"\x03\x42\x02\x34\x12"), b"\x03\x42\x02\x34\x12".to_vec(), padded(b"\x03\x23\x02\x12\x34")]
        {
            assert_eq!(Cursor::after_magic(&bytes).unwrap().c32(), Some(0x1234));
        }
        assert_eq!(Cursor::after_magic(b"\x03\x42\xff").unwrap().c32(), Some(u32::MAX));
        assert_eq!(Cursor::after_magic(&padded(b"\x03\x42\x05")).unwrap().c32(), None);
    }
}
