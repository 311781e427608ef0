//! What OTF's records mean.

use std::hint::select_unpredictable;

use rustc_hash::FxHashMap;
use tracedrop_model::{
    Attribute, AttributeValue, Channel, Collective, CollectiveKind, Counter, CounterMode, Event, File, Interval,
    IoKind, IoOperation, LaneId, Layer, Marker, MessageEnd, NoticeKind, Place, RecordedTotals, Region, RegionId,
    Sample, Sink, Step, Time, TrackId, Transfer, TransferKind,
};
use tracedrop_source::{Lines, Storage};

use super::definitions::{Names, counter_value, plain_lane};
use super::hex::{ProcessLine, hex_line};
use super::layouts::{KIND_NAMES, Kind};
use super::syntax::{Line, Parsed, add_key_value, parse, take_line};
use super::{Context, FileKind, Part};
use crate::plan::notice_for;
use crate::region_cache::RegionCache;
use crate::{Job, Result, Value};

const IO_FAILED: u64 = 0x20;
const IO_COLLECTIVE: u64 = 0x80;

pub async fn read_events(context: &Context, job: &Job, storage: &dyn Storage, sink: &mut impl Sink) -> Result<()> {
    let mut lines = Lines::new(job.files[0].open(storage)?);
    let mut reader = Reader::new(context, context.parts[job.part], job.files[0].name(), sink);
    while let Some((_, text)) = lines.next_slice()? {
        reader.read(text);
        reader.sink.advance(lines.input.take_progress()).await;
    }
    let mut fault = notice_for(lines.input.ending());
    // The last number of such a line may be cut, so it is never parsed.
    if !lines.unterminated_line().is_empty() {
        reader.counts[Kind::UnknownRecord as usize] += 1;
        fault = fault.or(Some(NoticeKind::CutShort));
    }
    let is_needed =
        matches!((reader.part.kind, reader.part.stream), (FileKind::Events, _) | (FileKind::Definitions, 0));
    fault = fault.or((is_needed && reader.line == 0).then_some(NoticeKind::CutShort));
    reader.line += 1;
    fault.into_iter().for_each(|fault| reader.notice(fault));
    reader.finish();
    Ok(())
}

/// A process that has had an event.
struct Process {
    id: u32,
    line: ProcessLine,
    lane: LaneId,
    track: TrackId,
    /// Of its events.
    span: Interval,
}

struct Reader<'a, S> {
    sink: &'a mut S,
    names: &'a Names,
    part: Part,
    keeps_statistics: bool,
    file_name: &'a str,
    line: u64,
    time: Time,
    process_id: u32,
    processes: Vec<Process>,
    /// Positions in `processes`: that of the latest event, and all by id.
    current: usize,
    positions: FxHashMap<u32, usize>,
    regions: RegionCache,
    counts: [u64; KIND_NAMES.len()],
    key_values: Vec<(u32, Value)>,
    /// Begun and not ended, by process and matching id.
    collectives: FxHashMap<(LaneId, u64), Collective>,
    file_operations: FxHashMap<(LaneId, u64), Time>,
    /// By initiator, communicator and tag.
    transfers: FxHashMap<(LaneId, u64, u64), Vec<Transfer>>,
    /// The latest figures by process and function.
    statistics: FxHashMap<(LaneId, u32), RecordedTotals>,
}

impl<'a, S: Sink> Reader<'a, S> {
    fn new(context: &'a Context, part: Part, file_name: &'a str, sink: &'a mut S) -> Self {
        Reader {
            sink,
            names: &context.names,
            part,
            keeps_statistics: !context.has_events,
            file_name,
            line: 0,
            time: Time(0),
            process_id: part.first_process,
            processes: Vec::new(),
            current: 0,
            positions: FxHashMap::default(),
            regions: RegionCache::new(),
            counts: [0; KIND_NAMES.len()],
            key_values: Vec::new(),
            collectives: FxHashMap::default(),
            file_operations: FxHashMap::default(),
            transfers: FxHashMap::default(),
            statistics: FxHashMap::default(),
        }
    }

    fn read(&mut self, mut text: &[u8]) {
        while !text.is_empty() {
            if self.part.kind == FileKind::Events && self.key_values.is_empty() {
                text = self.read_plain_calls(text);
            }
            if !text.is_empty() {
                self.line += 1;
                self.read_line(take_line(&mut text));
            }
        }
    }

