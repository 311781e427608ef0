//! The calls of one lane: a stack for each event type, and one tree of the types that nest in each other.

use tracedrop_model::{LaneId, Layer, LayerId, RegionId, Sink, Step, Time, TrackId};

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
    /// For each call that is open in the tree: its position in `stacks`, and its depth there.
    open_in_tree: Vec<(u32, u32)>,
}

impl Calls {
    /// Without a region, a call ends.
    #[inline(always)]
    pub fn take(&mut self, lane: LaneId, kind: &CallType, time: Time, region: Option<RegionId>, sink: &mut impl Sink) {
        let position = self.stacks.iter().position(|&(number, _)| number == kind.number).unwrap_or_else(|| {
            self.stacks.push((kind.number, StateStack::new(sink.track(lane, kind.layer))));
            self.tree = self.tree.or(kind.tree_layer.map(|layer| sink.track(lane, layer)));
            self.stacks.len() - 1
        });
        let stack = &mut self.stacks[position].1;
        let (depth, ends_one) = (stack.depth(), stack.depth() > 0 && (region.is_none() || !kind.nests));
        if ends_one {
            stack.push_or_pop(time, None, sink);
        }
        if region.is_some() {
            stack.push_or_pop(time, region, sink);
        }
        let Some(track) = self.tree.filter(|_| kind.tree_layer.is_some()) else { return };
        // The call may have ended already, with one around it.
        let ended = ends_one.then(|| self.open_in_tree.iter().rposition(|&own| own == (position as u32, depth)));
        if let Some(kept) = ended.flatten() {
            self.open_in_tree.drain(kept..).for_each(|_| sink.leave_top(track, time));
        }
        if region.is_some() {
            self.open_in_tree.push((position as u32, stack.depth()));
            sink.step(track, Step { time, entered: region, left: None });
        }
    }

    /// Tracers leave the last value of many types standing, so this is no repair.
    pub fn end_all(&mut self, time: Time, sink: &mut impl Sink) {
        self.stacks.iter_mut().for_each(|(_, stack)| stack.replace(time, None, sink));
        self.open_in_tree.drain(..).zip(self.tree.iter().cycle()).for_each(|(_, &track)| sink.leave_top(track, time));
    }
}
