//! Finds the earliest of many strands. Unlike a heap's, its path is known beforehand and it has no branch to mispredict.

const ENDED: u128 = u128::MAX;

/// Node 1 is the root, and each node holds the least key beneath it: a time, and in the lower half a strand.
pub(super) struct Tournament(Vec<u128>);

impl Tournament {
    pub fn new(strands: usize) -> Tournament {
        Tournament(vec![ENDED; 2 * strands.max(1)])
    }

    /// Of strands with the same time, the first.
    #[inline(always)]
    pub fn earliest(&self) -> Option<usize> {
        (self.0[1] != ENDED).then_some(self.0[1] as usize)
    }

    /// Without a time, the strand has ended.
    #[inline(always)]
    pub fn set(&mut self, strand: usize, ticks: Option<u64>) {
        let mut node = self.0.len() / 2 + strand;
        let mut least = ticks.map_or(ENDED, |ticks| u128::from(ticks) << 64 | strand as u128);
        while node > 1 {
            self.0[node] = least;
            let rival = self.0[node ^ 1];
            (least, node) = (std::hint::select_unpredictable(rival < least, rival, least), node / 2);
        }
        self.0[1] = least;
    }
}
