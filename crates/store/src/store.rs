use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tracedrop_model::{
    Channel, Clock, Definitions, Id, Interval, LaneId, RecordedIo, RecordedTotals, Time, Translation,
};

use crate::batch::{SealedCalls, SealedRows, TrackKey, seal_calls};
use crate::outline::add_outline;
use crate::{BLOCK_ROWS, Batch, CallBlock, Findings, Pages, Rows, SeriesBlock, SeriesKind, Tally, Track};

/// All that one lane holds.
#[derive(Default)]
pub struct LaneData {
    pub tracks: Vec<Track>,
    pub series: BTreeMap<SeriesKind, Vec<SeriesBlock>>,
    pub totals: Vec<RecordedTotals>,
}

impl LaneData {
    /// The time of its last event.
    pub fn end(&self) -> Time {
        let rows = self.series.values().filter_map(|blocks| blocks.last()).map(|block| block.span.end);
        let ends = self.tracks.iter().filter_map(|own| Some(own.block_span(own.blocks_in(Interval::ALL).last()?).end));
        rows.chain(ends).fold(Time::MIN, Time::max)
    }

    pub fn blocks(&self, kind: SeriesKind) -> &[SeriesBlock] {
        self.series.get(&kind).map_or(&[], Vec::as_slice)
    }

    pub fn blocks_in(&self, kind: SeriesKind, window: Interval) -> impl Iterator<Item = &SeriesBlock> + Clone {
        self.blocks(kind).iter().filter(move |block| window.meets(block.span))
    }
}

/// A trace, as far as it has been read.
pub struct Store {
    pub definitions: Definitions,
    pub findings: Findings,
    pub pages: Pages,
    pub recorded_io: Option<RecordedIo>,
    /// That of the blocks, which is known before a reader says what counts as the run.
    pub stored_span: Interval,
    /// See [`Batch::early_sends`].
    pub early_sends: FxHashMap<Channel, i64>,
    pub(crate) lanes: Vec<LaneData>,
    planned_ids: Translation,
    loaders: FxHashMap<usize, Loader>,
    tally: Tally,
}

struct Loader {
    ids: Translation,
    /// Where in its lane each track lies, by serial number.
    tracks: FxHashMap<u32, usize>,
}

impl Store {
    /// `definitions` are those that every loader starts from.
    pub fn new(definitions: Definitions) -> Store {
        Store {
            lanes: definitions.lanes.iter().map(|_| LaneData::default()).collect(),
            planned_ids: definitions.translation(),
            definitions,
            findings: Findings::default(),
            pages: Pages::default(),
            recorded_io: None,
            stored_span: Interval::NOTHING,
            early_sends: FxHashMap::default(),
            loaders: FxHashMap::default(),
            tally: Tally::default(),
        }
    }

    /// Takes the next batch of the loader with that number.
    pub fn append(&mut self, loader_number: usize, batch: Batch) {
        let fresh = || Loader { ids: self.planned_ids.clone(), tracks: FxHashMap::default() };
        let mut loader = self.loaders.remove(&loader_number).unwrap_or_else(fresh);
        self.definitions.merge(batch.additions, &mut loader.ids);
        self.lanes.resize_with(self.definitions.lanes.len(), LaneData::default);
        self.findings.merge(&batch.findings);
        for (key, sealed) in batch.calls {
            self.stored_span.include(sealed.span);
            self.append_calls(&mut loader, key, sealed, &batch.bytes);
        }
        for (lane, sealed) in batch.rows {
            self.stored_span.include(sealed.span);
            self.append_rows(&loader.ids, lane, sealed, &batch.bytes);
        }
        for (lane, totals) in batch.totals {
            let totals = RecordedTotals { region: loader.ids.regions.get(totals.region), ..totals };
            self.lanes[loader.ids.lanes.get(lane).index()].totals.push(totals);
        }
        for (channel, sends) in batch.early_sends {
            let [sender, receiver] = [channel.sender, channel.receiver].map(|lane| Some(loader.ids.lanes.get(lane?)));
            *self.early_sends.entry(Channel { sender, receiver, ..channel }).or_default() += sends;
        }
        if let Some(mut totals) = batch.io_totals {
            totals.uses.iter_mut().for_each(|own| own.file = loader.ids.files.get(own.file));
            self.recorded_io = Some(totals);
        }
        self.loaders.insert(loader_number, loader);
    }

