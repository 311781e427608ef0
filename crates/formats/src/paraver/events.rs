//! What the lines of a `.prv` mean.

use rustc_hash::FxHashMap;
use tracedrop_model::{
    Channel, Collective, CollectiveKind, CounterId, Event, Interval, LaneId, LayerId, MessageEnd, NoticeKind, Place,
    RegionId, Sample, Sink, Time, TrackId,
};
use tracedrop_source::{Lines, Storage};

use super::Context;
use super::layers::{CallType, Calls, Change, Teller, tree_layer};
use super::meanings::{self, COLLECTIVE_CALL, COLLECTIVE_FIELDS, Meaning, STATES, meaning};
use super::shortcut::{Cut, Shortcuts};
use super::syntax::{EVENT, KIND_NAMES, Line, Thread, take_line};
use crate::plan::notice_for;
use crate::sparse_table::SparseTable;
use crate::{Job, Result};

/// A line holds both ends of its message, so each gets a channel of its own, apart from real communicators.
const FIRST_MESSAGE_CHANNEL: u32 = 1 << 31;

pub async fn read_events(context: &Context, job: &Job, storage: &dyn Storage, sink: &mut impl Sink) -> Result<()> {
    let mut lines = Lines::new(job.files[0].open(storage)?);
    let mut reader = Reader {
        states: sink.definitions().layers.find(STATES).expect("the plan defines it"),
        sink,
        context,
        file: job.files[0].name(),
        line_number: 0,
        is_last_line_bad: false,
        counts: [0; KIND_NAMES.len()],
        span: Interval::NOTHING,
        positions: SparseTable::default(),
        lanes: Vec::new(),
        types: FxHashMap::default(),
        regions: FxHashMap::default(),
        shortcuts: Shortcuts::default(),
        teller: Teller::default(),
    };
    while let Some((_, slice)) = lines.next_completed_slice()? {
        reader.read(slice);
        reader.sink.advance(lines.input.take_progress()).await;
    }
    let stops_early = reader.is_last_line_bad || reader.span.end < Time(context.end as i64);
    let cut = (lines.has_added_newline() && stops_early).then_some(NoticeKind::CutShort);
    notice_for(lines.input.ending()).or(cut).into_iter().for_each(|kind| reader.notice(kind));
    reader.finish();
    Ok(())
}

#[inline(always)]
fn words([application, task, thread]: Thread) -> [u64; 2] {
    [u64::from(application) << 32 | u64::from(task), thread.into()]
}

struct LaneState {
    id: LaneId,
    states: Option<TrackId>,
    calls: Calls,
    last: Time,
    collective: Option<Collective>,
}

#[derive(Clone, Copy)]
enum Use {
    /// With its position among the call types.
    Call(u32),
    Counter(CounterId),
    Remark,
}

struct Reader<'a, S> {
    sink: &'a mut S,
    context: &'a Context,
    file: &'a str,
    line_number: u64,
    is_last_line_bad: bool,
    counts: [u64; KIND_NAMES.len()],
    span: Interval,
    states: LayerId,
    positions: SparseTable<2, usize>,
    lanes: Vec<LaneState>,
    types: FxHashMap<u64, Use>,
    /// By call type, or none for states, and by value.
    regions: FxHashMap<(Option<u32>, u64), RegionId>,
    shortcuts: Shortcuts,
    teller: Teller,
}

