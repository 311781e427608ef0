//! The bytes of blocks and summaries, in one 64-bit address space. Its first part may lie in a backing, and is then
//! read through a [`Cache`]; the rest is in memory. The backing is a packed file, or the scratch file to which the oldest pages go
//! when memory passes its budget.
//!
//! A page that cannot be read counts as empty, so that no decoder has to pass errors on. Whoever hands out a result
//! must therefore call [`Pages::check`] first.

use std::io;
use std::ops::{Deref, Range};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tracedrop_source::{Budget, ScratchFile};

use crate::cache::Cache;

const FIRST_SLAB_BYTES: usize = 256 << 10;
/// Growing a wasm heap has a high fixed cost, so it grows in few, large steps.
const LARGEST_SLAB_BYTES: usize = 64 << 20;
/// A budget is cut into this many parts. No slab is larger than one, the cache has two, and the slabs have the rest.
const BUDGET_PARTS: usize = 8;
const CACHE_PARTS: usize = 2;
/// Where the scratch file fails, memory may grow to this many budgets.
const OVERDRAFT: u64 = 4;

/// A packed file lists only the length: its pages follow each other in a fixed order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
#[repr(Rust, packed(4))]
pub struct PageId {
    #[serde(skip)]
    pub(crate) offset: u64,
    pub(crate) len: u32,
}

impl PageId {
    pub(crate) fn unless_empty(self) -> Option<PageId> {
        Some(self).filter(|page| page.len > 0)
    }
}

pub enum Page<'a> {
    Resident(&'a [u8]),
    Cached(Arc<Vec<u8>>, Range<usize>),
}

impl Deref for Page<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Page::Resident(bytes) => bytes,
            Page::Cached(extent, range) => &extent[range.clone()],
        }
    }
}

/// Why stored bytes could not be had, in words for the user.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreadable(pub String);

struct Slab {
    offset: u64,
    bytes: Vec<u8>,
}

/// A page is written once.
#[derive(Default)]
pub struct Pages {
    cache: Option<Arc<Cache>>,
    /// The pages before this are in the backing.
    backed_bytes: u64,
    slabs: Vec<Slab>,
    budget: Budget,
    scratch: Option<Arc<dyn ScratchFile>>,
    /// Why the last slab could not be written.
    scratch_failure: Option<String>,
}

impl Pages {
    pub(crate) fn backed(cache: Arc<Cache>, backed_bytes: u64) -> Pages {
        Pages { cache: Some(cache), backed_bytes, ..Pages::default() }
    }

    pub fn within(budget: Budget) -> Pages {
        Pages { budget, ..Pages::default() }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn add(&mut self, bytes: &[u8]) -> PageId {
        let offset = self.len_bytes();
        if self.slabs.last().is_none_or(|slab| slab.bytes.capacity() - slab.bytes.len() < bytes.len()) {
            let size = offset.clamp(FIRST_SLAB_BYTES as u64, LARGEST_SLAB_BYTES as u64) as usize;
            let size = size.min(self.budget.bytes / BUDGET_PARTS).max(bytes.len());
            let freed = self.make_room(size).map_err(|failure| failure.to_string());
            self.scratch_failure = freed.as_ref().err().cloned();
            let reused = freed.ok().filter(|freed| freed.capacity() >= size);
            self.slabs.push(Slab { offset, bytes: reused.unwrap_or_else(|| Vec::with_capacity(size)) });
        }
        let last = self.slabs.len() - 1;
        self.slabs[last].bytes.extend_from_slice(bytes);
        PageId { offset, len: bytes.len() as u32 }
    }

    /// Moves the oldest slabs to the scratch file until one of `size` fits. Gives the memory of the last, emptied.
    fn make_room(&mut self, size: usize) -> io::Result<Vec<u8>> {
        let (part, mut freed) = (self.budget.bytes / BUDGET_PARTS, Vec::new());
        while !self.slabs.is_empty()
            && self.resident_bytes() + size as u64 > ((BUDGET_PARTS - CACHE_PARTS) * part) as u64
        {
            let file = self.scratch.clone().map_or_else(|| (self.budget.new_file)(), Ok)?;
            self.scratch.insert(file.clone()).write_at(self.backed_bytes, &self.slabs[0].bytes)?;
            self.cache.get_or_insert_with(|| Arc::new(Cache::new(file, CACHE_PARTS * part)));
            freed = self.slabs.remove(0).bytes;
            self.backed_bytes += freed.len() as u64;
        }
        freed.clear();
        Ok(freed)
    }

    /// Why no more pages should be added, once memory is far past its budget.
    pub fn lack_of_room(&self) -> Option<&str> {
        self.scratch_failure.as_deref().filter(|_| self.resident_bytes() / OVERDRAFT > self.budget.bytes as u64)
    }

    fn resident_bytes(&self) -> u64 {
        self.len_bytes() - self.backed_bytes
    }

    pub fn get(&self, PageId { offset, len }: PageId) -> Option<Page<'_>> {
        if offset < self.backed_bytes {
            return self.cache.as_ref()?.get(offset..offset + u64::from(len), self.backed_bytes);
        }
        let slab = &self.slabs[self.slabs.partition_point(|slab| slab.offset <= offset).checked_sub(1)?];
        Some(Page::Resident(&slab.bytes[(offset - slab.offset) as usize..][..len as usize]))
    }

    /// Fails once any page could not be read, and for good: results that were kept may lack it.
    pub fn check(&self) -> Result<(), Unreadable> {
        self.cache.as_ref().map_or(Ok(()), |cache| cache.check())
    }

    pub fn has_latency(&self) -> bool {
        self.cache.as_ref().is_some_and(|cache| cache.has_latency())
    }

    /// Does `work`, which is quick and leaves nothing behind, with few waits for the backing: trial runs note the
    /// pages that they lack, and those are read together.
    pub async fn prefetching<T>(&self, mut work: impl FnMut() -> T) -> T {
        match &self.cache {
            Some(cache) => cache.prefetching(work).await,
            None => work(),
        }
    }

    /// Those that have been added.
    pub fn added_bytes(&self) -> u64 {
        if self.scratch.is_some() { self.len_bytes() } else { self.resident_bytes() }
    }

    pub fn len_bytes(&self) -> u64 {
        self.slabs.last().map_or(self.backed_bytes, |slab| slab.offset + slab.bytes.len() as u64)
    }
}
