//! Each thread has its own clock, and runs ahead until it needs something that is not known yet. Only where threads
//! share cores does the order of their turns matter, and there a thread lets the others catch up before it blocks.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::FxHashMap;

use crate::collectives::{Collectives, MeetingId};
use crate::messages::{MessageId, Messages};
use crate::{Blocking, ChannelId, CollectivePart, Machine, Operation, Program, Receiving};

pub struct Schedule {
    /// For each thread: when it first runs, then when each operation is over. A deadlock cuts the list short.
    pub times_s: Vec<Vec<f64>>,
    pub duration_s: f64,
    /// In a deadlock: each thread that waits, and the position of the operation that it waits in.
    pub stuck: Vec<(usize, usize)>,
}

#[derive(Clone, Copy)]
enum Awaited {
    Nothing,
    Start(MessageId),
    Arrival(MessageId),
    End(MeetingId),
}

struct Runner {
    now_s: f64,
    times_s: Vec<f64>,
    awaited: Awaited,
    node: usize,
    has_core: bool,
    started: VecDeque<MeetingId>,
}

struct Node {
    free_cores: u32,
    ready: VecDeque<u32>,
}

struct Simulation<'a> {
    program: &'a Program,
    machine: &'a Machine,
    runners: Vec<Runner>,
    nodes: Vec<Node>,
    messages: Messages,
    collectives: Collectives,
    /// The bits of a time, which sort as it does; a serial number to keep ties in order; and a thread.
    turns: BinaryHeap<Reverse<(u64, u64, u32)>>,
    turns_given: u64,
    /// Since the last pause.
    operations_begun: usize,
}

pub(crate) const OPERATIONS_PER_STEP: usize = 1 << 15;

pub fn replay(program: &Program, machine: &Machine) -> Schedule {
    pollster::block_on(replay_in_steps(program, machine, async || {}))
}

/// Awaits `pause` every millisecond or so.
pub async fn replay_in_steps(program: &Program, machine: &Machine, pause: impl AsyncFn()) -> Schedule {
    let mut node_of = FxHashMap::default();
    let runners = program.threads.iter().map(|thread| {
        let next = node_of.len();
        Runner {
            now_s: 0.0,
            times_s: Vec::with_capacity(thread.operations.len() + 1),
            awaited: Awaited::Nothing,
            node: *node_of.entry(thread.process).or_insert(next),
            has_core: false,
            started: VecDeque::new(),
        }
    });
    let runners: Vec<_> = runners.collect();
    let node = |_| Node { free_cores: machine.cores.unwrap_or(u32::MAX), ready: VecDeque::new() };
    let mut simulation = Simulation {
        program,
        machine,
        runners,
        nodes: (0..node_of.len()).map(node).collect(),
        messages: Messages::new(program, &pause).await,
        collectives: Collectives::new(program, &pause).await,
        turns: BinaryHeap::new(),
        turns_given: 0,
        operations_begun: 0,
    };
    (0..program.threads.len() as u32).for_each(|thread| simulation.give_turn(thread, 0.0));
    while let Some(Reverse((bits, _, thread))) = simulation.turns.pop() {
        simulation.take_turn(thread, f64::from_bits(bits));
        if simulation.operations_begun > OPERATIONS_PER_STEP {
            simulation.operations_begun = 0;
            pause().await;
        }
    }

    let duration_s = simulation.runners.iter().map(|runner| runner.now_s).fold(0.0, f64::max);
    let times_s: Vec<_> = simulation.runners.into_iter().map(|runner| runner.times_s).collect();
    let reached = times_s.iter().map(|times| times.len() - 1).enumerate();
    let stuck = reached.filter(|&(thread, position)| position < program.threads[thread].operations.len()).collect();
    Schedule { times_s, duration_s, stuck }
}

