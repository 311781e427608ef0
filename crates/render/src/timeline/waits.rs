//! What the diagnosis adds to the timeline: darker waits, and the critical path as a line.

use tracedrop_analysis::diagnosis::Interactions;
use tracedrop_model::{Id, Interval};

use super::Painter;
use super::layout::{Layout, Stripe};
use super::sampling::Moments;
use crate::picture::{Form, Point};

const SAMPLES_PER_COLUMN: usize = 4;
/// In CSS pixels. A path that changes lanes more often is sampled at this distance, and not joined up.
const PATH_STEP: f32 = 4.0;

impl Painter<'_> {
    /// Where a column spans many calls, its share of waiting is darkened from below.
    #[inline(never)]
    pub(super) fn shade_waits(&mut self, stripes: &[Stripe], all: &Interactions) {
        let moments = Moments::new(self.selection.clock, self.frame.range, self.raster.width, SAMPLES_PER_COLUMN);
        let shade = self.surface.theme.waiting().pixel();
        self.frame.has_waits = true;
        for Stripe { lane, rows } in stripes {
            let samples: Vec<_> = all.is_waiting(*lane, &moments.times).collect();
            for (x, column) in samples.as_chunks::<SAMPLES_PER_COLUMN>().0.iter().enumerate() {
                let waiting = column.iter().filter(|&&is_waiting| is_waiting).count();
                let height = (waiting * rows.len() + x % SAMPLES_PER_COLUMN) / SAMPLES_PER_COLUMN;
                rows.clone().rev().take(height).for_each(|y| self.raster.row(y)[x] = shade);
            }
        }
    }

    #[inline(never)]
    pub(super) fn draw_path(&mut self, layout: &Layout, all: &Interactions) {
        let (path, window) = (&all.critical_path, self.selection.window);
        let first = path.partition_point(|(_, span)| span.end < window.start).saturating_sub(1);
        let visible =
            &path[first..(path.partition_point(|(_, span)| span.start < window.end) + 1).clamp(first, path.len())];
        let steps = (self.surface.width / PATH_STEP) as usize;
        let ends = |&(lane, span): &(tracedrop_model::LaneId, Interval)| {
            let (Interval { start, end }, place) = (all.recorded(lane, span), layout.places[lane.index()].as_ref()?);
            let point = |time| {
                (self.x(time).clamp(-9.0, f64::from(self.surface.width) + 9.0) as f32, place.start.midpoint(place.end))
            };
            Some([point(start), point(end)])
        };
        let lines: Vec<Vec<Point>> = if visible.len() <= steps {
            visible
                .chunk_by(|a, b| ends(a).is_some() == ends(b).is_some())
                .map(|run| run.iter().filter_map(ends).flatten().collect())
                .collect()
        } else {
            let dash = |step: usize| {
                let time = self.selection.clock.time_at(self.frame.range.at((step as f64 + 0.5) / steps as f64));
                let segment = visible
                    .get(visible.partition_point(|(_, span)| span.end <= time))
                    .filter(|(_, span)| span.start <= time)?;
                let y = ends(segment)?[0].1;
                Some([step, step + 1].map(|edge| (edge as f32 * self.surface.width / steps as f32, y)).into())
            };
            (0..steps).filter_map(dash).collect()
        };
        // Three thin lines make a thick one.
        for (points, shift) in lines.iter().flat_map(|line| [-1.0, 0.0, 1.0].map(|shift| (line, shift))) {
            let points = points.iter().map(|&(x, y)| (x, y + shift)).collect();
            self.frame.picture.add(Form::Line, points, self.surface.theme.path());
        }
    }
}
