//! `tracedrop replay`, `cut` and `translate`.

use anyhow::{Result, bail};
use serde_json::json;
use tracedrop_analysis::Scope;
use tracedrop_analysis::diagnosis::WhatIf;
use tracedrop_analysis::names::Regions;
use tracedrop_engine::diagnosis::{Forecast, ForecastOf};
use tracedrop_engine::queries::CountCalls;
use tracedrop_engine::replay::SweepOf;
use tracedrop_formats::{Phases, Rewrite, Rewriter};
use tracedrop_render::replay::{setting_name, setting_text, sweep_table};
use tracedrop_render::table::{Cell, Table};
use tracedrop_replay::{Machine, Setting};

use crate::arguments::{Output, Report, Source, WrongUsage};
use crate::convert::has_ending;
use crate::new_file::NewFile;
use crate::open::{Opened, progress_bar};
use crate::output::{print_json, print_table};

pub fn replay(report: &Report, sweep: Option<Setting>, faster: Option<(String, f64)>) -> Result<()> {
    let opened = Opened::loaded_for_replay(&report.input.source, &report.input)?;
    if sweep.is_none() && (opened.trace.replay.is_none() || faster.is_some()) {
        return forecast(&opened, report, faster);
    }
    let outcome = opened.replay_outcome()?;
    if let Some(setting) = sweep {
        opened.print_notices();
        return Ok(print_table(&sweep_table(&opened.ask(SweepOf(outcome.machine, setting))?), report)?);
    }
    if let Some(waits) = &outcome.deadlock {
        bail!("The replay came to a deadlock: {waits}.");
    }
    opened.print_notices();
    let (duration_s, work_s, machine) = (outcome.duration_s, outcome.work_s, outcome.machine);
    if report.json {
        let phases: Vec<_> =
            outcome.phases.iter().map(|(phase, start_s)| json!({ "phase": phase, "start_s": start_s })).collect();
        return Ok(print_json(
            &json!({ "duration_s": duration_s, "work_s": work_s, "machine": machine, "phases": phases }),
        )?);
    }
    let settings = Setting::ALL.map(|own| (setting_name(own), Cell::Text(setting_text(own, machine.get(own)))));
    let rows = settings.into_iter().chain([("Run time", Cell::Seconds(duration_s)), ("Work", Cell::Seconds(work_s))]);
    let rows = rows.map(|(name, value)| [Cell::text(name), value]);
    Ok(print_table(&Table::new([("property", "Property"), ("value", "Value")], rows), report)?)
}

fn forecast(opened: &Opened, report: &Report, faster: Option<(String, f64)>) -> Result<()> {
    // A Dimemas trace has been replayed on the machine already.
    let machine = report.input.machine.machine()?.filter(|_| opened.trace.replay.is_none());
    if machine.is_some_and(|own| own.cores.is_some() || own.eager_limit.is_some()) {
        bail!(WrongUsage("--cores and --eager-limit are only for a Dimemas trace.".into()));
    }
    let faster = faster.map(|(pattern, factor)| (Regions::Matching(pattern), factor));
    if let Some((regions, _)) = &faster
        && opened.ask(CountCalls(Scope::default(), regions.clone()))? == 0
    {
        bail!(WrongUsage("No function of this trace matches --faster.".into()));
    }
    let network = machine.or(faster.is_none().then(Machine::default));
    let forecast = opened.ask(ForecastOf(opened.scope.clone(), WhatIf { network, faster }));
    opened.print_notices();
    let forecast @ Forecast { recorded_s, duration_s, .. } = forecast?;
    if report.json {
        return Ok(print_json(&forecast)?);
    }
    let row = [Cell::Seconds(recorded_s), Cell::Seconds(duration_s), Cell::Factor(recorded_s / duration_s)];
    Ok(print_table(
        &Table::new([("recorded_s", "Recorded"), ("duration_s", "Predicted"), ("speed_up", "Speed-up")], [row]),
        report,
    )?)
}

pub fn rewrite(source: &Source, phases: Option<Phases>, output: &Output, translates: bool) -> Result<()> {
    if !has_ending(&output.path, "trf") {
        bail!(WrongUsage(format!("{} must end in .trf.", output.path.display())));
    }
    let opened = Opened::planned(source)?;
    let mut file = NewFile::create(output, opened.inputs())?;
    let rewrite = Rewrite { phases: phases.unwrap_or_default(), translates };
    let mut rewriter = Rewriter::new(&opened.trace.plan, opened.trace.storage(), rewrite)?;
    let bar = progress_bar("Writing {wide_bar} {percent}%, {eta} left", opened.trace.input_bytes());
    while let Some((piece, bytes_read)) = rewriter.next_piece()? {
        file.write(&piece)?;
        bar.set_position(bytes_read);
    }
    file.finish()
}
