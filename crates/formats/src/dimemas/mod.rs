//! Dimemas: `.trf` and `.dim`, which list each thread's bursts and messages but no times. A replay gives them times.

mod definitions;
mod records;
mod rewrite;
mod script;
mod selection;
mod syntax;
mod timeline;
mod translate;

use serde::{Deserialize, Serialize};
use tracedrop_model::{Definitions, NoticeKind, Notices, Place};
use tracedrop_source::{Entry, FileSet, Storage};

pub(crate) use records::read_records;
pub use rewrite::{Rewrite, Rewriter};
pub use script::Script;
pub use selection::Phases;

use crate::pcf::{Names, sibling};
use crate::{Format, Job, Plan, Result};

pub(crate) const FORMAT: Format = Format {
    key: "dimemas",
    label: "Dimemas",
    main_endings: &["trf", "dim"],
    is_main: |_, head, _| dialect(head).is_some(),
    parts: |main, files| pcf(main, files).into_iter().collect(),
    explain_stray: |_, _| None,
    plan,
};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Dialect {
    Trf,
    Dim,
}

#[derive(Serialize, Deserialize)]
pub struct Context {
    dialect: Dialect,
    names: Names,
}

fn dialect(head: &[u8]) -> Option<Dialect> {
    let text = String::from_utf8_lossy(head);
    match text.trim_start_matches('\u{feff}').trim_start() {
        text if text.starts_with("#DIMEMAS:") => Some(Dialect::Dim),
        text => (text.starts_with("SDDFA") && text.contains("\"CPU burst\"")).then_some(Dialect::Trf),
    }
}

/// That of the same name, or else the only one beside the trace.
fn pcf<'a>(main: &Entry, files: &'a FileSet) -> Option<&'a Entry> {
    let mut beside =
        files.under(main.folder()).iter().filter(|own| own.folder() == main.folder() && own.ending() == "pcf");
    sibling(main, "pcf", files).or_else(|| beside.next().filter(|_| beside.next().is_none()))
}

fn plan(file: &Entry, files: &FileSet, storage: &dyn Storage) -> Result<Plan> {
    let (dialect, pcf) = (dialect(&file.head(storage)?).unwrap_or(Dialect::Trf), pcf(file, files));
    let names = pcf.map(|pcf| Names::read(pcf, storage)).transpose()?.unwrap_or_default();
    let (mut notices, lacks_names) = (Notices::default(), pcf.is_none() && dialect == Dialect::Dim);
    notices.add_many(NoticeKind::MissingNames, lacks_names.into(), || Place(format!("the .pcf of {}", file.name())));
    Ok(Plan {
        definitions: Definitions::default(),
        context: crate::Context::Dimemas(Box::new(Context { dialect, names })),
        jobs: vec![Job { files: vec![file.clone()], lanes: Vec::new(), part: 0 }],
        notices,
    })
}
