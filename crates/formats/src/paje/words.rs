//! Cuts lines into words.

use std::borrow::Cow;

use wide::u8x16;

/// Lines shorter than this that have no quotes or comments are cut by bit masks, not byte by byte.
pub const WINDOW: usize = u64::BITS as usize;

#[derive(Clone, Copy, Default)]
pub struct Word<'a> {
    /// From its first byte to the end of the slice, so that several bytes can be loaded at once.
    onward: &'a [u8],
    len: usize,
}

impl<'a> Word<'a> {
    pub fn new(bytes: &'a [u8]) -> Word<'a> {
        Word::within(bytes, bytes.len())
    }

    #[inline(always)]
    pub fn within(onward: &'a [u8], len: usize) -> Word<'a> {
        Word { onward, len }
    }

    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.onward[..self.len]
    }

    pub fn text(self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes())
    }

    /// A word of up to seven bytes as one number, which no other word has.
    #[inline(always)]
    pub fn packed(self) -> Option<u64> {
        if self.len >= size_of::<u64>() {
            return None;
        }
        let bytes = match self.onward.first_chunk() {
            Some(&eight) => u64::from_le_bytes(eight),
            None => self.bytes().iter().rfold(0, |bytes, &byte| bytes << 8 | u64::from(byte)),
        };
        let end_mark = 1 << (8 * self.len);
        Some(bytes & (end_mark - 1) | end_mark)
    }
}

/// The lines of a slice, which must end in a newline, one at a time.
pub struct Words<'a> {
    text: &'a [u8],
    /// Where the next line starts.
    pub offset: usize,
    /// The starts and lengths of the current line's words, and then room.
    spans: Vec<(u32, u32)>,
    count: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a [u8]) -> Words<'a> {
        Words { text, offset: 0, spans: vec![(0, 0); WINDOW / 2], count: 0 }
    }

    /// Returns whether there was one.
    #[inline(always)]
    pub fn next_line(&mut self) -> bool {
        let Some(LineMasks { len, in_word, special: 0 }) = self.text[self.offset..].first_chunk().and_then(line_masks)
        else {
            return self.next_line_by_bytes();
        };
        let (mut starts, mut ends) = (in_word & !(in_word << 1), !in_word & (in_word << 1));
        let (offset, mut count) = (self.offset as u32, 0);
        let spans = &mut self.spans[..WINDOW / 2];
        while starts != 0 {
            let start = starts.trailing_zeros();
            spans[count % spans.len()] = (offset + start, ends.trailing_zeros() - start);
            (starts, ends, count) = (starts & (starts - 1), ends & (ends - 1), count + 1);
        }
        (self.offset, self.count) = (self.offset + len + 1, count);
        true
    }

    fn next_line_by_bytes(&mut self) -> bool {
        let (text, mut at) = (self.text, self.offset);
        if at == text.len() {
            return false;
        }
        self.count = 0;
        loop {
            match text[at] {
                b'\n' => break,
                b'#' => at = end_of(text, at, |byte| byte == b'\n'),
                b'"' => {
                    let end = end_of(text, at + 1, |byte| matches!(byte, b'"' | b'\r' | b'\n'));
                    self.add(at + 1, end);
                    at = end + usize::from(text[end] == b'"');
                }
                ..=b' ' => at += 1,
                _ => {
                    let end = end_of(text, at, |byte| byte <= b' ');
                    self.add(std::mem::replace(&mut at, end), end);
                }
            }
        }
        self.offset = at + 1;
        true
    }

    fn add(&mut self, start: usize, end: usize) {
        if self.count == self.spans.len() {
            self.spans.push((0, 0));
        }
        self.spans[self.count] = (start as u32, (end - start) as u32);
        self.count += 1;
    }

    /// Of the current line.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Word<'a>> {
        let &(start, len) = self.spans.get(index).filter(|_| index < self.count)?;
        Some(Word { onward: &self.text[start as usize..], len: len as usize })
    }

    pub fn iter(&self) -> impl Iterator<Item = Word<'a>> {
        (0..).map_while(|index| self.get(index))
    }
}

#[inline(always)]
fn end_of(text: &[u8], start: usize, is_end: impl Fn(u8) -> bool) -> usize {
    start + text[start..].iter().take_while(|&&byte| !is_end(byte)).count()
}

/// One bit for each byte of a line.
pub struct LineMasks {
    /// Without the newline.
    pub len: usize,
    /// Those that are no blanks.
    pub in_word: u64,
    /// Those that may start a quote or a comment.
    pub special: u64,
}

/// None if the line does not end in the window.
#[inline(always)]
pub fn line_masks(window: &[u8; WINDOW]) -> Option<LineMasks> {
    let (mut newlines, mut blanks, mut special) = (0, 0, 0);
    for (half, bytes) in window.as_chunks::<32>().0.iter().enumerate() {
        for (quarter, &bytes) in bytes.as_chunks::<16>().0.iter().enumerate() {
            let bytes = u8x16::from_array(bytes);
            let bits = |matches: u8x16| u64::from(matches.to_bitmask()) << (32 * half + 16 * quarter);
            let equal = |byte| bytes.simd_eq(u8x16::splat(byte));
            newlines |= bits(equal(b'\n'));
            blanks |= bits(bytes.simd_eq(bytes.min(u8x16::splat(b' '))));
            special |= bits(equal(b'"') | equal(b'#'));
        }
        if newlines != 0 {
            let (len, line) = (newlines.trailing_zeros() as usize, (newlines - 1) & !newlines);
            return Some(LineMasks { len, in_word: !blanks & line, special: special & line });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn cut<'a>(text: &'a [u8], next: fn(&mut Words<'a>) -> bool) -> (Vec<Cow<'a, str>>, usize) {
        let mut words = Words::new(text);
        assert!(next(&mut words));
        (words.iter().map(Word::text).collect(), text.len() - words.offset)
    }

    #[test]
    fn quotes_hold_blanks_and_a_comment_starts_only_at_a_word() {
        let (words, rest) = cut(b" 7\t\"a # b\" \"\" P#0 # gone\r\nnext\n", Words::next_line);
        assert_eq!(words, ["7", "a # b", "", "P#0"]);
        assert_eq!(rest, "next\n".len());
    }

    proptest! {
        #[test]
        fn masks_cut_as_the_byte_loop_does(line in "[a-cé \t\r]{0,70}[\"#]?") {
            let text = format!("{line}\n{}\n", "\"x\" ".repeat(20));
            assert_eq!(cut(text.as_bytes(), Words::next_line), cut(text.as_bytes(), Words::next_line_by_bytes));
        }
    }
}
