//! A whole trace in memory, ready to be replayed on any machine.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tracedrop_model::{Colouring, Id, NoticeKind, Notices, Place, Region, RegionId};
use tracedrop_replay::{Blocking, CollectivePart, Operation, Program, Receiving, Route, Thread};
use tracedrop_source::{Entry, Lines, Storage};

use super::definitions::{Defined, REDUCE, TRF_SCAN};
use super::selection::{PHASE, TASK};
use super::syntax::{Data, Kind, LAYOUTS, Line, parse};
use super::{Context, Dialect};
use crate::Result;
use crate::pcf::{MPI_CALLS, TASK_NAME, USER_FUNCTION};
use crate::plan::notice_for;
use crate::text::lines_of;

pub struct Script {
    pub program: Program,
    /// Whether it is a task run on one thread a process, which can be translated to many.
    pub has_serial_tasks: bool,
    pub(super) file: String,
    /// For each of the program's threads.
    pub(super) parts: Vec<Part>,
    /// Marks refer to these by position.
    pub(super) regions: Vec<Region>,
    pub(super) counts: [u64; LAYOUTS.len()],
    pub(super) notices: Notices,
}

/// What a thread's records say beside its operations.
#[derive(Default)]
pub(super) struct Part {
    pub thread: u32,
    /// Of each operation.
    pub line_numbers: Vec<u32>,
    /// The region that it enters, or none for a leave, each after this many operations.
    pub steps: Vec<(u32, Option<RegionId>)>,
    pub phases: Vec<(u32, u64)>,
    /// For each open call, whether it is a stretch of a task.
    stack: Vec<bool>,
    open_tasks: usize,
}

/// A block has no event type.
type RegionKey = (Option<u64>, u64);

struct Reader {
    dialect: Dialect,
    script: Script,
    defined: Defined,
    positions: FxHashMap<(u32, u32), usize>,
    regions: IndexSet<RegionKey, FxBuildHasher>,
    line_number: u64,
}

impl Script {
    /// `progress` hears how many stored bytes were read since it last did.
    pub(crate) fn read(
        context: &Context,
        file: &Entry,
        storage: &dyn Storage,
        progress: &mut dyn FnMut(u64),
    ) -> Result<Script> {
        let script = Script {
            program: Program::default(),
            has_serial_tasks: false,
            file: file.name().to_owned(),
            parts: Vec::new(),
            regions: Vec::new(),
            counts: [0; LAYOUTS.len()],
            notices: Notices::default(),
        };
        let (dialect, defined) = (context.dialect, Defined::new(context.names.clone()));
        let mut reader = Reader {
            dialect,
            script,
            defined,
            positions: FxHashMap::default(),
            regions: IndexSet::default(),
            line_number: 0,
        };
        let mut lines = Lines::new(file.open(storage)?);
        while let Some((_, slice)) = lines.next_completed_slice()? {
            reader.read(slice);
            progress(lines.input.take_progress());
        }
        notice_for(lines.input.ending()).into_iter().for_each(|kind| reader.notice(kind));
        Ok(reader.finish())
    }
}

impl Reader {
    fn read(&mut self, slice: &[u8]) {
        for (line, _) in lines_of(slice) {
            self.line_number += 1;
            match parse(line, self.dialect) {
                Line::Data(data) => self.take(&data),
                Line::Definition(name, fields) => self.defined.add(name, fields),
                Line::Other => {}
                Line::Malformed => self.notice(NoticeKind::BadRecord),
            }
        }
    }

    fn notice(&mut self, kind: NoticeKind) {
        self.script.notices.add(kind, || Place::line(&self.script.file, self.line_number));
    }

