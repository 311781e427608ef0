//! Records as events. A call is written when it ends, after all inside it, so calls are held until the files end.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tracedrop_model::{
    Category, Channel, Counter, CounterMode, Event, Interval, LaneId, Marker, MessageEnd, NoticeKind, Place, Region,
    RegionId, Sink, Time,
};
use tracedrop_source::{Shelf, Storage};

use super::dialects::{Dialect, LaneKey, Meaning};
use super::file_operations::FileOperations;
use super::packets::{Data, Item, Packets};
use crate::levels::{Change, Levels};
use crate::nesting::{Nester, TimedCall};
use crate::{Job, Result, Value};

/// A task does not live to record its return from this.
const PVM_EXIT: &str = "exit";

pub(crate) async fn read_events(job: &Job, storage: &dyn Storage, sink: &mut impl Sink) -> Result<()> {
    let (shelf, (lanes, operations)) = (Shelf::new(storage), Default::default());
    let mut reader = Reader { lanes, operations, levels: Levels::new(&shelf) };
    for file in &job.files {
        let mut packets = Packets::open(file, storage)?;
        while let Some(item) = packets.next()? {
            let fault = match item {
                Item::Data(data) => reader.take(&data, sink).err(),
                Item::Fault(kind) => Some(kind),
                _ => None,
            };
            let by_offset = || Place::offset(file.name(), packets.place.offset);
            let place = || packets.line.map_or_else(by_offset, |line| Place::line(file.name(), line));
            fault.into_iter().for_each(|kind| sink.notice(kind, place));
            if let bytes @ 1.. = packets.input.take_progress() {
                sink.advance(bytes).await;
            }
        }
    }
    reader.finish(sink).await;
    Ok(shelf.check()?)
}

struct LaneState {
    id: LaneId,
    last: Time,
    calls: Vec<TimedCall>,
    /// The positions in `calls` of those that are open.
    open: FxHashMap<RegionId, Vec<usize>>,
}

struct Reader {
    lanes: IndexMap<LaneKey, LaneState, FxBuildHasher>,
    operations: FileOperations,
    levels: Levels,
}

impl Reader {
    fn lane(&mut self, key: LaneKey, sink: &mut impl Sink) -> &mut LaneState {
        self.lanes.entry(key).or_insert_with(|| {
            let id = sink.definitions().lanes.intern(key.lane());
            LaneState { id, last: Time::MIN, calls: Vec::new(), open: FxHashMap::default() }
        })
    }

    fn take(&mut self, data: &Data, sink: &mut impl Sink) -> std::result::Result<(), NoticeKind> {
        sink.count_records(&data.descriptor.name, 1);
        if data.descriptor.dialect == Dialect::Unknown {
            return Ok(());
        }
        let (key, time) = data.stamp().ok_or(NoticeKind::BadRecord)?;
        let meaning = data.meaning(time).ok_or(NoticeKind::BadRecord)?;
        let span = if let Meaning::Call(_, span) = meaning { span } else { Interval::at(time) };
        let lane = self.lane(key, sink).id;
        let is_io = key.dialect == Dialect::Pablo && self.operations.add(data, lane, span, sink);
        if key.dialect == Dialect::Pvm {
            self.messages(data, &meaning, key, time, sink);
        }
        let category = match key.dialect {
            Dialect::Pablo if is_io => Some(Category::Posix),
            Dialect::Pablo if data.descriptor.name.starts_with("HDF ") => Some(Category::Io),
            Dialect::Pvm => Some(Category::Mpi),
            _ => None,
        };
        let state = &mut self.lanes[&key];
        state.last = state.last.max(span.end);
        sink.extend_span(span);
        match meaning {
            Meaning::Call(name, _) => {
                state.calls.push(TimedCall { span, region: region(name, category, sink), is_leaf: false })
            }
            Meaning::Enter(name) => {
                let region = region(name, category, sink);
                state.open.entry(region).or_default().push(state.calls.len());
                state.calls.push(TimedCall { span, region, is_leaf: false });
            }
            Meaning::Leave(name) => {
                let open = state.open.get_mut(&region(name, category, sink)).and_then(Vec::pop);
                let call = &mut state.calls[open.ok_or(NoticeKind::LeaveWithoutEnter)?].span;
                *call = Interval::new(call.start, time);
                return (call.start <= time).then_some(()).ok_or(NoticeKind::TimeWentBack);
            }
            Meaning::Sample(name, value) => {
                let counter = Counter { name: name.into(), unit: String::new(), mode: CounterMode::LevelUntilNext };
                self.levels.change(lane, sink.definitions().counters.intern(counter), time, Change::Set(value));
            }
            Meaning::Instant(name) => {
                let text = data.values.iter().find_map(|value| match value {
                    Value::Text(text) if text != name => Some(sink.definitions().text(text)),
                    _ => None,
                });
                let name = sink.definitions().text(name);
                sink.event(lane, Event::Marker(Marker { time, name, text }));
            }
            Meaning::Totals => {}
        }
        Ok(())
    }

    fn messages(&mut self, data: &Data, meaning: &Meaning, key: LaneKey, time: Time, sink: &mut impl Sink) {
        let (field, is_send) = match meaning {
            Meaning::Enter("send") => ("DST", true),
            Meaning::Enter("mcast") => ("MDL", true),
            Meaning::Leave("recv") => ("SRC", false),
            _ => return,
        };
        let (Some(peers), Some(bytes @ 0..), Some(tag)) = (data.get(field), data.integer("MNB"), data.integer("MC"))
        else {
            return;
        };
        let peers = if let Value::List(peers) = peers { peers } else { std::slice::from_ref(peers) };
        let own = self.lane(key, sink).id;
        for number in peers.iter().filter_map(Value::number) {
            let peer = self.lane(LaneKey { number: number as i64, ..key }, sink).id;
            let (sender, receiver) = if is_send { (own, peer) } else { (peer, own) };
            let channel = Channel { sender: Some(sender), receiver: Some(receiver), communicator: 0, tag: tag as u64 };
            let end = MessageEnd { time, posted: time, channel, bytes: bytes as u64 };
            sink.event(own, if is_send { Event::Send(end) } else { Event::Receive(end) });
        }
    }

    async fn finish(self, sink: &mut impl Sink) {
        self.levels.finish(sink).await;
        self.operations.finish(sink);
        let mut nester = Nester::default();
        for (key, mut state) in self.lanes {
            for position in state.open.into_values().flatten() {
                let call = &mut state.calls[position];
                call.span.end = state.last;
                if key.dialect != Dialect::Pvm || sink.definitions().regions[call.region].name != PVM_EXIT {
                    sink.notice(NoticeKind::UnclosedCall, || Place(key.lane().name));
                }
            }
            nester.add(state.id, &mut state.calls, sink);
        }
    }
}

fn region(name: &str, category: Option<Category>, sink: &mut impl Sink) -> RegionId {
    let regions = &mut sink.definitions().regions;
    regions.find(name).unwrap_or_else(|| {
        let named = Region::named(name.into());
        regions.intern(Region { category: category.unwrap_or(named.category), ..named })
    })
}
