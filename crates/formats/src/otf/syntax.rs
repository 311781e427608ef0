//! One line of an OTF file, taken apart.

use tracedrop_model::Time;

use super::FileKind;
use super::hex::{is_hex, leading_hex};
use super::layouts::{Field, Form, KEY_VALUE, KEY_VALUE_TAG, Layout, Tag, layouts};
use crate::{Fields, Value};

const MOST_FIELDS: usize = 8;
const BYTES_TYPE: u64 = 11;

pub enum Line<'a> {
    Blank,
    Time(Time),
    Process(u32),
    /// Belongs to the next record.
    KeyValue(u32, Value),
    Record(&'static Layout, Parsed<'a>),
    Unknown(&'a [u8]),
    Malformed,
}

/// A record's fields by their position in its layout. Absent numbers are 0.
#[derive(Default)]
pub struct Parsed<'a> {
    pub numbers: [u64; MOST_FIELDS],
    /// The fields that are not numbers, as they stand in the line.
    raw: [Option<&'a [u8]>; 2],
    present: u8,
}

impl Parsed<'_> {
    /// The record's first text.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.raw[0].unwrap_or_default())
    }

    pub fn fields(&self, layout: &Layout) -> Fields {
        let mut fields = Fields::default();
        let mut raw = self.raw.iter().flatten();
        for (index, field) in layout.fields.iter().enumerate() {
            let is_present = self.present >> index & 1 == 1;
            let bytes = if is_present && field.form != Form::Number { raw.next().copied() } else { None };
            let numbers = |separator| {
                let items = bytes.unwrap_or_default().split(move |&byte| byte == separator);
                items.filter_map(|item| Cursor(item).number())
            };
            let value = match field.form {
                Form::Number => Value::Unsigned(self.numbers[index]),
                Form::Text => Value::Text(String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned()),
                Form::List => Value::List(numbers(b',').map(Value::Unsigned).collect()),
                Form::Version => Value::Text(numbers(b'.').map(|part| part.to_string()).collect::<Vec<_>>().join(".")),
            };
            // A counter can name its group twice, and the second stands.
            match fields.0.iter_mut().find(|(name, _)| name == field.name) {
                Some((_, earlier)) if is_present => *earlier = value,
                Some(_) => {}
                None => fields.push(field.name, value),
            }
        }
        fields
    }
}

/// Splits off the first line of `text`, without its newline.
#[inline]
pub fn take_line<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let end = memchr::memchr(b'\n', text).unwrap_or(text.len());
    let line = &text[..end];
    *text = text.get(end + 1..).unwrap_or_default();
    line
}

pub fn parse(line: &[u8], file: FileKind) -> Line<'_> {
    let mut cursor = Cursor(line);
    cursor.skip_blanks();
    let parsed = match cursor.0 {
        [] => Some(Line::Blank),
        [b'*', rest @ ..] if file.has_context_lines() => Cursor(rest).number().map(|id| Line::Process(id as u32)),
        [first, ..] if file.has_context_lines() && is_hex(*first) => {
            cursor.number().map(|ticks| Line::Time(Time::from_unsigned(ticks)))
        }
        _ => match cursor.keyword() {
            b"K" | b"KEY" => cursor.key_value(),
            keyword => {
                let is_spelt = |layout: &&Layout| spells(keyword, layout.short) || spells(keyword, layout.long);
                match layouts(file).into_iter().find_map(|layouts| layouts.iter().find(is_spelt)) {
                    Some(layout) => cursor.fields(layout.fields).map(|parsed| Line::Record(layout, parsed)),
                    None => Some(Line::Unknown(line.trim_ascii())),
                }
            }
        },
    };
    parsed.unwrap_or(Line::Malformed)
}

/// Adds a key-value to those that wait for their record. Long byte values continue over several lines.
pub fn add_key_value(pending: &mut Vec<(u32, Value)>, key: u32, value: Value) {
    match (pending.last_mut(), value) {
        (Some((last_key, Value::Text(digits))), Value::Text(more)) if *last_key == key => digits.push_str(&more),
        (_, value) => pending.push((key, value)),
    }
}

