//! OTF's numbers, which are lower-case hex.

const NOT_HEX: u8 = 0xff;

static HEX_DIGITS: [u8; 256] = {
    let mut digits = [NOT_HEX; 256];
    let mut value = 0;
    while value < 16 {
        digits[b"0123456789abcdef"[value] as usize] = value as u8;
        value += 1;
    }
    digits
};

#[inline]
pub fn is_hex(byte: u8) -> bool {
    HEX_DIGITS[byte as usize] != NOT_HEX
}

/// The value and the count of the hex digits that `text` starts with.
#[inline(always)]
pub fn leading_hex(text: &[u8]) -> (u64, usize) {
    let (mut value, mut len) = (0, 0);
    while let Some(digit) = text.get(len).map(|&byte| HEX_DIGITS[byte as usize]).filter(|&digit| digit != NOT_HEX) {
        value = value << 4 | u64::from(digit);
        len += 1;
    }
    (value, len)
}

/// Like [`leading_hex`] for eight bytes at once, which is faster for a long number and has no loop whose end the
/// processor must guess.
#[inline(always)]
fn leading_hex_of_word(word: &[u8; 8]) -> (u32, usize) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let word = u64::from_le_bytes(*word);
    // The top bit of each byte gives the answer. A byte that is not ASCII carries into those after it, which are unused.
    let at_least = |least: u8| word.wrapping_add(EACH * u64::from(0x80 - least));
    let is_letter = at_least(b'a') & !at_least(b'f' + 1) & (EACH << 7);
    let is_digit = at_least(b'0') & !at_least(b'9' + 1) | is_letter;
    let len = ((!is_digit | word) & (EACH << 7)).trailing_zeros() / 8;
    let digits = ((word & (EACH * 0xf)) + (is_letter >> 7) * 9).swap_bytes();
    let pairs = (digits | digits >> 4) & 0x00ff_00ff_00ff_00ff;
    let quads = (pairs | pairs >> 8) & 0x0000_ffff_0000_ffff;
    ((u64::from((quads | quads >> 16) as u32) >> (32 - 4 * len)) as u32, len as usize)
}

/// If the first line is nothing but hex digits: their value, their count, and the text after the line.
/// It gives up on the last few bytes of `text`.
#[inline(always)]
pub fn hex_line(text: &[u8]) -> Option<(u64, usize, &[u8])> {
    let window: &[u8; 17] = text.first_chunk()?;
    let (value, mut len) = leading_hex_of_word(window.first_chunk()?);
    let mut value = u64::from(value);
    if window[len] != b'\n' {
        let (low, low_len) = leading_hex_of_word(window[8..].first_chunk().filter(|_| len == 8)?);
        (value, len) = (value << (4 * low_len) | u64::from(low), 8 + low_len);
        (window[len] == b'\n').then_some(())?;
    }
    Some((value, len, &text[len + 1..]))
}

/// The line that names one process, which libotf repeats after every time.
#[derive(Clone, Copy)]
pub struct ProcessLine {
    bytes: u128,
    mask: u128,
    len: usize,
}

impl ProcessLine {
    pub fn new(process: u32) -> ProcessLine {
        let line = format!("*{process:x}\n");
        let bytes = line.bytes().rfold(0, |bytes, byte| bytes << 8 | u128::from(byte));
        ProcessLine { bytes, mask: (1 << (8 * line.len())) - 1, len: line.len() }
    }

    /// The text after this line, if it starts with it. It gives up on the last few bytes of `text`.
    #[inline(always)]
    pub fn strip_from<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        text.get(self.len..)
            .filter(|_| text.first_chunk().is_some_and(|&head| u128::from_le_bytes(head) & self.mask == self.bytes))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn words_and_bytes_read_alike(digits in "[0-9a-f]{0,18}", end in prop_oneof![Just(b'\n'), any::<u8>()], rest: [u8; 17]) {
            let text = [digits.as_bytes(), &[end], &rest].concat();
            let (value, len) = leading_hex(&text);
            let expected = (len <= 16 && text[len] == b'\n').then(|| (value, len, &text[len + 1..]));
            prop_assert_eq!(hex_line(&text), expected);
        }
    }
}
