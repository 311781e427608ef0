use serde::{Deserialize, Serialize};

use crate::{CounterId, FileId, Interval, LaneId, RegionId, TextId, Time};

/// Anything but a call that happens on a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Send(MessageEnd),
    Receive(MessageEnd),
    SendCompletion(SendCompletion),
    Collective(Collective),
    Transfer(Transfer),
    Sample(CounterId, Sample),
    Io(IoOperation),
    Marker(Marker),
    Attribute(Attribute),
    Task(Task),
    Dependency(Dependency),
}

impl Event {
    /// When it began, which for a receive is when it was posted.
    pub fn posted(&self) -> Time {
        match *self {
            Event::Send(end) | Event::Receive(end) => end.posted,
            Event::SendCompletion(SendCompletion { span })
            | Event::Collective(Collective { span, .. })
            | Event::Transfer(Transfer { span, .. })
            | Event::Io(IoOperation { span, .. })
            | Event::Task(Task { span, .. }) => span.start,
            Event::Sample(_, Sample { time, .. })
            | Event::Marker(Marker { time, .. })
            | Event::Attribute(Attribute { time, .. })
            | Event::Dependency(Dependency { time, .. }) => time,
        }
    }
}

/// The k-th send on a channel pairs with its k-th receive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Channel {
    /// The main lanes of the two processes, where the trace tells them.
    pub sender: Option<LaneId>,
    pub receiver: Option<LaneId>,
    pub communicator: u32,
    pub tag: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MessageEnd {
    pub time: Time,
    /// When the operation was asked for: earlier than `time` for a non-blocking receive. Ends pair in this order.
    pub posted: Time,
    pub channel: Channel,
    pub bytes: u64,
}

/// The life of a non-blocking send, from its [`MessageEnd`] to the call that completed it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SendCompletion {
    pub span: Interval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CollectiveKind {
    Other,
    Barrier,
    OneToAll,
    AllToOne,
    AllToAll,
    Scan,
}

impl CollectiveKind {
    /// By the name of an MPI function, blocking or not.
    pub fn of_name(name: &str) -> CollectiveKind {
        use CollectiveKind::*;
        let name = name.to_ascii_lowercase();
        let name = name.split_once("mpi_").map_or(name.as_str(), |(_, own)| own).trim_start_matches('i');
        let starts: [(&[&str], _); 5] = [
            (&["barrier"], Barrier),
            (&["scan", "exscan"], Scan),
            (&["allreduce", "allgather", "alltoall", "reduce_scatter"], AllToAll),
            (&["bcast", "scatter"], OneToAll),
            (&["gather", "reduce"], AllToOne),
        ];
        let known = starts.into_iter().find(|(words, _)| words.iter().any(|word| name.starts_with(word)));
        known.map_or(Other, |(_, kind)| kind)
    }
}

/// One lane's part in a collective operation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collective {
    pub span: Interval,
    pub name: TextId,
    pub kind: CollectiveKind,
    pub communicator: u32,
    pub root: Option<LaneId>,
    pub sent_bytes: u64,
    pub received_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransferKind {
    Put,
    Get,
    Atomic,
    /// Between the memories of one process, each of which is a lane.
    Copy,
}

/// A one-sided transfer, on the lane that started it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transfer {
    pub span: Interval,
    pub kind: TransferKind,
    pub target: Option<LaneId>,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub time: Time,
    pub value: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IoKind {
    Other,
    Open,
    Close,
    Read,
    Write,
    Seek,
    Flush,
}

impl IoKind {
    pub const ALL: [IoKind; 7] =
        [IoKind::Open, IoKind::Close, IoKind::Read, IoKind::Write, IoKind::Seek, IoKind::Flush, IoKind::Other];

    pub fn label(self) -> &'static str {
        ["other", "open", "close", "read", "write", "seek", "flush"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IoOperation {
    pub span: Interval,
    pub kind: IoKind,
    pub file: FileId,
    /// Tells apart the openings of one file.
    pub handle: u64,
    pub bytes: u64,
    /// Where a seek went or a transfer began, if the trace says.
    pub offset: Option<u64>,
    pub is_collective: bool,
    pub has_failed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    pub time: Time,
    pub name: TextId,
    pub text: Option<TextId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AttributeValue {
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Text(TextId),
}

/// A key and value that describe the call which starts at `time` and `call_depth`, or else the event at `time`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attribute {
    pub time: Time,
    pub call_depth: Option<u32>,
    pub key: TextId,
    pub value: AttributeValue,
}

/// A node of the task graph. Those that never run, such as a runtime's own jobs, only pass dependencies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TaskId {
    /// Tells apart equal numbers, such as those of two processes.
    pub scope: u32,
    pub number: u64,
}

/// One run of an application's task on a worker's lane, where it is also a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Task {
    pub span: Interval,
    pub id: TaskId,
    pub region: RegionId,
}

/// A message is a node of its own, which one job sends and another receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DependencyKind {
    Plain,
    /// `later` is a message, which left at `time`.
    Sent,
    /// `earlier` is a message, which arrived at `time`.
    Received,
}

/// `later` cannot start before `earlier` has ended. It may be told more than once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dependency {
    pub time: Time,
    pub earlier: TaskId,
    pub later: TaskId,
    pub kind: DependencyKind,
}

/// A region's figures over the whole run on one lane, from a trace that kept no events.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedTotals {
    pub region: RegionId,
    pub calls: u64,
    pub inclusive_ticks: u64,
    pub exclusive_ticks: u64,
}
