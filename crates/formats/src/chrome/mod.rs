//! Chrome Trace Event JSON, as PyTorch, rocprof, Kokkos Tools, clang and browsers write it.
//!
//! Events come in any order, and a call can be written long after those inside it. So a file is first packed into
//! sorted [`runs`] of a few bytes an event, and those are told to the sink at its end.

mod arguments;
mod calls;
mod events;
mod files;
mod flows;
mod json;
mod packing;
mod records;
mod runs;
mod stream;
mod syntax;
mod threads;

use serde::{Deserialize, Serialize};

pub(crate) use events::read_events;
pub(crate) use files::has_events_further_in;
pub(crate) use records::read_records;

use crate::Format;

pub(crate) const FORMAT: Format = Format {
    key: "chrome",
    label: "Chrome JSON",
    main_endings: &["json"],
    is_main: |_, head, _| files::is_trace(head),
    parts: files::other_ranks,
    explain_stray: |_, _| None,
    plan: files::plan,
};

#[derive(Serialize, Deserialize)]
pub struct Context {
    /// What tells the lanes of each job from those of the others. None for a run of one file.
    labels: Vec<Option<String>>,
}
