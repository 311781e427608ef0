//! The waits of an interval, by kind, lane, call path and cause.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tracedrop_model::{CollectiveKind, Interval, LaneId, RegionId};

use super::Subject;
use super::stops::{PathId, Wait};
use super::waits::WaitKind;

const MOST_ROWS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Waits {
    /// Seconds over all lanes, in the order of [`WaitKind::ALL`].
    pub by_kind: [f64; WaitKind::ALL.len()],
    /// The part of the late senders in which an earlier message could have been received first.
    pub wrong_order_s: f64,
    /// From when the first could leave until each does. These are no waits.
    pub barrier_completion_s: f64,
    pub n_by_n_completion_s: f64,
    pub lanes: Vec<LaneWaits>,
    /// These two are by falling time.
    pub sites: Vec<Site>,
    pub causes: Vec<Cause>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaneWaits {
    pub lane: LaneId,
    pub name: String,
    pub waits_s: f64,
    /// How long other lanes wait for this one.
    pub causes_s: f64,
}

/// The waits of one kind in one call path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub kind: WaitKind,
    pub region: Option<RegionId>,
    pub path: Vec<String>,
    pub seconds: f64,
    pub waits: u64,
    /// The lane that causes most of it, and how much.
    pub main_cause: (LaneId, f64),
    pub worst: Instance,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub waiter: String,
    pub cause: String,
    pub seconds: f64,
    pub worst: Instance,
}

/// One wait, in seconds on the waiter's own clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    pub waiter: LaneId,
    pub cause: LaneId,
    pub span_s: (f64, f64),
}

impl Waits {
    pub fn total_s(&self) -> f64 {
        self.by_kind.iter().sum()
    }
}

#[derive(Clone, Copy)]
struct Sum {
    ticks: u128,
    waits: u64,
    worst: (Interval, LaneId, LaneId),
}

impl Sum {
    fn add(&mut self, other: Sum) {
        (self.ticks, self.waits) = (self.ticks + other.ticks, self.waits + other.waits);
        self.worst =
            std::cmp::max_by_key(other.worst, self.worst, |(span, waiter, cause)| (span.ticks(), *waiter, *cause));
    }
}

fn add<K: Hash + Eq>(sums: &mut FxHashMap<K, Sum>, key: K, sum: Sum) {
    sums.entry(key).and_modify(|own| own.add(sum)).or_insert(sum);
}

fn largest<K>(sums: FxHashMap<K, Sum>) -> impl Iterator<Item = (K, Sum)> {
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by_key(|(_, sum)| (Reverse(sum.ticks), sum.worst.1, sum.worst.2));
    sums.into_iter().take(MOST_ROWS)
}

pub(super) async fn report(subject: &Subject<'_>) -> Waits {
    let Subject { selection, all, interval, pace, .. } = *subject;
    let (clock, mut waits) = (selection.clock, Waits::default());
    let (mut sites, mut pairs) = (FxHashMap::default(), FxHashMap::default());
    let (mut blame, mut caused) = (FxHashMap::<(WaitKind, PathId, LaneId), Sum>::default(), FxHashMap::default());
    for &lane in &selection.lanes {
        let mut own = FxHashMap::default();
        for stop in all.stops_in(lane, interval).1 {
            let Some(Wait { span, kind, cause, is_out_of_order }) = stop.wait else { continue };
            let span = interval.clip(span);
            if span.ticks() > 0 {
                add(
                    &mut own,
                    (kind, stop.path, cause.lane),
                    Sum { ticks: span.ticks().into(), waits: 1, worst: (span, lane, cause.lane) },
                );
                waits.wrong_order_s += if is_out_of_order { clock.seconds(span.ticks()) } else { 0.0 };
            }
        }
        let waits_s = clock.seconds(own.values().map(|sum| sum.ticks).sum::<u128>());
        waits.lanes.push(LaneWaits { lane, name: selection.lane_name(lane).to_owned(), waits_s, causes_s: 0.0 });
        for (key @ (kind, path, cause), sum) in own {
            add(&mut blame, key, sum);
            add(&mut sites, (kind, path), sum);
            add(&mut pairs, (lane, cause), sum);
            add(&mut caused, cause, sum);
        }
        pace.pause().await;
    }
    waits
        .lanes
        .iter_mut()
        .for_each(|own| own.causes_s = caused.get(&own.lane).map_or(0.0, |sum| clock.seconds(sum.ticks)));
    let ticks_of = |kind| sites.iter().filter(|((own, _), _)| *own == kind).map(|(_, sum)| sum.ticks).sum::<u128>();
    waits.by_kind = WaitKind::ALL.map(|kind| clock.seconds(ticks_of(kind)));
    (waits.barrier_completion_s, waits.n_by_n_completion_s) =
        (completion_s(subject, CollectiveKind::Barrier), completion_s(subject, CollectiveKind::AllToAll));

    let mut main_causes = FxHashMap::default();
    for ((kind, path, cause), sum) in blame {
        let most = main_causes.entry((kind, path)).or_insert((0, Reverse(cause)));
        *most = (sum.ticks, Reverse(cause)).max(*most);
    }
    let instance = |(span, waiter, cause)| Instance { waiter, cause, span_s: subject.seconds_on(waiter, span) };
    let site = |((kind, path), sum): (_, Sum)| {
        let (ticks, Reverse(cause)) = main_causes[&(kind, path)];
        let (region, path) = (all.paths.region(path), all.paths.names(path, &selection.store.definitions));
        Site {
            kind,
            region,
            path,
            seconds: clock.seconds(sum.ticks),
            waits: sum.waits,
            main_cause: (cause, clock.seconds(ticks)),
            worst: instance(sum.worst),
        }
    };
    let cause = |((waiter, cause), sum): (_, Sum)| {
        let [waiter, cause] = [waiter, cause].map(|lane| selection.lane_name(lane).to_owned());
        Cause { waiter, cause, seconds: clock.seconds(sum.ticks), worst: instance(sum.worst) }
    };
    Waits { sites: largest(sites).map(site).collect(), causes: largest(pairs).map(cause).collect(), ..waits }
}

fn completion_s(subject: &Subject, kind: CollectiveKind) -> f64 {
    let (store, has_lane) = (subject.selection.store, subject.lane_test());
    let meetings = subject.all.meetings.iter().filter(|meeting| meeting.kind == kind && meeting.has_pattern);
    let ticks = meetings.map(|meeting| {
        let (mut parts, _) = meeting.sides(store);
        let has_receivers = kind == CollectiveKind::AllToAll && parts.iter().any(|part| part.received_bytes > 0);
        parts.retain(|part| part.is_blocking && (!has_receivers || part.received_bytes > 0));
        let free = parts.iter().map(|part| part.span.end).min().max(parts.iter().map(|part| part.span.start).max());
        let own = parts.iter().filter(|part| has_lane(part.stop.lane)).zip(free.iter().cycle());
        own.map(|(part, &free)| u128::from(subject.interval.clip(Interval::new(free, part.span.end)).ticks()))
            .sum::<u128>()
    });
    subject.selection.clock.seconds(ticks.sum::<u128>())
}
