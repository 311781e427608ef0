use tracedrop_model::{CounterId, CounterMode, Event, Sample};

use crate::{PageId, Pages, RowBuffer, Rows, SeriesKind};

const SAMPLES_PER_POINT: usize = 64;

/// Adds a page that keeps every 64th sample of `page`, with values that preserve the counter's mean between them.
pub(crate) fn add_outline(pages: &mut Pages, page: PageId, counter: CounterId, mode: CounterMode) -> PageId {
    let samples: Vec<Sample> = Rows::default().read(pages, page).collect();
    let last = samples.len() - 1;
    let kept: Vec<usize> = (0..last).step_by(SAMPLES_PER_POINT).chain([last]).collect();
    let mut points: Vec<Sample> = kept.iter().map(|&index| samples[index]).collect();
    for (point, ends) in kept.windows(2).enumerate() {
        let run = &samples[ends[0]..=ends[1]];
        let mean = |held: usize| {
            let area: f64 = run.windows(2).map(|pair| pair[held].value * pair[1].time.since(pair[0].time) as f64).sum();
            area / run[run.len() - 1].time.since(run[0].time).max(1) as f64
        };
        match mode {
            CounterMode::LevelUntilNext => points[point].value = mean(0),
            CounterMode::LevelSincePrevious => points[point + 1].value = mean(1),
            CounterMode::Increment => points[point + 1].value = run[1..].iter().map(|sample| sample.value).sum(),
            CounterMode::Accumulated => {}
        }
    }
    let (mut rows, mut bytes) = (RowBuffer::new(SeriesKind::Samples(counter)), Vec::new());
    points.into_iter().for_each(|point| rows.push(&Event::Sample(counter, point)));
    rows.seal(&mut bytes);
    pages.add(&bytes)
}
