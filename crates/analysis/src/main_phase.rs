//! The part of an MPI run that does its work. In a short run, starting up can take nearly all of the time.

use tracedrop_model::{Interval, LaneId, Pace, Time};
use tracedrop_store::Call;

use crate::Selection;
use crate::find::Wanted;
use crate::names::Regions;

/// From the last exit from `MPI_Init` to the last entry into `MPI_Finalize`, as far as the trace has them.
pub async fn main_phase(selection: &Selection<'_>, pace: &Pace) -> Interval {
    on_clocks(selection, selection.clock.span, |_, time| time, pace).await
}

/// `run` is on the clocks that `corrected` gives.
pub(crate) async fn on_clocks(
    selection: &Selection<'_>,
    run: Interval,
    corrected: impl Fn(LaneId, Time) -> Time,
    pace: &Pace,
) -> Interval {
    let selection = &selection.on_calls();
    let last_call = async |pattern: &str| {
        let regions = Regions::Matching(pattern.into()).resolve(&selection.store.definitions);
        let mut spans = Vec::new();
        let add = |lane, _, call: Call| {
            spans.push(Interval::new(corrected(lane, call.span.start), corrected(lane, call.span.end)))
        };
        Wanted::any_of(&regions).for_each(selection, Interval::ALL, pace, add).await;
        spans.into_iter().reduce(|a, b| Interval::new(a.start.max(b.start), a.end.max(b.end)))
    };
    let start = last_call("^p?mpi_init(_thread)?$").await.map_or(run.start, |span| span.end);
    let end = last_call("^p?mpi_finalize$").await.map_or(run.end, |span| span.start);
    if start < end { Interval::new(start, end) } else { run }
}
