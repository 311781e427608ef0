//! The one engine behind the page and the command line.
//!
//! [`Trace::plan`] reads a trace's definitions, [`Loader`]s turn its jobs into batches on any thread or worker, and
//! [`Trace::append`] stores them. Each question is then a [`Query`](queries::Query).

pub mod diagnosis;
pub mod gallery;
pub mod guide;
pub mod io;
pub mod link;
mod loader;
#[cfg(not(target_family = "wasm"))]
pub mod native;
mod packed;
mod packed_part;
pub mod pictures;
pub mod portion;
pub mod queries;
pub mod records;
pub mod replay;
pub mod saving;
mod trace;
pub mod view;

pub use loader::Loader;
pub use trace::{Trace, TraceInfo};
