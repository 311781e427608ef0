//! Messages and collective operations, as links between stops.

use rustc_hash::{FxHashMap, FxHashSet};
use tracedrop_model::{Collective, CollectiveKind, Id, Interval, LaneId, MessageEnd, Pace, SendCompletion, Time};
use tracedrop_store::{Pairs, Row, Rows, SeriesKind, Store};

use super::stops::{Paths, Stop, StopId, beginning_in, ending_in};

#[derive(Clone, Copy)]
pub struct Link {
    pub send: StopId,
    /// The stop of the sender that completes a non-blocking send.
    pub send_completion: Option<u32>,
    /// The stop that completes the receive, and the one of its lane that posts it.
    pub receive: StopId,
    pub post: u32,
    pub bytes: u64,
}

impl Link {
    pub fn post(&self) -> StopId {
        StopId { index: self.post, ..self.receive }
    }
}

/// One collective operation, with each process's part in it.
pub struct Meeting {
    /// Whether its kind says who waits for whom.
    pub has_pattern: bool,
    pub kind: CollectiveKind,
    pub root: Option<LaneId>,
    /// In the natural order of their lanes.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy)]
pub struct Part {
    pub stop: StopId,
    pub span: Interval,
    /// Whether it ends in the stop in which it begins.
    pub is_blocking: bool,
    pub sent_bytes: u64,
    pub received_bytes: u64,
}

impl Meeting {
    /// Where the trace gives no sizes, everyone sends and receives.
    fn has_sizes(&self) -> bool {
        self.kind != CollectiveKind::Barrier
            && self.parts.iter().any(|part| part.sent_bytes > 0 || part.received_bytes > 0)
    }

    pub fn root_part(&self, store: &Store) -> Option<&Part> {
        let root = store.definitions.process_of(self.root?);
        self.parts.iter().find(|part| store.definitions.process_of(part.stop.lane) == root)
    }

    /// The parts that the others need, and those that need them. A scan is neither.
    pub fn sides(&self, store: &Store) -> (Vec<&Part>, Vec<&Part>) {
        let (has_sizes, root) = (self.has_sizes(), self.root_part(store));
        let is_root = |part: &&Part| root.is_some_and(|root| root.stop == part.stop);
        let senders = self.parts.iter().filter(|part| !has_sizes || part.sent_bytes > 0);
        let receivers = self.parts.iter().filter(|part| !has_sizes || part.received_bytes > 0);
        match self.kind {
            CollectiveKind::Barrier | CollectiveKind::AllToAll => (senders.collect(), receivers.collect()),
            CollectiveKind::OneToAll => (root.into_iter().collect(), receivers.filter(|part| !is_root(part)).collect()),
            CollectiveKind::AllToOne => {
                (senders.filter(|part| !is_root(part)).collect(), receivers.filter(is_root).collect())
            }
            CollectiveKind::Scan | CollectiveKind::Other => Default::default(),
        }
    }

    pub fn moves_bytes(&self) -> impl Iterator<Item = bool> {
        let has_sizes = self.has_sizes();
        self.parts.iter().map(move |part| !has_sizes || part.sent_bytes > 0 || part.received_bytes > 0)
    }
}

pub fn rows_of<R: Row>(store: &Store, lane: LaneId, kind: SeriesKind) -> Vec<R> {
    let (mut rows, mut all) = (Rows::default(), Vec::new());
    store.lane(lane).blocks(kind).iter().for_each(|block| all.extend(rows.read::<R>(&store.pages, block.page)));
    all
}

/// Every moment of a lane that a link may refer to.
pub fn linked_moments(store: &Store, lane: LaneId) -> Vec<Time> {
    let ends =
        [SeriesKind::Sends, SeriesKind::Receives].into_iter().flat_map(|kind| rows_of::<MessageEnd>(store, lane, kind));
    let parts = rows_of::<Collective>(store, lane, SeriesKind::Collectives);
    ends.flat_map(|end| [end.posted, end.time]).chain(parts.iter().map(|part| part.span.start)).collect()
}

fn stop_id(lane: LaneId, index: Option<usize>) -> StopId {
    StopId { lane, index: index.expect("every linked moment is in a stop") as u32 }
}

/// For each lane, when its non-blocking sends start and end, by their start.
pub async fn send_completions(store: &Store, pace: &Pace) -> Vec<Vec<Interval>> {
    let mut by_lane = Vec::new();
    for (lane, _) in store.lanes() {
        let completions = rows_of::<SendCompletion>(store, lane, SeriesKind::SendCompletions);
        let mut spans: Vec<_> = completions.into_iter().map(|own| own.span).collect();
        spans.sort_by_key(|span| span.start);
        by_lane.push(spans);
        pace.pause().await;
    }
    by_lane
}

/// Those that `lane` receives, in the order in which it does.
pub fn messages_to(
    store: &Store,
    lane: LaneId,
    pairs: &Pairs,
    stops: &[Vec<Stop>],
    completions: &[Vec<Interval>],
) -> Vec<Link> {
    let (mut rows, mut links, own) = (Rows::default(), Vec::new(), &stops[lane.index()]);
    for block in store.lane(lane).blocks(SeriesKind::Receives) {
        for (end, partner) in rows.read::<MessageEnd>(&store.pages, block.page).zip(pairs.partners(block)) {
            let Some(partner) = partner else { continue };
            let (sent, theirs, completions) =
                (partner.time(end.time), &stops[partner.lane.index()], &completions[partner.lane.index()]);
            let completed =
                completions.binary_search_by_key(&sent, |span| span.start).ok().map(|at| completions[at].end);
            let receive = stop_id(lane, ending_in(own, end.time));
            let is_whole = own[receive.index as usize].span.start <= end.posted;
            links.push(Link {
                send: stop_id(partner.lane, beginning_in(theirs, sent)),
                send_completion: completed.and_then(|time| ending_in(theirs, time)).map(|index| index as u32),
                receive,
                post: if is_whole { receive.index } else { stop_id(lane, beginning_in(own, end.posted)).index },
                bytes: end.bytes,
            });
        }
    }
    links.sort_by_key(|link| link.receive.index);
    links.shrink_to_fit();
    links
}

/// The n-th collective of each process on a communicator is one operation.
pub struct Meetings<'a> {
    store: &'a Store,
    are_recorded: bool,
    /// Each with its name, if its parts agree on what it is.
    by_communicator: FxHashMap<u32, Vec<(Meeting, Option<&'a str>)>>,
    members: FxHashSet<(u32, LaneId)>,
}

/// A lane's part in a collective operation, before it has met the others.
struct Arrival<'a> {
    name: &'a str,
    kind: CollectiveKind,
    communicator: u32,
    root: Option<LaneId>,
    part: Part,
}

