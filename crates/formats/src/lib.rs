//! The trace formats. Each has a folder, and works at two levels: `records` decodes faithfully under the format's own
//! names, and `events` tells a [`Sink`](tracedrop_model::Sink) what those records mean.
//!
//! [`discover`] finds the traces among some files, [`Found::plan`] reads one's definitions, and the [`Job`]s of that
//! [`Plan`] can then be read independently, on any worker.

mod chrome;
mod darshan;
mod digits;
mod dimemas;
mod discover;
mod error;
mod fxt;
mod lane_names;
mod levels;
mod nesting;
mod numbers;
mod otf;
mod otf2;
pub mod packed;
mod paje;
mod paraver;
mod pcf;
mod plan;
mod record;
mod region_cache;
mod sddf;
mod siblings;
mod sorter;
mod sparse_table;
mod starpu;
mod state_stack;
mod text;
pub mod writing;

pub use dimemas::{Phases, Rewrite, Rewriter, Script};
pub use discover::{Found, discover, discover_unpacked};
pub use error::{Error, Result};
pub use plan::{Context, Job, Plan};
pub use record::{Bookmark, Fields, Header, Record, RecordVisitor, Value};

use tracedrop_source::{Entry, FileSet, Storage};

/// What is needed to find a format's traces and plan their reading.
pub struct Format {
    /// The name in JSON.
    pub key: &'static str,
    pub label: &'static str,
    /// The usual endings of its main files. They only decide which files are looked at first.
    main_endings: &'static [&'static str],
    /// Whether a file with these first bytes is the main file of a trace.
    is_main: fn(&Entry, head: &[u8], &FileSet) -> bool,
    /// The other files of the trace with this main file.
    parts: for<'a> fn(&Entry, &'a FileSet) -> Vec<&'a Entry>,
    /// Explains a file that belongs to a trace whose main file is absent.
    explain_stray: fn(&Entry, head: &[u8]) -> Option<Error>,
    plan: fn(&Entry, &FileSet, &dyn Storage) -> Result<Plan>,
}

pub static FORMATS: [Format; 11] = [
    otf2::FORMAT,
    otf::FORMAT,
    paje::FORMAT,
    fxt::FORMAT,
    starpu::counts::FORMAT,
    paraver::FORMAT,
    dimemas::FORMAT,
    sddf::FORMAT,
    darshan::FORMAT,
    chrome::FORMAT,
    packed::FORMAT,
];
