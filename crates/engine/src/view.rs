//! All that the user has chosen to look at: one value, changed by one kind of action.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tracedrop_analysis::call_tree::Direction;
use tracedrop_analysis::catalog::Catalog;
use tracedrop_analysis::diagnosis::WhatIf;
use tracedrop_analysis::find::FoundCall;
use tracedrop_analysis::finding::Evidence;
use tracedrop_analysis::io::IoFilter;
use tracedrop_analysis::marks::Message;
use tracedrop_analysis::messages::Measure;
use tracedrop_analysis::names::Regions;
use tracedrop_analysis::profile::Grouping;
use tracedrop_analysis::{LaneFilter, Scope};
use tracedrop_model::{CounterId, IoKind, LaneId};
use tracedrop_render::Highlight;
use tracedrop_render::axis::Range;
use tracedrop_render::picture::Target;
use tracedrop_render::timeline::{Arrangement, Folding, Overlays};
use tracedrop_replay::{Machine, Setting};

use crate::TraceInfo;
use crate::diagnosis::Timing;

/// In CSS pixels.
pub const TALLEST_LANE: f32 = 120.0;
/// How many times its own length is shown around a finding's evidence, most of it before.
const EVIDENCE_MARGIN: f64 = 4.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// Without one, the whole run, however far it is read.
    pub range: Option<Range>,
    /// What the summaries cover in place of the visible range.
    pub marked: Option<Range>,
    pub lanes: LaneFilter,
    pub layer: Option<String>,
    pub arrangement: Arrangement,
    pub overlays: Overlays,
    pub picked: Option<Picked>,
    pub panel: Panel,
    pub timing: Timing,
    /// While two runs share the axis, the duration of the longer.
    pub longest_run_s: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Picked {
    Call(FoundCall),
    Message(Message),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    pub tab: Tab,
    pub grouping: Grouping,
    pub direction: Direction,
    pub measure: Measure,
    pub record_kind: Option<String>,
    pub io: IoChoices,
    /// What is set up in the form, whether or not the timeline shows it.
    pub what_if: WhatIf,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IoChoices {
    pub filter: IoFilter,
    /// Without one, a size that suits the range or the files.
    pub window_s: Option<f64>,
    pub region_bytes: Option<u64>,
    /// Of the operations that are listed.
    pub kind: Option<IoKind>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Tab {
    #[default]
    Profile,
    Diagnosis,
    Lanes,
    Calls,
    Messages,
    Tasks,
    Io,
    Replay,
    Compare,
    Records,
    About,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Show(Option<Range>),
    /// Multiplies the range's length, keeping the moment `at` that fraction of it in place.
    Zoom {
        at: f64,
        factor: f64,
    },
    /// By a fraction of the range.
    Pan(f64),
    Mark(Option<Range>),
    /// Zooms to the marked range or the picked call.
    Focus,
    Pick(Option<Picked>),
    /// Picks a call and brings it into view.
    GoTo(FoundCall),
    Highlight(Highlight),
    /// Highlights, or stops doing so if that is the highlight already.
    ToggleHighlight(Highlight),
    /// Drops the pick, the mark and the highlight.
    Clear,
    FilterLanes(String),
    Hide(LaneId),
    ShowHidden,
    TogglePin(LaneId),
    ToggleStack(LaneId),
    ToggleGroup(Vec<String>),
    Nest(Option<Folding>),
    Sort(Option<Regions>),
    Scroll {
        first_row: usize,
    },
    SizeLanes {
        least_height: f32,
        reveal: Option<LaneId>,
    },
    Layer(Option<String>),
    HeatMap(Option<CounterId>),
    ToggleMessages,
    ToggleMarks,
    ToggleOwnColours,
    ToggleOutliers,
    ToggleCriticalPath,
    Tab(Tab),
    Group(Grouping),
    Direct(Direction),
    Measure(Measure),
    RecordKind(Option<String>),
    Io(IoChoices),
    Suppose(WhatIf),
    /// Shows a stretch of time with some room around it, and a lane.
    Visit((f64, f64), Option<LaneId>),
    Set(Setting, Option<f64>),
    Retime(Timing),
    ToggleWaits,
    /// Shows a finding's worst instance.
    Examine(Evidence),
}

impl Action {
    /// Whether many of it come in a row, and are undone as one.
    pub fn is_gradual(&self) -> bool {
        use Action::*;
        matches!(self, Show(_) | Zoom { .. } | Pan(_) | Mark(_) | Scroll { .. } | SizeLanes { .. } | FilterLanes(_))
            || matches!(self, Highlight(_) | Set(..) | Io(_) | Suppose(_) | Visit(..))
    }

    /// What a click on a picture means, unless it takes a query to tell.
    pub fn of(target: Target) -> Option<Action> {
        match target {
            Target::Highlight(highlight) => Some(Action::ToggleHighlight(highlight)),
            Target::Range { from_s, to_s } => Some(Action::Show(Some(Range { from_s, to_s }))),
            Target::Message(message) => Some(Action::Pick(Some(Picked::Message(message)))),
            Target::Call(call) => Some(Action::GoTo(call)),
            Target::RecordKind(kind) => Some(Action::RecordKind(Some(kind))),
            Target::Setting(setting, value) => Some(Action::Set(setting, value)),
            Target::Durations(_) => None,
        }
    }
}

fn toggle<T: Ord>(set: &mut BTreeSet<T>, member: T) {
    if !set.remove(&member) {
        set.insert(member);
    }
}

/// The whole run, and at least a tick.
pub fn whole_run(catalog: &Catalog) -> Range {
    Range { from_s: 0.0, to_s: catalog.duration_s.max(1.0 / catalog.ticks_per_second as f64) }
}

impl TraceInfo {
    pub fn has_tab(&self, tab: Tab) -> bool {
        match tab {
            Tab::Tasks => self.catalog.has_tasks,
            Tab::Io => self.catalog.has_io,
            Tab::Replay => self.replay.is_some(),
            _ => true,
        }
    }
}

impl View {
    /// What a trace opens with.
    pub fn first(info: &TraceInfo) -> View {
        let tab = match info {
            TraceInfo { replay: Some(_), .. } => Tab::Replay,
            _ if info.catalog.is_only_io => Tab::Io,
            _ => Tab::Profile,
        };
        View { panel: Panel { tab, ..Panel::default() }, ..View::default() }
    }

    pub fn visible(&self, catalog: &Catalog) -> Range {
        self.range.unwrap_or(self.whole(catalog))
    }

    pub fn scope(&self, range: Option<Range>) -> Scope {
        let (from_s, to_s) = range.map(|range| (range.from_s, range.to_s)).unzip();
        Scope { from_s, to_s, lanes: self.lanes.clone(), layer: self.layer.clone() }
    }

    pub fn picked_call(&self) -> Option<&FoundCall> {
        if let Some(Picked::Call(call)) = &self.picked { Some(call) } else { None }
    }

    /// With arrows to the neighbours of a picked task.
    pub fn overlays(&self, catalog: &Catalog) -> Overlays {
        let mut overlays = self.overlays.clone();
        overlays.tasks.around = self.picked_call().filter(|_| catalog.has_tasks).map(|call| call.id);
        overlays
    }

    pub fn apply(&mut self, action: Action, catalog: &Catalog) {
        let (visible, arrangement) = (self.visible(catalog), &mut self.arrangement);
        match action {
            Action::Show(None) => self.range = None,
            Action::Show(Some(range)) => self.show(range.from_s, 0.0, range.length_s(), catalog),
            Action::Zoom { at, factor } => self.show(visible.at(at), at, visible.length_s() * factor, catalog),
            Action::Pan(by) => self.show(visible.at(by), 0.0, visible.length_s(), catalog),
            Action::Mark(range) => self.marked = range.filter(|range| range.length_s() > 0.0),
            Action::Focus => match (self.marked.take(), self.picked_call()) {
                (Some(marked), _) => self.apply(Action::Show(Some(marked)), catalog),
                (_, Some(call)) => self.show(call.start_s + call.duration_s / 2.0, 0.5, 1.5 * call.duration_s, catalog),
                _ => {}
            },
            Action::Pick(picked) => self.picked = picked,
            Action::GoTo(call) => {
                arrangement.reveal = Some(call.id.lane);
                let is_legible = (0.01..0.9).contains(&(call.duration_s / visible.length_s()));
                if !is_legible || call.start_s < visible.from_s || call.start_s + call.duration_s > visible.to_s {
                    let length_s = if is_legible { visible.length_s() } else { 5.0 * call.duration_s };
                    self.show(call.start_s + call.duration_s / 2.0, 0.5, length_s, catalog);
                }
                self.picked = Some(Picked::Call(call));
            }
            Action::ToggleHighlight(highlight) if highlight == self.overlays.highlight => {
                self.overlays.highlight = Highlight::Nothing;
            }
            Action::Highlight(highlight) | Action::ToggleHighlight(highlight) => {
                (self.overlays.highlight, self.picked) = (highlight, None);
            }
            Action::Clear => (self.picked, self.marked, self.overlays.highlight) = Default::default(),
            Action::FilterLanes(pattern) => self.lanes.pattern = pattern,
            Action::Hide(lane) => self.lanes.hidden.extend([lane]),
            Action::ShowHidden => self.lanes.hidden.clear(),
            Action::TogglePin(lane) => toggle(&mut arrangement.pinned, lane),
            Action::ToggleStack(lane) => {
                toggle(&mut arrangement.expanded, lane);
                arrangement.reveal = Some(lane);
            }
            Action::ToggleGroup(path) => toggle(&mut arrangement.tree.get_or_insert_default().toggled, path),
            Action::Nest(tree) => (arrangement.tree, arrangement.first_row) = (tree, 0),
            Action::Sort(regions) => {
                (arrangement.sort_by, arrangement.first_row, arrangement.reveal) = (regions, 0, None)
            }
            Action::Scroll { first_row } => (arrangement.first_row, arrangement.reveal) = (first_row, None),
            Action::SizeLanes { least_height, reveal } => {
                (arrangement.least_height, arrangement.reveal) = (least_height, reveal);
            }
            Action::Layer(layer) => self.layer = layer,
            Action::HeatMap(counter) => self.overlays.heat_map = counter,
            Action::ToggleMessages => self.overlays.hides_messages ^= true,
            Action::ToggleMarks => self.overlays.hides_marks ^= true,
            Action::ToggleOwnColours => self.overlays.colours_by_category ^= true,
            Action::ToggleOutliers => self.overlays.tasks.hides_outliers ^= true,
            Action::ToggleCriticalPath => self.overlays.tasks.shows_critical_path ^= true,
            Action::Tab(tab) => self.panel.tab = tab,
            Action::Group(grouping) => self.panel.grouping = grouping,
            Action::Direct(direction) => self.panel.direction = direction,
            Action::Measure(measure) => self.panel.measure = measure,
            Action::RecordKind(kind) => self.panel.record_kind = kind,
            Action::Io(choices) => self.panel.io = choices,
            Action::Suppose(what_if) => self.panel.what_if = what_if,
            Action::Visit((from_s, to_s), lane) => {
                (arrangement.reveal, self.marked) = (lane, None);
                self.show(from_s.midpoint(to_s), 0.5, 1.2 * (to_s - from_s), catalog);
            }
            Action::Set(setting, value) => {
                self.apply(Action::Retime(Timing::Replayed(self.machine().with(setting, value))), catalog)
            }
            Action::Retime(timing) => {
                if std::mem::replace(&mut self.timing, timing) != self.timing {
                    (self.range, self.marked, self.picked) = Default::default();
                }
            }
            Action::ToggleWaits => self.overlays.shows_waits ^= true,
            Action::Examine(Evidence { span_s, lane, file: Some(file), .. }) => {
                (self.panel.tab, self.panel.io.filter) = (Tab::Io, file);
                span_s.into_iter().for_each(|span_s| self.apply(Action::Visit(span_s, lane), catalog));
            }
            Action::Examine(Evidence { span_s, lane, regions, file: None }) => {
                (arrangement.reveal, self.picked) = (lane, None);
                self.overlays.highlight = regions.map_or(Highlight::Nothing, Highlight::Regions);
                self.overlays.shows_waits |= span_s.is_some() && !catalog.has_tasks;
                span_s
                    .into_iter()
                    .for_each(|(from_s, to_s)| self.show(to_s, 0.75, EVIDENCE_MARGIN * (to_s - from_s), catalog));
            }
        }
    }

    pub fn machine(&self) -> Machine {
        if let Timing::Replayed(machine) = self.timing { machine } else { Machine::default() }
    }

    fn whole(&self, catalog: &Catalog) -> Range {
        Range { from_s: 0.0, to_s: whole_run(catalog).to_s.max(self.longest_run_s) }
    }

    /// The range to ask for. Without one, an answer covers just this trace.
    pub fn asked_range(&self, catalog: &Catalog) -> Option<Range> {
        self.range.or((self.longest_run_s > catalog.duration_s).then(|| self.whole(catalog)))
    }

    /// Shows `length_s` with `time_s` at that `fraction` of it, as nearly as the run's ends and its clock allow.
    fn show(&mut self, time_s: f64, fraction: f64, length_s: f64, catalog: &Catalog) {
        let whole_s = self.whole(catalog).to_s;
        // Below this a pixel would be less than the rounding of a time in seconds.
        let length_s = length_s.max(whole_s * 1e-12).max(2.0 / catalog.ticks_per_second as f64);
        let from_s = (time_s - fraction * length_s).min(whole_s - length_s).max(0.0);
        self.range =
            (length_s < whole_s && !catalog.has_only_totals).then_some(Range { from_s, to_s: from_s + length_s });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range_after(actions: impl IntoIterator<Item = Action>) -> Option<(f64, f64)> {
        let (mut view, catalog) =
            (View::default(), Catalog { duration_s: 8.0, ticks_per_second: 1024, ..Catalog::default() });
        actions.into_iter().for_each(|action| view.apply(action, &catalog));
        view.range.map(|range| (range.from_s, range.to_s))
    }

    #[test]
    fn a_zoom_keeps_the_moment_under_the_pointer() {
        assert_eq!(range_after([Action::Zoom { at: 0.25, factor: 0.5 }]), Some((1.0, 5.0)));
    }

    #[test]
    fn the_range_stays_within_the_run_and_above_its_ticks() {
        let zoom = |factor| Action::Zoom { at: 0.5, factor };
        assert_eq!(range_after([zoom(0.5), Action::Pan(9.0)]), Some((4.0, 8.0)));
        assert_eq!(range_after([zoom(0.5), zoom(3.0)]), None);
        assert_eq!(range_after([zoom(0.0)]), Some((4.0 - 1.0 / 1024.0, 4.0 + 1.0 / 1024.0)));
    }
}
