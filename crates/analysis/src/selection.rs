use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use tracedrop_model::{Clock, Interval, LaneId, Layer, LayerId, Pace};
use tracedrop_store::{CallBlock, SeriesBlock, SeriesKind, Store, Track};

use crate::names::Pattern;
use crate::{Result, Unavailable};

/// The part of a trace that a question is about, as a user gives it. The default is all of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    /// Seconds from the first event.
    pub from_s: Option<f64>,
    pub to_s: Option<f64>,
    pub lanes: LaneFilter,
    /// Its name, or the first word of that. Without one, the default layers.
    pub layer: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LaneFilter {
    /// Positions in the natural order, such as `0-3,8`, or else a [`Pattern`] for names. Empty for all lanes.
    pub pattern: String,
    pub hidden: BTreeSet<LaneId>,
}

/// Reads `0-3,8`.
pub fn parse_positions(text: &str) -> Option<Vec<RangeInclusive<usize>>> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
    };
    text.split(',').filter(|part| !part.trim().is_empty()).map(range).collect()
}

impl LaneFilter {
    /// The lanes of the natural `order` that pass.
    pub fn apply(&self, store: &Store, order: &[LaneId]) -> Result<Vec<LaneId>> {
        let positions = parse_positions(&self.pattern);
        let pattern = positions.is_none().then(|| Pattern::new(&self.pattern));
        let passes = |position: usize, lane: LaneId| match (&positions, &pattern) {
            (Some(ranges), _) => ranges.is_empty() || ranges.iter().any(|range| range.contains(&position)),
            (_, pattern) => {
                let lane = &store.definitions.lanes[lane];
                pattern
                    .as_ref()
                    .is_some_and(|pattern| lane.path.iter().chain([&lane.name]).any(|name| pattern.finds(name)))
            }
        };
        let mut lanes: Vec<LaneId> = order
            .iter()
            .enumerate()
            .filter(|&(position, &lane)| passes(position, lane))
            .map(|(_, &lane)| lane)
            .collect();
        if lanes.is_empty() && !order.is_empty() {
            return Err(Unavailable::NoLane { pattern: self.pattern.clone(), lanes: order.len() });
        }
        lanes.retain(|lane| !self.hidden.contains(lane));
        Ok(lanes)
    }
}

/// A [`Scope`] applied to a store.
#[derive(Clone)]
pub struct Selection<'a> {
    pub store: &'a Store,
    pub clock: Clock,
    pub window: Interval,
    /// In natural order.
    pub lanes: Vec<LaneId>,
    pub(crate) has_only_totals: bool,
    layer: Option<LayerId>,
}

impl<'a> Selection<'a> {
    pub fn new(store: &'a Store, order: &[LaneId], scope: &Scope) -> Result<Selection<'a>> {
        let layers = &store.definitions.layers;
        let find = |name: &String| {
            let known = layers.iter().map(|(_, layer)| layer.name.as_str());
            let numbered = || layers.iter().find(|(_, layer)| layer.name.split(' ').next() == Some(name));
            layers
                .find(name)
                .or_else(|| Some(numbered()?.0))
                .ok_or_else(|| Unavailable::unknown_name("layer", name, known))
        };
        let has_only_totals = store.has_only_totals();
        if has_only_totals && (scope.from_s.is_some_and(|from| from > 0.0) || scope.to_s.is_some()) {
            return Err(Unavailable::WindowOfTotals);
        }
        let clock = store.clock();
        Ok(Selection {
            store,
            clock,
            window: clock.window(scope.from_s, scope.to_s),
            lanes: scope.lanes.apply(store, order)?,
            has_only_totals,
            layer: scope.layer.as_ref().map(find).transpose()?,
        })
    }

    pub fn over_whole_run(&self) -> Selection<'a> {
        Selection { window: Interval::ALL, ..self.clone() }
    }

    /// Whether neither time nor lanes are narrowed.
    pub fn is_whole_run(&self) -> bool {
        self.window == Interval::ALL && self.lanes.len() == self.store.lanes().len()
    }

    /// On the layer that has the functions, even where summaries default to states.
    pub(crate) fn on_calls(&self) -> Selection<'a> {
        Selection { layer: self.store.definitions.layers.find(&Layer::calls().name), ..self.clone() }
    }

    /// The part of the run that the window covers.
    pub fn span(&self) -> Interval {
        self.window.clip(self.clock.span)
    }

    pub fn lane_name(&self, lane: LaneId) -> &'a str {
        &self.store.definitions.lanes[lane].name
    }

    /// The selected tracks of `lane`, each with its position among all of the lane's.
    pub fn tracks_of(&self, lane: LaneId) -> impl Iterator<Item = (usize, &'a Track)> + use<'a> {
        let (layers, chosen) = (&self.store.definitions.layers, self.layer);
        let is_selected =
            move |track: &Track| chosen.map_or(layers[track.layer].is_default, |layer| track.layer == layer);
        self.store.lane(lane).tracks.iter().enumerate().filter(move |(_, track)| is_selected(track))
    }

    pub fn tracks(&self) -> impl Iterator<Item = (LaneId, usize, &'a Track)> {
        self.lanes.iter().flat_map(|&lane| self.tracks_of(lane).map(move |(index, track)| (lane, index, track)))
    }

    /// The blocks of a series that may hold an event of the window.
    pub fn blocks(&self, kind: SeriesKind) -> Vec<(LaneId, &'a SeriesBlock)> {
        let of_lane = |&lane| self.store.lane(lane).blocks_in(kind, self.window).map(move |block| (lane, block));
        self.lanes.iter().flat_map(of_lane).collect()
    }

    /// Decodes every block of calls that meets the window, track by track.
    pub(crate) async fn scan_calls(&self, pace: &Pace, mut visit: impl FnMut(&CallBlock)) {
        let total = self.tracks().map(|(.., track)| track.blocks_in(self.window).len()).sum();
        let blocks =
            self.tracks().flat_map(|(.., track)| track.blocks_in(self.window).map(move |index| (track, index)));
        let mut block = CallBlock::default();
        for (done, (track, index)) in blocks.enumerate() {
            track.read_block(&self.store.pages, index, &mut block);
            visit(&block);
            pace.step(done, total).await;
        }
    }

    pub(crate) fn require_calls(&self) -> Result<()> {
        match self.store {
            _ if self.has_only_totals => Err(Unavailable::OnlyTotals),
            store if !store.has_calls() => Err(Unavailable::NotRecorded("calls")),
            _ => Ok(()),
        }
    }
}
