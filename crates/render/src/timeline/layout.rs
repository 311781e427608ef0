//! Which row shows what, and how high it is.

use std::cmp::Reverse;
use std::ops::Range;

use indexmap::IndexMap;
use tracedrop_analysis::Selection;
use tracedrop_analysis::profile::ticks_by_lane;
use tracedrop_model::{Id, Lane, LaneId};
use tracedrop_store::{SeriesKind, sample_fraction};

use super::{Arrangement, Folding, Painter, Row, RowKind, Scroll};

/// The lowest row that can have a label.
const LABEL_HEIGHT: f32 = 10.5;
const ROW_HEIGHT: f32 = 18.0;
const TALLEST_LANE: f32 = 88.0;
const COUNTER_HEIGHT: f32 = 40.0;
const DEPTH_HEIGHT: f32 = 15.0;
const TALLEST_STACK: f32 = 360.0;
pub(super) const MOST_DEPTHS: u32 = 180;

pub(super) struct Layout {
    /// Those in view.
    pub rows: Vec<Row>,
    /// For each of them, the lanes that share its height.
    members: Vec<Vec<LaneId>>,
    /// For each lane, where its marks go: beyond the edge if it is scrolled away.
    pub places: Vec<Option<Range<f32>>>,
    pub scroll: Scroll,
}

/// The pixel rows of one lane.
pub(super) struct Stripe {
    pub lane: LaneId,
    pub rows: Range<usize>,
}

struct Item {
    kind: RowKind,
    indent: usize,
    /// Without one, the height that fits all lanes.
    height: Option<f32>,
    members: Vec<LaneId>,
}

struct Items<'a> {
    selection: &'a Selection<'a>,
    arrangement: &'a Arrangement,
    /// Then lanes without calls leave it to the others.
    has_spare_room: bool,
    list: Vec<Item>,
}

impl Items<'_> {
    fn add_lane(&mut self, lane: LaneId, indent: usize) {
        let is_expanded = self.arrangement.expanded.contains(&lane);
        let is_bare = self.has_spare_room && self.selection.tracks_of(lane).next().is_none();
        let height = (is_expanded || is_bare || self.arrangement.pinned.contains(&lane)).then_some(ROW_HEIGHT);
        self.list.push(Item { kind: RowKind::Lane(lane), indent, height, members: vec![lane] });
        if !is_expanded {
            return;
        }
        let data = self.selection.store.lane(lane);
        let stacks = data.tracks.iter().enumerate().map(|(track, calls)| {
            (RowKind::Stack { lane, track }, (DEPTH_HEIGHT * calls.depth as f32).min(TALLEST_STACK) + 4.0)
        });
        let counters = data.series.keys().filter_map(|kind| match *kind {
            SeriesKind::Samples(counter) => Some((RowKind::Counter { lane, counter }, COUNTER_HEIGHT)),
            _ => None,
        });
        let item = |(kind, height)| Item { kind, indent: indent + 1, height: Some(height), members: Vec::new() };
        self.list.extend(stacks.chain(counters).map(item));
    }

    /// `lanes` are those under `path`. A group of one lane is that lane.
    fn add_tree(&mut self, lanes: &[LaneId], path: &[String], folding: &Folding) {
        let mut groups = IndexMap::<Result<&String, LaneId>, Vec<LaneId>>::new();
        for &lane in lanes {
            let group = self.selection.store.definitions.lanes[lane].path.get(path.len());
            groups.entry(group.ok_or(lane)).or_default().push(lane);
        }
        for (name, members) in groups {
            let (Ok(name), 2..) = (name, members.len()) else {
                self.add_lane(members[0], path.len());
                continue;
            };
            let (indent, path) = (path.len(), [path, std::slice::from_ref(name)].concat());
            let is_folded = (folding.depth == Some(path.len())) != folding.toggled.contains(&path);
            let kind = RowKind::Group { path: path.clone(), lanes: members.len(), is_folded };
            if is_folded {
                self.list.push(Item { kind, indent, height: None, members });
            } else {
                self.list.push(Item { kind, indent, height: Some(ROW_HEIGHT), members: Vec::new() });
                self.add_tree(&members, &path, folding);
            }
        }
    }
}

