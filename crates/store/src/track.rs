//! A track's blocks and the tree of summaries above them.
//!
//! ```text
//! level 1   [ 0 1 2 3 4 5 6 7 ] [ 8 ... 15 ]          a node appears once it has all its children
//! level 0     0 1 2 3 4 5 6 7     8 ... 15   16 17    one node for each block
//! ```
//!
//! The nodes without a parent (here two of level 1, then blocks 16 and 17) tile the track. A question walks down from
//! them only where a summary cannot answer it.

use std::ops::Range;

use tracedrop_model::{Interval, LayerId, RegionId, Time};

use crate::batch::SealedCalls;
use crate::columns::Writer;
use crate::sampling::{THUMBNAIL_SAMPLES, Thumbnail, sample_block, thumbnail_times};
use crate::summary::Summary;
use crate::{Call, CallBlock, PageId, Pages, Tally, Totals};

pub(crate) const FAN_OUT: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub span: Interval,
    pub events: u64,
    /// Absent where decoding the events costs no more. A frame needs nothing else, so it is a page of its own.
    pub thumbnail: Option<PageId>,
    pub summary: PageId,
}

#[derive(Clone, Copy)]
struct NodeId {
    level: usize,
    index: usize,
}

impl NodeId {
    fn children(self) -> impl DoubleEndedIterator<Item = NodeId> {
        (0..FAN_OUT).map(move |child| NodeId { level: self.level - 1, index: self.index * FAN_OUT + child })
    }

    fn blocks(self) -> Range<usize> {
        let width = FAN_OUT.pow(self.level as u32);
        self.index * width..(self.index + 1) * width
    }
}

/// Whether a walk goes on to a node's children, or for a leaf to its block.
#[derive(PartialEq)]
enum Walk {
    Into,
    Past,
}

/// One stack of calls over time.
pub struct Track {
    pub layer: LayerId,
    /// The deepest that its stack gets.
    pub depth: u32,
    /// In a packed file, one summary of it all, which spares a first look the pages of the many roots.
    pub(crate) whole: Option<PageId>,
    pub(crate) blocks: Vec<PageId>,
    pub(crate) levels: Vec<Vec<Node>>,
}

impl Track {
    pub(crate) fn new(layer: LayerId) -> Track {
        Track { layer, depth: 0, whole: None, blocks: Vec::new(), levels: vec![Vec::new()] }
    }

    pub(crate) fn push(&mut self, pages: &mut Pages, tally: &mut Tally, sealed: SealedCalls, bytes: &[u8]) {
        self.depth = self.depth.max(sealed.depth);
        self.blocks.push(pages.add(&bytes[sealed.block]));
        let thumbnail = pages.add(&bytes[sealed.thumbnail]).unless_empty();
        let summary = pages.add(&bytes[sealed.summary]);
        self.levels[0].push(Node { span: sealed.span, events: sealed.events, thumbnail, summary });
        for level in 1.. {
            let below = self.levels[level - 1].len();
            if !below.is_multiple_of(FAN_OUT) {
                break;
            }
            let parent = self.summarise(pages, tally, NodeId { level, index: below / FAN_OUT - 1 });
            self.levels.resize_with(self.levels.len().max(level + 1), Vec::new);
            self.levels[level].push(parent);
        }
    }

    pub fn events(&self) -> u64 {
        self.roots().map(|id| self.node(id).events).sum()
    }

    pub fn span(&self) -> Interval {
        Interval { start: self.block_span(0).start, end: self.block_span(self.blocks.len() - 1).end }
    }

    pub fn block_span(&self, index: usize) -> Interval {
        self.levels[0][index].span
    }

    /// The blocks that may hold an event of `window`.
    pub fn blocks_in(&self, window: Interval) -> Range<usize> {
        let leaves = &self.levels[0];
        let first = leaves.partition_point(|leaf| leaf.span.end < window.start);
        first..leaves.partition_point(|leaf| leaf.span.start < window.end).max(first)
    }

    pub fn read_block(&self, pages: &Pages, index: usize, into: &mut CallBlock) {
        match pages.get(self.blocks[index]) {
            Some(page) => into.read(&page),
            None => *into = CallBlock { start: self.block_span(index).start, ..CallBlock::default() },
        }
    }

