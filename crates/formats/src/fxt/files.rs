//! The files of a run, one for each rank, and the plan for reading them.

use tracedrop_model::{Colouring, Definitions, Lane, NoticeKind, Notices, Place, Region};
use tracedrop_source::{Entry, FileSet, Storage};

use super::container::{self, EventBlock};
use super::survey::Survey;
use super::{Context, Part, clock};
use crate::lane_names::tell_apart;
use crate::starpu::states::STATES;
use crate::{Job, Plan, Result};

/// What comes before the number at the end of the path, and that number.
fn split_number(entry: &Entry) -> Option<(&str, u64)> {
    let (stem, number) = entry.plain_path().rsplit_once('_')?;
    Some((stem, number.parse().ok()?))
}

/// The other files whose names differ only in their number. Of two with one number, the plain one counts.
pub fn siblings<'a>(main: &Entry, files: &'a FileSet) -> Vec<&'a Entry> {
    let Some((stem, _)) = split_number(main) else { return Vec::new() };
    let is_sibling = |entry: &&Entry| entry.path != main.path && split_number(entry).is_some_and(|own| own.0 == stem);
    files.under(stem).iter().filter(is_sibling).collect()
}

struct Surveyed {
    file: Entry,
    block: EventBlock,
    survey: Survey,
}

pub fn plan(main: &Entry, files: &FileSet, storage: &dyn Storage) -> Result<Plan> {
    let mut others = siblings(main, files);
    others.retain(|other| split_number(other) != split_number(main));
    others.dedup_by_key(|other| split_number(other).map(|(_, number)| number));
    let survey = |file: Entry, head: &[u8]| -> Result<Surveyed> {
        let block = EventBlock::find(&file, head, storage)?;
        Ok(Surveyed { survey: Survey::of(&file, block, !others.is_empty(), storage)?, file, block })
    };
    let (head, mut notices) = (main.head(storage)?, Notices::default());
    let mut ranks = vec![survey(main.clone(), &head)?];
    for &other in &others {
        let (file, head) = other.clone().decompressed(storage)?;
        match container::is_fxt(&head).then(|| survey(file, &head)) {
            Some(Ok(surveyed)) => ranks.push(surveyed),
            Some(Err(error @ crate::Error::Source(_))) => return Err(error),
            _ => notices.add(NoticeKind::DamagedFile, || Place(other.name().to_owned())),
        }
    }
    ranks.sort_by_key(|rank| split_number(&rank.file).map(|(_, number)| number));
    check_barriers(&ranks, &mut notices);

    let mut definitions = definitions(&ranks, &head);
    let corrections = clock::corrections(&ranks.iter().map(|rank| &rank.survey).collect::<Vec<_>>());
    let (mut parts, mut jobs, is_alone) = (Vec::new(), Vec::new(), ranks.len() == 1);
    for (Surveyed { file, block, survey }, correction) in ranks.into_iter().zip(corrections) {
        let number = split_number(&file).map_or(0, |(_, number)| number);
        let rank = survey.rank.unwrap_or(number);
        let name = if is_alone { "scheduler".to_owned() } else { format!("rank {rank}") };
        let path = Vec::from_iter((!is_alone).then(|| name.clone()));
        let lane = Lane { key: number.to_string(), name, path, ..Lane::default() };
        let main_lane = survey.is_of_starpu.then(|| definitions.lanes.intern(lane));
        let (generation, first_worker_kind) = (survey.generation(), survey.first_worker_kind());
        jobs.push(Job { files: vec![file], lanes: Vec::new(), part: parts.len() });
        parts.push(Part { block, generation, first_worker_kind, correction, rank, main_lane });
    }
    tell_apart(&mut definitions);
    Ok(Plan { definitions, context: crate::Context::Fxt(Context { parts }), jobs, notices })
}

fn check_barriers(ranks: &[Surveyed], notices: &mut Notices) {
    let run_key = |rank: &Surveyed| Some(rank.survey.barriers.first()?.run_key);
    let first_key = ranks.iter().find_map(run_key);
    for rank in ranks.iter().filter(|rank| ranks.len() > 1 && rank.survey.is_of_starpu) {
        let place = || Place(rank.file.name().to_owned());
        match run_key(rank) {
            None => notices.add(NoticeKind::UnalignedClock, place),
            key if key != first_key => notices.add(NoticeKind::MixedRuns, place),
            _ => {}
        }
    }
}

fn definitions(ranks: &[Surveyed], head: &[u8]) -> Definitions {
    let version = ranks.iter().find(|rank| rank.survey.is_of_starpu).map(|rank| rank.survey.generation().label());
    let creator = version.map(|version| ("Creator".to_owned(), format!("StarPU, {version} layout")));
    let host = container::host(head).map(|host| ("Host".to_owned(), host));
    let mut definitions = Definitions {
        ticks_per_second: Some(1_000_000_000),
        has_only_counts: version.is_none(),
        about: creator.into_iter().chain(host).collect(),
        ..Definitions::default()
    };
    // They come first, so that a state's number is that of its region.
    for &(name, category) in STATES {
        let (name, group) = (name.to_owned(), "StarPU".to_owned());
        definitions.regions.intern(Region { name, group, category, source: None, colouring: Colouring::ByCategory });
    }
    definitions
}
