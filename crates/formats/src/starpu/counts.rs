//! `number_events.data`: a line for each event code, with how often it occurs.

use std::ops::ControlFlow;

use tracedrop_model::{Definitions, NoticeKind, Notices, Place, Sink};
use tracedrop_source::{Entry, FileSet, Lines, Storage};

use super::codes::{self, task};
use crate::plan::{Reading, notice_for};
use crate::{Bookmark, Context, Fields, Format, Header, Job, Plan, Record, Result, Value};

pub(crate) const FORMAT: Format = Format {
    key: "starpu-counts",
    label: "StarPU event counts",
    main_endings: &[],
    is_main: is_counts,
    parts: |_, _| Vec::new(),
    explain_stray: |_, _| None,
    plan,
};

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

fn parse(line: &str) -> Option<(u32, u64)> {
    let (code, count) = line.trim().split_once([' ', '\t'])?;
    Some((u32::from_str_radix(code.strip_prefix("0x")?, 16).ok()?, count.trim_start().parse().ok()?))
}

/// Most lines must be counts, so that one damaged line does not hide the file.
fn is_counts(_: &Entry, head: &[u8], _: &FileSet) -> bool {
    let text = String::from_utf8_lossy(head);
    let lines: Vec<_> =
        text.trim_start_matches('\u{feff}').lines().filter(|line| is_content(line)).map(parse).collect();
    let counts = || lines.iter().flatten();
    2 * counts().count() > lines.len() && counts().any(|(code, _)| codes::ALL.contains(code))
}

fn plan(file: &Entry, _: &FileSet, _: &dyn Storage) -> Result<Plan> {
    Ok(Plan {
        definitions: Definitions { has_only_counts: true, ..Definitions::default() },
        context: Context::StarPuCounts,
        jobs: vec![Job { files: vec![file.clone()], lanes: Vec::new(), part: 0 }],
        notices: Notices::default(),
    })
}

struct Count {
    name: String,
    code: u32,
    count: u64,
}

fn read(file: &Entry, storage: &dyn Storage, mut notice: impl FnMut(NoticeKind, Place)) -> Result<Vec<Count>> {
    let (mut lines, mut counts, mut number) = (Lines::new(file.open(storage)?), Vec::new(), 0);
    while let Some((_, slice)) = lines.next_completed_slice()? {
        for line in String::from_utf8_lossy(slice).lines() {
            number += 1;
            match parse(line) {
                Some((code, count)) => counts.push(Count { name: codes::name(code).into(), code, count }),
                None if is_content(line) => notice(NoticeKind::BadRecord, Place::line(file.name(), number)),
                None => {}
            }
        }
    }
    notice_for(lines.input.ending()).into_iter().for_each(|kind| notice(kind, Place::line(file.name(), number)));
    if counts.iter().any(|own| own.code == task::USER_DEFINED_END) {
        let starts = counts.iter_mut().filter(|own| own.code == task::CODELET_DATA_HANDLE_NUMA_ACCESS);
        starts.for_each(|own| own.name = codes::USER_DEFINED_START.into());
    }
    Ok(counts)
}

pub(crate) async fn read_events(job: &Job, storage: &dyn Storage, sink: &mut impl Sink) -> Result<()> {
    let counts = read(&job.files[0], storage, |kind, place| sink.notice(kind, || place))?;
    counts.iter().for_each(|own| sink.count_records(&own.name, own.count));
    sink.advance(job.stored_bytes()).await;
    Ok(())
}

/// A bookmark's offset counts records here.
pub(crate) fn read_records(Reading { job, from, storage, visitor, .. }: Reading) -> Result<ControlFlow<()>> {
    let (file, counts) = (job.files[0].name(), read(&job.files[0], storage, |_, _| {})?);
    Ok(counts.iter().zip(1..).skip(from.offset as usize).try_for_each(|(Count { name, code, count }, offset)| {
        let header = Header { kind: name, lane: None, time: None };
        if !visitor.wants(&header) {
            return ControlFlow::Continue(());
        }
        let fields =
            vec![("code".into(), Value::Text(format!("{code:#x}"))), ("count".into(), Value::Unsigned(*count))];
        visitor.take(Record { header, file, fields: Fields(fields) }, Bookmark { offset, ..from })
    }))
}
