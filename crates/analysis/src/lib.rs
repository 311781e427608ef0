//! One module for each question about a trace. Each takes a [`Selection`] and gives plain data in seconds and bytes.
//! Those that scan are `async`, and pause at a [`Pace`](tracedrop_model::Pace) after each block.

pub mod call_tree;
pub mod catalog;
pub mod collectives;
pub mod comparison;
pub mod counters;
pub mod details;
pub mod diagnosis;
pub mod durations;
pub mod find;
pub mod finding;
pub mod io;
pub mod main_phase;
pub mod marks;
pub mod messages;
pub mod names;
pub mod profile;
mod selection;
pub mod summary;
pub mod tasks;

pub use selection::{LaneFilter, Scope, Selection, parse_positions};

/// Why a question has no answer. An analysis that lacks its data says so; it never answers 0.
#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    #[error("This trace holds only totals over the whole run, so it cannot say what happened in a part of it.")]
    WindowOfTotals,
    #[error("This trace holds only totals, not single calls.")]
    OnlyTotals,
    #[error("This trace records no {0}.")]
    NotRecorded(&'static str),
    #[error("There are no {0} in the selected time and lanes.")]
    NoneSelected(&'static str),
    #[error("{0}")]
    Unsupported(String),
    #[error("There is no {kind} named {name:?}. This trace has: {known}.")]
    UnknownName { kind: &'static str, name: String, known: String },
    #[error("No lane matches {pattern:?}. This trace has {lanes} lanes, numbered from 0.")]
    NoLane { pattern: String, lanes: usize },
    #[error("That size is too small for a {0}. Choose a larger one.")]
    TooSmall(&'static str),
    #[error("{0}")]
    Unreadable(String),
}

impl Unavailable {
    /// Lists the first few of the `known` names.
    pub fn unknown_name<'a>(kind: &'static str, name: &str, mut known: impl Iterator<Item = &'a str>) -> Unavailable {
        let mut listed: Vec<&str> = known.by_ref().take(12).collect();
        listed.extend(known.next().map(|_| "and more"));
        let known = if listed.is_empty() { "none".into() } else { listed.join(", ") };
        Unavailable::UnknownName { kind, name: name.to_owned(), known }
    }
}

pub type Result<T> = std::result::Result<T, Unavailable>;
