//! From a reader's events to the store: the [`Ingest`] sink with its repairs, and the matching of messages.

mod matching;
mod open_track;
mod portion;
mod sink;

pub use matching::match_messages;
pub use portion::Portion;
pub use sink::{Ingest, Outlet};
