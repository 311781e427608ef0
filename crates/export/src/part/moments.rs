//! The events of a lane other than its calls, in order of time. The store's blocks overlap, and an operation's end
//! comes after other events, so each block is sorted and they are merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use rustc_hash::FxHashMap;
use tracedrop_model::{
    Collective, CounterId, CounterMode, Interval, IoOperation, LaneId, Marker, MessageEnd, Sample, SendCompletion,
};
use tracedrop_store::{Partner, Rows, SeriesBlock, SeriesKind};

use super::Part;
use crate::Loss;

/// One end of a message.
#[derive(Clone, Copy, Debug)]
pub struct Message {
    pub is_sent: bool,
    /// The strand at the other end.
    pub peer: usize,
    /// None if the trace lacks the other end.
    pub peer_ticks: Option<u64>,
    pub communicator: u32,
    pub tag: u64,
    pub bytes: u64,
    /// The number of the [`Operation::Receive`] that this completes.
    pub request: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    /// The life of a non-blocking send. Its message follows its begin at once, if that is in the part.
    Send,
    /// A non-blocking receive, which its message ends.
    Receive,
    Collective(Collective),
    Io(IoOperation),
}

#[derive(Clone, Copy, Debug)]
pub enum Moment {
    Message(Message),
    /// With a number that no other operation of the lane has, and the time of its end.
    Begin(u64, Operation, u64),
    End(u64, Operation),
    Sample(CounterId, f64),
    Marker(Marker),
}

/// Among the enters and leaves of its tick, where a moment belongs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    BeforeLeaves,
    FirstAfterEnters,
    AfterEnters,
}

/// The time, the place, and a serial number that settles ties.
type Order = (u64, Place, u64);

pub(crate) struct Moments<'a> {
    part: &'a Part<'a>,
    lane: LaneId,
    /// The earliest last, each with the time of its first moment.
    unread: Vec<(u64, SeriesKind, &'a SeriesBlock)>,
    /// What is left of each block that has been read, the earliest last.
    runs: Vec<Vec<(Order, Moment)>>,
    /// The next moment of each run.
    heads: BinaryHeap<Reverse<(Order, usize)>>,
    free_runs: Vec<usize>,
    /// Those of the block that is being read.
    fresh: Vec<(Order, Moment)>,
    serial: u64,
    /// By communicator.
    collectives_to_drop: FxHashMap<u32, u64>,
}

impl<'a> Part<'a> {
    /// Those of the series that are `held`.
    pub fn moments(&'a self, strand: usize, held: fn(SeriesKind) -> bool) -> impl Iterator<Item = (u64, Moment)> {
        Moments::new(self, strand, held)
    }
}

