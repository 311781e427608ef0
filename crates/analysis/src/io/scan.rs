//! The operations in order of start, each with the offset that its handle had reached.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::vec;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tracedrop_model::{FileId, Id, Interval, IoKind, IoOperation, LaneId, NoticeKind, Pace, Time};
use tracedrop_store::{BLOCK_ROWS, Rows, SeriesBlock, SeriesKind, Store};

use super::filter::ChosenFiles;
use crate::{Result, Selection, Unavailable};

/// Threads share their handles, so offsets need no more than the order within each process, which is much cheaper.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    WithinProcess,
    AcrossLanes,
}

#[derive(Default)]
struct Handle {
    /// Unknown after a seek whose target the trace lacks.
    position: Option<u64>,
    opened: Option<(LaneId, Time)>,
}

/// A stretch of the selection for which a file was open.
pub(super) struct Opening {
    pub file: FileId,
    pub lane: LaneId,
    pub ticks: u64,
}

struct Handles<'a> {
    store: &'a Store,
    window: Interval,
    files: ChosenFiles,
    is_lane_chosen: Vec<bool>,
    /// By process, file and the trace's number for it.
    handles: IndexMap<(LaneId, FileId, u64), Handle, FxBuildHasher>,
    /// Most operations use the same one as the last.
    latest: usize,
    /// The handle that each process last opened a file with.
    newest: FxHashMap<(LaneId, FileId), u64>,
    open_ticks: FxHashMap<(FileId, LaneId), u64>,
}

impl Handles<'_> {
    #[inline(always)]
    fn pass(
        &mut self,
        lane: LaneId,
        operations: impl Iterator<Item = IoOperation>,
        visit: &mut impl FnMut(LaneId, &IoOperation),
    ) {
        let (process, is_chosen) = (self.store.definitions.process_of(lane), self.is_lane_chosen[lane.index()]);
        for mut operation in operations {
            if !self.files.contains(operation.file) || operation.span.start >= self.window.end {
                continue;
            }
            let key = (process, operation.file, operation.handle);
            match operation.kind {
                IoKind::Read | IoKind::Write if operation.offset.is_some() => {}
                IoKind::Read | IoKind::Write => {
                    let position = &mut self.handle(key).position;
                    operation.offset =
                        std::mem::replace(position, position.map(|at| at.saturating_add(operation.bytes)));
                }
                _ if operation.has_failed => {}
                _ => self.follow(key, lane, operation.kind, operation.span, operation.offset),
            }
            if is_chosen && operation.span.start >= self.window.start {
                visit(lane, &operation);
            }
        }
    }

    #[inline(always)]
    fn handle(&mut self, key: (LaneId, FileId, u64)) -> &mut Handle {
        if self.handles.get_index(self.latest).is_none_or(|(own, _)| *own != key) {
            self.find(key);
        }
        &mut self.handles[self.latest]
    }

    /// Some tracers number operations in place of handles, so an unknown number stands for the file's newest handle.
    fn find(&mut self, mut key: (LaneId, FileId, u64)) {
        if !self.handles.contains_key(&key) {
            key.2 = *self.newest.entry((key.0, key.1)).or_insert(key.2);
        }
        let entry = self.handles.entry(key);
        self.latest = entry.index();
        // The file may have been used before the part that was loaded.
        let is_whole = || self.store.findings.notices.iter().all(|own| own.kind != NoticeKind::Portion);
        entry.or_insert_with(|| Handle { position: is_whole().then_some(0), opened: None });
    }

    fn follow(&mut self, key: (LaneId, FileId, u64), lane: LaneId, kind: IoKind, span: Interval, to: Option<u64>) {
        match kind {
            IoKind::Open => {
                self.newest.insert((key.0, key.1), key.2);
                let earlier =
                    std::mem::replace(self.handle(key), Handle { position: Some(0), opened: Some((lane, span.start)) });
                self.close(key.1, earlier, None);
            }
            IoKind::Close => {
                let handle = std::mem::take(self.handle(key));
                self.handles.swap_remove_index(self.latest);
                self.close(key.1, handle, Some(span.end));
            }
            IoKind::Seek => self.handle(key).position = to,
            _ => {}
        }
    }

    /// Without an `end`, the file stayed open to the last event of its lane.
    fn close(&mut self, file: FileId, handle: Handle, end: Option<Time>) {
        let Some((lane, start)) = handle.opened else { return };
        let end = end.unwrap_or_else(|| self.store.lane(lane).end());
        let ticks = self.open_ticks.entry((file, lane)).or_default();
        *ticks = ticks.saturating_add(self.window.clip(Interval::new(start, end)).ticks());
    }
}

/// Blocks can overlap in time, so this merges them. It decodes a block when its turn comes.
pub(super) struct Scan<'a> {
    handles: Handles<'a>,
    /// Each with the number of the group within which operations are put in order.
    blocks: Vec<(u32, LaneId, &'a SeriesBlock)>,
    begun: usize,
    /// The next start and the position of each block that is under way.
    turns: BinaryHeap<Reverse<(Time, usize)>>,
    rests: FxHashMap<usize, vec::IntoIter<IoOperation>>,
    rows: Rows,
}

