use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::Message;

/// Gives both ends of a message the same id without remembering the first: it is a digest of their places and times.
/// The ends must come in order of time, at least within each strand.
#[derive(Default)]
pub(crate) struct LinkIds {
    ticks: u64,
    /// How often each end has come at this time, since several messages can have all those in common.
    repeats: FxHashMap<(bool, u64), u64>,
}

impl LinkIds {
    /// None for an end that lacks the other.
    pub fn of(&mut self, strand: usize, ticks: u64, message: &Message) -> Option<u64> {
        let (own, other) = ((strand as u64, ticks), (message.peer as u64, message.peer_ticks?));
        let mut hasher = DefaultHasher::new();
        if message.is_sent { (own, other) } else { (other, own) }.hash(&mut hasher);
        if std::mem::replace(&mut self.ticks, ticks) != ticks {
            self.repeats.clear();
            self.repeats.shrink_to(8);
        }
        let repeats = self.repeats.entry((message.is_sent, hasher.finish())).or_default();
        *repeats += 1;
        Some(hasher.finish().wrapping_add(*repeats))
    }
}
