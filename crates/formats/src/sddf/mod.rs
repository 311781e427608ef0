//! Pablo's Self-Defining Data Format, as text or binary. Descriptors in the file declare its records, whose meaning
//! comes from their names and those of their fields.

mod binary;
mod dialects;
mod events;
mod file_operations;
mod packets;
mod records;
mod text;
mod unverified;

use tracedrop_model::{Definitions, Notices};
use tracedrop_source::{Entry, FileSet, Storage};

pub(crate) use events::read_events;
pub(crate) use records::read_records;

use self::packets::{Item, Packets};
use crate::nesting::TICKS_PER_SECOND;
use crate::{Context, Format, Job, Plan, Result};

pub(crate) const FORMAT: Format = Format {
    key: "sddf",
    label: "SDDF",
    main_endings: &["sddf"],
    is_main: |_, head, _| head.starts_with(binary::MAGIC) || text::is_start(head),
    parts: other_processors,
    explain_stray: |_, _| None,
    plan,
};

/// `run.nd` of `run.nd0003`.
fn run_prefix(file: &Entry) -> Option<&str> {
    let path = file.plain_path();
    let prefix = path.trim_end_matches(|c: char| c.is_ascii_digit());
    (prefix.len() < path.len() && prefix.ends_with(".nd")).then_some(prefix)
}

fn other_processors<'a>(main: &Entry, files: &'a FileSet) -> Vec<&'a Entry> {
    let Some(prefix) = run_prefix(main) else { return Vec::new() };
    files.under(prefix).iter().filter(|own| own.path != main.path && run_prefix(own) == Some(prefix)).collect()
}

/// A seek from a file's end depends on what all processors wrote before, so all files are one job.
fn plan(main: &Entry, files: &FileSet, storage: &dyn Storage) -> Result<Plan> {
    let others = other_processors(main, files).into_iter().map(|own| Ok(own.clone().decompressed(storage)?.0));
    let files = [Ok(main.clone())].into_iter().chain(others).collect::<Result<_>>()?;
    let about = match Packets::open(main, storage)?.next()? {
        Some(Item::Attributes(attributes)) => attributes,
        _ => Vec::new(),
    };
    Ok(Plan {
        definitions: Definitions { ticks_per_second: Some(TICKS_PER_SECOND), about, ..Definitions::default() },
        context: Context::Sddf,
        jobs: vec![Job { files, lanes: Vec::new(), part: 0 }],
        notices: Notices::default(),
    })
}
