//! Paje: one text file that declares the layouts of its own lines, as SimGrid, StarPU, EZTrace 1, GTG and poti write it.

mod containers;
mod dictionary;
mod events;
mod file;
mod layouts;
mod links;
pub(crate) mod numbers;
mod records;
mod shortcut;
mod types;
mod words;

use serde::{Deserialize, Serialize};

pub(crate) use events::read_events;
pub(crate) use records::read_records;

use crate::Format;

pub(crate) const FORMAT: Format = Format {
    key: "paje",
    label: "Paje",
    main_endings: &["paje", "trace"],
    is_main: file::is_paje,
    parts: |_, _| Vec::new(),
    explain_stray: |_, _| None,
    plan: file::plan,
};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Context {
    tracer: Tracer,
    /// How many decimal places of a time make whole ticks.
    decimals: i32,
}

/// The writers that need more than the format says.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Tracer {
    StarPu,
    EzTrace,
    Other,
}
