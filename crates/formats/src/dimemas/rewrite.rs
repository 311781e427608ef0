//! Cuts or translates a task trace into a new `.trf`, a piece at a time.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tracedrop_source::{Ending, Lines, Storage};

use super::selection::{PHASE, Phases, Selection, TASK};
use super::syntax::{BLOCKING_MODE, Data, Kind, LAYOUTS, Line, parse};
use super::translate::{Thread, Translator};
use super::{Context, Dialect, definitions};
use crate::pcf::{MPI_CALLS, TASK_NAME, USER_FUNCTION};
use crate::text::lines_of;
use crate::{Error, Plan, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewrite {
    pub phases: Phases,
    /// Whether each task gets a thread.
    pub translates: bool,
}

pub struct Rewriter<'a> {
    lines: Lines,
    writer: Writer<'a>,
    stored_bytes_read: u64,
    is_done: bool,
}

struct Process {
    number: u32,
    selection: Selection,
    translator: Option<Translator>,
    phases: BTreeSet<u64>,
}

struct Writer<'a> {
    context: &'a Context,
    file: &'a str,
    rewrite: Rewrite,
    out: Vec<u8>,
    line_number: u64,
    process: Option<Process>,
    started: BTreeSet<u32>,
    has_tasks: bool,
}

impl<'a> Rewriter<'a> {
    pub fn new(plan: &'a Plan, storage: &dyn Storage, rewrite: Rewrite) -> Result<Rewriter<'a>> {
        let crate::Context::Dimemas(context) = &plan.context else {
            return Err(Error::Refused(
                "Only a Dimemas trace (.trf or .dim) can be cut by phase or translated.".into(),
            ));
        };
        if rewrite.phases.end.is_some_and(|end| end <= rewrite.phases.begin.unwrap_or(0)) {
            return Err(Error::Refused("The phase to end at must be later than the one to begin at.".into()));
        }
        let (file, started) = (&plan.jobs[0].files[0], BTreeSet::new());
        let out = if context.dialect == Dialect::Dim { descriptors().into_bytes() } else { Vec::new() };
        let writer = Writer {
            context,
            file: file.name(),
            rewrite,
            out,
            line_number: 0,
            process: None,
            started,
            has_tasks: false,
        };
        Ok(Rewriter { lines: Lines::new(file.open(storage)?), writer, stored_bytes_read: 0, is_done: false })
    }

    /// The next piece of the new file, and how many stored bytes of the old one are read. After an error, all the
    /// pieces are void.
    pub fn next_piece(&mut self) -> Result<Option<(Vec<u8>, u64)>> {
        if self.is_done {
            return Ok(None);
        }
        if let Some((_, slice)) = self.lines.next_completed_slice()? {
            lines_of(slice).try_for_each(|(line, end)| self.writer.take_line(line, &slice[..end]))?;
        } else if self.lines.input.ending() == Ending::Whole {
            self.is_done = true;
            self.writer.finish()?;
        } else {
            return Err(Error::Damaged { path: self.writer.file.to_owned(), fault: "its compression breaks off" });
        }
        self.stored_bytes_read += self.lines.input.take_progress();
        Ok(Some((std::mem::take(&mut self.writer.out), self.stored_bytes_read)))
    }
}

/// The head of a `.trf`, for a trace that has none to copy.
fn descriptors() -> String {
    let descriptor = |(number, name, fields): (u64, &str, Vec<String>)| {
        format!("\n#{number}:\n\"{name}\" {{\n  {};\n}};;\n", fields.join(";\n  "))
    };
    let integers = |names: &[&str]| names.iter().map(|name| format!("int \"{name}\"")).collect::<Vec<_>>();
    let data = LAYOUTS[..=Kind::BlockEnd as usize].iter().map(|layout| {
        let mut fields = integers(&[&["task", "thread"], &layout.fields[..layout.fields.len().min(6)]].concat());
        fields.extend((layout.kind == Kind::Burst).then(|| "double \"seconds\"".into()));
        (layout.number, layout.name, fields)
    });
    let definitions = [
        (49, "user event value definition", [integers(&["type", "value"]), vec!["char \"name\"[]".into()]].concat()),
        (100, "communicator definition", [integers(&["id", "size"]), vec!["int \"ranks\"[]".into()]].concat()),
    ];
    ["SDDFA;;\n".to_owned()].into_iter().chain(data.chain(definitions).map(descriptor)).chain(["\n".into()]).collect()
}

impl Writer<'_> {
    fn refuse<T>(&self, reason: String) -> Result<T> {
        let operation = if self.rewrite.translates { "translated" } else { "cut" };
        Err(Error::Refused(format!("{} cannot be {operation}: {reason}.", self.file)))
    }