impl<'a> Scan<'a> {
    pub fn new(selection: &Selection<'a>, files: ChosenFiles, order: Order) -> Scan<'a> {
        let (store, window) = (selection.store, selection.window);
        let process = |lane| store.definitions.process_of(lane);
        let [mut is_lane_chosen, mut is_process_chosen] = [(); 2].map(|()| vec![false; store.lanes().len()]);
        for &lane in &selection.lanes {
            (is_lane_chosen[lane.index()], is_process_chosen[process(lane).index()]) = (true, true);
        }
        let lanes = store.lanes().filter(|&(lane, _)| is_process_chosen[process(lane).index()]);
        let blocks = lanes.flat_map(|(lane, data)| {
            let group = if order == Order::WithinProcess { process(lane).number() } else { 0 };
            let up_to_end = Interval { start: Time::MIN, ..window };
            data.blocks_in(SeriesKind::Io, up_to_end).map(move |block| (group, lane, block))
        });
        let mut blocks: Vec<_> = blocks.collect();
        blocks.sort_by_key(|&(group, _, block)| (group, block.span.start));
        let (handles, newest, open_ticks) = Default::default();
        Scan {
            handles: Handles { store, window, files, is_lane_chosen, handles, latest: 0, newest, open_ticks },
            blocks,
            begun: 0,
            turns: BinaryHeap::new(),
            rests: FxHashMap::default(),
            rows: Rows::default(),
        }
    }

    /// The turn of the next block, if it is of the same group as the last.
    fn upcoming(&self) -> Option<(Time, usize)> {
        let (group, _, block) = self.blocks.get(self.begun)?;
        (*group == self.blocks[self.begun.checked_sub(1)?].0).then_some((block.span.start, self.begun))
    }

    /// Visits about a block's worth of operations. Returns whether there may be more.
    #[inline(never)]
    pub fn step(&mut self, visit: &mut impl FnMut(LaneId, &IoOperation)) -> bool {
        let mut passed = 0;
        while passed < BLOCK_ROWS {
            let (upcoming, under_way) = (self.upcoming(), self.turns.peek().map(|turn| turn.0));
            if let Some((_, position)) = under_way.filter(|&turn| upcoming.is_none_or(|upcoming| turn < upcoming)) {
                self.turns.pop();
                let until = upcoming.into_iter().chain(self.turns.peek().map(|turn| turn.0)).min();
                let rest = self.rests.get_mut(&position).expect("a block with a turn has a rest");
                let is_due = |own: &&IoOperation| until.is_none_or(|until| (own.span.start, position) < until);
                let due = rest.as_slice().iter().take_while(is_due).count();
                self.handles.pass(self.blocks[position].1, rest.take(due), visit);
                passed += due;
                match rest.as_slice().first() {
                    Some(next) => self.turns.push(Reverse((next.span.start, position))),
                    None => drop(self.rests.remove(&position)),
                }
                continue;
            }
            let Some(&(_, lane, block)) = self.blocks.get(self.begun) else { return false };
            self.begun += 1;
            let is_alone = under_way.is_none() && self.upcoming().is_none_or(|(start, _)| block.span.end <= start);
            let operations = self.rows.read::<IoOperation>(&self.handles.store.pages, block.page);
            if is_alone {
                self.handles.pass(lane, operations, visit);
                return true;
            }
            self.rests.insert(self.begun - 1, operations.collect::<Vec<_>>().into_iter());
            self.turns.push(Reverse((block.span.start, self.begun - 1)));
        }
        true
    }

    pub async fn pause(&self, pace: &Pace) {
        pace.step(self.begun, self.blocks.len()).await;
    }

    pub async fn run(&mut self, pace: &Pace, mut visit: impl FnMut(LaneId, &IoOperation)) {
        while self.step(&mut visit) {
            self.pause(pace).await;
        }
    }

    /// For a scan that has run to its end.
    pub fn openings(self) -> impl Iterator<Item = Opening> {
        let mut all = self.handles;
        std::mem::take(&mut all.handles).into_iter().for_each(|((_, file, _), handle)| all.close(file, handle, None));
        let openings = all.open_ticks.into_iter().map(|((file, lane), ticks)| Opening { file, lane, ticks });
        openings.filter(move |opening| all.is_lane_chosen[opening.lane.index()])
    }
}

/// A failed open names no file that the run used.
#[inline]
pub(super) fn is_summarised(operation: &IoOperation) -> bool {
    !(operation.has_failed && operation.kind == IoKind::Open)
}

/// The first byte of a read or write that moved any, and the one after its last.
#[inline]
pub(super) fn byte_range(operation: &IoOperation) -> Option<(u64, u64)> {
    let start = operation.offset.filter(|_| matches!(operation.kind, IoKind::Read | IoKind::Write))?;
    Some((start, start.saturating_add(operation.bytes))).filter(|&(start, end)| start < end)
}

pub(super) fn require_operations(selection: &Selection) -> Result<()> {
    let is_recorded = selection.store.has(SeriesKind::Io);
    is_recorded.then_some(()).ok_or(Unavailable::NotRecorded("single I/O operations"))
}
