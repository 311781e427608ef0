//! Pairs sends with receives, in one sweep over their blocks by time, so that only messages in flight wait in memory.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use tracedrop_model::{Channel, Id, LaneId, MessageEnd, NoticeKind, Pace, Place, Time};
use tracedrop_store::{Pairs, Partner, Rows, SeriesBlock, SeriesKind, Store};

const CHANNELS_KEPT: usize = 1 << 14;

/// A [`Channel`] as whole words, which hash and compare faster than its fields.
type ChannelKey = (u64, u64, u64);

fn channel_key(Channel { sender, receiver, communicator, tag }: Channel) -> ChannelKey {
    let [sender, receiver] = [sender, receiver].map(|lane| u64::from(LaneId::number_or_zero(lane)));
    (sender << 32 | receiver, communicator.into(), tag)
}

/// A block of message ends, and the partners found for them so far.
struct Block<'a> {
    lane: LaneId,
    is_send: bool,
    stored: &'a SeriesBlock,
    /// No later block of this process and direction has an end that was posted before this.
    next_posted: Time,
    partners: Vec<Option<Partner>>,
    unmatched: u32,
}

#[derive(Clone, Copy)]
struct EndId {
    block: u32,
    row: u32,
    time: Time,
}

struct Matcher<'a> {
    store: &'a Store,
    blocks: Vec<Block<'a>>,
    /// On each channel either sends or receives wait, never both.
    waiting: FxHashMap<ChannelKey, VecDeque<EndId>>,
    channel_limit: usize,
    pairs: Pairs,
}

pub async fn match_messages(store: &Store, pace: &Pace) -> Pairs {
    let mut matcher = Matcher {
        store,
        blocks: blocks_by_time(store),
        waiting: FxHashMap::default(),
        channel_limit: CHANNELS_KEPT,
        pairs: Pairs::default(),
    };
    // The threads of a process share its channels, so their ends take turns in the order in which they were posted.
    let mut held_back = FxHashMap::<(LaneId, bool), Vec<(Time, ChannelKey, EndId)>>::default();
    let mut rows = Rows::default();
    for index in 0..matcher.blocks.len() {
        let block = &mut matcher.blocks[index];
        block.partners = vec![None; block.stored.len as usize];
        let held = held_back.entry((store.definitions.process_of(block.lane), block.is_send)).or_default();
        let ends = rows.read::<MessageEnd>(&store.pages, block.stored.page).zip(0..);
        held.extend(ends.map(|(end, row)| {
            (end.posted, channel_key(end.channel), EndId { block: index as u32, row, time: end.time })
        }));
        held.sort_by_key(|&(posted, ..)| posted);
        let due = held.partition_point(|&(posted, ..)| posted <= block.next_posted);
        held.drain(..due).for_each(|(_, channel, end)| matcher.arrive(channel, end));
        if held.is_empty() {
            *held = Vec::new();
        }
        matcher.forget_idle_channels();
        pace.step(index, matcher.blocks.len()).await;
    }
    matcher.finish()
}

fn blocks_by_time(store: &Store) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    for (lane, data) in store.lanes() {
        for (kind, is_send) in [(SeriesKind::Sends, true), (SeriesKind::Receives, false)] {
            blocks.extend(data.blocks(kind).iter().map(|stored| Block {
                lane,
                is_send,
                stored,
                next_posted: Time::MAX,
                partners: Vec::new(),
                unmatched: stored.len,
            }));
        }
    }
    blocks.sort_by_key(|block| block.stored.first_posted);
    let mut following = FxHashMap::default();
    for block in blocks.iter_mut().rev() {
        let side = (store.definitions.process_of(block.lane), block.is_send);
        block.next_posted = following.insert(side, block.stored.first_posted).unwrap_or(Time::MAX);
    }
    blocks
}

impl Matcher<'_> {
    #[inline]
    fn arrive(&mut self, channel: ChannelKey, end: EndId) {
        let is_send = |end: &EndId| self.blocks[end.block as usize].is_send;
        let queue = self.waiting.entry(channel).or_default();
        let Some(other) = queue.pop_front_if(|other| is_send(other) != is_send(&end)) else {
            return queue.push_back(end);
        };
        let (send, receive) = if is_send(&end) { (end, other) } else { (other, end) };
        if receive.time < send.time {
            self.notice(NoticeKind::ReceiveBeforeSend, 1, receive.block as usize);
        }
        self.link(send, receive);
        self.link(receive, send);
    }

    #[inline]
    fn link(&mut self, end: EndId, other: EndId) {
        let lane = self.blocks[other.block as usize].lane;
        let block = &mut self.blocks[end.block as usize];
        block.partners[end.row as usize] = Some(Partner { lane, offset_ticks: other.time.0.wrapping_sub(end.time.0) });
        block.unmatched -= 1;
        if block.unmatched == 0 {
            self.pairs.insert(block.stored, &std::mem::take(&mut block.partners));
        }
    }

    /// Programs that give each message a new tag would otherwise leave an empty queue behind for each.
    fn forget_idle_channels(&mut self) {
        if self.waiting.len() > self.channel_limit {
            self.waiting.retain(|_, queue| !queue.is_empty());
            self.channel_limit = CHANNELS_KEPT.max(2 * self.waiting.len());
        }
    }

    fn finish(mut self) -> Pairs {
        for index in 0..self.blocks.len() {
            let block = &self.blocks[index];
            if block.unmatched > 0 {
                self.pairs.insert(block.stored, &block.partners);
                let kind = if block.is_send { NoticeKind::UnmatchedSend } else { NoticeKind::UnmatchedReceive };
                self.notice(kind, block.unmatched, index);
            }
        }
        self.pairs
    }

    fn notice(&mut self, kind: NoticeKind, count: u32, block: usize) {
        let lane = self.blocks[block].lane;
        self.pairs.notices.add_many(kind, count.into(), || Place(self.store.definitions.lanes[lane].name.clone()));
    }
}