fn recorded_arrivals<'a>(store: &'a Store, lane: LaneId, stops: &[Stop]) -> Vec<Arrival<'a>> {
    let arrival = |Collective { span, name, kind, communicator, root, sent_bytes, received_bytes }| {
        let stop = stop_id(lane, beginning_in(stops, span.start));
        let is_blocking = stops.get(stop.index as usize + 1).is_none_or(|next| span.end <= next.span.start);
        let part = Part { stop, span, is_blocking, sent_bytes, received_bytes };
        Arrival { name: &store.definitions.texts[name], kind, communicator, root, part }
    };
    rows_of(store, lane, SeriesKind::Collectives).into_iter().map(arrival).collect()
}

/// Where a trace has only the calls, they are taken to be on the communicator of all.
fn arrivals_by_name<'a>(store: &'a Store, lane: LaneId, stops: &[Stop], paths: &Paths) -> Vec<Arrival<'a>> {
    let mut kinds = FxHashMap::default();
    let arrival = |(stop, index): (&Stop, u32)| {
        let name = store.definitions.regions[paths.region(stop.path)?].name.as_str();
        let kind = *kinds.entry(stop.path).or_insert_with(|| CollectiveKind::of_name(name));
        let part =
            Part { stop: StopId { lane, index }, span: stop.span, is_blocking: true, sent_bytes: 0, received_bytes: 0 };
        (kind != CollectiveKind::Other).then_some(Arrival { name, kind, communicator: u32::MAX, root: None, part })
    };
    stops.iter().zip(0..).filter_map(arrival).collect()
}

/// In the others, who needs whom depends on sizes that the trace lacks, or the call returns at once.
fn has_pattern(name: &str) -> bool {
    let name = name.to_lowercase();
    !["alltoallv", "alltoallw", "neighbor", "mpi_i"].iter().any(|word| name.contains(word))
}

impl<'a> Meetings<'a> {
    pub fn new(store: &'a Store) -> Meetings<'a> {
        let are_recorded = store.has(SeriesKind::Collectives);
        Meetings { store, are_recorded, by_communicator: FxHashMap::default(), members: FxHashSet::default() }
    }

    /// `lanes` are those of one process.
    pub fn add_process(&mut self, lanes: &[LaneId], stops: &[Vec<Stop>], paths: &Paths) {
        let of_lane = |&lane: &LaneId| match self.are_recorded {
            true => recorded_arrivals(self.store, lane, &stops[lane.index()]),
            false => arrivals_by_name(self.store, lane, &stops[lane.index()], paths),
        };
        let (mut all, mut numbers) =
            (lanes.iter().flat_map(of_lane).collect::<Vec<_>>(), FxHashMap::<u32, usize>::default());
        all.sort_by_key(|own| own.part.span.start);
        for Arrival { name, kind, communicator, root, part } in all {
            let (number, meetings) =
                (numbers.entry(communicator).or_default(), self.by_communicator.entry(communicator).or_default());
            if *number == meetings.len() {
                meetings.push((Meeting { has_pattern: has_pattern(name), kind, root, parts: Vec::new() }, Some(name)));
            }
            let (meeting, agreed) = &mut meetings[*number];
            *agreed = agreed.filter(|&own| own == name && meeting.root.zip(root).is_none_or(|(a, b)| a == b));
            meeting.root = meeting.root.or(root);
            meeting.parts.push(part);
            *number += 1;
        }
        self.members.extend(numbers.into_keys().map(|communicator| (communicator, lanes[0])));
    }

    /// The operations of several processes, and how many more lack a part or have parts that disagree.
    pub fn finish(self) -> (Vec<Meeting>, u64) {
        let (mut sizes, mut whole, mut broken) = (FxHashMap::<u32, usize>::default(), Vec::new(), 0);
        self.members.into_iter().for_each(|(communicator, _)| *sizes.entry(communicator).or_default() += 1);
        for (communicator, meetings) in self.by_communicator {
            // All processes may have one number for the communicator of just themselves.
            let is_self = self.store.definitions.communicators.get(&communicator).is_some_and(|own| own.size <= 1);
            for (meeting, agreed) in meetings.into_iter().filter(|_| !is_self && sizes[&communicator] > 1) {
                if agreed.is_some() && meeting.parts.len() == sizes[&communicator] {
                    whole.push(meeting)
                } else {
                    broken += 1
                }
            }
        }
        whole.sort_by_key(|meeting| meeting.parts[0].stop);
        (whole, broken)
    }
}
