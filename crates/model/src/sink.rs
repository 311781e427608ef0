use crate::{
    AttributeValue, Definitions, Event, Interval, LaneId, LayerId, NoticeKind, Place, RecordedIo, RecordedTotals,
    RegionId, TextId, Time,
};

/// One stack of calls, for the length of one job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrackId(pub u32);

/// An enter or a leave. It is no enum, so that a reader can make one without a branch that is hard to predict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub time: Time,
    /// None for a leave.
    pub entered: Option<RegionId>,
    /// A leave ends the innermost call of this region and all calls inside it, or without one the innermost call.
    pub left: Option<RegionId>,
}

/// What a reader tells its events to. Formats repair bad nesting differently, so the reader chooses how a call
/// ends, and the sink counts the repairs.
pub trait Sink {
    /// The plan's definitions, to which the reader adds the names that it finds among the events.
    fn definitions(&mut self) -> &mut Definitions;

    /// Gives a new name and place to a lane that is in use.
    fn revise_lane(&mut self, lane: LaneId, name: String, path: Vec<String>);

    fn track(&mut self, lane: LaneId, layer: LayerId) -> TrackId;

    /// Takes steps until `next` has no more. This is the fast way to give many.
    fn steps(&mut self, track: TrackId, next: impl FnMut() -> Option<Step>);

    #[inline(always)]
    fn step(&mut self, track: TrackId, step: Step) {
        let mut step = Some(step);
        self.steps(track, || step.take());
    }

    fn enter(&mut self, track: TrackId, time: Time, region: RegionId) {
        self.step(track, Step { time, entered: Some(region), left: None });
    }

    /// Ends the innermost call, whichever it is.
    fn leave_top(&mut self, track: TrackId, time: Time) {
        self.step(track, Step { time, entered: None, left: None });
    }

    /// Ends the innermost call of `region`, and all calls inside it.
    fn leave(&mut self, track: TrackId, time: Time, region: RegionId) {
        self.step(track, Step { time, entered: None, left: Some(region) });
    }

    /// Ends the calls that the trace left open.
    fn close_all(&mut self, track: TrackId, time: Time);

    /// Adds an attribute to the innermost open call.
    fn describe_call(&mut self, track: TrackId, key: TextId, value: AttributeValue);

    fn event(&mut self, lane: LaneId, event: Event);

    /// The reader moves on to other lanes. Frees the buffers of these tracks, and those of all other events.
    fn rest(&mut self, tracks: impl Iterator<Item = TrackId>);

    fn totals(&mut self, lane: LaneId, totals: RecordedTotals);

    fn io_totals(&mut self, totals: RecordedIo);

    /// Adds to what a summary says that is particular to the format.
    fn detail(&mut self, key: &str, json: String);

    /// Extends the trace's duration. The reader decides which records do.
    fn extend_span(&mut self, span: Interval);

    fn count_records(&mut self, name: &str, count: u64);

    fn notice(&mut self, kind: NoticeKind, place: impl FnOnce() -> Place);

    /// Called after each slice of input, with its stored size. The sink may wait here for the store to catch up.
    async fn advance(&mut self, bytes: u64);
}