    /// `text` ends with the line as it stands in the file.
    fn take_line(&mut self, line: &[u8], text: &[u8]) -> Result<()> {
        self.line_number += 1;
        match (parse(line, self.context.dialect), self.context.dialect) {
            (Line::Data(data), _) => return self.take(data),
            (Line::Malformed, _) => return self.refuse(format!("line {} is malformed", self.line_number)),
            (Line::Definition(_, fields), Dialect::Dim) => {
                if let [id, size, ranks @ ..] =
                    &definitions::values(fields).iter().map(ToString::to_string).collect::<Vec<_>>()[..]
                {
                    let ranks = ranks.join(", ");
                    self.out.extend(
                        format!("\"communicator definition\" {{ {id}, {size}, [{size}] {{ {ranks} }}}};;\n").bytes(),
                    );
                }
            }
            (Line::Other, Dialect::Dim) => {}
            (Line::Other | Line::Definition(..), Dialect::Trf) => {
                let start = memchr::memrchr(b'\n', &text[..text.len() - 1]).map_or(0, |newline| newline + 1);
                self.out.extend(text[start..].trim_ascii_end().iter().chain(b"\n"));
            }
        }
        Ok(())
    }

    fn take(&mut self, data: Data) -> Result<()> {
        if data.thread != 0 {
            return self.refuse(format!(
                "it has threads already (line {}), where one for each process is needed",
                self.line_number
            ));
        }
        if data.kind == Kind::Collective && data.fields[6] != BLOCKING_MODE {
            return self.refuse(format!("a .trf cannot hold the non-blocking collective of line {}", self.line_number));
        }
        if self.process.as_ref().is_none_or(|process| process.number != data.task) {
            self.end_process()?;
            self.start_process(data.task)?;
        }
        let process = self.process.as_mut().expect("it has just been started");
        match data.event() {
            Some((PHASE, phase @ 1..)) => _ = process.phases.insert(phase as u64),
            Some((TASK, _)) => self.has_tasks = true,
            _ => {}
        }
        match (process.selection.take(data).filter(|_| data.kind != Kind::Noop), &mut process.translator) {
            (Some((data, task)), Some(translator)) => translator.take(data, task, &mut self.out),
            (Some((data, _)), None) => data.write(&mut self.out),
            (None, _) => {}
        }
        Ok(())
    }

    fn start_process(&mut self, number: u32) -> Result<()> {
        if self.started.is_empty() {
            self.copy_names();
        }
        if !self.started.insert(number) {
            return self
                .refuse(format!("the records of process {number} do not stand together (line {})", self.line_number));
        }
        let translator = self.rewrite.translates.then(|| Translator::start(number, &mut self.out));
        if translator.is_none() {
            let mut main = Thread { process: number, number: 0, out: &mut self.out };
            main.burst(1e-6);
            main.resume(1);
            [Kind::BlockBegin, Kind::BlockEnd].into_iter().for_each(|kind| main.record(kind, &[0]));
        }
        self.process = Some(Process {
            number,
            selection: Selection::new(self.rewrite.phases),
            translator,
            phases: BTreeSet::new(),
        });
        Ok(())
    }

    /// The new file has no `.pcf` beside it.
    fn copy_names(&mut self) {
        for code in MPI_CALLS.chain([USER_FUNCTION, TASK_NAME]) {
            for (value, name) in self.context.names.values(code) {
                let name = name.replace('"', "'");
                self.out
                    .extend(format!("\"user event value definition\" {{ {code}, {value}, \"{name}\" }};;\n").bytes());
            }
        }
    }

    fn end_process(&mut self) -> Result<()> {
        let Some(Process { number, translator, phases, .. }) = self.process.take() else { return Ok(()) };
        let Phases { begin, end } = self.rewrite.phases;
        if let Some(missing) = begin.into_iter().chain(end).find(|phase| *phase != 0 && !phases.contains(phase)) {
            let known: Vec<_> = phases.iter().map(u64::to_string).collect();
            let known =
                if known.is_empty() { "no phases at all".into() } else { format!("the phases {}", known.join(", ")) };
            return self.refuse(format!("process {number} has no phase {missing}; it has {known}"));
        }
        translator.into_iter().for_each(|translator| translator.finish(&mut self.out));
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.end_process()?;
        if self.rewrite.translates && !self.has_tasks {
            return self.refuse(format!("it marks no tasks (with events of type {TASK})"));
        }
        Ok(())
    }
}
