//! What the task graph adds to the timeline: outliers, the critical path, and the neighbours of one task.

use serde::{Deserialize, Serialize};
use tracedrop_analysis::find::CallId;
use tracedrop_analysis::tasks::{Run, TaskGraph};
use tracedrop_model::Id;

use super::Painter;
use super::layout::Layout;
use crate::picture::{Form, Rect, Target};
use crate::units;

const MOST_OUTLIERS: usize = 200;
const MOST_ON_PATH: usize = 1500;
const MOST_NEIGHBOURS: usize = 100;
const DIAMOND_REACH: f32 = 4.5;
/// How much of the background covers the calls that are not on the critical path.
const VEIL_OPACITY: f32 = 0.78;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskMarks {
    pub hides_outliers: bool,
    pub shows_critical_path: bool,
    /// The task whose predecessors and successors get arrows.
    pub around: Option<CallId>,
}

impl Painter<'_> {
    #[inline(never)]
    pub(super) fn draw_tasks(&mut self, layout: &Layout, graph: &TaskGraph) {
        let marks = &self.overlays.tasks;
        if marks.shows_critical_path && !graph.critical_path.is_empty() {
            self.draw_critical_path(layout, graph);
        }
        if !marks.hides_outliers {
            self.draw_outliers(layout, graph);
        }
        if let Some(centre) = marks.around.and_then(|call| graph.find(call)) {
            let earlier =
                graph.predecessors_of(centre).into_iter().take(MOST_NEIGHBOURS).map(|run| (run, [run, centre]));
            let later = graph.successors_of(centre).into_iter().take(MOST_NEIGHBOURS).map(|run| (run, [centre, run]));
            earlier.chain(later).for_each(|(other, ends)| self.draw_dependency(layout, graph, other, ends));
        }
    }

    /// As far as it is in the frame.
    fn task_box(&self, layout: &Layout, run: &Run) -> Option<Rect> {
        let place = layout.places[run.lane.index()].as_ref().filter(|_| self.selection.window.meets(run.span))?;
        let [left, right] =
            [run.span.start, run.span.end].map(|time| (self.x(time) as f32).clamp(-2.0, self.surface.width + 2.0));
        Some(Rect::new(left, place.start, (right - left).max(1.5), (place.end - place.start - 1.0).max(2.0)))
    }

    fn between(&self, layout: &Layout, earlier: &Run, later: &Run) -> Option<[(f32, f32); 2]> {
        self.segment(
            self.point(layout, earlier.lane, earlier.span.end),
            self.point(layout, later.lane, later.span.start),
        )
    }

    fn draw_critical_path(&mut self, layout: &Layout, graph: &TaskGraph) {
        let (theme, window, path) = (self.surface.theme, self.selection.window, &graph.critical_path);
        let first = path.partition_point(|&run| graph.runs[run].span.end < window.start).saturating_sub(1);
        let end = (path.partition_point(|&run| graph.runs[run].span.start < window.end) + 1).clamp(first, path.len());
        let stride = ((end - first) / MOST_ON_PATH + 1).next_power_of_two();
        let runs: Vec<&Run> =
            path[first - first % stride..end].iter().step_by(stride).map(|&run| &graph.runs[run]).collect();

        self.frame
            .picture
            .fill(Rect::new(0.0, 0.0, self.surface.width, self.surface.height), theme.background().faded(VEIL_OPACITY));
        for run in &runs {
            let Some(rect) = self.task_box(layout, run) else { continue };
            let region = &self.selection.store.definitions.regions[run.region];
            let own = theme.own(run.region, region.colouring).filter(|_| !self.overlays.colours_by_category);
            let colour = own.unwrap_or(theme.category(region.category));
            self.frame.picture.fill(rect, colour);
            self.frame.picture.label(&region.name, rect, colour.readable());
            if rect.width > 3.0 {
                self.frame.picture.outline(rect, theme.ink());
            }
        }
        for pair in runs.windows(2).filter(|_| stride == 1) {
            if let Some([from, to]) = self.between(layout, pair[0], pair[1]) {
                self.frame.picture.line(from, to, theme.ink());
            }
        }
    }

    /// A diamond on each of the worst in view.
    fn draw_outliers(&mut self, layout: &Layout, graph: &TaskGraph) {
        let (theme, clock) = (self.surface.theme, self.selection.clock);
        let boxes = graph
            .outliers
            .iter()
            .filter_map(|outlier| Some((outlier, self.task_box(layout, &graph.runs[outlier.run])?)));
        for (outlier, rect) in boxes.take(MOST_OUTLIERS).collect::<Vec<_>>() {
            let (call, (x, y)) =
                (graph.runs[outlier.run].call(self.selection), (rect.middle().0, rect.top + DIAMOND_REACH + 1.0));
            for (reach, colour) in [(DIAMOND_REACH + 1.5, theme.background()), (DIAMOND_REACH, theme.ink())] {
                let corners = vec![(x - reach, y), (x, y - reach), (x + reach, y), (x, y + reach)];
                self.frame.picture.add(Form::Polygon, corners, colour);
            }
            let median = units::seconds(outlier.median_ticks / clock.ticks_per_second as f64);
            let tooltip = format!(
                "{}\nOutlier: {}, against a median of {median}",
                call.region.name,
                units::seconds(call.duration_s)
            );
            self.frame.picture.hit(Rect::around((x, y), DIAMOND_REACH + 1.0), tooltip, Some(Target::Call(call)));
            self.frame.has_outliers = true;
        }
    }

    fn draw_dependency(&mut self, layout: &Layout, graph: &TaskGraph, other: usize, ends: [usize; 2]) {
        if let Some(rect) = self.task_box(layout, &graph.runs[other]) {
            self.frame.picture.outline(rect, self.surface.theme.ink());
        }
        let [earlier, later] = ends.map(|run| &graph.runs[run]);
        if let Some(segment) = self.between(layout, earlier, later) {
            let [earlier, later] = [earlier, later].map(|run| run.call(self.selection).region.name);
            let target = Target::Call(graph.runs[other].call(self.selection));
            self.draw_arrow(segment, 1.0, format!("{earlier} → {later}\nDependency"), Some(target));
        }
    }
}
