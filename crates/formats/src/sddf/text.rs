//! The text form. White space is free, and PVM does not escape its strings, so nothing can be split beforehand.

use std::rc::Rc;

use memchr::memmem;
use tracedrop_model::NoticeKind;

use super::packets::{Data, Descriptor, Descriptors, Field, Item, Parsed, Scalar};
use crate::Value;
use crate::numbers::text_until_nul;

const MAGIC: &[u8] = b"SDDFA";
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const END: &[u8] = b";;";
/// A damaged count must not make the reader wait for the rest of the file.
const LONGEST_COUNTED_STRING: usize = 1 << 20;

/// The bytes before the first packet.
pub fn header_len(head: &[u8]) -> usize {
    let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head);
    head.len() - text.trim_ascii_start().strip_prefix(MAGIC).unwrap_or(text).len()
}

/// PVM and TAU leave out the first line, and start with attributes and a descriptor.
pub fn is_start(head: &[u8]) -> bool {
    let (header, rest) = head.split_at(header_len(head));
    let mut text = Text { rest, is_all: true, has_run_out: false };
    let mut declares = || {
        text.expect(b"/*").and_then(|()| text.attributes())?;
        text.accept(END);
        text.expect(b"#").and_then(|()| text.number::<i64>()).and_then(|_| text.expect(b":"))
    };
    header.ends_with(MAGIC) || declares().is_some()
}

/// `is_all` if the file ends with these bytes.
pub fn packet(bytes: &[u8], is_all: bool, descriptors: &mut Descriptors) -> Parsed {
    let mut text = Text { rest: bytes, is_all, has_run_out: false };
    let item = text.item(descriptors);
    match item {
        _ if bytes.is_empty() || text.has_run_out && !is_all => Parsed::Incomplete,
        Some(item) => Parsed::Item(item, bytes.len() - text.rest.len()),
        None if text.has_run_out => Parsed::Incomplete,
        None => match memmem::find(bytes, END) {
            Some(end) => Parsed::Item(Item::Fault(NoticeKind::BadRecord), end + END.len()),
            None => Parsed::Incomplete,
        },
    }
}

struct Text<'a> {
    rest: &'a [u8],
    is_all: bool,
    /// Whether more bytes might have changed what was read.
    has_run_out: bool,
}

impl<'a> Text<'a> {
    fn item(&mut self, descriptors: &mut Descriptors) -> Option<Item> {
        self.skip_space();
        if self.rest.is_empty() || self.accept(END) {
            return Some(Item::Skipped);
        }
        if self.accept(b"/*") {
            return self.attributes().map(Item::Attributes);
        }
        if self.accept(b"%") {
            return self.through(END).map(|_| Item::Skipped);
        }
        if self.accept(b"#") {
            self.number::<i64>().and_then(|_| self.expect(b":"))?;
            let (name, fields) = (self.quoted()?, self.fields()?);
            descriptors.by_name.insert(name.to_vec(), Rc::new(Descriptor::new(unescaped(name), fields)));
            return Some(Item::Declaration);
        }
        let descriptor = descriptors.by_name.get(self.quoted()?)?.clone();
        self.expect(b"{")?;
        let values = descriptor.fields.iter().map(|field| self.value(field)).collect::<Option<_>>()?;
        self.expect(b"}").map(|()| Item::Data(Data { descriptor, values }))
    }

    fn attributes(&mut self) -> Option<Vec<(String, String)>> {
        let pair = |line: &[u8]| {
            let mut line = Text { rest: line, is_all: true, has_run_out: false };
            line.accept(b"*");
            Some((unescaped(line.quoted()?), unescaped(line.quoted()?)))
        };
        Some(self.through(b"*/")?.split(|&byte| byte == b'\n').filter_map(pair).collect())
    }

    fn fields(&mut self) -> Option<Vec<Field>> {
        self.expect(b"{")?;
        let mut fields = Vec::new();
        while !self.accept(b"}") {
            let scalar = match std::iter::from_fn(|| self.word()).last()? {
                b"char" => Scalar::Char,
                b"int" | b"short" | b"long" | b"unsigned" => Scalar::Long,
                b"float" | b"double" => Scalar::Double,
                _ => return None,
            };
            let (name, mut dimensions) = (unescaped(self.quoted()?), 0);
            while self.accept(b"[") {
                self.expect(b"]")?;
                dimensions += 1;
            }
            self.expect(b";")?;
            fields.push(Field { name, scalar, dimensions });
        }
        Some(fields)
    }

