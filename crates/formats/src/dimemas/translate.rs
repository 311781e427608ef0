//! Gives each task of one process a thread of its own, with messages for its spawn, its dependencies and its join.

use std::collections::{BTreeMap, BTreeSet};

use super::selection::{BARRIER, DEPENDENCY, PRIORITY, RUNTIME, TASK};
use super::syntax::{Data, Kind};
use crate::pcf::TASK_NAME;

const SPAWN_TAG: i64 = 8000;
const DEPENDENCY_TAG: i64 = 8001;
const JOIN_TAG: i64 = 8002;
const NON_BLOCKING: i64 = 2;
/// What a task that communicates adds to the priority of those it waits for.
const MPI_URGENCY: i64 = 1000;

/// Writes the records of one thread.
pub(super) struct Thread<'a> {
    pub process: u32,
    pub number: u32,
    pub out: &'a mut Vec<u8>,
}

impl Thread<'_> {
    pub fn copy(&mut self, data: Data) {
        Data { thread: self.number, ..data }.write(self.out);
    }

    pub fn record(&mut self, kind: Kind, fields: &[i64]) {
        self.copy(Data::new(kind, self.process, fields));
    }

    pub fn burst(&mut self, seconds: f64) {
        self.copy(Data { seconds, ..Data::new(Kind::Burst, self.process, &[]) });
    }

    fn event(&mut self, code: u64, value: i64) {
        self.record(Kind::Event, &[code as i64, value]);
    }

    /// Main is task 1 with name 1.
    pub fn resume(&mut self, name: i64) {
        self.event(TASK, self.number.max(1).into());
        self.event(TASK_NAME, name);
    }

    fn paused(&mut self, name: i64, records: impl FnOnce(&mut Self)) {
        self.event(TASK, 0);
        self.event(TASK_NAME, 0);
        records(self);
        self.resume(name);
    }

    fn send(&mut self, to: u32, tag: i64) {
        self.record(Kind::Send, &[self.process.into(), to.into(), 1, tag, 1, NON_BLOCKING]);
    }

    fn receive(&mut self, from: u32, tag: i64) {
        self.record(Kind::Receive, &[self.process.into(), from.into(), 1, tag, 1, 0]);
    }
}

#[derive(Default)]
struct Task {
    name: i64,
    records: Vec<u8>,
    predecessors: BTreeSet<u32>,
    successors: Vec<u32>,
    does_mpi: bool,
    priority: i64,
}

/// Main's records are written as they come. Those of the tasks wait for their priorities, until the process ends.
pub(super) struct Translator {
    process: u32,
    tasks: BTreeMap<u32, Task>,
    unjoined: BTreeSet<u32>,
    last_with_mpi: Option<u32>,
}

fn is_mpi(data: &Data) -> bool {
    matches!(data.kind, Kind::Send | Kind::Receive | Kind::Collective)
}

impl Translator {
    pub fn start(process: u32, out: &mut Vec<u8>) -> Translator {
        let mut main = Thread { process, number: 0, out };
        main.burst(0.0);
        main.resume(1);
        Translator { process, tasks: BTreeMap::new(), unjoined: BTreeSet::new(), last_with_mpi: None }
    }

    pub fn take(&mut self, data: Data, task: Option<u32>, out: &mut Vec<u8>) {
        let mut main = Thread { process: self.process, number: 0, out };
        match (task, data.event()) {
            (Some(number), event) => {
                if matches!(event, Some((TASK, 1..))) && self.unjoined.insert(number) {
                    main.send(number, SPAWN_TAG);
                }
                self.take_in_task(data, number);
            }
            (_, Some((DEPENDENCY, task))) => {
                if let Some(task) = self.unjoined.take(&(task as u32)) {
                    main.paused(1, |main| main.receive(task, JOIN_TAG));
                }
            }
            (_, Some((BARRIER, _) | (RUNTIME, 0))) => main.paused(1, |main| {
                main.copy(data);
                std::mem::take(&mut self.unjoined).into_iter().for_each(|task| main.receive(task, JOIN_TAG));
            }),
            _ if is_mpi(&data) => main.paused(1, |main| main.copy(data)),
            _ => main.copy(data),
        }
    }

    fn take_in_task(&mut self, data: Data, number: u32) {
        let mut task = self.tasks.remove(&number).unwrap_or_default();
        // MPI keeps its order, so a task that uses it waits for the last one that did.
        let awaited = match data.event() {
            Some((DEPENDENCY, earlier)) => Some(earlier as u32),
            _ if is_mpi(&data) && !std::mem::replace(&mut task.does_mpi, true) => self.last_with_mpi.replace(number),
            _ => None,
        };
        let awaited = awaited.filter(|earlier| self.tasks.contains_key(earlier) && task.predecessors.insert(*earlier));
        awaited
            .and_then(|earlier| self.tasks.get_mut(&earlier))
            .into_iter()
            .for_each(|own| own.successors.push(number));
        let mut thread = Thread { process: self.process, number, out: &mut task.records };
        match data.event() {
            _ if awaited.is_some() || is_mpi(&data) => thread.paused(task.name, |thread| {
                awaited.into_iter().for_each(|earlier| thread.receive(earlier, DEPENDENCY_TAG));
                is_mpi(&data).then(|| thread.copy(data));
            }),
            Some((DEPENDENCY, _)) => {}
            Some((TASK, 0)) => {
                thread.send(0, JOIN_TAG);
                thread.copy(data);
            }
            event => {
                thread.copy(data);
                task.name = if let Some((TASK_NAME, name @ 1..)) = event { name } else { task.name };
            }
        }
        self.tasks.insert(number, task);
    }

    pub fn finish(mut self, out: &mut Vec<u8>) {
        self.take(Data::new(Kind::Event, self.process, &[BARRIER as i64, 0]), None, out);
        let numbers: Vec<u32> = self.tasks.keys().rev().copied().collect();
        for number in numbers {
            let wanted = |later: &Task| later.priority + if later.does_mpi { MPI_URGENCY } else { 1 };
            let priority = self.tasks[&number].successors.iter().map(|later| wanted(&self.tasks[later])).max();
            self.tasks.entry(number).and_modify(|task| task.priority = priority.unwrap_or(1));
        }
        for (number, task) in self.tasks {
            let mut thread = Thread { process: self.process, number, out };
            thread.burst(0.0);
            thread.event(PRIORITY, if task.does_mpi { 0 } else { task.priority });
            thread.receive(0, SPAWN_TAG);
            thread.out.extend(task.records);
            task.successors.into_iter().for_each(|later| thread.send(later, DEPENDENCY_TAG));
        }
    }
}
