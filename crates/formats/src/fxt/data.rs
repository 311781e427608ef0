//! Data handles, the memory nodes that hold them, and the copies between those.

use rustc_hash::FxHashMap;
use tracedrop_model::{
    AttributeValue, Event, Interval, LaneId, NoticeKind, Place, Sink, TextId, Time, TrackId, Transfer, TransferKind,
};

use super::process::Process;

const READ: u64 = 1;
const WRITE: u64 = 2;
const REDUCE: u64 = 8;

#[derive(Default)]
pub struct Handle {
    pub name: Option<String>,
    pub coordinates: Vec<i64>,
    label: Option<TextId>,
}

pub struct Data {
    /// By address, which is used again once a handle is unregistered.
    handles: FxHashMap<u64, Handle>,
    nodes: FxHashMap<u64, LaneId>,
    /// Those under way, by their id.
    copies: FxHashMap<u64, (LaneId, Transfer)>,
    /// By the mode's read and write bits, and last for a reduction.
    access_keys: [TextId; 5],
}

impl Data {
    pub fn new(sink: &mut impl Sink) -> Data {
        let access_keys =
            ["uses", "reads", "writes", "updates", "reduces into"].map(|key| sink.definitions().text(key));
        let (handles, nodes, copies) = Default::default();
        Data { handles, nodes, copies, access_keys }
    }

    pub fn revise(&mut self, address: u64) -> &mut Handle {
        let handle = self.handles.entry(address).or_default();
        handle.label = None;
        handle
    }

    pub fn forget(&mut self, address: u64) {
        self.handles.remove(&address);
    }

    /// Adds a handle to the attributes of the task that is running on `track`.
    pub fn describe_access(&mut self, track: TrackId, address: u64, bytes: u64, mode: u64, sink: &mut impl Sink) {
        let Handle { name, coordinates, label } = self.handles.entry(address).or_default();
        let label = *label.get_or_insert_with(|| {
            let name = name.clone().unwrap_or_else(|| format!("{address:#x}"));
            let place = if coordinates.is_empty() { String::new() } else { format!("{coordinates:?}") };
            sink.definitions().text(&format!("{name}{place}, {bytes} bytes"))
        });
        let access = if mode & REDUCE != 0 { self.access_keys.len() - 1 } else { (mode & (READ | WRITE)) as usize };
        sink.describe_call(track, self.access_keys[access], AttributeValue::Text(label));
    }

    pub fn node(&mut self, number: u64, process: &mut Process<impl Sink>) -> LaneId {
        let add = || process.add_lane(format!("node {number}"), format!("memory {number}"), None);
        *self.nodes.entry(number).or_insert_with(add)
    }

    pub fn start_copy(
        &mut self,
        id: u64,
        [from, to]: [u64; 2],
        bytes: u64,
        time: Time,
        process: &mut Process<impl Sink>,
    ) {
        let (from, target) = (self.node(from, process), Some(self.node(to, process)));
        let transfer = Transfer { span: Interval::at(time), kind: TransferKind::Copy, target, bytes };
        self.copies.insert(id, (from, transfer)).into_iter().for_each(|copy| emit_unpaired(id, copy, process.sink));
    }

    pub fn end_copy(&mut self, id: u64, time: Time, sink: &mut impl Sink) {
        match self.copies.remove(&id) {
            Some((lane, begun)) => {
                sink.event(lane, Event::Transfer(Transfer { span: Interval::new(begun.span.start, time), ..begun }));
            }
            None => notice_unpaired(id, sink),
        }
    }

    pub fn finish(self, sink: &mut impl Sink) {
        let mut copies = Vec::from_iter(self.copies);
        copies.sort_by_key(|&(id, _)| id);
        copies.into_iter().for_each(|(id, copy)| emit_unpaired(id, copy, sink));
    }
}

fn emit_unpaired(id: u64, (lane, transfer): (LaneId, Transfer), sink: &mut impl Sink) {
    sink.event(lane, Event::Transfer(transfer));
    notice_unpaired(id, sink);
}

fn notice_unpaired(id: u64, sink: &mut impl Sink) {
    sink.notice(NoticeKind::UnpairedOperation, || Place(format!("data copy {id}")));
}
