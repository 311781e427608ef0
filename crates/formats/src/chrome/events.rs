//! What the events of one file mean.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tracedrop_model::{
    Attribute, AttributeValue, Category, Counter, CounterId, CounterMode, Event as Told, Id, Interval, Marker,
    NoticeKind, Place, Region, RegionId, Sample, Sink, TextId, Time,
};
use tracedrop_source::{Shelf, Storage};

use super::Context;
use super::arguments::Arguments;
use super::calls::{MOST_LATE, PIECES_PER_PAUSE, tell_calls};
use super::flows::Flows;
use super::json::unescaped;
use super::runs::{Piece, Runs};
use super::stream::{Found, Stream};
use super::syntax::Event;
use super::threads::{Lanes, Threads};
use crate::{Job, Result};

pub async fn read_events(context: &Context, job: &Job, storage: &dyn Storage, sink: &mut impl Sink) -> Result<()> {
    let (mut stream, shelf) = (Stream::open(&job.files[0], 0, storage)?, Shelf::new(storage));
    let mut reader = Reader {
        sink,
        file: job.files[0].name(),
        counts: [0; 256],
        long_phases: BTreeMap::new(),
        span: Interval::NOTHING,
        threads: Threads::on(&shelf),
        regions: FxHashMap::default(),
        arguments: Arguments::new(),
        flows: Flows::on(&shelf),
        open_spans: FxHashMap::default(),
        series: IndexSet::default(),
        samples: Runs::on(&shelf),
        marks: IndexSet::default(),
        markers: Runs::on(&shelf),
        serial: 0,
        late: 0,
    };
    while reader.read_slice(&mut stream)? {
        reader.pack_if_due();
        reader.sink.advance(stream.input.take_progress()).await;
    }
    stream.fault().into_iter().for_each(|kind| reader.notice(kind, stream.offset));
    reader.finish(job.part, context.labels[job.part].as_deref()).await;
    Ok(shelf.check()?)
}

struct Reader<'a, S> {
    sink: &'a mut S,
    file: &'a str,
    /// By phase.
    counts: [u64; 256],
    long_phases: BTreeMap<String, u64>,
    span: Interval,
    threads: Threads,
    /// By their name as it is written.
    regions: FxHashMap<Box<[u8]>, RegionId>,
    arguments: Arguments,
    flows: Flows,
    /// The asynchronous spans that have begun, with their threads, by key.
    open_spans: FxHashMap<u64, Vec<(usize, Piece)>>,
    /// Processes and counters. A sample's subject is a position here, and its extra the bytes of its
    /// value in reverse, which makes a round number short.
    series: IndexSet<(usize, CounterId), FxBuildHasher>,
    samples: Runs,
    /// Threads and names. A marker's subject is a position here, and its extra that of its arguments.
    marks: IndexSet<(usize, TextId), FxBuildHasher>,
    markers: Runs,
    /// Counts the samples and markers.
    serial: u64,
    /// How many pieces wait to be packed.
    late: usize,
}

