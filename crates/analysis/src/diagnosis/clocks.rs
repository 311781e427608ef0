//! Estimates how far each process's clock is off, from the rule that nothing ends before its cause begins.
//!
//! Offsets are raised no further than it takes to keep every rule. That misses the clock of a rank that always waits
//! and is ahead, so ranks that always leave barriers well after the others are then set back. Both leave an error of
//! about a latency.

use rustc_hash::FxHashMap;
use tracedrop_model::{CollectiveKind, Id, LaneId, Pace, Time};
use tracedrop_store::Store;

use super::Interactions;
use super::links::Part;

/// Clocks that drift have no offsets that satisfy every rule.
const MOST_RAISES: usize = 256;
/// A rank may be late out of fewer barriers by chance.
const LEAST_BARRIERS: usize = 3;

/// None of `later` ends before all of `earlier` have begun. Each is a process and a time.
struct Rule {
    earlier: Vec<(usize, i128)>,
    later: Vec<(usize, i128)>,
    /// Whether all of `later` end at about the same time.
    is_barrier: bool,
}

async fn rules(all: &Interactions, store: &Store, pace: &Pace) -> Vec<Rule> {
    let process = |lane: LaneId| store.definitions.process_of(lane).index();
    let ticks = |time: Time| i128::from(time.0);
    let mut quickest = FxHashMap::<(usize, usize), i128>::default();
    for links in &all.received {
        for link in links {
            let flight = ticks(all.stop(link.receive).span.end) - ticks(all.stop(link.send).span.start);
            let least = quickest.entry((process(link.send.lane), process(link.receive.lane))).or_insert(flight);
            *least = flight.min(*least);
        }
        pace.pause().await;
    }
    let messages = quickest.into_iter().filter(|((sender, receiver), _)| sender != receiver);
    let messages = messages.map(|((sender, receiver), flight)| Rule {
        earlier: vec![(sender, 0)],
        later: vec![(receiver, flight)],
        is_barrier: false,
    });
    let meetings = all.meetings.iter().filter(|meeting| meeting.has_pattern).map(|meeting| {
        let side = |parts: Vec<&Part>, time: fn(&Part) -> Time| {
            parts.iter().map(|part| (process(part.stop.lane), ticks(time(part)))).collect()
        };
        let is_barrier = matches!(meeting.kind, CollectiveKind::Barrier | CollectiveKind::AllToAll);
        let (needed, needing) = meeting.sides(store);
        Rule { earlier: side(needed, |part| part.span.start), later: side(needing, |part| part.span.end), is_barrier }
    });
    messages.chain(meetings).collect()
}

impl Rule {
    /// The last begin and the first end.
    fn extremes(&self, offsets: &[i128]) -> Option<(i128, i128)> {
        let corrected = |&(process, time): &(usize, i128)| time + offsets[process];
        self.earlier.iter().map(corrected).max().zip(self.later.iter().map(corrected).min())
    }
}

/// By how much the rules are broken in all.
fn breach(rules: &[Rule], offsets: &[i128]) -> i128 {
    rules
        .iter()
        .filter_map(|rule| rule.extremes(offsets))
        .map(|(last_begin, first_end)| (last_begin - first_end).max(0))
        .sum()
}

/// Returns whether any offset had to rise.
fn raise(rules: &[Rule], offsets: &mut [i128]) -> bool {
    let mut has_risen = false;
    for rule in rules {
        if let Some((last_begin, _)) = rule.extremes(offsets).filter(|(last_begin, first_end)| last_begin > first_end) {
            rule.later.iter().for_each(|&(process, end)| offsets[process] = offsets[process].max(last_begin - end));
            has_risen = true;
        }
    }
    has_risen
}

async fn keep_rules(rules: &[Rule], offsets: &mut [i128], pace: &Pace) {
    for _ in 0..MOST_RAISES.min(offsets.len()) {
        pace.pause().await;
        if !raise(rules, offsets) {
            break;
        }
    }
    pace.pause().await;
}

/// Sets back each process that leaves every barrier later than the first by more than the quickest barrier takes.
fn align_exits(rules: &[Rule], offsets: &mut [i128]) {
    let (mut lags, mut quickest) = (vec![(0, i128::MAX); offsets.len()], i128::MAX);
    for rule in rules.iter().filter(|rule| rule.is_barrier && rule.later.len() > 1) {
        let Some((last_begin, first_end)) = rule.extremes(offsets) else { continue };
        quickest = quickest.min(first_end - last_begin);
        for &(process, end) in &rule.later {
            let (barriers, least) = lags[process];
            lags[process] = (barriers + 1, least.min(end + offsets[process] - first_end));
        }
    }
    let late =
        offsets.iter_mut().zip(lags).filter(|&(_, (barriers, lag))| barriers >= LEAST_BARRIERS && lag > quickest);
    late.for_each(|(offset, (_, lag))| *offset -= lag);
}

/// By lane, in ticks.
pub(super) async fn estimate_offsets(all: &Interactions, store: &Store, pace: &Pace) -> Vec<i64> {
    let (rules, mut offsets) = (rules(all, store, pace).await, vec![0i128; all.stops.len()]);
    keep_rules(&rules, &mut offsets, pace).await;
    align_exits(&rules, &mut offsets);
    keep_rules(&rules, &mut offsets, pace).await;
    // Rules that contradict each other can lead the estimate astray.
    if breach(&rules, &offsets) > breach(&rules, &vec![0; offsets.len()]) {
        offsets.fill(0);
    }
    let of_lane = |lane| offsets[store.definitions.process_of(lane).index()];
    let mut sorted: Vec<_> = store.lanes().map(|(lane, _)| of_lane(lane)).collect();
    sorted.sort();
    let median = sorted.get(sorted.len().saturating_sub(1) / 2).copied().unwrap_or(0);
    store.lanes().map(|(lane, _)| (of_lane(lane) - median).clamp(i64::MIN.into(), i64::MAX.into()) as i64).collect()
}
