use rustc_hash::FxHashMap;
use tracedrop_model::{
    Attribute, AttributeValue, Definitions, Event, Interval, LaneId, LayerId, NoticeKind, Place, RecordedIo,
    RecordedTotals, Sink, Step, TextId, Time, TrackId,
};
use tracedrop_store::{BLOCK_ROWS, Batch, RowBuffer, SeriesKind, Tally};

use crate::open_track::OpenTrack;
use crate::portion::{Portion, Sieve};

/// A batch leaves when it has reached either size.
const BATCH_SEALED_BYTES: usize = 1 << 20;
const BATCH_INPUT_BYTES: u64 = 8 << 20;

/// The way to the store.
pub trait Outlet {
    /// May wait until the store has room for more.
    async fn deliver(&mut self, batch: Batch);

    /// The reader is between two slices of its input.
    async fn pause(&mut self) {}
}

/// Keeps the batches for a caller that stores them itself.
impl Outlet for &mut Vec<Batch> {
    async fn deliver(&mut self, batch: Batch) {
        self.push(batch);
    }
}

/// The sink of one loader, which reads one job after another.
pub struct Ingest<O> {
    outlet: O,
    definitions: Definitions,
    reported_definitions: [usize; 6],
    tracks: Vec<OpenTrack>,
    track_ids: FxHashMap<(LaneId, LayerId), TrackId>,
    tracks_opened: u32,
    series: FxHashMap<(LaneId, SeriesKind), RowBuffer>,
    tally: Tally,
    batch: Batch,
    sieve: Option<Sieve>,
}

impl<O: Outlet> Ingest<O> {
    pub fn new(definitions: Definitions, outlet: O) -> Self {
        Ingest {
            outlet,
            reported_definitions: definitions.sizes(),
            definitions,
            tracks: Vec::new(),
            track_ids: FxHashMap::default(),
            tracks_opened: 0,
            series: FxHashMap::default(),
            tally: Tally::default(),
            batch: Batch::default(),
            sieve: None,
        }
    }

    pub fn keeping(self, portion: Option<Portion>) -> Self {
        Ingest { sieve: portion.map(Sieve::new), ..self }
    }

    /// Seals and delivers all that the job left behind.
    pub async fn finish_job(&mut self) {
        for track in (0..self.tracks.len() as u32).map(TrackId) {
            self.close_all(track, self.tracks[track.0 as usize].now);
            self.seal(track);
        }
        self.tracks.clear();
        self.track_ids = FxHashMap::default();
        self.rest(std::iter::empty());
        self.batch.early_sends.extend(self.sieve.iter_mut().flat_map(|sieve| sieve.early_sends.drain()));
        self.deliver().await;
    }

    async fn deliver(&mut self) {
        let revised_lanes = std::mem::take(&mut self.batch.additions.revised_lanes);
        self.batch.additions = self.definitions.added_since(self.reported_definitions);
        self.batch.additions.revised_lanes = revised_lanes;
        self.reported_definitions = self.definitions.sizes();
        self.outlet.deliver(std::mem::take(&mut self.batch)).await;
    }

    /// Takes a step that needs a repair, or more room.
    #[cold]
    fn take_irregular(&mut self, track: TrackId, step: Step) {
        let open = &mut self.tracks[track.0 as usize];
        let Some(inside) = step.entered.map_or_else(|| open.calls_inside(step.left), |_| Some(0)) else {
            return self.repaired(track, NoticeKind::LeaveWithoutEnter, 1);
        };
        let time = step.time.max(open.now);
        self.repaired(track, NoticeKind::BadNesting, inside);
        self.repaired(track, NoticeKind::TimeWentBack, usize::from(step.time < time));
        for _ in 0..=inside {
            if self.tracks[track.0 as usize].is_full() {
                self.seal(track);
            }
            let (open, mut regular) = (&mut self.tracks[track.0 as usize], Some(Step { time, left: None, ..step }));
            open.make_room();
            open.take_regular(|| regular.take());
        }
    }

    fn seal(&mut self, track: TrackId) {
        self.tracks[track.0 as usize].seal(|open| {
            let sifted = self.sieve.as_mut().map(|sieve| sieve.calls(open.lane, &open.block, &self.definitions));
            if let Some(block) = sifted.as_ref().map_or(Some(&open.block), Option::as_ref) {
                self.batch.add_calls(open.lane, open.layer, open.serial, block, &mut self.tally);
            }
        });
    }