fn sorted_lanes(selection: &Selection, arrangement: &Arrangement) -> Vec<LaneId> {
    let Some(regions) = &arrangement.sort_by else { return selection.lanes.clone() };
    // Over the whole run, so that lanes keep their places under a pan.
    let whole = selection.over_whole_run();
    let ticks = ticks_by_lane(&whole, &regions.resolve(&selection.store.definitions));
    let mut lanes: Vec<_> = ticks.into_iter().zip(whole.lanes).collect();
    lanes.sort_by_key(|&(ticks, _)| Reverse(ticks));
    lanes.into_iter().map(|(_, lane)| lane).collect()
}

#[inline(never)]
pub(super) fn layout(selection: &Selection, arrangement: &Arrangement, height: f32) -> Layout {
    let (pinned, others): (Vec<_>, Vec<_>) =
        sorted_lanes(selection, arrangement).into_iter().partition(|lane| arrangement.pinned.contains(lane));
    let has_spare_room = ROW_HEIGHT * (selection.lanes.len() as f32) < height && selection.tracks().next().is_some();
    let mut items = Items { selection, arrangement, has_spare_room, list: Vec::new() };
    pinned.iter().for_each(|&lane| items.add_lane(lane, 0));
    // Pinned rows that would leave no room for the rest scroll with it.
    let pinned_height: f32 = items.list.iter().filter_map(|item| item.height).sum();
    let (fixed_rows, fixed_height) =
        if pinned_height < 0.7 * height { (items.list.len(), pinned_height) } else { (0, 0.0) };
    match &arrangement.tree {
        Some(folding) => items.add_tree(&others, &[], folding),
        None => others.iter().for_each(|&lane| items.add_lane(lane, 0)),
    }
    let mut items = items.list;

    let taken: f32 = items.iter().filter_map(|item| item.height).sum();
    let sharing = items.iter().filter(|item| item.height.is_none()).count().max(1);
    let least = arrangement.least_height.max(if arrangement.tree.is_some() { LABEL_HEIGHT } else { 0.0 });
    let lane_height = ((height - taken).max(0.3 * height) / sharing as f32).min(TALLEST_LANE).max(least);
    let height_of = |item: &Item| match (&item.kind, item.height) {
        (RowKind::Lane(_), Some(own)) => own.max(least),
        (_, own) => own.unwrap_or(lane_height),
    };

    let mut room = f64::from(height - fixed_height) + 0.5;
    let fitting = items[fixed_rows..].iter().rev().take_while(|item| {
        room -= f64::from(height_of(item));
        room >= 0.0
    });
    let last_first_row = (items.len() - fixed_rows).saturating_sub(fitting.count().max(1));
    let mut first_row = arrangement.first_row.min(last_first_row);
    let scrolling = &items[fixed_rows..];
    if let Some(row) =
        arrangement.reveal.and_then(|lane| scrolling.iter().position(|item| item.members.contains(&lane)))
    {
        let depth: f32 = scrolling.iter().take(row + 1).skip(first_row).map(height_of).sum();
        if row < first_row || depth > height - fixed_height {
            first_row = row.min(last_first_row);
        }
    }
    let scroll = Scroll { first_row, last_first_row, lane_height };
    let places = vec![None; selection.store.definitions.lanes.len()];
    let mut layout = Layout { rows: Vec::new(), members: Vec::new(), places, scroll };
    let scrolled_away = items.drain(fixed_rows..fixed_rows + scroll.first_row);
    scrolled_away.flat_map(|item| item.members).for_each(|lane| layout.places[lane.index()] = Some(-20.0..-10.0));

    let mut bottom = 0.0;
    for item in items {
        let (top, own_height) = (bottom as f32, height_of(&item));
        bottom += f64::from(own_height);
        let share = own_height / item.members.len() as f32;
        for (index, lane) in item.members.iter().enumerate() {
            let top = (top + share * index as f32).min(height + 10.0);
            layout.places[lane.index()] = Some(top..top + share);
        }
        if top < height {
            layout.add_row(selection, item, top..bottom as f32);
        }
    }
    layout
}

