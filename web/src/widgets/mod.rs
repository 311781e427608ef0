//! The parts that several views are built from.

mod canvas;
mod controls;
mod figure;
mod pen;
mod save;
mod size;
mod splitter;
mod table;
pub mod tooltip;

pub use canvas::{Canvas, Drawing, point_in};
pub use controls::{checked_input, menu, segments, swatch, typed, when_some};
pub use figure::Figure;
pub use save::{SaveCsv, SavePicture, file_stem, save_file};
pub use size::{Size, use_size};
pub use splitter::Splitter;
pub use table::{DataTable, RowLook, figure_cell, row_name};
use tracedrop_render::Theme;
use yew::prelude::*;

use crate::engine::Session;
use crate::view::Action;

#[hook]
pub fn use_act() -> Callback<Action> {
    use_context().expect("the app provides it")
}

#[hook]
pub fn use_theme() -> Theme {
    use_context().expect("the app provides it")
}

#[hook]
pub fn use_session() -> Session {
    use_context().expect("a trace is open")
}
