//! Time by call path, merged over lanes.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tracedrop_model::{Pace, RegionId};

use crate::names::RegionLabel;
use crate::{Result, Selection, Unavailable};

/// Irregular recursion can make nearly every call a new path. Past this many, new ones count as their caller.
const PATH_LIMIT: usize = 500_000;
const ROOT: u32 = 0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallTree {
    /// Path 0 is the empty one. A path comes after its caller.
    paths: Vec<Path>,
    labels: BTreeMap<RegionId, RegionLabel>,
    pub is_cut_off: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Path {
    caller: u32,
    region: Option<RegionId>,
    callees: Vec<u32>,
    /// The positions of the path and of all below it in a depth-first walk.
    subtree: Range<u32>,
    calls: u64,
    inclusive_s: f64,
    exclusive_s: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    /// From `main` to what it calls.
    #[default]
    TopDown,
    /// From where the time is spent to who calls that.
    BottomUp,
}

/// A row of the tree in either direction. Its children are worked out when asked for, since a bottom-up tree can be
/// quadratic in size.
#[derive(Clone, Debug)]
pub struct Branch<'a> {
    pub region: &'a RegionLabel,
    pub calls: u64,
    pub inclusive_s: f64,
    pub exclusive_s: f64,
    direction: Direction,
    /// The paths whose figures these are, each with the path that the walk has reached from it.
    members: Vec<(u32, u32)>,
}

impl Branch<'_> {
    /// The time that its children divide among themselves.
    pub fn cost_s(&self) -> f64 {
        if self.direction == Direction::TopDown { self.inclusive_s } else { self.exclusive_s }
    }
}

pub async fn call_tree(selection: &Selection<'_>, pace: &Pace) -> Result<CallTree> {
    selection.require_calls()?;
    let window = selection.window;
    let mut builder = Builder { paths: vec![Counted::default()], ids: FxHashMap::default() };
    let mut stack = Vec::new();
    let visit = |block: &tracedrop_store::CallBlock| {
        let mut path = ROOT;
        stack.clear();
        for call in &block.open {
            stack.push(path);
            path = builder.callee(path, call.region);
        }
        let mut now = window.clamp(block.start);
        for (time, entered) in block.events() {
            builder.paths[path as usize].ticks += u128::from(window.clamp(time).since(now));
            now = window.clamp(time);
            if let Some(region) = entered {
                let caller = path;
                stack.push(caller);
                path = builder.callee(caller, region);
                builder.paths[path as usize].calls += u64::from(window.contains(time) && path != caller);
            } else {
                path = stack.pop().unwrap_or(ROOT);
            }
        }
    };
    selection.scan_calls(pace, visit).await;
    Some(builder.finish(selection))
        .filter(|tree| !tree.paths[0].callees.is_empty())
        .ok_or(Unavailable::NoneSelected("calls"))
}

#[derive(Default)]
struct Counted {
    caller: u32,
    region: Option<RegionId>,
    calls: u64,
    ticks: u128,
}

struct Builder {
    paths: Vec<Counted>,
    ids: FxHashMap<(u32, RegionId), u32>,
}

impl Builder {
    #[inline]
    fn callee(&mut self, caller: u32, region: RegionId) -> u32 {
        self.ids.get(&(caller, region)).copied().unwrap_or_else(|| self.add(caller, region))
    }

    #[cold]
    fn add(&mut self, caller: u32, region: RegionId) -> u32 {
        if self.paths.len() >= PATH_LIMIT && caller != ROOT {
            return caller;
        }
        self.ids.insert((caller, region), self.paths.len() as u32);
        self.paths.push(Counted { caller, region: Some(region), ..Counted::default() });
        self.paths.len() as u32 - 1
    }

