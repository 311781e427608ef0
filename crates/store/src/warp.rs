//! A copy of a store on other clocks.

use tracedrop_model::{Interval, LaneId, Pace, Time};

use crate::rows::{cell_time, time_cell};
use crate::{Batch, CallBlock, Pages, Rows, SeriesKind, Store, Tally};

/// Where message ends keep how long before they were posted.
const POSTED_CELL: usize = 7;

/// Rising pairs of an old time and its new one. Time runs evenly between them, and at its old pace outside them.
#[derive(Clone, Debug, Default)]
pub struct Warp(pub Vec<(Time, Time)>);

impl Warp {
    /// `hint` is how many pairs came before the last time asked for, which is usually close.
    fn at(&self, time: Time, hint: &mut usize) -> Time {
        let fits = |passed: usize| {
            (passed == 0 || self.0[passed - 1].0 <= time) && self.0.get(passed).is_none_or(|next| time < next.0)
        };
        if !fits(*hint) {
            *hint = if *hint < self.0.len() && fits(*hint + 1) {
                *hint + 1
            } else {
                self.0.partition_point(|pair| pair.0 <= time)
            };
        }
        match (hint.checked_sub(1).map(|last| self.0[last]), self.0.get(*hint).copied()) {
            (Some(from), Some(to)) => {
                let share = time.since(from.0) as f64 / to.0.since(from.0) as f64;
                from.1.after((share * Interval::new(from.1, to.1).ticks() as f64) as u64).min(to.1.max(from.1))
            }
            (Some((old, new)), _) | (_, Some((old, new))) => Time(new.0.saturating_add(time.0.saturating_sub(old.0))),
            (None, None) => time,
        }
    }
}

impl Store {
    pub async fn warped(&self, warp_of: impl Fn(LaneId) -> Warp, pace: &Pace) -> Store {
        let (mut copy, mut span) = (Store::new(self.definitions.clone()), Interval::NOTHING);
        copy.pages = Pages::within(self.pages.budget().share(2));
        let (mut block, mut tally, mut serial) = (CallBlock::default(), Tally::default(), 0);
        for (done, (lane, data)) in self.lanes().enumerate() {
            let (warp, mut hint) = (warp_of(lane), 0);
            let mut warped = |time| {
                let time = warp.at(time, &mut hint);
                span.include(Interval::at(time));
                time
            };
            for track in &data.tracks {
                serial += 1;
                for index in track.blocks_in(Interval::ALL) {
                    track.read_block(&self.pages, index, &mut block);
                    if block.times.is_empty() {
                        break;
                    }
                    let starts = block.open.iter_mut().map(|call| &mut call.start).chain([&mut block.start]);
                    starts.chain(&mut block.times).for_each(|time| *time = warped(*time));
                    let mut batch = Batch::default();
                    batch.add_calls(lane, track.layer, serial, &block, &mut tally);
                    copy.append(0, batch);
                    pace.step(done, self.lanes().len()).await;
                }
            }
            for (&kind, stored) in
                data.series.iter().flat_map(|(kind, blocks)| blocks.iter().map(move |block| (kind, block)))
            {
                let Some(page) = self.pages.get(stored.page) else { break };
                let (mut rows, mut batch) = (Rows::default().unseal(kind, &page), Batch::default());
                let width = rows.cells.len() / rows.len;
                for row in rows.cells.chunks_exact_mut(width) {
                    let old = cell_time(row[0]);
                    let start = warped(old);
                    if kind == SeriesKind::Receives {
                        row[POSTED_CELL] = start.since(warped(cell_time(row[0] - row[POSTED_CELL])));
                    }
                    (row[0], row[1]) = (time_cell(start), warped(old.after(row[1])).since(start));
                }
                batch.add_rows(lane, &mut rows);
                copy.append(0, batch);
                pace.pause().await;
            }
        }
        copy.findings = crate::Findings { span, ..self.findings.clone() };
        copy
    }
}
