//! The chosen part of a trace, in the form that writers need. Its times are ticks from its own start.

mod collectives;
mod moments;
mod order;
mod steps;
mod tournament;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use indexmap::IndexSet;
pub use moments::{Message, Moment, Operation};
pub(crate) use order::Happening;
pub use steps::CallStep;
use tracedrop_analysis::names::{RegionSet, Regions};
use tracedrop_analysis::{Selection, Unavailable};
use tracedrop_model::{Definitions, Id, Interval, LaneId, Marker, Pace, SendCompletion, Time};
use tracedrop_store::{CallBlock, Pairs, Rows, SeriesKind, Track};

use crate::{Loss, Losses, Result};

/// One stack of calls. Most formats have only one a thread, so a lane with several becomes several threads. The
/// first also has the lane's other events.
pub struct Strand<'a> {
    pub lane: LaneId,
    pub name: String,
    /// Its position among the part's processes.
    pub process: usize,
    /// Its position among the lane's strands.
    pub position: usize,
    pub track: Option<&'a Track>,
}

pub struct Process {
    pub name: String,
    /// The innermost group above it, if it has one.
    pub node: Option<String>,
    /// The first is its main thread.
    pub strands: std::ops::Range<usize>,
}

pub struct Part<'a> {
    pub definitions: &'a Definitions,
    pub strands: Vec<Strand<'a>>,
    pub processes: Vec<Process>,
    pub ticks_per_second: u64,
    /// Its duration.
    pub ticks: u64,
    selection: Selection<'a>,
    pairs: &'a Pairs,
    dropped: RegionSet,
    origin: Time,
    /// By lane.
    first_strands: Vec<Option<usize>>,
    late_collectives: collectives::Late,
    blocks: usize,
    blocks_read: Cell<usize>,
    /// Memory that serves again for each block, and so stays in the processor's cache.
    spare_block: RefCell<CallBlock>,
    spare_steps: RefCell<Vec<CallStep>>,
    losses: RefCell<Losses>,
}

