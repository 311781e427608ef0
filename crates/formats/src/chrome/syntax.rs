//! The fields of one event.

use std::hash::{DefaultHasher, Hash, Hasher};

use memchr::memmem;
use tracedrop_model::Time;

use super::json::{Cursor, Token};
use crate::digits::{leading_digits, take_integer};
use crate::paje::numbers::ticks;

/// Times are microseconds, and ticks nanoseconds.
const DECIMALS: i32 = 3;
/// With more, a time may not fit.
const MOST_PLAIN_DIGITS: usize = 15;

/// Strings are without their quotes and with their escapes. What is absent is empty.
#[derive(Clone, Copy, Default)]
pub struct Event<'a> {
    pub phase: &'a [u8],
    pub process: Id<'a>,
    pub thread: Id<'a>,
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

macro_rules! keys {
    ($($name:literal => $key:ident),*) => {
        impl Key {
            /// Takes it with its colon.
            #[inline(always)]
            fn take(cursor: &mut Cursor) -> Option<Key> {
                // Knowing a key's length from a branch, the processor can run ahead to the next.
                let start = u64::from_le_bytes(*cursor.rest.first_chunk()?);
                $(
                    let (word, len) = const { as_word(concat!('"', $name, "\":")) };
                    if start & (u64::MAX >> (64 - 8 * len)) == word {
                        cursor.rest = &cursor.rest[len..];
                        return Some(Key::$key);
                    }
                )*
                cursor.key().map(Key::named)
            }

            #[inline(never)]
            fn named(name: &[u8]) -> Key {
                [$(($name, Key::$key)),*].iter().find(|own| own.0.as_bytes() == name).map_or(Key::Other, |own| own.1)
            }
        }
    };
}

keys!("ph" => Phase, "pid" => Process, "tid" => Thread, "ts" => Time, "name" => Name, "cat" => Category,
    "dur" => Duration, "args" => Arguments, "id" => Id, "id2" => Id);

/// With its length.
const fn as_word(text: &str) -> (u64, usize) {
    let mut word = [0; 8];
    word.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
    (u64::from_le_bytes(word), text.len())
}

/// A `pid` or a `tid`.
#[derive(Clone, Copy, Default)]
pub struct Id<'a> {
    pub text: &'a [u8],
    /// The same as one word, if it is that short.
    pub word: Option<u64>,
}

impl<'a> Id<'a> {
    const ABSENT: Id<'static> = Id { text: b"0", word: Some(b'0' as u64) };

    #[inline(always)]
    fn take(cursor: &mut Cursor<'a>) -> Option<Id<'a>> {
        // Most are a few digits.
        let start = *cursor.rest.first_chunk()?;
        if let len @ 1..8 = leading_digits(start).1
            && start[len] == b','
        {
            let word = u64::from_le_bytes(start) & (u64::MAX >> (64 - 8 * len));
            return Some(Id { text: cursor.rest.split_off(..len)?, word: Some(word) });
        }
        let text = cursor.value()?.bytes();
        let word = (text.len() <= 8).then(|| text.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
        Some(Id { text, word })
    }
}

impl<'a> Event<'a> {
    /// Reads the object at the cursor.
    #[inline(always)]
    pub fn parse(cursor: &mut Cursor<'a>) -> Option<Event<'a>> {
        let mut event = Event { process: Id::ABSENT, thread: Id::ABSENT, ..Event::default() };
        cursor.take(b'{')?;
        while cursor.peek()? != b'}' {
            match Key::take(cursor)? {
                Key::Phase
                    if let [b'"', phase, b'"', ..] = cursor.rest
                        && phase.is_ascii_alphabetic() =>
                {
                    (event.phase, cursor.rest) = (&cursor.rest[1..2], &cursor.rest[3..]);
                }
                Key::Phase => event.phase = cursor.value()?.bytes(),
                Key::Time => event.time = time(cursor)?,
                Key::Process => event.process = Id::take(cursor)?,
                Key::Thread => event.thread = Id::take(cursor)?,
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
        let scope = if self.id.starts_with(b"{") && memmem::find(self.id, b"local").is_some() {
            self.process.text
        } else {
            &[]
        };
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