impl<S: Sink> Reader<'_, S> {
    #[inline(never)]
    fn read(&mut self, mut text: &[u8]) {
        let mut numbers = Vec::new();
        loop {
            text = self.take_shortcuts(text);
            let onward @ [_, ..] = text else { return };
            let line = take_line(&mut text, &mut numbers);
            (self.line_number, self.is_last_line_bad) = (self.line_number + 1, matches!(line, Line::Malformed));
            line.kind().into_iter().for_each(|kind| self.counts[kind] += 1);
            match line {
                Line::Event { thread, time, pairs } => {
                    let lane = self.lane_at(thread, time);
                    pairs.iter().for_each(|&[code, value]| self.event(lane, time, code, value));
                    if let &[[code, value]] = pairs {
                        self.add_shortcut(onward, lane, code, value);
                    }
                }
                Line::State { thread, begin, end, state } => self.state(thread, Interval { start: begin, end }, state),
                Line::Communication { sender, sent, receiver, received, bytes, tag } => {
                    self.message([(sender, sent), (receiver, received)], bytes, tag);
                }
                Line::Other => {}
                Line::Malformed => self.notice(NoticeKind::BadRecord),
            }
        }
    }

    /// Returns the text from the first line that has none.
    #[inline(never)]
    fn take_shortcuts<'a>(&mut self, mut text: &'a [u8]) -> &'a [u8] {
        let (mut span, mut lines) = (self.span, 0);
        while let Some(cut) = Cut::of(text)
            && let Some((lane, change)) = self.shortcuts.get(&cut)
        {
            let lane = &mut self.lanes[lane];
            lane.last = lane.last.max(cut.time);
            lane.calls.take(cut.time, change, &mut self.teller, self.sink);
            span.include(Interval::at(cut.time));
            (text, lines) = (&text[cut.len..], lines + 1);
        }
        (self.span, self.line_number, self.counts[EVENT]) =
            (span, self.line_number + lines, self.counts[EVENT] + lines);
        text
    }

    /// `onward` is the text from the start of a line that has just been read.
    fn add_shortcut(&mut self, onward: &[u8], lane: usize, code: u64, value: u64) {
        if let Use::Call(kind) = self.types[&code]
            && code != COLLECTIVE_CALL
            && let Some(cut) = Cut::of(onward)
        {
            let region = self.regions.get(&(Some(kind), value)).copied();
            self.shortcuts.add(&cut, lane, Change { kind, region });
        }
    }

    #[inline(always)]
    fn lane(&mut self, thread: Thread) -> usize {
        self.positions.get(words(thread)).copied().unwrap_or_else(|| self.add_lane(thread))
    }

    #[cold]
    fn add_lane(&mut self, thread: Thread) -> usize {
        let id = self.context.naming.lane(thread, None, self.sink.definitions());
        self.positions.add(words(thread), self.lanes.len());
        self.lanes.push(LaneState { id, states: None, calls: Calls::new(id), last: Time::MIN, collective: None });
        self.lanes.len() - 1
    }

    #[inline(always)]
    fn lane_at(&mut self, thread: Thread, time: Time) -> usize {
        let lane = self.lane(thread);
        self.lanes[lane].last = self.lanes[lane].last.max(time);
        self.span.include(Interval::at(time));
        lane
    }

    fn state(&mut self, thread: Thread, span: Interval, state: u64) {
        self.span.include(Interval::at(span.start));
        let lane = self.lane_at(thread, span.end);
        if span.end < span.start {
            return self.notice(NoticeKind::EndsBeforeStart);
        }
        let (lane, sink) = (&mut self.lanes[lane], &mut *self.sink);
        let define = || sink.definitions().regions.intern(meanings::state(state, &self.context.names));
        let region = *self.regions.entry((None, state)).or_insert_with(define);
        let track = *lane.states.get_or_insert_with(|| sink.track(lane.id, self.states));
        sink.enter(track, span.start, region);
        sink.leave_top(track, span.end);
    }

    #[inline(always)]
    fn event(&mut self, lane: usize, time: Time, code: u64, value: u64) {
        match self.types.get(&code).copied().unwrap_or_else(|| self.add_type(code)) {
            Use::Call(kind) => {
                let known = |reader: &Self| reader.regions.get(&(Some(kind), value)).copied();
                let region = (value != 0).then(|| known(self).unwrap_or_else(|| self.add_region(kind, code, value)));
                self.lanes[lane].calls.take(time, Change { kind, region }, &mut self.teller, self.sink);
                if code == COLLECTIVE_CALL {
                    self.collective(lane, time, region);
                }
            }
            Use::Counter(counter) => {
                self.sink
                    .event(self.lanes[lane].id, Event::Sample(counter, Sample { time, value: value as i64 as f64 }));
            }
            Use::Remark => {
                let LaneState { id, collective: Some(part), .. } = &mut self.lanes[lane] else { return };
                match code.wrapping_sub(*COLLECTIVE_FIELDS.start()) {
                    0 => part.sent_bytes = value,
                    1 => part.received_bytes = value,
                    2 => part.root = (value == 1).then_some(*id),
                    3 => part.communicator = value as u32,
                    _ => {}
                }
            }
        }
    }

    #[cold]
    fn add_type(&mut self, code: u64) -> Use {
        let (names, definitions) = (&self.context.names, self.sink.definitions());
        let own = match meaning(code, names) {
            Meaning::Call { nests } => {
                self.teller.types.push(CallType {
                    nests,
                    tree_layer: tree_layer(code, names).map(|layer| definitions.layers.intern(layer)),
                    layer: definitions.layers.intern(meanings::layer(code, names)),
                });
                Use::Call(self.teller.types.len() as u32 - 1)
            }
            Meaning::Counter(mode) => Use::Counter(definitions.counters.intern(meanings::counter(code, mode, names))),
            Meaning::Remark => Use::Remark,
        };
        *self.types.entry(code).or_insert(own)
    }

    #[cold]
    fn add_region(&mut self, kind: u32, code: u64, value: u64) -> RegionId {
        let region = self.sink.definitions().regions.intern(self.context.names.region(code, value));
        *self.regions.entry((Some(kind), value)).or_insert(region)
    }

    /// Ends the lane's collective operation, and begins the next if there is a region.
    fn collective(&mut self, lane: usize, time: Time, region: Option<RegionId>) {
        let (lane, definitions) = (&mut self.lanes[lane], self.sink.definitions());
        let begun = region.map(|region| {
            let name = definitions.regions[region].name.clone();
            let (kind, name, span) = (CollectiveKind::of_name(&name), definitions.text(&name), Interval::at(time));
            Collective { span, name, kind, communicator: 0, root: None, sent_bytes: 0, received_bytes: 0 }
        });
        if let Some(part) = std::mem::replace(&mut lane.collective, begun) {
            let span = Interval::new(part.span.start, time);
            self.sink.event(lane.id, Event::Collective(Collective { span, ..part }));
        }
    }

    fn message(&mut self, ends: [(Thread, [Time; 2]); 2], bytes: u64, tag: u64) {
        let [(sender, [sent, _]), (receiver, [posted, received])] = ends.map(|(thread, times)| {
            let lane = self.lane(thread);
            times.into_iter().for_each(|time| self.span.include(Interval::at(time)));
            (self.lanes[lane].id, times)
        });
        let process = |lane| Some(self.sink.definitions().process_of(lane));
        let [from, to] = [sender, receiver].map(process);
        let communicator = FIRST_MESSAGE_CHANNEL | self.line_number as u32;
        let channel = Channel { sender: from, receiver: to, communicator, tag };
        self.sink.event(sender, Event::Send(MessageEnd { time: sent, posted: sent, channel, bytes }));
        self.sink.event(
            receiver,
            Event::Receive(MessageEnd { time: received, posted: posted.min(received), channel, bytes }),
        );
    }

    #[cold]
    fn notice(&mut self, kind: NoticeKind) {
        self.sink.notice(kind, || Place::line(self.file, self.line_number));
    }

    fn finish(mut self) {
        for lane in 0..self.lanes.len() {
            let last = self.lanes[lane].last;
            self.collective(lane, last, None);
            self.lanes[lane].calls.end_all(last, &mut self.teller, self.sink);
        }
        self.sink.extend_span(self.span);
        KIND_NAMES.into_iter().zip(self.counts).for_each(|(name, count)| self.sink.count_records(name, count));
    }
}
