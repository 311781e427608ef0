//! What a trace holds, and what it says of itself.

use serde::{Deserialize, Serialize};
use tracedrop_model::{Colouring, Counter, CounterId, NoticeKind, Notices, Place};
use tracedrop_store::{Pairs, SeriesKind, Store};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pub duration_s: f64,
    pub ticks_per_second: u64,
    pub lanes: usize,
    pub regions: usize,
    pub events: u64,
    pub stored_bytes: u64,
    /// The depth of the deepest lane in the tree of machines, nodes and processes.
    pub tree_depth: usize,
    /// In characters.
    pub longest_lane_name: usize,
    /// The layers that hold calls, and whether each is a default one.
    pub layers: Vec<(String, bool)>,
    /// The counters that have samples.
    pub counters: Vec<(CounterId, Counter)>,
    pub has_messages: bool,
    pub has_io: bool,
    /// Whether it comes from a tracer that watches nothing but I/O.
    pub is_only_io: bool,
    pub has_collectives: bool,
    pub has_only_totals: bool,
    pub has_only_counts: bool,
    pub has_tasks: bool,
    pub has_own_colours: bool,
    pub about: Vec<(String, String)>,
    pub notices: Notices,
}

/// `pairs` is absent until messages are matched.
pub fn catalog(store: &Store, pairs: Option<&Pairs>) -> Catalog {
    let (definitions, clock) = (&store.definitions, store.clock());
    let has_tracks = |layer| store.lanes().any(|(_, lane)| lane.tracks.iter().any(|track| track.layer == layer));
    let layers = definitions.layers.iter().filter(|&(id, _)| has_tracks(id));
    let counters = definitions.counters.iter().filter(|&(id, _)| store.has(SeriesKind::Samples(id)));
    Catalog {
        duration_s: clock.duration_s(),
        ticks_per_second: clock.ticks_per_second,
        lanes: definitions.lanes.len(),
        regions: definitions.regions.len(),
        events: store.events(),
        stored_bytes: store.pages.len_bytes() + pairs.map_or(0, |pairs| pairs.pages.added_bytes()),
        tree_depth: definitions.lanes.iter().map(|(_, lane)| lane.path.len()).max().unwrap_or(0),
        longest_lane_name: definitions.lanes.iter().map(|(_, lane)| lane.name.chars().count()).max().unwrap_or(0),
        layers: layers.map(|(_, layer)| (layer.name.clone(), layer.is_default)).collect(),
        counters: counters.map(|(id, counter)| (id, counter.clone())).collect(),
        has_collectives: store.has(SeriesKind::Collectives),
        has_messages: store.has(SeriesKind::Sends),
        has_io: crate::io::is_recorded(store),
        is_only_io: store.recorded_io.is_some(),
        has_only_totals: store.has_only_totals(),
        has_only_counts: definitions.has_only_counts,
        has_own_colours: definitions.regions.iter().any(|(_, region)| region.colouring != Colouring::ByCategory),
        has_tasks: store.has(SeriesKind::Tasks),
        about: definitions.about.clone(),
        notices: notices(store, pairs),
    }
}

pub fn notices(store: &Store, pairs: Option<&Pairs>) -> Notices {
    let mut notices = store.findings.notices.clone();
    pairs.into_iter().for_each(|pairs| notices.merge(&pairs.notices));
    let has_only_counts = store.definitions.has_only_counts;
    let is_empty = store.lanes().all(|(_, lane)| lane.tracks.is_empty() && lane.series.is_empty());
    for (applies, kind) in [
        (has_only_counts, NoticeKind::CountsOnly),
        (store.definitions.ticks_per_second.is_none() && !has_only_counts, NoticeKind::NoClock),
        (store.has_only_totals(), NoticeKind::TotalsOnly),
        (is_empty && !store.has_only_totals() && !has_only_counts, NoticeKind::NoEvents),
    ] {
        notices.add_many(kind, applies.into(), Place::default);
    }
    notices
}
