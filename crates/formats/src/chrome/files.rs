//! Which files are traces, and which of them are the ranks of one run.

use memchr::memmem;
use tracedrop_model::{Definitions, NoticeKind, Notices, Place};
use tracedrop_source::{Entry, FileSet, Storage};

use super::stream::Surroundings;
use crate::nesting::TICKS_PER_SECOND;
use crate::{Context, Job, Plan, Result};

/// How far into an object its events are looked for.
const SEARCHED_BYTES: u64 = 256 << 20;
/// PyTorch's profiler puts the name of the host before this.
const PYTORCH_ENDING: &str = ".pt.trace.json";

fn content(head: &[u8]) -> &[u8] {
    head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start()
}

pub fn is_trace(head: &[u8]) -> bool {
    match content(head) {
        [b'[', rest @ ..] => rest.trim_ascii_start().starts_with(b"{") && memmem::find(rest, b"\"ph\"").is_some(),
        [b'{', ..] => Surroundings::default().find_events(head).is_some(),
        _ => false,
    }
}

/// Whether it is an object in which the events come after more than a head's worth of other things.
pub fn has_events_further_in(file: &Entry, head: &[u8], storage: &dyn Storage) -> Result<bool> {
    if head.len() < Entry::HEAD_BYTES || !content(head).starts_with(b"{") {
        return Ok(false);
    }
    let (mut input, mut surroundings, mut slice) = (file.open(storage)?, Surroundings::default(), vec![0; 1 << 20]);
    for _ in 0..SEARCHED_BYTES >> 20 {
        let len = input.fill(&mut slice)?;
        if surroundings.find_events(&slice[..len]).is_some() {
            return Ok(surroundings.depth == 1);
        }
        // Either the object has ended, or the file has.
        if surroundings.depth == 0 || len < slice.len() {
            break;
        }
    }
    Ok(false)
}

/// What the files of one run have in common: their names but for the numbers.
fn family(file: &Entry) -> Option<String> {
    let name = file.plain_path()[file.folder().len()..].to_lowercase();
    let words: Vec<&str> = name.split(|c: char| c.is_ascii_digit()).filter(|word| !word.is_empty()).collect();
    match name.ends_with(PYTORCH_ENDING) {
        true => Some(PYTORCH_ENDING.into()),
        false => name.contains(|c: char| c.is_ascii_digit()).then(|| words.join("0")),
    }
}

pub fn other_ranks<'a>(main: &Entry, files: &'a FileSet) -> Vec<&'a Entry> {
    let Some(own) = family(main) else { return Vec::new() };
    let beside =
        files.under(main.folder()).iter().filter(|file| file.folder() == main.folder() && file.path != main.path);
    beside.filter(|file| family(file).as_ref() == Some(&own)).collect()
}

pub fn plan(main: &Entry, files: &FileSet, storage: &dyn Storage) -> Result<Plan> {
    let (mut ranks, mut notices) = (vec![(main.clone(), rank(&main.head(storage)?))], Notices::default());
    for other in other_ranks(main, files) {
        let (file, head) = other.clone().decompressed(storage)?;
        if is_trace(&head) || has_events_further_in(&file, &head, storage)? {
            ranks.push((file, rank(&head)));
        } else {
            notices.add(NoticeKind::DamagedFile, || Place(other.name().to_owned()));
        }
    }
    // A file and its compressed copy are one rank.
    ranks.sort_by(|(a, _), (b, _)| (a.plain_path(), a.path.len()).cmp(&(b.plain_path(), b.path.len())));
    ranks.dedup_by(|(a, _), (b, _)| a.plain_path() == b.plain_path());
    let numbers: Option<std::collections::BTreeSet<u32>> = ranks.iter().map(|&(_, rank)| rank).collect();
    let goes_by_rank = numbers.is_some_and(|numbers| numbers.len() == ranks.len());
    let label = |(file, rank): &(Entry, Option<u32>)| match rank.filter(|_| goes_by_rank) {
        Some(rank) => format!("rank {rank}"),
        None => {
            file.plain_path()[file.folder().len()..].trim_end_matches(PYTORCH_ENDING).trim_end_matches(".json").into()
        }
    };
    let labels = ranks.iter().map(|own| (ranks.len() > 1).then(|| label(own))).collect();
    let jobs =
        ranks.into_iter().enumerate().map(|(part, (file, _))| Job { files: vec![file], lanes: Vec::new(), part });
    Ok(Plan {
        definitions: Definitions {
            ticks_per_second: Some(TICKS_PER_SECOND),
            has_flows: true,
            ..Definitions::default()
        },
        context: Context::Chrome(super::Context { labels }),
        jobs: jobs.collect(),
        notices,
    })
}

/// The one that PyTorch gives, near the start of its `distributedInfo`.
fn rank(head: &[u8]) -> Option<u32> {
    let after = |text: &[u8], word: &str| Some(memmem::find(text, word.as_bytes())? + word.len());
    let info = &head[after(head, "\"distributedInfo\"")?..];
    let mut value = info[after(info, "\"rank\":")?..].trim_ascii_start();
    crate::digits::take_integer(&mut value)?.try_into().ok()
}
