//! Opening a trace and putting questions to it, with progress and notices on standard error.

use std::future::poll_fn;
use std::path::PathBuf;
use std::pin::pin;
use std::rc::Rc;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tracedrop_analysis::Scope;
use tracedrop_analysis::catalog::notices;
use tracedrop_engine::Trace;
use tracedrop_engine::native::{Disk, load_events, locate};
use tracedrop_engine::queries::Query;
use tracedrop_engine::replay::Outcome;
use tracedrop_formats::Found;
use tracedrop_model::Pace;
use tracedrop_render::units;

use crate::arguments::{Input, Source, WrongUsage};
use crate::output::printable;

pub struct Opened {
    pub trace: Trace,
    pub scope: Scope,
    disk: Rc<Disk>,
    inputs: Vec<PathBuf>,
}

impl Opened {
    /// With its definitions, and no events yet.
    pub fn planned(input: &Source) -> Result<Opened> {
        let (scope, disk) =
            (Scope::default(), Rc::new(input.budget.map_or_else(Disk::default, |bytes| Disk::within(bytes as usize))));
        let bar = progress_bar("Unpacking {bytes} at {bytes_per_sec}", 0);
        let found = choose(locate(&input.path, &disk, &mut |bytes| bar.inc(bytes))?, input)?;
        let inputs = found.files().into_iter().map(|file| file.path.into()).chain([input.path.clone()]).collect();
        Ok(Opened { trace: Trace::plan(&found, disk.clone())?, scope, disk, inputs })
    }

    pub fn loaded(input: &Input) -> Result<Opened> {
        Opened::loaded_from(&input.source, input)
    }

    pub fn loaded_from(source: &Source, options: &Input) -> Result<Opened> {
        options.check()?;
        let mut opened = Opened::planned(source)?;
        opened.load(options)?;
        Ok(opened)
    }

    pub fn load(&mut self, options: &Input) -> Result<()> {
        self.read_events(options)?;
        options.machine.machine()?.map(|_| self.replay_outcome()).transpose()?;
        Ok(())
    }

    /// The options may name a machine even if the trace has times of its own.
    pub fn loaded_for_replay(source: &Source, options: &Input) -> Result<Opened> {
        options.check()?;
        let mut opened = Opened::planned(source)?;
        opened.read_events(options)?;
        Ok(opened)
    }

    fn read_events(&mut self, options: &Input) -> Result<()> {
        let machine = options.machine.machine()?.unwrap_or_default();
        self.scope = options.scope()?;
        let template = "Reading {wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left";
        let bar = progress_bar(template, self.trace.input_bytes());
        self.trace.replay_if_untimed(machine, |bytes| bar.set_position(bytes))?;
        load_events(&mut self.trace, &*self.disk, |bytes| bar.set_position(bytes))?;
        let duration_s = self.trace.store.clock().duration_s();
        if self.scope.from_s.is_some_and(|from_s| from_s > duration_s) && !self.trace.store.has_only_totals() {
            Err(WrongUsage(format!("--from is past the end of the trace, at {}", units::moment(duration_s, 1e-9))))?;
        }
        Ok(())
    }

    pub fn replay_outcome(&self) -> Result<&Outcome, WrongUsage> {
        let refusal = || {
            WrongUsage(format!(
                "Only a Dimemas trace can do that, and this is {}. `tracedrop replay` predicts its run time.",
                self.trace.format.label
            ))
        };
        self.trace.replay.as_ref().map(|replay| &replay.outcome).ok_or_else(refusal)
    }

    /// The files that no output may replace.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    pub fn ask<Q: Query>(&self, query: Q) -> Result<Q::Answer> {
        Ok(with_progress(&self.trace, async |pace| query.ask(&self.trace, pace).await)??)
    }

    pub fn print_notices(&self) {
        for notice in notices(&self.trace.store, self.trace.pairs_if_matched()).iter() {
            eprintln!("notice: {}", printable(&notice.to_string()));
        }
    }
}

fn choose(mut found: Vec<Found>, input: &Source) -> Result<Found, WrongUsage> {
    let paths: Vec<String> = found.iter().map(|found| found.main.path.clone()).collect();
    if let Some(name) = &input.trace {
        found.retain(
            |found| if paths.contains(name) { found.main.path == *name } else { found.main.path.contains(name) },
        );
    }
    found.pop().filter(|_| found.is_empty()).ok_or_else(|| {
        WrongUsage(format!("Choose one trace in {} with --trace NAME:\n  {}", input.path.display(), paths.join("\n  ")))
    })
}

/// Stops as soon as a page of `trace` cannot be read.
pub fn with_progress<T>(trace: &Trace, work: impl AsyncFnOnce(&Pace) -> T) -> Result<T> {
    let (pace, bar) = (Pace::default(), progress_bar("Working {wide_bar} {percent}%", 100));
    let mut work = pin!(work(&pace));
    pollster::block_on(poll_fn(|context| {
        let percent = (100.0 * pace.fraction_done()) as u64;
        if percent != bar.position() {
            bar.set_position(percent);
        }
        let poll = work.as_mut().poll(context);
        trace.check()?;
        poll.map(Ok)
    }))
}

/// It shows only on a terminal, and goes when it is dropped.
pub fn progress_bar(template: &str, len: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(len).with_style(style).with_finish(ProgressFinish::AndClear)
}
