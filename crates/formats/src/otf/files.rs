//! The files of an OTF trace: recognising the master, and finding the streams that it lists.

use tracedrop_model::{NoticeKind, Notices, Place};
use tracedrop_source::{Codec, Entry, FileSet, Lines, Storage};

use super::definitions::{self, Stream};
use super::{Context, FORMAT, FileKind, Part};
use crate::{Error, Job, Plan, Result};

/// Files that tools leave beside a trace. They lead to it, but are not read.
const BY_PRODUCTS: [&str; 2] = [".thumb", ".prof.txt"];

pub fn is_master(entry: &Entry, head: &[u8], files: &FileSet) -> bool {
    let text = String::from_utf8_lossy(head);
    let first = text.trim_start_matches('\u{feff}').trim_start().lines().next().unwrap_or_default();
    let has = |stream, kind| find(files, entry.stem(), stream, kind).is_some();
    if entry.ending() == "otf" {
        let is_packed = first.starts_with('i') && first.matches(':').count() == 2;
        return parse_stream(first).is_some() || is_packed || !head.is_empty() && has(0, FileKind::Definitions);
    }
    // A line such as `12:30` can open any text file, and Vampir's preview `NAME.thumb` opens with one.
    parse_stream(first).is_some_and(|stream| has(stream.id, FileKind::Events) && has(0, FileKind::Definitions))
        && entry.ending() != "thumb"
        && files.find(&format!("{}.otf", entry.stem())).is_none()
}

pub fn parts<'a>(master: &Entry, files: &'a FileSet) -> Vec<&'a Entry> {
    let stem = master.stem();
    let siblings = files.under(&format!("{stem}.")).iter();
    let is_by_product = |entry: &Entry| BY_PRODUCTS.contains(&&entry.plain_path()[stem.len()..]);
    siblings.filter(|entry| is_by_product(entry) || split_part(entry).is_some_and(|(own, _)| own == stem)).collect()
}

pub fn explain_stray(entry: &Entry, _head: &[u8]) -> Option<Error> {
    let name_of = |stem: &str| stem[entry.folder().len()..].to_owned();
    if entry.ending() == "uctl" {
        let reason = format!("this VampirTrace run was never unified; run `vtunify {}` first", name_of(entry.stem()));
        return Some(Error::Unsupported { path: entry.name().to_owned(), reason });
    }
    let missing = format!("{}.otf", name_of(split_part(entry)?.0));
    Some(Error::MissingPart { given: entry.name().to_owned(), format: FORMAT.label, missing })
}

pub fn plan(master: &Entry, files: &FileSet, storage: &dyn Storage) -> Result<Plan> {
    let stem = master.stem();
    let name = |stream: u32, kind: FileKind| format!("{}.{stream:x}.{}", &stem[master.folder().len()..], kind.ending());
    let missing = |missing| Error::MissingPart { given: master.name().to_owned(), format: FORMAT.label, missing };
    let mut notices = Notices::default();
    let streams = read_master(master, storage, &mut notices)?;
    find(files, stem, 0, FileKind::Definitions).ok_or_else(|| missing(name(0, FileKind::Definitions)))?;

    let global = Stream { id: 0, processes: Vec::new() };
    let mut found = Vec::new();
    for kind in FileKind::ALL {
        for stream in std::iter::once(&global).chain(&streams) {
            let part = Part { kind, stream: stream.id, first_process: stream.processes.first().copied().unwrap_or(0) };
            found.extend(find(files, stem, stream.id, kind).map(|entry| (part, stream, entry)));
        }
    }
    let has = |kind| found.iter().any(|(part, ..)| part.kind == kind);
    let has_events = has(FileKind::Events);
    let needed = if has_events || !has(FileKind::Statistics) { FileKind::Events } else { FileKind::Statistics };
    for stream in streams.iter().filter(|stream| find(files, stem, stream.id, needed).is_none()) {
        if !has(needed) {
            return Err(missing(name(stream.id, needed)));
        }
        notices.add(NoticeKind::MissingFile, || Place(name(stream.id, needed)));
    }

    let defining = found.iter().filter(|(part, ..)| !part.kind.has_context_lines());
    let (definitions, names) = definitions::read(defining.map(|(part, _, entry)| (*part, entry)), &streams, storage)?;
    // Files of unlisted streams can be left from a larger run, but then their processes are not defined.
    let listed = streams.iter().map(|stream| stream.processes.len()).sum::<usize>();
    let count_files =
        |kind| parts(master, files).iter().filter(|entry| split_part(entry).is_some_and(|part| part.1 == kind)).count();
    if listed < definitions.lanes.len() && count_files(needed) > streams.len() {
        notices.add(NoticeKind::CutShort, || Place(master.name().to_owned()));
    }
    let jobs = found.iter().enumerate().map(|(index, (part, stream, entry))| {
        let processes = stream.processes.iter().filter(|_| part.kind.has_context_lines());
        Job { files: vec![entry.clone()], lanes: processes.filter_map(|&id| names.lane(id)).collect(), part: index }
    });
    let jobs = jobs.collect();
    let context = Context { parts: found.iter().map(|(part, ..)| *part).collect(), names, has_events };
    Ok(Plan { definitions, context: crate::Context::Otf(Box::new(context)), jobs, notices })
}

