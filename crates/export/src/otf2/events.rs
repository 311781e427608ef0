//! The event file of one location.

use std::io;

use rustc_hash::FxHashSet;
use tracedrop_formats::writing::otf2::*;
use tracedrop_model::{Collective, CollectiveKind, Id, IoKind, IoOperation, Pace};
use tracedrop_store::SeriesKind;

use super::Used;
use super::encoding::{C32, C64, Chunks, SMALLEST_CHUNK_BYTES, UNDEFINED, record};
use crate::out::{Out, put};
use crate::part::Happening;
use crate::teams::Teams;
use crate::{CallStep, Loss, Message, Moment, Operation, Part};

const TIME_STAMP: u8 = 5;
/// No event with its time stamp is longer.
const EVENT_BYTES: usize = 96;
pub const DOUBLE: u8 = 10;
/// The id of the empty string.
const NO_NAME: C32 = C32(0);

pub fn is_held(kind: SeriesKind) -> bool {
    use SeriesKind::*;
    matches!(kind, Sends | Receives | SendCompletions | Collectives | Samples(_) | Io)
}

struct Writer<'a, 'o> {
    part: &'a Part<'a>,
    strand: usize,
    used: &'a mut Used,
    out: &'a mut Out<'o>,
    chunks: Chunks,
    stamped: Option<u64>,
    /// The time of the latest non-blocking sends, and those of them that still wait for their message.
    unsent: (u64, Vec<u64>),
    sent: FxHashSet<u64>,
    /// Blocking collectives cannot overlap, so any that begins during this one is written as non-blocking.
    blocking_collective: Option<u64>,
}

pub async fn write(part: &Part<'_>, strand: usize, used: &mut Used, out: &mut Out<'_>, pace: &Pace) -> io::Result<()> {
    let (chunks, unsent, sent) = (Chunks::new(SMALLEST_CHUNK_BYTES, out), (0, Vec::new()), FxHashSet::default());
    let mut writer = Writer { part, strand, used, out, chunks, stamped: None, unsent, sent, blocking_collective: None };
    let is_main = part.processes[part.strands[strand].process].strands.start == strand;
    if is_main {
        let out = writer.event_at(0)?;
        record!(out, PROGRAM_BEGIN, NO_NAME, C32(0));
    }
    part.tell_strand(strand, is_held, pace, |ticks, happening| {
        let (id, region) = match happening {
            Happening::Step(CallStep { region, is_enter: true, .. }) => (ENTER, region),
            Happening::Step(CallStep { region, is_enter: false, .. }) => (LEAVE, region),
            Happening::Other(moment) => return writer.moment(ticks, moment),
        };
        let out = writer.event_at(ticks)?;
        put!(out, &[id], C32::of(region.index()));
        Ok(())
    })
    .await?;
    if is_main {
        let (out, unknown_status) = (writer.event_at(part.ticks)?, C64(i64::MIN as u64));
        record!(out, PROGRAM_END, unknown_status);
    }
    writer.used.events.push(writer.chunks.events);
    writer.chunks.finish(writer.out);
    Ok(())
}

