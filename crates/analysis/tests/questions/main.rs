//! The analyses, on stores filled through the sink.

mod call_tree;
mod diagnosis;
mod find;
mod io;
mod messages;
mod profile;
mod random;
mod room;
mod stores;
mod tasks;
