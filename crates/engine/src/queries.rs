//! Every question that can be put to a trace. A query and its answer are plain data, so both can cross to a worker.

use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tracedrop_analysis::call_tree::{CallTree, call_tree};
use tracedrop_analysis::collectives::{CollectiveTotals, collectives};
use tracedrop_analysis::details::{CallDetails, MessageDetails, Point, call_at, call_details, message_details};
use tracedrop_analysis::durations::{DurationBin, histogram};
use tracedrop_analysis::find::{self, CallId, FoundCall, Seek, Wanted};
use tracedrop_analysis::main_phase::main_phase;
use tracedrop_analysis::marks::Message;
use tracedrop_analysis::messages::{Messages, messages};
use tracedrop_analysis::names::Regions;
use tracedrop_analysis::profile::{Grouping, Profile, profile, scan_inclusive};
use tracedrop_analysis::tasks::{self, Neighbourhood, TaskReport};
use tracedrop_analysis::{Result, Scope, Unavailable};
use tracedrop_model::Pace;
use tracedrop_render::axis::Range;
use tracedrop_render::picture::Raster;

use crate::Trace;

pub trait Query: Clone + PartialEq + Serialize + DeserializeOwned + 'static {
    type Answer: Serialize + DeserializeOwned;

    /// Pictures need much the same pages. They take turns to read them, so that none is fetched twice.
    const IS_PICTURE: bool = false;

    /// Whether it is quick, and makes sense on a trace that is still being read.
    fn runs_while_loading(&self) -> bool {
        false
    }

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Self::Answer>;

    /// Answers, and fails if a page could not be read. Where that is slow, a quick query has its pages read together.
    async fn ask(&self, trace: &Trace, pace: &Pace) -> Result<Self::Answer> {
        let answer = match &trace.store.pages {
            pages if pages.has_latency() && self.runs_while_loading() => {
                let _turn = if Self::IS_PICTURE { Some(trace.picture_turn.lock().await) } else { None };
                pages.prefetching(|| pollster::block_on(self.answer(trace, pace))).await
            }
            _ => self.answer(trace, pace).await,
        };
        trace.check().map_err(|failure| Unavailable::Unreadable(failure.0)).and(answer)
    }

    /// The pixels of an answer, which leave a worker by a shorter way than the rest.
    fn raster(_answer: &mut Self::Answer) -> Option<&mut Raster> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SummaryJson(pub Scope);

impl Query for SummaryJson {
    type Answer = String;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<String> {
        Ok(serde_json::to_string(&trace.recorded().summary(&self.0, pace).await?).expect("every key is text"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileOf {
    pub scope: Scope,
    pub grouping: Grouping,
    /// Whether to scan the calls for the inclusive times of groups or categories.
    pub scans: bool,
}

impl Query for ProfileOf {
    type Answer = Profile;

    fn runs_while_loading(&self) -> bool {
        !self.scans
    }

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Profile> {
        let selection = trace.select(&self.scope)?;
        let mut profile = profile(&selection, self.grouping, pace).await;
        if self.scans {
            scan_inclusive(&selection, &mut profile, pace).await;
        }
        Ok(profile)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallTreeOf(pub Scope);

impl Query for CallTreeOf {
    type Answer = CallTree;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<CallTree> {
        call_tree(&trace.select(&self.0)?, pace).await
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DurationsOf(pub Scope, pub Regions);

impl Query for DurationsOf {
    type Answer = Vec<DurationBin>;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Vec<DurationBin>> {
        histogram(&trace.select(&self.0)?, &self.1.resolve(&trace.store.definitions), pace).await
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessagesOf(pub Scope);

impl Query for MessagesOf {
    type Answer = Messages;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Messages> {
        messages(&trace.select(&self.0)?, trace.order(), trace.pairs(pace).await, pace).await
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CollectivesOf(pub Scope);

impl Query for CollectivesOf {
    type Answer = Vec<CollectiveTotals>;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Vec<CollectiveTotals>> {
        collectives(&trace.select(&self.0)?, pace).await
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MainPhase;

impl Query for MainPhase {
    type Answer = Range;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Range> {
        let whole = trace.select(&Scope::default())?;
        let phase = match trace.packed_main_phase {
            Some(known) => known,
            None => main_phase(&whole, pace).await,
        };
        Ok(Range::between(whole.clock.seconds_at(phase.start), whole.clock.seconds_at(phase.end)))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TasksOf(pub Scope);

impl Query for TasksOf {
    type Answer = TaskReport;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<TaskReport> {
        tasks::report(&trace.select(&self.0)?, trace.task_graph(pace).await, pace).await
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeighboursOf(pub CallId);

impl Query for NeighboursOf {
    type Answer = Option<Neighbourhood>;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Option<Neighbourhood>> {
        Ok(tasks::neighbourhood(&trace.select(&Scope::default())?, trace.task_graph(pace).await, self.0))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CountCalls(pub Scope, pub Regions);

impl Query for CountCalls {
    type Answer = u64;

    async fn answer(&self, trace: &Trace, _: &Pace) -> Result<u64> {
        Ok(find::count(&trace.select(&self.0)?, &self.1.resolve(&trace.store.definitions)))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindCalls {
    pub scope: Scope,
    pub regions: Regions,
    pub which: Which,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Which {
    Longest,
    Nearest { seek: Seek, ticks: RangeInclusive<u64>, limit: usize },
}

impl Query for FindCalls {
    type Answer = Vec<FoundCall>;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Vec<FoundCall>> {
        let (selection, regions) = (trace.select(&self.scope)?, self.regions.resolve(&trace.store.definitions));
        match self.which.clone() {
            Which::Longest => Ok(find::longest(&selection, &regions, pace).await?.into_iter().collect()),
            Which::Nearest { seek, ticks, limit } => {
                find::nearest(&selection, &Wanted { regions: &regions, ticks }, seek, limit, pace).await
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallAt(pub Point);

impl Query for CallAt {
    type Answer = Option<FoundCall>;

    fn runs_while_loading(&self) -> bool {
        true
    }

    async fn answer(&self, trace: &Trace, _: &Pace) -> Result<Option<FoundCall>> {
        Ok(call_at(&trace.select(&Scope::default())?, self.0))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DescribeCall(pub CallId);

impl Query for DescribeCall {
    type Answer = Option<CallDetails>;

    async fn answer(&self, trace: &Trace, _: &Pace) -> Result<Option<CallDetails>> {
        Ok(call_details(&trace.select(&Scope::default())?, self.0, trace.pairs_if_matched()))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DescribeMessage(pub Message);

impl Query for DescribeMessage {
    type Answer = MessageDetails;

    async fn answer(&self, trace: &Trace, _: &Pace) -> Result<MessageDetails> {
        Ok(message_details(&trace.select(&Scope::default())?, self.0))
    }
}