impl<'o> Writer<'_, 'o> {
    /// Gives the buffer, ready for one event.
    #[inline(always)]
    fn event_at(&mut self, ticks: u64) -> io::Result<&mut Out<'o>> {
        let is_first_of_chunk = self.chunks.make_room(EVENT_BYTES, self.out)?;
        if self.stamped.replace(ticks) != Some(ticks) || is_first_of_chunk {
            put!(self.out, &[TIME_STAMP], &ticks.to_le_bytes());
        }
        self.chunks.events += 1;
        Ok(self.out)
    }

    fn moment(&mut self, ticks: u64, moment: Moment) -> io::Result<()> {
        match moment {
            Moment::Message(message) => self.message(ticks, message)?,
            Moment::Begin(number, Operation::Send, _) => {
                if std::mem::replace(&mut self.unsent.0, ticks) != ticks {
                    self.unsent.1.clear();
                }
                self.unsent.1.push(number);
            }
            Moment::End(number, Operation::Send) if self.sent.remove(&number) => {
                let out = self.event_at(ticks)?;
                put!(out, &[MPI_ISEND_COMPLETE], C64(number));
            }
            Moment::End(number, Operation::Send) => self.unsent.1.retain(|&other| other != number),
            Moment::Begin(number, Operation::Receive, _) => {
                let out = self.event_at(ticks)?;
                put!(out, &[MPI_IRECV_REQUEST], C64(number));
            }
            Moment::Begin(number, Operation::Collective(_), _) => {
                let (is_blocking, out) =
                    (*self.blocking_collective.get_or_insert(number) == number, self.event_at(ticks)?);
                match is_blocking {
                    true => record!(out, MPI_COLLECTIVE_BEGIN),
                    false => record!(out, NON_BLOCKING_COLLECTIVE_REQUEST, C64(number)),
                }
            }
            Moment::End(number, Operation::Collective(collective)) => self.end_collective(ticks, number, collective)?,
            Moment::Begin(number, Operation::Io(operation), _) => self.begin_io(ticks, number, operation)?,
            Moment::End(number, Operation::Io(operation)) if io_mode(operation.kind).is_some() => {
                let (handle, out) = (self.handle(&operation), self.event_at(ticks)?);
                record!(out, IO_OPERATION_COMPLETE, handle, C64(operation.bytes), C64(number));
            }
            Moment::Sample(counter, value) => {
                let out = self.event_at(ticks)?;
                record!(out, METRIC, C32::of(counter.index()), &[1, DOUBLE], C64(value.to_bits()));
            }
            Moment::End(..) | Moment::Marker(_) => {}
        }
        Ok(())
    }

    fn message(&mut self, ticks: u64, message: Message) -> io::Result<()> {
        let team = C32(self.used.teams.of_message(self.part, self.strand, &message));
        // On a known communicator, receives keep their order through their requests.
        if !Teams::knows(self.part, &message) {
            self.used.teams.check_order(self.part, team.0, &message);
        }
        let (rank, tag, bytes) =
            (C32::of(self.part.strands[message.peer].process), C32(message.tag as u32), message.bytes);
        self.part.lose(Loss::NarrowedMessages, (message.tag > u32::MAX.into()).into());
        let (blocking, non_blocking, request) = if message.is_sent {
            let is_posted = self.unsent.0 == ticks && !self.unsent.1.is_empty();
            (MPI_SEND, MPI_ISEND, is_posted.then(|| self.unsent.1.remove(0)).inspect(|&own| _ = self.sent.insert(own)))
        } else {
            (MPI_RECV, MPI_IRECV, message.request)
        };
        let out = self.event_at(ticks)?;
        match request {
            Some(request) => record!(out, non_blocking, rank, team, tag, C64(bytes), C64(request)),
            None => record!(out, blocking, rank, team, tag, C64(bytes)),
        }
        Ok(())
    }

    fn end_collective(&mut self, ticks: u64, number: u64, collective: Collective) -> io::Result<()> {
        let (part, Collective { sent_bytes, received_bytes, .. }) = (self.part, collective);
        let team = C32(self.used.teams.of_collective(part, self.strand, &collective));
        let root = collective.root.and_then(|lane| part.strand_of(lane));
        let root = root.map_or(C32(UNDEFINED), |strand| C32::of(part.strands[strand].process));
        let operation = &[collective_operation(&part.definitions.texts[collective.name], collective.kind)];
        let is_blocking = self.blocking_collective.take_if(|own| *own == number).is_some();
        let (out, sent, received) = (self.event_at(ticks)?, C64(sent_bytes), C64(received_bytes));
        match is_blocking {
            true => record!(out, MPI_COLLECTIVE_END, operation, team, root, sent, received),
            false => record!(out, NON_BLOCKING_COLLECTIVE_COMPLETE, operation, team, root, sent, received, C64(number)),
        }
        Ok(())
    }

    fn begin_io(&mut self, ticks: u64, number: u64, operation: IoOperation) -> io::Result<()> {
        let (part, read_and_write, from_start) = (self.part, 2, 0);
        if operation.kind == IoKind::Other {
            part.lose(Loss::Unheld("I/O operations other than open, close, read, write, seek and flush"), 1);
            return Ok(());
        }
        let (handle, out) = (self.handle(&operation), self.event_at(ticks)?);
        match (io_mode(operation.kind), operation.kind, operation.offset) {
            (Some(mode), _, offset) => {
                part.lose(Loss::IO_OFFSETS, offset.is_some().into());
                let flags = C32(u32::from(operation.is_collective) << 1);
                record!(out, IO_OPERATION_BEGIN, handle, &[mode], flags, C64(operation.bytes), C64(number));
            }
            (_, IoKind::Open, _) => record!(out, IO_CREATE_HANDLE, handle, &[read_and_write], C32(0), C32(0)),
            (_, IoKind::Close, _) => record!(out, IO_DESTROY_HANDLE, handle),
            (.., offset) => {
                record!(out, IO_SEEK, handle, C64(offset.unwrap_or(0)), &[from_start], C64(offset.unwrap_or(u64::MAX)))
            }
        }
        let is_timed = io_mode(operation.kind).is_none() && operation.span.ticks() > 0;
        part.lose(Loss::Unheld("Durations of opens, closes and seeks"), is_timed.into());
        Ok(())
    }

    fn handle(&mut self, operation: &IoOperation) -> C32 {
        C32::of(self.used.handles.insert_full((self.strand, operation.file, operation.handle)).0)
    }
}

fn io_mode(kind: IoKind) -> Option<u8> {
    [IoKind::Read, IoKind::Write, IoKind::Flush].iter().position(|&own| own == kind).map(|mode| mode as u8)
}

/// By the name, as in `Bcast` or `MPI_Ibcast`, or else the first operation of that kind.
fn collective_operation(name: &str, kind: CollectiveKind) -> u8 {
    let name = name.as_bytes();
    let is_named =
        |own: &str| name.len().checked_sub(own.len()).is_some_and(|at| name[at..].eq_ignore_ascii_case(own.as_bytes()));
    let named = (0..).zip(COLLECTIVES).filter(|(_, own)| is_named(own)).max_by_key(|(_, own)| own.len());
    named.map(|(code, _)| code).or_else(|| (0..).find(|&code| collective_kind(code.into()) == kind)).unwrap_or(0)
}
