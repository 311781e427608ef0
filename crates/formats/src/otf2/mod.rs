//! OTF2: binary records in chunks, one file for each location, as Score-P, EZTrace 2, APEX, TAU and lo2s write it.

mod anchor;
mod chunks;
pub(crate) mod codes;
mod cursor;
mod decode;
mod definitions;
mod events;
mod files;
mod lanes;
pub(crate) mod layouts;
mod local;
mod ranks;
mod records;

use serde::{Deserialize, Serialize};
use tracedrop_model::LaneId;

pub(crate) use events::read_events;
pub(crate) use records::read_records;

use crate::Format;

pub(crate) const FORMAT: Format = Format {
    key: "otf2",
    label: "OTF2",
    main_endings: &["otf2"],
    is_main: files::is_main,
    parts: files::parts,
    explain_stray: files::explain_stray,
    plan: files::plan,
};

#[derive(Serialize, Deserialize)]
pub struct Context {
    event_chunk_bytes: usize,
    definition_chunk_bytes: usize,
    /// The lane of each job; none for that of the global definitions. A location's job has its local definitions, if
    /// any, and then its events.
    parts: Vec<Option<LaneId>>,
    names: definitions::Names,
    ranks: ranks::Ranks,
}
