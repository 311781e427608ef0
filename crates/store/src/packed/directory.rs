//! All that a packed file holds beside its pages. It is JSON, so a later release can add to it; a field or a variant
//! that is renamed, here or in the model, needs an alias.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tracedrop_model::{Definitions, Interval, LayerId, Notices, RecordedIo, RecordedTotals, Time};

use crate::track::FAN_OUT;
use crate::{Findings, PageId, SeriesKind};

#[derive(Serialize, Deserialize)]
pub(super) struct Directory {
    pub definitions: Definitions,
    pub findings: Findings,
    pub matching_notices: Notices,
    pub recorded_io: Option<RecordedIo>,
    pub attachments: BTreeMap<String, PageId>,
    pub lanes: Vec<LaneIndex>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct LaneIndex {
    pub tracks: Vec<TrackIndex>,
    pub series: Vec<SeriesIndex>,
    pub totals: Vec<RecordedTotals>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TrackIndex {
    pub layer: LayerId,
    pub depth: u32,
    pub whole: PageId,
    pub blocks: Vec<PageId>,
    pub levels: Vec<LevelIndex>,
}

/// Here and below, each list has one item for each node or block. An empty page stands for none.
#[derive(Serialize, Deserialize)]
pub(super) struct LevelIndex {
    pub spans: Spans,
    pub events: Vec<u64>,
    pub thumbnails: Vec<PageId>,
    pub summaries: Vec<PageId>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SeriesIndex {
    pub kind: SeriesKind,
    pub spans: Spans,
    /// How many ticks before the block's start.
    pub first_posted: Vec<i64>,
    pub rows: Vec<u32>,
    pub blocks: Vec<PageId>,
    pub outlines: Vec<PageId>,
    pub partners: Vec<PageId>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Spans {
    /// From the end of the one before, or from tick 0.
    gaps: Vec<i64>,
    ticks: Vec<u64>,
}

impl FromIterator<Interval> for Spans {
    fn from_iter<I: IntoIterator<Item = Interval>>(all: I) -> Spans {
        let (mut spans, mut end) = (Spans::default(), 0);
        for span in all {
            spans.gaps.push(span.start.0.wrapping_sub(std::mem::replace(&mut end, span.end.0)));
            spans.ticks.push(span.ticks());
        }
        spans
    }
}

impl Spans {
    pub fn iter(&self) -> impl Iterator<Item = Interval> {
        self.gaps.iter().zip(&self.ticks).scan(Time(0), |end, (&gap, &ticks)| {
            let start = Time(end.0.wrapping_add(gap));
            *end = start.after(ticks);
            Some(Interval { start, end: *end })
        })
    }
}

/// Where in the file a page lies. What a first picture needs comes first, and what one scan reads lies together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Attachments,
    WholeTracks,
    /// By level, with the nodes that have no parent above all.
    Thumbnails(Reverse<usize>),
    Outlines,
    Summaries(Reverse<usize>),
    /// Each block of message ends is followed by its partners.
    Series(SeriesKind),
    Calls,
}

/// What a page is read from while it is packed.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Store,
    Pairs,
    Packer,
}

impl Directory {
    /// In the order of the file.
    pub fn pages(&mut self) -> Vec<(Home, &mut PageId)> {
        let mut all: Vec<_> =
            self.attachments.values_mut().map(|page| (Section::Attachments, Home::Packer, page)).collect();
        for LaneIndex { tracks, series, .. } in &mut self.lanes {
            for TrackIndex { whole, blocks, levels, .. } in tracks {
                all.push((Section::WholeTracks, Home::Packer, whole));
                all.extend(blocks.iter_mut().map(|page| (Section::Calls, Home::Store, page)));
                for (level, LevelIndex { thumbnails, summaries, .. }) in levels.iter_mut().enumerate() {
                    let with_parent = summaries.len() / FAN_OUT * FAN_OUT;
                    for (index, (thumbnail, summary)) in thumbnails.iter_mut().zip(summaries).enumerate() {
                        let rank = Reverse(if index < with_parent { level } else { usize::MAX });
                        all.push((Section::Thumbnails(rank), Home::Store, thumbnail));
                        all.push((Section::Summaries(rank), Home::Store, summary));
                    }
                }
            }
            for SeriesIndex { kind, blocks, outlines, partners, .. } in series {
                all.extend(outlines.iter_mut().map(|page| (Section::Outlines, Home::Store, page)));
                let section = Section::Series(*kind);
                for (block, partners) in blocks.iter_mut().zip(partners) {
                    all.extend([(section, Home::Store, block), (section, Home::Pairs, partners)]);
                }
            }
        }
        all.retain(|(.., page)| page.len > 0);
        all.sort_by_key(|&(section, ..)| section);
        all.into_iter().map(|(_, home, page)| (home, page)).collect()
    }

    /// Whether its lists fit each other, and its ids the definitions.
    pub fn is_consistent(&self) -> bool {
        let Definitions { lanes, layers, regions, counters, files, ticks_per_second, .. } = &self.definitions;
        let is_lane_sound = |lane: &LaneIndex| {
            let has_counter = |kind| !matches!(kind, SeriesKind::Samples(id) if counters.get(id).is_none());
            lane.tracks.iter().all(|track| layers.get(track.layer).is_some() && track.is_consistent())
                && lane.series.iter().all(|series| has_counter(series.kind) && series.is_consistent())
                && lane.totals.iter().all(|totals| regions.get(totals.region).is_some())
        };
        *ticks_per_second != Some(0)
            && self.lanes.len() == lanes.len()
            && self.lanes.iter().all(is_lane_sound)
            && lanes.iter().all(|(_, lane)| lane.main_lane.is_none_or(|main| lanes.get(main).is_some()))
            && self.recorded_io.iter().flat_map(|io| &io.uses).all(|own| files.get(own.file).is_some())
    }
}

fn are_pages(pages: &[PageId], len: usize) -> bool {
    len > 0 && pages.len() == len && pages.iter().all(|page| page.len > 0)
}

impl TrackIndex {
    fn is_consistent(&self) -> bool {
        let mut len = self.blocks.len();
        let fits = |LevelIndex { spans, events, thumbnails, summaries }: &LevelIndex| {
            let own = len;
            len /= FAN_OUT;
            are_pages(summaries, own) && [spans.iter().count(), events.len(), thumbnails.len()] == [own; 3]
        };
        are_pages(&self.blocks, self.blocks.len()) && self.levels.iter().all(fits) && len == 0
    }
}

impl SeriesIndex {
    fn is_consistent(&self) -> bool {
        let SeriesIndex { kind, spans, first_posted, rows, blocks, outlines, partners } = self;
        let len = blocks.len();
        are_pages(blocks, len)
            && [spans.iter().count(), first_posted.len(), rows.len(), outlines.len(), partners.len()] == [len; 5]
            && (!matches!(kind, SeriesKind::Sends | SeriesKind::Receives) || are_pages(partners, len))
    }
}
