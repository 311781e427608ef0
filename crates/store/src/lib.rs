//! Where a trace lives once it is read: packed blocks of events, and above the calls a tree of summaries that makes
//! a frame cost pixels and a profile cost a few nodes.

mod batch;
mod cache;
mod calls;
mod columns;
mod nesting;
mod outline;
pub mod packed;
mod pages;
mod pairs;
mod rows;
mod sampling;
mod series;
mod store;
mod summary;
mod tally;
mod track;
mod warp;

pub use batch::{Batch, Findings};
pub use calls::{BLOCK_EVENTS, Call, CallBlock, OpenCall};
pub use pages::{Page, PageId, Pages, Unreadable};
pub use pairs::{Pairs, Partner};
pub use rows::{Row, SeriesKind};
pub use sampling::sample_fraction;
pub use series::{BLOCK_ROWS, RowBuffer, Rows, SeriesBlock};
pub use store::{LaneData, Store};
pub use tally::{Tally, Totals};
pub use track::Track;
pub use warp::Warp;