impl<S: Sink> Reader<'_, S> {
    #[inline(never)]
    fn read_slice(&mut self, stream: &mut Stream) -> Result<bool> {
        let outcome = stream.read_slice(
            #[inline(always)]
            |found| {
                match found {
                    Found::Event(event, text, end) => self.take(event, end - text.len() as u64),
                    Found::Malformed(offset) => self.notice(NoticeKind::BadRecord, offset),
                }
                ControlFlow::Continue(())
            },
        );
        Ok(outcome?.is_some())
    }

    #[inline(always)]
    fn take(&mut self, event: &Event, offset: u64) {
        let phase = if let [phase] = *event.phase { phase } else { self.count_long_phase(event) };
        self.counts[usize::from(phase)] += 1;
        let Some(time) = event.time.filter(|_| phase != b'M') else { return self.take_untimed(event, phase, offset) };
        let ticks = if phase == b'X' { event.duration_ticks } else { 0 };
        let (span, position) = (Interval::new(time, Time(time.0.saturating_add(ticks))), self.threads.of(event));
        self.span.include(span);
        if !matches!(phase, b'B' | b'E' | b'X') {
            return self.take_other(event, phase, position, time, offset);
        }
        if ticks < 0 {
            return self.notice(NoticeKind::EndsBeforeStart, offset);
        }
        let subject = if phase == b'E' { 0 } else { self.region(event).number() };
        let (extra, thread) = (self.arguments_of(event), &mut self.threads.all[position]);
        (thread.end, thread.serial) = (thread.end.max(Some(span.end)), thread.serial + 1);
        let piece = Piece { time, ticks: Reverse(span.ticks()), serial: thread.serial, subject, extra };
        self.late += usize::from(if phase == b'X' { &mut thread.calls } else { &mut thread.edges }.push(piece));
    }

    #[cold]
    fn count_long_phase(&mut self, event: &Event) -> u8 {
        *self.long_phases.entry(unescaped(event.phase).into()).or_default() += 1;
        0
    }

    #[inline(never)]
    fn take_untimed(&mut self, event: &Event, phase: u8, offset: u64) {
        match phase {
            b'M' => self.threads.take_metadata(event),
            _ if is_shown(phase) => self.notice(NoticeKind::BadRecord, offset),
            _ => {}
        }
    }

    #[inline(never)]
    fn take_other(&mut self, event: &Event, phase: u8, position: usize, time: Time, offset: u64) {
        let thread = &mut self.threads.all[position];
        // A counter belongs to the process, so it gives its thread no lane. Nor does what is only counted.
        if thread.end.is_some() || is_shown(phase) && phase != b'C' {
            thread.end = thread.end.max(Some(time));
        }
        match phase {
            b's' | b't' | b'f' => self.late += usize::from(self.flows.push(event, position, time)),
            b'C' => self.take_samples(event, position, time),
            b'i' | b'I' | b'n' | b'T' => {
                let name = self.sink.definitions().text(&unescaped(event.name));
                let (subject, extra) = (self.marks.insert_full((position, name)).0, self.arguments_of(event));
                let piece = self.instant(time, subject, extra);
                self.late += usize::from(self.markers.push(piece));
            }
            b'b' | b'S' => {
                let (subject, extra) = (self.region(event).index() + 1, self.arguments_of(event));
                let piece = self.instant(time, subject, extra);
                self.open_spans.entry(event.key()).or_default().push((position, piece));
            }
            b'e' | b'F' => {
                let mut open = self.open_spans.remove(&event.key()).unwrap_or_default();
                match open.pop() {
                    Some((thread, begin)) => self.end_span(thread, begin, time),
                    None => self.notice(NoticeKind::UnpairedOperation, offset),
                }
                self.open_spans.extend((!open.is_empty()).then(|| (event.key(), open)));
            }
            _ => {}
        }
    }

    fn take_samples(&mut self, event: &Event, thread: usize, time: Time) {
        for (key, value) in event.arguments() {
            let Some(value) = value.number::<f64>().filter(|value| value.is_finite()) else { continue };
            let mut name = unescaped(event.name);
            for word in [event.id, key].into_iter().filter(|&word| !word.is_empty() && word != b"value") {
                name = format!("{name} {}", unescaped(word)).into();
            }
            let counters = &mut self.sink.definitions().counters;
            let counter = counters.find(&name).unwrap_or_else(|| {
                counters.intern(Counter { name: name.into(), unit: String::new(), mode: CounterMode::LevelUntilNext })
            });
            let (subject, _) = self.series.insert_full((self.threads.process_of(thread), counter));
            let piece = self.instant(time, subject, value.to_bits().swap_bytes());
            self.late += usize::from(self.samples.push(piece));
        }
    }

    fn instant(&mut self, time: Time, subject: usize, extra: u64) -> Piece {
        self.serial += 1;
        Piece { time, ticks: Reverse(0), serial: self.serial, subject: subject as u32, extra }
    }

    fn end_span(&mut self, thread: usize, begin: Piece, end: Time) {
        let piece = Piece { ticks: Reverse(Interval::new(begin.time, end).ticks()), ..begin };
        self.late += usize::from(self.threads.all[thread].async_spans.push(piece));
    }

    #[inline(always)]
    fn arguments_of(&mut self, event: &Event) -> u64 {
        if event.arguments.is_some() { self.arguments.keep(event, self.sink.definitions()) } else { 0 }
    }

    #[inline(always)]
    fn region(&mut self, event: &Event) -> RegionId {
        self.regions.get(event.name).copied().unwrap_or_else(|| self.add_region(event))
    }

    #[cold]
    fn add_region(&mut self, event: &Event) -> RegionId {
        let name = if event.name.is_empty() { "unnamed".into() } else { unescaped(event.name).into_owned() };
        let group = unescaped(event.category).into_owned();
        // PyTorch's copies and fills run on the device, as its kernels do.
        let category = if group.starts_with("gpu_mem") { Category::Gpu } else { Category::of(&group, &name) };
        let region = self.sink.definitions().regions.intern(Region { group, category, ..Region::named(name) });
        *self.regions.entry(event.name.into()).or_insert(region)
    }

    fn pack_if_due(&mut self) {
        if self.late >= MOST_LATE {
            self.late = 0;
            let of_threads =
                self.threads.all.iter_mut().flat_map(|own| [&mut own.edges, &mut own.calls, &mut own.async_spans]);
            of_threads.chain([&mut self.flows.ends, &mut self.samples, &mut self.markers]).for_each(Runs::pack_late);
        }
    }

    #[cold]
    fn notice(&mut self, kind: NoticeKind, offset: u64) {
        self.sink.notice(kind, || Place::offset(self.file, offset));
    }

    async fn finish(mut self, part: usize, label: Option<&str>) {
        self.sink.extend_span(self.span);
        let short_phases = (1..=u8::MAX).map(|phase| (char::from(phase).to_string(), self.counts[usize::from(phase)]));
        short_phases
            .chain(std::mem::take(&mut self.long_phases))
            .for_each(|(name, count)| self.sink.count_records(&name, count));
        for (thread, begin) in std::mem::take(&mut self.open_spans).into_values().flatten() {
            self.sink.notice(NoticeKind::UnpairedOperation, || Place(self.file.into()));
            self.end_span(thread, begin, self.span.end);
        }
        (0..self.arguments.dropped)
            .for_each(|_| self.sink.notice(NoticeKind::TooManyAttributes, || Place(self.file.into())));
        self.arguments.close();
        self.threads.keep_processes(self.series.iter().map(|&(process, _)| process));
        let lanes = self.threads.define(part, label, self.sink.definitions());
        for (thread, lane) in std::mem::take(&mut self.threads.all).into_iter().zip(&lanes.of_threads) {
            let Some(lane) = *lane else { continue };
            tell_calls(thread, lane, &self.arguments, self.sink).await;
        }
        self.tell_instants(&lanes).await;
    }

    async fn tell_instants(self, lanes: &Lanes) {
        self.flows.tell(&lanes.of_threads, self.sink).await;
        let text_key = self.sink.definitions().texts.find("text");
        let pieces = self.samples.sorted().map(|own| (true, own)).chain(self.markers.sorted().map(|own| (false, own)));
        for (done, (is_sample, Piece { time, subject, extra, .. })) in (1usize..).zip(pieces) {
            if is_sample {
                let ((process, counter), value) = (self.series[subject as usize], f64::from_bits(extra.swap_bytes()));
                let lane = lanes.of_processes[process].expect("a process with a counter has a lane");
                self.sink.event(lane, Told::Sample(counter, Sample { time, value }));
            } else {
                let ((thread, name), mut text) = (self.marks[subject as usize], None);
                let lane = lanes.of_threads[thread].expect("a thread with an event has a lane");
                for (key, value) in self.arguments.list(extra) {
                    match value {
                        AttributeValue::Text(own) if Some(key) == text_key => text = Some(own),
                        _ => self.sink.event(lane, Told::Attribute(Attribute { time, call_depth: None, key, value })),
                    }
                }
                self.sink.event(lane, Told::Marker(Marker { time, name, text }));
            }
            if done.is_multiple_of(PIECES_PER_PAUSE) {
                self.sink.advance(0).await;
            }
        }
    }
}

fn is_shown(phase: u8) -> bool {
    b"BEXCiIbneSTFstf".contains(&phase)
}
