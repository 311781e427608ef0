//! Brings the clocks of all ranks into line, by the barriers at which they met.

use serde::{Deserialize, Serialize};
use tracedrop_model::Time;

use super::survey::Survey;

/// From a file's own times to the trace's.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Correction {
    /// A moment on the file's clock, and what it is on the trace's.
    anchor: (u64, i64),
    /// For so many ticks after the anchor, the trace's clock gains `drift` ticks for each one.
    drifting_ticks: i64,
    drift: f64,
}

impl Correction {
    #[inline(always)]
    pub fn apply(&self, time: u64) -> Time {
        let elapsed = time.wrapping_sub(self.anchor.0) as i64;
        let gained = (elapsed.max(0).min(self.drifting_ticks) as f64 * self.drift) as i64;
        Time(self.anchor.1.wrapping_add(elapsed).wrapping_add(gained))
    }
}

/// Each barrier falls where it does on the rank that took longest to reach it. A file without one starts at 0.
pub fn corrections(surveys: &[&Survey]) -> Vec<Correction> {
    let reached = |survey: &Survey, barrier: usize| {
        Some(survey.barriers.get(barrier)?.time.wrapping_sub(survey.first_time?) as i64)
    };
    let [first, second] = [0, 1].map(|barrier| surveys.iter().filter_map(|survey| reached(survey, barrier)).max());
    let correction = |survey: &&Survey| {
        let (Some(barrier), Some(first)) = (survey.barriers.first(), first) else {
            return Correction { anchor: (survey.first_time.unwrap_or(0), 0), ..Correction::default() };
        };
        let lengths = survey
            .barriers
            .get(1)
            .zip(second)
            .map(|(own, second)| (own.time.wrapping_sub(barrier.time) as i64, second.wrapping_sub(first)));
        let (own, common) = lengths.filter(|&(own, common)| own > 0 && common > 0).unwrap_or((1, 1));
        Correction { anchor: (barrier.time, first), drifting_ticks: own, drift: (common - own) as f64 / own as f64 }
    };
    surveys.iter().map(correction).collect()
}
