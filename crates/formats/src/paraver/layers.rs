//! The calls of one lane: a stack for each event type, and one tree of the types that nest in each other.

use tracedrop_model::{Id, LaneId, Layer, LayerId, RegionId, Sink, Step, Time, TrackId};

use super::meanings::{Meaning, meaning};
use crate::pcf::{MPI_CALLS, Names};

/// The layer in which this type's calls stand among those of other types, if the trace has several such.
pub fn tree_layer(code: u64, names: &Names) -> Option<Layer> {
    let joins = |code: u64| MPI_CALLS.contains(&code) || meaning(code, names) == Meaning::Call { nests: true };
    let has_others = names.types.is_empty() || names.types.keys().any(|&other| other != code && joins(other));
    (joins(code) && has_others).then(|| Layer { is_default: false, ..Layer::calls() })
}

/// Lanes take turns line by line. Telling each lane's calls in runs keeps its tracks in the processor's cache.
const QUEUED_CHANGES: usize = 256;

/// An event type that is a kind of call.
#[derive(Clone, Copy)]
pub struct CallType {
    pub nests: bool,
    pub layer: LayerId,
    pub tree_layer: Option<LayerId>,
}

/// A call begins or, without a region, ends.
#[derive(Clone, Copy)]
pub struct Change {
    /// The position of its type among the trace's call types.
    pub kind: u32,
    pub region: Option<RegionId>,
}

/// The call types, and room for the steps of one lane.
#[derive(Default)]
pub struct Teller {
    pub types: Vec<CallType>,
    of_type: Vec<Step>,
    of_tree: Vec<Step>,
}

struct Stack {
    kind: u32,
    track: TrackId,
    depth: u32,
}

pub struct Calls {
    lane: LaneId,
    queue: Vec<(Time, Change)>,
    /// A lane uses few types.
    stacks: Vec<Stack>,
    tree: Option<TrackId>,
    /// For each call that is open in the tree: its type and its depth in that type's stack. They stand from 1 to
    /// `tree_depth`, and the rest is room.
    open_in_tree: Vec<(u32, u32)>,
    tree_depth: usize,
}

fn tell(track: TrackId, steps: &mut Vec<Step>, sink: &mut impl Sink) {
    let mut rest = steps.iter().copied();
    sink.steps(track, || rest.next());
    steps.clear();
}

impl Calls {
    pub fn new(lane: LaneId) -> Calls {
        Calls { lane, queue: Vec::new(), stacks: Vec::new(), tree: None, open_in_tree: Vec::new(), tree_depth: 0 }
    }

    #[inline(always)]
    pub fn take(&mut self, time: Time, change: Change, teller: &mut Teller, sink: &mut impl Sink) {
        self.queue.push((time, change));
        if self.queue.len() == QUEUED_CHANGES {
            self.tell_queue(teller, sink);
        }
    }

    #[inline(never)]
    fn tell_queue(&mut self, teller: &mut Teller, sink: &mut impl Sink) {
        let mut queue = std::mem::take(&mut self.queue);
        self.open_in_tree.resize(self.open_in_tree.len().max(self.tree_depth + queue.len() + 2), (0, 0));
        for run in queue.chunk_by(|a, b| a.1.kind == b.1.kind) {
            let kind = run[0].1.kind;
            let CallType { nests, layer, tree_layer } = teller.types[kind as usize];
            let position = self.stacks.iter().position(|stack| stack.kind == kind).unwrap_or_else(|| {
                self.stacks.push(Stack { kind, track: sink.track(self.lane, layer), depth: 0 });
                self.tree = self.tree.or(tree_layer.map(|layer| sink.track(self.lane, layer)));
                self.stacks.len() - 1
            });
            let Stack { track, depth: first_depth, .. } = self.stacks[position];
            self.stacks[position].depth = steps_of(run, nests, first_depth, &mut teller.of_type);
            if tree_layer.is_some() {
                self.follow_in_tree(kind, first_depth, &teller.of_type, &mut teller.of_tree);
            }
            tell(track, &mut teller.of_type, sink);
        }
        self.tree.into_iter().for_each(|track| tell(track, &mut teller.of_tree, sink));
        queue.clear();
        self.queue = queue;
    }

    /// `steps` are of one type, whose stack is `depth` deep before them.
    fn follow_in_tree(&mut self, kind: u32, mut depth: u32, steps: &[Step], out: &mut Vec<Step>) {
        let (open, mut tree_depth) = (self.open_in_tree.as_mut_slice(), self.tree_depth);
        for &step in steps {
            let (begins, innermost) = (u32::from(step.entered.is_some()), open[tree_depth]);
            // Begins and ends alternate unpredictably, so no branch tells them apart.
            if ((innermost.0 ^ kind) | (innermost.1 ^ depth)) & begins.wrapping_sub(1) == 0 {
                open[tree_depth + 1] = (kind, depth + 1);
                tree_depth = tree_depth + 2 * begins as usize - 1;
                out.push(step);
            } else if let Some(kept) = open[1..=tree_depth].iter().rposition(|&own| own == (kind, depth)) {
                // It ends those inside it. If it is not found, it has ended that way itself.
                out.extend((kept..std::mem::replace(&mut tree_depth, kept)).map(|_| step));
            }
            depth = depth + 2 * begins - 1;
        }
        self.tree_depth = tree_depth;
    }

    /// Tracers leave the last value of many types standing, so this is no repair.
    pub fn end_all(&mut self, time: Time, teller: &mut Teller, sink: &mut impl Sink) {
        self.tell_queue(teller, sink);
        let tree = self.tree.map(|track| (track, self.tree_depth as u32));
        for (track, depth) in self.stacks.iter().map(|stack| (stack.track, stack.depth)).chain(tree) {
            (0..depth).for_each(|_| sink.leave_top(track, time));
        }
    }
}

/// Gives the depth of the type's stack after them. An end with no call open is left out.
fn steps_of(changes: &[(Time, Change)], nests: bool, mut depth: u32, out: &mut Vec<Step>) -> u32 {
    for &(time, Change { region: entered, .. }) in changes {
        if !nests && depth > 0 && entered.is_some() {
            out.push(Step { time, entered: None, left: None });
            depth -= 1;
        }
        if depth | RegionId::number_or_zero(entered) != 0 {
            out.push(Step { time, entered, left: None });
            depth = depth + 2 * u32::from(entered.is_some()) - 1;
        }
    }
    depth
}
