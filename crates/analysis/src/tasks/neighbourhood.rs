//! The tasks just before and after one task.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tracedrop_model::Colouring;

use super::graph::{Adjacency, TaskGraph};
use crate::Selection;
use crate::find::{CallId, FoundCall};

/// In each level.
const MOST_SHOWN: usize = 6;
const LEVELS_EACH_WAY: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbourhood {
    pub tasks: Vec<Neighbour>,
    /// From the earlier to the later, as places in `tasks`.
    pub edges: Vec<(usize, usize)>,
    /// The numbers of direct ones, shown or not.
    pub predecessors: u64,
    pub successors: u64,
    pub is_on_critical_path: bool,
    /// If it is an outlier, the median of its kind.
    pub usual_s: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    pub call: FoundCall,
    pub colouring: Colouring,
    /// 0 for the task itself, -1 for its predecessors, and so on.
    pub level: i32,
}

impl TaskGraph {
    /// The runs that `run` waits for, the last to end first.
    pub fn predecessors_of(&self, run: usize) -> Vec<usize> {
        let mut runs = self.bridged(run, &self.predecessors);
        runs.sort_by_key(|&run| std::cmp::Reverse(self.runs[run].span.end));
        runs
    }

    /// The runs that wait for `run`, the first to start first.
    pub fn successors_of(&self, run: usize) -> Vec<usize> {
        let mut runs = self.bridged(run, &self.successors);
        runs.sort_by_key(|&run| self.runs[run].span.start);
        runs
    }

    /// Goes on through the nodes that never ran.
    fn bridged(&self, run: usize, side: &Adjacency) -> Vec<usize> {
        let start = self.runs[run].node;
        let (mut seen, mut waiting, mut runs) = (FxHashSet::from_iter([start]), VecDeque::from([start]), Vec::new());
        while let Some(node) = waiting.pop_front() {
            for &next in side.of(node).iter().filter(|&&next| seen.insert(next)) {
                match self.run_index(next) {
                    Some(run) => runs.push(run),
                    None => waiting.push_back(next),
                }
            }
        }
        runs
    }
}

/// None if the call is no task.
pub fn neighbourhood(selection: &Selection, graph: &TaskGraph, call: CallId) -> Option<Neighbourhood> {
    let centre = graph.find(call)?;
    let (mut shown, mut edges) = (vec![(centre, 0)], Vec::new());
    for side in [-1, 1] {
        for level in (1..=LEVELS_EACH_WAY as i32).map(|distance| side * distance) {
            let (nearer, first) =
                (shown.clone().into_iter().enumerate().filter(|(_, own)| own.1 == level - side), shown.len());
            for (place, (run, _)) in nearer {
                for next in if side < 0 { graph.predecessors_of(run) } else { graph.successors_of(run) } {
                    let known = shown.iter().position(|&(own, _)| own == next);
                    if known.is_none() && shown.len() < first + MOST_SHOWN {
                        shown.push((next, level));
                    }
                    let other = shown.iter().position(|&own| own == (next, level));
                    edges.extend(other.map(|other| if side < 0 { (other, place) } else { (place, other) }));
                }
            }
        }
    }
    let neighbour = |(run, level): (usize, i32)| {
        let colouring = selection.store.definitions.regions[graph.runs[run].region].colouring;
        Neighbour { call: graph.runs[run].call(selection), colouring, level }
    };
    let outlier = graph.outliers.iter().find(|outlier| outlier.run == centre);
    Some(Neighbourhood {
        tasks: shown.into_iter().map(neighbour).collect(),
        edges,
        predecessors: graph.predecessors_of(centre).len() as u64,
        successors: graph.successors_of(centre).len() as u64,
        is_on_critical_path: graph.critical_path.contains(&centre),
        usual_s: outlier.map(|outlier| outlier.median_ticks / selection.clock.ticks_per_second as f64),
    })
}
