//! What if? The run is made into a program of bursts and messages, and replayed with something changed.
//!
//! A stop depends on another only if the trace shows that it can have: if it ends after the other starts.

use serde::{Deserialize, Serialize};
use tracedrop_model::{CollectiveKind, Id, Interval, LaneId, Time};
use tracedrop_replay::{
    Blocking, CollectivePart, Machine, Operation, Program, Receiving, Schedule, Thread, replay_in_steps,
};
use tracedrop_store::Warp;

use super::Subject;
use super::stops::{Finder, Paths, StopId};
use super::waits::{Role, Roles};
use crate::names::Regions;
use crate::{Result, Unavailable};

/// A larger message is not sent before its receive is posted.
const EAGER_BYTES: u64 = 32 << 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WhatIf {
    /// Without one, MPI calls keep the time that they took beside waiting.
    pub network: Option<Machine>,
    /// These functions, with all that they call but MPI, run this many times as fast.
    pub faster: Option<(Regions, f64)>,
}

/// What a lane does at a stop: first all that starts there, then all that it waits for.
#[derive(Clone, Copy)]
struct Duty {
    stop: u32,
    is_wait: bool,
    operation: Operation,
    /// When, in the recorded run, that which it waits for was there.
    ready: Time,
}

struct Builder<'a> {
    subject: &'a Subject<'a>,
    what_if: &'a WhatIf,
    program: Program,
    /// By lane.
    duties: Vec<Vec<Duty>>,
}

impl Builder<'_> {
    fn is_inside(&self, stop: StopId) -> bool {
        let (span, interval) = (self.subject.all.stop(stop).span, self.subject.interval);
        interval.start <= span.end && span.start <= interval.end
    }

    /// Lanes fill at one pace, so their lists would all have to grow in the same step.
    async fn make_room_for_meetings(&mut self) {
        let all = self.subject.all;
        let mut parts = vec![0; self.duties.len()];
        all.meetings.iter().flat_map(|meeting| &meeting.parts).for_each(|part| parts[part.stop.lane.index()] += 1);
        for (duties, parts) in self.duties.iter_mut().zip(parts) {
            duties.reserve_exact(parts);
            self.subject.pace.pause().await;
        }
    }

    /// With `awaited`, the stop cannot end before that time.
    fn add(&mut self, stop: StopId, operation: Operation, awaited: Option<Time>) {
        let duty =
            Duty { stop: stop.index, is_wait: awaited.is_some(), operation, ready: awaited.unwrap_or(Time::MIN) };
        self.duties[stop.lane.index()].push(duty);
    }

    async fn add_messages(&mut self) {
        let Subject { selection, all, pace, .. } = *self.subject;
        let (roles, definitions) = (Roles::new(selection.store), &selection.store.definitions);
        for links in &all.received {
            for link in links {
                let (sent, bytes) = (all.stop(link.send).span.start, link.bytes);
                if !self.is_inside(link.send) || !self.is_inside(link.receive) || all.stop(link.receive).span.end < sent
                {
                    continue;
                }
                let needs_post = bytes > EAGER_BYTES || roles.of(all, link.send) == Role::SynchronousSend;
                let held = roles
                    .held_send(all, link)
                    .filter(|&held| needs_post && self.is_inside(held) && self.is_inside(link.post()));
                let channel = self.program.private_channel(
                    definitions.process_of(link.send.lane) == definitions.process_of(link.receive.lane),
                );
                self.add(
                    link.send,
                    Operation::Send { channel, bytes, is_rendezvous: held.is_some(), is_blocking: false },
                    None,
                );
                if let Some(held) = held {
                    self.add(link.post(), Operation::Receive { channel, bytes, part: Receiving::Post }, None);
                    self.add(held, Operation::SendWait { channel }, Some(all.stop(link.post()).span.start));
                }
                self.add(link.receive, Operation::Receive { channel, bytes, part: Receiving::Wait }, Some(sent));
            }
            pace.pause().await;
        }
    }

    async fn add_meetings(&mut self) {
        let Subject { selection, all, pace, .. } = *self.subject;
        self.make_room_for_meetings().await;
        for (meeting, communicator) in all.meetings.iter().zip(0..) {
            let root = meeting.root_part(selection.store);
            let last_start = meeting.parts.iter().map(|part| part.span.start).max().unwrap_or(Time::MIN);
            let (blocking, ready) = match (meeting.kind, root) {
                (CollectiveKind::OneToAll, Some(root)) => (Blocking::OnlyOthers, root.span.start),
                (CollectiveKind::AllToOne, Some(_)) => (Blocking::OnlyRoot, last_start),
                _ => (Blocking::All, last_start),
            };
            for part in meeting.parts.iter().filter(|_| meeting.parts.len() > 1) {
                let is_root = root.is_some_and(|root| root.stop == part.stop);
                let is_free = blocking == if is_root { Blocking::OnlyOthers } else { Blocking::OnlyRoot };
                let waits = !is_free && part.is_blocking && ready <= part.span.end;
                let own = CollectivePart {
                    communicator,
                    code: 0,
                    blocking: if waits || is_free { blocking } else { Blocking::Start },
                    is_root,
                    is_one_round: false,
                    // Tracers count the bytes to and from all members together.
                    sent_bytes: part.sent_bytes
                        / if blocking == Blocking::OnlyRoot { 1 } else { meeting.parts.len() as u64 },
                    received_bytes: part.received_bytes / meeting.parts.len() as u64,
                };
                if self.is_inside(part.stop) && root.is_none_or(|root| self.is_inside(root.stop)) {
                    self.add(part.stop, Operation::Collective(own), waits.then_some(ready));
                }
            }
            if communicator % 64 == 0 {
                pace.pause().await;
            }
        }
    }

    /// Adds the lane's thread. Gives each moment at which the lane's pace changes, with how many operations come before.
    async fn add_thread(&mut self, lane: LaneId, faster: &[Interval]) -> Vec<(Time, u32)> {
        let Subject { selection, all, interval, pace, .. } = *self.subject;
        let mut duties = std::mem::take(&mut self.duties[lane.index()]);
        duties.sort_by_key(|duty| (duty.stop, duty.is_wait));
        let factor = self.what_if.faster.as_ref().map_or(1.0, |&(_, factor)| factor);
        let mut lane_program = LaneProgram {
            operations: Vec::new(),
            knots: vec![(interval.start, 0)],
            tick_s: selection.clock.seconds(1u64),
            faster,
            factor,
        };
        let ((first, stops), mut duties) = (all.stops_in(lane, interval), duties.iter().peekable());
        for (stop, index) in stops.iter().zip(first as u32..) {
            let (span, mut ready) = (interval.clip(stop.span), interval.clamp(stop.span.start));
            lane_program.work_until(span.start);
            while let Some(duty) = duties.next_if(|duty| duty.stop == index) {
                lane_program.operations.push(duty.operation);
                ready = ready.max(duty.ready.min(span.end));
            }
            if self.what_if.network.is_none() {
                lane_program.reach(ready, 0.0);
            }
            lane_program.reach(span.end, if self.what_if.network.is_none() { 1.0 } else { 0.0 });
        }
        lane_program.work_until(interval.clamp(all.lane_spans[lane.index()].end));
        lane_program.operations.shrink_to_fit();
        self.program.threads.push(Thread { process: lane.number(), operations: lane_program.operations });
        pace.pause().await;
        lane_program.knots
    }
}

