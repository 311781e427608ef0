//! Who sends how much to whom, in what sizes, and when. A message counts where and when it is sent.

use serde::{Deserialize, Serialize};
use tracedrop_model::{Id, LaneId, MessageEnd, Pace, Time};
use tracedrop_store::{Pairs, Rows, SeriesBlock, SeriesKind};

use crate::{Result, Selection, Unavailable};

/// With more processes than this, neighbours share a row or column of the matrix.
const MATRIX_SIDE: usize = 128;
const TIME_BINS: usize = 100;
/// By the number of bits in a size.
const SIZE_CLASSES: usize = 65;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    pub count: u64,
    pub bytes: u64,
    /// Of the messages that have a receive, and none before their send.
    pub timed: u64,
    pub timed_bytes: u64,
    pub time_s: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    Count,
    #[default]
    Bytes,
    Time,
    Bandwidth,
}

impl Traffic {
    pub fn measure(&self, measure: Measure) -> Option<f64> {
        match measure {
            Measure::Count => (self.count > 0).then_some(self.count as f64),
            Measure::Bytes => (self.count > 0).then_some(self.bytes as f64),
            Measure::Time => (self.timed > 0).then_some(self.time_s),
            Measure::Bandwidth => (self.time_s > 0.0).then(|| self.timed_bytes as f64 / self.time_s),
        }
    }

    #[inline]
    fn add(&mut self, other: &Traffic) {
        self.count += other.count;
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.timed += other.timed;
        self.timed_bytes = self.timed_bytes.saturating_add(other.timed_bytes);
        self.time_s += other.time_s;
    }
}

