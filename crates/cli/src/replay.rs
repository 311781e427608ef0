//! `tracedrop replay`, `cut` and `translate`.

use anyhow::{Result, bail};
use serde_json::json;
use tracedrop_engine::replay::SweepOf;
use tracedrop_formats::{Rewrite, Rewriter};
use tracedrop_render::replay::{setting_name, setting_text, sweep_table};
use tracedrop_render::table::{Cell, Table};
use tracedrop_replay::Setting;

use crate::arguments::{Report, Rewriting, WrongUsage};
use crate::new_file::NewFile;
use crate::open::{Opened, progress_bar};
use crate::output::{print_json, print_table};

pub fn replay(report: &Report, sweep: Option<Setting>) -> Result<()> {
    let opened = Opened::loaded(&report.input)?;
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

pub fn rewrite(arguments: &Rewriting, translates: bool) -> Result<()> {
    let Rewriting { source, phases, output } = arguments;
    if !output.path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("trf")) {
        bail!(WrongUsage(format!("{} must end in .trf.", output.path.display())));
    }
    let opened = Opened::planned(source)?;
    let mut file = NewFile::create(output, &opened.inputs(source))?;
    let rewrite = Rewrite { phases: phases.unwrap_or_default(), translates };
    let mut rewriter = Rewriter::new(&opened.trace.plan, opened.trace.storage(), rewrite)?;
    let bar = progress_bar("Writing {wide_bar} {percent}%, {eta} left", opened.trace.input_bytes());
    while let Some((piece, bytes_read)) = rewriter.next_piece()? {
        file.write(&piece)?;
        bar.set_position(bytes_read);
    }
    file.finish()
}
