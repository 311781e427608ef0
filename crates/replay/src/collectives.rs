//! The collective operations of one replay.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Blocking, CollectivePart, Machine, Operation, Program};

#[derive(Clone, Copy)]
pub(crate) struct MeetingId(usize);

/// One collective operation.
#[derive(Default)]
pub(crate) struct Meeting {
    absent: u32,
    last_arrival_s: f64,
    /// The root or else the last to arrive, whose sizes count: whether it is a root, its arrival, and the cost.
    decisive: Option<(bool, f64, f64)>,
    needs_only_root: bool,
    pub waiters: Vec<u32>,
}

impl Meeting {
    pub fn end_s(&self) -> Option<f64> {
        match self.decisive? {
            (true, arrival_s, cost_s) if self.needs_only_root => Some(arrival_s + cost_s),
            (.., cost_s) => (self.absent == 0).then_some(self.last_arrival_s + cost_s),
        }
    }
}

pub(crate) struct Collectives {
    sizes: FxHashMap<u32, u32>,
    /// By communicator and process.
    parts_taken: FxHashMap<(u32, u32), u32>,
    /// By communicator and number.
    numbered: FxHashMap<(u32, u32), MeetingId>,
    meetings: Vec<Meeting>,
}

impl Collectives {
    pub async fn new(program: &Program, pause: &impl AsyncFn()) -> Collectives {
        let mut users = FxHashSet::default();
        for thread in &program.threads {
            for operation in &thread.operations {
                if let Operation::Collective(part) = operation {
                    users.insert((part.communicator, thread.process));
                }
            }
            pause().await;
        }
        let mut sizes = FxHashMap::default();
        users.into_iter().for_each(|(communicator, _)| *sizes.entry(communicator).or_default() += 1);
        for (communicator, size) in &mut sizes {
            *size = program.communicator_sizes.get(communicator).map_or(*size, |&listed| listed.max(*size));
        }
        Collectives { sizes, parts_taken: FxHashMap::default(), numbered: FxHashMap::default(), meetings: Vec::new() }
    }

    pub fn size(&self, part: &CollectivePart) -> u32 {
        self.sizes[&part.communicator]
    }

    pub fn arrive(&mut self, part: &CollectivePart, process: u32, time_s: f64, machine: &Machine) -> MeetingId {
        let (size, taken) = (self.size(part), self.parts_taken.entry((part.communicator, process)).or_default());
        *taken += 1;
        let id = *self.numbered.entry((part.communicator, *taken)).or_insert_with(|| {
            self.meetings.push(Meeting { absent: size, ..Meeting::default() });
            MeetingId(self.meetings.len() - 1)
        });
        let rounds = if part.is_one_round { 1 } else { u64::from(size).next_power_of_two().ilog2() };
        let round_s =
            2.0 * machine.latency_s + machine.transfer_s(part.sent_bytes) + machine.transfer_s(part.received_bytes);
        let cost_s = if part.blocking == Blocking::OnlyRoot { 0.0 } else { f64::from(rounds) * round_s };
        let meeting = &mut self.meetings[id.0];
        meeting.absent -= 1;
        meeting.needs_only_root |= part.blocking == Blocking::OnlyOthers;
        meeting.last_arrival_s = meeting.last_arrival_s.max(time_s);
        if meeting.decisive.is_none_or(|(is_root, arrival_s, _)| (part.is_root, time_s) >= (is_root, arrival_s)) {
            meeting.decisive = Some((part.is_root, time_s, cost_s));
        }
        id
    }

    pub fn get(&mut self, id: MeetingId) -> &mut Meeting {
        &mut self.meetings[id.0]
    }
}
