//! From a lane's samples to pixels.
//!
//! A pixel column that spans many calls is not given to the longest of them. Its samples are stacked by category, so
//! that each category gets its true share of the paint, and a lane reads as a small chart of shares over time.

use std::collections::BTreeSet;
use std::ops::Range;

use tracedrop_analysis::names::RegionSet;
use tracedrop_model::{Category, Definitions, Id, RegionId};
use tracedrop_store::sample_fraction;

use crate::picture::Raster;
use crate::{Colour, Theme};

/// A column's samples are counted in four bits for each paint.
pub(super) const MOST_SAMPLES_PER_COLUMN: usize = 8;
/// The paints are the categories, then these.
pub(super) const DIMMED: usize = Category::COUNT;
pub(super) const EMPTY: usize = DIMMED + 1;

pub(super) struct Paints {
    /// By region number; 0 is no region.
    of_region: Vec<u8>,
    pub pixels: [u32; 16],
}

impl Paints {
    /// With `lit`, all other regions are dimmed.
    pub fn new(definitions: &Definitions, lit: Option<&RegionSet>, theme: Theme, empty: Colour) -> Paints {
        let regions = definitions.regions.iter();
        let paints =
            regions.map(
                |(id, region)| {
                    if lit.is_none_or(|lit| lit.contains(id)) { region.category as u8 } else { DIMMED as u8 }
                },
            );
        let colour = |paint: usize| match Category::ALL.get(paint) {
            Some(&category) => theme.category(category),
            None if paint == DIMMED => theme.dimmed(),
            None => empty,
        };
        Paints {
            of_region: [EMPTY as u8].into_iter().chain(paints).collect(),
            pixels: std::array::from_fn(|paint| colour(paint).pixel()),
        }
    }

    #[inline]
    pub fn of(&self, region: Option<RegionId>) -> usize {
        self.of_region[RegionId::number_or_zero(region) as usize].into()
    }
}

/// One stripe's pixels, a row for each sample of a column.
pub(super) struct Strip {
    width: usize,
    layers: usize,
    pixels: Vec<u32>,
    /// For each column, a number from 0 to 1.
    dither: Vec<f32>,
    /// Four bits for each paint, some of them set if it was used.
    used: u64,
}

impl Strip {
    pub fn new(width: usize, layers: usize) -> Strip {
        let dither = (0..width as u64).map(|column| sample_fraction(column) as f32).collect();
        Strip { width, layers, pixels: vec![0; width * layers], dither, used: 0 }
    }

    /// Takes `samples`, and returns the runs of at least `least_run` columns that lie wholly in one region.
    #[inline(never)]
    pub fn fill(
        &mut self,
        samples: &[Option<RegionId>],
        paints: &Paints,
        least_run: usize,
    ) -> Vec<(RegionId, Range<usize>)> {
        let (mut runs, mut run) = (Vec::new(), (None, 0));
        let mut end_run = |(region, start): (Option<RegionId>, usize), end: usize| {
            runs.extend(region.filter(|_| end - start >= least_run).map(|region| (region, start..end)));
        };
        for (x, column) in samples.chunks_exact(self.layers).enumerate() {
            let (mut counts, mut is_whole) = (0u64, true);
            for &sample in column {
                counts += 1 << (4 * paints.of(sample));
                is_whole &= sample == column[0];
            }
            self.used |= counts;
            for layer in self.pixels.chunks_exact_mut(self.width) {
                let bit = counts.trailing_zeros() & 60;
                counts -= 1 << bit;
                layer[x] = paints.pixels[bit as usize / 4];
            }
            let region = column[0].filter(|_| is_whole);
            if region != run.0 {
                end_run(std::mem::replace(&mut run, (region, x)), x);
            }
        }
        end_run(run, self.width);
        runs
    }

    pub fn layers(&self) -> usize {
        self.layers
    }

    #[inline]
    pub fn set(&mut self, column: usize, layer: usize, pixel: u32) {
        self.pixels[layer * self.width + column] = pixel;
    }

    pub fn cover(&mut self, columns: Range<usize>, pixel: u32) {
        self.pixels.chunks_exact_mut(self.width).for_each(|layer| layer[columns.clone()].fill(pixel));
    }

    /// Stretches the strip over `rows`. A pixel row that straddles two layers takes from each by its part.
    #[inline(never)]
    pub fn copy_to(&self, raster: &mut Raster, rows: Range<usize>) {
        let layers_per_row = self.layers as f32 / rows.len() as f32;
        let layer = |index: usize| &self.pixels[index.min(self.layers - 1) * self.width..][..self.width];
        for (index, y) in rows.enumerate() {
            let (top, row) = (index as f32 * layers_per_row, raster.row(y));
            let upper_part = (1.0 - top.fract()) / layers_per_row;
            if layers_per_row > 1.0 {
                for (x, (pixel, dither)) in row.iter_mut().zip(&self.dither).enumerate() {
                    *pixel = layer((top + dither * layers_per_row) as usize)[x];
                }
            } else if upper_part >= 1.0 {
                row.copy_from_slice(layer(top as usize));
            } else {
                let choices = layer(top as usize).iter().zip(layer(top as usize + 1)).zip(&self.dither);
                for (pixel, ((&upper, &lower), &dither)) in row.iter_mut().zip(choices) {
                    *pixel = if dither < upper_part { upper } else { lower };
                }
            }
        }
    }

    pub fn has_used(&self, paint: usize) -> bool {
        self.used >> (4 * paint) & 15 != 0
    }

    pub fn used_categories(&self) -> BTreeSet<Category> {
        Category::ALL.into_iter().filter(|&category| self.has_used(category as usize)).collect()
    }
}
