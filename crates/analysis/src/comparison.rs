//! Runs side by side: their differences, and how they scale.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::diagnosis::Effort;
use crate::profile::Profile;

/// What is kept of a run to compare it with others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub name: String,
    pub duration_s: f64,
    /// Exclusive seconds over all lanes.
    pub regions: Vec<(String, f64)>,
    pub categories: Vec<(String, f64)>,
    pub effort: Option<Effort>,
}

impl Digest {
    /// `profile` is by region.
    pub fn new(name: String, duration_s: f64, profile: &Profile, effort: Option<Effort>) -> Digest {
        let regions = profile.rows.iter().map(|row| (row.name.clone(), row.exclusive_s)).collect();
        let categories =
            profile.categories.iter().map(|&(category, seconds)| (category.label().to_owned(), seconds)).collect();
        Digest { name, duration_s, regions, categories, effort }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub name: String,
    pub a_s: f64,
    pub b_s: f64,
}

/// By name, the largest change first.
pub fn differences(a: &[(String, f64)], b: &[(String, f64)]) -> Vec<Difference> {
    let mut both = IndexMap::<&str, [f64; 2]>::new();
    for (side, times) in [a, b].into_iter().enumerate() {
        times.iter().for_each(|(name, seconds)| both.entry(name).or_default()[side] += seconds);
    }
    let mut rows: Vec<_> =
        both.into_iter().map(|(name, [a_s, b_s])| Difference { name: name.into(), a_s, b_s }).collect();
    rows.sort_by(|x, y| (y.b_s - y.a_s).abs().total_cmp(&(x.b_s - x.a_s).abs()));
    rows
}

/// One run against the smallest. Each figure is 1 where it scales perfectly.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaling<'a> {
    pub name: &'a str,
    pub effort: &'a Effort,
    pub speed_up: f64,
    pub global: Option<f64>,
    pub computation: f64,
    /// Computation scaling is the product of these three, which need hardware counters.
    pub instructions: Option<f64>,
    pub instructions_per_cycle: Option<f64>,
    pub frequency: Option<f64>,
}

/// By rising size. In weak scaling the problem grows with the processes.
pub fn scaling(runs: &[Digest], is_weak: bool) -> Vec<Scaling<'_>> {
    let mut runs: Vec<_> = runs
        .iter()
        .filter_map(|run| Some((run.name.as_str(), run.effort.as_ref().filter(|own| own.useful_s > 0.0)?)))
        .collect();
    runs.sort_by_key(|(_, effort)| (effort.processes, effort.lanes));
    let Some(&(_, smallest)) = runs.first() else { return Vec::new() };
    let against_smallest = |(name, effort): (_, _)| {
        let effort: &Effort = effort;
        let growth = if is_weak { effort.processes as f64 / smallest.processes as f64 } else { 1.0 };
        let ratio = |figure: fn(&Effort) -> Option<f64>| Some(figure(effort)? / figure(smallest)?);
        let computation = growth * smallest.useful_s / effort.useful_s;
        Scaling {
            name,
            effort,
            speed_up: growth * smallest.length_s / effort.length_s,
            global: effort.efficiency.map(|own| own.all.parallel * computation),
            computation,
            instructions: ratio(|own| own.instructions).map(|ratio| growth / ratio),
            instructions_per_cycle: ratio(|own| Some(own.instructions? / own.cycles?)),
            frequency: ratio(|own| Some(own.cycles? / own.useful_s)),
        }
    };
    runs.into_iter().map(against_smallest).collect()
}