/// These words are a few bytes long, too short to repay a call to `memcmp`.
#[inline]
fn spells(word: &[u8], spelling: &str) -> bool {
    word.len() == spelling.len() && word.iter().zip(spelling.bytes()).all(|(&a, b)| a == b)
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn fields(&mut self, fields: &[Field]) -> Option<Parsed<'a>> {
        let mut parsed = Parsed::default();
        for (index, field) in fields.iter().enumerate() {
            self.skip_blanks();
            let is_there = match &field.tag {
                Some(tag) => self.tag(tag, field.form == Form::List),
                None => !field.is_optional || self.0.first().copied().is_some_and(is_hex),
            };
            if !is_there && field.is_optional {
                continue;
            }
            is_there.then_some(())?;
            parsed.present |= 1 << index;
            let raw = match field.form {
                Form::Number => {
                    parsed.numbers[index] = self.number()?;
                    continue;
                }
                Form::Text => self.text()?,
                Form::List | Form::Version => self.take_while(|byte| is_hex(byte) || b",. \t".contains(&byte)),
            };
            *parsed.raw.iter_mut().find(|slot| slot.is_none())? = Some(raw);
        }
        Some(parsed)
    }

    fn key_value(&mut self) -> Option<Line<'a>> {
        let [key, value_type, ..] = self.fields(KEY_VALUE)?.numbers;
        self.skip_blanks();
        self.tag(&KEY_VALUE_TAG, false).then_some(())?;
        self.skip_blanks();
        let value = match value_type {
            BYTES_TYPE => Value::Text(String::from_utf8_lossy(self.take_while(is_hex)).into_owned()),
            1 => Value::Signed((self.number()? as i8).into()),
            3 => Value::Signed((self.number()? as i16).into()),
            5 => Value::Signed((self.number()? as i32).into()),
            7 => Value::Signed(self.number()? as i64),
            9 => Value::Float(f32::from_bits(self.number()? as u32).into()),
            10 => Value::Float(f64::from_bits(self.number()?)),
            _ => Value::Unsigned(self.number()?),
        };
        Some(Line::KeyValue(key as u32, value))
    }

    fn keyword(&mut self) -> &'a [u8] {
        let mark = usize::from(self.0.starts_with(b"#"));
        self.take(mark + Cursor(&self.0[mark..]).capitals().len())
    }

    /// Takes `tag` if it comes next. The tag of an empty list runs into the tag after it.
    #[inline]
    fn tag(&mut self, tag: &Tag, may_run_on: bool) -> bool {
        let word = self.capitals();
        let len = match tag {
            _ if tag.iter().any(|spelling| spells(word, spelling)) => word.len(),
            [short, ..] if may_run_on && word.starts_with(short.as_bytes()) => short.len(),
            _ => return false,
        };
        self.take(len);
        true
    }

    #[inline]
    fn number(&mut self) -> Option<u64> {
        self.skip_blanks();
        let (value, len) = leading_hex(self.0);
        self.take(len);
        (1..=16).contains(&len).then_some(value)
    }

    fn text(&mut self) -> Option<&'a [u8]> {
        self.skip_blanks();
        self.0 = self.0.strip_prefix(b"\"")?;
        let text = self.take_while(|byte| byte != b'"');
        self.0 = self.0.strip_prefix(b"\"")?;
        Some(text)
    }

    #[inline]
    fn capitals(&self) -> &'a [u8] {
        Cursor(self.0).take_while(|byte| byte.is_ascii_uppercase())
    }

    #[inline]
    fn skip_blanks(&mut self) {
        self.0 = self.0.trim_ascii_start();
    }

    #[inline]
    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.0.iter().take_while(|&&byte| is_wanted(byte)).count())
    }

    #[inline]
    fn take(&mut self, len: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(len);
        self.0 = rest;
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str, file: FileKind) -> String {
        match parse(line.as_bytes(), file) {
            Line::Record(layout, parsed) => format!("{} {}", layout.kind.name(), parsed.fields(layout)),
            Line::KeyValue(key, value) => format!("key {key} {value}"),
            Line::Unknown(_) => "unknown".into(),
            Line::Malformed => "malformed".into(),
            Line::Blank | Line::Time(_) | Line::Process(_) => "context".into(),
        }
    }

    #[test]
    fn short_long_and_old_spellings_mean_the_same() {
        for line in ["S2L40T5C64X1", "SEND 2 LEN 40 TAG 5 COMM 64 SCL 1\r", "S2L40A5C64S1"] {
            assert_eq!(read(line, FileKind::Events), "SendMsg receiver=2 bytes=64 tag=5 comm=100 scl=1");
        }
    }

    #[test]
    fn odd_lines() {
        use FileKind::*;
        for (line, file, expected) in [
            ("DPG65MNM\"x\"", Definitions, "DefProcGroup id=101 members=[] name=\"x\""),
            ("DV1.c.5\"salmon\"", Definitions, "DefVersion version=\"1.12.5\" text=\"salmon\""),
            ("DCNT1G0N\"f\"P0G7U\"#\"", Definitions, "DefCounter id=1 group=7 name=\"f\" properties=0 unit=\"#\""),
            ("L", Events, "Leave function=0 scl=0"),
            ("K21Y1Vfd", Events, "key 33 -3"),
            ("SF1N1E1I1", Events, "unknown"),
            ("S2L40", Events, "malformed"),
            ("E10000000000000000", Events, "malformed"),
        ] {
            assert_eq!(read(line, file), expected);
        }
    }
}
