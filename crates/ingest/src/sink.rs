use rustc_hash::FxHashMap;
use tracedrop_model::{
    Attribute, AttributeValue, Definitions, Event, Interval, LaneId, LayerId, NoticeKind, Place, RecordedTotals,
    RegionId, Sink, TextId, Time, TrackId,
};
use tracedrop_store::{BLOCK_ROWS, Batch, RowBuffer, SeriesKind, Tally};

use crate::open_track::OpenTrack;

/// A batch leaves when it has reached either size.
const BATCH_SEALED_BYTES: usize = 1 << 20;
const BATCH_INPUT_BYTES: u64 = 8 << 20;

/// The way to the store.
pub trait Outlet {
    /// May wait until the store has room for more.
    async fn deliver(&mut self, batch: Batch);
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
        }
    }

    /// Seals and delivers all that the job left behind.
    pub async fn finish_job(&mut self) {
        for track in (0..self.tracks.len() as u32).map(TrackId) {
            self.close_all(track, self.tracks[track.0 as usize].now);
            self.seal(track);
        }
        self.tracks.clear();
        self.track_ids = FxHashMap::default();
        for ((lane, _), mut buffer) in std::mem::take(&mut self.series) {
            self.batch.add_rows(lane, &mut buffer);
        }
        self.deliver().await;
    }

    async fn deliver(&mut self) {
        self.batch.additions = self.definitions.added_since(self.reported_definitions);
        self.reported_definitions = self.definitions.sizes();
        self.outlet.deliver(std::mem::take(&mut self.batch)).await;
    }

    /// Moves the track's clock on to `time`, and lets `step` add one event.
    #[inline(always)]
    fn step(&mut self, track: TrackId, time: Time, step: impl FnOnce(&mut OpenTrack)) {
        let open = &mut self.tracks[track.0 as usize];
        let went_back = time < open.now;
        open.now = open.now.max(time);
        step(open);
        if went_back || open.is_full() {
            self.after_rare_step(track, went_back);
        }
    }

    #[cold]
    fn after_rare_step(&mut self, track: TrackId, went_back: bool) {
        if went_back {
            self.repaired(track, NoticeKind::TimeWentBack, 1);
        }
        if self.tracks[track.0 as usize].is_full() {
            self.seal(track);
        }
    }

    fn seal(&mut self, track: TrackId) {
        self.tracks[track.0 as usize]
            .seal(|open| self.batch.add_calls(open.lane, open.layer, open.serial, &open.block, &mut self.tally));
    }

    #[cold]
    fn leave_out_of_order(&mut self, track: TrackId, time: Time, region: RegionId) {
        let Some(inside) = self.tracks[track.0 as usize].calls_inside(region) else {
            return self.repaired(track, NoticeKind::LeaveWithoutEnter, 1);
        };
        self.repaired(track, NoticeKind::BadNesting, inside);
        (0..=inside).for_each(|_| self.leave_top(track, time));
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

    fn track(&mut self, lane: LaneId, layer: LayerId) -> TrackId {
        *self.track_ids.entry((lane, layer)).or_insert_with(|| {
            self.tracks_opened += 1;
            self.tracks.push(OpenTrack::new(lane, layer, self.tracks_opened));
            TrackId(self.tracks.len() as u32 - 1)
        })
    }

    #[inline(always)]
    fn enter(&mut self, track: TrackId, time: Time, region: RegionId) {
        self.step(track, time, |open| open.enter(region));
    }

    #[inline(always)]
    fn leave_top(&mut self, track: TrackId, time: Time) {
        if self.tracks[track.0 as usize].stack.is_empty() {
            return self.repaired(track, NoticeKind::LeaveWithoutEnter, 1);
        }
        self.step(track, time, OpenTrack::leave);
    }

    #[inline(always)]
    fn leave(&mut self, track: TrackId, time: Time, region: RegionId) {
        if self.tracks[track.0 as usize].stack.last().is_some_and(|top| top.region == region) {
            self.step(track, time, OpenTrack::leave);
        } else {
            self.leave_out_of_order(track, time, region);
        }
    }

    fn close_all(&mut self, track: TrackId, time: Time) {
        let open = &self.tracks[track.0 as usize];
        let (unclosed, time) = (open.stack.len(), time.max(open.now));
        self.repaired(track, NoticeKind::UnclosedCall, unclosed);
        (0..unclosed).for_each(|_| self.leave_top(track, time));
    }

    fn describe_call(&mut self, track: TrackId, key: TextId, value: AttributeValue) {
        let open = &self.tracks[track.0 as usize];
        if let Some(call) = open.stack.last() {
            let call_depth = Some(open.stack.len() as u32 - 1);
            self.event(open.lane, Event::Attribute(Attribute { time: call.start, call_depth, key, value }));
        }
    }

    #[inline]
    fn event(&mut self, lane: LaneId, event: Event) {
        let kind = SeriesKind::of(&event);
        let buffer = self.series.entry((lane, kind)).or_insert_with(|| RowBuffer::new(kind));
        buffer.push(&event);
        if buffer.len() == BLOCK_ROWS {
            self.batch.add_rows(lane, buffer);
        }
    }

    fn totals(&mut self, lane: LaneId, totals: RecordedTotals) {
        self.batch.totals.push((lane, totals));
    }

    fn extend_span(&mut self, span: Interval) {
        self.batch.findings.span.include(span);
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
    }
}
