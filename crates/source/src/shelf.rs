//! Where a reader puts bytes that it needs again later, such as sorted runs: in memory up to a budget, and then in a
//! scratch file.

use std::cell::{Cell, RefCell};
use std::io;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use crate::{Budget, Error, Result, ScratchFile, Storage};

/// Several readers work at once, beside the store.
const BUDGET_PARTS: usize = 8;

#[derive(Clone, Default)]
pub struct Shelf(Rc<Shared>);

#[derive(Default)]
struct Shared {
    budget: Budget,
    held_bytes: Cell<usize>,
    /// With its length.
    file: RefCell<Option<(Arc<dyn ScratchFile>, u64)>>,
    failure: Cell<Option<io::Error>>,
}

pub enum Shelved {
    Held(Vec<u8>),
    Filed(Arc<dyn ScratchFile>, Range<u64>),
}

impl Shelf {
    pub fn new(storage: &dyn Storage) -> Shelf {
        Shelf::within(storage.budget().share(BUDGET_PARTS))
    }

    pub fn within(budget: Budget) -> Shelf {
        Shelf(Rc::new(Shared { budget, ..Shared::default() }))
    }

    /// What the file does not take stays in memory.
    pub fn put(&self, bytes: Vec<u8>) -> Shelved {
        let held_bytes = self.0.held_bytes.get() + bytes.len();
        (held_bytes > self.0.budget.bytes).then(|| self.file(&bytes).ok()).flatten().unwrap_or_else(|| {
            self.0.held_bytes.set(held_bytes);
            Shelved::Held(bytes)
        })
    }

    fn file(&self, bytes: &[u8]) -> io::Result<Shelved> {
        let mut slot = self.0.file.borrow_mut();
        let opened = slot.take().map_or_else(|| (self.0.budget.new_file)().map(|file| (file, 0)), Ok)?;
        let (file, len) = slot.insert(opened);
        file.write_at(*len, bytes)?;
        *len += bytes.len() as u64;
        Ok(Shelved::Filed(file.clone(), *len - bytes.len() as u64..*len))
    }

    /// Gives nothing if the file cannot be read, which [`Shelf::check`] then reports.
    pub fn take(&self, shelved: Shelved) -> Option<Vec<u8>> {
        match shelved {
            Shelved::Held(bytes) => {
                self.0.held_bytes.update(|held| held - bytes.len());
                Some(bytes)
            }
            Shelved::Filed(file, range) => file.read_at(range).map_err(|cause| self.0.failure.set(Some(cause))).ok(),
        }
    }

    pub fn check(&self) -> Result<()> {
        self.0.failure.take().map_or(Ok(()), |cause| Err(Error::Read { path: "a temporary file".into(), cause }))
    }
}