    /// Nearly all lines are a time, the same process again, or an enter or leave in short spelling. This reads those
    /// straight from the bytes, and returns the text from the first other line on.
    #[inline(never)]
    fn read_plain_calls<'t>(&mut self, mut text: &'t [u8]) -> &'t [u8] {
        let Some(process) = self.processes.get_mut(self.current).filter(|process| process.id == self.process_id) else {
            return text;
        };
        let (mut time, mut span, regions) = (self.time, process.span, &self.regions);
        let (process_line, mut context_lines, mut steps, mut enters) = (process.line, 0, 0, 0);
        self.sink.steps(process.track, || {
            if let Some((ticks, 1.., rest)) = hex_line(text) {
                (time, context_lines, text) = (Time::from_unsigned(ticks), context_lines + 1, rest);
            }
            if let Some(rest) = process_line.strip_from(text) {
                (context_lines, text) = (context_lines + 1, rest);
            }
            let (&keyword, number) = text.split_first()?;
            let (function, digits, rest) = hex_line(number)?;
            let is_enter = keyword == b'E';
            let entered = select_unpredictable(is_enter & (digits > 0), regions.get(function as u32), None);
            // A leave needs no function.
            (keyword == select_unpredictable(entered.is_some(), b'E', b'L')).then_some(())?;
            span.include(Interval::at(time));
            (steps, enters, text) = (steps + 1, enters + u64::from(is_enter), rest);
            Some(Step { time, entered, left: None })
        });
        (self.time, process.span) = (time, span);
        self.line += context_lines + steps;
        self.counts[Kind::Enter as usize] += enters;
        self.counts[Kind::Leave as usize] += steps - enters;
        text
    }

    fn read_line(&mut self, line: &[u8]) {
        match parse(line, self.part.kind) {
            Line::Blank => return,
            Line::Time(time) => return self.time = time,
            Line::Process(id) => return self.process_id = id,
            Line::KeyValue(key, value) => return add_key_value(&mut self.key_values, key, value),
            Line::Malformed => self.notice(NoticeKind::BadRecord),
            Line::Unknown(_) => {
                self.counts[Kind::UnknownRecord as usize] += 1;
                self.notice(NoticeKind::UnknownRecord);
            }
            Line::Record(layout, parsed) => {
                self.counts[layout.kind as usize] += 1;
                match layout.kind {
                    kind if kind.is_event() => self.event(kind, &parsed),
                    Kind::FunctionSummary if self.keeps_statistics => self.function_summary(parsed.numbers),
                    Kind::Marker => self.marker(&parsed),
                    _ => {}
                }
            }
        }
        self.key_values.clear();
    }

    fn event(&mut self, kind: Kind, parsed: &Parsed) {
        let &Process { lane, track, .. } = self.process_of_event();
        let (now, numbers) = (Interval::at(self.time), parsed.numbers);
        let lasting = |ticks| Interval { start: now.start, end: now.start.after(ticks) };
        if kind == Kind::Enter {
            let region = self.region(numbers[0] as u32);
            self.sink.enter(track, self.time, region);
            self.call_site(track, numbers[1] as u32);
        }
        if !self.key_values.is_empty() {
            self.attributes(lane, matches!(kind, Kind::Enter | Kind::Leave).then_some(track));
        }
        match (kind, numbers) {
            (Kind::Leave, _) => self.sink.leave_top(track, self.time),
            (Kind::SendMsg | Kind::RecvMsg, [peer, bytes, tag, communicator, ..]) => {
                let (own, peer) = (Some(lane), Some(self.lane(peer as u32)));
                let (sender, receiver) = if kind == Kind::SendMsg { (own, peer) } else { (peer, own) };
                let channel = Channel { sender, receiver, communicator: communicator as u32, tag };
                let end = MessageEnd { time: self.time, posted: self.time, channel, bytes };
                self.sink.event(lane, if kind == Kind::SendMsg { Event::Send(end) } else { Event::Receive(end) });
            }
            (Kind::Counter, [counter, bits, ..]) => self.sample(lane, counter as u32, bits),
            (Kind::CollectiveOperation, [op, communicator, root, sent, received, ticks, ..]) => {
                let collective = self.collective(lasting(ticks), [op, communicator, root, sent, received]);
                self.sink.event(lane, Event::Collective(collective));
            }
            (Kind::BeginCollectiveOperation, [op, matching, communicator, root, sent, received, ..]) => {
                let collective = self.collective(now, [op, communicator, root, sent, received]);
                if let Some(unended) = self.collectives.insert((lane, matching), collective) {
                    self.unended_collective(lane, unended);
                }
            }
            (Kind::EndCollectiveOperation, [matching, ..]) => match self.collectives.remove(&(lane, matching)) {
                Some(begun) => {
                    let span = Interval::new(begun.span.start, self.time);
                    self.sink.event(lane, Event::Collective(Collective { span, ..begun }));
                }
                None => self.notice(NoticeKind::UnpairedOperation),
            },
            (Kind::FileOperation, [file, handle, op, bytes, ticks, ..]) => {
                self.file_operation(lane, lasting(ticks), [file, handle, op, bytes]);
            }
            (Kind::BeginFileOperation, [matching, ..]) => {
                self.file_operations.insert((lane, matching), self.time);
            }
            (Kind::EndFileOperation, [file, matching, handle, op, bytes, ..]) => {
                let start = self.file_operations.remove(&(lane, matching));
                if start.is_none() {
                    self.notice(NoticeKind::UnpairedOperation);
                }
                let span = Interval::new(start.unwrap_or(self.time), self.time);
                self.file_operation(lane, span, [file, handle, op, bytes]);
            }
            (Kind::RMAPut | Kind::RMAPutRemoteEnd | Kind::RMAGet, [_, target, communicator, tag, bytes, ..]) => {
                let transfer_kind = if kind == Kind::RMAGet { TransferKind::Get } else { TransferKind::Put };
                let transfer =
                    Transfer { span: now, kind: transfer_kind, target: Some(self.lane(target as u32)), bytes };
                if kind == Kind::RMAPutRemoteEnd {
                    // Its end is recorded by the target, which another job may read.
                    self.sink.event(lane, Event::Transfer(transfer));
                } else {
                    self.transfers.entry((lane, communicator, tag)).or_default().push(transfer);
                }
            }
            (Kind::RMAEnd, [_, communicator, tag, ..]) => {
                for begun in self.transfers.remove(&(lane, communicator, tag)).into_iter().flatten() {
                    let span = Interval::new(begun.span.start, self.time);
                    self.sink.event(lane, Event::Transfer(Transfer { span, ..begun }));
                }
            }
            (Kind::EventComment, _) => {
                let definitions = self.sink.definitions();
                let (name, text) = (definitions.text("comment"), Some(definitions.text(&parsed.text())));
                self.sink.event(lane, Event::Marker(Marker { time: self.time, name, text }));
            }
            _ => {}
        }
    }

    fn process_of_event(&mut self) -> &Process {
        if self.processes.get(self.current).is_none_or(|current| current.id != self.process_id) {
            self.current = self.positions.get(&self.process_id).copied().unwrap_or_else(|| self.add_process());
        }
        let process = &mut self.processes[self.current];
        process.span.include(Interval::at(self.time));
        process
    }

    #[cold]
    fn add_process(&mut self) -> usize {
        let (id, layer) = (self.process_id, self.sink.definitions().layers.intern(Layer::calls()));
        let lane = self.lane(id);
        let track = self.sink.track(lane, layer);
        self.processes.push(Process { id, line: ProcessLine::new(id), lane, track, span: Interval::NOTHING });
        *self.positions.entry(id).or_insert(self.processes.len() - 1)
    }

    fn lane(&mut self, process: u32) -> LaneId {
        self.names.lane(process).unwrap_or_else(|| {
            self.notice(NoticeKind::Undefined);
            self.sink.definitions().lanes.intern(plain_lane(process))
        })
    }

    #[inline(always)]
    fn region(&mut self, function: u32) -> RegionId {
        self.regions.get(function).unwrap_or_else(|| self.look_up_region(function))
    }

    #[cold]
    fn look_up_region(&mut self, function: u32) -> RegionId {
        let region = self.names.functions.get(self.part.stream, function).copied().unwrap_or_else(|| {
            self.notice(NoticeKind::Undefined);
            self.sink.definitions().regions.intern(Region::named(format!("function {function}")))
        });
        self.regions.insert(function, region)
    }

    fn call_site(&mut self, track: TrackId, source: u32) {
        if let Some(&source) = self.names.sources.get(self.part.stream, source) {
            let key = self.sink.definitions().text("called from");
            self.sink.describe_call(track, key, AttributeValue::Text(source));
        }
    }

    /// Gives the waiting key-values to the innermost call of `track`, or else to the event.
    fn attributes(&mut self, lane: LaneId, track: Option<TrackId>) {
        for (key, value) in self.key_values.drain(..) {
            let definitions = self.sink.definitions();
            let defined = self.names.keys.get(self.part.stream, key).copied();
            let key = defined.unwrap_or_else(|| definitions.text(&format!("key {key}")));
            let value = value.to_attribute(definitions);
            match track {
                Some(track) => self.sink.describe_call(track, key, value),
                None => {
                    self.sink.event(lane, Event::Attribute(Attribute { time: self.time, call_depth: None, key, value }))
                }
            }
        }
    }

    fn sample(&mut self, lane: LaneId, counter: u32, bits: u64) {
        let (counter, properties) = self.names.counters.get(self.part.stream, counter).copied().unwrap_or_else(|| {
            self.notice(NoticeKind::Undefined);
            let (name, mode) = (format!("counter {counter}"), CounterMode::LevelUntilNext);
            (self.sink.definitions().counters.intern(Counter { name, unit: String::new(), mode }), 0)
        });
        let value = counter_value(properties, bits).to_float();
        self.sink.event(lane, Event::Sample(counter, Sample { time: self.time, value }));
    }

    fn collective(
        &mut self,
        span: Interval,
        [op, communicator, root, sent_bytes, received_bytes]: [u64; 5],
    ) -> Collective {
        let (name, kind) = self.names.collectives.get(self.part.stream, op as u32).copied().unwrap_or_else(|| {
            self.notice(NoticeKind::Undefined);
            (self.sink.definitions().text(&format!("collective {op}")), CollectiveKind::Other)
        });
        let root = self.names.lane(root as u32).filter(|_| root != 0);
        Collective { span, name, kind, communicator: communicator as u32, root, sent_bytes, received_bytes }
    }

    fn unended_collective(&mut self, lane: LaneId, collective: Collective) {
        self.notice(NoticeKind::UnpairedOperation);
        self.sink.event(lane, Event::Collective(collective));
    }

    fn file_operation(&mut self, lane: LaneId, span: Interval, [file, handle, op, count]: [u64; 4]) {
        let file = self.names.files.get(self.part.stream, file as u32).copied().unwrap_or_else(|| {
            self.sink.definitions().files.intern(File { name: format!("file {file}"), interface: String::new() })
        });
        let kind = match op & 0x1f {
            0 => IoKind::Open,
            1 => IoKind::Close,
            2 => IoKind::Read,
            3 => IoKind::Write,
            4 => IoKind::Seek,
            8 => IoKind::Flush,
            _ => IoKind::Other,
        };
        let has_failed = op & IO_FAILED != 0;
        // A failed call's -1 was written as an unsigned number of either width.
        let count = Some(count).filter(|&count| !has_failed || count != u64::MAX && count != u64::from(u32::MAX));
        let (bytes, offset) = match kind {
            IoKind::Seek if self.names.has_blind_seeks && count == Some(0) && !has_failed => {
                self.notice(NoticeKind::BlindSeek);
                (0, None)
            }
            IoKind::Seek => (0, count),
            _ => (count.unwrap_or(0), None),
        };
        let is_collective = op & IO_COLLECTIVE != 0;
        let operation = IoOperation { span, kind, file, handle, bytes, offset, is_collective, has_failed };
        self.sink.event(lane, Event::Io(operation));
    }

    fn function_summary(&mut self, [function, calls, exclusive_ticks, inclusive_ticks, ..]: [u64; 8]) {
        let (lane, region) = (self.lane(self.process_id), self.region(function as u32));
        self.statistics
            .insert((lane, function as u32), RecordedTotals { region, calls, inclusive_ticks, exclusive_ticks });
    }

    /// A marker for a group of processes, or for none, stands on the first of them.
    fn marker(&mut self, parsed: &Parsed) {
        let [marker, ticks, process, ..] = parsed.numbers;
        let process = self.names.group_leaders.get(&(process as u32)).copied().unwrap_or(process as u32);
        let definitions = self.sink.definitions();
        let Some(lane) = self.names.lane(process).or(definitions.lanes.iter().next().map(|(lane, _)| lane)) else {
            return;
        };
        let defined = self.names.markers.get(self.part.stream, marker as u32).copied();
        let name = defined.unwrap_or_else(|| definitions.text(&format!("marker {marker}")));
        let text = Some(definitions.text(&parsed.text()));
        self.sink.event(lane, Event::Marker(Marker { time: Time::from_unsigned(ticks), name, text }));
    }

    #[cold]
    fn notice(&mut self, kind: NoticeKind) {
        self.sink.notice(kind, || Place::line(self.file_name, self.line));
    }

    fn finish(mut self) {
        for process in &self.processes {
            self.sink.close_all(process.track, process.span.end);
            self.sink.extend_span(process.span);
        }
        for ((lane, _), collective) in std::mem::take(&mut self.collectives) {
            self.unended_collective(lane, collective);
        }
        (0..self.file_operations.len()).for_each(|_| self.notice(NoticeKind::UnpairedOperation));
        for ((lane, ..), transfers) in self.transfers {
            transfers.into_iter().for_each(|transfer| self.sink.event(lane, Event::Transfer(transfer)));
        }
        self.statistics.into_iter().for_each(|((lane, _), totals)| self.sink.totals(lane, totals));
        KIND_NAMES.iter().zip(self.counts).for_each(|(name, count)| self.sink.count_records(name, count));
    }
}