    /// Adds the exact totals of `window` to `tally`, from two blocks and a few nodes.
    pub fn profile(&self, pages: &Pages, window: Interval, tally: &mut Tally) {
        if let Some(whole) = self.whole.filter(|_| window.covers(self.span())) {
            let page = pages.get(whole);
            let summary = Summary::read(page.as_deref());
            if let Some(table) = summary.table() {
                table.for_each(|(region, totals)| tally.add(region, &totals));
                return summary.carried().for_each(|call| tally.add_duration(&call));
            }
        }
        self.profile_below(pages, self.roots(), window, tally, |tally, call| {
            if window.contains(call.span.start) {
                tally.add_duration(&call);
            }
        });
    }

    /// Finds the innermost region at each of the rising `times`. Where events are denser than that, the answer may
    /// be for a moment up to `tolerance_ticks` away.
    pub fn sample(&self, pages: &Pages, times: &[Time], tolerance_ticks: u64, out: &mut [Option<RegionId>]) {
        self.sample_below(pages, self.roots(), times, tolerance_ticks, out);
    }

    /// The calls that are open at `time`, outermost first.
    pub fn calls_at(&self, pages: &Pages, time: Time) -> Vec<Call> {
        let index = self.levels[0].partition_point(|leaf| leaf.span.end <= time);
        if index == self.blocks.len() {
            return Vec::new();
        }
        let mut block = CallBlock::default();
        self.read_block(pages, index, &mut block);
        self.calls_after(pages, index, &block, block.times.partition_point(|&event| event <= time))
    }

    /// The call that starts at `start` with `depth` calls around it, after those calls.
    pub fn calls_down_to(&self, pages: &Pages, start: Time, depth: u32) -> Option<Vec<Call>> {
        let mut block = CallBlock::default();
        self.blocks_in(Interval { start, end: start.after(1) }).find_map(|index| {
            self.read_block(pages, index, &mut block);
            let mut open = block.open.len();
            let event = block.events().position(|(time, entered)| {
                open = if entered.is_some() { open + 1 } else { open - 1 };
                time == start && entered.is_some() && open == depth as usize + 1
            })?;
            Some(self.calls_after(pages, index, &block, event + 1))
        })
    }

    /// The calls that are open after the first `events` events of `block`, which is block `index`.
    fn calls_after(&self, pages: &Pages, index: usize, block: &CallBlock, events: usize) -> Vec<Call> {
        let end = self.block_span(self.blocks.len() - 1).end;
        let open = block.stack_after(events).into_iter().zip(0..);
        let mut calls: Vec<Call> = open
            .map(|(call, depth)| Call { region: call.region, span: Interval { start: call.start, end }, depth })
            .collect();
        let (mut unended, mut depth) = (calls.len(), calls.len());
        for (time, entered) in block.events().skip(events) {
            depth = if entered.is_some() { depth + 1 } else { depth - 1 };
            if depth < unended {
                unended = depth;
                calls[depth].span.end = time;
            }
        }
        self.walk(self.roots(), |id| {
            if unended == 0 || id.blocks().end <= index + 1 {
                return Walk::Past;
            }
            if id.blocks().start <= index {
                return Walk::Into;
            }
            for call in Summary::read(pages.get(self.node(id).summary).as_deref()).carried() {
                if (call.depth as usize) < unended {
                    unended = call.depth as usize;
                    calls[unended].span.end = call.span.end;
                }
            }
            Walk::Past
        });
        calls
    }

    /// The first `limit` blocks in which a call that starts in `window` and passes `is_wanted` may end. The test is
    /// given a region and the shortest and longest duration that its calls have in some node.
    pub fn blocks_ending(
        &self,
        pages: &Pages,
        window: Interval,
        limit: usize,
        is_wanted: impl Fn(RegionId, u64, u64) -> bool,
    ) -> Vec<usize> {
        let mut blocks = Vec::new();
        self.walk(self.roots(), |id| {
            let span = self.node(id).span;
            if blocks.len() >= limit || span.end < window.start {
                return Walk::Past;
            }
            let page = pages.get(self.node(id).summary);
            let summary = Summary::read(page.as_deref());
            let carries = |call: Call| {
                window.contains(call.span.start) && is_wanted(call.region, call.span.ticks(), call.span.ticks())
            };
            let holds = |(region, totals): (RegionId, Totals)| {
                totals.shortest <= totals.longest && is_wanted(region, totals.shortest, totals.longest)
            };
            let may_hold = summary.carried().any(carries)
                || window.meets(span) && summary.table().is_none_or(|mut table| table.any(holds));
            if may_hold && id.level == 0 {
                blocks.push(id.index);
            }
            if may_hold { Walk::Into } else { Walk::Past }
        });
        blocks
    }

