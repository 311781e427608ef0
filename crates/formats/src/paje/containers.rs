//! The tree of containers. One becomes a lane when something first happens on it.

use rustc_hash::FxHashSet;
use tracedrop_model::{Lane, LaneId, RegionId, Sink, Time};

use super::dictionary::NameSpace;
use super::types::Type;
use super::words::Word;
use crate::lane_names::ancestry;
use crate::state_stack::StateStack;

const ROOT: usize = 0;

struct Container {
    identifier: String,
    name: String,
    /// None until the line that creates it.
    parent: Option<usize>,
    lane: Option<LaneId>,
    destroyed: Option<Time>,
    /// Pairs of a state type and its place among all stacks.
    stacks: Vec<(usize, usize)>,
}

/// The states of one type on one container.
pub struct Stack {
    pub states: StateStack,
    pub latest: Time,
    /// What the latest line set, if it was a `PajeSetState`.
    pub just_set: Option<RegionId>,
}

pub struct Containers {
    all: NameSpace<Container>,
    pub stacks: Vec<Stack>,
    /// The names that more than one container has.
    shared_names: FxHashSet<String>,
}

impl Containers {
    pub fn new() -> Containers {
        let mut containers =
            Containers { all: NameSpace::default(), stacks: Vec::new(), shared_names: FxHashSet::default() };
        containers.add(Word::new(b"0"), Word::new(b"0"));
        (containers.all.items[ROOT].name, containers.all.items[ROOT].parent) = ("root".into(), Some(ROOT));
        containers
    }

    fn add(&mut self, identifier: Word, name: Word) -> usize {
        let (own, stacks) = (identifier.text().into_owned(), Vec::new());
        let container =
            Container { name: own.clone(), identifier: own, parent: None, lane: None, destroyed: None, stacks };
        self.all.add(identifier, name, container)
    }

    /// One that is used before it is created stands under the root until then.
    #[inline(always)]
    pub fn find(&mut self, word: Word) -> usize {
        self.all.find(word).unwrap_or_else(|| self.add(word, word))
    }

    /// Whether a container with this identifier would change what the word means.
    pub fn is_only_a_name(&self, word: Word) -> bool {
        self.all.is_only_a_name(word)
    }

    pub fn create(&mut self, identifier: Word, name: Word, parent: Word, sink: &mut impl Sink) {
        let parent = self.find(parent);
        let index = self.add(identifier, name);
        if self.all.first_named(name) != Some(index) {
            self.shared_names.insert(name.text().into());
        }
        let container = &mut self.all.items[index];
        if let Some(destroyed) = container.destroyed.take() {
            container.end_states(&mut self.stacks, destroyed, sink);
        }
        if container.parent.is_none() {
            (container.name, container.parent) = (name.text().into(), Some(parent));
        }
    }

    pub fn destroy(&mut self, word: Word, time: Time) {
        let index = self.find(word);
        self.all.items[index].destroyed = Some(time);
    }

    #[inline(always)]
    pub fn lane(&mut self, word: Word, sink: &mut impl Sink) -> LaneId {
        let index = self.find(word);
        self.all.items[index].lane.unwrap_or_else(|| self.add_lane(index, sink))
    }

    #[cold]
    fn add_lane(&mut self, index: usize, sink: &mut impl Sink) -> LaneId {
        let lane = sink.definitions().lanes.intern(self.describe(index));
        *self.all.items[index].lane.insert(lane)
    }

    /// Its place among all stacks.
    #[inline(always)]
    pub fn stack(&mut self, word: Word, state_type: usize, types: &[Type], sink: &mut impl Sink) -> usize {
        let index = self.find(word);
        if let Some(&(_, place)) = self.all.items[index].stacks.iter().find(|own| own.0 == state_type) {
            return place;
        }
        let (lane, layer) = (self.lane(word, sink), types[state_type].layer(sink.definitions()));
        self.all.items[index].stacks.push((state_type, self.stacks.len()));
        self.stacks.push(Stack { states: StateStack::new(sink.track(lane, layer)), latest: Time::MIN, just_set: None });
        self.stacks.len() - 1
    }

    /// Ends the open states, and corrects the lanes that later lines have told more about. Returns the identifiers of
    /// the containers that were never created.
    pub fn finish(mut self, end: Time, sink: &mut impl Sink) -> Vec<String> {
        for index in 0..self.all.items.len() {
            let Some(lane) = self.all.items[index].lane else { continue };
            let destroyed = self.lineage(index).filter_map(|container| container.destroyed).min();
            self.all.items[index].end_states(&mut self.stacks, destroyed.unwrap_or(end), sink);
            let described = self.describe(index);
            if described != sink.definitions().lanes[lane] {
                sink.revise_lane(lane, described.name, described.path);
            }
        }
        let undefined = self.all.items.into_iter().filter(|container| container.parent.is_none());
        undefined.map(|container| container.identifier).collect()
    }

    /// The container, and those above it short of the root.
    fn lineage(&self, index: usize) -> impl Iterator<Item = &Container> {
        let parent = |&index: &usize| self.all.items[index].parent.filter(|&parent| parent != ROOT);
        ancestry(index, parent).map(|index| &self.all.items[index])
    }

    fn describe(&self, index: usize) -> Lane {
        let distinct_name = |Container { name, identifier, .. }: &Container| match self.shared_names.contains(name) {
            true => format!("{name} #{identifier}"),
            false => name.clone(),
        };
        let mut path: Vec<String> = self.lineage(index).skip(1).map(distinct_name).collect();
        path.reverse();
        let container = &self.all.items[index];
        Lane { key: container.identifier.clone(), name: distinct_name(container), path, ..Lane::default() }
    }
}

impl Container {
    fn end_states(&self, stacks: &mut [Stack], time: Time, sink: &mut impl Sink) {
        for &(_, place) in &self.stacks {
            let stack = &mut stacks[place];
            stack.states.replace(time.max(stack.latest), None, sink);
            stack.just_set = None;
        }
    }
}
