//! Getting a trace into the page, and what shows until it is there.

mod files;
mod gallery;
mod part;
mod progress;
mod welcome;

pub use files::{Input, NamedFile, Source, chosen_files, listen_for_drops};
pub use part::LoadPart;
pub use progress::{Progress, ProgressBar};
pub use welcome::{Choice, FileInputs, OpenButtons, Welcome};
