//! What all formats do to give their lanes a place and a name.

use rustc_hash::FxHashMap;
use tracedrop_model::{Definitions, LaneId};

/// Deeper than any machine's hierarchy. It ends the walk where parents form a cycle.
const TREE_DEPTH_LIMIT: usize = 32;

/// `first`, its parent, and so on up to the root.
pub(crate) fn ancestry<T>(first: T, parent: impl FnMut(&T) -> Option<T>) -> impl Iterator<Item = T> {
    std::iter::successors(Some(first), parent).take(TREE_DEPTH_LIMIT)
}

/// Adds the format's identifier to names that several lanes share.
pub(crate) fn tell_apart(definitions: &mut Definitions) {
    let mut by_name = FxHashMap::<&str, Vec<LaneId>>::default();
    definitions.lanes.iter().for_each(|(id, lane)| by_name.entry(&lane.name).or_default().push(id));
    let alike: Vec<LaneId> = by_name.into_values().filter(|lanes| lanes.len() > 1).flatten().collect();
    for id in alike {
        let lane = &mut definitions.lanes[id];
        lane.name = format!("{} #{}", lane.name, lane.key);
    }
}