/// Under the group `rank 3`, the lane `rank 3 · thread 1` is `thread 1`.
fn own_name(lane: &Lane, indent: usize) -> &str {
    let group = indent.checked_sub(1).and_then(|parent| lane.path.get(parent));
    group.and_then(|group| lane.name.strip_prefix(group.as_str())?.strip_prefix(" · ")).unwrap_or(&lane.name)
}

impl Layout {
    fn add_row(&mut self, selection: &Selection, item: Item, place: Range<f32>) {
        let (top, height) = (place.start, place.end - place.start);
        let is_thin = item.height.is_none() && self.scroll.lane_height < LABEL_HEIGHT;
        if let Some((row, members)) = self.rows.last_mut().zip(self.members.last_mut())
            && let RowKind::Crowd { lanes, .. } = &mut row.kind
            && is_thin
            && row.height < LABEL_HEIGHT + 2.0
        {
            (*lanes, row.height) = (*lanes + 1, place.end - row.top);
            return members.extend(item.members);
        }
        let definitions = &selection.store.definitions;
        let label = match &item.kind {
            RowKind::Group { path, .. } => &path[path.len() - 1],
            RowKind::Stack { lane, track } => {
                &definitions.layers[selection.store.lane(*lane).tracks[*track].layer].name
            }
            RowKind::Counter { counter, .. } => &definitions.counters[*counter].name,
            RowKind::Lane(_) | RowKind::Crowd { .. } => own_name(&definitions.lanes[item.members[0]], item.indent),
        };
        let (label, indent) = (label.to_owned(), item.indent);
        let kind = if is_thin { RowKind::Crowd { first: item.members[0], lanes: 1 } } else { item.kind };
        self.rows.push(Row { top, height, label, indent, kind });
        self.members.push(item.members);
    }

    /// Where lanes outnumber pixel rows, each pixel row shows one of its lanes, picked at random so that a pattern
    /// among neighbours, such as a main thread and its helpers, keeps its share.
    pub fn stripes(&self, painter: &Painter) -> Vec<Stripe> {
        let mut stripes = Vec::new();
        for (row, members) in self.rows.iter().zip(&self.members).filter(|(_, members)| !members.is_empty()) {
            let gap = if matches!(row.kind, RowKind::Crowd { .. }) {
                0.0
            } else {
                (row.height / 12.0).clamp(1.0, 2.0).floor()
            };
            let share = (row.height - gap) / members.len() as f32;
            if share * painter.surface.pixel_ratio >= 1.0 {
                let inner_gap = if share >= 6.0 && gap == 0.0 { 1.0 } else { 0.0 };
                stripes.extend(members.iter().enumerate().map(|(index, &lane)| {
                    let [top, bottom] = [index, index + 1].map(|edge| row.top + share * edge as f32);
                    Stripe { lane, rows: painter.pixel_rows(top, bottom - inner_gap) }
                }));
            } else {
                let rows = painter.pixel_rows(row.top, row.top + row.height - gap);
                stripes.extend(rows.clone().map(|y| {
                    let along = ((y - rows.start) as f64 + sample_fraction(y as u64)) / rows.len() as f64;
                    Stripe { lane: members[(along * members.len() as f64) as usize], rows: y..y + 1 }
                }));
            }
        }
        stripes.retain(|stripe| !stripe.rows.is_empty());
        stripes
    }
}
