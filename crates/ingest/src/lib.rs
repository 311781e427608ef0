//! From a reader's events to the store: the [`Ingest`] sink with its repairs, and the matching of messages.

mod excerpt;
mod matching;
mod open_track;
mod sink;

pub use excerpt::Excerpt;
pub use matching::match_messages;
pub use sink::{Ingest, Outlet};