    fn value(&mut self, field: &Field) -> Option<Value> {
        let mut last_len = None;
        while self.accept(b"[") {
            last_len = Some(self.number()?);
            self.expect(b"]")?;
        }
        let (mut depth, mut cells) = (0usize, Vec::new());
        loop {
            if self.accept(b"{") {
                depth += 1;
                continue;
            }
            if depth > 0 && self.accept(b"}") {
                depth -= 1;
            } else {
                cells.push(self.cell(field.scalar, last_len)?);
            }
            self.accept(b",");
            if depth == 0 {
                break;
            }
        }
        match (field.scalar, field.dimensions, cells.len()) {
            (Scalar::Char, ..=1, 0) => Some(Value::Text(String::new())),
            (Scalar::Char, ..=1, 1) | (_, 0, 1) => cells.pop(),
            _ => Some(Value::List(cells)),
        }
    }

    fn cell(&mut self, scalar: Scalar, len: Option<usize>) -> Option<Value> {
        match scalar {
            Scalar::Float | Scalar::Double => self.number().map(Value::Float),
            Scalar::Char if self.accept(b"'") => self.through(b"'").map(unescaped).map(Value::Text),
            Scalar::Char if self.rest.starts_with(b"\"") => {
                len.and_then(|len| self.counted(len)).or_else(|| self.quoted().map(unescaped)).map(Value::Text)
            }
            _ => {
                let number: i128 = self.number()?;
                number.try_into().map(Value::Signed).or(number.try_into().map(Value::Unsigned)).ok()
            }
        }
    }

    /// PVM's count includes a final NUL that is not written; Pablo's does not.
    fn counted(&mut self, len: usize) -> Option<String> {
        let content = self.rest.get(1..).filter(|_| len <= LONGEST_COUNTED_STRING)?;
        [len.saturating_sub(1), len].into_iter().find_map(|len| {
            self.has_run_out |= !self.is_all && content.len() <= len;
            let (text, after) = content.split_at_checked(len)?;
            let after = after.strip_prefix(b"\"")?;
            self.has_run_out |= after.trim_ascii_start().is_empty();
            after.trim_ascii_start().starts_with(b"}").then(|| {
                self.rest = after;
                text_until_nul(text)
            })
        })
    }

    fn quoted(&mut self) -> Option<&'a [u8]> {
        self.expect(b"\"")?;
        let rest = self.rest;
        let end = memchr::memchr_iter(b'"', rest).find(|&at| !rest[..at].ends_with(b"\\"));
        self.has_run_out |= end.is_none();
        self.rest = &rest[end? + 1..];
        Some(&rest[..end?])
    }

    fn number<T: std::str::FromStr>(&mut self) -> Option<T> {
        str::from_utf8(self.word()?).ok()?.parse().ok()
    }

    fn word(&mut self) -> Option<&'a [u8]> {
        self.skip_space();
        let len = self.rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
        self.has_run_out |= len == self.rest.len();
        self.rest.split_off(..len).filter(|word| !word.is_empty())
    }

    /// Takes `mark` too, and gives what precedes it.
    fn through(&mut self, mark: &[u8]) -> Option<&'a [u8]> {
        let end = memmem::find(self.rest, mark);
        self.has_run_out |= end.is_none();
        self.rest.split_off(..end? + mark.len())?.strip_suffix(mark)
    }

    fn expect(&mut self, token: &[u8]) -> Option<()> {
        self.accept(token).then_some(())
    }

    fn accept(&mut self, token: &[u8]) -> bool {
        self.skip_space();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// Also the attributes of names, which may hold free text.
    fn skip_space(&mut self) {
        self.rest = self.rest.trim_ascii_start();
        while self.rest.starts_with(b"//") {
            self.rest = self.rest[memchr::memchr(b'\n', self.rest).unwrap_or(self.rest.len())..].trim_ascii_start();
        }
        // No token is longer than two bytes.
        self.has_run_out |= self.rest.len() < 2;
    }
}

fn unescaped(text: &[u8]) -> String {
    text_until_nul(text).replace("\\\"", "\"")
}
