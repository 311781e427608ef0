//! How each kind of event becomes a row of integer cells. Cell 0 is always its time and cell 1 its duration.

use serde::{Deserialize, Serialize};
use tracedrop_model::{
    Attribute, AttributeValue, Channel, Collective, CollectiveKind, CounterId, Dependency, DependencyKind, Event, Id,
    Interval, IoKind, IoOperation, Marker, MessageEnd, Sample, SendCompletion, Task, TaskId, Time, Transfer,
    TransferKind, Translation,
};

use crate::columns::{unzigzag, zigzag};

/// The sequences of events, other than calls, that a lane can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum SeriesKind {
    Sends,
    Receives,
    SendCompletions,
    Collectives,
    Transfers,
    Io,
    Markers,
    Attributes,
    Tasks,
    Dependencies,
    Samples(CounterId),
}

/// An event that can be read back from its cells.
pub trait Row: Sized {
    fn from_cells(cell: impl Fn(usize) -> u64) -> Self;
}

/// Flips the sign bit, so that cells sort as the times do.
#[inline]
pub(crate) fn time_cell(time: Time) -> u64 {
    (time.0 ^ i64::MIN) as u64
}

#[inline]
pub(crate) fn cell_time(cell: u64) -> Time {
    Time(cell as i64 ^ i64::MIN)
}

#[inline]
fn id_cell<I: Id>(id: Option<I>) -> u64 {
    I::number_or_zero(id).into()
}

#[inline]
fn optional_id<I: Id>(cell: u64) -> Option<I> {
    I::from_number(cell as u32)
}

fn id<I: Id>(cell: u64) -> I {
    I::from_index(cell as usize - 1)
}

#[inline]
fn span(cell: &impl Fn(usize) -> u64) -> Interval {
    let start = cell_time(cell(0));
    Interval { start, end: start.after(cell(1)) }
}

impl SeriesKind {
    #[inline]
    pub fn of(event: &Event) -> SeriesKind {
        match event {
            Event::Send(_) => SeriesKind::Sends,
            Event::Receive(_) => SeriesKind::Receives,
            Event::SendCompletion(_) => SeriesKind::SendCompletions,
            Event::Collective(_) => SeriesKind::Collectives,
            Event::Transfer(_) => SeriesKind::Transfers,
            Event::Sample(counter, _) => SeriesKind::Samples(*counter),
            Event::Io(_) => SeriesKind::Io,
            Event::Marker(_) => SeriesKind::Markers,
            Event::Attribute(_) => SeriesKind::Attributes,
            Event::Task(_) => SeriesKind::Tasks,
            Event::Dependency(_) => SeriesKind::Dependencies,
        }
    }

    /// Whether [`SeriesKind::translate`] would change nothing.
    pub(crate) fn keeps_ids(self, ids: &Translation) -> bool {
        match self {
            SeriesKind::SendCompletions | SeriesKind::Dependencies | SeriesKind::Samples(_) => true,
            SeriesKind::Tasks => ids.regions.is_identity(),
            _ => ids.lanes.is_identity() && ids.texts.is_identity() && ids.files.is_identity(),
        }
    }

    /// Gives the ids among a row's cells the store's numbers.
    pub(crate) fn translate(self, row: &mut [u64], ids: &Translation) {
        fn map<I: Id>(cell: &mut u64, translate: impl Fn(I) -> I) {
            *cell = id_cell(optional_id(*cell).map(translate));
        }
        let (lanes, texts, files): (&[usize], &[usize], &[usize]) = match self {
            SeriesKind::Sends | SeriesKind::Receives => (&[2, 3], &[], &[]),
            SeriesKind::Collectives => (&[2], &[3], &[]),
            SeriesKind::Transfers => (&[2], &[], &[]),
            SeriesKind::Io => (&[], &[], &[2]),
            SeriesKind::Markers | SeriesKind::Attributes => (&[], &[2, 3], &[]),
            SeriesKind::Tasks => return map(&mut row[2], |region| ids.regions.get(region)),
            SeriesKind::SendCompletions | SeriesKind::Dependencies | SeriesKind::Samples(_) => (&[], &[], &[]),
        };
        lanes.iter().for_each(|&cell| map(&mut row[cell], |lane| ids.lanes.get(lane)));
        texts.iter().for_each(|&cell| map(&mut row[cell], |text| ids.texts.get(text)));
        files.iter().for_each(|&cell| map(&mut row[cell], |file| ids.files.get(file)));
    }
}

