use tracedrop_model::{Id, RegionId};

const SLOTS: usize = 4096;

/// Remembers the regions that recent ids stand for. Ids in files are sparse and huge, so they cannot index an array,
/// and a hash map would be the slowest step of reading an event.
pub(crate) struct RegionCache {
    slots: Box<[(u32, RegionId); SLOTS]>,
}

impl RegionCache {
    pub fn new() -> Self {
        // An empty slot holds an id that belongs in another slot.
        RegionCache { slots: Box::new(std::array::from_fn(|slot| (slot as u32 + 1, RegionId::from_index(0)))) }
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<RegionId> {
        let (cached, region) = self.slots[id as usize % SLOTS];
        (cached == id).then_some(region)
    }

    pub fn insert(&mut self, id: u32, region: RegionId) -> RegionId {
        self.slots[id as usize % SLOTS] = (id, region);
        region
    }
}
