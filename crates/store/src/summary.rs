use tracedrop_model::{Id, Interval, RegionId, Time};

use crate::columns::{Reader, Writer, unzigzag, zigzag};
use crate::{Call, Totals};

/// A table is kept only where it is this many times shorter than the events it stands for.
const EVENTS_PER_TABLE_ROW: u64 = 12;
/// Nothing is carried, and the table has no rows.
const NO_CALLS: &[u8] = &[0, 1, 0];

/// The page that describes a node of a track's tree.
pub(crate) struct Summary<'a> {
    carried: &'a [u8],
    table: &'a [u8],
}

impl<'a> Summary<'a> {
    pub fn write(writer: &mut Writer, events: u64, carried: &[Call], table: &[(RegionId, Totals)]) {
        let mut part = Vec::new();
        if !carried.is_empty() {
            Writer::page(&mut part, |writer| {
                writer.table(carried, |Call { region, span, depth }| {
                    [region.number().into(), span.end.0 as u64, span.ticks(), (*depth).into()]
                });
            });
        }
        writer.bytes(&part);
        let has_table = table.len() as u64 * EVENTS_PER_TABLE_ROW <= events;
        writer.number(has_table.into());
        if has_table {
            // Most figures are stored as the difference from a close relative, which is often zero.
            writer.table(table, |(region, totals)| {
                let Totals { calls, inclusive, exclusive, durations, shortest, longest } = *totals;
                [
                    region.number().into(),
                    calls,
                    exclusive,
                    inclusive.wrapping_sub(exclusive),
                    zigzag(durations.wrapping_sub(inclusive)),
                    shortest.wrapping_add(1),
                    longest.wrapping_sub(shortest.wrapping_add(1).saturating_sub(1)),
                ]
            });
        }
    }

    /// A page that could not be read counts as one of no calls.
    pub fn read(page: Option<&'a [u8]>) -> Summary<'a> {
        let mut reader = Reader(page.unwrap_or(NO_CALLS));
        Summary { carried: reader.bytes(), table: reader.0 }
    }

    /// The calls that end in the node but may have begun before it, in the order in which they end. Their durations
    /// are not in its table.
    pub fn carried(&self) -> impl Iterator<Item = Call> + use<> {
        let rows = (!self.carried.is_empty()).then(|| Reader(self.carried).table());
        rows.into_iter().flatten().map(|[region, end, ticks, depth]| Call {
            region: RegionId::from_index(region as usize - 1),
            span: Interval { start: Time::from_unsigned(end.wrapping_sub(ticks)), end: Time::from_unsigned(end) },
            depth: depth as u32,
        })
    }

    pub fn table(&self) -> Option<impl Iterator<Item = (RegionId, Totals)> + use<>> {
        let mut reader = Reader(self.table);
        (reader.number() == 1).then(|| {
            reader.table().map(|[region, calls, exclusive, in_callees, overhang, above_shortest, spread]| {
                let inclusive = exclusive.wrapping_add(in_callees);
                let totals = Totals {
                    calls,
                    inclusive,
                    exclusive,
                    durations: inclusive.wrapping_add(unzigzag(overhang)),
                    shortest: above_shortest.wrapping_sub(1),
                    longest: above_shortest.saturating_sub(1).wrapping_add(spread),
                };
                (RegionId::from_index(region as usize - 1), totals)
            })
        })
    }
}
