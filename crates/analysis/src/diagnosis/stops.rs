//! A lane as a run of work with stops in it: the MPI calls, in which it can meet other lanes.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use tracedrop_model::{Category, Definitions, Id, Interval, LaneId, Layer, Pace, RegionId, Time};
use tracedrop_store::{CallBlock, Store, Track};

use super::waits::WaitKind;
use crate::names::demangled;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StopId {
    pub lane: LaneId,
    pub index: u32,
}

#[derive(Clone, Copy)]
pub struct Stop {
    pub span: Interval,
    pub path: PathId,
    pub wait: Option<Wait>,
}

#[derive(Clone, Copy)]
pub struct Wait {
    pub span: Interval,
    pub kind: WaitKind,
    /// The stop whose start ends it.
    pub cause: StopId,
    /// Whether the lane later receives a message that was sent before the one it waits for.
    pub is_out_of_order: bool,
}

/// The default is the empty path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PathId(u32);

#[derive(Default)]
pub struct Paths(IndexSet<(PathId, RegionId), FxBuildHasher>);

impl Paths {
    fn callee(&mut self, caller: PathId, region: RegionId) -> PathId {
        PathId(self.0.insert_full((caller, region)).0 as u32 + 1)
    }

    fn last_step(&self, path: PathId) -> Option<(PathId, RegionId)> {
        path.0.checked_sub(1).map(|index| self.0[index as usize])
    }

    pub fn region(&self, path: PathId) -> Option<RegionId> {
        self.last_step(path).map(|(_, region)| region)
    }

    /// The innermost few names, the outermost of them first.
    pub fn names(&self, path: PathId, definitions: &Definitions) -> Vec<String> {
        const MOST_NAMES: usize = 12;
        let steps = std::iter::successors(self.last_step(path), |&(caller, _)| self.last_step(caller));
        let mut names: Vec<_> =
            steps.take(MOST_NAMES).map(|(_, own)| demangled(&definitions.regions[own].name).into_owned()).collect();
        names.reverse();
        names
    }
}

/// The track that has the lane's functions, even where summaries default to its states.
pub fn main_track(store: &Store, lane: LaneId) -> Option<&Track> {
    let (tracks, layers) = (&store.lane(lane).tracks, &store.definitions.layers);
    let calls = layers.find(&Layer::calls().name);
    tracks
        .iter()
        .find(|track| Some(track.layer) == calls)
        .or(tracks.iter().find(|track| layers[track.layer].is_default))
}

/// Finds the outermost calls of some regions.
pub struct Finder<'a> {
    /// By region number.
    is_wanted: Vec<bool>,
    pub paths: &'a mut Paths,
    /// Entry 0 of these two stands for being in no call.
    stack: Vec<Option<RegionId>>,
    /// The paths of the stack's lower part, as far as it has not changed.
    known_paths: Vec<PathId>,
    /// The depth of the call that has been found and has not ended, or 0.
    open_depth: usize,
    block: CallBlock,
}

impl<'a> Finder<'a> {
    pub fn new(is_wanted: impl Iterator<Item = bool>, paths: &'a mut Paths) -> Finder<'a> {
        let (is_wanted, known_paths) = ([false].into_iter().chain(is_wanted).collect(), vec![PathId::default()]);
        Finder { is_wanted, paths, stack: Vec::new(), known_paths, open_depth: 0, block: CallBlock::default() }
    }

    pub fn of_mpi(definitions: &Definitions, paths: &'a mut Paths) -> Finder<'a> {
        Finder::new(definitions.regions.iter().map(|(_, region)| region.category == Category::Mpi), paths)
    }

    pub async fn find(&mut self, store: &Store, lane: LaneId, pace: &Pace) -> Vec<Stop> {
        let mut stops = Vec::new();
        let Some(track) = main_track(store, lane) else { return stops };
        for index in track.blocks_in(Interval::ALL) {
            track.read_block(&store.pages, index, &mut self.block);
            self.scan(&mut stops);
            pace.pause().await;
        }
        stops.shrink_to_fit();
        stops
    }

    #[inline(never)]
    fn scan(&mut self, stops: &mut Vec<Stop>) {
        let Finder { is_wanted, paths, stack, known_paths, block, .. } = self;
        let (mut depth, mut open_depth) = (block.open.len(), self.open_depth);
        stack.clear();
        stack.extend([None].into_iter().chain(block.open.iter().map(|call| Some(call.region))));
        stack.resize(depth + block.times.len() + 2, None);
        let mut unchanged = depth;
        for (time, entered) in block.events() {
            // Enters and leaves are too irregular to branch on. What a leave writes lies above the top.
            stack[depth + 1] = entered;
            depth = depth + 2 * usize::from(entered.is_some()) - 1;
            unchanged = unchanged.min(depth);
            if depth < open_depth {
                stops.last_mut().into_iter().for_each(|stop| stop.span.end = time);
                open_depth = 0;
            } else if is_wanted[RegionId::number_or_zero(entered) as usize] && open_depth == 0 {
                known_paths.truncate(unchanged + 1);
                for &region in stack[known_paths.len()..=depth].iter().flatten() {
                    known_paths.push(paths.callee(known_paths[known_paths.len() - 1], region));
                }
                stops.push(Stop { span: Interval::at(time), path: known_paths[depth], wait: None });
                (open_depth, unchanged) = (depth, depth);
            }
        }
        known_paths.truncate(unchanged + 1);
        self.open_depth = open_depth;
    }
}

/// The stop in which something begins at `time`: of two that touch, the later.
pub fn beginning_in(stops: &[Stop], time: Time) -> Option<usize> {
    stops.partition_point(|stop| stop.span.start <= time).checked_sub(1).filter(|&index| time <= stops[index].span.end)
}

/// The stop in which something ends at `time`: of two that touch, the earlier.
pub fn ending_in(stops: &[Stop], time: Time) -> Option<usize> {
    Some(stops.partition_point(|stop| stop.span.end < time))
        .filter(|&index| stops.get(index).is_some_and(|stop| stop.span.start <= time))
}

/// Gives a stop of no length to each of the `moments` that lies in none.
pub fn cover(stops: &mut Vec<Stop>, mut moments: Vec<Time>) {
    moments.sort();
    moments.dedup();
    let mut later = stops.iter().peekable();
    moments.retain(|&time| {
        while later.next_if(|stop| stop.span.end < time).is_some() {}
        later.peek().is_none_or(|stop| time < stop.span.start)
    });
    stops.extend(moments.into_iter().map(|time| Stop {
        span: Interval::at(time),
        path: PathId::default(),
        wait: None,
    }));
    stops.sort_by_key(|stop| stop.span.start);
}