impl<'a> Moments<'a> {
    pub fn new(part: &'a Part<'a>, strand: usize, held: fn(SeriesKind) -> bool) -> Moments<'a> {
        let (strand, window) = (&part.strands[strand], part.window());
        let mut moments = Moments {
            part,
            lane: strand.lane,
            unread: Vec::new(),
            runs: Vec::new(),
            heads: BinaryHeap::new(),
            free_runs: Vec::new(),
            fresh: Vec::new(),
            serial: 0,
            collectives_to_drop: FxHashMap::default(),
        };
        let series = part.selection.store.lane(strand.lane).series.iter();
        for (&kind, blocks) in series.filter(|&(&kind, _)| strand.position == 0 && held(kind)) {
            let inside = blocks.iter().filter(|block| window.meets(block.span));
            moments.unread.extend(inside.map(|block| (part.ticks_at(block.first_posted), kind, block)));
            if let SeriesKind::Samples(counter) = kind {
                moments.add_standing_level(counter, blocks);
            }
        }
        moments.end_run();
        moments.unread.sort_by_key(|&(ticks, ..)| ticks);
        moments.unread.reverse();
        moments
    }

    #[inline]
    pub(super) fn peek(&mut self) -> Option<(u64, Place)> {
        loop {
            let first = self.heads.peek().map(|&Reverse(((ticks, place, _), _))| (ticks, place));
            match self.unread.pop_if(|&mut (from, ..)| first.is_none_or(|(ticks, _)| from <= ticks)) {
                Some((_, kind, block)) => self.read(kind, block),
                None => return first,
            }
        }
    }

    /// A level that was set before the part still holds at its start.
    fn add_standing_level(&mut self, counter: CounterId, blocks: &[SeriesBlock]) {
        let (part, start) = (self.part, self.part.window().start);
        let is_level = part.definitions.counters[counter].mode == CounterMode::LevelUntilNext;
        if let Some(block) = blocks.iter().rfind(|block| is_level && block.span.start < start) {
            let mut rows = Rows::default();
            let samples = rows.read::<Sample>(&part.selection.store.pages, block.page);
            if let Some(last) = samples.filter(|sample| sample.time <= start).last().filter(|last| last.time < start) {
                self.add(0, Place::BeforeLeaves, Moment::Sample(counter, last.value));
            }
        }
    }

    #[inline(never)]
    fn read(&mut self, kind: SeriesKind, block: &SeriesBlock) {
        let (part, window, mut rows) = (self.part, self.part.window(), Rows::default());
        let (pages, page) = (&part.selection.store.pages, block.page);
        part.count_block();
        match kind {
            SeriesKind::Sends | SeriesKind::Receives => {
                let ends = rows.read::<MessageEnd>(pages, page).zip(part.pairs.partners(block));
                for (end, partner) in ends.filter(|(end, _)| window.contains(end.time)) {
                    self.add_message(kind == SeriesKind::Sends, end, partner);
                }
            }
            SeriesKind::Samples(counter) => {
                for sample in rows.read::<Sample>(pages, page).filter(|sample| window.contains(sample.time)) {
                    self.add(part.ticks_at(sample.time), Place::BeforeLeaves, Moment::Sample(counter, sample.value));
                }
            }
            SeriesKind::Markers => {
                for marker in rows.read::<Marker>(pages, page).filter(|marker| window.contains(marker.time)) {
                    self.add(part.ticks_at(marker.time), Place::AfterEnters, Moment::Marker(marker));
                }
            }
            SeriesKind::SendCompletions => {
                rows.read(pages, page).for_each(|own: SendCompletion| self.add_operation(own.span, Operation::Send));
            }
            SeriesKind::Io => {
                rows.read(pages, page).for_each(|own: IoOperation| self.add_operation(own.span, Operation::Io(own)));
            }
            SeriesKind::Collectives => rows.read(pages, page).for_each(|own| self.add_collective(own)),
            _ => unreachable!("no writer holds {kind:?}"),
        }
        self.end_run();
    }

    fn add_message(&mut self, is_sent: bool, end: MessageEnd, partner: Option<Partner>) {
        let part = self.part;
        let named_peer = if is_sent { end.channel.receiver } else { end.channel.sender };
        let Some(peer) = partner.map(|partner| partner.lane).or(named_peer) else {
            return part.lose(Loss::UNMATCHED_ENDS, 1);
        };
        let peer_time = partner.map(|partner| partner.time(end.time));
        let Some(peer) = part.strand_of(peer).filter(|_| peer_time.is_none_or(|time| part.window().contains(time)))
        else {
            return part.lose(Loss::CutMessages, 1);
        };
        let (posted, ticks) = (part.ticks_at(end.posted), part.ticks_at(end.time));
        // Receives pair in the order of their requests, which holds only within one communicator.
        let is_ordered = part.definitions.communicators.contains_key(&end.channel.communicator);
        let request = (!is_sent && posted < ticks && is_ordered).then_some(self.serial);
        if let Some(number) = request {
            self.add(posted, Place::AfterEnters, Moment::Begin(number, Operation::Receive, ticks));
        }
        let (peer_ticks, communicator, tag) =
            (peer_time.map(|time| part.ticks_at(time)), end.channel.communicator, end.channel.tag);
        let message = Message { is_sent, peer, peer_ticks, communicator, tag, bytes: end.bytes, request };
        self.add(ticks, if is_sent { Place::AfterEnters } else { Place::BeforeLeaves }, Moment::Message(message));
    }

    fn add_collective(&mut self, collective: Collective) {
        let (part, id) = (self.part, collective.communicator);
        let to_drop = self.collectives_to_drop.entry(id).or_insert_with(|| part.late_collectives.behind(self.lane, id));
        if *to_drop > 0 && part.window().contains(collective.span.start) {
            *to_drop -= 1;
            return part.lose(Loss::CutCollectives, 1);
        }
        self.add_operation(collective.span, Operation::Collective(collective));
    }

    /// An operation belongs to the part in which it starts.
    fn add_operation(&mut self, span: Interval, operation: Operation) {
        if self.part.window().contains(span.start) {
            let (number, start, end) = (self.serial, self.part.ticks_at(span.start), self.part.ticks_at(span.end));
            let place = if matches!(operation, Operation::Send) { Place::FirstAfterEnters } else { Place::AfterEnters };
            self.add(start, place, Moment::Begin(number, operation, end));
            let place = if start < end { Place::BeforeLeaves } else { Place::AfterEnters };
            self.add(end, place, Moment::End(number, operation));
        }
    }

    #[inline]
    fn add(&mut self, ticks: u64, place: Place, moment: Moment) {
        self.fresh.push(((ticks, place, self.serial), moment));
        self.serial += 1;
    }

    fn end_run(&mut self) {
        self.fresh.sort_by_key(|&(order, _)| Reverse(order));
        let Some(&(first, _)) = self.fresh.last() else { return };
        let run = self.free_runs.pop().unwrap_or(self.runs.len());
        self.runs.resize_with(self.runs.len().max(run + 1), Vec::new);
        std::mem::swap(&mut self.runs[run], &mut self.fresh);
        self.heads.push(Reverse((first, run)));
    }
}

impl Iterator for Moments<'_> {
    type Item = (u64, Moment);

    fn next(&mut self) -> Option<(u64, Moment)> {
        self.peek()?;
        let mut head = self.heads.peek_mut()?;
        let Reverse(((ticks, ..), run)) = *head;
        let (_, moment) = self.runs[run].pop()?;
        match self.runs[run].last() {
            Some(&(next, _)) => *head = Reverse((next, run)),
            None => self.free_runs.push(PeekMut::pop(head).0.1),
        }
        Some((ticks, moment))
    }
}
