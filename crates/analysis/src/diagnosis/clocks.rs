//! Estimates how far each process's clock is off, from the rule that nothing ends before its cause begins.
//!
//! Offsets are raised no further than it takes to keep every rule, which leaves them off by about a latency. Clocks
//! that break no rule are left alone.

use rustc_hash::FxHashMap;
use tracedrop_model::{Id, LaneId, Pace, Time};
use tracedrop_store::Store;

use super::Interactions;
use super::links::Part;

/// Clocks that drift have no offsets that satisfy every rule.
const MOST_RAISES: usize = 256;

/// None of `later` ends before all of `earlier` have begun. Each is a process and a time.
struct Rule {
    earlier: Vec<(usize, i128)>,
    later: Vec<(usize, i128)>,
}

fn rules(all: &Interactions, store: &Store) -> Vec<Rule> {
    let process = |lane: LaneId| store.definitions.process_of(lane).index();
    let ticks = |time: Time| i128::from(time.0);
    let mut quickest = FxHashMap::<(usize, usize), i128>::default();
    for link in all.received.iter().flatten() {
        let flight = ticks(all.stop(link.receive).span.end) - ticks(all.stop(link.send).span.start);
        let least = quickest.entry((process(link.send.lane), process(link.receive.lane))).or_insert(flight);
        *least = flight.min(*least);
    }
    let messages = quickest.into_iter().filter(|((sender, receiver), _)| sender != receiver);
    let messages = messages
        .map(|((sender, receiver), flight)| Rule { earlier: vec![(sender, 0)], later: vec![(receiver, flight)] });
    let meetings = all.meetings.iter().filter(|meeting| meeting.has_pattern).map(|meeting| {
        let side = |parts: Vec<&Part>, time: fn(&Part) -> Time| {
            parts.iter().map(|part| (process(part.stop.lane), ticks(time(part)))).collect()
        };
        let (needed, needing) = meeting.sides(store);
        Rule { earlier: side(needed, |part| part.span.start), later: side(needing, |part| part.span.end) }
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

/// By lane, in ticks.
pub(super) async fn estimate_offsets(all: &Interactions, store: &Store, pace: &Pace) -> Vec<i64> {
    let (rules, mut offsets) = (rules(all, store), vec![0i128; all.stops.len()]);
    for _ in 0..MOST_RAISES.min(offsets.len()) {
        if !raise(&rules, &mut offsets) {
            break;
        }
        pace.pause().await;
    }
    // Rules that contradict each other can lead the estimate astray.
    if breach(&rules, &offsets) >= breach(&rules, &vec![0; offsets.len()]) {
        offsets.fill(0);
    }
    let of_lane = |lane| offsets[store.definitions.process_of(lane).index()];
    let mut sorted: Vec<_> = store.lanes().map(|(lane, _)| of_lane(lane)).collect();
    sorted.sort();
    let median = sorted.get(sorted.len().saturating_sub(1) / 2).copied().unwrap_or(0);
    store.lanes().map(|(lane, _)| (of_lane(lane) - median).clamp(i64::MIN.into(), i64::MAX.into()) as i64).collect()
}
