//! Turns answers into what people look at. The page and the command line draw the same tables and pictures.

pub mod axis;
pub mod charts;
pub mod diagnosis;
pub mod draw;
mod highlight;
pub mod io_tables;
pub mod picture;
pub mod replay;
pub mod table;
pub mod tables;
pub mod task_tables;
pub mod text;
mod theme;
pub mod timeline;

pub use highlight::Highlight;
pub use theme::{Colour, Theme};
pub use tracedrop_model::units;

/// The name for time that belongs to no category.
pub const OUTSIDE_CALLS: &str = "Outside calls";
