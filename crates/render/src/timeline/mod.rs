//! The timeline: lanes down, time across. A frame costs pixels, not events.
//!
//! [`layout`] gives each lane its rows, [`calls`] and [`counters`] paint them, and [`marks`] draws over them.
//! The stages are never inlined: a browser optimises a function whole, and a huge one only after many slow frames.

mod calls;
mod counters;
mod layout;
mod marks;
mod overview;
mod own_colours;
mod poster;
mod sampling;
mod strip;
mod tasks;
mod waits;

use std::collections::BTreeSet;

pub use overview::overview;
pub use poster::{poster, poster_margins};
use serde::{Deserialize, Serialize};
pub use tasks::TaskMarks;
use tracedrop_analysis::Selection;
use tracedrop_analysis::diagnosis::Interactions;
use tracedrop_analysis::names::{RegionLabel, Regions};
use tracedrop_analysis::tasks::TaskGraph;
use tracedrop_model::{Category, CounterId, LaneId};
use tracedrop_store::Pairs;

use crate::axis::Range;
use crate::picture::{Picture, Raster, Rect};
use crate::{Colour, Highlight, Theme};

/// The surface that a picture is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Surface {
    /// In CSS pixels.
    pub width: f32,
    pub height: f32,
    pub pixel_ratio: f32,
    pub theme: Theme,
}

impl Surface {
    fn blank(self) -> Raster {
        Raster::new(Rect::new(0.0, 0.0, self.width, self.height), self.pixel_ratio, self.theme.background())
    }
}

/// How the user has arranged the lanes. The default fits them all, in natural order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrangement {
    pub pinned: BTreeSet<LaneId>,
    pub expanded: BTreeSet<LaneId>,
    /// Without it, the lanes are a flat list.
    pub tree: Option<Folding>,
    /// The lanes with the most time in these come first.
    pub sort_by: Option<Regions>,
    /// Lanes are at least this high, even if they then need scrolling.
    pub least_height: f32,
    /// The unpinned rows start at this one.
    pub first_row: usize,
    /// Scroll as far from there as it takes to show this lane.
    pub reveal: Option<LaneId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Folding {
    /// Groups with this many names in their path are folded.
    pub depth: Option<usize>,
    /// The paths of the groups that are the other way round.
    pub toggled: BTreeSet<Vec<String>>,
}

/// What is drawn over or in place of the calls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overlays {
    pub highlight: Highlight,
    pub heat_map: Option<CounterId>,
    pub hides_messages: bool,
    pub hides_marks: bool,
    /// Even the regions that have a colour of their own.
    pub colours_by_category: bool,
    pub shows_waits: bool,
    pub tasks: TaskMarks,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub top: f32,
    pub height: f32,
    pub label: String,
    pub indent: usize,
    pub kind: RowKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowKind {
    Lane(LaneId),
    /// Lanes too thin for a label each.
    Crowd {
        first: LaneId,
        lanes: usize,
    },
    Group {
        path: Vec<String>,
        lanes: usize,
        is_folded: bool,
    },
    Stack {
        lane: LaneId,
        track: usize,
    },
    Counter {
        lane: LaneId,
        counter: CounterId,
    },
}

/// A painted stripe, so that a pointer can be told what it is over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub top: f32,
    pub bottom: f32,
    pub lane: LaneId,
    pub shows: Shows,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shows {
    /// Without a depth, the innermost calls.
    Calls { track: usize, depth: Option<u32> },
    /// Means over equal stretches of the frame's range; NaN where there is none.
    Values { title: String, unit: String, values: Vec<f32> },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub range: Range,
    pub picture: Picture,
    /// Those in view.
    pub rows: Vec<Row>,
    pub bands: Vec<Band>,
    pub scroll: Scroll,
    /// The categories that are painted.
    pub categories: BTreeSet<Category>,
    /// The main ones of those that are painted in a colour of their own.
    pub regions: Vec<(RegionLabel, Colour)>,
    pub has_outliers: bool,
    pub has_waits: bool,
    pub has_time_outside_calls: bool,
    /// The title of a heat map, and the values at the ends of its scale.
    pub heat_scale: Option<(String, [String; 2])>,
    /// One message in this many has an arrow.
    pub message_stride: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scroll {
    pub first_row: usize,
    /// The greatest useful `first_row`; 0 if all rows fit.
    pub last_first_row: usize,
    pub lane_height: f32,
}

/// What the painters of one frame share.
struct Painter<'a> {
    selection: &'a Selection<'a>,
    surface: Surface,
    overlays: &'a Overlays,
    raster: Raster,
    frame: Frame,
}

impl Painter<'_> {
    fn x(&self, time: tracedrop_model::Time) -> f64 {
        self.frame.range.fraction(self.selection.clock.seconds_at(time)) * f64::from(self.surface.width)
    }

    /// The pixel rows between two heights, as far as they are in the frame.
    fn pixel_rows(&self, top: f32, bottom: f32) -> std::ops::Range<usize> {
        let row = |y: f32| ((y * self.surface.pixel_ratio).round() as usize).min(self.raster.height);
        row(top)..row(bottom)
    }

    fn add_band(&mut self, rows: &std::ops::Range<usize>, lane: LaneId, shows: Shows) {
        let [top, bottom] = [rows.start, rows.end].map(|row| row as f32 / self.surface.pixel_ratio);
        self.frame.bands.push(Band { top, bottom, lane, shows });
    }
}

/// Each is absent until it has been worked out.
#[derive(Clone, Copy)]
pub struct SecondPass<'a> {
    pub pairs: Option<&'a Pairs>,
    pub tasks: Option<&'a TaskGraph>,
    pub interactions: Option<&'a Interactions>,
}

/// `selection` has the window of `range`.
pub fn frame(
    selection: &Selection,
    range: Range,
    surface: Surface,
    arrangement: &Arrangement,
    overlays: &Overlays,
    SecondPass { pairs, tasks, interactions }: SecondPass,
) -> Frame {
    let layout = layout::layout(selection, arrangement, surface.height);
    let frame = Frame { range, picture: Picture::new(surface.width, surface.height), ..Frame::default() };
    let mut painter = Painter { selection, surface, overlays, raster: surface.blank(), frame };
    let stripes = layout.stripes(&painter);
    match overlays.heat_map {
        Some(counter) => painter.paint_heat_map(&stripes, counter),
        None => painter.paint_lanes(&stripes),
    }
    interactions.filter(|_| overlays.shows_waits).into_iter().for_each(|all| painter.shade_waits(&stripes, all));
    painter.paint_stacks(&layout.rows);
    painter.paint_counters(&layout.rows);
    painter.draw_marks(&layout, pairs);
    tasks.into_iter().for_each(|graph| painter.draw_tasks(&layout, graph));
    let path =
        interactions.filter(|_| overlays.tasks.shows_critical_path && tasks.is_none_or(|graph| graph.runs.is_empty()));
    path.into_iter().for_each(|all| painter.draw_path(&layout, all));
    let Painter { raster, mut frame, .. } = painter;
    frame.picture.raster = Some(raster);
    Frame { rows: layout.rows, scroll: layout.scroll, ..frame }
}
