//! Darshan 3 logs: counters for each file and I/O interface, heat maps, and with DXT every read and write.

mod counters;
mod events;
mod header;
mod layouts;
mod modules;
mod records;
mod region;
mod segments;

pub(crate) use events::read_events;
pub use header::Context;
pub(crate) use records::read_records;

use crate::Format;

pub(crate) const FORMAT: Format = Format {
    key: "darshan",
    label: "Darshan",
    main_endings: &["darshan"],
    is_main: |_, head, _| header::byte_order(head).is_some(),
    parts: |_, _| Vec::new(),
    explain_stray: |_, _| None,
    plan: header::plan,
};
