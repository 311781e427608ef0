//! The fields of one event.

use std::hash::{DefaultHasher, Hash, Hasher};

use memchr::memmem;
use tracedrop_model::Time;

use super::json::{Cursor, Token};
use crate::digits::take_integer;
use crate::paje::numbers::ticks;

/// Times are microseconds, and ticks nanoseconds.
const DECIMALS: i32 = 3;
/// With more, a time may not fit.
const MOST_PLAIN_DIGITS: usize = 15;

/// Strings are without their quotes and with their escapes. What is absent is empty.
#[derive(Clone, Copy, Default)]
pub struct Event<'a> {
    pub phase: &'a [u8],
    pub process: &'a [u8],
    pub thread: &'a [u8],
    pub name: &'a [u8],
    pub category: &'a [u8],
    pub id: &'a [u8],
    pub time: Option<Time>,
    pub duration_ticks: i64,
    pub arguments: Option<Token<'a>>,
}

#[derive(Clone, Copy)]
enum Key {
    Phase,
    Process,
    Thread,
    Time,
    Name,
    Category,
    Duration,
    Arguments,
    Id,
    Other,
}

/// With their quotes and their colon.
const KEYS: [(&[u8], Key); 10] = [
    (br#""ph":"#, Key::Phase),
    (br#""pid":"#, Key::Process),
    (br#""tid":"#, Key::Thread),
    (br#""ts":"#, Key::Time),
    (br#""name":"#, Key::Name),
    (br#""cat":"#, Key::Category),
    (br#""dur":"#, Key::Duration),
    (br#""args":"#, Key::Arguments),
    (br#""id":"#, Key::Id),
    (br#""id2":"#, Key::Id),
];

impl Key {
    #[inline(always)]
    fn take(cursor: &mut Cursor) -> Option<Key> {
        // Knowing a key's length from a branch, the processor can run ahead to the next.
        let start: &[u8; 8] = cursor.rest.first_chunk()?;
        for (spelling, key) in KEYS {
            if start.starts_with(spelling) {
                cursor.rest = &cursor.rest[spelling.len()..];
                return Some(key);
            }
        }
        let name = cursor.key()?;
        Some(KEYS.iter().find(|(spelling, _)| spelling[1..spelling.len() - 2] == *name).map_or(Key::Other, |own| own.1))
    }
}

impl<'a> Event<'a> {
    /// Reads the object at the cursor.
    #[inline(always)]
    pub fn parse(cursor: &mut Cursor<'a>) -> Option<Event<'a>> {
        let mut event = Event::default();
        cursor.take(b'{')?;
        while cursor.peek()? != b'}' {
            match Key::take(cursor)? {
                Key::Phase => event.phase = cursor.value()?.bytes(),
                Key::Time => event.time = time(cursor)?,
                Key::Process => event.process = cursor.value()?.bytes(),
                Key::Thread => event.thread = cursor.value()?.bytes(),
                Key::Name => event.name = cursor.value()?.bytes(),
                Key::Category => event.category = cursor.value()?.bytes(),
                Key::Duration => event.duration_ticks = time(cursor)?.map_or(0, |time| time.0),
                Key::Id => event.id = cursor.value()?.bytes(),
                Key::Arguments => event.arguments = Some(cursor.value()?),
                Key::Other => _ = cursor.value()?,
            }
            if cursor.take(b',').is_none() {
                break;
            }
        }
        cursor.take(b'}').map(|()| event)
    }

    /// A digest of what the events of one flow or asynchronous span have in common.
    pub fn key(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        // As in `"id2": {"local": 7}`.
        let scope =
            if self.id.starts_with(b"{") && memmem::find(self.id, b"local").is_some() { self.process } else { &[] };
        (self.category, self.id, scope).hash(&mut hasher);
        hasher.finish()
    }

    pub fn arguments(&self) -> impl Iterator<Item = (&'a [u8], Token<'a>)> + use<'a> {
        self.arguments.unwrap_or(Token::Bare(&[])).members()
    }

    pub fn argument(&self, name: &str) -> Option<Token<'a>> {
        self.arguments().find(|&(key, _)| key == name.as_bytes()).map(|(_, value)| value)
    }
}

/// It is read from its digits: a float has no room for the nanoseconds of a time since 1970.
#[inline(always)]
fn time(cursor: &mut Cursor) -> Option<Option<Time>> {
    if let Some((time, rest)) = cursor.peek().filter(u8::is_ascii_digit).and_then(|_| plain_time(cursor.rest)) {
        cursor.rest = rest;
        return Some(Some(time));
    }
    match cursor.value()?.bytes() {
        b"null" => Some(None),
        digits => ticks(digits, DECIMALS).map(Some),
    }
}

/// One that is whole or has three decimals.
#[inline(always)]
fn plain_time(text: &[u8]) -> Option<(Time, &[u8])> {
    let mut rest = text;
    let whole = take_integer(&mut rest).filter(|_| text.len() - rest.len() <= MOST_PLAIN_DIGITS)?;
    let (fraction, len) = match *rest {
        [b'.', a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', b',' | b'}', ..] => {
            ([a, b, c].into_iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0')), 4)
        }
        [b',' | b'}', ..] => (0, 0),
        _ => return None,
    };
    Some((Time::from_unsigned(1000 * whole + fraction), &rest[len..]))
}
