//! Recognising a Paje file, and finding the unit of its times.

use rustc_hash::FxHashSet;
use tracedrop_model::{Definitions, Notices};
use tracedrop_source::{Entry, FileSet, Lines, Storage};

use super::layouts::{Field, Kind, Layouts, Parsed};
use super::words::Words;
use super::{Context, Tracer, numbers};
use crate::{Job, Plan, Result};

const TAIL_BYTES: u64 = 16 << 10;
/// Ticks are nanoseconds, unless times of this many times the greatest one seen would then overflow.
const HEADROOM: f64 = 4.0;

pub fn is_paje(entry: &Entry, head: &[u8], _: &FileSet) -> bool {
    let text = String::from_utf8_lossy(head);
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    match lines.find(|line| !line.is_empty() && !line.starts_with('#')) {
        Some(first) => {
            let declared = first.strip_prefix('%').and_then(|rest| rest.trim_start().strip_prefix("EventDef"));
            declared.is_some_and(|name| name.trim_start().starts_with("Paje"))
        }
        // Comments can fill the whole head.
        None => head.len() == Entry::HEAD_BYTES && [".paje", ".trace"].iter().any(|end| entry.name().contains(end)),
    }
}

pub fn plan(file: &Entry, _: &FileSet, storage: &dyn Storage) -> Result<Plan> {
    let mut survey = Survey::default();
    let mut lines = Lines::new(file.open(storage)?);
    while survey.greatest_time.is_none()
        && let Some((_, slice)) = lines.next_completed_slice()?
    {
        survey.look_at(slice);
    }
    if file.codecs.is_empty() && file.stored_len > TAIL_BYTES {
        let mut tail = Lines::new(file.open_at(storage, file.stored_len - TAIL_BYTES)?);
        let slice = tail.next_slice()?.map_or(&[][..], |(_, slice)| slice);
        survey.look_at(slice.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default());
    }

    let defines = |types: &[&str]| types.iter().all(|&name| survey.container_types.contains(name));
    let (tracer, unit, unit_decimals) = match () {
        _ if defines(&["MPI Program", "Memory Node"]) => (Tracer::StarPu, "milliseconds, as StarPU writes", 3),
        _ if defines(&["CT_Program", "CT_Process", "CT_Thread"]) => {
            (Tracer::EzTrace, "milliseconds, as EZTrace writes", 3)
        }
        _ => (Tracer::Other, "taken to be seconds", 0),
    };
    let fitting = (i64::MAX as f64 / HEADROOM / survey.greatest_time.unwrap_or(0.0)).log10();
    let decimals = (fitting as i32).clamp(0, 9 - unit_decimals);
    let definitions = Definitions {
        ticks_per_second: Some(10u64.pow((decimals + unit_decimals) as u32)),
        about: vec![("Time unit".into(), unit.into())],
        ..Definitions::default()
    };
    let jobs = vec![Job { files: vec![file.clone()], lanes: Vec::new(), part: 0 }];
    let context = crate::Context::Paje(Context { tracer, decimals });
    Ok(Plan { definitions, context, jobs, notices: Notices::default() })
}

/// What the two ends of a file tell.
#[derive(Default)]
struct Survey {
    layouts: Layouts,
    /// Their names and aliases.
    container_types: FxHashSet<String>,
    greatest_time: Option<f64>,
}

impl Survey {
    fn look_at(&mut self, text: &[u8]) {
        let mut words = Words::new(text);
        while words.next_line() {
            let Parsed::Line(line) = self.layouts.parse(&words) else { continue };
            if line.layout.kind == Kind::DefineContainerType {
                let names = [Field::Name, Field::Alias].into_iter().filter_map(|field| line.get(field));
                self.container_types.extend(names.map(|name| name.text().into_owned()));
            }
            let time = line.get(Field::Time).and_then(|time| numbers::float(time.bytes())).map(f64::abs);
            // A time that no clock could hold is damage, and must not coarsen the ticks.
            if let Some(time) = time.filter(|&time| time < i64::MAX as f64) {
                self.greatest_time = Some(time.max(self.greatest_time.unwrap_or(0.0)));
            }
        }
    }
}
