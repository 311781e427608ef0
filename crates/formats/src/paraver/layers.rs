//! The calls of one lane: a stack for each event type, and one tree of the types that nest in each other.

use tracedrop_model::{Id, LaneId, Layer, LayerId, RegionId, Sink, Step, Time, TrackId};

use super::meanings::{Meaning, meaning};
use crate::pcf::{MPI_CALLS, Names};
use crate::state_stack::StateStack;

/// The layer in which this type's calls stand among those of other types, if the trace has several such.
pub fn tree_layer(code: u64, names: &Names) -> Option<Layer> {
    let joins = |code: u64| MPI_CALLS.contains(&code) || meaning(code, names) == Meaning::Call { nests: true };
    let has_others = names.types.is_empty() || names.types.keys().any(|&other| other != code && joins(other));
    (joins(code) && has_others).then(|| Layer { is_default: false, ..Layer::calls() })
}

/// An event type that is a kind of call.
#[derive(Clone, Copy)]
pub struct CallType {
    /// Its position among the trace's call types.
    pub number: usize,
    pub nests: bool,
    pub layer: LayerId,
    pub tree_layer: Option<LayerId>,
}

#[derive(Default)]
pub struct Calls {
    /// By the number of their type. A lane uses few types.
    stacks: Vec<(usize, StateStack)>,
    tree: Option<TrackId>,
    /// For each call that is open in the tree: its position in `stacks`, and its depth there. They stand from 1 to
    /// `tree_depth`, and the rest is room.
    open_in_tree: Vec<(u32, u32)>,
    tree_depth: usize,
}

impl Calls {
    /// Without a region, a call ends.
    #[inline(always)]
    pub fn take(&mut self, lane: LaneId, kind: &CallType, time: Time, region: Option<RegionId>, sink: &mut impl Sink) {
        let known = self.stacks.iter().position(|&(number, _)| number == kind.number);
        let position = known.unwrap_or_else(|| self.add_stack(lane, kind, sink));
        let (depth, is_in_tree) = (self.stacks[position].1.depth(), kind.tree_layer.is_some());
        if !kind.nests && depth > 0 && region.is_some() {
            self.end_for_the_next(position, is_in_tree, time, sink);
        }
        // Begins and ends alternate unpredictably, so no branch tells them apart.
        if depth | RegionId::number_or_zero(region) != 0 {
            self.step(position, is_in_tree, time, region, sink);
        }
    }

    #[cold]
    fn add_stack(&mut self, lane: LaneId, kind: &CallType, sink: &mut impl Sink) -> usize {
        self.stacks.push((kind.number, StateStack::new(sink.track(lane, kind.layer))));
        self.tree = self.tree.or(kind.tree_layer.map(|layer| sink.track(lane, layer)));
        self.stacks.len() - 1
    }

    #[inline(never)]
    fn end_for_the_next(&mut self, position: usize, is_in_tree: bool, time: Time, sink: &mut impl Sink) {
        self.step(position, is_in_tree, time, None, sink);
    }

    #[inline(always)]
    fn step(&mut self, position: usize, is_in_tree: bool, time: Time, entered: Option<RegionId>, sink: &mut impl Sink) {
        let stack = &mut self.stacks[position].1;
        let call = (position as u32, stack.depth());
        stack.push_or_pop(time, entered, sink);
        let Some(track) = self.tree.filter(|_| is_in_tree) else { return };
        if self.open_in_tree.len() < self.tree_depth + 2 {
            self.open_in_tree.resize(self.tree_depth + 2, (0, 0));
        }
        let innermost = self.open_in_tree[self.tree_depth];
        if ((innermost.0 ^ call.0) | (innermost.1 ^ call.1)) * u32::from(entered.is_none()) != 0 {
            // The call may have ended already, with one around it.
            let kept = self.open_in_tree[1..=self.tree_depth].iter().rposition(|&own| own == call);
            return self.end_in_tree(kept.unwrap_or(self.tree_depth), time, sink);
        }
        self.open_in_tree[self.tree_depth + 1] = (call.0, call.1 + 1);
        self.tree_depth = self.tree_depth + 2 * usize::from(entered.is_some()) - 1;
        sink.step(track, Step { time, entered, left: None });
    }

    #[cold]
    fn end_in_tree(&mut self, kept: usize, time: Time, sink: &mut impl Sink) {
        let ended = kept..std::mem::replace(&mut self.tree_depth, kept);
        ended.zip(self.tree.iter().cycle()).for_each(|(_, &track)| sink.leave_top(track, time));
    }

    /// Tracers leave the last value of many types standing, so this is no repair.
    pub fn end_all(&mut self, time: Time, sink: &mut impl Sink) {
        self.stacks.iter_mut().for_each(|(_, stack)| stack.replace(time, None, sink));
        self.end_in_tree(0, time, sink);
    }
}
