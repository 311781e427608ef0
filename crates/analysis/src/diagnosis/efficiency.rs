//! The efficiencies of the POP Centre of Excellence, from each lane's useful time.

use serde::{Deserialize, Serialize};
use tracedrop_model::{Category, CounterMode, Id, Interval, LaneId, RegionId, Sample, Time, UsefulTime};
use tracedrop_store::{SeriesKind, Tally};

use super::Subject;
use super::links::rows_of;
use super::stops::{beginning_in, main_track};
use crate::Selection;

/// Each from 0 to 1. Parallel efficiency is the product of the other two.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub parallel: f64,
    pub load_balance: f64,
    pub communication: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Efficiency {
    pub all: Split,
    /// Communication efficiency is the product of these two, which need the run time on an ideal network.
    pub serialisation: Option<f64>,
    pub transfer: Option<f64>,
    /// Where processes have threads: what MPI accounts for, and what the threads do.
    pub hybrid: Option<(Split, Split)>,
}

/// What one lane does in the interval.
pub(super) struct LaneWork {
    pub lane: LaneId,
    pub useful_s: f64,
    /// Exclusive seconds in the default layers, in the order of [`Category::ALL`].
    pub categories: [f64; Category::COUNT],
    /// Exclusive seconds by function; without one, the useful time outside calls.
    pub functions: Vec<(Option<RegionId>, f64)>,
}

pub(super) fn is_work(category: Category) -> bool {
    matches!(category, Category::Compute | Category::Io | Category::Posix | Category::Gpu)
}

/// Of the selected lanes that have calls.
pub(super) async fn work_by_lane(
    &Subject { selection, all, interval, pace, has_range }: &Subject<'_>,
) -> Vec<LaneWork> {
    let (store, clock, mut tally, mut lanes) = (selection.store, selection.clock, Tally::default(), Vec::new());
    let (regions, rule) = (&store.definitions.regions, store.definitions.useful_time);
    // Where only library calls are recorded, the program computes between them.
    let counts_gaps = rule == UsefulTime::CallsAndGaps || rule == UsefulTime::Calls && !has_computation(selection);
    for &lane in selection.lanes.iter().filter(|&&lane| selection.tracks_of(lane).next().is_some()) {
        let (window, mut categories) =
            (if has_range { selection.span() } else { all.recorded(lane, interval) }, [0.0; Category::COUNT]);
        selection.tracks_of(lane).for_each(|(_, track)| track.profile(&store.pages, window, &mut tally));
        tally
            .drain()
            .into_iter()
            .for_each(|(id, totals)| categories[regions[id].category as usize] += clock.seconds(totals.exclusive));
        let is_useful =
            |own: Category| if rule == UsefulTime::OnlyComputation { own == Category::Compute } else { is_work(own) };
        let in_calls_s: f64 =
            Category::ALL.into_iter().filter(|&own| is_useful(own)).map(|own| categories[own as usize]).sum();
        let alive = all.recorded(lane, all.lane_spans[lane.index()]);
        let alive = if rule == UsefulTime::CallsAndGaps { Interval { start: Time::MIN, ..alive } } else { alive };
        let gaps_s = (clock.seconds(window.clip(alive).ticks()) - categories.iter().sum::<f64>()).max(0.0);
        let useful_s = in_calls_s + if counts_gaps { gaps_s } else { 0.0 };

        main_track(store, lane).into_iter().for_each(|track| track.profile(&store.pages, window, &mut tally));
        let mut functions: Vec<_> =
            tally.drain().into_iter().map(|(id, totals)| (Some(id), clock.seconds(totals.exclusive))).collect();
        let named_s: f64 = functions
            .iter()
            .filter(|(id, _)| id.is_some_and(|id| is_work(regions[id].category)))
            .map(|own| own.1)
            .sum();
        functions.push((None, (useful_s - named_s).max(0.0)));
        lanes.push(LaneWork { lane, useful_s, categories, functions });
        pace.pause().await;
    }
    lanes
}

