//! What a person has written about a trace: notes on its moments, and a tour of its views.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Guide {
    /// For a gallery.
    pub title: String,
    pub description: String,
    /// How the trace was made.
    pub origin: String,
    pub notes: Vec<Note>,
    pub tour: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// Seconds from the first event.
    pub at_s: f64,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub text: String,
    /// The fragment of a link to it.
    pub view: String,
}