    fn finish(self, selection: &Selection) -> CallTree {
        let path = |counted: Counted| {
            let Counted { caller, region, calls, ticks } = counted;
            let exclusive_s = if region.is_some() { selection.clock.seconds(ticks) } else { 0.0 };
            Path { caller, region, callees: Vec::new(), subtree: 0..1, calls, inclusive_s: exclusive_s, exclusive_s }
        };
        let mut paths: Vec<Path> = self.paths.into_iter().map(path).collect();
        let mut labels = BTreeMap::new();
        for index in (1..paths.len()).rev() {
            // The edge blocks also bring paths from outside the window.
            let Path { caller, region: Some(region), calls, inclusive_s, ref callees, .. } = paths[index] else {
                continue;
            };
            if calls > 0 || inclusive_s > 0.0 || !callees.is_empty() {
                paths[caller as usize].inclusive_s += inclusive_s;
                paths[caller as usize].subtree.end += paths[index].subtree.end;
                paths[caller as usize].callees.push(index as u32);
                labels.entry(region).or_insert_with(|| RegionLabel::new(&selection.store.definitions, region));
            }
        }
        for index in 0..paths.len() {
            let mut next = paths[index].subtree.start + 1;
            for callee in paths[index].callees.clone() {
                let subtree = &mut paths[callee as usize].subtree;
                *subtree = next..next + subtree.end;
                next = subtree.end;
            }
        }
        CallTree { is_cut_off: paths.len() >= PATH_LIMIT, paths, labels }
    }
}

impl CallTree {
    pub fn total_s(&self) -> f64 {
        self.paths[ROOT as usize].inclusive_s
    }

    /// The top rows, the costliest first.
    pub fn roots(&self, direction: Direction) -> Vec<Branch<'_>> {
        let paths = match direction {
            Direction::TopDown => self.paths[ROOT as usize].callees.clone(),
            Direction::BottomUp => self.paths.iter().flat_map(|path| &path.callees).copied().collect(),
        };
        self.branches(direction, paths.into_iter().map(|path| (path, path)))
    }

    pub fn children(&self, branch: &Branch) -> Vec<Branch<'_>> {
        let reached = |&(_, reached): &(u32, u32)| &self.paths[reached as usize];
        let members = branch.members.iter();
        match branch.direction {
            Direction::TopDown => self.branches(
                branch.direction,
                members.flat_map(|member| &reached(member).callees).map(|&path| (path, path)),
            ),
            Direction::BottomUp => {
                self.branches(branch.direction, members.map(|member| (member.0, reached(member).caller)))
            }
        }
    }

    pub fn has_children(&self, branch: &Branch) -> bool {
        branch.members.iter().map(|&(_, reached)| &self.paths[reached as usize]).any(|path| match branch.direction {
            Direction::TopDown => !path.callees.is_empty(),
            Direction::BottomUp => path.caller != ROOT,
        })
    }

    fn branches(&self, direction: Direction, members: impl Iterator<Item = (u32, u32)>) -> Vec<Branch<'_>> {
        let mut by_region = BTreeMap::<RegionId, Vec<(u32, u32)>>::new();
        for member in members {
            if let Some(region) = self.paths[member.1 as usize].region {
                by_region.entry(region).or_default().push(member);
            }
        }
        let branch = |(region, members): (RegionId, Vec<(u32, u32)>)| {
            let paths = || members.iter().map(|&(path, _)| &self.paths[path as usize]);
            Branch {
                region: &self.labels[&region],
                calls: paths().map(|path| path.calls).sum(),
                inclusive_s: self.outermost_seconds(&members),
                exclusive_s: paths().map(|path| path.exclusive_s).sum(),
                direction,
                members,
            }
        };
        let mut branches: Vec<Branch> = by_region.into_iter().map(branch).collect();
        branches.sort_by(|a, b| b.cost_s().total_cmp(&a.cost_s()).then_with(|| a.region.name.cmp(&b.region.name)));
        branches
    }

    /// The inclusive time of those members that no other member encloses, so that recursion counts once.
    fn outermost_seconds(&self, members: &[(u32, u32)]) -> f64 {
        let mut paths: Vec<&Path> = members.iter().map(|&(path, _)| &self.paths[path as usize]).collect();
        paths.sort_by_key(|path| path.subtree.start);
        paths.dedup_by(|inner, outer| outer.subtree.contains(&inner.subtree.start));
        paths.iter().map(|path| path.inclusive_s).sum()
    }
}
