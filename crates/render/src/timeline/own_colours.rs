//! Paints regions in the colours that their trace gives them, in place of their categories'.

use std::cmp::Reverse;

use tracedrop_analysis::names::RegionLabel;
use tracedrop_model::{Definitions, Id, RegionId};

use super::Frame;
use super::strip::{DIMMED, MOST_SAMPLES_PER_COLUMN, Paints, Strip};
use crate::{Colour, Theme};

const MOST_IN_LEGEND: usize = 8;

/// Both lists are by region number, where 0 is no region.
pub(super) struct OwnColours {
    colours: Vec<Option<Colour>>,
    samples: Vec<u32>,
}

impl OwnColours {
    /// None if no region has one.
    pub fn new(definitions: &Definitions, theme: Theme) -> Option<OwnColours> {
        let own = definitions.regions.iter().map(|(id, region)| theme.own(id, region.colouring));
        let colours: Vec<_> = [None].into_iter().chain(own).collect();
        colours.iter().any(Option::is_some).then(|| OwnColours { samples: vec![0; colours.len()], colours })
    }

    pub fn of(&self, region: RegionId) -> Option<Colour> {
        self.colours[region.number() as usize]
    }

    /// Stacks each column's samples by region.
    pub fn repaint(&mut self, strip: &mut Strip, samples: &[Option<RegionId>], paints: &Paints) {
        let mut sorted = [None; MOST_SAMPLES_PER_COLUMN];
        let sorted = &mut sorted[..strip.layers()];
        for (x, column) in samples.chunks_exact(strip.layers()).enumerate() {
            sorted.copy_from_slice(column);
            sorted.sort_unstable();
            for (layer, &region) in sorted.iter().enumerate() {
                let (number, paint) = (RegionId::number_or_zero(region) as usize, paints.of(region));
                self.samples[number] += 1;
                let own = self.colours[number].filter(|_| paint != DIMMED);
                strip.set(x, layer, own.map_or(paints.pixels[paint], Colour::pixel));
            }
        }
    }

    /// Lists the regions that got most paint, and the categories of those without a colour of their own.
    pub fn add_to_legend(&self, definitions: &Definitions, frame: &mut Frame) {
        let samples = |id: RegionId| self.samples[id.number() as usize];
        let mut painted: Vec<_> = definitions.regions.iter().filter(|&(id, _)| samples(id) > 0).collect();
        painted.sort_by_key(|&(id, _)| Reverse(samples(id)));
        for (id, region) in painted {
            match self.of(id) {
                None => drop(frame.categories.insert(region.category)),
                Some(_) if frame.regions.len() == MOST_IN_LEGEND => {}
                Some(_) if frame.regions.iter().any(|(listed, _)| listed.id == id) => {}
                Some(colour) => frame.regions.push((RegionLabel::new(definitions, id), colour)),
            }
        }
        frame.regions.sort_by_key(|(region, _)| region.id);
    }
}
