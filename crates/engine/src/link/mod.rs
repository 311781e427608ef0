//! A view as the fragment of an address. `docs/links.md` lists the keys, which every later release must understand.
//!
//! Lanes and functions go by name, since their ids can differ from one load to the next. So only a trace can write or
//! read the view itself, with [`FragmentOf`] and [`ViewOf`]; a [`Link`] is the rest, which the page needs beforehand.

mod fields;
mod reading;
mod writing;

pub use reading::{Followed, ViewOf};
pub use writing::FragmentOf;

use self::fields::Fields;
use crate::TraceInfo;
use crate::guide::{Guide, Note, Step};
use crate::view::View;

/// Each takes workers of its own.
const MOST_COMPARED: usize = 8;
/// Those of a machine, in the order of its settings.
const SETTING_KEYS: [&str; 5] = ["latency", "bandwidth", "eager-limit", "cpu-speed", "cores"];
/// Begins the keys of a what-if that is set up but not shown.
const DRAFT: &str = "if-";
/// Between the names in the path of a group of lanes.
const PATH_SEPARATOR: &str = "\n";

/// Each is written as `KEY=1` when it is on.
fn switches(view: &mut View) -> [(&'static str, &mut bool); 6] {
    let overlays = &mut view.overlays;
    [
        ("no-messages", &mut overlays.hides_messages),
        ("no-marks", &mut overlays.hides_marks),
        ("no-own-colours", &mut overlays.colours_by_category),
        ("no-outliers", &mut overlays.tasks.hides_outliers),
        ("waits", &mut overlays.shows_waits),
        ("critical-path", &mut overlays.tasks.shows_critical_path),
    ]
}

/// A trace that has no address, so that whoever follows the link has to drop it.
#[derive(Clone, Debug, PartialEq)]
pub struct LocalFile {
    pub path: String,
    /// Tells traces apart, whatever their names, and whether or not they are packed.
    pub events: Option<u64>,
}

impl LocalFile {
    pub fn of(info: &TraceInfo) -> LocalFile {
        LocalFile { path: info.path.clone(), events: Some(info.catalog.events) }
    }

    pub fn is(&self, info: &TraceInfo) -> bool {
        self.events.is_none_or(|events| events == info.catalog.events)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    /// What [`FragmentOf`] gives and [`ViewOf`] takes.
    pub view: String,
    pub file: Option<LocalFile>,
    /// The addresses of the runs beside the main one.
    pub compared: Vec<String>,
    pub compared_files: Vec<String>,
    /// Notes and a tour in place of the trace's own.
    pub guide: Option<Guide>,
    /// The step of the tour that is open, from 0.
    pub step: Option<usize>,
    /// Whether to take the view from that step.
    pub starts_tour: bool,
}

impl Link {
    /// A fragment without a version is no link, but a place in the page.
    pub fn parse(fragment: &str) -> Result<Option<Link>, String> {
        let fields = Fields::parse(fragment);
        fields.check_version()?;
        let note = |text: &str| {
            let (at_s, text) = text.split_once(' ')?;
            Some(Note { at_s: at_s.parse().ok().filter(|at_s: &f64| at_s.is_finite())?, text: text.into() })
        };
        let step = |(text, view): (&str, &str)| Step { text: text.into(), view: view.into() };
        let guide = || Guide {
            notes: fields.all("note").filter_map(note).collect(),
            tour: fields.all("say").zip(fields.all("show")).map(step).collect(),
            ..Guide::default()
        };
        let texts = |key| fields.all(key).take(MOST_COMPARED).map(str::to_owned).collect();
        let number = |key| fields.parsed::<usize>(key)?.checked_sub(1);
        Ok(fields.get("v").map(|_| Link {
            view: fragment.trim_start_matches('#').to_owned(),
            file: fields.text("file").map(|path| LocalFile { path, events: fields.parsed("events") }),
            compared: texts("with"),
            compared_files: texts("with-file"),
            guide: ["guide", "note", "say"].iter().any(|key| fields.get(key).is_some()).then(guide),
            step: number("tour").or(number("step")),
            starts_tour: number("tour").is_some(),
        }))
    }

    pub fn fragment(&self) -> String {
        let mut fields = if self.view.is_empty() { Fields::new() } else { Fields::parse(&self.view) };
        fields.put("file", self.file.iter().map(|file| &file.path));
        fields.put("events", self.file.as_ref().and_then(|file| file.events));
        fields.put("with", &self.compared);
        fields.put("with-file", &self.compared_files);
        fields.put(if self.starts_tour { "tour" } else { "step" }, self.step.map(|step| step + 1));
        if let Some(Guide { notes, tour, .. }) = &self.guide {
            fields.put("guide", (notes.is_empty() && tour.is_empty()).then_some("none"));
            fields.put("note", notes.iter().map(|note| format!("{} {}", note.at_s, note.text)));
            for Step { text, view } in tour {
                fields.put("say", [text]);
                fields.put("show", [view]);
            }
        }
        fields.encode()
    }
}
