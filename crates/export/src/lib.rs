//! Writes a trace, or a part of it, in other tools' formats.
//!
//! A [`Part`] reads the store a block at a time and tells what happens on each [`Strand`] in order of time. One module
//! a [`Target`] spells that out, and whatever does not arrive is counted among the [`Losses`].

mod chrome;
mod files;
mod link_ids;
mod losses;
mod nanoseconds;
mod otf;
mod otf2;
mod out;
mod paje;
mod paraver;
mod part;
mod target;
mod teams;

pub use files::{Files, OneDownload};
pub use losses::{Loss, Losses};
pub use nanoseconds::Nanoseconds;
pub use part::{CallStep, Message, Moment, Operation, Part, Strand};
pub use target::Target;

/// It starts with [`OWN_CREATOR`](tracedrop_formats::writing::OWN_CREATOR).
const CREATOR: &str = concat!("tracedrop ", env!("CARGO_PKG_VERSION"));

/// Why nothing was written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Unavailable(#[from] tracedrop_analysis::Unavailable),
    #[error("The trace cannot be written: {0}.")]
    Output(#[from] std::io::Error),
    #[error("The trace cannot be written in this format: {0}.")]
    TooLarge(&'static str),
}

pub type Result<T> = std::result::Result<T, Error>;
