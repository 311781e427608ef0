//! Who did what with each file: from the operations, and from the tracer's own totals where they say more.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tracedrop_model::{
    FileId, FileUse, FileUser, Id, Interval, IoKind, IoOperation, IoTally, LaneId, Pace, SIZE_CLASS_ENDS,
};

use super::filter::ChosenFiles;
use super::scan::{Order, Scan, byte_range, is_summarised};
use super::{IoFilter, is_recorded};
use crate::{Result, Selection, Unavailable};

#[derive(Clone, Copy, Default)]
pub(super) struct FileFacts {
    /// The end of the highest byte that an operation moved.
    pub end_byte: u64,
    pub open_ticks: u64,
    /// Those of reads and writes whose offset is unknown.
    pub unplaced_bytes: u64,
    /// Whether totals of the tracer are among its uses. Those know no closes.
    pub is_counted: bool,
}

pub(super) struct Uses {
    /// In all interfaces.
    pub all: Vec<FileUse>,
    /// By file.
    pub facts: Vec<FileFacts>,
}

struct Growing {
    own: FileUse,
    previous_ends: [u64; 2],
    end_byte: u64,
    unplaced_bytes: u64,
}

impl Growing {
    #[inline(always)]
    fn count(&mut self, operation: &IoOperation) {
        self.own.span.include(operation.span);
        self.own.tally.count(operation);
        let side = match operation.kind {
            IoKind::Read => 0,
            IoKind::Write => 1,
            _ => return,
        };
        self.own.sizes[side][SIZE_CLASS_ENDS.iter().take_while(|&&end| end < operation.bytes).count()] += 1;
        self.own.collective[side] += u64::from(operation.is_collective);
        if let Some((start, end)) = byte_range(operation) {
            self.own.backward[side] += u64::from(start < std::mem::replace(&mut self.previous_ends[side], end));
            self.end_byte = self.end_byte.max(end);
        } else {
            self.unplaced_bytes = self.unplaced_bytes.saturating_add(operation.bytes);
        }
    }
}

impl Uses {
    pub async fn new(selection: &Selection<'_>, filter: &IoFilter, pace: &Pace) -> Result<Uses> {
        let (store, definitions) = (selection.store, &selection.store.definitions);
        if !is_recorded(store) {
            return Err(Unavailable::NotRecorded("I/O"));
        }
        let (mut growing, mut latest) = (IndexMap::<(FileId, LaneId), Growing, FxBuildHasher>::default(), 0);
        let mut scan = Scan::new(selection, filter.in_all_interfaces(definitions), Order::WithinProcess);
        scan.run(
            pace,
            #[inline(always)]
            |lane, operation: &IoOperation| {
                if !is_summarised(operation) {
                    return;
                }
                if growing.get_index(latest).is_none_or(|(key, _)| *key != (operation.file, lane)) {
                    let entry = growing.entry((operation.file, lane));
                    latest = entry.index();
                    let own = || FileUse::new(operation.file, FileUser::Lane(lane));
                    entry.or_insert_with(|| Growing {
                        own: own(),
                        previous_ends: [0; 2],
                        end_byte: 0,
                        unplaced_bytes: 0,
                    });
                }
                growing[latest].count(operation);
            },
        )
        .await;

        let mut facts = vec![FileFacts::default(); definitions.files.len()];
        for opening in scan.openings() {
            let ticks = &mut facts[opening.file.index()].open_ticks;
            *ticks = ticks.saturating_add(opening.ticks);
        }
        for Growing { own, end_byte, unplaced_bytes, .. } in growing.values() {
            let facts = &mut facts[own.file.index()];
            facts.end_byte = facts.end_byte.max(*end_byte);
            facts.unplaced_bytes = facts.unplaced_bytes.saturating_add(*unplaced_bytes);
        }
        let mut uses = Uses { all: growing.into_values().map(|growing| growing.own).collect(), facts };
        if let Some(recorded) = store.recorded_io.as_ref().filter(|_| selection.is_whole_run()) {
            uses.join(&recorded.uses, &filter.in_all_interfaces(definitions));
        }
        Ok(uses)
    }

    /// Reads and writes come from the operations, unless the totals show that some of those are missing.
    fn join(&mut self, counted: &[FileUse], files: &ChosenFiles) {
        let mut requests = FxHashMap::<FileId, [u64; 2]>::default();
        for (side, uses) in [&self.all[..], counted].into_iter().enumerate() {
            for own in uses {
                let sum = &mut requests.entry(own.file).or_default()[side];
                *sum = sum.saturating_add(own.tally.transfers().count);
            }
        }
        let is_traced = |file| requests[&file][0] >= requests[&file][1].max(1);
        counted.iter().for_each(|own| self.facts[own.file.index()].is_counted = true);
        self.all.retain(|own| is_traced(own.file) || !self.facts[own.file.index()].is_counted);
        self.all.extend(counted.iter().filter(|own| files.contains(own.file)).map(|own| match is_traced(own.file) {
            false => own.clone(),
            true => FileUse {
                tally: IoTally { reads: Default::default(), writes: Default::default(), ..own.tally },
                sizes: Default::default(),
                backward: [0; 2],
                extremes: None,
                ..own.clone()
            },
        }));
    }
}

pub(super) fn user_name(selection: &Selection, user: FileUser) -> String {
    match user {
        FileUser::Lane(lane) => selection.lane_name(lane).to_owned(),
        FileUser::Rank(rank) => format!("rank {rank}"),
        FileUser::AllRanks => "all ranks".into(),
    }
}

/// The uses of each file, in the order of its definition.
pub(super) fn by_file<'a>(uses: impl Iterator<Item = &'a FileUse>) -> Vec<Vec<&'a FileUse>> {
    let mut uses: Vec<&FileUse> = uses.collect();
    uses.sort_by_key(|own| own.file);
    uses.chunk_by(|a, b| a.file == b.file).map(<[_]>::to_vec).collect()
}

pub(super) fn is_on_timeline(uses: &[&FileUse]) -> bool {
    uses.iter().any(|own| matches!(own.user, FileUser::Lane(_)))
}

pub(super) fn total(uses: &[&FileUse]) -> (IoTally, Interval) {
    let (mut tally, mut span) = (IoTally::default(), Interval::NOTHING);
    for own in uses {
        tally.add(&own.tally);
        span.include(own.span);
    }
    (tally, span)
}