/// The processes of one row or column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Party {
    pub name: String,
    pub processes: Vec<LaneId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Messages {
    pub total: Traffic,
    pub senders: Vec<Party>,
    pub receivers: Vec<Party>,
    /// Sender after sender.
    pub matrix: Vec<Traffic>,
    /// From the smallest size class that has messages to the largest.
    pub sizes: Vec<SizeClass>,
    pub over_time: Vec<TimeBin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeClass {
    pub least_bytes: u64,
    pub most_bytes: u64,
    pub traffic: Traffic,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeBin {
    pub from_s: f64,
    pub to_s: f64,
    pub traffic: Traffic,
}

impl Messages {
    /// The cells that have messages.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize, &Traffic)> {
        let width = self.receivers.len();
        self.matrix
            .iter()
            .enumerate()
            .filter(|(_, cell)| cell.count > 0)
            .map(move |(at, cell)| (at / width, at % width, cell))
    }
}

/// One side of the matrix, and for each lane the party that it belongs to.
fn parties(selection: &Selection, lanes: &[LaneId]) -> (Vec<Party>, Vec<Option<usize>>) {
    let (store, definitions) = (selection.store, &selection.store.definitions);
    let mut processes: Vec<LaneId> = lanes.iter().map(|&lane| definitions.process_of(lane)).collect();
    processes.dedup();
    let mut party_of = vec![None; definitions.lanes.len()];
    let parties =
        processes.chunks(processes.len().div_ceil(MATRIX_SIDE).max(1)).enumerate().map(|(index, processes)| {
            processes.iter().for_each(|process| party_of[process.index()] = Some(index));
            let name = match processes {
                [first, .., last] => format!("{} – {}", selection.lane_name(*first), selection.lane_name(*last)),
                _ => selection.lane_name(processes[0]).to_owned(),
            };
            Party { name, processes: processes.to_vec() }
        });
    let parties = parties.collect();
    (parties, store.lanes().map(|(lane, _)| party_of[definitions.process_of(lane).index()]).collect())
}

/// Each message adds to one cell, by receiver and size, and to one bin of time.
struct Sums {
    /// By lane. The last column is for receivers that are unknown.
    column_of: Vec<usize>,
    bin_ends: [Time; TIME_BINS],
    of_sender: Vec<[Traffic; SIZE_CLASSES]>,
    over_time: [Traffic; TIME_BINS],
    rows: Rows,
}

impl Sums {
    /// Inside a future, the running sums would live in memory and not in registers.
    #[inline(never)]
    fn add_block(&mut self, selection: &Selection, block: &SeriesBlock, pairs: &Pairs) {
        let (window, tick_s, unknown) = (selection.window, selection.clock.seconds(1u64), self.of_sender.len() - 1);
        let (mut bin, mut in_bin) = (0, Traffic::default());
        let sends = self.rows.read::<MessageEnd>(&selection.store.pages, block.page).zip(pairs.partners(block));
        for (send, partner) in sends.filter(|(send, _)| window.contains(send.time)) {
            let mut one = Traffic { count: 1, bytes: send.bytes, ..Traffic::default() };
            if let Some(ticks) = partner.map(|partner| partner.offset_ticks).filter(|&ticks| ticks >= 0) {
                (one.timed, one.timed_bytes, one.time_s) = (1, send.bytes, ticks as f64 * tick_s);
            }
            let receiver = partner.map(|partner| partner.lane).or(send.channel.receiver);
            let column = receiver.map_or(unknown, |receiver| self.column_of[receiver.index()]);
            self.of_sender[column][(u64::BITS - send.bytes.leading_zeros()) as usize].add(&one);
            while bin + 1 < TIME_BINS && send.time >= self.bin_ends[bin] {
                self.over_time[bin].add(&std::mem::take(&mut in_bin));
                bin += 1;
            }
            in_bin.add(&one);
        }
        self.over_time[bin].add(&in_bin);
    }
}

/// The selected lanes send; all lanes, in their natural `order`, may receive.
pub async fn messages(selection: &Selection<'_>, order: &[LaneId], pairs: &Pairs, pace: &Pace) -> Result<Messages> {
    let (store, clock, span) = (selection.store, selection.clock, selection.span());
    if !store.has(SeriesKind::Sends) {
        return Err(Unavailable::NotRecorded("point-to-point messages"));
    }
    let ((senders, sender_of), (receivers, receiver_of)) =
        (parties(selection, &selection.lanes), parties(selection, order));
    let mut matrix = vec![Traffic::default(); senders.len() * receivers.len()];
    let mut sizes = [Traffic::default(); SIZE_CLASSES];
    let bin_end = |bin: usize| (u128::from(span.ticks().max(1)) * (bin as u128 + 1)).div_ceil(TIME_BINS as u128);
    let mut sums = Sums {
        column_of: receiver_of.iter().map(|party| party.unwrap_or(receivers.len())).collect(),
        bin_ends: std::array::from_fn(|bin| span.start.after(bin_end(bin) as u64)),
        of_sender: vec![[Traffic::default(); SIZE_CLASSES]; receivers.len() + 1],
        over_time: [Traffic::default(); TIME_BINS],
        rows: Rows::default(),
    };
    let blocks = selection.blocks(SeriesKind::Sends);
    let sender = |lane: LaneId| sender_of[lane.index()].unwrap_or(0);
    for (done, &(lane, block)) in blocks.iter().enumerate() {
        sums.add_block(selection, block, pairs);
        if blocks.get(done + 1).is_none_or(|&(next, _)| sender(next) != sender(lane)) {
            let row = &mut matrix[sender(lane) * receivers.len()..][..receivers.len()];
            for (column, by_size) in sums.of_sender.iter_mut().enumerate() {
                for (class, traffic) in sizes.iter_mut().zip(by_size).filter(|(_, traffic)| traffic.count > 0) {
                    row.get_mut(column).into_iter().chain([class]).for_each(|sum| sum.add(traffic));
                    *traffic = Traffic::default();
                }
            }
        }
        pace.step(done, blocks.len()).await;
    }

    let mut total = Traffic::default();
    sizes.iter().for_each(|class| total.add(class));
    let first = sizes.iter().position(|class| class.count > 0).ok_or(Unavailable::NoneSelected("messages sent"))?;
    let last = sizes.iter().rposition(|class| class.count > 0).unwrap_or(first);
    let size_class = |bits: usize| {
        let most_bytes = ((1u128 << bits) - 1) as u64;
        SizeClass { least_bytes: most_bytes.div_ceil(2), most_bytes, traffic: sizes[bits] }
    };
    let edge_s =
        |bin: usize| clock.seconds_at(span.start) + clock.seconds(span.ticks()) * bin as f64 / TIME_BINS as f64;
    let time_bin = |bin| TimeBin { from_s: edge_s(bin), to_s: edge_s(bin + 1), traffic: sums.over_time[bin] };
    let (sizes, over_time) = ((first..=last).map(size_class).collect(), (0..TIME_BINS).map(time_bin).collect());
    Ok(Messages { total, senders, receivers, matrix, sizes, over_time })
}
