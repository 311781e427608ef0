//! A replayed script as events.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tracedrop_model::{
    Channel, Collective, CollectiveKind, Definitions, Event, Id, Interval, Lane, LaneId, Layer, Marker, MessageEnd,
    NoticeKind, Place, Region, RegionId, Sink, Step, Time, UsefulTime,
};
use tracedrop_replay::{Blocking, Operation, Receiving, Route, Schedule};

use super::Script;
use super::definitions::collective_name;
use super::syntax::LAYOUTS;

const STUCK_THREADS_NAMED: usize = 8;

pub(super) fn lane_key(task: u32, thread: u32) -> String {
    format!("{task}.{thread}")
}

impl Script {
    /// When each phase first starts, in seconds, by time.
    pub fn phases(&self, schedule: &Schedule) -> Vec<(u64, f64)> {
        let mut starts = BTreeMap::new();
        for (part, times_s) in self.parts.iter().zip(&schedule.times_s) {
            for (&time_s, phase) in
                part.phases.iter().filter_map(|&(after, phase)| Some((times_s.get(after as usize)?, phase)))
            {
                starts.entry(phase).and_modify(|start_s: &mut f64| *start_s = start_s.min(time_s)).or_insert(time_s);
            }
        }
        let mut starts: Vec<_> = starts.into_iter().collect();
        starts.sort_by(|a, b| a.1.total_cmp(&b.1));
        starts
    }

    /// Who waits for what, if the replay has come to a deadlock.
    pub fn deadlock(&self, schedule: &Schedule) -> Option<String> {
        let waits = schedule.stuck.iter().take(STUCK_THREADS_NAMED).map(|&(position, operation)| {
            let (thread, part) = (&self.program.threads[position], &self.parts[position]);
            let message = |channel, end: fn(Route) -> (u32, Option<u32>)| {
                let route = self.program.route(channel);
                format!("{} with tag {}", self.thread_name(end(route).0, end(route).1.unwrap_or(0)), route.tag as i64)
            };
            let awaited = match thread.operations[operation] {
                Operation::Send { channel, .. } => format!("to send to {}", message(channel, |route| route.to)),
                Operation::Receive { channel, .. } => {
                    format!("to receive from {}", message(channel, |route| route.from))
                }
                Operation::Collective(part) => {
                    format!("in {} on communicator {}", collective_name(part.code, part.blocking), part.communicator)
                }
                Operation::Burst { .. } | Operation::SendWait { .. } => unreachable!("a script does not wait there"),
            };
            let name = self.thread_name(thread.process, part.thread);
            format!("{name} waits {awaited} at {}", Place::line(&self.file, part.line_numbers[operation].into()).0)
        });
        let others = schedule.stuck.len().saturating_sub(STUCK_THREADS_NAMED);
        let all: Vec<_> = waits.chain((others > 0).then(|| format!("{others} more threads wait"))).collect();
        (!all.is_empty()).then(|| all.join("; "))
    }

    fn thread_name(&self, task: u32, thread: u32) -> String {
        if thread == 0 { format!("rank {task}") } else { format!("rank {task} · thread {thread}") }
    }

    fn lane(&self, task: u32, thread: u32, definitions: &mut Definitions) -> LaneId {
        let main_lane = (thread != 0).then(|| self.lane(task, 0, definitions));
        let (name, path) = (self.thread_name(task, thread), vec![self.thread_name(task, 0)]);
        definitions.lanes.intern(Lane { key: lane_key(task, thread), name, path, main_lane, ..Lane::default() })
    }

    /// Those that [`Script::tell`] must start from. Ticks are nanoseconds, unless the run is too long for them.
    pub fn definitions(&self, schedule: &Schedule) -> Definitions {
        let decimals = ((i64::MAX / 2) as f64 / schedule.duration_s).log10().clamp(0.0, 9.0) as u32;
        // A thread of a task waits between its calls; a process computes there.
        let has_threads = self.parts.iter().any(|part| part.thread != 0);
        let useful_time =
            if has_threads || self.regions.is_empty() { UsefulTime::Calls } else { UsefulTime::CallsAndGaps };
        Definitions { ticks_per_second: Some(10u64.pow(decimals)), useful_time, ..Definitions::default() }
    }

