use serde::{Deserialize, Serialize};
use tracedrop_model::LaneId;

use crate::io::IoFilter;
use crate::names::Regions;

/// One reason why a run is slow, in words that a student understands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: String,
    /// What happens and why, with its figures.
    pub text: String,
    /// What to try.
    pub advice: String,
    /// The time that it costs a lane, on average.
    pub cost_s: f64,
    /// By name, the culprit first.
    pub lanes: Vec<String>,
    pub region: Option<String>,
    pub evidence: Evidence,
}

/// Where to look.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// Of the worst instance, in seconds.
    pub span_s: Option<(f64, f64)>,
    pub lane: Option<LaneId>,
    pub regions: Option<Regions>,
    /// Narrows the I/O view to the file that shows it most.
    pub file: Option<IoFilter>,
}