fn has_computation(selection: &Selection) -> bool {
    let (store, mut tally) = (selection.store, Tally::default());
    store.lanes().flat_map(|(lane, _)| selection.tracks_of(lane)).any(|(_, track)| {
        track.profile(&store.pages, Interval::ALL, &mut tally);
        tally.drain().iter().any(|(id, _)| store.definitions.regions[*id].category == Category::Compute)
    })
}

impl Split {
    fn of(useful_s: impl ExactSizeIterator<Item = f64> + Clone, length_s: f64) -> Option<Split> {
        let (mean_s, most_s) = (useful_s.clone().sum::<f64>() / useful_s.len() as f64, useful_s.fold(0.0, f64::max));
        (most_s > 0.0).then(|| Split {
            parallel: mean_s / length_s,
            load_balance: mean_s / most_s,
            communication: most_s / length_s,
        })
    }

    fn without(self, part: Split) -> Split {
        Split {
            parallel: self.parallel / part.parallel,
            load_balance: self.load_balance / part.load_balance,
            communication: self.communication / part.communication,
        }
    }
}

/// None without useful time.
pub(super) fn efficiency(subject: &Subject, lanes: &[LaneWork], ideal_s: Option<f64>) -> Option<Efficiency> {
    let (selection, definitions) = (subject.selection, &subject.selection.store.definitions);
    let length_s =
        if subject.has_range { selection.clock.seconds(selection.span().ticks()) } else { subject.length_s() };
    let all = Split::of(lanes.iter().map(|lane| lane.useful_s), length_s)?;
    let mpi_s = |lane: &LaneWork| lane.categories[Category::Mpi as usize];
    let processes = lanes.chunk_by(|a, b| definitions.process_of(a.lane) == definitions.process_of(b.lane));
    let outside_mpi_s: Vec<_> =
        processes.map(|threads| length_s - threads.iter().map(mpi_s).fold(0.0, f64::max)).collect();
    let is_hybrid = (2..lanes.len()).contains(&outside_mpi_s.len()) && lanes.iter().any(|lane| mpi_s(lane) > 0.0);
    let mpi = Split::of(outside_mpi_s.into_iter(), length_s).filter(|_| is_hybrid);
    let transfer = ideal_s.map(|ideal_s| (ideal_s / subject.length_s()).clamp(all.communication.min(1.0), 1.0));
    Some(Efficiency {
        all,
        serialisation: transfer.map(|own| all.communication / own),
        transfer,
        hybrid: mpi.map(|mpi| (mpi, all.without(mpi))),
    })
}

/// What the counter with one of these words in its name adds up to outside MPI.
pub(super) fn useful_count(&Subject { selection, all, interval, .. }: &Subject, words: [&str; 2]) -> Option<f64> {
    let store = selection.store;
    let is_meant = |name: &str| words.iter().any(|word| name.to_lowercase().contains(word));
    let mut counters =
        store.definitions.counters.iter().filter(|&(id, own)| own.mode.is_rate() && store.has(SeriesKind::Samples(id)));
    let (id, counter) = counters.find(|(_, own)| is_meant(&own.name))?;
    let of_lane = |&lane: &LaneId| {
        let samples = rows_of::<Sample>(store, lane, SeriesKind::Samples(id));
        let useful = samples.windows(2).filter(|pair| {
            let middle = Time(pair[0].time.0.midpoint(pair[1].time.0).saturating_add(all.offsets[lane.index()]));
            interval.contains(middle) && beginning_in(&all.stops[lane.index()], middle).is_none()
        });
        useful
            .map(|pair| pair[1].value - if counter.mode == CounterMode::Accumulated { pair[0].value } else { 0.0 })
            .sum::<f64>()
    };
    Some(selection.lanes.iter().map(of_lane).sum()).filter(|&count: &f64| count > 0.0)
}
