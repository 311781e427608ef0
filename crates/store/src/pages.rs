const FIRST_SLAB_BYTES: usize = 256 << 10;
/// Growing a wasm heap has a high fixed cost, so it grows in few, large steps.
const LARGEST_SLAB_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PageId {
    slab: u32,
    start: u32,
    len: u32,
}

/// The bytes of blocks and summaries. A page is written once.
#[derive(Default)]
pub struct Pages {
    slabs: Vec<Vec<u8>>,
}

impl Pages {
    pub fn add(&mut self, bytes: &[u8]) -> PageId {
        if self.slabs.last().is_none_or(|slab| slab.capacity() - slab.len() < bytes.len()) {
            let size = self.len_bytes().clamp(FIRST_SLAB_BYTES, LARGEST_SLAB_BYTES);
            self.slabs.push(Vec::with_capacity(size.max(bytes.len())));
        }
        let index = self.slabs.len() - 1;
        let slab = &mut self.slabs[index];
        let id = PageId { slab: index as u32, start: slab.len() as u32, len: bytes.len() as u32 };
        slab.extend_from_slice(bytes);
        id
    }

    pub fn get(&self, id: PageId) -> &[u8] {
        &self.slabs[id.slab as usize][id.start as usize..][..id.len as usize]
    }

    pub fn len_bytes(&self) -> usize {
        self.slabs.iter().map(Vec::len).sum()
    }
}
