//! Where the time went: by region, group or category, and by lane.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use tracedrop_model::{Category, Definitions, Id, LaneId, Pace, RegionId};
use tracedrop_store::{Tally, Totals};

use crate::Selection;
use crate::names::{RegionSet, Regions, demangled};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grouping {
    #[default]
    Region,
    Group,
    Category,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub grouping: Grouping,
    /// By falling exclusive time.
    pub rows: Vec<ProfileRow>,
    /// Exclusive seconds, by falling time.
    pub categories: Vec<(Category, f64)>,
    /// The lanes that hold calls, in natural order.
    pub lanes: Vec<LaneTime>,
    /// Seconds in which those lanes are in no call. A trace of MPI calls alone has all its computation here.
    pub outside_s: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileRow {
    pub regions: Regions,
    pub name: String,
    /// That of its first region.
    pub category: Category,
    pub calls: u64,
    /// Regions of one group nest in each other, so a group's is known only after [`scan_inclusive`].
    pub inclusive_s: Option<f64>,
    pub exclusive_s: f64,
    /// Of the whole durations of the calls that start in the window.
    pub durations: Option<Spread>,
    /// Of the exclusive time on each lane.
    pub over_lanes: Spread,
    pub busiest_lane: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub least_s: f64,
    pub mean_s: f64,
    pub most_s: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaneTime {
    pub lane: LaneId,
    pub name: String,
    /// Exclusive seconds, in the order of [`Category::ALL`].
    pub categories: [f64; Category::COUNT],
}

impl Profile {
    /// What shares are taken of.
    pub fn total_s(&self) -> f64 {
        self.outside_s + self.categories.iter().map(|(_, seconds)| seconds).sum::<f64>()
    }
}

/// The totals of one lane's selected tracks, or none if it has no calls at all.
pub(crate) fn lane_totals(selection: &Selection, lane: LaneId, tally: &mut Tally) -> Option<Vec<(RegionId, Totals)>> {
    let store = selection.store;
    if selection.has_only_totals {
        let recorded = store.lane(lane).totals.iter().map(|recorded| {
            let (calls, inclusive, exclusive) = (recorded.calls, recorded.inclusive_ticks, recorded.exclusive_ticks);
            (recorded.region, Totals { calls, inclusive, exclusive, ..Totals::default() })
        });
        return Some(recorded.collect()).filter(|rows: &Vec<_>| !rows.is_empty());
    }
    let tracks = selection.tracks_of(lane).map(|(_, track)| track.profile(&store.pages, selection.window, tally));
    (tracks.count() > 0).then(|| tally.drain())
}

/// The exclusive ticks that each selected lane spends in `regions`.
pub fn ticks_by_lane(selection: &Selection, regions: &RegionSet) -> Vec<u64> {
    let mut tally = Tally::default();
    let ticks = |&lane| {
        let totals = lane_totals(selection, lane, &mut tally).into_iter().flatten();
        totals.filter(|(region, _)| regions.contains(*region)).map(|(_, totals)| totals.exclusive).sum()
    };
    selection.lanes.iter().map(ticks).collect()
}

/// Ticks over all lanes can pass 64 bits.
#[derive(Clone, Default)]
struct Sums {
    calls: u64,
    inclusive: u128,
    exclusive: u128,
    durations: u128,
    extremes: Option<(u64, u64)>,
    on_this_lane: Option<u64>,
    lanes: usize,
    least_on_a_lane: Option<u64>,
    busiest: Option<(u64, LaneId)>,
}

impl Sums {
    fn add(&mut self, totals: &Totals) {
        self.calls = self.calls.saturating_add(totals.calls);
        self.inclusive += u128::from(totals.inclusive);
        self.exclusive += u128::from(totals.exclusive);
        self.durations += u128::from(totals.durations);
        self.on_this_lane = Some(self.on_this_lane.unwrap_or(0).saturating_add(totals.exclusive));
        if totals.shortest <= totals.longest {
            let (shortest, longest) = self.extremes.unwrap_or((u64::MAX, 0));
            self.extremes = Some((shortest.min(totals.shortest), longest.max(totals.longest)));
        }
    }

    fn end_lane(&mut self, lane: LaneId) {
        let Some(ticks) = self.on_this_lane.take() else { return };
        self.lanes += 1;
        self.least_on_a_lane = Some(self.least_on_a_lane.map_or(ticks, |least| least.min(ticks)));
        self.busiest = self.busiest.filter(|&(most, _)| most >= ticks).or(Some((ticks, lane)));
    }
}

/// For each region, the number of the row that it adds to.
fn row_numbers(definitions: &Definitions, grouping: Grouping) -> Vec<usize> {
    let mut groups = IndexSet::new();
    let rows = definitions.regions.iter().map(|(id, region)| match grouping {
        Grouping::Region => id.index(),
        Grouping::Group => groups.insert_full(&region.group).0,
        Grouping::Category => region.category as usize,
    });
    rows.collect()
}

pub async fn profile(selection: &Selection<'_>, grouping: Grouping, pace: &Pace) -> Profile {
    let (definitions, clock) = (&selection.store.definitions, selection.clock);
    let row_of = row_numbers(definitions, grouping);
    let mut sums = vec![Sums::default(); row_of.iter().max().map_or(0, |last| last + 1)];
    let (mut tally, mut lanes, mut categories) = (Tally::default(), Vec::new(), [0u128; Category::COUNT]);
    let (span, mut outside) = (u128::from(selection.span().ticks()), 0);
    for (done, &lane) in selection.lanes.iter().enumerate() {
        let Some(totals) = lane_totals(selection, lane, &mut tally) else { continue };
        let mut own = [0u128; Category::COUNT];
        for (region, totals) in &totals {
            sums[row_of[region.index()]].add(totals);
            own[definitions.regions[*region].category as usize] += u128::from(totals.exclusive);
        }
        totals.iter().for_each(|(region, _)| sums[row_of[region.index()]].end_lane(lane));
        categories.iter_mut().zip(own).for_each(|(sum, ticks)| *sum += ticks);
        outside += span.saturating_sub(own.iter().sum());
        let name = selection.lane_name(lane).to_owned();
        lanes.push(LaneTime { lane, name, categories: own.map(|ticks| clock.seconds(ticks)) });
        pace.step(done, selection.lanes.len()).await;
    }

    let mut rows = Vec::new();
    for (id, region) in definitions.regions.iter() {
        let sums = std::mem::take(&mut sums[row_of[id.index()]]);
        let Some((most, busiest_lane)) = sums.busiest else { continue };
        let (regions, name) = match grouping {
            Grouping::Region => (Regions::One(id), demangled(&region.name).into_owned()),
            Grouping::Group if region.group.is_empty() => (Regions::Group(String::new()), "(no group)".to_owned()),
            Grouping::Group => (Regions::Group(region.group.clone()), region.group.clone()),
            Grouping::Category => (Regions::Category(region.category), region.category.label().to_owned()),
        };
        let least = sums.least_on_a_lane.filter(|_| sums.lanes == lanes.len()).unwrap_or(0);
        let exclusive_s = clock.seconds(sums.exclusive);
        rows.push(ProfileRow {
            regions,
            name,
            category: region.category,
            calls: sums.calls,
            inclusive_s: (grouping == Grouping::Region).then(|| clock.seconds(sums.inclusive)),
            exclusive_s,
            durations: sums.extremes.map(|(shortest, longest)| Spread {
                least_s: clock.seconds(shortest),
                mean_s: clock.seconds(sums.durations) / sums.calls as f64,
                most_s: clock.seconds(longest),
            }),
            over_lanes: Spread {
                least_s: clock.seconds(least),
                mean_s: exclusive_s / lanes.len() as f64,
                most_s: clock.seconds(most),
            },
            busiest_lane: selection.lane_name(busiest_lane).to_owned(),
        });
    }
    rows.sort_by(|a, b| b.exclusive_s.total_cmp(&a.exclusive_s).then_with(|| a.name.cmp(&b.name)));
    let used = Category::ALL.into_iter().zip(categories).filter(|&(_, ticks)| ticks > 0);
    let mut categories: Vec<_> = used.map(|(category, ticks)| (category, clock.seconds(ticks))).collect();
    categories.sort_by(|a, b| b.1.total_cmp(&a.1));
    let outside_s = if selection.has_only_totals { 0.0 } else { clock.seconds(outside) };
    Profile { grouping, rows, categories, lanes, outside_s }
}

/// Fills in the inclusive times of groups or categories: the time that any of their regions is on the stack.
pub async fn scan_inclusive(selection: &Selection<'_>, profile: &mut Profile, pace: &Pace) {
    if profile.grouping == Grouping::Region || selection.has_only_totals {
        return;
    }
    let definitions = &selection.store.definitions;
    let row_of = row_numbers(definitions, profile.grouping);
    let mut inclusive = vec![0i128; row_of.len().max(Category::COUNT)];
    let (mut open, mut stack) = (vec![0u32; inclusive.len()], Vec::new());
    let visit = |block: &tracedrop_store::CallBlock| {
        let opened = block.open.iter().map(|call| (block.start, Some(call.region)));
        let mut step = |stack: &mut Vec<usize>, (time, entered): (_, Option<RegionId>)| {
            let now = i128::from(selection.window.clamp(time).0);
            if let Some(row) = entered.map(|region| row_of[region.index()]) {
                inclusive[row] -= if open[row] == 0 { now } else { 0 };
                open[row] += 1;
                stack.push(row);
            } else if let Some(row) = stack.pop() {
                open[row] -= 1;
                inclusive[row] += if open[row] == 0 { now } else { 0 };
            }
        };
        opened.chain(block.events()).for_each(|event| step(&mut stack, event));
        (0..stack.len()).for_each(|_| step(&mut stack, (block.span().end, None)));
    };
    selection.scan_calls(pace, visit).await;
    for row in &mut profile.rows {
        let members = row.regions.resolve(definitions);
        let first = definitions.regions.iter().find(|&(id, _)| members.contains(id));
        row.inclusive_s = first.map(|(id, _)| selection.clock.seconds(inclusive[row_of[id.index()]] as u128));
    }
}
