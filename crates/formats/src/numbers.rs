//! Numbers of any width in either byte order, from borrowed bytes.

/// Every read returns `None` when the bytes run out.
#[derive(Clone, Copy)]
pub(crate) struct Numbers<'a> {
    pub bytes: &'a [u8],
    pub is_big_endian: bool,
}

impl<'a> Numbers<'a> {
    #[inline]
    pub fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.bytes.split_off(..len)
    }

    /// Of one to eight bytes.
    #[inline]
    pub fn signed(&mut self, len: usize) -> Option<i64> {
        let (bytes, mut word) = (self.take(len)?, [0; 8]);
        let at_top = if self.is_big_endian {
            word[..len].copy_from_slice(bytes);
            i64::from_be_bytes(word)
        } else {
            word[8 - len..].copy_from_slice(bytes);
            i64::from_le_bytes(word)
        };
        Some(at_top >> (64 - 8 * len))
    }

    #[inline]
    pub fn i64(&mut self) -> Option<i64> {
        self.signed(8)
    }

    #[inline]
    pub fn f64(&mut self) -> Option<f64> {
        Some(f64::from_bits(self.i64()? as u64))
    }
}

/// The text before the first NUL.
pub(crate) fn text_until_nul(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]).into_owned()
}
