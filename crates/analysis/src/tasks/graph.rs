//! The task graph of a whole trace, which is built once and then answers every question about tasks.

use rustc_hash::FxHashMap;
use tracedrop_model::{Dependency, DependencyKind, Interval, LaneId, Pace, RegionId, Task, TaskId, Time};
use tracedrop_store::{Call, Rows, SeriesKind, Store};

use super::outliers::{Outlier, outliers};
use crate::Selection;
use crate::find::{CallId, FoundCall};

pub(super) type Node = u32;

/// One execution of a task.
#[derive(Clone, Copy)]
pub struct Run {
    pub span: Interval,
    pub lane: LaneId,
    pub region: RegionId,
    pub(super) node: Node,
}

impl Run {
    pub fn call(&self, selection: &Selection) -> FoundCall {
        let (tracks, layers) = (&selection.store.lane(self.lane).tracks, &selection.store.definitions.layers);
        let track = tracks.iter().position(|track| layers[track.layer].is_default).unwrap_or(0);
        FoundCall::new(selection, self.lane, track, Call { region: self.region, span: self.span, depth: 0 })
    }
}

/// Numbers the nodes as they come. Ids that are close share an entry, since they are asked for close together.
#[derive(Default)]
struct Nodes {
    by_group: FxHashMap<TaskId, usize>,
    groups: Vec<[Node; Nodes::GROUP]>,
    count: usize,
}

impl Nodes {
    const GROUP: usize = 16;
    const UNSEEN: Node = Node::MAX;

    #[inline]
    fn of(&mut self, id: TaskId) -> Node {
        let group =
            *self.by_group.entry(TaskId { number: id.number / Nodes::GROUP as u64, ..id }).or_insert_with(|| {
                self.groups.push([Nodes::UNSEEN; Nodes::GROUP]);
                self.groups.len() - 1
            });
        let node = &mut self.groups[group][id.number as usize % Nodes::GROUP];
        if *node == Nodes::UNSEEN {
            *node = self.count as Node;
            self.count += 1;
        }
        *node
    }
}

/// Each node's neighbours on one side, in one array.
#[derive(Default)]
pub(super) struct Adjacency {
    starts: Vec<u32>,
    neighbours: Vec<Node>,
}

impl Adjacency {
    /// Repeated pairs count once.
    fn new(nodes: usize, pairs: impl Iterator<Item = (Node, Node)> + Clone) -> Adjacency {
        let mut ends = vec![0; nodes + 1];
        pairs.clone().for_each(|(node, _)| ends[node as usize + 1] += 1);
        (1..=nodes).for_each(|node| ends[node] += ends[node - 1]);
        let mut repeated = vec![0; ends[nodes] as usize];
        for (node, neighbour) in pairs {
            repeated[ends[node as usize] as usize] = neighbour;
            ends[node as usize] += 1;
        }
        let (mut adjacency, mut start) =
            (Adjacency { starts: vec![0], neighbours: Vec::with_capacity(repeated.len()) }, 0);
        for &end in &ends[..nodes] {
            let own = &mut repeated[std::mem::replace(&mut start, end as usize)..end as usize];
            own.sort_unstable();
            adjacency.neighbours.extend(own.chunk_by(Node::eq).map(|equal| equal[0]));
            adjacency.starts.push(adjacency.neighbours.len() as u32);
        }
        adjacency
    }

