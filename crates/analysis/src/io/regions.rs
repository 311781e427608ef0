//! The file region summary. Bytes are split exactly, and an operation counts once in each region that it touches.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tracedrop_model::{File, FileId, Id, Interval, IoKind, IoOperation, IoTally, Pace, Transfers};

use super::filter::ChosenFiles;
use super::scan::{Order, Scan, byte_range, require_operations};
use super::{Amount, Extent, IoFilter};
use crate::{Result, Selection, Unavailable};

const MOST_BINS: u64 = 256;
const USUAL_REGIONS: u64 = 64;

/// A power of two that gives the longest of the `files` up to 64 regions.
pub fn usual_region_bytes(files: &[Extent]) -> u64 {
    files.iter().map(|extent| extent.end_byte).fold(1, u64::max).div_ceil(USUAL_REGIONS).next_power_of_two()
}

fn checked_size(selection: &Selection, size: u64) -> Result<u64> {
    require_operations(selection)?;
    Some(size).filter(|&size| size > 0).ok_or(Unavailable::TooSmall("region"))
}

/// The first and the last region of some bytes.
#[inline]
fn touched((start, end): (u64, u64), size: u64) -> (u64, u64) {
    // Dividing is slow, and most sizes that people choose need none.
    if size.is_power_of_two() {
        return (start >> size.trailing_zeros(), (end - 1) >> size.trailing_zeros());
    }
    let first = start / size;
    (first, if end - first * size <= size { first } else { (end - 1) / size })
}

/// The regions of a few files, several to a bin where they are too many to draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionMap {
    pub region_bytes: u64,
    pub regions_per_bin: u64,
    pub files: Vec<(File, Vec<Amount>)>,
}

pub async fn region_map(selection: &Selection<'_>, files: &[Extent], size: u64, pace: &Pace) -> Result<RegionMap> {
    let (size, definitions) = (checked_size(selection, size)?, &selection.store.definitions);
    let files: Vec<&Extent> = files.iter().filter(|own| definitions.files.get(own.file).is_some()).collect();
    let regions = |extent: &Extent| extent.end_byte.div_ceil(size);
    let shift = files.iter().map(|own| regions(own)).fold(1, u64::max).div_ceil(MOST_BINS).next_power_of_two().ilog2();
    let mut row_of = vec![0; definitions.files.len()];
    files.iter().enumerate().for_each(|(row, own)| row_of[own.file.index()] = row);
    let empty =
        |own: &&Extent| vec![(IoTally::default(), Interval::NOTHING); regions(own).div_ceil(1 << shift) as usize];
    let mut rows: Vec<_> = files.iter().map(empty).collect();
    let chosen = ChosenFiles::only(definitions, files.iter().map(|own| own.file));
    Scan::new(selection, chosen, Order::WithinProcess)
        .run(
            pace,
            #[inline(always)]
            |_, operation: &IoOperation| {
                let Some((mut start, end)) = byte_range(operation) else { return };
                let (mut first, last) = touched((start, end), size);
                for (tally, span) in rows[row_of[operation.file.index()]].iter_mut().skip((first >> shift) as usize) {
                    let last_here = last.min(first | ((1 << shift) - 1));
                    let end_here = if last_here == last { end } else { (last_here + 1) * size };
                    let side = if operation.kind == IoKind::Read { &mut tally.reads } else { &mut tally.writes };
                    side.add(Transfers { count: last_here - first + 1, bytes: end_here - start, ticks: 0 });
                    span.include(operation.span);
                    if last_here == last {
                        break;
                    }
                    (first, start) = (last_here + 1, end_here);
                }
            },
        )
        .await;
    let named = files.iter().zip(rows).map(|(own, bins)| {
        let amounts = bins.iter().map(|(tally, span)| Amount::new(tally, *span, selection.clock));
        (definitions.files[own.file].clone(), amounts.collect())
    });
    Ok(RegionMap { region_bytes: size, regions_per_bin: 1 << shift, files: named.collect() })
}

#[derive(Clone, Debug, PartialEq)]
pub struct RegionRow {
    pub file: FileId,
    /// Its number and first byte. None for the row of the reads and writes whose offset is unknown.
    pub region: Option<(u64, u64)>,
    pub amount: Amount,
}

/// The rows by file and region. Only the regions where the figures change are held, since one large write can make
/// millions of equal rows.
pub async fn region_rows(
    selection: &Selection<'_>,
    filter: &IoFilter,
    size: u64,
    pace: &Pace,
) -> Result<impl Iterator<Item = RegionRow> + use<>> {
    let (size, files) = (checked_size(selection, size)?, filter.apply(&selection.store.definitions)?);
    // Reads, writes and their bytes, as wrapping differences from the region before.
    let mut steps = FxHashMap::<(FileId, u64), [u64; 4]>::default();
    let mut unplaced = BTreeMap::<FileId, IoTally>::new();
    let count = |_, operation: &IoOperation| {
        if operation.offset.is_none() && operation.bytes > 0 {
            unplaced.entry(operation.file).or_default().count(operation);
        }
        let Some((start, end)) = byte_range(operation) else { return };
        let ((first, last), side) = (touched((start, end), size), usize::from(operation.kind == IoKind::Write));
        let mut step = |region, count: u64, bytes: u64| {
            let step = steps.entry((operation.file, region)).or_default();
            (step[side], step[2 + side]) = (step[side].wrapping_add(count), step[2 + side].wrapping_add(bytes));
        };
        let (head, tail) = ((end - start).min(size - start % size), end - start.max(last * size));
        step(first, 1, head);
        if first < last {
            step(first + 1, 0, size - head);
            step(last, 0, tail.wrapping_sub(size));
        }
        step(last + 1, 1u64.wrapping_neg(), tail.wrapping_neg());
    };
    Scan::new(selection, files, Order::WithinProcess).run(pace, count).await;
    let mut steps: Vec<_> = steps.into_iter().filter(|(_, step)| *step != [0; 4]).collect();
    steps.sort_unstable_by_key(|&(key, _)| key);
    let mut sums = [0u64; 4];
    let placed = (1..steps.len()).flat_map(move |next| {
        let ((file, first), step) = steps[next - 1];
        sums = std::array::from_fn(|at| sums[at].wrapping_add(step[at]));
        let [reads, writes, bytes_read, bytes_written] = sums;
        let amount = Amount { reads, writes, bytes_read, bytes_written, span_s: None };
        let end = if reads + writes > 0 { steps[next].0.1 } else { first };
        (first..end).map(move |region| RegionRow { file, region: Some((region, region * size)), amount })
    });
    Ok(placed.chain(unplaced.into_iter().map(|(file, own)| RegionRow { file, region: None, amount: Amount::of(&own) })))
}
