//! Ranks with a clock each, and what they can do. It keeps totals of its own, apart from the store's.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde::Serialize;
use tracedrop_ingest::{Ingest, Outlet};
use tracedrop_model::{
    Channel, Collective, CollectiveKind, Communicator, Definitions, Event, Id, Interval, Lane, LaneId, Layer,
    MessageEnd, Region, RegionId, Sink, Time, TrackId,
};
use tracedrop_store::{Batch, Store};

const RANKS_PER_NODE: usize = 16;
const LATENCY_NS: u64 = 1500;
const BYTES_PER_NS: u64 = 10;

pub struct ToStore<'a>(&'a mut Store);

impl Outlet for ToStore<'_> {
    async fn deliver(&mut self, batch: Batch) {
        self.0.append(0, batch);
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct RegionTotals {
    calls: u64,
    exclusive_ns: u64,
}

#[derive(Default, Serialize)]
pub struct Totals {
    pub events: u64,
    messages: u64,
    regions: BTreeMap<String, RegionTotals>,
}

struct Rank {
    track: TrackId,
    now: Time,
    stack: Vec<RegionId>,
}

/// On its way.
#[derive(Clone, Copy)]
pub struct Message {
    channel: Channel,
    bytes: u64,
    pub arrival: Time,
}

pub struct Run<'a> {
    pub sink: Ingest<ToStore<'a>>,
    pub random: Rng,
    pub totals: Totals,
    ranks: Vec<Rank>,
    by_region: Vec<RegionTotals>,
    send: RegionId,
    receive: RegionId,
    reduce: RegionId,
}

impl<'a> Run<'a> {
    pub fn new(store: &'a mut Store, ranks: usize, seed: u64) -> Run<'a> {
        store.definitions.communicators.insert(0, Communicator { name: "MPI_COMM_WORLD".into(), size: ranks as u32 });
        let mut sink = Ingest::new(store.definitions.clone(), ToStore(store));
        let layer = sink.definitions().layers.intern(Layer::calls());
        let rank = |number: usize| {
            let name = format!("rank {number}");
            let path = vec![format!("node {}", number / RANKS_PER_NODE), name.clone()];
            let lane = sink.definitions().lanes.intern(Lane { key: name.clone(), name, path, ..Lane::default() });
            Rank { track: sink.track(lane, layer), now: Time(0), stack: Vec::new() }
        };
        let ranks = (0..ranks).map(rank).collect();
        let [send, receive, reduce] =
            ["MPI_Send", "MPI_Recv", "MPI_Allreduce"].map(|name| region(sink.definitions(), name));
        Run {
            sink,
            random: Rng::with_seed(seed),
            totals: Totals::default(),
            ranks,
            by_region: Vec::new(),
            send,
            receive,
            reduce,
        }
    }

    pub fn ranks(&self) -> usize {
        self.ranks.len()
    }

    pub fn now(&self, rank: usize) -> Time {
        self.ranks[rank].now
    }

    pub fn region(&mut self, name: &str) -> RegionId {
        region(self.sink.definitions(), name)
    }

    fn totals_of(&mut self, region: RegionId) -> &mut RegionTotals {
        self.by_region.resize(self.by_region.len().max(region.index() + 1), RegionTotals::default());
        &mut self.by_region[region.index()]
    }

    pub fn wait(&mut self, rank: usize, until: Time) {
        let own = &mut self.ranks[rank];
        let spent_ns = Interval::new(own.now, until).ticks();
        own.now = own.now.max(until);
        if let Some(&innermost) = own.stack.last() {
            self.totals_of(innermost).exclusive_ns += spent_ns;
        }
    }

    /// Takes from half to one and a half times as long.
    pub fn work(&mut self, rank: usize, mean_ns: u64) {
        let until = self.now(rank).after(mean_ns / 2 + self.random.u64(0..=mean_ns));
        self.wait(rank, until);
    }

    pub fn enter(&mut self, rank: usize, region: RegionId) {
        let own = &mut self.ranks[rank];
        self.sink.enter(own.track, own.now, region);
        own.stack.push(region);
        self.totals.events += 2;
        self.totals_of(region).calls += 1;
    }

    pub fn leave(&mut self, rank: usize) {
        let own = &mut self.ranks[rank];
        self.sink.leave_top(own.track, own.now);
        own.stack.pop();
    }

    pub fn call(&mut self, rank: usize, region: RegionId, mean_ns: u64) -> Interval {
        let start = self.now(rank);
        self.enter(rank, region);
        self.work(rank, mean_ns);
        self.leave(rank);
        Interval::new(start, self.now(rank))
    }

    pub fn tell(&mut self, rank: usize, event: Event) {
        self.totals.events += 1;
        self.sink.event(LaneId::from_index(rank), event);
    }

    pub fn send(&mut self, from: usize, to: usize, tag: u64, bytes: u64) -> Message {
        let [sender, receiver] = [from, to].map(|rank| Some(LaneId::from_index(rank)));
        let (channel, time) =
            (Channel { sender, receiver, communicator: 0, tag }, self.call(from, self.send, 400).start);
        self.tell(from, Event::Send(MessageEnd { time, posted: time, channel, bytes }));
        Message { channel, bytes, arrival: time.after(LATENCY_NS + bytes / BYTES_PER_NS) }
    }

    pub fn receive(&mut self, rank: usize, Message { channel, bytes, arrival }: Message) {
        self.enter(rank, self.receive);
        self.wait(rank, arrival);
        self.work(rank, 200);
        self.tell(rank, Event::Receive(MessageEnd { time: self.now(rank), posted: self.now(rank), channel, bytes }));
        self.leave(rank);
        self.work(rank, 40);
        self.totals.messages += 1;
    }

    pub fn reduce_all(&mut self) {
        let last = self.ranks.iter().map(|rank| rank.now).fold(Time(0), Time::max);
        let (name, kind) = (self.sink.definitions().text("MPI_Allreduce"), CollectiveKind::AllToAll);
        for rank in 0..self.ranks() {
            let start = self.now(rank);
            self.enter(rank, self.reduce);
            self.wait(rank, last);
            self.work(rank, 2 * LATENCY_NS);
            self.leave(rank);
            let span = Interval::new(start, self.now(rank));
            let part = Collective { span, name, kind, communicator: 0, root: None, sent_bytes: 8, received_bytes: 8 };
            self.tell(rank, Event::Collective(part));
            self.work(rank, 40);
        }
    }

    /// Calls `step` inside `main`, with its number, until there are so many events.
    pub fn repeat(&mut self, events: u64, mut step: impl FnMut(&mut Self, u64)) {
        let main = self.region("main");
        (0..self.ranks()).for_each(|rank| self.enter(rank, main));
        for number in 0.. {
            step(self, number);
            pollster::block_on(self.sink.advance(0));
            if self.totals.events >= events {
                break;
            }
        }
        for rank in 0..self.ranks() {
            self.leave(rank);
            self.sink.extend_span(Interval::new(Time(0), self.now(rank)));
        }
    }

    pub fn finish(mut self) -> Totals {
        pollster::block_on(self.sink.finish_job());
        let names = self.sink.definitions().regions.iter().map(|(_, region)| region.name.clone());
        Totals { regions: names.zip(self.by_region).filter(|(_, own)| own.calls > 0).collect(), ..self.totals }
    }
}

fn region(definitions: &mut Definitions, name: &str) -> RegionId {
    definitions.regions.intern(Region::named(name.into()))
}
