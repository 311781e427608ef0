//! MPI messages, and the dependencies that they make between the jobs of two ranks.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::FxHashMap;
use tracedrop_model::{Channel, Dependency, DependencyKind, Event, LaneId, MessageEnd, Sink, Time};

use super::Part;
use super::process::{Numbering, Process};

/// One end of a message, as its event gives it.
pub struct End {
    pub is_send: bool,
    pub peer: u64,
    pub tag: u64,
    pub bytes: u64,
    /// The job that holds the data meanwhile; not positive if there is none.
    pub job: i64,
}

pub struct Messages {
    pub rank: u64,
    /// Files of different runs share no channel.
    pub run_key: u32,
    lanes: FxHashMap<u64, LaneId>,
    /// How many ends there have been, by direction, peer and tag.
    counts: FxHashMap<(bool, u64, u64), u64>,
}

impl Messages {
    pub fn new(parts: &[Part], own: &Part) -> Messages {
        let lanes = parts.iter().filter_map(|part| Some((part.rank, part.main_lane?))).collect();
        Messages { rank: own.rank, run_key: 0, lanes, counts: FxHashMap::default() }
    }

    pub fn add(&mut self, End { is_send, peer, tag, bytes, job }: End, time: Time, process: &mut Process<impl Sink>) {
        let ranks = if is_send { [self.rank, peer] } else { [peer, self.rank] };
        let lane = |rank| if rank == self.rank { Some(process.main_lane) } else { self.lanes.get(&rank).copied() };
        let channel = Channel { sender: lane(ranks[0]), receiver: lane(ranks[1]), communicator: self.run_key, tag };
        let end = MessageEnd { time, posted: time, channel, bytes };
        process.sink.event(process.main_lane, if is_send { Event::Send(end) } else { Event::Receive(end) });

        // The two files are read apart, so each works out the same number for the message.
        let count = self.counts.entry((is_send, peer, tag)).and_modify(|count| *count += 1).or_default();
        let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one((self.run_key, ranks, tag, *count));
        let (message, own) = (process.task_id(Numbering::Message, digest), process.task_id(Numbering::Job, job as u64));
        let dependency = match is_send {
            true => Dependency { time, earlier: own, later: message, kind: DependencyKind::Sent },
            false => Dependency { time, earlier: message, later: own, kind: DependencyKind::Received },
        };
        if job > 0 {
            process.sink.event(process.main_lane, Event::Dependency(dependency));
        }
    }
}
