//! What OTF2's events mean.

mod communication;
mod io;
mod samples;

use std::hint::select_unpredictable;

use tracedrop_model::{
    Attribute, AttributeValue, Event, Interval, LaneId, Layer, Marker, NoticeKind, Place, Region, RegionId, Sample,
    Sink, Step, Time, TrackId,
};
use tracedrop_source::Storage;

use super::Context;
use super::chunks::{Chunk, Chunks, Item, Stop};
use super::cursor::Cursor;
use super::decode::{Decoder, metric_value, numbers};
use super::layouts::*;
use super::local::{Local, Segment};
use crate::region_cache::RegionCache;
use crate::{Job, Result};

pub async fn read_events(context: &Context, job: &Job, storage: &dyn Storage, sink: &mut impl Sink) -> Result<()> {
    let (Some(lane), Some(file)) = (context.parts[job.part], job.files.last()) else {
        sink.advance(job.stored_bytes()).await;
        return Ok(());
    };
    let (local, local_file) = Local::read(context, job, storage)?;
    let mut chunks = Chunks::open(file, context.event_chunk_bytes, 0, storage)?;
    let mut reader = Reader::new(context, &local, lane, file.name(), sink);
    while chunks.read_next(|chunk| reader.read(chunk))? {
        reader.sink.advance(chunks.input.take_progress()).await;
    }
    reader.finish();
    for mut chunks in local_file.into_iter().chain([chunks]) {
        if let Some((kind, place)) = chunks.fault() {
            sink.notice(kind, || place);
        }
        sink.advance(chunks.input.take_progress()).await;
    }
    Ok(())
}

/// Reads the events of one location.
struct Reader<'a, S> {
    sink: &'a mut S,
    context: &'a Context,
    local: &'a Local,
    lane: LaneId,
    /// The main lane of its process.
    process: LaneId,
    track: TrackId,
    file_name: &'a str,
    offset: u64,
    clock: Segment,
    time: Time,
    span: Interval,
    /// By local id.
    regions: RegionCache,
    counts: [u64; 256],
    communication: communication::Pending<'a>,
    io: io::Pending,
    sampled: samples::Stack,
}

impl<'a, S: Sink> Reader<'a, S> {
    fn new(context: &'a Context, local: &'a Local, lane: LaneId, file_name: &'a str, sink: &'a mut S) -> Self {
        let layer = sink.definitions().layers.intern(Layer::calls());
        Reader {
            track: sink.track(lane, layer),
            process: sink.definitions().process_of(lane),
            sink,
            context,
            local,
            lane,
            file_name,
            offset: 0,
            clock: local.clock.segment(0),
            time: Time(0),
            span: Interval::NOTHING,
            regions: RegionCache::new(),
            counts: [0; 256],
            communication: communication::Pending::default(),
            io: io::Pending::default(),
            sampled: samples::Stack::default(),
        }
    }

    fn read(&mut self, chunk: &mut Chunk) -> Stop {
        let mut attributes = None;
        loop {
            if attributes.is_none() && chunk.is_little_endian() {
                self.read_plain_calls(chunk);
            }
            self.offset = chunk.offset();
            match chunk.next_event_item() {
                Ok(Item::Time(ticks)) => self.set_time(ticks),
                Ok(Item::Attributes(list)) => attributes = Some(list),
                Ok(Item::Record(id, body)) => {
                    if self.record(id, body, attributes.take()).is_none() {
                        self.notice(NoticeKind::BadRecord);
                    }
                }
                Err(stop) => return stop,
            }
        }
    }

    /// Nearly all items are a time, or an enter or leave of a region that was seen before. This takes those.
    #[inline(never)]
    fn read_plain_calls(&mut self, from: &mut Chunk) {
        let (mut chunk, mut time, mut span, mut steps, mut enters) = (*from, self.time, self.span, 0, 0);
        let (clock, regions) = (self.clock, &self.regions);
        self.sink.steps(self.track, || {
            if let Some(ticks) = chunk.time_if(|ticks| clock.holds(ticks)) {
                time = clock.corrected(ticks);
            }
            let (is_enter, region) = chunk.enter_or_leave(|id| regions.get(id))?;
            span.include(Interval::at(time));
            (steps, enters) = (steps + 1, enters + u64::from(is_enter));
            Some(Step { time, entered: select_unpredictable(is_enter, Some(region), None), left: Some(region) })
        });
        (*from, self.time, self.span) = (chunk, time, span);
        self.counts[usize::from(ENTER)] += enters;
        self.counts[usize::from(LEAVE)] += steps - enters;
    }

    fn set_time(&mut self, ticks: u64) {
        if !self.clock.holds(ticks) {
            self.clock = self.local.clock.segment(ticks);
        }
        self.time = self.clock.corrected(ticks);
    }

    #[inline(always)]
    fn count(&mut self, id: u8) {
        self.counts[usize::from(id)] += 1;
        self.span.include(Interval::at(self.time));
    }

