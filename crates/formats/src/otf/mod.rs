//! OTF, the first Open Trace Format: lines of text in several files, as VampirTrace and TAU write it.

mod definitions;
mod events;
mod files;
mod hex;
mod layouts;
mod records;
mod syntax;

use serde::{Deserialize, Serialize};

pub(crate) use events::read_events;
pub(crate) use records::read_records;

use crate::Format;

pub(crate) const FORMAT: Format = Format {
    key: "otf",
    label: "OTF",
    main_endings: &["otf"],
    is_main: files::is_master,
    parts: files::parts,
    explain_stray: files::explain_stray,
    plan: files::plan,
};

#[derive(Serialize, Deserialize)]
pub struct Context {
    parts: Vec<Part>,
    names: definitions::Names,
    /// Statistics give the profile only when there are no events to compute it from.
    has_events: bool,
}

/// One file of the trace.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Part {
    kind: FileKind,
    /// 0 for the global files.
    stream: u32,
    /// Whose records come before the first process line.
    first_process: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum FileKind {
    Definitions,
    Markers,
    Events,
    Snapshots,
    Statistics,
}

impl FileKind {
    const ALL: [FileKind; 5] =
        [FileKind::Definitions, FileKind::Markers, FileKind::Events, FileKind::Snapshots, FileKind::Statistics];

    fn ending(self) -> &'static str {
        ["def", "marker", "events", "snaps", "stats"][self as usize]
    }

    /// Whether its records take their time and process from the lines before them.
    fn has_context_lines(self) -> bool {
        self >= FileKind::Events
    }
}
