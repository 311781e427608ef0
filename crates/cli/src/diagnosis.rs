//! `tracedrop diagnose` and `compare`.

use std::io::{self, Write};

use anyhow::{Result, anyhow};
use serde_json::{Map, Value, json};
use tracedrop_analysis::comparison::{Digest, differences, scaling};
use tracedrop_analysis::diagnosis::Diagnosis;
use tracedrop_analysis::finding::Finding;
use tracedrop_engine::diagnosis::{DiagnosisOf, DigestOf};
use tracedrop_render::axis::Range;
use tracedrop_render::table::{Cell, Table};
use tracedrop_render::{diagnosis as tables, units};

use crate::arguments::{Comparison, DiagnosisBy, Report, Source};
use crate::open::Opened;
use crate::output::{aligned, print_json, print_table, printable};

const ROWS_SHOWN: usize = 8;

fn findings_table(findings: &[Finding]) -> Table {
    let rows = findings
        .iter()
        .map(|own| [Cell::text(&own.kind), Cell::Seconds(own.cost_s), Cell::text(&own.text), Cell::text(&own.advice)]);
    Table::new([("kind", "Kind"), ("cost_s", "Cost"), ("text", "Finding"), ("advice", "What to try")], rows)
}

fn first_rows(mut table: Table) -> String {
    table.rows.truncate(ROWS_SHOWN);
    aligned(&table)
}

pub fn diagnose(report: &Report, by: Option<DiagnosisBy>) -> Result<()> {
    let opened = Opened::loaded(&report.input)?;
    let diagnosis = opened.ask(DiagnosisOf(opened.scope.clone()));
    opened.print_notices();
    let diagnosis = diagnosis?;
    let no_path =
        || anyhow!("There is no critical path: {}.", diagnosis.gap.as_deref().unwrap_or("the range is empty"));
    let table = match by {
        None if report.json => return Ok(print_json(&as_json(&diagnosis))?),
        None if !report.csv => return Ok(writeln!(io::stdout(), "{}", as_text(&diagnosis))?),
        None => findings_table(&diagnosis.findings),
        Some(DiagnosisBy::Kind) => tables::wait_kinds(&diagnosis),
        Some(DiagnosisBy::Site) => tables::wait_sites(&diagnosis.waits),
        Some(DiagnosisBy::Lane) => tables::wait_lanes(&diagnosis.waits),
        Some(DiagnosisBy::Cause) => tables::wait_causes(&diagnosis.waits),
        Some(DiagnosisBy::Path) => tables::path_profile(diagnosis.critical_path.as_ref().ok_or_else(no_path)?),
    };
    diagnosis.notes.iter().for_each(|note| eprintln!("notice: {note}"));
    Ok(print_table(&table, report)?)
}

fn as_json(diagnosis: &Diagnosis) -> Value {
    let Diagnosis { interval_s: (from_s, to_s), efficiency, waits, critical_path, gap, notes, findings, .. } =
        diagnosis;
    let efficiency = efficiency.map(|own| {
        let (mpi, threads) = own.hybrid.unzip();
        json!({
            "parallel": own.all.parallel, "load_balance": own.all.load_balance, "communication": own.all.communication,
            "serialisation": own.serialisation, "transfer": own.transfer, "mpi": mpi, "threads": threads,
        })
    });
    let waits_s: Map<_, _> =
        tables::wait_totals(diagnosis).into_iter().map(|(key, _, seconds)| (key.into(), json!(seconds))).collect();
    let critical_path = critical_path.as_ref().map(|path| {
        let lanes: Vec<_> = path.lanes.iter().map(|(lane, time_s)| json!({ "lane": lane, "time_s": time_s })).collect();
        json!({ "length_s": path.length_s, "regions": tables::path_profile(path), "lanes": lanes })
    });
    let finding = |Finding { kind, text, advice, cost_s, lanes, region, evidence }: &Finding| json!({ "kind": kind, "text": text, "advice": advice, "cost_s": cost_s, "lanes": lanes, "region": region, "worst_s": evidence.span_s });
    json!({
        "from_s": from_s, "to_s": to_s, "efficiency": efficiency, "waits_s": waits_s, "waits": tables::wait_sites(waits),
        "critical_path": critical_path, "findings": findings.iter().map(finding).collect::<Vec<_>>(), "unavailable": gap, "notes": notes,
    })
}

fn as_text(diagnosis: &Diagnosis) -> String {
    let Diagnosis { interval_s: (from_s, to_s), efficiency, waits, critical_path, gap, notes, findings, .. } =
        diagnosis;
    let mut parts = vec![format!("From {}", Range::between(*from_s, *to_s).label())];
    parts.extend(findings.iter().zip(1..).map(|(own, number)| {
        format!("{number}. {} lost: {}\n   {}", units::seconds(own.cost_s), printable(&own.text), own.advice)
    }));
    parts.extend(findings.is_empty().then(|| "Nothing stands out.".into()));
    parts.extend(efficiency.as_ref().map(|own| aligned(&tables::efficiency_table(own))));
    parts.extend(
        (!waits.sites.is_empty())
            .then(|| [aligned(&tables::wait_kinds(diagnosis)), first_rows(tables::wait_sites(waits))])
            .into_iter()
            .flatten(),
    );
    parts.extend(critical_path.as_ref().map(|path| first_rows(tables::path_profile(path))));
    parts.extend(
        gap.as_ref().map(|gap| {
            format!("Waits for messages, the critical path, serialisation and transfer are unknown: {gap}.")
        }),
    );
    parts.extend(notes.iter().cloned());
    parts.join("\n\n")
}

pub fn compare(Comparison { report, others, weak }: &Comparison) -> Result<()> {
    let digest = |source: &Source| -> Result<Digest> {
        let opened = Opened::loaded_from(source, &report.input)?;
        opened.print_notices();
        Ok(Digest { name: source.path.display().to_string(), ..opened.ask(DigestOf(opened.scope.clone()))? })
    };
    let others: Vec<_> =
        others.iter().map(|path| Source { path: path.clone(), trace: None, ..report.input.source }).collect();
    let runs: Vec<_> = [&report.input.source].into_iter().chain(&others).map(digest).collect::<Result<_>>()?;
    let (a, b, scaling) = (&runs[0], &runs[1], tables::scaling(&scaling(&runs, *weak)));
    let regions = tables::differences("Function", &differences(&a.regions, &b.regions));
    let categories = tables::differences("Category", &differences(&a.categories, &b.categories));
    if report.json {
        let both = json!({ "a_s": a.duration_s, "b_s": b.duration_s, "regions": regions, "categories": categories, "scaling": scaling });
        return Ok(print_json(&both)?);
    }
    if report.csv {
        return Ok(print_table(&regions, report)?);
    }
    let [a, b] = [a, b].map(|run| format!("{}, {}", printable(&run.name), units::seconds(run.duration_s)));
    Ok(writeln!(
        io::stdout(),
        "A: {a}\nB: {b}\n\n{}\n\n{}\n\n{}",
        aligned(&categories),
        first_rows(regions),
        aligned(&scaling)
    )?)
}