fn read_master(master: &Entry, storage: &dyn Storage, notices: &mut Notices) -> Result<Vec<Stream>> {
    let mut lines = Lines::new(master.open(storage)?);
    let mut text = Vec::new();
    while let Some((_, slice)) = lines.next_slice()? {
        text.extend_from_slice(slice);
    }
    text.extend_from_slice(lines.unterminated_line());
    let mut streams = Vec::new();
    for (line, number) in String::from_utf8_lossy(&text).lines().zip(1..).filter(|(line, _)| line.contains(':')) {
        if line.starts_with('i') {
            let reason = "its streams are packed by IOFSL; record the run without I/O forwarding".into();
            return Err(Error::Unsupported { path: master.name().to_owned(), reason });
        }
        match parse_stream(line) {
            Some(stream) => streams.push(stream),
            None => notices.add(NoticeKind::BadRecord, || Place::line(master.name(), number)),
        }
    }
    streams.retain(|stream| stream.id != 0);
    streams.sort_by_key(|stream| stream.id);
    streams.dedup_by_key(|stream| stream.id);
    if streams.is_empty() {
        return Err(Error::Damaged { path: master.name().to_owned(), fault: "it lists no stream of events" });
    }
    Ok(streams)
}

fn parse_stream(line: &str) -> Option<Stream> {
    let hex = |text: &str| u32::from_str_radix(text.trim(), 16).ok();
    let (id, processes) = line.split_once(':')?;
    let processes = processes.split(',').filter(|process| !process.trim().is_empty());
    Some(Stream { id: hex(id)?, processes: processes.map(hex).collect::<Option<_>>()? })
}

/// The plain file wins over the compressed one.
fn find(files: &FileSet, stem: &str, stream: u32, kind: FileKind) -> Option<Entry> {
    let path = format!("{stem}.{stream:x}.{}", kind.ending());
    let compressed = || Some(files.find(&format!("{path}.z"))?.clone().decoded_by(Codec::OpenEndedZlib));
    files.find(&path).cloned().or_else(compressed)
}

/// The stem and the kind of a path of the form `STEM.STREAM.KIND` or `STEM.STREAM.KIND.z`.
fn split_part(entry: &Entry) -> Option<(&str, FileKind)> {
    let path = if entry.ending() == "z" { entry.stem() } else { entry.plain_path() };
    let (rest, ending) = path.rsplit_once('.')?;
    let (stem, stream) = rest.rsplit_once('.')?;
    let kind = FileKind::ALL.into_iter().find(|kind| kind.ending().eq_ignore_ascii_case(ending))?;
    u32::from_str_radix(stream, 16).is_ok().then_some((stem, kind))
}
