const SLOTS: usize = 2048;

/// Remembers what recent ids stand for. Ids in files are sparse and huge, so they cannot index an array, and a hash
/// map would be the slowest step of reading an event.
pub(crate) struct IdCache<T> {
    slots: Box<[Option<(u32, T)>; SLOTS]>,
}

impl<T: Copy> IdCache<T> {
    pub fn new() -> Self {
        IdCache { slots: Box::new([None; SLOTS]) }
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<T> {
        self.slots[id as usize % SLOTS].filter(|&(cached, _)| cached == id).map(|(_, value)| value)
    }

    pub fn insert(&mut self, id: u32, value: T) -> T {
        self.slots[id as usize % SLOTS] = Some((id, value));
        value
    }
}
