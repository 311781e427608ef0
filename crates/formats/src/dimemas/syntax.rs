//! The data records of both dialects: `"CPU burst" { 0, 0, 0.5 };;` and `1:0:0:0.5`.

use std::io::Write;

use super::Dialect;
use crate::digits::take_integer;

const MOST_FIELDS: usize = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Burst,
    Event,
    Send,
    Receive,
    Collective,
    BlockBegin,
    BlockEnd,
    Noop,
    GpuBurst,
}

pub struct Layout {
    pub kind: Kind,
    pub name: &'static str,
    /// In a `.dim`.
    pub number: u64,
    /// After task and thread.
    pub fields: &'static [&'static str],
    /// The position of a field that may be left out.
    pub optional: Option<usize>,
}

const fn layout(
    kind: Kind,
    name: &'static str,
    number: u64,
    fields: &'static [&'static str],
    optional: Option<usize>,
) -> Layout {
    Layout { kind, name, number, fields, optional }
}

/// In the order of [`Kind`].
pub const LAYOUTS: [Layout; 9] = [
    layout(Kind::Burst, "CPU burst", 1, &[], None),
    layout(Kind::Event, "user event", 20, &["type", "value"], None),
    layout(Kind::Send, "NX send", 2, &["to_task", "to_thread", "bytes", "tag", "communicator", "flags"], Some(1)),
    layout(Kind::Receive, "NX recv", 3, &["from_task", "from_thread", "bytes", "tag", "communicator", "type"], Some(1)),
    layout(
        Kind::Collective,
        "global OP",
        10,
        &["operation", "communicator", "root", "root_thread", "sent", "received", "mode"],
        Some(6),
    ),
    layout(Kind::BlockBegin, "block begin", 40, &["block"], None),
    layout(Kind::BlockEnd, "block end", 41, &["block"], None),
    layout(Kind::Noop, "noop", 0, &[], None),
    layout(Kind::GpuBurst, "GPU burst", 11, &[], None),
];

/// The partner thread of a message that any thread of the task may take.
pub const ANY_THREAD: i64 = -2;
pub const BLOCKING_MODE: i64 = 1;

#[derive(Clone, Copy)]
pub struct Data {
    pub kind: Kind,
    pub task: u32,
    pub thread: u32,
    /// Of a burst.
    pub seconds: f64,
    /// As in its layout. One that was left out has its usual value.
    pub fields: [i64; MOST_FIELDS],
    pub has_optional: bool,
}

pub enum Line<'a> {
    Data(Data),
    /// Its name, and the text of its fields.
    Definition(&'a [u8], &'a [u8]),
    /// Part of a descriptor, a comment or an index.
    Other,
    Malformed,
}

impl Data {
    pub fn new(kind: Kind, task: u32, given: &[i64]) -> Data {
        let fields = std::array::from_fn(|at| given.get(at).copied().unwrap_or(0));
        Data { kind, task, thread: 0, seconds: 0.0, fields, has_optional: true }
    }

    pub fn layout(&self) -> &'static Layout {
        &LAYOUTS[self.kind as usize]
    }

    pub fn is_burst(&self) -> bool {
        matches!(self.kind, Kind::Burst | Kind::GpuBurst)
    }

    /// The type and value of an event.
    pub fn event(&self) -> Option<(u64, i64)> {
        (self.kind == Kind::Event).then_some((self.fields[0] as u64, self.fields[1]))
    }

    /// As a line of a `.trf`, whose collectives have no mode.
    pub fn write(&self, out: &mut Vec<u8>) {
        let (Layout { name, fields, .. }, Data { task, thread, seconds, .. }) = (self.layout(), self);
        let written = self.fields.iter().take(fields.len() - usize::from(self.kind == Kind::Collective));
        write!(out, "\"{name}\" {{ {task}, {thread}")
            .and_then(|()| if self.is_burst() { write!(out, ", {seconds}") } else { Ok(()) })
            .and_then(|()| written.into_iter().try_for_each(|field| write!(out, ", {field}")))
            .and_then(|()| writeln!(out, " }};;"))
            .expect("memory takes all");
    }
}

/// `line` is trimmed.
#[inline]
pub fn parse(line: &[u8], dialect: Dialect) -> Line<'_> {
    match (dialect, line) {
        (Dialect::Dim, [b'd', b':', b'1', b':', fields @ ..]) => Line::Definition(b"communicator definition", fields),
        (Dialect::Dim, [] | [b'#', ..] | [b'd' | b's', b':', ..]) => Line::Other,
        (Dialect::Dim, mut text) => {
            let layout = take_integer(&mut text).and_then(|number| LAYOUTS.iter().find(|own| own.number == number));
            layout.and_then(|layout| data(layout, text.get(1..)?)).map_or(Line::Malformed, Line::Data)
        }
        (Dialect::Trf, [b'"', text @ ..]) => parse_named(text).unwrap_or(Line::Malformed),
        (Dialect::Trf, _) => Line::Other,
    }
}

fn parse_named(text: &[u8]) -> Option<Line<'_>> {
    let (name, rest) = text.split_at(memchr::memchr(b'"', text)?);
    let fields = rest[1..].trim_ascii_start().strip_prefix(b"{")?.trim_ascii_start();
    // A descriptor goes on with the type of its first field, or on the next line.
    if fields.first().is_none_or(|first| !first.is_ascii_digit() && *first != b'-') {
        return Some(Line::Other);
    }
    let fields = &fields[..memchr::memrchr(b'}', fields)?];
    match LAYOUTS.iter().find(|layout| layout.name.as_bytes() == name) {
        Some(layout) => data(layout, fields).map(Line::Data),
        None => Some(Line::Definition(name, fields)),
    }
}

/// Takes an integer and the separator after it.
#[inline(always)]
fn take_field(text: &mut &[u8]) -> Option<i64> {
    let number = take_integer(text)?;
    *text = match text.trim_ascii_start() {
        [b':' | b',', rest @ ..] => rest.trim_ascii_start(),
        [] => &[],
        _ => return None,
    };
    Some(number as i64)
}

#[inline]
fn data(layout: &Layout, mut text: &[u8]) -> Option<Data> {
    let (task, thread) = (take_field(&mut text)?.try_into().ok()?, take_field(&mut text)?.try_into().ok()?);
    let mut data = Data { thread, ..Data::new(layout.kind, task, &[]) };
    if data.is_burst() {
        data.seconds = str::from_utf8(text.trim_ascii_end()).ok()?.parse().ok()?;
        return (data.seconds >= 0.0 && data.seconds.is_finite()).then_some(data);
    }
    let mut len = 0;
    while !text.is_empty() {
        *data.fields.get_mut(len)? = take_field(&mut text)?;
        len += 1;
    }
    if let Some(position) = layout.optional.filter(|_| len + 1 == layout.fields.len()) {
        data.fields.copy_within(position..len, position + 1);
        data.fields[position] = if layout.kind == Kind::Collective { BLOCKING_MODE } else { ANY_THREAD };
        return Some(Data { has_optional: false, ..data });
    }
    (len == layout.fields.len()).then_some(data)
}
