//! Who meets whom, and when: the second pass that all of the diagnosis rests on.

use tracedrop_model::{Category, Id, Interval, LaneId, NoticeKind, Pace, Time};
use tracedrop_store::{Pairs, Store};

use super::links::{Link, Meeting, Meetings, linked_moments, messages_to, send_completions};
use super::stops::{Finder, Paths, Stop, StopId, cover};
use super::{clocks, critical_path, waits};
use crate::names::Regions;
use crate::{Result, Scope, Selection, Unavailable, find};

/// With a greater share of message ends unmatched, the matched ones may be paired wrongly too.
const MOST_UNMATCHED_SHARE: f64 = 0.02;

/// Its times are on the corrected clock.
pub struct Interactions {
    /// These four are by lane.
    pub(super) stops: Vec<Vec<Stop>>,
    pub(super) received: Vec<Vec<Link>>,
    pub(super) lane_spans: Vec<Interval>,
    /// What is added to the lane's recorded times.
    pub offsets: Vec<i64>,
    pub(super) paths: Paths,
    pub(super) meetings: Vec<Meeting>,
    pub(super) unmatched_ends: u64,
    pub(super) broken_meetings: u64,
    /// Messages that still arrive before they are sent.
    pub(super) backward_messages: u64,
    /// Of the main phase, in order of time.
    pub critical_path: Vec<(LaneId, Interval)>,
}

impl Interactions {
    /// A browser's 32-bit heap cannot hold the stops and links of more MPI calls than this.
    pub fn check_size(whole: &Selection) -> Result<()> {
        const MOST_CALLS_IN_32_BITS: u64 = 10_000_000;
        let calls =
            || find::count(&whole.on_calls(), &Regions::Category(Category::Mpi).resolve(&whole.store.definitions));
        let reason = "This trace has too many MPI calls to be diagnosed in a browser. Use `tracedrop diagnose`.";
        if usize::BITS == 32 && calls() > MOST_CALLS_IN_32_BITS {
            Err(Unavailable::Unsupported(reason.into()))
        } else {
            Ok(())
        }
    }

    /// `order` is the natural one of all lanes.
    pub async fn new(store: &Store, order: &[LaneId], pairs: &Pairs, pace: &Pace) -> Interactions {
        let (mut paths, mut stops, lanes) = (Paths::default(), Vec::new(), order.len());
        let mut finder = Finder::of_mpi(&store.definitions, &mut paths);
        for (lane, _) in store.lanes() {
            pace.step(lane.index(), 2 * lanes).await;
            stops.push(finder.find(store, lane, pace).await);
            cover(&mut stops[lane.index()], linked_moments(store, lane));
        }
        let (completions, mut received, mut meetings) =
            (send_completions(store, pace).await, Vec::new(), Meetings::new(store));
        for (lane, _) in store.lanes() {
            pace.step(lanes + lane.index(), 2 * lanes).await;
            received.push(messages_to(store, lane, pairs, &stops, &completions));
        }
        for process in order.chunk_by(|&a, &b| store.definitions.process_of(a) == store.definitions.process_of(b)) {
            pace.pause().await;
            meetings.add_process(process, &stops, &paths);
        }
        let (meetings, broken_meetings) = meetings.finish();
        let lane_span = |(lane, data): (LaneId, &tracedrop_store::LaneData)| {
            let (mut span, own) = (Interval::NOTHING, &stops[lane.index()]);
            data.tracks
                .iter()
                .map(|track| track.span())
                .chain(own.first().into_iter().chain(own.last()).map(|stop| stop.span))
                .for_each(|part| span.include(part));
            span
        };
        let is_unmatched = |kind| matches!(kind, NoticeKind::UnmatchedSend | NoticeKind::UnmatchedReceive);
        let mut all = Interactions {
            lane_spans: store.lanes().map(lane_span).collect(),
            offsets: vec![0; stops.len()],
            stops,
            received,
            paths,
            meetings,
            unmatched_ends: pairs
                .notices
                .iter()
                .filter(|notice| is_unmatched(notice.kind))
                .map(|notice| notice.count)
                .sum(),
            broken_meetings,
            backward_messages: 0,
            critical_path: Vec::new(),
        };
        let offsets = clocks::estimate_offsets(&all, store, pace).await;
        all.shift(offsets);
        waits::assign(&mut all, store, pace).await;
        let whole = Selection::new(store, order, &Scope::default()).expect("the default scope fits any trace");
        all.critical_path = critical_path::segments(&all, store, all.main_phase(&whole, pace).await, pace).await;
        all
    }

