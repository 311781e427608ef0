//! StarPU's raw traces: FxT's binary event log, one file for each MPI rank, with the meaning that StarPU gives it.

mod clock;
mod container;
mod data;
mod events;
mod files;
mod jobs;
mod layouts;
mod messages;
mod process;
mod records;
mod survey;
mod threads;

use serde::{Deserialize, Serialize};
use tracedrop_model::LaneId;

pub(crate) use events::read_events;
pub(crate) use records::read_records;

use crate::Format;

pub(crate) const FORMAT: Format = Format {
    key: "fxt",
    label: "StarPU FxT",
    main_endings: &[],
    is_main: |_, head, _| container::is_fxt(head),
    parts: files::siblings,
    explain_stray: |_, _| None,
    plan: files::plan,
};

#[derive(Serialize, Deserialize)]
pub struct Context {
    parts: Vec<Part>,
}

/// One file.
#[derive(Serialize, Deserialize)]
struct Part {
    block: container::EventBlock,
    generation: layouts::Generation,
    /// StarPU once numbered the kinds of worker from 0x101, and now does from 0x100.
    first_worker_kind: u64,
    correction: clock::Correction,
    rank: u64,
    /// None in a file of another program than StarPU.
    main_lane: Option<LaneId>,
}