impl Simulation<'_> {
    fn runner(&mut self, thread: u32) -> &mut Runner {
        &mut self.runners[thread as usize]
    }

    fn give_turn(&mut self, thread: u32, time_s: f64) {
        self.turns_given += 1;
        self.turns.push(Reverse((time_s.to_bits(), self.turns_given, thread)));
    }

    fn take_turn(&mut self, thread: u32, turn_s: f64) {
        let runner = &mut self.runners[thread as usize];
        let node = &mut self.nodes[runner.node];
        if !runner.has_core && node.free_cores == 0 {
            return node.ready.push_back(thread);
        }
        node.free_cores -= u32::from(!runner.has_core);
        (runner.has_core, runner.now_s) = (true, runner.now_s.max(turn_s));
        let is_done = self.run_ahead(thread);
        let now_s = self.runner(thread).now_s;
        if self.machine.cores.is_some() && now_s > turn_s {
            return self.give_turn(thread, now_s);
        }
        self.release_core(thread, now_s);
        if !is_done {
            self.wait(thread);
        }
    }

    /// Returns whether the thread has come to its end.
    fn run_ahead(&mut self, thread: u32) -> bool {
        let operations = &self.program.threads[thread as usize].operations;
        while self.runner(thread).times_s.len() <= operations.len() {
            let (over_s, shares_cores) = (self.over_s(thread), self.machine.cores.is_some());
            let runner = self.runner(thread);
            let Some(over_s) = over_s.filter(|&over_s| !shares_cores || over_s <= runner.now_s) else { return false };
            runner.now_s = runner.now_s.max(over_s);
            runner.times_s.push(runner.now_s);
            if let Some(&operation) = operations.get(runner.times_s.len() - 1) {
                self.runner(thread).awaited = self.begin(thread, operation);
                self.operations_begun += 1;
            }
        }
        true
    }

    /// When what the thread awaits is over, if that is known.
    fn over_s(&mut self, thread: u32) -> Option<f64> {
        match self.runner(thread).awaited {
            Awaited::Nothing => Some(0.0),
            Awaited::Start(id) => self.messages.get(id).start_s(),
            Awaited::Arrival(id) => self.messages.get(id).arrival_s(),
            Awaited::End(id) => self.collectives.get(id).end_s(),
        }
    }

    fn wait(&mut self, thread: u32) {
        match (self.over_s(thread), self.runner(thread).awaited) {
            (Some(over_s), _) => {
                let time_s = over_s.max(self.runner(thread).now_s);
                self.give_turn(thread, time_s);
            }
            (_, Awaited::Start(id) | Awaited::Arrival(id)) => self.messages.get(id).waiter = Some(thread),
            (_, Awaited::End(id)) => self.collectives.get(id).waiters.push(thread),
            (_, Awaited::Nothing) => unreachable!("nothing is over at once"),
        }
    }

    fn release_core(&mut self, thread: u32, time_s: f64) {
        self.runner(thread).has_core = false;
        let node = &mut self.nodes[self.runners[thread as usize].node];
        match node.ready.pop_front() {
            Some(next) => {
                self.runner(next).has_core = true;
                self.give_turn(next, time_s);
            }
            None => node.free_cores += 1,
        }
    }

    /// Lets time pass for a thread, and gives its clock.
    fn spend(&mut self, thread: u32, seconds: f64) -> f64 {
        self.runner(thread).now_s += seconds;
        self.runner(thread).now_s
    }

    fn latency_s(&self, channel: ChannelId) -> f64 {
        if self.program.is_local[channel.0 as usize] { 0.0 } else { self.machine.latency_s }
    }

    fn begin(&mut self, thread: u32, operation: Operation) -> Awaited {
        match operation {
            Operation::Burst { seconds } => {
                self.spend(thread, seconds / self.machine.cpu_speed);
                Awaited::Nothing
            }
            Operation::Send { channel, bytes, is_rendezvous, is_blocking } => {
                let (sent_s, is_local) =
                    (self.spend(thread, self.latency_s(channel)), self.program.is_local[channel.0 as usize]);
                let id = self.messages.next_sent(channel);
                let message = self.messages.get(id);
                message.sent_s = Some(sent_s);
                message.transfer_s = if is_local { 0.0 } else { self.machine.transfer_s(bytes) };
                message.is_rendezvous =
                    is_local || self.machine.eager_limit.map_or(is_rendezvous, |least| bytes >= least);
                message.waiter.take().into_iter().for_each(|waiter| self.wait(waiter));
                if is_blocking { Awaited::Start(id) } else { Awaited::Nothing }
            }
            Operation::Receive { channel, part, .. } => {
                let now_s = self.spend(thread, if part == Receiving::Post { 0.0 } else { self.latency_s(channel) });
                let (posted, completed) = self.messages.next_received(channel, part);
                if let Some(message) = posted.map(|id| self.messages.get(id)) {
                    message.posted_s = Some(now_s);
                    message.waiter.take().into_iter().for_each(|waiter| self.wait(waiter));
                }
                completed.map_or(Awaited::Nothing, Awaited::Arrival)
            }
            Operation::SendWait { channel } => {
                self.messages.next_awaited(channel).map_or(Awaited::Nothing, Awaited::Start)
            }
            Operation::Collective(part) => self.join(thread, &part),
        }
    }

    fn join(&mut self, thread: u32, part: &CollectivePart) -> Awaited {
        let pays_latency =
            !matches!(part.blocking, Blocking::All | Blocking::OnlyOthers) && self.collectives.size(part) > 1;
        self.spend(thread, if pays_latency { self.machine.latency_s } else { 0.0 });
        if part.blocking == Blocking::Wait {
            return self.runner(thread).started.pop_front().map_or(Awaited::Nothing, Awaited::End);
        }
        let only_sends = part.blocking == Blocking::OnlyRoot && !part.is_root;
        let now_s = self.spend(thread, if only_sends { self.machine.transfer_s(part.sent_bytes) } else { 0.0 });
        let id = self.collectives.arrive(part, self.program.threads[thread as usize].process, now_s, self.machine);
        let meeting = self.collectives.get(id);
        if meeting.end_s().is_some() {
            std::mem::take(&mut meeting.waiters).into_iter().for_each(|waiter| self.wait(waiter));
        }
        if part.blocking == Blocking::Start {
            self.runner(thread).started.push_back(id);
        }
        let goes_on = part.blocking == Blocking::Start || part.blocking == Blocking::OnlyOthers && part.is_root;
        if only_sends || goes_on { Awaited::Nothing } else { Awaited::End(id) }
    }
}