#[inline(always)]
pub(crate) fn append_cells(event: &Event, cells: &mut Vec<u64>) {
    #[inline]
    fn row<const N: usize>(cells: &mut Vec<u64>, span: Interval, rest: [u64; N]) {
        cells.extend_from_slice(&[time_cell(span.start), span.ticks()]);
        cells.extend_from_slice(&rest);
    }
    match *event {
        Event::Send(end) | Event::Receive(end) => {
            let Channel { sender, receiver, communicator, tag } = end.channel;
            let waited = end.time.since(end.posted.min(end.time));
            let rest = [id_cell(sender), id_cell(receiver), communicator.into(), tag, end.bytes, waited];
            row(cells, Interval::at(end.time), rest);
        }
        Event::SendCompletion(completion) => row(cells, completion.span, []),
        Event::Collective(Collective { span, name, kind, communicator, root, sent_bytes, received_bytes }) => {
            let rest =
                [id_cell(root), name.number().into(), kind as u64, communicator.into(), sent_bytes, received_bytes];
            row(cells, span, rest);
        }
        Event::Transfer(Transfer { span, kind, target, bytes }) => {
            row(cells, span, [id_cell(target), kind as u64, bytes])
        }
        Event::Sample(_, Sample { time, value }) => {
            let is_whole = value as i64 as f64 == value;
            let bits = if is_whole { zigzag(value as i64 as u64) } else { value.to_bits() };
            row(cells, Interval::at(time), [is_whole.into(), bits]);
        }
        Event::Io(IoOperation { span, kind, file, handle, bytes, offset, is_collective, has_failed }) => {
            let flags = u64::from(is_collective) | u64::from(has_failed) << 1;
            let offset = offset.map_or(0, |offset| offset.wrapping_add(1));
            row(cells, span, [file.number().into(), kind as u64, handle, bytes, offset, flags]);
        }
        Event::Marker(Marker { time, name, text }) => {
            row(cells, Interval::at(time), [name.number().into(), id_cell(text)])
        }
        Event::Attribute(Attribute { time, call_depth, key, value }) => {
            let (text, form, bits) = match value {
                AttributeValue::Text(text) => (text.number().into(), 0, 0),
                AttributeValue::Unsigned(number) => (0, 1, number),
                AttributeValue::Signed(number) => (0, 2, zigzag(number as u64)),
                AttributeValue::Float(number) => (0, 3, number.to_bits()),
            };
            let depth = call_depth.map_or(0, |depth| u64::from(depth) + 1);
            row(cells, Interval::at(time), [key.number().into(), text, form, bits, depth]);
        }
        Event::Task(Task { span, id, region }) => {
            row(cells, span, [region.number().into(), id.scope.into(), id.number])
        }
        Event::Dependency(Dependency { time, earlier, later, kind }) => {
            let rest = [earlier.scope.into(), earlier.number, later.scope.into(), later.number, kind as u64];
            row(cells, Interval::at(time), rest);
        }
    }
}

impl Row for MessageEnd {
    #[inline(always)]
    fn from_cells(cell: impl Fn(usize) -> u64) -> Self {
        let (sender, receiver) = (optional_id(cell(2)), optional_id(cell(3)));
        let channel = Channel { sender, receiver, communicator: cell(4) as u32, tag: cell(5) };
        MessageEnd { time: cell_time(cell(0)), posted: cell_time(cell(0) - cell(7)), channel, bytes: cell(6) }
    }
}

impl Row for SendCompletion {
    fn from_cells(cell: impl Fn(usize) -> u64) -> Self {
        SendCompletion { span: span(&cell) }
    }
}

impl Row for Collective {
    #[inline]
    fn from_cells(cell: impl Fn(usize) -> u64) -> Self {
        use CollectiveKind::*;
        Collective {
            span: span(&cell),
            root: optional_id(cell(2)),
            name: id(cell(3)),
            kind: [Other, Barrier, OneToAll, AllToOne, AllToAll, Scan][cell(4) as usize],
            communicator: cell(5) as u32,
            sent_bytes: cell(6),
            received_bytes: cell(7),
        }
    }
}

impl Row for Transfer {
    fn from_cells(cell: impl Fn(usize) -> u64) -> Self {
        let kind = [TransferKind::Put, TransferKind::Get, TransferKind::Atomic, TransferKind::Copy][cell(3) as usize];
        Transfer { span: span(&cell), target: optional_id(cell(2)), kind, bytes: cell(4) }
    }
}

impl Row for Sample {
    #[inline]
    fn from_cells(cell: impl Fn(usize) -> u64) -> Self {
        let value = if cell(2) == 1 { unzigzag(cell(3)) as i64 as f64 } else { f64::from_bits(cell(3)) };
        Sample { time: cell_time(cell(0)), value }
    }
}

impl Row for IoOperation {
    #[inline(always)]
    fn from_cells(cell: impl Fn(usize) -> u64) -> Self {
        use IoKind::*;
        IoOperation {
            span: span(&cell),
            file: id(cell(2)),
            kind: [Other, Open, Close, Read, Write, Seek, Flush][cell(3) as usize],
            handle: cell(4),
            bytes: cell(5),
            offset: cell(6).checked_sub(1),
            is_collective: cell(7) & 1 != 0,
            has_failed: cell(7) & 2 != 0,
        }
    }
}

impl Row for Marker {
    fn from_cells(cell: impl Fn(usize) -> u64) -> Self {
        Marker { time: cell_time(cell(0)), name: id(cell(2)), text: optional_id(cell(3)) }
    }
}

impl Row for Attribute {
    fn from_cells(cell: impl Fn(usize) -> u64) -> Self {
        let value = match cell(4) {
            0 => AttributeValue::Text(id(cell(3))),
            1 => AttributeValue::Unsigned(cell(5)),
            2 => AttributeValue::Signed(unzigzag(cell(5)) as i64),
            _ => AttributeValue::Float(f64::from_bits(cell(5))),
        };
        let call_depth = cell(6).checked_sub(1).map(|depth| depth as u32);
        Attribute { time: cell_time(cell(0)), call_depth, key: id(cell(2)), value }
    }
}

impl Row for Task {
    #[inline]
    fn from_cells(cell: impl Fn(usize) -> u64) -> Self {
        Task { span: span(&cell), region: id(cell(2)), id: TaskId { scope: cell(3) as u32, number: cell(4) } }
    }
}

impl Row for Dependency {
    #[inline]
    fn from_cells(cell: impl Fn(usize) -> u64) -> Self {
        let [earlier, later] = [2, 4].map(|first| TaskId { scope: cell(first) as u32, number: cell(first + 1) });
        let kind = [DependencyKind::Plain, DependencyKind::Sent, DependencyKind::Received][cell(6) as usize];
        Dependency { time: cell_time(cell(0)), earlier, later, kind }
    }
}
