//! A picture as plain data, in CSS pixels: what to draw, and what lies under a pointer.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use tracedrop_analysis::find::FoundCall;
use tracedrop_analysis::marks::Message;
use tracedrop_replay::Setting;

use crate::text::{FONT_SIZE, shortened};
use crate::{Colour, Highlight};

pub type Point = (f32, f32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub fn new(left: f32, top: f32, width: f32, height: f32) -> Rect {
        Rect { left, top, width, height }
    }

    pub fn around((x, y): Point, reach: f32) -> Rect {
        Rect::new(x - reach, y - reach, 2.0 * reach, 2.0 * reach)
    }

    pub fn right(self) -> f32 {
        self.left + self.width
    }

    pub fn bottom(self) -> f32 {
        self.top + self.height
    }

    pub fn middle(self) -> Point {
        (self.left + self.width / 2.0, self.top + self.height / 2.0)
    }

    pub fn holds_a_label(self) -> bool {
        self.width >= 3.0 * FONT_SIZE && self.height >= FONT_SIZE - 1.0
    }

    pub fn corners(self) -> Vec<Point> {
        vec![(self.left, self.top), (self.right(), self.top), (self.right(), self.bottom()), (self.left, self.bottom())]
    }
}

/// Which part of a text lies at its position. Up and down it is centred.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// Centred, and read from the bottom up.
    Upright,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    /// Between two opposite corners.
    Box,
    Polygon,
    Line,
    Text(String, Anchor),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub form: Form,
    pub points: Vec<Point>,
    pub colour: Colour,
}

/// What a click leads to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Highlight(Highlight),
    Range {
        from_s: f64,
        to_s: f64,
    },
    /// The calls that last this many ticks.
    Durations(RangeInclusive<u64>),
    Message(Message),
    Call(FoundCall),
    RecordKind(String),
    /// A value for the machine of a replay.
    Setting(Setting, Option<f64>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Area {
    Inside(Rect),
    Near(Point, Point),
}

impl Area {
    fn holds(self, (x, y): Point) -> bool {
        match self {
            Area::Inside(rect) => (rect.left..rect.right()).contains(&x) && (rect.top..rect.bottom()).contains(&y),
            Area::Near(from, to) => {
                let (dx, dy) = (to.0 - from.0, to.1 - from.1);
                let along = (((x - from.0) * dx + (y - from.1) * dy) / (dx * dx + dy * dy).max(1e-6)).clamp(0.0, 1.0);
                (from.0 + along * dx - x).hypot(from.1 + along * dy - y) <= 2.5
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub area: Area,
    /// A title line, then any others.
    pub tooltip: String,
    pub target: Option<Target>,
}

/// Device pixels that lie under the shapes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Raster {
    pub place: Rect,
    pub width: usize,
    pub height: usize,
    /// RGBA, row after row.
    pub pixels: Vec<u32>,
}

impl Raster {
    pub fn new(place: Rect, pixel_ratio: f32, background: Colour) -> Raster {
        let [width, height] = [place.width, place.height].map(|side| ((side * pixel_ratio).round() as usize).max(1));
        Raster { place, width, height, pixels: vec![background.pixel(); width * height] }
    }

    pub(crate) fn row(&mut self, row: usize) -> &mut [u32] {
        &mut self.pixels[row * self.width..][..self.width]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub width: f32,
    pub height: f32,
    pub raster: Option<Raster>,
    pub shapes: Vec<Shape>,
    pub hits: Vec<Hit>,
}

impl Picture {
    pub fn new(width: f32, height: f32) -> Picture {
        Picture { width, height, ..Picture::default() }
    }

    pub fn bounds(&self) -> Rect {
        Rect::new(0.0, 0.0, self.width, self.height)
    }

    pub fn fill(&mut self, rect: Rect, colour: Colour) {
        self.add(Form::Box, vec![(rect.left, rect.top), (rect.right(), rect.bottom())], colour);
    }

    pub fn outline(&mut self, rect: Rect, colour: Colour) {
        let corners = rect.corners();
        self.add(Form::Line, [&corners[..], &corners[..1]].concat(), colour);
    }

    pub fn line(&mut self, from: Point, to: Point, colour: Colour) {
        self.add(Form::Line, vec![from, to], colour);
    }

    pub fn text(&mut self, text: impl Into<String>, at: Point, anchor: Anchor, colour: Colour) {
        self.add(Form::Text(text.into(), anchor), vec![at], colour);
    }

    /// Writes as much of a function's name as fits into a box.
    pub fn label(&mut self, name: &str, rect: Rect, colour: Colour) {
        if rect.holds_a_label() {
            self.text(shortened(name, rect.width - 5.0), (rect.left + 3.0, rect.middle().1), Anchor::Start, colour);
        }
    }

    pub fn add(&mut self, form: Form, points: Vec<Point>, colour: Colour) {
        self.shapes.push(Shape { form, points, colour });
    }

    pub fn hit(&mut self, rect: Rect, tooltip: String, target: Option<Target>) {
        self.hits.push(Hit { area: Area::Inside(rect), tooltip, target });
    }

    /// The topmost.
    pub fn hit_at(&self, point: Point) -> Option<&Hit> {
        self.hits.iter().rfind(|hit| hit.area.holds(point))
    }

    /// For a file, where nothing else keeps the picture from the edge.
    pub fn with_margin(self) -> Picture {
        const MARGIN: f32 = 8.0;
        let mut framed = Picture::new(self.width + 2.0 * MARGIN, self.height + 2.0 * MARGIN);
        framed.place(self, (MARGIN, MARGIN));
        framed
    }

    /// Draws `part` with its corner at a point. Only one of the two may have a raster.
    pub fn place(&mut self, mut part: Picture, (left, top): Point) {
        for point in part.shapes.iter_mut().flat_map(|shape| &mut shape.points) {
            *point = (point.0 + left, point.1 + top);
        }
        self.shapes.extend(part.shapes);
        if let Some(raster) = part.raster {
            let place = Rect { left: raster.place.left + left, top: raster.place.top + top, ..raster.place };
            self.raster = Some(Raster { place, ..raster });
        }
    }
}