    pub fn lane(&self, lane: LaneId) -> &LaneData {
        &self.lanes[lane.index()]
    }

    pub fn lanes(&self) -> impl ExactSizeIterator<Item = (LaneId, &LaneData)> {
        self.lanes.iter().enumerate().map(|(index, data)| (LaneId::from_index(index), data))
    }

    /// None before any event.
    pub fn span(&self) -> Option<Interval> {
        [self.findings.span, self.stored_span].into_iter().find(|span| !span.is_nothing())
    }

    pub fn clock(&self) -> Clock {
        let span = self.span().unwrap_or_default();
        Clock { span, ticks_per_second: self.definitions.ticks_per_second.unwrap_or(1) }
    }

    pub fn has(&self, kind: SeriesKind) -> bool {
        self.lanes.iter().any(|lane| lane.series.contains_key(&kind))
    }

    pub fn has_calls(&self) -> bool {
        self.lanes.iter().any(|lane| !lane.tracks.is_empty())
    }

    /// Whether the profile comes from recorded totals, which know no time windows.
    pub fn has_only_totals(&self) -> bool {
        !self.has_calls() && (self.recorded_io.is_some() || self.lanes.iter().any(|lane| !lane.totals.is_empty()))
    }

    /// Enters, leaves and the rows of every series.
    pub fn events(&self) -> u64 {
        let rows = self.lanes.iter().flat_map(|lane| lane.series.values().flatten()).map(|block| u64::from(block.len));
        rows.chain(self.lanes.iter().flat_map(|lane| &lane.tracks).map(Track::events)).sum()
    }

    fn append_calls(&mut self, loader: &mut Loader, key: TrackKey, sealed: SealedCalls, bytes: &[u8]) {
        let ids = &loader.ids;
        let tracks = &mut self.lanes[ids.lanes.get(key.lane).index()].tracks;
        let position = *loader.tracks.entry(key.serial).or_insert_with(|| {
            tracks.push(Track::new(ids.layers.get(key.layer)));
            tracks.len() - 1
        });
        if ids.regions.is_identity() {
            return tracks[position].push(&mut self.pages, &mut self.tally, sealed, bytes);
        }
        let (mut block, mut translated) = (CallBlock::default(), Vec::new());
        block.read(&bytes[sealed.block]);
        let regions = block.open.iter_mut().map(|call| &mut call.region).chain(block.entered.iter_mut().flatten());
        regions.for_each(|region| *region = ids.regions.get(*region));
        let sealed = seal_calls(&block, &mut self.tally, &mut translated);
        tracks[position].push(&mut self.pages, &mut self.tally, sealed, &translated);
    }

    fn append_rows(&mut self, ids: &Translation, lane: LaneId, sealed: SealedRows, bytes: &[u8]) {
        let SealedRows { kind, span, first_posted, len, page } = sealed;
        let page = if kind.keeps_ids(ids) {
            self.pages.add(&bytes[page])
        } else {
            let (mut rows, mut translated) = (Rows::default().unseal(kind, &bytes[page]), Vec::new());
            let width = rows.cells.len() / rows.len;
            rows.cells.chunks_exact_mut(width).for_each(|row| kind.translate(row, ids));
            rows.seal(&mut translated);
            self.pages.add(&translated)
        };
        let (kind, outline) = match kind {
            SeriesKind::Samples(counter) => {
                let counter = ids.counters.get(counter);
                let mode = self.definitions.counters[counter].mode;
                let is_full = len as usize == BLOCK_ROWS;
                (SeriesKind::Samples(counter), is_full.then(|| add_outline(&mut self.pages, page, counter, mode)))
            }
            other => (other, None),
        };
        let series = self.lanes[ids.lanes.get(lane).index()].series.entry(kind).or_default();
        series.push(SeriesBlock { span, first_posted, len, page, outline });
    }
}
