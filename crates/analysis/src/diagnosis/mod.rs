//! Why a run is slow: its efficiencies, waits and critical path, and findings in plain words.

mod clocks;
mod critical_path;
mod efficiency;
mod findings;
mod interactions;
mod links;
mod prediction;
mod stops;
mod wait_report;
mod waits;

pub use critical_path::{CriticalPath, PathRegion};
pub use efficiency::{Efficiency, Split};
pub use interactions::Interactions;
pub use prediction::{Prediction, WhatIf};
use serde::{Deserialize, Serialize};
use tracedrop_model::{Id, Interval, LaneId, Pace, units};
use tracedrop_replay::Machine;
pub use wait_report::{Cause, Instance, LaneWaits, Site, Waits};
pub use waits::WaitKind;

use crate::finding::Finding;
use crate::tasks::TaskReport;
use crate::{Result, Scope, Selection};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// From and to, in seconds.
    pub interval_s: (f64, f64),
    /// None without useful time.
    pub efficiency: Option<Efficiency>,
    pub waits: Waits,
    pub critical_path: Option<CriticalPath>,
    /// Why there are no waits of messages, no critical path, and no split of communication efficiency.
    pub gap: Option<String>,
    pub has_corrected_clocks: bool,
    /// What was corrected or left out.
    pub notes: Vec<String>,
    /// By falling cost.
    pub findings: Vec<Finding>,
}

impl Diagnosis {
    /// For a trace that records I/O and no calls.
    pub async fn of_io_alone(selection: &Selection<'_>, pace: &Pace) -> Diagnosis {
        let (span, clock) = (selection.span(), selection.clock);
        Diagnosis {
            interval_s: (clock.seconds_at(span.start), clock.seconds_at(span.end)),
            gap: Some("the trace records no calls".into()),
            findings: findings::of_io(selection, clock.seconds(span.ticks()), pace).await,
            ..Diagnosis::default()
        }
    }
}

/// A part of a run to be diagnosed.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    selection: &'a Selection<'a>,
    all: &'a Interactions,
    interval: Interval,
    /// Whether the user chose the interval, and so on the recorded clocks.
    has_range: bool,
    pace: &'a Pace,
}

impl<'a> Subject<'a> {
    /// Unless `scope` has a range, that is the run's main phase.
    pub async fn new(
        selection: &'a Selection<'a>,
        scope: &Scope,
        all: &'a Interactions,
        pace: &'a Pace,
    ) -> Result<Subject<'a>> {
        selection.require_calls()?;
        let has_range = scope.from_s.or(scope.to_s).is_some();
        let interval = if has_range {
            selection.window.clip(all.span(selection.store))
        } else {
            all.main_phase(selection, pace).await
        };
        Ok(Subject { selection, all, interval, has_range, pace })
    }

    pub fn length_s(&self) -> f64 {
        self.selection.clock.seconds(self.interval.ticks())
    }

    pub fn interval_s(&self) -> (f64, f64) {
        (self.selection.clock.seconds_at(self.interval.start), self.selection.clock.seconds_at(self.interval.end))
    }

    /// The length of the whole run.
    pub fn duration_s(&self) -> f64 {
        self.selection.clock.seconds(self.all.span(self.selection.store).ticks())
    }

    fn seconds_on(&self, lane: LaneId, span: Interval) -> (f64, f64) {
        let Interval { start, end } = self.all.recorded(lane, span);
        (self.selection.clock.seconds_at(start), self.selection.clock.seconds_at(end))
    }

    fn lane_test(&self) -> impl Fn(LaneId) -> bool + use<> {
        let mut is_selected = vec![false; self.all.stops.len()];
        self.selection.lanes.iter().for_each(|lane| is_selected[lane.index()] = true);
        move |lane| is_selected[lane.index()]
    }

    pub async fn predict(&self, what_if: &WhatIf, wants_warps: bool) -> Result<Prediction> {
        prediction::predict(self, what_if, wants_warps).await
    }

    async fn ideal_s(&self) -> Result<f64> {
        Ok(self.predict(&WhatIf { network: Some(Machine::default()), faster: None }, false).await?.length_s)
    }

    /// What POP's scaling needs of one run.
    pub async fn effort(&self) -> Effort {
        let (lanes, definitions) = (efficiency::work_by_lane(self).await, &self.selection.store.definitions);
        Effort {
            lanes: lanes.len(),
            processes: lanes.chunk_by(|a, b| definitions.process_of(a.lane) == definitions.process_of(b.lane)).count(),
            length_s: self.length_s(),
            useful_s: lanes.iter().map(|lane| lane.useful_s).sum(),
            instructions: efficiency::useful_count(self, ["tot_ins", "instructions"]),
            cycles: efficiency::useful_count(self, ["tot_cyc", "cycles"]),
            efficiency: efficiency::efficiency(self, &lanes, self.ideal_s().await.ok()),
        }
    }

    pub async fn diagnose(&self, tasks: Option<&TaskReport>) -> Diagnosis {
        let (lanes, waits) = (efficiency::work_by_lane(self).await, wait_report::report(self).await);
        self.pace.step(1, 4).await;
        let critical_path = critical_path::report(self).await;
        self.pace.step(2, 4).await;
        let (gap, ideal_s) = (self.all.gap_in_messages(), self.ideal_s().await);
        let efficiency = efficiency::efficiency(self, &lanes, ideal_s.as_ref().ok().copied());
        let mut findings = findings::findings(self, &lanes, &waits, efficiency, tasks);
        findings.extend(findings::of_io(self.selection, self.length_s(), self.pace).await);
        findings.sort_by(|a, b| b.cost_s.total_cmp(&a.cost_s));
        let failure = ideal_s.err().filter(|_| gap.is_none()).map(|reason| reason.to_string());
        let notes = self.notes().into_iter().chain(failure).collect();
        let has_corrected_clocks = self.all.offsets.iter().any(|&offset| offset != 0);
        Diagnosis {
            interval_s: self.interval_s(),
            efficiency,
            waits,
            critical_path,
            gap,
            has_corrected_clocks,
            notes,
            findings,
        }
    }

    fn notes(&self) -> Vec<String> {
        let Interactions { offsets, unmatched_ends, broken_meetings, backward_messages, .. } = self.all;
        let spread = offsets.iter().max().zip(offsets.iter().min()).map_or(0, |(most, least)| most.abs_diff(*least));
        let apart = units::seconds(self.selection.clock.seconds(spread));
        let has_strays = *unmatched_ends > 0 && self.all.gap_in_messages().is_none();
        let notes = [
            (
                spread > 0,
                format!(
                    "The processes’ clocks are up to {apart} apart, going by their messages. These figures are on corrected clocks."
                ),
            ),
            (
                *backward_messages > 0,
                format!(
                    "Even so, {} would arrive before being sent, so the clocks may drift. Those waits end with their calls.",
                    units::counted(*backward_messages, "message")
                ),
            ),
            (has_strays, format!("{} had no partner, and no waits.", units::counted(*unmatched_ends, "message end"))),
            (
                *broken_meetings > 0,
                format!(
                    "{} lacked a rank or did not agree among the ranks, and had no waits.",
                    units::counted(*broken_meetings, "collective operation")
                ),
            ),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    pub lanes: usize,
    pub processes: usize,
    pub length_s: f64,
    /// These three are summed over lanes, during useful time.
    pub useful_s: f64,
    pub instructions: Option<f64>,
    pub cycles: Option<f64>,
    pub efficiency: Option<Efficiency>,
}
