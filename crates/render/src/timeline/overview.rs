//! The share of the lanes in each category, over time.

use tracedrop_analysis::Selection;
use tracedrop_store::sample_fraction;

use super::Surface;
use super::sampling::Moments;
use super::strip::{EMPTY, Paints};
use crate::axis::Range;
use crate::picture::Picture;

const SAMPLES_PER_COLUMN: usize = 512;
const MOST_TRACKS: usize = 256;
/// In CSS pixels.
const COLUMN_WIDTH: f32 = 2.0;

pub fn overview(selection: &Selection, surface: Surface) -> Picture {
    let (store, mut raster) = (selection.store, surface.blank());
    let tracks: Vec<_> = selection.tracks().map(|(.., track)| track).collect();
    let (sampled, columns) = (tracks.len().min(MOST_TRACKS), (surface.width / COLUMN_WIDTH).max(1.0) as usize);
    let per_column = SAMPLES_PER_COLUMN / sampled.max(8);
    let moments = Moments::new(selection.clock, Range::of(selection), columns, per_column);
    let paints = Paints::new(&store.definitions, None, surface.theme, surface.theme.outside());

    let (mut counts, mut samples) = (vec![[0; EMPTY + 1]; columns], Vec::new());
    for index in 0..sampled {
        let [first, end] = [index, index + 1].map(|edge| edge * tracks.len() / sampled);
        let track = tracks[first + (sample_fraction(index as u64) * (end - first) as f64) as usize];
        moments.innermost(&store.pages, track, &mut samples);
        for (counts, column) in counts.iter_mut().zip(samples.chunks_exact(per_column)) {
            column.iter().for_each(|&sample| counts[paints.of(sample)] += 1);
        }
    }
    let (width, height, total) = (raster.width, raster.height, (sampled * per_column).max(1));
    raster.pixels.fill(paints.pixels[EMPTY]);
    for x in 0..width {
        let mut below = 0;
        for (paint, count) in counts[x * columns / width][..EMPTY].iter().enumerate().rev() {
            let [from, to] = [below, below + count].map(|samples| (samples * height + total / 2) / total);
            (from..to).for_each(|rise| raster.row(height - 1 - rise)[x] = paints.pixels[paint]);
            below += count;
        }
    }
    Picture { raster: Some(raster), ..Picture::new(surface.width, surface.height) }
}
