//! Paints calls: the innermost ones of each lane, and every depth of an expanded one.

use std::collections::BTreeMap;
use std::ops::Range;

use tracedrop_analysis::names::{RegionSet, demangled};
use tracedrop_model::{LaneId, RegionId};

use super::layout::{MOST_DEPTHS, Stripe};
use super::own_colours::OwnColours;
use super::sampling::Moments;
use super::strip::{DIMMED, EMPTY, MOST_SAMPLES_PER_COLUMN, Paints, Strip};
use super::{Painter, Row, RowKind, Shows};
use crate::Colour;
use crate::picture::Rect;

const SAMPLES_PER_FRAME: usize = 700_000;
const STACK_SAMPLES_PER_COLUMN: usize = 3;
const STACK_BLOCKS_PER_FRAME: usize = 256;
/// In CSS pixels: a call this wide gets its function's shade and an edge.
const WIDE_CALL: f32 = 5.0;

struct Brush {
    moments: Moments,
    strip: Strip,
    paints: Paints,
    /// For the lanes that a highlight leaves out.
    dimmed: Option<Paints>,
    own: Option<OwnColours>,
    names: BTreeMap<RegionId, String>,
}

impl Painter<'_> {
    fn brush(&self, per_column: usize, empty: Colour) -> Brush {
        let (definitions, theme, highlight) =
            (&self.selection.store.definitions, self.surface.theme, &self.overlays.highlight);
        let lit = highlight.regions().map(|regions| regions.resolve(definitions));
        Brush {
            moments: Moments::new(self.selection.clock, self.frame.range, self.raster.width, per_column),
            strip: Strip::new(self.raster.width, per_column),
            paints: Paints::new(definitions, lit.as_ref(), theme, empty),
            dimmed: highlight
                .is_of_lanes()
                .then(|| Paints::new(definitions, Some(&RegionSet::default()), theme, empty)),
            own: OwnColours::new(definitions, theme).filter(|_| !self.overlays.colours_by_category),
            names: BTreeMap::new(),
        }
    }

    #[inline(never)]
    pub(super) fn paint_lanes(&mut self, stripes: &[Stripe]) {
        let Some(tallest) = stripes.iter().map(|stripe| stripe.rows.len()).max() else { return };
        let affordable = SAMPLES_PER_FRAME / (self.raster.width * stripes.len());
        let per_column = affordable.clamp(1, tallest.min(MOST_SAMPLES_PER_COLUMN));
        let (mut brush, mut samples) = (self.brush(per_column, self.surface.theme.outside()), Vec::new());
        for Stripe { lane, rows } in stripes {
            let tracks: Vec<_> = self.selection.tracks_of(*lane).take(rows.len()).collect();
            for (part, &(position, track)) in tracks.iter().enumerate() {
                let [top, bottom] = [part, part + 1].map(|edge| rows.start + rows.len() * edge / tracks.len());
                brush.moments.innermost(&self.selection.store.pages, track, &mut samples);
                self.paint(&mut brush, &samples, *lane, top..bottom);
                self.add_band(&(top..bottom), *lane, Shows::Calls { track: position, depth: None });
            }
        }
        self.frame.has_time_outside_calls = brush.strip.has_used(EMPTY);
        self.add_to_legend(&brush);
    }

    #[inline(never)]
    pub(super) fn paint_stacks(&mut self, rows: &[Row]) {
        let stack = |row| {
            if let &Row { kind: RowKind::Stack { lane, track }, .. } = row { Some((row, lane, track)) } else { None }
        };
        let stacks: Vec<_> = rows.iter().filter_map(stack).collect();
        let Some(block_limit) = STACK_BLOCKS_PER_FRAME.checked_div(stacks.len()) else { return };
        let (mut brush, store) =
            (self.brush(STACK_SAMPLES_PER_COLUMN, self.surface.theme.background()), self.selection.store);
        for (row, lane, position) in stacks {
            let track = &store.lane(lane).tracks[position];
            let levels =
                brush.moments.stacks(&store.pages, track, track.depth.min(MOST_DEPTHS) as usize, block_limit.max(32));
            let pitch = (row.height - 4.0) / levels.len() as f32;
            for (depth, samples) in levels.iter().enumerate() {
                let top = row.top + 1.0 + pitch * depth as f32;
                let rows = self.pixel_rows(top, top + pitch - if pitch >= 6.0 { 1.0 } else { 0.0 });
                self.paint(&mut brush, samples, lane, rows.clone());
                self.add_band(&rows, lane, Shows::Calls { track: position, depth: Some(depth as u32) });
            }
        }
        self.add_to_legend(&brush);
    }

    fn add_to_legend(&mut self, brush: &Brush) {
        match &brush.own {
            Some(own) => own.add_to_legend(&self.selection.store.definitions, &mut self.frame),
            None => self.frame.categories.extend(brush.strip.used_categories()),
        }
    }

    fn paint(&mut self, brush: &mut Brush, samples: &[Option<RegionId>], lane: LaneId, rows: Range<usize>) {
        let (definitions, theme, ratio) =
            (&self.selection.store.definitions, self.surface.theme, self.surface.pixel_ratio);
        let is_lit =
            [lane, definitions.process_of(lane)].into_iter().any(|lane| self.overlays.highlight.has_lane(lane));
        let paints = brush.dimmed.as_ref().filter(|_| !is_lit).unwrap_or(&brush.paints);
        let wide_calls = brush.strip.fill(samples, paints, (WIDE_CALL * ratio) as usize);
        brush.own.iter_mut().for_each(|own| own.repaint(&mut brush.strip, samples, paints));
        for (id, columns) in wide_calls {
            let region = &definitions.regions[id];
            let is_dimmed = paints.of(Some(id)) == DIMMED;
            let own = brush.own.as_ref().and_then(|own| own.of(id));
            let colour = if is_dimmed { theme.dimmed() } else { own.unwrap_or(theme.region(id, region.category)) };
            brush.strip.cover(columns.clone(), colour.pixel());
            if columns.start > 0 {
                brush.strip.cover(columns.start..columns.start + 1, colour.mixed(theme.background(), 0.45).pixel());
            }
            let [left, top, width, height] =
                [columns.start, rows.start, columns.len(), rows.len()].map(|px| px as f32 / ratio);
            let rect = Rect::new(left, top, width, height);
            if rect.holds_a_label() {
                let name = brush.names.entry(id).or_insert_with(|| demangled(&region.name).into_owned());
                self.frame.picture.label(name, rect, if is_dimmed { theme.muted() } else { colour.readable() });
            }
        }
        brush.strip.copy_to(&mut self.raster, rows);
    }
}
