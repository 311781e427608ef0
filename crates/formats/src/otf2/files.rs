//! The files of an OTF2 archive: the anchor, `NAME.def`, and in `NAME/` two files for each location.

use tracedrop_model::{NoticeKind, Notices, Place};
use tracedrop_source::{Entry, FileSet, Storage};

use super::cursor::Cursor;
use super::definitions::{self, Records};
use super::ranks::Ranks;
use super::{Context, FORMAT, anchor, lanes};
use crate::{Error, Job, Plan, Result};

/// A header and the end marks, with no record between them.
const EMPTY_FILE_BYTES: u64 = 20;

/// An anchor whose first bytes are damaged is still known by its name and its sibling.
pub fn is_main(entry: &Entry, head: &[u8], files: &FileSet) -> bool {
    let has_sibling = || files.find(&format!("{}.def", entry.stem())).is_some();
    anchor::is_anchor(head) || entry.ending() == "otf2" && !head.is_empty() && has_sibling()
}

pub fn parts<'a>(anchor: &Entry, files: &'a FileSet) -> Vec<&'a Entry> {
    let stem = anchor.stem();
    let siblings = ["def", "marker"].into_iter().filter_map(|ending| files.find(&format!("{stem}.{ending}")));
    let is_of_location = |entry: &&Entry| ["evt", "def", "snap"].contains(&entry.ending().as_str());
    let is_loose =
        |entry: &&Entry| entry.folder() == anchor.folder() && entry.name().starts_with(|c: char| c.is_ascii_digit());
    let in_folder = files.under(&format!("{stem}/")).iter().filter(is_of_location);
    siblings
        .chain(in_folder)
        .chain(files.under(anchor.folder()).iter().filter(is_loose).filter(is_of_location))
        .collect()
}

pub fn explain_stray(entry: &Entry, head: &[u8]) -> Option<Error> {
    Cursor::after_magic(head).filter(|_| ["evt", "def"].contains(&entry.ending().as_str()))?;
    let missing = "its anchor file (such as traces.otf2)".to_owned();
    Some(Error::MissingPart { given: entry.name().to_owned(), format: FORMAT.label, missing })
}

pub fn plan(main: &Entry, files: &FileSet, storage: &dyn Storage) -> Result<Plan> {
    let anchor = anchor::read(main, storage)?;
    let (stem, name) = (main.stem(), &main.stem()[main.folder().len()..]);
    let missing = |missing| Error::MissingPart { given: main.name().to_owned(), format: FORMAT.label, missing };
    let global = files.find(&format!("{stem}.def")).ok_or_else(|| missing(format!("{name}.def")))?;

    let mut notices = Notices::default();
    let records = Records::read(global, anchor.definition_chunk_bytes, storage, &mut notices)?;
    let (mut definitions, mut names) = definitions::define(&records);
    definitions.about.splice(0..0, anchor.about);
    let locations = lanes::define(&records, &mut definitions);
    let ranks = Ranks::new(&records, &locations, &mut definitions);
    let Some(first) = locations.first() else {
        return Err(Error::Damaged { path: global.name().to_owned(), fault: "it defines no process or thread" });
    };

    // A browser's file dialogue cannot give a subfolder, so files chosen one by one lie beside the anchor.
    let has_folder = !files.under(&format!("{stem}/")).is_empty();
    let find = |id: u64, ending: &str| {
        let beside = || files.find(&format!("{}{id}.{ending}", main.folder())).filter(|_| !has_folder);
        files.find(&format!("{stem}/{id}.{ending}")).or_else(beside)
    };
    let has_records = |file: &&Entry| !file.codecs.is_empty() || file.stored_len != EMPTY_FILE_BYTES;
    let expects_local = locations.iter().any(|location| find(location.id, "def").filter(has_records).is_some());
    let (mut jobs, mut parts) = (vec![Job { files: vec![global.clone()], lanes: Vec::new(), part: 0 }], vec![None]);
    for location in &locations {
        let place = |ending| Place(format!("{name}/{}.{ending}", location.id));
        let (local, Some(events)) = (find(location.id, "def"), find(location.id, "evt")) else {
            notices.add(NoticeKind::MissingFile, || place("evt"));
            continue;
        };
        if local.is_none() && expects_local {
            notices.add(NoticeKind::MissingLocalDefinitions, || place("def"));
        }
        let files = local.filter(has_records).into_iter().chain([events]).cloned().collect();
        jobs.push(Job { files, lanes: vec![location.lane], part: parts.len() });
        parts.push(Some(location.lane));
    }
    if jobs.len() == 1 {
        return Err(missing(format!("{name}/{}.evt", first.id)));
    }
    names.strings = records.strings;
    let anchor::Anchor { event_chunk_bytes, definition_chunk_bytes, .. } = anchor;
    let context = Context { event_chunk_bytes, definition_chunk_bytes, parts, names, ranks };
    Ok(Plan { definitions, context: crate::Context::Otf2(Box::new(context)), jobs, notices })
}