    #[inline(always)]
    fn add_row(&mut self, lane: LaneId, event: Event) {
        let kind = SeriesKind::of(&event);
        let buffer = match self.series.get_mut(&(lane, kind)) {
            Some(buffer) => buffer,
            None => self.series.entry((lane, kind)).or_insert(RowBuffer::new(kind)),
        };
        buffer.push(&event);
        if buffer.len() == BLOCK_ROWS {
            self.batch.add_rows(lane, buffer);
        }
    }

    #[cold]
    fn sift_row(&mut self, lane: LaneId, event: Event) {
        if let Some(event) = self.sieve.as_mut().and_then(|sieve| sieve.event(lane, event, &self.definitions)) {
            self.add_row(lane, event);
        }
    }

    #[cold]
    fn repaired(&mut self, track: TrackId, kind: NoticeKind, count: usize) {
        let lane = &self.definitions.lanes[self.tracks[track.0 as usize].lane];
        self.batch.findings.notices.add_many(kind, count as u64, || Place(lane.name.clone()));
    }
}

impl<O: Outlet> Sink for Ingest<O> {
    fn definitions(&mut self) -> &mut Definitions {
        &mut self.definitions
    }

    fn revise_lane(&mut self, lane: LaneId, name: String, path: Vec<String>) {
        let lane = &mut self.definitions.lanes[lane];
        (lane.name, lane.path) = (name, path);
        self.batch.additions.revised_lanes.push(lane.clone());
    }

    fn track(&mut self, lane: LaneId, layer: LayerId) -> TrackId {
        *self.track_ids.entry((lane, layer)).or_insert_with(|| {
            self.tracks_opened += 1;
            self.tracks.push(OpenTrack::new(lane, layer, self.tracks_opened));
            TrackId(self.tracks.len() as u32 - 1)
        })
    }

    #[inline(always)]
    fn steps(&mut self, track: TrackId, mut next: impl FnMut() -> Option<Step>) {
        while let Some(step) = self.tracks[track.0 as usize].take_regular(&mut next) {
            self.take_irregular(track, step);
        }
    }

    fn close_all(&mut self, track: TrackId, time: Time) {
        let open = &self.tracks[track.0 as usize];
        let (unclosed, time) = (open.depth, time.max(open.now));
        self.repaired(track, NoticeKind::UnclosedCall, unclosed);
        (0..unclosed).for_each(|_| self.leave_top(track, time));
    }

    fn describe_call(&mut self, track: TrackId, key: TextId, value: AttributeValue) {
        let open = &self.tracks[track.0 as usize];
        if let Some(depth) = open.depth.checked_sub(1) {
            let (time, call_depth) = (open.innermost().start, Some(depth as u32));
            self.event(open.lane, Event::Attribute(Attribute { time, call_depth, key, value }));
        }
    }

    #[inline(always)]
    fn event(&mut self, lane: LaneId, event: Event) {
        if self.sieve.is_some() { self.sift_row(lane, event) } else { self.add_row(lane, event) }
    }

    fn rest(&mut self, tracks: impl Iterator<Item = TrackId>) {
        for track in tracks {
            self.seal(track);
            let block = &mut self.tracks[track.0 as usize].block;
            (block.times, block.entered) = Default::default();
        }
        for ((lane, _), mut buffer) in std::mem::take(&mut self.series) {
            self.batch.add_rows(lane, &mut buffer);
        }
    }

    fn totals(&mut self, lane: LaneId, totals: RecordedTotals) {
        self.batch.totals.push((lane, totals));
    }

    fn io_totals(&mut self, totals: RecordedIo) {
        self.batch.io_totals = Some(totals);
    }

    fn detail(&mut self, key: &str, json: String) {
        self.batch.findings.detail.insert(key.to_owned(), json);
    }

    fn extend_span(&mut self, span: Interval) {
        self.batch.findings.span.include(self.sieve.as_ref().map_or(span, |sieve| sieve.span(span)));
    }

    fn count_records(&mut self, name: &str, count: u64) {
        self.batch.findings.count_records(name, count);
    }

    fn notice(&mut self, kind: NoticeKind, place: impl FnOnce() -> Place) {
        self.batch.findings.notices.add(kind, place);
    }

    async fn advance(&mut self, bytes: u64) {
        self.batch.input_bytes += bytes;
        if self.batch.input_bytes >= BATCH_INPUT_BYTES || self.batch.sealed_bytes() >= BATCH_SEALED_BYTES {
            self.deliver().await;
        }
        self.outlet.pause().await;
    }
}
