//! Arrows and marks over the calls. Each kind has a budget of ink, and is thinned to fit it.

use std::collections::BTreeSet;
use std::ops::Range;

use tracedrop_analysis::details::{CollectiveDetails, IoDetails};
use tracedrop_analysis::find::Wanted;
use tracedrop_analysis::marks::{self, Message};
use tracedrop_model::{Collective, Id, Interval, IoOperation, LaneId, Marker, Time, Transfer, TransferKind};
use tracedrop_store::{Pairs, SeriesKind};

use super::Painter;
use super::layout::Layout;
use crate::picture::{Area, Form, Hit, Point, Rect, Target};
use crate::{Highlight, units};

/// The part of the frame that one kind may cover.
const INK_SHARE: f32 = 0.012;
/// The part that arrows may cover of the stretches of time that have any, each this many pixels wide.
const LOCAL_INK_SHARE: f32 = 0.2;
const STRETCH_WIDTH: f32 = 16.0;
const MOST_MARKS: usize = 600;
const MARK_REACH: f32 = 3.0;
const MARK_INK: f32 = 4.0 * MARK_REACH * MARK_REACH;
const MATCH_BLOCKS: usize = 128;

impl Painter<'_> {
    #[inline(never)]
    pub(super) fn draw_marks(&mut self, layout: &Layout, pairs: Option<&Pairs>) {
        self.widen_rare_matches(layout);
        if !self.overlays.hides_messages {
            pairs.into_iter().for_each(|pairs| self.draw_messages(layout, pairs));
            self.draw_transfers(layout);
            self.draw_collectives(layout);
        }
        if !self.overlays.hides_marks {
            self.draw_io(layout);
            self.draw_markers(layout);
        }
    }

    fn ink_budget(&self) -> f32 {
        INK_SHARE * self.surface.width * self.frame.bands.iter().map(|band| band.bottom - band.top).sum::<f32>()
    }

    /// A burst would spend the whole frame's ink in one place.
    fn arrow_budget(&self, segments: impl Iterator<Item = [Point; 2]>) -> f32 {
        let stretch = |(x, _): Point| (x / STRETCH_WIDTH) as i32;
        let stretches = segments.map(|ends| ends.map(stretch)).flat_map(|[a, b]| a.min(b)..=a.max(b));
        let used_share = stretches.collect::<BTreeSet<_>>().len() as f32 * STRETCH_WIDTH / self.surface.width;
        self.ink_budget() * (used_share * LOCAL_INK_SHARE / INK_SHARE).min(2.0)
    }

    pub(super) fn point(&self, layout: &Layout, lane: LaneId, time: Time) -> Option<(f64, f32)> {
        layout.places[lane.index()].as_ref().map(|place| (self.x(time), (place.start + place.end) / 2.0))
    }

    /// The part of a line that is in the frame. Deep in a zoom, an end can be billions of pixels away.
    pub(super) fn segment(&self, from: Option<(f64, f32)>, to: Option<(f64, f32)>) -> Option<[Point; 2]> {
        let (from, to) = from.zip(to)?;
        let clipped = |(x, y): (f64, f32)| {
            let inside = x.clamp(-20.0, f64::from(self.surface.width) + 20.0);
            let slope = if inside == x { 0.0 } else { f64::from(to.1 - from.1) / (to.0 - from.0) };
            (inside as f32, y + (slope * (inside - x)) as f32)
        };
        let is_visible = from.1.max(to.1) > 0.0 && from.1.min(to.1) < self.surface.height;
        Some([clipped(from), clipped(to)]).filter(|[from, to]| is_visible && (from.1 + to.1).is_finite())
    }

    pub(super) fn draw_arrow(&mut self, [from, to]: [Point; 2], opacity: f32, tooltip: String, target: Option<Target>) {
        let (colour, length) = (self.surface.theme.ink().faded(opacity), distance([from, to]));
        self.frame.picture.line(from, to, colour);
        if length > 6.0 {
            let (dx, dy) = ((to.0 - from.0) / length, (to.1 - from.1) / length);
            let barb = |side: f32| (to.0 - 6.0 * dx + side * dy, to.1 - 6.0 * dy - side * dx);
            self.frame.picture.add(Form::Polygon, vec![to, barb(2.5), barb(-2.5)], colour);
        }
        self.frame.picture.hits.push(Hit { area: Area::Near(from, to), tooltip, target });
    }

    fn draw_messages(&mut self, layout: &Layout, pairs: &Pairs) {
        let (definitions, highlight) = (&self.selection.store.definitions, &self.overlays.highlight);
        let mut senders = self.selection.clone();
        if let Highlight::Pair { .. } = highlight {
            senders.lanes.retain(|&lane| highlight.has_lane(definitions.process_of(lane)));
        }
        let segment = |message: &Message| {
            let [sender, receiver] = [message.sender, message.receiver].map(|lane| definitions.process_of(lane));
            let is_meant = match highlight {
                Highlight::Pair { senders, receivers } => senders.contains(&sender) && receivers.contains(&receiver),
                Highlight::Lanes(lanes) => lanes.contains(&message.sender) || lanes.contains(&message.receiver),
                _ => true,
            };
            let ends = [(message.sender, message.sent), (message.receiver, message.received)];
            let [from, to] = ends.map(|(lane, time)| self.point(layout, lane, time));
            self.segment(from, to).filter(|_| is_meant)
        };
        let ink = |message: &Message| segment(message).map_or(0.0, arrow_ink);
        let messages = marks::messages(&senders, pairs, MOST_MARKS);
        let budget = self.arrow_budget(messages.iter().filter_map(segment));
        let messages = messages.within(budget, ink);
        let arrows: Vec<_> = messages.iter().filter_map(|message| Some((*message, segment(message)?))).collect();
        self.frame.message_stride = messages.stride;
        for (message, segment) in arrows {
            let [sender, receiver] = [message.sender, message.receiver].map(|lane| self.selection.lane_name(lane));
            let [sent_s, received_s] =
                [message.sent, message.received].map(|time| self.selection.clock.seconds_at(time));
            let (size, time) = (units::bytes(message.bytes as f64), units::seconds(received_s - sent_s));
            let tooltip = format!("{sender} → {receiver}\n{size} in {time}, tag {}", message.tag);
            let opacity = if messages.stride > 1 { 0.45 } else { 0.8 };
            self.draw_arrow(segment, opacity, tooltip, Some(Target::Message(message)));
        }
    }

    fn draw_transfers(&mut self, layout: &Layout) {
        let segment = |&(lane, transfer): &(LaneId, Transfer)| {
            let target = self.point(layout, transfer.target?, transfer.span.end);
            self.segment(self.point(layout, lane, transfer.span.start), target)
        };
        let transfers = marks::events(self.selection, SeriesKind::Transfers, MOST_MARKS, |own: &Transfer| own.span);
        let budget = self.arrow_budget(transfers.iter().filter_map(segment)) / 2.0;
        let transfers = transfers.within(budget, |own| segment(own).map_or(0.0, arrow_ink));
        let arrows: Vec<_> = transfers.iter().filter_map(|own| Some((own.1, segment(own)?))).collect();
        for (transfer, segment) in arrows {
            let title = if transfer.kind == TransferKind::Copy { "Data" } else { "One-sided" };
            let (size, time) =
                (units::bytes(transfer.bytes as f64), self.selection.clock.seconds(transfer.span.ticks()));
            let tooltip = format!("{title} {:?}\n{size} in {}", transfer.kind, units::seconds(time));
            self.draw_arrow(segment, 0.45, tooltip, None);
        }
    }

    /// A line joins the ends of the parts that overlap in time. A thinned choice of parts would join at random, so
    /// it is left out: the calls show them.
    fn draw_collectives(&mut self, layout: &Layout) {
        let limit = 4 * MOST_MARKS;
        if marks::stride_for(self.selection, SeriesKind::Collectives, limit) > 1 {
            return;
        }
        let parts = marks::events(self.selection, SeriesKind::Collectives, limit, |part: &Collective| part.span);
        let mut sorted: Vec<_> = parts.iter().collect();
        sorted.sort_by_key(|(_, part)| (part.communicator, part.name, part.span.start));
        let mut operations: Vec<(Collective, Vec<Point>)> = Vec::new();
        for &(lane, part) in sorted {
            let end = self.point(layout, lane, part.span.end).map(|(x, y)| (x as f32, y));
            let end = end.filter(|(x, _)| (0.0..self.surface.width).contains(x));
            match operations.last_mut() {
                Some((all, ends))
                    if (all.communicator, all.name) == (part.communicator, part.name)
                        && part.span.start <= all.span.end =>
                {
                    all.span.end = all.span.end.min(part.span.end);
                    ends.extend(end);
                }
                _ => operations.push((part, end.into_iter().collect())),
            }
        }
        operations.iter_mut().for_each(|(_, ends)| ends.sort_by(|a, b| a.1.total_cmp(&b.1)));
        let ink = |ends: &[Point]| ends.windows(2).map(|pair| arrow_ink([pair[0], pair[1]])).sum::<f32>();
        let stride = operations.iter().map(|(_, ends)| ink(ends)).sum::<f32>() / self.ink_budget().max(1.0);
        let colour = self.surface.theme.ink().faded(0.55);
        for (part, ends) in operations.into_iter().step_by((stride as usize + 1).next_power_of_two()) {
            let details = CollectiveDetails::new(&self.selection.store.definitions, &part);
            let tooltip = format!("{}\nEnd of a collective operation", details.name);
            for &end in ends.iter().filter(|_| layout.scroll.lane_height >= 6.0) {
                self.frame.picture.fill(Rect::around(end, 1.5), colour);
                self.frame.picture.hit(Rect::around(end, MARK_REACH), tooltip.clone(), None);
            }
            if ends.len() > 1 {
                self.frame.picture.add(Form::Line, ends, colour);
            }
        }
    }

    /// A triangle that points into the lane from its upper or lower edge.
    fn draw_mark(&mut self, layout: &Layout, (lane, time): (LaneId, Time), is_above: bool, tooltip: String) {
        let Some(Range { start: top, end: bottom }) = layout.places[lane.index()] else { return };
        let (x, (y, rise)) = (self.x(time).max(-10.0) as f32, if is_above { (top, 5.0) } else { (bottom - 1.0, -5.0) });
        let points = vec![(x - MARK_REACH, y), (x + MARK_REACH, y), (x, y + rise)];
        self.frame.picture.add(Form::Polygon, points, self.surface.theme.ink().faded(0.85));
        self.frame.picture.hit(Rect::around((x, y + rise / 2.0), MARK_REACH + 1.0), tooltip, None);
    }

    fn draw_io(&mut self, layout: &Layout) {
        let operations = marks::events(self.selection, SeriesKind::Io, MOST_MARKS, |own: &IoOperation| own.span);
        for (lane, operation) in operations.within(self.ink_budget(), |_| MARK_INK).iter() {
            let IoDetails { kind, file, bytes, .. } = IoDetails::new(&self.selection.store.definitions, operation);
            let time = units::seconds(self.selection.clock.seconds(operation.span.ticks()));
            let tooltip = format!("{kind} {file}\n{} in {time}", units::bytes(bytes as f64));
            self.draw_mark(layout, (*lane, operation.span.start), false, tooltip);
        }
    }

    fn draw_markers(&mut self, layout: &Layout) {
        let markers =
            marks::events(self.selection, SeriesKind::Markers, MOST_MARKS, |own: &Marker| Interval::at(own.time));
        for (lane, marker) in markers.within(self.ink_budget(), |_| MARK_INK).iter() {
            let texts = &self.selection.store.definitions.texts;
            let tooltip = format!("{}\n{}", texts[marker.name], marker.text.map_or("Marker", |text| &texts[text]));
            self.draw_mark(layout, (*lane, marker.time), true, tooltip);
        }
    }

    /// Samples would miss a few short calls, which are just what someone searching wants to see.
    fn widen_rare_matches(&mut self, layout: &Layout) {
        let definitions = &self.selection.store.definitions;
        let Some(regions) = self.overlays.highlight.regions().map(|regions| regions.resolve(definitions)) else {
            return;
        };
        let calls = Wanted::any_of(&regions).all_if_rare(self.selection, MATCH_BLOCKS).unwrap_or_default();
        for (lane, _, call) in calls.iter().filter(|_| calls.len() <= 4 * MOST_MARKS) {
            let (left, right) = (self.x(call.span.start), self.x(call.span.end));
            if let Some(place) = layout.places[lane.index()].as_ref().filter(|_| right - left < 2.0) {
                let rect = Rect::new(left as f32 - 1.0, place.start, 2.0, (place.end - place.start - 1.0).max(3.0));
                self.frame.picture.fill(rect, self.surface.theme.category(definitions.regions[call.region].category));
            }
        }
    }
}

fn arrow_ink(segment: [Point; 2]) -> f32 {
    distance(segment) + MARK_INK / 2.0
}

fn distance([from, to]: [Point; 2]) -> f32 {
    (to.0 - from.0).hypot(to.1 - from.1)
}