    fn profile_below(
        &self,
        pages: &Pages,
        nodes: impl DoubleEndedIterator<Item = NodeId>,
        window: Interval,
        tally: &mut Tally,
        mut on_carried: impl FnMut(&mut Tally, Call),
    ) {
        let mut block = CallBlock::default();
        self.walk(nodes, |id| {
            let span = self.node(id).span;
            if span.end < window.start {
                return Walk::Past;
            }
            if id.level > 0 && window.meets(span) && !window.covers(span) {
                return Walk::Into;
            }
            let page = pages.get(self.node(id).summary);
            let summary = Summary::read(page.as_deref());
            if let Some(table) = window.covers(span).then(|| summary.table()).flatten() {
                table.for_each(|(region, totals)| tally.add(region, &totals));
            } else if window.meets(span) && id.level > 0 {
                return Walk::Into;
            } else if window.meets(span) {
                self.read_block(pages, id.index, &mut block);
                tally.scan(&block, window);
            }
            summary.carried().for_each(|call| on_carried(tally, call));
            Walk::Past
        });
    }

    fn sample_below(
        &self,
        pages: &Pages,
        nodes: impl DoubleEndedIterator<Item = NodeId>,
        times: &[Time],
        tolerance_ticks: u64,
        out: &mut [Option<RegionId>],
    ) {
        let mut block = CallBlock::default();
        self.walk(nodes, |id| {
            let span = self.node(id).span;
            let inside =
                times.partition_point(|&time| time < span.start)..times.partition_point(|&time| time < span.end);
            let (times, out) = (&times[inside.clone()], &mut out[inside]);
            if times.is_empty() {
                return Walk::Past;
            }
            // Going down to a finer thumbnail is cheap; going down to the events is not.
            let is_fine_enough = times.len() <= THUMBNAIL_SAMPLES || id.level == 0;
            let is_close_enough = span.ticks() / THUMBNAIL_SAMPLES as u64 <= tolerance_ticks;
            match self.node(id).thumbnail {
                Some(thumbnail) if is_fine_enough && is_close_enough => {
                    pages.get(thumbnail).into_iter().for_each(|page| Thumbnail(&page).sample(span, times, out));
                }
                _ if id.level > 0 => return Walk::Into,
                _ => {
                    self.read_block(pages, id.index, &mut block);
                    sample_block(&block, times, out);
                }
            }
            Walk::Past
        });
    }

    fn summarise(&self, pages: &mut Pages, tally: &mut Tally, parent: NodeId) -> Node {
        let (mut span, mut events) = (Interval::NOTHING, 0);
        for child in parent.children().map(|id| self.node(id)) {
            span.include(child.span);
            events += child.events;
        }
        let mut samples = [None; THUMBNAIL_SAMPLES];
        self.sample_below(pages, parent.children(), &thumbnail_times(span), u64::MAX, &mut samples);
        let summary = self.summary_of(pages, tally, parent.children(), span, events);
        Node { span, events, thumbnail: Some(pages.add(&Thumbnail::encode(&samples))), summary: pages.add(&summary) }
    }

    /// The page for [`Track::whole`], unless a single root does as well.
    pub(crate) fn whole_summary(&self, pages: &Pages, tally: &mut Tally) -> Option<Vec<u8>> {
        (self.roots().count() > 1).then(|| self.summary_of(pages, tally, self.roots(), self.span(), self.events()))
    }

    fn summary_of(
        &self,
        pages: &Pages,
        tally: &mut Tally,
        nodes: impl DoubleEndedIterator<Item = NodeId>,
        span: Interval,
        events: u64,
    ) -> Vec<u8> {
        let mut carried = Vec::new();
        self.profile_below(pages, nodes, Interval::ALL, tally, |tally, call| {
            if call.span.start > span.start { tally.add_duration(&call) } else { carried.push(call) }
        });
        let mut page = Vec::new();
        Writer::page(&mut page, |writer| Summary::write(writer, events, &carried, &tally.drain()));
        page
    }

    /// Visits `nodes`, and the descendants that `visit` asks for, in order of time.
    fn walk(&self, nodes: impl DoubleEndedIterator<Item = NodeId>, mut visit: impl FnMut(NodeId) -> Walk) {
        let mut pending: Vec<NodeId> = nodes.rev().collect();
        while let Some(id) = pending.pop() {
            if visit(id) == Walk::Into && id.level > 0 {
                pending.extend(id.children().rev());
            }
        }
    }

    fn roots(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.levels.iter().enumerate().rev().flat_map(|(level, nodes)| {
            (nodes.len() / FAN_OUT * FAN_OUT..nodes.len()).map(move |index| NodeId { level, index })
        })
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.levels[id.level][id.index]
    }
}
