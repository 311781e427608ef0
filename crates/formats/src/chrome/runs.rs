//! Sorts any number of events in a few bytes each: those that come in order are packed at once, and the others in
//! sorted batches. Reading merges these runs, and frees them as it goes.

use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, VecDeque};

use tracedrop_model::Time;
use tracedrop_source::{Shelf, Shelved};

use super::packing::{SLACK, fold, get, get_bytes, put, put_bytes, unfold};

const CHUNK_BYTES: usize = 32 << 10;
/// More than a piece and the slack can take.
const PIECE_BYTES: usize = 64;
const HAS_MORE: u8 = 0x80;

/// They sort by time, the longer first, and then as in the file.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Piece {
    pub time: Time,
    pub ticks: Reverse<u64>,
    pub serial: u64,
    /// These two mean what their user wants. Zeros take no room.
    pub subject: u32,
    pub extra: u64,
}

struct Run {
    chunks: VecDeque<Shelved>,
    shelf: Shelf,
    current: Vec<u8>,
    /// While it is read.
    at: usize,
    /// The latest that was written or read.
    last: Piece,
}

impl Run {
    fn on(shelf: &Shelf) -> Run {
        Run { chunks: VecDeque::new(), shelf: shelf.clone(), current: Vec::new(), at: 0, last: Piece::default() }
    }

    #[inline(always)]
    fn push(&mut self, piece: Piece) {
        if self.current.len() > CHUNK_BYTES - PIECE_BYTES {
            self.end_chunk(Vec::with_capacity(CHUNK_BYTES));
        }
        let (bytes, skipped) = (&mut self.current, piece.serial.wrapping_sub(self.last.serial + 1));
        let (head, more) = (bytes.len(), [piece.ticks.0, fold(skipped), piece.extra]);
        bytes.push(0);
        bytes[head] = put_bytes(bytes, piece.time.since(self.last.time)) | put_bytes(bytes, piece.subject.into()) << 4;
        if piece.ticks.0 | skipped | piece.extra != 0 {
            bytes[head] |= HAS_MORE;
            more.into_iter().for_each(|number| put(bytes, number));
        }
        self.last = piece;
    }

    fn end_chunk(&mut self, next: Vec<u8>) {
        if !self.current.is_empty() {
            self.current.extend(SLACK);
            self.chunks.push_back(self.shelf.put(std::mem::replace(&mut self.current, next)));
        }
    }

    fn rewound(mut self) -> Run {
        self.end_chunk(Vec::new());
        Run { current: Vec::new(), at: 0, last: Piece::default(), ..self }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Piece> {
        if self.at + SLACK.len() >= self.current.len() {
            (self.current, self.at) = (self.shelf.take(self.chunks.pop_front()?)?, 0);
        }
        let (bytes, head, mut at) = (self.current.as_slice(), self.current[self.at], self.at + 1);
        let time = Time(self.last.time.0.wrapping_add_unsigned(get_bytes(bytes, &mut at, head & 0xf)));
        let subject = get_bytes(bytes, &mut at, head >> 4 & 0x7) as u32;
        let [ticks, folded, extra] = if head & HAS_MORE == 0 { [0; 3] } else { [(); 3].map(|()| get(bytes, &mut at)) };
        let serial = (self.last.serial + 1).wrapping_add(unfold(folded));
        (self.last, self.at) = (Piece { time, ticks: Reverse(ticks), serial, subject, extra }, at);
        Some(self.last)
    }
}

pub struct Runs {
    in_order: Run,
    late: Vec<Piece>,
    batches: Vec<Run>,
}

impl Runs {
    pub fn on(shelf: &Shelf) -> Runs {
        Runs { in_order: Run::on(shelf), late: Vec::new(), batches: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.in_order.current.is_empty()
    }

    /// Says whether it came late, and so takes its full size until [`Runs::pack_late`].
    #[inline(always)]
    pub fn push(&mut self, piece: Piece) -> bool {
        let is_late = piece.time <= self.in_order.last.time && piece < self.in_order.last && !self.is_empty();
        if is_late {
            self.late.push(piece)
        } else {
            self.in_order.push(piece)
        }
        is_late
    }

    pub fn pack_late(&mut self) {
        if !self.late.is_empty() {
            let (mut late, mut batch) = (std::mem::take(&mut self.late), Run::on(&self.in_order.shelf));
            late.sort();
            late.into_iter().for_each(|piece| batch.push(piece));
            self.batches.push(batch);
        }
    }

    pub fn sorted(mut self) -> Sorted {
        self.pack_late();
        let mut others: Vec<Run> = self.batches.into_iter().map(Run::rewound).collect();
        let mut in_order = self.in_order.rewound();
        let heads =
            others.iter_mut().enumerate().filter_map(|(index, run)| Some(Reverse((run.next()?, index)))).collect();
        Sorted { head: in_order.next(), in_order, others, heads }
    }
}

pub struct Sorted {
    in_order: Run,
    head: Option<Piece>,
    others: Vec<Run>,
    heads: BinaryHeap<Reverse<(Piece, usize)>>,
}

impl Sorted {
    #[inline(never)]
    fn next_late(&mut self) -> Option<Piece> {
        let mut first = self.heads.peek_mut()?;
        let Reverse((piece, index)) = *first;
        match self.others[index].next() {
            Some(next) => *first = Reverse((next, index)),
            None => _ = PeekMut::pop(first),
        }
        Some(piece)
    }
}

impl Iterator for Sorted {
    type Item = Piece;

    #[inline(always)]
    fn next(&mut self) -> Option<Piece> {
        if self.heads.peek().is_some_and(|Reverse((late, _))| self.head.is_none_or(|head| *late < head)) {
            return self.next_late();
        }
        std::mem::replace(&mut self.head, self.in_order.next())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn pieces_come_back_sorted(raw in prop::collection::vec(any::<(i64, u64, u32, u32, u64, u8)>(), 0..3000)) {
            let (mut runs, mut pieces) = (Runs::on(&Shelf::default()), Vec::new());
            for (time, ticks, serial, subject, extra, shift) in raw {
                let narrowed = |number: u64| number.unbounded_shr(u32::from(shift) % 65);
                let (time, ticks) = (Time(time >> (shift % 64)), Reverse(narrowed(ticks)));
                pieces.push(Piece { time, ticks, serial: serial.into(), subject, extra: narrowed(extra) });
                runs.push(pieces[pieces.len() - 1]);
                if shift == 0 {
                    runs.pack_late();
                }
            }
            pieces.sort();
            prop_assert!(runs.sorted().eq(pieces));
        }
    }
}
