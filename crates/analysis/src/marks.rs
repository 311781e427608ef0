//! The events that a timeline draws over the calls, thinned to what it can show.

use serde::{Deserialize, Serialize};
use tracedrop_model::{Id, Interval, LaneId, MessageEnd, Time};
use tracedrop_store::{BLOCK_ROWS, Pairs, Partner, Row, Rows, SeriesBlock, SeriesKind, sample_fraction};

use crate::Selection;

/// About how many blocks a frame can afford to decode for one kind of event.
const MOST_BLOCKS: usize = 160;
/// How many of a great many, where each has to be fetched.
const MOST_SLOW_BLOCKS: usize = 40;

/// Every `stride`-th event of each lane. The choice depends on the event and not on the window, so it holds still
/// under a pan, and doubling the stride keeps a subset.
pub struct Thinned<T> {
    pub stride: u64,
    /// Each with the number that the stride divides.
    items: Vec<(u64, T)>,
}

impl<T> Thinned<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.iter().map(|(_, item)| item)
    }

    /// Thins further until the costs of what is left add up to at most `budget`.
    pub fn within(mut self, budget: f32, cost: impl Fn(&T) -> f32) -> Self {
        while self.iter().map(&cost).sum::<f32>() > budget && self.items.len() > 1 && self.stride < 1 << 40 {
            self.stride *= 2;
            self.items.retain(|(number, _)| number.is_multiple_of(self.stride));
        }
        self
    }
}

/// The stride that leaves about `limit` events, judged by the blocks' spans alone.
pub fn stride_for(selection: &Selection, kind: SeriesKind, limit: usize) -> u64 {
    let share = |block: &SeriesBlock| {
        (selection.window.clip(block.span).ticks() as f64 + 1.0) / (block.span.ticks() as f64 + 1.0)
    };
    let blocks = selection.blocks(kind);
    let estimate: f64 = blocks.iter().map(|(_, block)| f64::from(block.len) * share(block)).sum();
    // Past this, each chosen event may cost a block of its own.
    let most_blocks = if selection.store.pages.has_latency() { MOST_SLOW_BLOCKS } else { MOST_BLOCKS };
    let limit = if estimate > (MOST_BLOCKS * BLOCK_ROWS) as f64 { limit.min(most_blocks) } else { limit };
    ((estimate / limit as f64) as u64).next_power_of_two()
}

/// Gives `take` each block that has a chosen row, with the first such row and its number.
fn for_each_chosen(
    selection: &Selection,
    kind: SeriesKind,
    stride: u64,
    mut take: impl FnMut(LaneId, &SeriesBlock, usize, u64),
) {
    for &lane in &selection.lanes {
        let phase = (sample_fraction(lane.number().into()) * f64::from(u32::MAX)) as u64;
        let blocks = selection.store.lane(lane).blocks(kind).iter().zip((phase..).step_by(BLOCK_ROWS));
        for (block, first_number) in blocks.filter(|(block, _)| selection.window.meets(block.span)) {
            let number = first_number.next_multiple_of(stride);
            if number - first_number < block.len.into() {
                take(lane, block, (number - first_number) as usize, number);
            }
        }
    }
}

fn chosen<T>(rows: impl Iterator<Item = T>, first: usize, number: u64, stride: u64) -> impl Iterator<Item = (u64, T)> {
    let stride = stride.min(BLOCK_ROWS as u64) as usize;
    (number..).step_by(stride).zip(rows.skip(first).step_by(stride))
}

/// About `limit` of the events of one kind that meet the window.
pub fn events<R: Row>(
    selection: &Selection,
    kind: SeriesKind,
    limit: usize,
    span: impl Fn(&R) -> Interval,
) -> Thinned<(LaneId, R)> {
    let (stride, mut items, mut rows) = (stride_for(selection, kind, limit), Vec::new(), Rows::default());
    for_each_chosen(selection, kind, stride, |lane, block, first, number| {
        let events = chosen(rows.read::<R>(&selection.store.pages, block.page), first, number, stride);
        let in_view = events.filter(|(_, event)| selection.window.meets(span(event)));
        items.extend(in_view.map(|(number, event)| (number, (lane, event))));
    });
    Thinned { stride, items }
}

/// A matched message.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub sender: LaneId,
    pub sent: Time,
    pub receiver: LaneId,
    pub received: Time,
    pub bytes: u64,
    pub tag: u64,
    pub communicator: u32,
}

impl Message {
    pub(crate) fn new(kind: SeriesKind, lane: LaneId, end: &MessageEnd, partner: Partner) -> Message {
        let (own, other) = ((lane, end.time), (partner.lane, partner.time(end.time)));
        let ((sender, sent), (receiver, received)) =
            if kind == SeriesKind::Sends { (own, other) } else { (other, own) };
        let (bytes, tag, communicator) = (end.bytes, end.channel.tag, end.channel.communicator);
        Message { sender, sent, receiver, received, bytes, tag, communicator }
    }
}

/// About `limit` of the messages that are sent or received in the window.
pub fn messages(selection: &Selection, pairs: &Pairs, limit: usize) -> Thinned<Message> {
    let (stride, mut items, mut rows) = (stride_for(selection, SeriesKind::Sends, limit), Vec::new(), Rows::default());
    // Where arrows are thinned this much, those that cross the edge are not missed.
    let kinds = [SeriesKind::Sends, SeriesKind::Receives];
    for kind in kinds.into_iter().take(if stride > 1 { 1 } else { 2 }) {
        for_each_chosen(selection, kind, stride, |lane, block, first, number| {
            let ends = rows.read::<MessageEnd>(&selection.store.pages, block.page).zip(pairs.partners(block));
            for (number, (end, partner)) in chosen(ends, first, number, stride) {
                let Some(partner) = partner.filter(|_| selection.window.contains(end.time)) else { continue };
                if kind == SeriesKind::Sends || !selection.window.contains(partner.time(end.time)) {
                    items.push((number, Message::new(kind, lane, &end, partner)));
                }
            }
        });
    }
    Thinned { stride, items }
}