    #[inline]
    pub fn of(&self, node: Node) -> &[Node] {
        &self.neighbours[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

#[derive(Default)]
pub struct TaskGraph {
    /// By lane, and then by start.
    pub runs: Vec<Run>,
    /// The furthest from the usual first.
    pub outliers: Vec<Outlier>,
    /// Places in `runs`, from first to last. Empty if no dependency is recorded.
    pub critical_path: Vec<usize>,
    /// The longest run of each task. Tasks are the first nodes; those past its end never ran.
    pub(super) run_of: Vec<u32>,
    pub(super) predecessors: Adjacency,
    pub(super) successors: Adjacency,
    /// Each node comes after its predecessors, but for those that would close a cycle.
    pub(super) order: Vec<Node>,
    /// When each message left and arrived.
    pub(super) messages: FxHashMap<Node, [Option<Time>; 2]>,
}

impl TaskGraph {
    pub async fn new(store: &Store, pace: &Pace) -> TaskGraph {
        let (mut graph, mut nodes, mut rows) = (TaskGraph::default(), Nodes::default(), Rows::default());
        let blocks =
            |kind| store.lanes().flat_map(move |(lane, data)| data.blocks(kind).iter().map(move |block| (lane, block)));
        for (lane, block) in blocks(SeriesKind::Tasks) {
            let tasks = rows.read::<Task>(&store.pages, block.page);
            graph.runs.extend(tasks.map(|Task { span, id, region }| Run { span, lane, region, node: nodes.of(id) }));
            pace.pause().await;
        }
        graph.runs.sort_by_key(|run| (run.lane, run.span.start));
        graph.find_longest_runs();

        let (mut pairs, total) = (Vec::new(), blocks(SeriesKind::Dependencies).count());
        for (done, (_, block)) in blocks(SeriesKind::Dependencies).enumerate() {
            for Dependency { time, earlier, later, kind } in rows.read(&store.pages, block.page) {
                let (earlier, later) = (nodes.of(earlier), nodes.of(later));
                pairs.push((earlier, later));
                match kind {
                    DependencyKind::Plain => {}
                    DependencyKind::Sent => graph.messages.entry(later).or_default()[0] = Some(time),
                    DependencyKind::Received => graph.messages.entry(earlier).or_default()[1] = Some(time),
                }
            }
            pace.step(done, total).await;
        }
        graph.successors = Adjacency::new(nodes.count, pairs.iter().copied());
        pace.pause().await;
        graph.predecessors = Adjacency::new(nodes.count, pairs.iter().map(|&(earlier, later)| (later, earlier)));
        pace.pause().await;
        graph.order = order(&graph.predecessors, nodes.count);
        pace.pause().await;
        graph.outliers = outliers(&store.definitions, &graph.runs);
        pace.pause().await;
        graph.critical_path = graph.heaviest_chain(|_| true).map_or(Vec::new(), |chain| chain.runs);
        graph
    }

    fn find_longest_runs(&mut self) {
        let tasks = self.runs.iter().map(|run| run.node as usize + 1).max().unwrap_or(0);
        self.run_of = vec![u32::MAX; tasks];
        for (run, index) in self.runs.iter().zip(0..) {
            let longest = &mut self.run_of[run.node as usize];
            if self.runs.get(*longest as usize).is_none_or(|longest| longest.span.ticks() < run.span.ticks()) {
                *longest = index;
            }
        }
    }

    #[inline]
    pub(super) fn run_index(&self, node: Node) -> Option<usize> {
        self.run_of.get(node as usize).map(|&index| index as usize)
    }

    pub(super) fn has_dependencies(&self) -> bool {
        !self.predecessors.neighbours.is_empty()
    }

    /// The place in `runs` of the task that a call is, if it is one.
    pub fn find(&self, call: CallId) -> Option<usize> {
        self.runs.binary_search_by_key(&(call.lane, call.start), |run| (run.lane, run.span.start)).ok()
    }
}

/// A depth-first walk, which unlike counting down predecessors also gets through a cycle.
fn order(predecessors: &Adjacency, nodes: usize) -> Vec<Node> {
    let (mut order, mut is_seen, mut stack) = (Vec::with_capacity(nodes), vec![false; nodes], Vec::new());
    let mut is_new = |node: &&Node| !std::mem::replace(&mut is_seen[**node as usize], true);
    for root in 0..nodes as Node {
        stack.extend(is_new(&&root).then(|| (root, predecessors.of(root).iter())));
        while let Some((node, unvisited)) = stack.last_mut() {
            match unvisited.find(&mut is_new) {
                Some(&earlier) => stack.push((earlier, predecessors.of(earlier).iter())),
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
    }
    order
}