impl<'a> Part<'a> {
    /// The calls of `dropped` are left out, but not those inside them.
    pub async fn new(
        selection: Selection<'a>,
        pairs: &'a Pairs,
        dropped: Option<&Regions>,
        pace: &Pace,
    ) -> Result<Part<'a>> {
        let (store, window) = (selection.store, selection.window);
        if store.has_only_totals() || store.definitions.has_only_counts {
            Err(Unavailable::OnlyTotals)?;
        }
        selection.lanes.first().ok_or(Unavailable::NotRecorded("events"))?;
        // Some events, such as markers, can lie outside of what counts as the trace's duration.
        let (mut span, mut blocks) = (selection.clock.span, 0);
        for block in selection.lanes.iter().flat_map(|&lane| store.lane(lane).series.values().flatten()) {
            span.include(block.span);
            blocks += usize::from(window.meets(block.span));
        }
        for (.., track) in selection.tracks() {
            span.include(track.span());
            blocks += track.blocks_in(window).len();
        }
        let span = window.clip(span);
        let mut part = Part {
            definitions: &store.definitions,
            strands: Vec::new(),
            processes: Vec::new(),
            ticks_per_second: selection.clock.ticks_per_second,
            ticks: span.ticks(),
            pairs,
            dropped: dropped.map(|regions| regions.resolve(&store.definitions)).unwrap_or_default(),
            origin: span.start,
            first_strands: vec![None; store.lanes().len()],
            late_collectives: collectives::Late::find(&selection, pace).await,
            blocks,
            spare_block: RefCell::default(),
            spare_steps: RefCell::default(),
            blocks_read: Cell::new(0),
            losses: RefCell::default(),
            selection,
        };
        part.selection.lanes.clone().into_iter().for_each(|lane| part.add_lane(lane));
        part.lose(Loss::RecordedTotals, store.recorded_io.is_some().into());
        Ok(part)
    }

    /// The lanes of a process follow each other.
    fn add_lane(&mut self, lane: LaneId) {
        let (definitions, first) = (self.definitions, self.strands.len());
        let main_lane = definitions.process_of(lane);
        if self.strands.last().is_none_or(|last| definitions.process_of(last.lane) != main_lane) {
            let main = &definitions.lanes[main_lane];
            let name = main.path.last().filter(|&last| main.name.starts_with(last)).unwrap_or(&main.name);
            let node = main.path.iter().rfind(|&group| group != name).cloned();
            self.processes.push(Process { name: name.clone(), node, strands: first..first });
        }
        let (name, process) = (&definitions.lanes[lane].name, self.processes.len() - 1);
        self.first_strands[lane.index()] = Some(first);
        self.strands.push(Strand { lane, name: name.clone(), process, position: 0, track: None });
        let chosen: Vec<usize> = self.selection.tracks_of(lane).map(|(index, _)| index).collect();
        for (index, track) in self.selection.store.lane(lane).tracks.iter().enumerate() {
            let layer = &definitions.layers[track.layer].name;
            match chosen.binary_search(&index) {
                Err(_) => self.lose(Loss::Layer(layer.clone()), 1),
                Ok(0) => self.strands[first].track = Some(track),
                Ok(position) => {
                    let name = format!("{name} · {layer}");
                    self.strands.push(Strand { lane, name, process, position, track: Some(track) });
                }
            }
        }
        self.processes[process].strands.end = self.strands.len();
    }

    /// The strand that has the events of `lane`, if that is in the part.
    pub fn strand_of(&self, lane: LaneId) -> Option<usize> {
        self.first_strands[lane.index()]
    }

    /// The names of the nodes, and for each process the position of its own.
    pub(crate) fn nodes(&self) -> (IndexSet<Option<&str>>, Vec<usize>) {
        let mut nodes = IndexSet::new();
        let positions = self.processes.iter().map(|process| nodes.insert_full(process.node.as_deref()).0).collect();
        (nodes, positions)
    }

    pub(crate) fn has(&self, kind: SeriesKind) -> bool {
        self.selection.store.has(kind)
    }

    /// Counts as lost the events of all series but those that are `held`.
    pub async fn lose_series(&self, held: fn(SeriesKind) -> bool, pace: &Pace) {
        let (store, window, mut rows) = (self.selection.store, self.selection.window, Rows::default());
        let series = self.selection.lanes.iter().flat_map(|&lane| &store.lane(lane).series);
        for (&kind, blocks) in series.filter(|&(&kind, _)| !held(kind)) {
            for block in blocks.iter().filter(|block| window.meets(block.span)) {
                self.count_block();
                if window.covers(block.span) {
                    self.lose(Loss::of_series(kind), block.len.into());
                    continue;
                }
                // Every kind of row starts as this one does.
                let spans = rows.read::<SendCompletion>(&store.pages, block.page);
                self.lose(Loss::of_series(kind), spans.filter(|row| window.contains(row.span.start)).count() as u64);
                self.step(pace).await;
            }
        }
    }

    #[inline]
    pub fn lose(&self, loss: Loss, count: u64) {
        if count > 0 {
            self.losses.borrow_mut().add(loss, count);
        }
    }

    pub fn losses(&self) -> Losses {
        self.losses.borrow().clone()
    }

    /// `name` for a format without escapes, where a name must stay on its line and within its quotes.
    pub(crate) fn plain<'n>(&self, name: &'n str, is_quoted: bool) -> Cow<'n, str> {
        let stand_in = |c: char| if c.is_control() { Some(' ') } else { (is_quoted && c == '"').then_some('\'') };
        if name.chars().all(|c| stand_in(c).is_none()) {
            return name.into();
        }
        self.lose(Loss::ChangedNames, 1);
        name.chars().map(|c| stand_in(c).unwrap_or(c)).collect()
    }

    /// For formats in which a marker is one text.
    pub(crate) fn marker_text(&self, marker: &Marker) -> String {
        let texts = &self.definitions.texts;
        marker
            .text
            .map_or_else(|| texts[marker.name].clone(), |text| format!("{}: {}", texts[marker.name], texts[text]))
    }

    /// Tells how far the store has been read.
    pub async fn step(&self, pace: &Pace) {
        pace.step(self.blocks_read.get().min(self.blocks), self.blocks).await;
    }

    fn count_block(&self) {
        self.blocks_read.set(self.blocks_read.get() + 1);
    }

    /// Times outside the part move to its edge.
    #[inline(always)]
    fn ticks_at(&self, time: Time) -> u64 {
        time.max(self.origin).since(self.origin).min(self.ticks)
    }

    fn window(&self) -> Interval {
        self.selection.window
    }
}
