//! The packed file: a header, a directory, and the store's pages, the coarse ones first. `docs/packed-file.md` gives
//! the layout, which every later release must be able to read.

mod directory;
mod frames;
mod header;
mod reading;
mod writing;

use std::collections::BTreeMap;

pub use reading::{Packed, open, stated_len};
pub use writing::write;

use crate::Unreadable;

/// Named files that travel with the trace and mean nothing to the store.
pub type Attachments = BTreeMap<String, Vec<u8>>;

fn damaged(name: &str, fault: &str) -> Unreadable {
    Unreadable(format!("{name} is damaged: {fault}. Copy it again, or pack the trace anew."))
}
