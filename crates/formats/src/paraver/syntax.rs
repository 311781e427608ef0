//! The lines of a `.prv`: integers split by colons.

use tracedrop_model::Time;

use crate::digits::take_integer;

pub const KIND_NAMES: [&str; 3] = ["state", "event", "communication"];
pub const EVENT: usize = 1;

/// Application, task and thread, each from 1.
pub type Thread = [u32; 3];

pub enum Line<'a> {
    State {
        thread: Thread,
        begin: Time,
        end: Time,
        state: u64,
    },
    /// Pairs of type and value, of which there is at least one.
    Event {
        thread: Thread,
        time: Time,
        pairs: &'a [[u64; 2]],
    },
    /// Each end has its logical time, when it was called, and its physical time, when the data moved.
    Communication {
        sender: Thread,
        sent: [Time; 2],
        receiver: Thread,
        received: [Time; 2],
        bytes: u64,
        tag: u64,
    },
    /// A comment, a definition or a blank line.
    Other,
    Malformed,
}

impl Line<'_> {
    /// Its position in [`KIND_NAMES`].
    pub fn kind(&self) -> Option<usize> {
        match self {
            Line::State { .. } => Some(0),
            Line::Event { .. } => Some(EVENT),
            Line::Communication { .. } => Some(2),
            Line::Other | Line::Malformed => None,
        }
    }
}

/// Takes a line, with its newline, off the front of `text`, and leaves its integers in `numbers`.
#[inline(always)]
pub fn take_line<'a>(text: &mut &[u8], numbers: &'a mut Vec<u64>) -> Line<'a> {
    numbers.clear();
    while let Some(number) = take_integer(text) {
        numbers.push(number);
        let [b':', rest @ ..] = text else { break };
        *text = rest;
    }
    if let [b'\n', rest @ ..] = text {
        *text = rest;
    } else {
        let (rest, after) = text.split_at(memchr::memchr(b'\n', text).map_or(text.len(), |end| end + 1));
        *text = after;
        match rest.trim_ascii() {
            [] => {}
            [b'#', ..] | [b'c' | b'i', b':', ..] if numbers.is_empty() => {}
            _ => return Line::Malformed,
        }
    }
    interpret(numbers)
}

#[inline(always)]
fn interpret(numbers: &[u64]) -> Line<'_> {
    let thread = |ids: [u64; 3]| ids.map(|id| id as u32);
    match *numbers {
        [2, _, application, task, own, time, ref pairs @ ..] => match pairs.as_chunks() {
            (pairs @ [_, ..], []) => {
                Line::Event { thread: thread([application, task, own]), time: Time(time as i64), pairs }
            }
            _ => Line::Malformed,
        },
        [1, _, application, task, own, begin, end, state] => Line::State {
            thread: thread([application, task, own]),
            begin: Time(begin as i64),
            end: Time(end as i64),
            state,
        },
        [3, .., bytes, tag] if numbers.len() == 15 => {
            let end = |at: usize| {
                (
                    thread([numbers[at], numbers[at + 1], numbers[at + 2]]),
                    [3, 4].map(|own| Time(numbers[at + own] as i64)),
                )
            };
            let ((sender, sent), (receiver, received)) = (end(2), end(8));
            Line::Communication { sender, sent, receiver, received, bytes, tag }
        }
        // Kind 4 is an old record of collectives, which Paraver skips too.
        [] | [4, ..] => Line::Other,
        _ => Line::Malformed,
    }
}
