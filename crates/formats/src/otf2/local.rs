//! A location's own definitions: how its ids and its clock relate to the global ones.

use rustc_hash::FxHashMap;
use tracedrop_model::Time;
use tracedrop_source::Storage;

use super::Context;
use super::chunks::Chunks;
use super::cursor::Cursor;
use super::layouts::{CLOCK_OFFSET, MAPPING_TABLE, Table};
use crate::{Job, Result};

#[derive(Default)]
pub struct Local {
    tables: [FxHashMap<u64, u64>; Table::ALL.len()],
    pub clock: Offsets,
}

/// The local and the global id of each entry of a mapping table, after its size and mode.
pub fn mapping_entries(size: u64, mode: u8, body: &mut Cursor) -> Option<Vec<(u64, u64)>> {
    (0..size).map(|index| Some((if mode == 0 { index } else { body.c64()? }, body.c64()?))).collect()
}

impl Local {
    /// Also returns the file, read to its end, if the job has one.
    pub fn read<'a>(context: &Context, job: &'a Job, storage: &dyn Storage) -> Result<(Local, Option<Chunks<'a>>)> {
        let mut local = Local::default();
        let [file, _events] = job.files.as_slice() else { return Ok((local, None)) };
        let chunks = Chunks::open(file, context.definition_chunk_bytes, 0, storage)?;
        let chunks = chunks.for_each_definition(|id, mut body| {
            if id == MAPPING_TABLE {
                let (table, size, mode) = (body.u8()?, body.c64()?, body.u8()?);
                let entries = mapping_entries(size, mode, &mut body)?;
                local.tables.get_mut(usize::from(table)).into_iter().for_each(|table| table.extend(entries.clone()));
            } else if id == CLOCK_OFFSET {
                local.clock.points.push((body.u64()?, body.c64()? as i64));
            }
            Some(())
        })?;
        Ok((local, Some(chunks)))
    }

    #[inline]
    pub fn global_id(&self, table: Table, id: u64) -> u64 {
        self.tables[table as usize].get(&id).copied().unwrap_or(id)
    }
}

/// Measured offsets of a location's clock, by rising local time.
#[derive(Default)]
pub struct Offsets {
    points: Vec<(u64, i64)>,
}

/// The correction between two measurements. The first and the last segment extrapolate.
#[derive(Clone, Copy)]
pub struct Segment {
    first_tick: u64,
    last_tick: u64,
    origin: u64,
    offset: i64,
    slope: f64,
}

impl Offsets {
    pub fn corrected(&self, ticks: u64) -> Time {
        self.segment(ticks).corrected(ticks)
    }

    /// With fewer than two measurements there is no correction.
    pub fn segment(&self, ticks: u64) -> Segment {
        let [_, inner @ .., _] = self.points.as_slice() else {
            return Segment { first_tick: 0, last_tick: u64::MAX, origin: 0, offset: 0, slope: 0.0 };
        };
        let index = inner.partition_point(|&(end, _)| end < ticks);
        let ((start, offset), (end, end_offset)) = (self.points[index], self.points[index + 1]);
        Segment {
            first_tick: if index == 0 { 0 } else { start.saturating_add(1) },
            last_tick: if index == inner.len() { u64::MAX } else { end },
            origin: start,
            offset,
            slope: if end > start { end_offset.wrapping_sub(offset) as f64 / (end - start) as f64 } else { 0.0 },
        }
    }
}

impl Segment {
    #[inline(always)]
    pub fn holds(&self, ticks: u64) -> bool {
        (self.first_tick..=self.last_tick).contains(&ticks)
    }

    #[inline(always)]
    pub fn corrected(&self, ticks: u64) -> Time {
        let shifted = ticks.wrapping_add_signed(self.offset);
        if self.slope.to_bits() == 0 {
            return Time::from_unsigned(shifted);
        }
        // Adding this rounds half to even, as the reference library does, and leaves the integer in the low bits.
        // `round_ties_even` would be a function call on baseline x86-64.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        let drift = self.slope * ticks.wrapping_sub(self.origin) as i64 as f64;
        let drift = (drift + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits());
        Time::from_unsigned(shifted.wrapping_add(drift))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_interpolate_extrapolate_and_round_half_to_even() {
        let clock = Offsets { points: vec![(100, 10), (200, 60), (300, -40)] };
        let corrected = [0, 101, 103, 200, 250, 400].map(|ticks| clock.corrected(ticks).0);
        assert_eq!(corrected, [-40, 111, 115, 260, 260, 260]);
        assert_eq!(Offsets { points: vec![(100, 10)] }.corrected(5), Time(5));
    }
}
