//! All figures of a run's I/O that need no size to be chosen.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tracedrop_model::{Clock, File, FileId, FileUse, FileUser, Id, IoTally, LaneId, Pace, SizeCounts, compare_names};
use tracedrop_store::SeriesKind;

use super::filter::Level;
use super::findings::judge;
use super::recorded_bins::{BytesOverTime, bytes_over_time};
use super::uses::{Uses, by_file, is_on_timeline, total, user_name};
use super::{Amount, IoFilter, span_s};
use crate::finding::Finding;
use crate::{Result, Selection};

const BUSIEST_FILES: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IoReport {
    /// Turns the ticks of tallies into seconds.
    pub clock: Clock,
    /// All of them, whichever is chosen, the highest first.
    pub interfaces: Vec<InterfaceRow>,
    /// By falling bytes.
    pub files: Vec<Lifetime>,
    /// The files whose operations moved most.
    pub busiest: Vec<Extent>,
    /// Those of reads and writes whose offset is unknown.
    pub unplaced_bytes: u64,
    /// By lane, then by file.
    pub shares: Vec<Share>,
    /// Of reads and of writes.
    pub sizes: [SizeCounts; 2],
    pub over_time: Vec<BytesOverTime>,
    /// By falling cost.
    pub findings: Vec<Finding>,
    /// For a trace without single operations, how to record them.
    pub timeline_advice: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InterfaceRow {
    pub name: String,
    pub files: u64,
    pub tally: IoTally,
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lifetime {
    pub file: File,
    pub tally: IoTally,
    /// The lanes that used it.
    pub locations: u64,
    pub span_s: Option<(f64, f64)>,
    /// Unknown, like the closes, where the tracer kept only totals.
    pub open_s: Option<f64>,
    /// Whether it has single operations.
    pub is_on_timeline: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub file: FileId,
    pub end_byte: u64,
}

/// What one lane moved to and from one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub lane_name: String,
    pub lane: Option<LaneId>,
    /// Its position in [`IoReport::files`].
    pub file: usize,
    pub amount: Amount,
}

pub async fn report(selection: &Selection<'_>, filter: &IoFilter, pace: &Pace) -> Result<IoReport> {
    let (store, clock) = (selection.store, selection.clock);
    let (uses, chosen) = (Uses::new(selection, filter, pace).await?, filter.apply(&store.definitions)?);
    let mut files = by_file(uses.all.iter().filter(|own| chosen.contains(own.file)));
    files.sort_by_cached_key(|uses| {
        (Reverse(total(uses).0.transfers().bytes), &store.definitions.files[uses[0].file].name)
    });
    let extent = |file: FileId| Extent { file, end_byte: uses.facts[file.index()].end_byte };
    let extents = files.iter().map(|uses| extent(uses[0].file));
    let mut sizes = [SizeCounts::default(); 2];
    for own in files.iter().flatten() {
        let pairs = sizes.as_flattened_mut().iter_mut().zip(own.sizes.as_flattened());
        pairs.for_each(|(sum, &count)| *sum = sum.saturating_add(count));
    }
    let lacking_operations = store.recorded_io.as_ref().filter(|_| !store.has(SeriesKind::Io));
    Ok(IoReport {
        clock,
        interfaces: interfaces(selection, &uses.all),
        busiest: extents.filter(|extent| extent.end_byte > 0).take(BUSIEST_FILES).collect(),
        unplaced_bytes: files
            .iter()
            .map(|own| uses.facts[own[0].file.index()].unplaced_bytes)
            .fold(0, u64::saturating_add),
        shares: shares(selection, &files),
        sizes,
        over_time: bytes_over_time(selection, filter),
        findings: judge(selection, &files, &uses.all),
        files: files.iter().map(|own| lifetime(selection, own, &uses)).collect(),
        timeline_advice: lacking_operations.map(|recorded| recorded.timeline_advice.clone()),
    })
}

fn lifetime(selection: &Selection, own: &[&FileUse], uses: &Uses) -> Lifetime {
    let (store, file, (tally, span)) = (selection.store, own[0].file, total(own));
    let users: FxHashSet<FileUser> = own.iter().map(|own| own.user).collect();
    let lanes = users.iter().filter(|user| matches!(user, FileUser::Lane(_))).count();
    let ranks = match &store.recorded_io {
        Some(recorded) if users.contains(&FileUser::AllRanks) => recorded.ranks as usize,
        _ => users.len() - lanes,
    };
    let facts = uses.facts[file.index()];
    Lifetime {
        file: store.definitions.files[file].clone(),
        tally,
        locations: lanes.max(ranks) as u64,
        span_s: span_s(span, selection.clock),
        is_on_timeline: is_on_timeline(own),
        open_s: (!facts.is_counted).then(|| selection.clock.seconds(facts.open_ticks)),
    }
}

fn interfaces(selection: &Selection, uses: &[FileUse]) -> Vec<InterfaceRow> {
    let (store, mut rows) = (selection.store, BTreeMap::new());
    for own in by_file(uses.iter()) {
        let name = &store.definitions.files[own[0].file].interface;
        let row = rows.entry((Reverse(Level::of(name)), name)).or_insert_with(|| {
            let is_partial = store.recorded_io.as_ref().is_some_and(|own| own.partial_interfaces.contains(name));
            InterfaceRow { name: name.clone(), files: 0, tally: IoTally::default(), is_partial }
        });
        row.files += 1;
        row.tally.add(&total(&own).0);
    }
    rows.into_values().collect()
}

fn shares(selection: &Selection, files: &[Vec<&FileUse>]) -> Vec<Share> {
    let share = |file, own: &FileUse| Share {
        lane_name: user_name(selection, own.user),
        lane: if let FileUser::Lane(lane) = own.user { Some(lane) } else { None },
        file,
        amount: Amount::new(&own.tally, own.span, selection.clock),
    };
    let uses = files.iter().enumerate().flat_map(|(file, uses)| uses.iter().map(move |own| (file, own)));
    let mut shares: Vec<Share> =
        uses.filter(|(_, own)| own.tally.transfers().count > 0).map(|(file, own)| share(file, own)).collect();
    shares.sort_by(|a, b| compare_names(&a.lane_name, &b.lane_name));
    shares.dedup_by(|later, kept| {
        let is_same = (&later.lane_name, later.lane, later.file) == (&kept.lane_name, kept.lane, kept.file);
        is_same.then(|| kept.amount.add(&later.amount)).is_some()
    });
    shares
}