    fn record(&mut self, id: u8, mut body: Cursor, attributes: Option<Cursor>) -> Option<()> {
        let Some(layout) = event_layout(id) else {
            self.count(id);
            self.notice(NoticeKind::UnknownRecord);
            return Some(());
        };
        let mut whole_body = body;
        let numbers = numbers(layout.fields, &mut body, self.local)?;
        self.count(id);
        let region = match id {
            ENTER | LEAVE => {
                let local_id = whole_body.c32()?;
                let region = self.regions.get(local_id).unwrap_or_else(|| self.region(numbers[0] as u32));
                Some(self.regions.insert(local_id, region))
            }
            CALLING_CONTEXT_ENTER | CALLING_CONTEXT_LEAVE => Some(self.region_of_context(numbers[0] as u32)),
            _ => None,
        };
        if let (Some(region), ENTER | CALLING_CONTEXT_ENTER) = (region, id) {
            self.sink.enter(self.track, self.time, region);
        }
        if let Some(list) = attributes {
            self.attributes(list, region.is_some());
        }
        match (id, numbers) {
            (LEAVE | CALLING_CONTEXT_LEAVE, _) => self.sink.leave(self.track, self.time, region?),
            (CALLING_CONTEXT_SAMPLE, [context, ..]) => self.stack_sample(context as u32),
            (METRIC, [metric, ..]) => self.metric(metric as u32, body)?,
            (PARAMETER_STRING | PARAMETER_INT64 | PARAMETER_UINT64, [parameter, bits, ..]) => {
                self.parameter(id, parameter as u32, bits);
            }
            (BUFFER_FLUSH, _) => self.marker("trace buffer flushed"),
            (MEASUREMENT_ON_OFF, [1, ..]) => self.marker("measurement on"),
            (MEASUREMENT_ON_OFF, _) => self.marker("measurement off"),
            (IO_CREATE_HANDLE..=IO_TRY_LOCK, _) => self.io(id, numbers),
            _ => self.communication(id, numbers),
        }
        Some(())
    }

    fn region(&mut self, global_id: u32) -> RegionId {
        self.context.names.regions.get(&global_id).copied().unwrap_or_else(|| {
            self.notice(NoticeKind::Undefined);
            self.sink.definitions().regions.intern(Region::named(format!("region {global_id}")))
        })
    }

    fn region_of_context(&mut self, context: u32) -> RegionId {
        self.region(self.context.names.contexts.get(&context).map_or(u32::MAX, |&(region, _)| region))
    }

    fn attributes(&mut self, list: Cursor, describes_call: bool) {
        let (names, definitions, mut found) = (&self.context.names, &*self.sink.definitions(), Vec::new());
        let decoder = Decoder { local: self.local, namer: &|table, id| names.name(definitions, table, id) };
        if decoder.attributes(list, |attribute, value| found.push((attribute, value))).is_none() {
            self.notice(NoticeKind::BadRecord);
        }
        for (attribute, value) in found {
            let definitions = self.sink.definitions();
            let defined = names.attributes.get(&attribute).copied();
            let key = defined.unwrap_or_else(|| definitions.text(&format!("attribute {attribute}")));
            let value = value.to_attribute(definitions);
            if describes_call {
                self.sink.describe_call(self.track, key, value);
            } else {
                self.emit(Event::Attribute(Attribute { time: self.time, call_depth: None, key, value }));
            }
        }
    }

    fn metric(&mut self, metric: u32, mut body: Cursor) -> Option<()> {
        let members = self.context.names.metrics.get(&metric).map_or(&[][..], Vec::as_slice);
        for index in 0..usize::from(body.u8()?) {
            let value = metric_value(&mut body)?.to_float();
            let (counter, factor) = (*members.get(index)?)?;
            self.emit(Event::Sample(counter, Sample { time: self.time, value: value * factor }));
        }
        Some(())
    }

    fn parameter(&mut self, id: u8, parameter: u32, bits: u64) {
        let (names, definitions) = (&self.context.names, self.sink.definitions());
        let defined = names.parameters.get(&parameter).copied();
        let key = defined.unwrap_or_else(|| definitions.text(&format!("parameter {parameter}")));
        let value = match (id, names.strings.get(&(bits as u32))) {
            (PARAMETER_STRING, Some(text)) => AttributeValue::Text(definitions.text(text)),
            (PARAMETER_INT64, _) => AttributeValue::Signed(bits as i64),
            _ => AttributeValue::Unsigned(bits),
        };
        self.sink.describe_call(self.track, key, value);
    }

    fn marker(&mut self, name: &str) {
        let name = self.sink.definitions().text(name);
        self.emit(Event::Marker(Marker { time: self.time, name, text: None }));
    }

    #[inline(always)]
    fn emit(&mut self, event: Event) {
        self.sink.event(self.lane, event);
    }

    #[cold]
    fn notice(&mut self, kind: NoticeKind) {
        self.sink.notice(kind, || Place::offset(self.file_name, self.offset));
    }

    /// The time from the `start` of an operation to now. Without one, it is an instant and a notice.
    fn since(&mut self, start: Option<Time>) -> Interval {
        if start.is_none() {
            self.notice(NoticeKind::UnpairedOperation);
        }
        Interval::new(start.unwrap_or(self.time), self.time)
    }

    fn finish(mut self) {
        self.finish_transfers();
        self.finish_samples();
        self.sink.close_all(self.track, self.span.end);
        self.sink.extend_span(self.span);
        for (id, count) in (0..=u8::MAX).zip(self.counts) {
            self.sink.count_records(event_layout(id).map_or(UNKNOWN, |layout| layout.name), count);
        }
    }
}
