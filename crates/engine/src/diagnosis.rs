//! The queries that say why a run is slow, and the trace as it would be on other clocks.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tracedrop_analysis::comparison::Digest;
use tracedrop_analysis::diagnosis::{Diagnosis, Subject, WhatIf};
use tracedrop_analysis::profile::{Grouping, profile};
use tracedrop_analysis::{Result, Scope, io, tasks};
use tracedrop_model::{Id, Pace, Time};
use tracedrop_replay::Machine;
use tracedrop_store::Warp;

use crate::Trace;
use crate::queries::Query;

/// Which times a trace is shown with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Timing {
    #[default]
    Recorded,
    /// With the estimated offset of each process's clock taken out.
    Corrected,
    Predicted(WhatIf),
    /// For a trace that has no times of its own.
    Replayed(Machine),
}

impl Trace {
    /// The trace with the times that it was recorded with.
    pub fn recorded(&self) -> &Trace {
        self.origin.as_deref().unwrap_or(self)
    }

    pub async fn retimed(self: &Rc<Trace>, timing: &Timing, pace: &Pace) -> Result<Rc<Trace>> {
        let warps = match timing {
            Timing::Recorded => return Ok(self.clone()),
            Timing::Replayed(machine) => return Ok(self.on(*machine).map_or_else(|| self.clone(), Rc::new)),
            Timing::Corrected => self
                .interactions(pace)
                .await?
                .offsets
                .iter()
                .map(|&offset| Warp(vec![(Time(0), Time(offset))]))
                .collect(),
            Timing::Predicted(what_if) => {
                let (scope, all) = (Scope::default(), self.interactions(pace).await?);
                Subject::new(&self.select(&scope)?, &scope, all, pace).await?.predict(what_if, true).await?.warps
            }
        };
        let store = self.store.warped(|lane| warps[lane.index()].clone(), pace).await;
        Ok(Rc::new(self.with_store(store, Some(self.clone()))))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiagnosisOf(pub Scope);

impl Query for DiagnosisOf {
    type Answer = Diagnosis;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Diagnosis> {
        let kept = (self.0 == Scope::default()).then_some(&trace.diagnosis);
        if let Some(diagnosis) = kept.and_then(OnceCell::get) {
            return Ok(diagnosis.clone());
        }
        let (selection, all) = (trace.select(&self.0)?, trace.interactions(pace).await?);
        if !trace.store.has_calls() && io::is_recorded(&trace.store) {
            return Ok(Diagnosis::of_io_alone(&selection, pace).await);
        }
        let subject = Subject::new(&selection, &self.0, all, pace).await?;
        let tasks = tasks::report(&selection, trace.task_graph(pace).await, pace).await.ok();
        let diagnosis = subject.diagnose(tasks.as_ref()).await;
        kept.into_iter().for_each(|kept| _ = kept.set(diagnosis.clone()));
        Ok(diagnosis)
    }
}

/// In seconds. The whole run changes by as much as the replayed interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    pub recorded_s: f64,
    pub duration_s: f64,
    pub interval_s: (f64, f64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForecastOf(pub Scope, pub WhatIf);

impl Query for ForecastOf {
    type Answer = Forecast;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Forecast> {
        let (ForecastOf(scope, what_if), trace) = (self, trace.recorded());
        let (selection, all) = (trace.select(scope)?, trace.interactions(pace).await?);
        let subject = Subject::new(&selection, scope, all, pace).await?;
        let (recorded_s, predicted_s) = (subject.duration_s(), subject.predict(what_if, false).await?.length_s);
        Ok(Forecast {
            recorded_s,
            duration_s: recorded_s - subject.length_s() + predicted_s,
            interval_s: subject.interval_s(),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DigestOf(pub Scope);

impl Query for DigestOf {
    type Answer = Digest;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Digest> {
        let selection = trace.select(&self.0)?;
        let effort = async {
            Some(
                Subject::new(&selection, &self.0, trace.interactions(pace).await.ok()?, pace)
                    .await
                    .ok()?
                    .effort()
                    .await,
            )
        };
        let (profile, duration_s) =
            (profile(&selection, Grouping::Region, pace).await, selection.clock.seconds(selection.span().ticks()));
        Ok(Digest::new(trace.path.clone(), duration_s, &profile, effort.await))
    }
}
