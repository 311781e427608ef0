//! The page. It holds no trace data and computes no figure: it asks the query worker, and shows the answers.

mod api;
mod app;
mod compared;
mod counts;
mod engine;
mod explorer;
mod following;
mod header;
mod history;
mod keys;
mod open;
mod panels;
mod save_as;
mod search;
mod share;
mod theme;
mod timeline;
mod widgets;

use tracedrop_engine::view;

fn main() {
    let root = gloo::utils::document().get_element_by_id("app").expect("index.html has it");
    yew::Renderer::<app::App>::with_root(root).render();
}
