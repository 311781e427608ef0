//! The k-th collective on a communicator is the same operation on all its members. A part keeps that true by dropping
//! the operations that any member began before it.

use rustc_hash::FxHashMap;
use tracedrop_analysis::Selection;
use tracedrop_model::{Collective, Interval, LaneId, Pace, Time};
use tracedrop_store::{Rows, SeriesKind};

/// How many operations each lane had begun on each communicator, and the most that any had.
#[derive(Default)]
pub(super) struct Late {
    begun: FxHashMap<(LaneId, u32), u64>,
    most: FxHashMap<u32, u64>,
}

impl Late {
    pub async fn find(selection: &Selection<'_>, pace: &Pace) -> Late {
        let (store, before) = (selection.store, Interval { start: Time::MIN, end: selection.window.start });
        let (mut late, mut rows) = (Late::default(), Rows::default());
        let is_shared = |id| store.definitions.communicators.get(&id).is_none_or(|own| own.size != 1);
        for &lane in &selection.lanes {
            for block in store.lane(lane).blocks_in(SeriesKind::Collectives, before) {
                let parts = rows.read::<Collective>(&store.pages, block.page);
                for own in parts.filter(|own| before.contains(own.span.start) && is_shared(own.communicator)) {
                    let begun = late.begun.entry((lane, own.communicator)).or_default();
                    *begun += 1;
                    let most = late.most.entry(own.communicator).or_default();
                    *most = (*begun).max(*most);
                }
                pace.pause().await;
            }
        }
        late
    }

    /// How many of the lane's first operations in the part must go.
    pub fn behind(&self, lane: LaneId, communicator: u32) -> u64 {
        self.most.get(&communicator).unwrap_or(&0) - self.begun.get(&(lane, communicator)).unwrap_or(&0)
    }
}
