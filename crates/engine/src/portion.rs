//! A trace that found no room: what is missing from it, and the part to load in its place.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tracedrop_analysis::{LaneFilter, Result, Scope};
use tracedrop_formats::Job;
pub use tracedrop_ingest::Portion;
use tracedrop_model::{Interval, LaneId, NoticeKind, Pace, Place, units};

use crate::Trace;
use crate::queries::Query;

impl Trace {
    /// For a trace whose events are still to be loaded.
    pub fn narrow(&mut self, portion: Portion) {
        self.store.findings.notices.add(NoticeKind::Portion, || Place(portion.label.clone()));
        self.portion = Some(portion);
    }

    /// Notes that these jobs were left undone, in part or whole.
    pub fn stop_short(&mut self, unfinished: &[Job], cause: &str) {
        self.store.findings.span.include(self.store.stored_span);
        let [read, total] = [self.read_bytes, self.input_bytes()].map(|bytes| units::bytes(bytes as f64));
        let end = units::seconds(self.store.clock().duration_s());
        let place = format!(
            "{cause}; read {read} of {total}, up to {end}; cut short or missing: {}",
            self.names_of(unfinished)
        );
        self.store.findings.notices.add(NoticeKind::OutOfRoom, || Place(place));
    }

    /// Their lanes, with neighbours as one stretch, or where those are not known their files.
    fn names_of(&self, jobs: &[Job]) -> String {
        let lanes: BTreeSet<LaneId> = jobs.iter().flat_map(|job| job.lanes.iter().copied()).collect();
        let name = |lane: LaneId| &self.store.definitions.lanes[lane].name;
        let stretches = self.order().split(|lane| !lanes.contains(lane)).filter_map(|stretch| match *stretch {
            [] => None,
            [lane] => Some(name(lane).clone()),
            [first, .., last] => Some(format!("{} to {}", name(first), name(last))),
        });
        let files = jobs.iter().flat_map(|job| &job.files).filter(|_| lanes.is_empty());
        stretches.chain(files.map(|file| file.name().to_owned())).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PortionOf(pub Scope);

impl Query for PortionOf {
    type Answer = Portion;

    async fn answer(&self, trace: &Trace, _: &Pace) -> Result<Portion> {
        let (Scope { from_s, to_s, lanes, .. }, clock) = (&self.0, trace.store.clock());
        let earlier = trace.portion.as_ref();
        let whole = earlier.map_or(Interval::ALL, |own| own.window);
        // The range may lie past all that was read.
        let start = from_s.filter(|&from_s| from_s > 0.0).map_or(whole.start, |from_s| clock.time_at(from_s));
        let window = Interval::new(start, to_s.map_or(whole.end, |to_s| clock.time_at(to_s)));
        let keys = trace.select(&self.0)?.lanes.into_iter().map(|lane| trace.store.definitions.lanes[lane].key.clone());
        let keys = (*lanes != LaneFilter::default()).then(|| keys.collect());
        let words = [
            earlier.map(|own| format!("{}; of that", own.label)),
            from_s.map(|from_s| format!("from {}", units::moment(from_s, 1e-9))),
            to_s.map(|to_s| format!("up to {}", units::moment(to_s, 1e-9))),
            keys.as_ref().map(|_| format!("lanes {}", lanes.pattern)),
        ];
        let label = words.into_iter().flatten().collect::<Vec<_>>().join(", ");
        Ok(Portion { window, lanes: keys.or_else(|| earlier?.lanes.clone()), label })
    }
}
