//! The tokens of JSON, cut out of a buffer without being copied or checked more than is needed to find their ends.

use std::borrow::Cow;

use wide::u8x16;

/// The zeros that follow a buffer's content, so that whole words can be read anywhere in it. No token has a zero, so
/// parsing stops at them.
pub const PADDING: usize = 32;

/// Where a step fails, `rest` is left at the fault.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a [u8],
}

#[derive(Clone, Copy)]
pub enum Token<'a> {
    /// Without its quotes, and with its escapes.
    Text(&'a [u8]),
    /// A number, or a word such as `true`.
    Bare(&'a [u8]),
    /// An object or an array, and all that follows it in the buffer.
    Nested { onward: &'a [u8], len: usize },
}

impl<'a> Token<'a> {
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Token::Text(bytes) | Token::Bare(bytes) => bytes,
            Token::Nested { onward, len } => &onward[..len],
        }
    }

    pub fn text(self) -> Cow<'a, str> {
        if let Token::Text(bytes) = self { unescaped(bytes) } else { String::from_utf8_lossy(self.bytes()) }
    }

    /// Also from a string, as some tracers write every number.
    #[inline]
    pub fn number<T: std::str::FromStr>(self) -> Option<T> {
        str::from_utf8(self.bytes()).ok()?.parse().ok()
    }

    /// The keys and values of an object, as far as they are well-formed.
    pub fn members(self) -> impl Iterator<Item = (&'a [u8], Token<'a>)> {
        let mut cursor = Cursor { rest: if let Token::Nested { onward, .. } = self { onward } else { &[] } };
        let mut separator = b'{';
        std::iter::from_fn(move || {
            cursor.take(std::mem::replace(&mut separator, b','))?;
            Some((cursor.key()?, cursor.value()?))
        })
    }
}

/// A string with an escape that JSON does not know, such as a path of Windows, stays as it is written.
pub fn unescaped(bytes: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(bytes);
    if !bytes.contains(&b'\\') {
        return text;
    }
    serde_json::from_str(&format!("\"{text}\"")).map_or(text, Cow::Owned)
}

/// The position of the first of the `wanted` bytes, or of a zero.
#[inline(always)]
fn find<const N: usize>(text: &[u8], wanted: [u8; N]) -> Option<usize> {
    let mut at = 0;
    loop {
        let bytes = u8x16::from_array(*text.get(at..)?.first_chunk()?);
        let hits = wanted.iter().fold(bytes.simd_eq(u8x16::ZERO), |hits, &own| hits | bytes.simd_eq(u8x16::splat(own)));
        match hits.to_bitmask() {
            0 => at += 16,
            mask => return Some(at + mask.trailing_zeros() as usize),
        }
    }
}

impl<'a> Cursor<'a> {
    /// The next byte that is no white space.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.rest.first()? {
                b' ' | b'\n' | b'\r' | b'\t' => self.rest = &self.rest[1..],
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    pub fn take(&mut self, byte: u8) -> Option<()> {
        (self.rest.first() == Some(&byte) || self.peek()? == byte).then(|| self.rest = &self.rest[1..])
    }

    /// With its colon.
    #[inline]
    pub fn key(&mut self) -> Option<&'a [u8]> {
        self.take(b'"')?;
        let key = self.rest_of_text()?;
        self.take(b':').map(|()| key)
    }

    #[inline(always)]
    pub fn value(&mut self) -> Option<Token<'a>> {
        match self.peek()? {
            b'"' => {
                self.rest = &self.rest[1..];
                self.rest_of_text().map(Token::Text)
            }
            b'{' | b'[' => self.nested(),
            _ => {
                let len = find(self.rest, *b",}\"")?;
                let bare = self.rest.split_off(..len)?.trim_ascii_end();
                (len > 0).then_some(Token::Bare(bare))
            }
        }
    }

    #[inline(always)]
    fn rest_of_text(&mut self) -> Option<&'a [u8]> {
        let (text, mut len) = (self.rest, 0);
        loop {
            len += find(&text[len..], *b"\"\\")?;
            match text[len] {
                b'"' => {
                    self.rest = &text[len + 1..];
                    return Some(&text[..len]);
                }
                b'\\' => len += 2,
                _ => {
                    self.rest = &text[len..];
                    return None;
                }
            }
        }
    }

    #[inline(never)]
    fn nested(&mut self) -> Option<Token<'a>> {
        let (onward, mut depth) = (self.rest, 0usize);
        loop {
            self.rest = &self.rest[find(self.rest, *b"\"{}[]")?..];
            let (&byte, rest) = self.rest.split_first().filter(|&(&byte, _)| byte != 0)?;
            self.rest = rest;
            match byte {
                b'"' => {
                    self.rest_of_text()?;
                    // Otherwise one stray quote would turn the rest of the file inside out.
                    matches!(self.peek()?, b':' | b',' | b'}' | b']').then_some(())?;
                }
                b'{' | b'[' => depth += 1,
                _ if depth == 1 => return Some(Token::Nested { onward, len: onward.len() - rest.len() }),
                _ => depth -= 1,
            }
        }
    }
}
