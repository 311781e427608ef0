//! Why the workers of a task run are idle, or its tasks slow.

use super::TaskReport;
use crate::finding::{Evidence, Finding};
use crate::names::Regions;
use tracedrop_model::units::{counted, seconds, share};

/// Shares of the run below which nothing is said.
const LEAST_IDLENESS: f64 = 0.1;
const LEAST_OUTLIER_COST: f64 = 0.03;
/// A critical path of this share of the run is what sets its length.
const BINDING_SHARE: f64 = 0.7;

pub fn findings(report: &TaskReport) -> Vec<Finding> {
    idleness(report).into_iter().chain(outliers(report)).collect()
}

fn idleness(report: &TaskReport) -> Option<Finding> {
    let idleness = report.workers.iter().map(|worker| worker.idleness).sum::<f64>() / report.workers.len() as f64;
    (idleness > LEAST_IDLENESS).then_some(())?;
    let (cost_s, idle) = (idleness * report.run_s, format!("Workers run no task for {} of the time", share(idleness)));
    let starved = report
        .processes
        .iter()
        .max_by(|a, b| a.lacking_s().total_cmp(&b.lacking_s()))
        .filter(|own| own.lacking_s() > cost_s / 2.0);
    let span_s = starved
        .and_then(|own| own.lacks_ready_tasks.iter().copied().max_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0))));
    let (kind, cause, advice) =
        match (report.critical_path.as_ref().filter(|path| path.length_s > BINDING_SHARE * report.run_s), starved) {
            (Some(path), _) => (
                "critical_path",
                format!(
                    "one chain of dependent tasks takes {} of the run’s {}",
                    seconds(path.length_s),
                    seconds(report.run_s)
                ),
                "More workers will not help. Split the tasks of that chain, or give them priority.",
            ),
            (_, Some(process)) => (
                "lack_of_ready_tasks",
                format!("for {}, {} has fewer ready tasks than workers", seconds(process.lacking_s()), process.name),
                "Submit tasks sooner, remove barriers between them, or make them smaller.",
            ),
            _ => (
                "idle_workers",
                "the runtime spends it on scheduling and moving data".into(),
                "Try larger tasks, or a scheduler that knows where the data is.",
            ),
        };
    let (lanes, evidence) =
        (starved.map(|own| own.name.clone()).into_iter().collect(), Evidence { span_s, ..Evidence::default() });
    Some(Finding {
        kind: kind.into(),
        text: format!("{idle}: {cause}."),
        advice: advice.into(),
        cost_s,
        lanes,
        region: None,
        evidence,
    })
}

fn outliers(report: &TaskReport) -> Option<Finding> {
    let excess_s: f64 = report.worst_outliers.iter().map(|(call, median_s)| call.duration_s - median_s).sum();
    let cost_s = excess_s / report.workers.len() as f64;
    let (worst, median_s) = report.worst_outliers.first().filter(|_| cost_s > LEAST_OUTLIER_COST * report.run_s)?;
    Some(Finding {
        kind: "outlier_tasks".into(),
        text: format!(
            "{} took far longer than others of their kernel; the worst is a {} on {}, with {} against a median of {}.",
            counted(report.outliers, "task"),
            worst.region.name,
            worst.lane_name,
            seconds(worst.duration_s),
            seconds(*median_s)
        ),
        advice: "See whether workers share cores with other threads, or compete for memory.".into(),
        cost_s,
        lanes: vec![worst.lane_name.clone()],
        region: Some(worst.region.name.clone()),
        evidence: Evidence {
            file: None,
            span_s: Some((worst.start_s, worst.start_s + worst.duration_s)),
            lane: Some(worst.id.lane),
            regions: Some(Regions::One(worst.region.id)),
        },
    })
}
