//! The time window summary. Window k starts k sizes after the trace's first event.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tracedrop_model::{Clock, FileId, IoOperation, IoTally, Pace, Time};
use tracedrop_store::{Rows, SeriesKind};

use super::IoFilter;
use super::scan::{Order, Scan, is_summarised, require_operations};
use crate::{Result, Selection, Unavailable};

const MOST_BINS: u64 = 400;
const USUAL_WINDOWS: f64 = 100.0;
/// Floats number them exactly up to here.
const MOST_WINDOWS: f64 = (1u64 << 53) as f64;

#[derive(Clone, Copy)]
struct Windows {
    size_s: f64,
    size_ticks: f64,
    origin: Time,
}

impl Windows {
    /// Without a size, a round one that gives the selection up to a hundred windows.
    fn new(selection: &Selection, size_s: Option<f64>) -> Result<Windows> {
        require_operations(selection)?;
        let clock = selection.clock;
        let size_s = size_s.unwrap_or_else(|| usual_size_s(selection.span().ticks(), clock));
        let exact = size_s * clock.ticks_per_second as f64;
        // 0.1 s is a whole number of ticks, though its float is not.
        let size_ticks = if (exact - exact.round()).abs() < exact * 1e-12 { exact.round() } else { exact };
        match size_ticks > 0.0 && clock.span.ticks() as f64 / size_ticks < MOST_WINDOWS {
            true => Ok(Windows { size_s, size_ticks, origin: clock.span.start }),
            false => Err(Unavailable::TooSmall("window")),
        }
    }

    #[inline]
    fn holding(self, time: Time) -> u64 {
        (time.max(self.origin).since(self.origin) as f64 / self.size_ticks) as u64
    }
}

fn usual_size_s(ticks: u64, clock: Clock) -> f64 {
    let rough = (clock.seconds(ticks) / USUAL_WINDOWS).max(clock.seconds(1u64));
    let sizes = (-18..20).flat_map(|power| [1, 2, 5].map(|digit| format!("{digit}e{power}")));
    sizes.filter_map(|size| size.parse().ok()).find(|&size| size >= rough).unwrap_or(rough)
}

/// The windows of all chosen files together, several to a bin where they are too many to draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowBins {
    pub window_s: f64,
    pub first_window: u64,
    pub windows_per_bin: u64,
    pub bins: Vec<IoTally>,
}

impl WindowBins {
    pub fn start_s(&self, bin: usize) -> f64 {
        (self.first_window + bin as u64 * self.windows_per_bin) as f64 * self.window_s
    }
}

pub async fn window_bins(
    selection: &Selection<'_>,
    filter: &IoFilter,
    size_s: Option<f64>,
    pace: &Pace,
) -> Result<WindowBins> {
    let (windows, files) = (Windows::new(selection, size_s)?, filter.apply(&selection.store.definitions)?);
    let [first_window, last] = [selection.span().start, selection.span().end].map(|time| windows.holding(time));
    let windows_per_bin = (last - first_window + 1).div_ceil(MOST_BINS);
    let mut bins = vec![IoTally::default(); ((last - first_window) / windows_per_bin + 1) as usize];
    let (blocks, mut rows, last_bin) = (selection.blocks(SeriesKind::Io), Rows::default(), bins.len() - 1);
    let bin_of = |time| ((windows.holding(time).saturating_sub(first_window) / windows_per_bin) as usize).min(last_bin);
    for (done, (_, block)) in blocks.iter().enumerate() {
        let only_bin = Some(bin_of(block.span.start)).filter(|&bin| bin == bin_of(block.span.end));
        rows.read::<IoOperation>(&selection.store.pages, block.page)
            .filter(|own| files.contains(own.file) && selection.window.contains(own.span.start) && is_summarised(own))
            .for_each(|own| bins[only_bin.unwrap_or_else(|| bin_of(own.span.start))].count(&own));
        pace.step(done, blocks.len()).await;
    }
    Ok(WindowBins { window_s: windows.size_s, first_window, windows_per_bin, bins })
}

#[derive(Clone, Debug, PartialEq)]
pub struct WindowRow {
    pub window: u64,
    pub start_s: f64,
    pub file: FileId,
    pub tally: IoTally,
}

/// Gives the rows in order of time, and holds only those of one window.
pub struct WindowRows<'a> {
    scan: Scan<'a>,
    windows: Windows,
    pending: BTreeMap<(u64, FileId), IoTally>,
}

impl<'a> WindowRows<'a> {
    pub fn new(selection: &Selection<'a>, filter: &IoFilter, size_s: Option<f64>) -> Result<WindowRows<'a>> {
        let (windows, files) = (Windows::new(selection, size_s)?, filter.apply(&selection.store.definitions)?);
        Ok(WindowRows { scan: Scan::new(selection, files, Order::AcrossLanes), windows, pending: BTreeMap::new() })
    }

    /// The next few, or none at the end.
    pub async fn next_rows(&mut self, pace: &Pace) -> Option<Vec<WindowRow>> {
        let (windows, mut rows) = (self.windows, Vec::new());
        loop {
            let has_more = self.scan.step(&mut |_, own| {
                if is_summarised(own) {
                    self.pending.entry((windows.holding(own.span.start), own.file)).or_default().count(own);
                }
            });
            let growing = self.pending.last_key_value().filter(|_| has_more).map(|(key, _)| key.0);
            while let Some(entry) = self.pending.first_entry().filter(|entry| Some(entry.key().0) != growing) {
                let ((window, file), tally) = entry.remove_entry();
                rows.push(WindowRow { window, start_s: window as f64 * windows.size_s, file, tally });
            }
            self.scan.pause(pace).await;
            if !has_more || !rows.is_empty() {
                return Some(rows).filter(|rows| !rows.is_empty());
            }
        }
    }
}