    fn take(&mut self, data: &Data) {
        let Script { program, parts, counts, .. } = &mut self.script;
        counts[data.kind as usize] += 1;
        let position = *self.positions.entry((data.task, data.thread)).or_insert_with(|| {
            program.threads.push(Thread { process: data.task, operations: Vec::new() });
            parts.push(Part { thread: data.thread, ..Part::default() });
            parts.len() - 1
        });
        if let Some(operation) = operation(data, self.dialect, program) {
            program.threads[position].operations.push(operation);
            return parts[position].line_numbers.push(self.line_number as u32);
        }
        let (part, [first, value, ..]) = (&mut parts[position], data.fields.map(|field| field as u64));
        let mut region = |key| RegionId::from_index(self.regions.insert_full(key).0);
        match (data.kind, first) {
            (Kind::BlockBegin, 1..) => part.enter(region((None, first)), false),
            (Kind::BlockEnd, 1..) => part.leave(),
            (Kind::Event, TASK) => self.script.has_serial_tasks = true,
            (Kind::Event, PHASE) if value != 0 => part.phases.push((part.line_numbers.len() as u32, value)),
            (Kind::Event, TASK_NAME) if part.open_tasks == 0 || part.stack.last() == Some(&true) => {
                (part.open_tasks > 0).then(|| part.leave());
                (value != 0).then(|| part.enter(region((Some(first), value)), true));
            }
            (Kind::Event, code) if MPI_CALLS.contains(&code) || code == USER_FUNCTION => match value {
                0 => part.leave(),
                _ => part.enter(region((Some(code), value)), false),
            },
            _ => {}
        }
    }

    fn finish(self) -> Script {
        let Reader { mut script, defined, regions, .. } = self;
        let region = |(code, value)| match code {
            Some(TASK_NAME) => Region { colouring: Colouring::Distinct, ..defined.names.region(TASK_NAME, value) },
            Some(code) => defined.names.region(code, value),
            None => defined.block(value),
        };
        script.regions = regions.into_iter().map(region).collect();
        script.program.communicator_sizes.extend(defined.communicator_sizes);
        script.has_serial_tasks &= script.parts.iter().all(|part| part.thread == 0);
        script
    }
}

impl Part {
    fn enter(&mut self, region: RegionId, is_task: bool) {
        self.steps.push((self.line_numbers.len() as u32, Some(region)));
        self.stack.push(is_task);
        self.open_tasks += usize::from(is_task);
    }

    /// A cut trace can begin inside a call.
    fn leave(&mut self) {
        if let Some(is_task) = self.stack.pop() {
            self.steps.push((self.line_numbers.len() as u32, None));
            self.open_tasks -= usize::from(is_task);
        }
    }
}

/// None for a record that takes no time and waits for nothing.
fn operation(data: &Data, dialect: Dialect, program: &mut Program) -> Option<Operation> {
    match (data.kind, data.fields) {
        _ if data.is_burst() => (data.seconds > 0.0).then_some(Operation::Burst { seconds: data.seconds }),
        (Kind::Send | Kind::Receive, [task, thread, bytes, tag, communicator, flags, _]) => {
            let (thread, bytes) = (u32::try_from(thread).ok(), bytes.max(0) as u64);
            let (own, other) = ((data.task, thread.and(Some(data.thread))), (task as u32, thread));
            let (from, to) = if data.kind == Kind::Send { (own, other) } else { (other, own) };
            let channel = program.channel(Route { from, to, communicator: communicator as u32, tag: tag as u64 });
            Some(match (data.kind, flags) {
                (Kind::Send, _) => {
                    Operation::Send { channel, bytes, is_rendezvous: flags & 1 != 0, is_blocking: flags & 2 == 0 }
                }
                (_, 1) => Operation::Receive { channel, bytes, part: Receiving::Post },
                (_, 2) => Operation::Receive { channel, bytes, part: Receiving::Wait },
                _ => Operation::Receive { channel, bytes, part: Receiving::Whole },
            })
        }
        (Kind::Collective, [code, communicator @ (1..), root, _, sent, received, mode]) => {
            Some(Operation::Collective(CollectivePart {
                communicator: communicator as u32,
                code: (code + i64::from(dialect == Dialect::Trf && code == TRF_SCAN)) as u16,
                blocking: match mode {
                    0 => Blocking::Start,
                    2 => Blocking::Wait,
                    3 => Blocking::OnlyRoot,
                    _ => Blocking::All,
                },
                is_root: root == if code == REDUCE { data.task.into() } else { 1 },
                is_one_round: code == REDUCE,
                sent_bytes: sent.max(0) as u64,
                received_bytes: received.max(0) as u64,
            }))
        }
        _ => None,
    }
}
