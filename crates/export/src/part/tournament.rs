//! Finds the earliest of many strands. Unlike a heap's, its path is known beforehand and it has no branch to mispredict.

use std::hint::select_unpredictable;

/// A time and a strand.
type Key = (u64, usize);

const ENDED: u64 = u64::MAX;

/// Node 1 is the root, and each node holds the least key beneath it.
pub(super) struct Tournament(Vec<Key>);

impl Tournament {
    pub fn new(strands: usize) -> Tournament {
        Tournament(vec![(ENDED, 0); 2 * strands.max(1)])
    }

    #[inline(always)]
    pub fn earliest(&self) -> Option<usize> {
        (self.0[1].0 != ENDED).then_some(self.0[1].1)
    }

    /// Without a time, the strand has ended.
    #[inline(always)]
    pub fn set(&mut self, strand: usize, ticks: Option<u64>) {
        let (nodes, ticks) = (self.0.as_mut_slice(), ticks.map_or(ENDED, |ticks| ticks.min(ENDED - 1)));
        let (mut node, mut least) = (nodes.len() / 2 + strand, (ticks, strand));
        while node > 1 {
            nodes[node] = least;
            let rival = nodes[node ^ 1];
            least = (least.0.min(rival.0), select_unpredictable(rival.0 < least.0, rival.1, least.1));
            node /= 2;
        }
        nodes[1] = least;
    }
}
