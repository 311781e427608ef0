//! A part of a trace as a store of its own, from which a packed file can be written.

use std::collections::BTreeMap;

use tracedrop_export::{Message, Moment, Operation, Part};
use tracedrop_ingest::Ingest;
use tracedrop_model::{
    Channel, Collective, Definitions, Event, Interval, IoOperation, Lane, LaneId, Marker, MessageEnd, Notices, Pace,
    Sample, SendCompletion, Sink, Table, Time,
};
use tracedrop_store::{BLOCK_EVENTS, Batch, SeriesKind, Store};

struct IntoStore<'a>(&'a mut Store);

impl tracedrop_ingest::Outlet for IntoStore<'_> {
    async fn deliver(&mut self, batch: Batch) {
        self.0.append(0, batch);
    }
}

fn is_held(kind: SeriesKind) -> bool {
    use SeriesKind::*;
    matches!(kind, Sends | Receives | SendCompletions | Collectives | Io | Markers | Samples(_))
}

/// `notices` are those of the whole, which hold for its parts too.
pub(crate) async fn store_of(part: &Part<'_>, notices: &Notices, pace: &Pace) -> Store {
    let (old, mut lanes) = (part.definitions, Table::<LaneId, Lane>::default());
    // By strand. A thread whose main lane is not in the part stands alone.
    let ids: Vec<LaneId> = part.strands.iter().map(|strand| lanes.intern(old.lanes[strand.lane].clone())).collect();
    let renamed = |lane: LaneId| Some(ids[part.strand_of(lane)?]);
    for (strand, &id) in part.strands.iter().zip(&ids) {
        lanes[id].main_lane = old.lanes[strand.lane].main_lane.and_then(renamed);
    }
    let definitions = Definitions { lanes, ..old.clone() };
    let mut store = Store::new(definitions.clone());
    let mut sink = Ingest::new(definitions.clone(), IntoStore(&mut store));
    for (index, (strand, &lane)) in part.strands.iter().zip(&ids).enumerate() {
        if let Some(track) = strand.track.map(|track| sink.track(lane, track.layer)) {
            for (count, step) in part.steps(index).enumerate() {
                let time = Time::from_unsigned(step.ticks);
                if step.is_enter {
                    sink.enter(track, time, step.region)
                } else {
                    sink.leave_top(track, time)
                }
                rest(count, &mut sink, part, pace).await;
            }
        }
        let mut events = Events { lane, ids: &ids, definitions: &definitions, renamed, posted: BTreeMap::new() };
        for (count, (ticks, moment)) in part.moments(index, is_held).enumerate() {
            events.of(Time::from_unsigned(ticks), moment).into_iter().for_each(|event| sink.event(lane, event));
            rest(count, &mut sink, part, pace).await;
        }
        sink.extend_span(Interval::new(Time(0), Time::from_unsigned(part.ticks)));
        sink.finish_job().await;
    }
    part.lose_series(is_held, pace).await;
    store.findings.notices.merge(notices);
    store
}

async fn rest(count: usize, sink: &mut impl Sink, part: &Part<'_>, pace: &Pace) {
    if count.is_multiple_of(BLOCK_EVENTS) {
        sink.advance(0).await;
        part.step(pace).await;
    }
}

/// Turns the moments of one lane back into events.
struct Events<'a, R> {
    lane: LaneId,
    ids: &'a [LaneId],
    definitions: &'a Definitions,
    renamed: R,
    /// When each open receive began.
    posted: BTreeMap<u64, Time>,
}

impl<R: Fn(LaneId) -> Option<LaneId>> Events<'_, R> {
    fn of(&mut self, time: Time, moment: Moment) -> Option<Event> {
        let (number, operation, span) = match moment {
            Moment::Message(message) => return Some(self.message(time, message)),
            Moment::Sample(counter, value) => return Some(Event::Sample(counter, Sample { time, value })),
            Moment::Marker(marker) => return Some(Event::Marker(Marker { time, ..marker })),
            Moment::End(..) => return None,
            Moment::Begin(number, operation, end) => (number, operation, Interval::new(time, Time::from_unsigned(end))),
        };
        match operation {
            Operation::Receive => self.posted.insert(number, time).and(None),
            Operation::Send => Some(Event::SendCompletion(SendCompletion { span })),
            Operation::Io(own) => Some(Event::Io(IoOperation { span, ..own })),
            Operation::Collective(own) => {
                Some(Event::Collective(Collective { span, root: own.root.and_then(&self.renamed), ..own }))
            }
        }
    }

    fn message(
        &mut self,
        time: Time,
        Message { is_sent, peer, communicator, tag, bytes, request, .. }: Message,
    ) -> Event {
        let [own, peer] = [self.lane, self.ids[peer]].map(|lane| Some(self.definitions.process_of(lane)));
        let (sender, receiver) = if is_sent { (own, peer) } else { (peer, own) };
        let posted = request.and_then(|number| self.posted.remove(&number)).unwrap_or(time);
        let end = MessageEnd { time, posted, channel: Channel { sender, receiver, communicator, tag }, bytes };
        if is_sent { Event::Send(end) } else { Event::Receive(end) }
    }
}