    fn shift(&mut self, offsets: Vec<i64>) {
        self.offsets = offsets;
        let shift = |span: &mut Interval, by: i64| *span = moved_span(*span, by);
        for ((stops, span), &offset) in
            self.stops.iter_mut().zip(&mut self.lane_spans).zip(&self.offsets).filter(|(_, offset)| **offset != 0)
        {
            stops
                .iter_mut()
                .map(|stop| &mut stop.span)
                .chain((!span.is_nothing()).then_some(span))
                .for_each(|span| shift(span, offset));
        }
        let parts = self.meetings.iter_mut().flat_map(|meeting| &mut meeting.parts);
        parts.for_each(|part| shift(&mut part.span, self.offsets[part.stop.lane.index()]));
    }

    pub(super) fn stop(&self, id: StopId) -> &Stop {
        &self.stops[id.lane.index()][id.index as usize]
    }

    /// The stops of `lane` that meet `window`, and the position of the first.
    pub(super) fn stops_in(&self, lane: LaneId, window: Interval) -> (usize, &[Stop]) {
        let stops = &self.stops[lane.index()];
        let first = stops.partition_point(|stop| stop.span.end < window.start);
        (first, &stops[first..stops.partition_point(|stop| stop.span.start <= window.end).max(first)])
    }

    /// On the lane's own clock.
    pub fn recorded(&self, lane: LaneId, span: Interval) -> Interval {
        moved_span(span, self.offsets[lane.index()].saturating_neg())
    }

    pub(super) fn corrected(&self, lane: LaneId, span: Interval) -> Interval {
        moved_span(span, self.offsets[lane.index()])
    }

    /// Whether the lane waits at each of the rising `times` of its own clock.
    pub fn is_waiting<'a>(&'a self, lane: LaneId, times: &'a [Time]) -> impl Iterator<Item = bool> + 'a {
        let (mut later, offset) = (self.stops[lane.index()].as_slice(), self.offsets[lane.index()]);
        times.iter().map(move |&time| {
            let time = moved(time, offset);
            let has_ended = |stop: &Stop| stop.span.end <= time;
            let reach =
                (0..).map(|power| 1 << power).find(|&reach| later.get(reach - 1).is_none_or(|stop| !has_ended(stop)));
            later = &later[later[..reach.unwrap_or(0).min(later.len())].partition_point(has_ended)..];
            later.first().and_then(|stop| stop.wait).is_some_and(|wait| wait.span.contains(time))
        })
    }

    /// The whole run.
    pub(super) fn span(&self, store: &Store) -> Interval {
        let mut span =
            if self.offsets.iter().all(|&offset| offset == 0) { store.clock().span } else { Interval::NOTHING };
        self.lane_spans.iter().for_each(|&own| span.include(own));
        span
    }

    pub(super) async fn main_phase(&self, selection: &Selection<'_>, pace: &Pace) -> Interval {
        crate::main_phase::on_clocks(
            selection,
            self.span(selection.store),
            |lane, time| moved(time, self.offsets[lane.index()]),
            pace,
        )
        .await
    }

    pub(super) fn messages(&self) -> u64 {
        self.received.iter().map(|links| links.len() as u64).sum()
    }

    /// Why figures that follow the chain of messages cannot be given.
    pub(super) fn gap_in_messages(&self) -> Option<String> {
        let (unmatched, ends) = (self.unmatched_ends, self.unmatched_ends + 2 * self.messages());
        let lacks_all = ends == 0 && self.meetings.is_empty();
        let lacking =
            lacks_all.then(|| "the trace records no messages or collective operations between processes".into());
        let is_unmatched = unmatched as f64 > MOST_UNMATCHED_SHARE * ends as f64;
        lacking
            .or(is_unmatched
                .then(|| format!("{unmatched} of the {ends} sends and receives have no partner in the trace")))
    }
}

fn moved_span(span: Interval, by: i64) -> Interval {
    Interval { start: moved(span.start, by), end: moved(span.end, by) }
}

fn moved(time: Time, by: i64) -> Time {
    Time(time.0.saturating_add(by))
}