    pub fn tell(&self, schedule: &Schedule, sink: &mut impl Sink) {
        let definitions = sink.definitions();
        let ticks_per_second = definitions.ticks_per_second.unwrap_or(1) as f64;
        let threads = self.program.threads.iter().zip(&self.parts);
        let lanes: Vec<_> = threads.map(|(thread, part)| self.lane(thread.process, part.thread, definitions)).collect();
        let end = |(task, thread): (u32, Option<u32>)| definitions.lanes.find(&lane_key(task, thread.unwrap_or(0)));
        let channel = |&Route { from, to, communicator, tag }| Channel {
            sender: end(from),
            receiver: end(to),
            communicator,
            tag,
        };
        let channels: Vec<_> = self.program.routes().map(channel).collect();
        let regions: Vec<_> = self.regions.iter().map(|region| definitions.regions.intern(region.clone())).collect();
        let layer = definitions.layers.intern(Layer::calls());
        // Or the timeline would be blank.
        let burst = regions.is_empty().then(|| definitions.regions.intern(Region::named("CPU burst".into())));

        let (mut times, mut operation_names) = (Vec::new(), FxHashMap::default());
        for (position, &lane) in lanes.iter().enumerate() {
            times.clear();
            times
                .extend(schedule.times_s[position].iter().map(|time_s| Time((time_s * ticks_per_second + 0.5) as i64)));
            let (track, part) = (sink.track(lane, layer), &self.parts[position]);
            let (mut steps, mut depth) = (part.steps.iter(), 0);
            sink.steps(track, || {
                let &(after, entered) = steps.next()?;
                let time = *times.get(after as usize)?;
                depth += if entered.is_some() { 1 } else { -1 };
                Some(Step { time, entered: entered.map(|own: RegionId| regions[own.index()]), left: None })
            });
            (0..depth).for_each(|_| sink.leave_top(track, times[times.len() - 1]));

            for (operation, edges) in self.program.threads[position].operations.iter().zip(times.windows(2)) {
                let (start, end) = (edges[0], edges[1]);
                let message = |time, channel: tracedrop_replay::ChannelId, bytes| MessageEnd {
                    time,
                    posted: start,
                    channel: channels[channel.0 as usize],
                    bytes,
                };
                match *operation {
                    Operation::Burst { .. } => burst.into_iter().for_each(|region| {
                        sink.enter(track, start, region);
                        sink.leave_top(track, end);
                    }),
                    Operation::Send { channel, bytes, .. } => {
                        sink.event(lane, Event::Send(message(start, channel, bytes)))
                    }
                    Operation::Receive { part: Receiving::Post, .. } | Operation::SendWait { .. } => {}
                    Operation::Receive { channel, bytes, .. } => {
                        sink.event(lane, Event::Receive(message(end, channel, bytes)))
                    }
                    Operation::Collective(part) if part.blocking == Blocking::Wait => {}
                    Operation::Collective(part) => {
                        let (name, kind) = *operation_names
                            .entry((part.code, part.blocking == Blocking::Start))
                            .or_insert_with(|| {
                                let name = collective_name(part.code, part.blocking);
                                (sink.definitions().text(&name), CollectiveKind::of_name(&name))
                            });
                        let (communicator, sent_bytes, received_bytes) =
                            (part.communicator, part.sent_bytes, part.received_bytes);
                        let span = Interval { start, end };
                        sink.event(
                            lane,
                            Event::Collective(Collective {
                                span,
                                name,
                                kind,
                                communicator,
                                root: part.is_root.then_some(lane),
                                sent_bytes,
                                received_bytes,
                            }),
                        );
                    }
                }
            }
            for (&time, phase) in
                part.phases.iter().filter_map(|&(after, phase)| Some((times.get(after as usize)?, phase)))
            {
                let name = sink.definitions().text(&format!("phase {phase}"));
                sink.event(lane, Event::Marker(Marker { time, name, text: None }));
            }
            sink.extend_span(Interval::new(Time(0), times[times.len() - 1]));
        }
        LAYOUTS.iter().zip(self.counts).for_each(|(layout, count)| sink.count_records(layout.name, count));
        for notice in self.notices.iter() {
            (0..notice.count).for_each(|_| sink.notice(notice.kind, || notice.first_place.clone()));
        }
        self.deadlock(schedule).into_iter().for_each(|waits| sink.notice(NoticeKind::Deadlock, || Place(waits)));
    }
}
