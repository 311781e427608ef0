//! Pairs sends with receives, in one sweep over their blocks by time, so that only messages in flight wait in memory.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use tracedrop_model::{Channel, Id, LaneId, MessageEnd, NoticeKind, Pace, Place, Time};
use tracedrop_store::{Pairs, Partner, Rows, SeriesBlock, SeriesKind, Store};

const CHANNELS_KEPT: usize = 1 << 14;
/// Once blocks of this many ends wait for partners, an end waits only if one may come.
const MOST_PENDING_ENDS: usize = 1 << 20;
const PROSPECT_BITS: u32 = 24;

/// A [`Channel`] as whole words, which hash and compare faster than its fields.
type ChannelKey = (u64, u64, u64);

fn channel_key(Channel { sender, receiver, communicator, tag }: Channel) -> ChannelKey {
    let [sender, receiver] = [sender, receiver].map(|lane| u64::from(LaneId::number_or_zero(lane)));
    (sender << 32 | receiver, communicator.into(), tag)
}

/// Which channels have ends still to come, by a digest of channel and direction. It may say so wrongly.
struct Prospects(Vec<u8>);

impl Prospects {
    fn slot(&mut self, channel: ChannelKey, is_send: bool) -> &mut u8 {
        &mut self.0[(FxBuildHasher.hash_one((channel, is_send)) % (1 << PROSPECT_BITS)) as usize]
    }

    fn expect(&mut self, channel: ChannelKey, is_send: bool) {
        let count = self.slot(channel, is_send);
        *count = count.saturating_add(1);
    }

    /// A count that has overflowed stays as it is.
    fn pass(&mut self, channel: ChannelKey, is_send: bool) {
        let count = self.slot(channel, is_send);
        *count -= u8::from(*count < u8::MAX);
    }
}

/// A block of message ends, and the partners found for them so far.
struct Block<'a> {
    lane: LaneId,
    is_send: bool,
    stored: &'a SeriesBlock,
    /// No later block of this process and direction has an end that was posted before this.
    next_posted: Time,
    partners: Vec<Option<Partner>>,
    /// Its ends that may still get a partner.
    pending: u32,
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
    /// Those of the blocks that have been begun and have any pending.
    pending_ends: usize,
    /// Some tracers leave most ends unmatched. Finding that out takes a pass of its own, which the others are spared.
    prospects: Option<Prospects>,
    /// The first ends of these channels have partners that were not loaded.
    early_sends: FxHashMap<ChannelKey, i64>,
    pairs: Pairs,
}

pub async fn match_messages(store: &Store, pace: &Pace) -> Pairs {
    let mut matcher = Matcher {
        store,
        blocks: blocks_by_time(store),
        waiting: FxHashMap::default(),
        channel_limit: CHANNELS_KEPT,
        pending_ends: 0,
        prospects: None,
        pairs: Pairs::beside(&store.pages),
        early_sends: store.early_sends.iter().map(|(&channel, &sends)| (channel_key(channel), sends)).collect(),
    };
    // The threads of a process share its channels, so their ends take turns in the order in which they were posted.
    let mut held_back = FxHashMap::<(LaneId, bool), Vec<(Time, ChannelKey, EndId)>>::default();
    let mut rows = Rows::default();
    for index in 0..matcher.blocks.len() {
        if matcher.pending_ends > MOST_PENDING_ENDS && matcher.prospects.is_none() {
            let held = held_back.iter().flat_map(|(&(_, is_send), held)| held.iter().map(move |end| (end.1, is_send)));
            matcher.look_ahead(index, held, pace).await;
        }
        let block = &mut matcher.blocks[index];
        matcher.pending_ends += block.stored.len as usize;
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
                pending: stored.len,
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
        let is_send = self.blocks[end.block as usize].is_send;
        self.prospects.iter_mut().for_each(|prospects| prospects.pass(channel, is_send));
        let sends = if is_send { 1 } else { -1 };
        if let Some(early) = self.early_sends.get_mut(&channel).filter(|early| early.signum() == -sends) {
            *early += sends;
            return self.settle(end.block);
        }
        let queue = self.waiting.entry(channel).or_default();
        let Some(other) = queue.pop_front_if(|other| self.blocks[other.block as usize].is_send != is_send) else {
            let may_wait = self.prospects.as_mut().is_none_or(|prospects| *prospects.slot(channel, !is_send) > 0);
            return if may_wait { queue.push_back(end) } else { self.settle(end.block) };
        };
        let (send, receive) = if is_send { (end, other) } else { (other, end) };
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
        self.settle(end.block);
    }

    /// One end of the block has its partner, or will get none.
    #[inline]
    fn settle(&mut self, index: u32) {
        self.blocks[index as usize].pending -= 1;
        if self.blocks[index as usize].pending == 0 {
            self.seal(index as usize);
        }
    }

    fn seal(&mut self, index: usize) {
        let block = &mut self.blocks[index];
        let partners = std::mem::take(&mut block.partners);
        self.pending_ends -= partners.len();
        self.pairs.insert(block.stored, &partners);
        let kind = if block.is_send { NoticeKind::UnmatchedSend } else { NoticeKind::UnmatchedReceive };
        self.notice(kind, partners.iter().filter(|partner| partner.is_none()).count() as u32, index);
    }

    /// The ends to come are those that are `held` back, and those of the blocks from `first` on.
    async fn look_ahead(&mut self, first: usize, held: impl Iterator<Item = (ChannelKey, bool)>, pace: &Pace) {
        let (mut prospects, mut rows) = (Prospects(vec![0; 1 << PROSPECT_BITS]), Rows::default());
        held.for_each(|(channel, is_send)| prospects.expect(channel, is_send));
        for block in &self.blocks[first..] {
            let ends = rows.read::<MessageEnd>(&self.store.pages, block.stored.page);
            ends.for_each(|end| prospects.expect(channel_key(end.channel), block.is_send));
            pace.pause().await;
        }
        self.prospects = Some(prospects);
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
            if self.blocks[index].pending > 0 {
                self.seal(index);
            }
        }
        self.pairs
    }

    fn notice(&mut self, kind: NoticeKind, count: u32, block: usize) {
        let lane = self.blocks[block].lane;
        self.pairs.notices.add_many(kind, count.into(), || Place(self.store.definitions.lanes[lane].name.clone()));
    }
}
