//! Flows, as an arrow from each of their events to the next. Each arrow gets a channel of its own.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use tracedrop_model::{Channel, Event, LaneId, MessageEnd, Sink, Time};

use super::calls::PIECES_PER_PAUSE;
use tracedrop_source::Shelf;

use super::packing::{SLACK, get, put};
use super::runs::{Piece, Runs};
use super::syntax;

const START: u32 = 0;
const STEP: u32 = 1;
const FINISH: u32 = 2;

/// A piece's subject is its thread and its phase, and its extra the position of its key, size and tag.
pub struct Flows {
    pub ends: Runs,
    details: Vec<u8>,
    serial: u64,
}

#[derive(Clone, Copy)]
struct End {
    lane: LaneId,
    time: Time,
    bytes: u64,
    tag: u64,
}

impl Flows {
    pub fn on(shelf: &Shelf) -> Flows {
        Flows { ends: Runs::on(shelf), details: Vec::new(), serial: 0 }
    }

    /// Says whether it came late.
    #[inline(never)]
    pub fn push(&mut self, event: &syntax::Event, thread: usize, time: Time) -> bool {
        let (mut bytes, mut tag, extra) = (0, 0, self.details.len() as u64);
        for (key, value) in event.arguments() {
            match key {
                b"bytes" => bytes = value.number().unwrap_or(0),
                b"tag" => tag = value.number().unwrap_or(0),
                _ => {}
            }
        }
        [event.key(), bytes, tag].into_iter().for_each(|number| put(&mut self.details, number));
        let phase = match event.phase {
            b"s" => START,
            b"t" => STEP,
            _ => FINISH,
        };
        self.serial += 1;
        self.ends.push(Piece {
            time,
            ticks: Reverse(0),
            serial: self.serial,
            subject: (thread as u32) << 2 | phase,
            extra,
        })
    }

    /// Ends that lack the other are common, as a trace covers only a part of a run, and make no arrow.
    pub async fn tell(mut self, lanes: &[Option<LaneId>], sink: &mut impl Sink) {
        self.details.extend(SLACK);
        // The latest event of each flow under way, and the finishes that came before any start.
        let (mut open, mut early, mut arrows) = (FxHashMap::<u64, End>::default(), FxHashMap::default(), 0u32);
        for (done, piece) in (1usize..).zip(self.ends.sorted()) {
            let (mut at, phase) = (piece.extra as usize, piece.subject & 3);
            let [key, bytes, tag] = [(); 3].map(|()| get(&self.details, &mut at));
            let lane = lanes[piece.subject as usize >> 2].expect("a thread with an event has a lane");
            let end = End { lane, time: piece.time, bytes, tag };
            let arrow = match phase {
                // Between the clocks of two processes a message can arrive before it is sent. With any other flow,
                // the earlier finish belongs to an earlier use of the id.
                START
                    if let Some(finish) = early.remove(&key).filter(|own: &End| bytes > 0 || own.time == end.time) =>
                {
                    Some((end, finish))
                }
                START => open.insert(key, end).and(None),
                STEP => open.insert(key, end).map(|from| (from, end)),
                _ => open.remove(&key).map(|from| (from, end)).or_else(|| early.insert(key, end).and(None)),
            };
            if let Some((from, to)) = arrow {
                arrows = arrows.wrapping_add(1);
                tell_arrow(from, to, arrows, sink);
            }
            if done.is_multiple_of(PIECES_PER_PAUSE) {
                sink.advance(0).await;
            }
        }
    }
}

fn tell_arrow(from: End, to: End, communicator: u32, sink: &mut impl Sink) {
    let [sender, receiver] = [from.lane, to.lane].map(|lane| Some(sink.definitions().process_of(lane)));
    let channel = Channel { sender, receiver, communicator, tag: from.tag };
    let end = |time| MessageEnd { time, posted: time, channel, bytes: from.bytes };
    sink.event(from.lane, Event::Send(end(from.time)));
    sink.event(to.lane, Event::Receive(end(to.time)));
}
