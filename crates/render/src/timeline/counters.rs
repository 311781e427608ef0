//! Paints counters: as a chart under an expanded lane, or as a heat map over all lanes.

use tracedrop_analysis::counters::{Bins, means};
use tracedrop_model::{CounterId, LaneId};

use super::layout::Stripe;
use super::{Painter, Row, RowKind, Shows};
use crate::picture::{Anchor, Rect};
use crate::text::text_width;
use crate::units;

/// In CSS pixels.
const BIN_WIDTH: f32 = 2.0;
const BLOCKS_PER_FRAME: usize = 512;

/// The least and the greatest.
fn extent<'a>(values: impl Iterator<Item = &'a f32>) -> Option<(f32, f32)> {
    values.filter(|value| value.is_finite()).map(|&value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

fn level(value: f32, (least, most): (f32, f32)) -> f32 {
    if most > least { (value - least) / (most - least) } else { 0.5 }
}

impl Painter<'_> {
    fn values(&self, lane: LaneId, counter: CounterId, block_limit: usize) -> Vec<f32> {
        let (range, count) = (self.frame.range, (self.surface.width / BIN_WIDTH).ceil().max(1.0) as usize);
        let bins = Bins { from_s: range.from_s, to_s: range.to_s, count };
        let means = means(self.selection.store, lane, counter, bins, block_limit.max(3));
        means.into_iter().map(|mean| mean.unwrap_or(f64::NAN) as f32).collect()
    }

    fn unit(&self, counter: CounterId) -> String {
        let counter = &self.selection.store.definitions.counters[counter];
        format!("{}{}", counter.unit.trim_matches('#'), if counter.mode.is_rate() { "/s" } else { "" })
    }

    fn add_values(&mut self, rows: &std::ops::Range<usize>, lane: LaneId, counter: CounterId, values: Vec<f32>) {
        let (name, lane_name) =
            (&self.selection.store.definitions.counters[counter].name, self.selection.lane_name(lane));
        self.add_band(
            rows,
            lane,
            Shows::Values { title: format!("{name} on {lane_name}"), unit: self.unit(counter), values },
        );
    }

    #[inline(never)]
    pub(super) fn paint_heat_map(&mut self, stripes: &[Stripe], counter: CounterId) {
        let block_limit = BLOCKS_PER_FRAME / stripes.len().max(1);
        let lanes: Vec<_> = stripes.iter().map(|stripe| self.values(stripe.lane, counter, block_limit)).collect();
        let (extent, theme) = (extent(lanes.iter().flatten()).unwrap_or_default(), self.surface.theme);
        let scale: Vec<u32> = (0..=255).map(|step| theme.heat(f64::from(step) / 255.0).pixel()).collect();
        for (Stripe { lane, rows }, values) in stripes.iter().zip(lanes) {
            let pixel = |x: usize| match values[x * values.len() / self.raster.width] {
                value if value.is_finite() => scale[usize::from((255.0 * level(value, extent)) as u8)],
                _ => theme.background().pixel(),
            };
            let pixels: Vec<u32> = (0..self.raster.width).map(pixel).collect();
            rows.clone().for_each(|y| self.raster.row(y).copy_from_slice(&pixels));
            self.add_values(rows, *lane, counter, values);
        }
        let ends = units::amounts([extent.0.into(), extent.1.into()], &self.unit(counter));
        self.frame.heat_scale = Some((self.selection.store.definitions.counters[counter].name.clone(), ends));
    }

    #[inline(never)]
    pub(super) fn paint_counters(&mut self, rows: &[Row]) {
        let theme = self.surface.theme;
        let (edge, body) = (theme.neutral().pixel(), theme.neutral().mixed(theme.background(), 0.6).pixel());
        for row in rows {
            let RowKind::Counter { lane, counter } = row.kind else { continue };
            let values = self.values(lane, counter, BLOCKS_PER_FRAME / 8);
            let Some((least, most)) = extent(values.iter()) else { continue };
            let (pixel_rows, width) = (self.pixel_rows(row.top + 2.0, row.top + row.height - 2.0), self.raster.width);
            for x in 0..width {
                let value = values[x * values.len() / width];
                let extent = (least.min(0.0), most.max(f32::MIN_POSITIVE));
                let rise = (level(value, extent) * pixel_rows.len() as f32).round().max(1.0) as usize;
                for (step, y) in pixel_rows.clone().rev().enumerate().take(if value.is_finite() { rise } else { 0 }) {
                    self.raster.row(y)[x] = if step + 1 == rise { edge } else { body };
                }
            }
            let peak = format!("max {}", units::amount(most.into(), &self.unit(counter)));
            let plate = Rect::new(2.0, row.top + 4.0, text_width(&peak) + 4.0, 13.0);
            self.frame.picture.fill(plate, theme.background().faded(0.75));
            self.frame.picture.text(peak, (4.0, plate.middle().1), Anchor::Start, theme.ink());
            self.add_values(&pixel_rows, lane, counter, values);
        }
    }
}
