//! Planning from the first lines: `#Paraver (DATE):END:RESOURCES:APPLICATIONS:TASKS(THREADS:NODE,…)…`.

use std::collections::BTreeMap;

use tracedrop_model::{Communicator, Definitions, NoticeKind, Notices, Place, UsefulTime};
use tracedrop_source::{Entry, FileSet, Lines, Storage};

use super::lanes::{Labels, Naming, key};
use super::meanings::{DERIVED_STATES, Meaning, STATES, layer, meaning};
use super::syntax::{Line, take_line};
use super::{Context, layers};
use crate::lane_names::tell_apart;
use crate::pcf::{Names, sibling};
use crate::text::lines_of;
use crate::{Error, Job, Plan, Result};

/// The header is only a hint, and one that lists more threads than this is not believed.
const MOST_THREADS: u64 = 1 << 20;
/// A lane's first state stands at its start, so a trace with none in this many records has none at all.
const RECORDS_SURVEYED: usize = 20_000;

pub fn is_header(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(&head[..head.len().min(256)]).to_ascii_lowercase();
    text.trim_start_matches('\u{feff}').trim_start().starts_with("#paraver (")
}

struct Header {
    date: String,
    end: u64,
    ticks_per_second: u64,
    /// For each task of each application: its number of threads, and its node from 1.
    applications: Vec<Vec<(u32, usize)>>,
}

fn parse(line: &str) -> Option<Header> {
    let (date, rest) = line.split_once('(')?.1.split_once("):")?;
    let (end, rest) = rest.split_once(':')?;
    let (end, unit) = end.split_once('_').unwrap_or((end, "us"));
    let ticks_per_second = match unit {
        "ns" => 1_000_000_000,
        "ms" => 1_000,
        _ => 1_000_000,
    };
    // The resources are the only list without colons.
    let lists = rest.split('(').skip(1).filter_map(|list| list.split(')').next()).filter(|list| list.contains(':'));
    let task =
        |text: &str| text.split_once(':').and_then(|(threads, node)| threads.parse().ok().zip(node.parse().ok()));
    let mut applications: Vec<Vec<(u32, usize)>> =
        lists.map(|list| list.split(',').filter_map(task).collect()).collect();
    if applications.iter().flatten().map(|&(threads, _)| u64::from(threads)).sum::<u64>() > MOST_THREADS {
        applications.clear();
    }
    Some(Header { date: date.to_owned(), end: end.trim().parse().ok()?, ticks_per_second, applications })
}

/// What the start of the file tells.
#[derive(Default)]
struct Survey {
    header: Option<Option<Header>>,
    communicators: BTreeMap<u32, Communicator>,
    has_states: bool,
    has_derived_states: bool,
    events_by_type: BTreeMap<u64, usize>,
}

impl Survey {
    fn of(file: &Entry, storage: &dyn Storage) -> Result<Survey> {
        let (mut survey, mut lines) = (Survey::default(), Lines::new(file.open(storage)?));
        let (mut numbers, mut records) = (Vec::new(), 0);
        while !survey.has_states
            && records < RECORDS_SURVEYED
            && let Some((_, slice)) = lines.next_completed_slice()?
        {
            for (mut line, _) in lines_of(slice).filter(|(line, _)| !line.is_empty()) {
                survey.header.get_or_insert_with(|| parse(&String::from_utf8_lossy(line)));
                survey.communicators.extend(line.strip_prefix(b"c:").and_then(communicator));
                survey.has_derived_states |= line.starts_with(DERIVED_STATES.as_bytes());
                records += usize::from(!line.starts_with(b"c:"));
                match take_line(&mut line, &mut numbers) {
                    Line::State { .. } => survey.has_states = true,
                    Line::Event { pairs, .. } => {
                        pairs.iter().for_each(|&[code, _]| *survey.events_by_type.entry(code).or_default() += 1)
                    }
                    _ => {}
                }
            }
        }
        Ok(survey)
    }
}

fn communicator(line: &[u8]) -> Option<(u32, Communicator)> {
    let mut fields = str::from_utf8(line).ok()?.split(':').skip(1).map(|field| field.parse().ok());
    let (id, size) = (fields.next()??, fields.next()??);
    Some((id, Communicator { name: format!("communicator {id}"), size }))
}

pub fn plan(file: &Entry, files: &FileSet, storage: &dyn Storage) -> Result<Plan> {
    let survey = Survey::of(file, storage)?;
    let Some(Some(header)) = survey.header else {
        return Err(Error::Damaged { path: file.name().to_owned(), fault: "its header gives no end time" });
    };
    let (pcf, mut notices) = (sibling(file, "pcf", files), Notices::default());
    notices.add_many(NoticeKind::MissingNames, pcf.is_none().into(), || Place(format!("the .pcf of {}", file.name())));
    let names = pcf.map(|pcf| Names::read(pcf, storage)).transpose()?.unwrap_or_default();
    let labels = sibling(file, "row", files).map(|row| Labels::read(row, storage)).transpose()?.unwrap_or_default();

    let shows_states = survey.has_states && !survey.has_derived_states;
    let mut definitions = Definitions {
        ticks_per_second: Some(header.ticks_per_second),
        useful_time: if shows_states { UsefulTime::OnlyComputation } else { UsefulTime::Calls },
        communicators: survey.communicators,
        about: vec![("Date".into(), header.date.clone())],
        ..Definitions::default()
    };
    let naming = define_lanes(&header, &labels, &mut definitions);
    definitions.layers.intern(tracedrop_model::Layer { name: STATES.into(), is_default: !survey.has_derived_states });
    let calls =
        survey.events_by_type.iter().filter(|&(&code, _)| matches!(meaning(code, &names), Meaning::Call { .. }));
    if survey.has_derived_states {
        definitions.layers.intern(tracedrop_model::Layer::calls());
    } else if let Some((&code, _)) = calls.max_by_key(|&(_, count)| count).filter(|_| !survey.has_states) {
        let most_telling = layers::tree_layer(code, &names).unwrap_or_else(|| layer(code, &names));
        definitions.layers.intern(tracedrop_model::Layer { is_default: true, ..most_telling });
    }
    let context = crate::Context::Paraver(Box::new(Context { names, naming, end: header.end }));
    Ok(Plan {
        definitions,
        context,
        jobs: vec![Job { files: vec![file.clone()], lanes: Vec::new(), part: 0 }],
        notices,
    })
}

fn define_lanes(Header { applications, .. }: &Header, labels: &Labels, definitions: &mut Definitions) -> Naming {
    let naming = Naming {
        has_several_applications: applications.len() > 1,
        has_one_task: applications.iter().flatten().count() == 1,
    };
    let mut thread_labels = labels.threads.iter();
    for (application, tasks) in (1..).zip(applications) {
        for (task, &(threads, node)) in (1..).zip(tasks) {
            let node = node.checked_sub(1).map(|at| labels.nodes.get(at).cloned().unwrap_or(format!("node {node}")));
            for thread in (1..=threads).map(|own| [application, task, own]) {
                let lane = naming.lane(thread, node.as_ref(), definitions);
                if let Some(label) = thread_labels.next().filter(|&label| *label != format!("THREAD {}", key(thread))) {
                    definitions.lanes[lane].name.clone_from(label);
                }
            }
        }
    }
    tell_apart(definitions);
    naming
}
