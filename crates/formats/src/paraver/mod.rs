//! Paraver: a `.prv` of states, events and messages, named by a `.pcf` and a `.row`, as Extrae, Dimemas and ovni write.

mod events;
mod header;
mod lanes;
mod layers;
pub(crate) mod meanings;
mod records;
mod shortcut;
mod syntax;

use serde::{Deserialize, Serialize};

pub(crate) use events::read_events;
pub(crate) use records::read_records;

use crate::Format;
use crate::pcf::{self, Names};

pub(crate) const FORMAT: Format = Format {
    key: "paraver",
    label: "Paraver",
    main_endings: &["prv"],
    is_main: |_, head, _| header::is_header(head),
    parts: |main, files| ["pcf", "row"].into_iter().filter_map(|ending| pcf::sibling(main, ending, files)).collect(),
    explain_stray: pcf::explain_stray,
    plan: header::plan,
};

#[derive(Serialize, Deserialize)]
pub struct Context {
    names: Names,
    naming: lanes::Naming,
    /// The time at which the header says that the trace ends.
    end: u64,
}
