//! The vocabulary of a trace, whatever its format, and the [`Sink`] that readers tell it to.

mod category;
mod definitions;
mod events;
mod file_use;
mod ids;
mod lane_order;
mod notice;
mod pace;
mod sink;
mod table;
mod time;
pub mod units;

pub use category::Category;
pub use definitions::{
    Additions, Colouring, Communicator, Counter, CounterMode, Definitions, File, Lane, Layer, Region, Translation,
    UsefulTime,
};
pub use events::{
    Attribute, AttributeValue, Channel, Collective, CollectiveKind, Dependency, DependencyKind, Event, IoKind,
    IoOperation, Marker, MessageEnd, RecordedTotals, Sample, SendCompletion, Task, TaskId, Transfer, TransferKind,
};
pub use file_use::{BinnedBytes, FileUse, FileUser, IoTally, Load, RecordedIo, SIZE_CLASS_ENDS, SizeCounts, Transfers};
pub use ids::{CounterId, FileId, Id, LaneId, LayerId, RegionId, TextId};
pub use lane_order::{compare_names, natural_order};
pub use notice::{Notice, NoticeKind, Notices, Place};
pub use pace::Pace;
pub use sink::{Sink, Step, TrackId};
pub use table::{Keyed, Table};
pub use time::{Clock, Interval, Time};