struct LaneProgram<'a> {
    operations: Vec<Operation>,
    knots: Vec<(Time, u32)>,
    tick_s: f64,
    /// The calls still to come that run faster.
    faster: &'a [Interval],
    factor: f64,
}

impl LaneProgram<'_> {
    fn now(&self) -> Time {
        self.knots[self.knots.len() - 1].0
    }

    /// The time until then passes at `scale` times its recorded length.
    fn reach(&mut self, time: Time, scale: f64) {
        let seconds = Interval::new(self.now(), time).ticks() as f64 * self.tick_s * scale;
        self.operations.extend((seconds > 0.0).then_some(Operation::Burst { seconds }));
        let knot = (time.max(self.now()), self.operations.len() as u32);
        self.knots.extend((self.knots.last() != Some(&knot)).then_some(knot));
    }

    fn work_until(&mut self, end: Time) {
        while let Some((call, later)) = self.faster.split_first().filter(|(call, _)| call.start < end) {
            self.reach(call.start, 1.0);
            self.reach(call.end.min(end), 1.0 / self.factor);
            if call.end > end {
                break;
            }
            self.faster = later;
        }
        self.reach(end, 1.0);
    }
}

pub struct Prediction {
    pub length_s: f64,
    /// By lane, from its recorded times to the predicted ones. Empty unless asked for.
    pub warps: Vec<Warp>,
}

pub(super) async fn predict(subject: &Subject<'_>, what_if: &WhatIf, wants_warps: bool) -> Result<Prediction> {
    let Subject { selection, all, interval, pace, .. } = *subject;
    let (store, refusal) =
        (selection.store, |reason: &str| Unavailable::Unsupported(format!("The run cannot be replayed: {reason}.")));
    all.gap_in_messages().map_or(Ok(()), |gap| Err(refusal(&gap)))?;
    let mut builder =
        Builder { subject, what_if, program: Program::default(), duties: vec![Vec::new(); all.stops.len()] };
    builder.add_messages().await;
    builder.add_meetings().await;
    let (faster, mut paths, mut knots) =
        (what_if.faster.as_ref().map(|(regions, _)| regions.resolve(&store.definitions)), Paths::default(), Vec::new());
    let mut finder =
        faster.map(|set| Finder::new(store.definitions.regions.iter().map(|(id, _)| set.contains(id)), &mut paths));
    for (lane, _) in store.lanes() {
        let calls = if let Some(finder) = &mut finder { finder.find(store, lane, pace).await } else { Vec::new() };
        let calls: Vec<_> = calls.into_iter().map(|call| interval.clip(all.corrected(lane, call.span))).collect();
        let own = builder.add_thread(lane, &calls).await;
        knots.extend(wants_warps.then_some(own));
    }
    let schedule =
        replay_in_steps(&builder.program, &what_if.network.unwrap_or_default(), async || pace.pause().await).await;
    schedule.stuck.first().map_or(Ok(()), |_| Err(refusal("its messages wait for each other in a circle")))?;
    let warps = store.lanes().zip(knots).map(|((lane, _), knots)| warp(subject, lane, knots, &schedule)).collect();
    Ok(Prediction { length_s: schedule.duration_s, warps })
}

fn warp(subject: &Subject, lane: LaneId, knots: Vec<(Time, u32)>, schedule: &Schedule) -> Warp {
    let ticks_per_second = subject.selection.clock.ticks_per_second as f64;
    let knot = |(time, operations): (Time, u32)| {
        let predicted_s = schedule.times_s[lane.index()][operations as usize];
        (
            subject.all.recorded(lane, Interval::at(time)).start,
            subject.interval.start.after((predicted_s * ticks_per_second).round() as u64),
        )
    };
    Warp(knots.into_iter().map(knot).collect())
}
