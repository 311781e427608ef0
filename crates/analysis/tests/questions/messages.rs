use std::collections::BTreeMap;

use pollster::block_on;
use proptest::prelude::*;
use tracedrop_analysis::messages::{Messages, messages};
use tracedrop_analysis::{Result, Unavailable};
use tracedrop_ingest::{Portion, match_messages};
use tracedrop_model::{Channel, Event, Interval, MessageEnd, NoticeKind, Pace, Sink, Time, natural_order};
use tracedrop_store::{BLOCK_ROWS, Rows, SeriesKind, Store};

use crate::stores::{Loading, TestSink, definitions, drawn, lane, seeded, select, span, store};

fn end(sender: usize, receiver: usize, time: i64, bytes: u64) -> MessageEnd {
    let channel = Channel { sender: Some(lane(sender)), receiver: Some(lane(receiver)), communicator: 0, tag: 0 };
    MessageEnd { time: Time(time), posted: Time(time), channel, bytes }
}

fn message(sink: &mut TestSink, (sender, receiver): (usize, usize), (sent, received): (i64, i64), bytes: u64) {
    sink.event(lane(sender), Event::Send(end(sender, receiver, sent, bytes)));
    sink.event(lane(receiver), Event::Receive(end(sender, receiver, received, bytes)));
}

/// By the time of each send, the time of its receive.
fn arrivals(store: &Store) -> BTreeMap<i64, Option<i64>> {
    let (pairs, mut arrivals) = (block_on(match_messages(store, &Pace::default())), BTreeMap::new());
    for block in store.lanes().flat_map(|(_, lane)| lane.blocks(SeriesKind::Sends)) {
        for (send, partner) in Rows::default().read::<MessageEnd>(&store.pages, block.page).zip(pairs.partners(block)) {
            arrivals.insert(send.time.0, partner.map(|partner| partner.time(send.time).0));
        }
    }
    arrivals
}

fn traffic(store: &Store, window: Interval) -> Result<Messages> {
    let (pace, order) = (Pace::default(), natural_order(&store.definitions));
    block_on(messages(&select(store, window), &order, &block_on(match_messages(store, &pace)), &pace))
}

#[test]
fn receives_pair_in_the_order_in_which_they_were_posted() {
    let store = store(definitions(2, [""; 0]), span(0, 30), |sink| {
        [10, 11].into_iter().for_each(|time| sink.event(lane(0), Event::Send(end(0, 1, time, 8))));
        for (posted, time) in [(2, 20), (1, 30)] {
            sink.event(lane(1), Event::Receive(MessageEnd { posted: Time(posted), ..end(0, 1, time, 8) }));
        }
    });
    assert_eq!(arrivals(&store), [(10, Some(30)), (11, Some(20))].into());
}

#[test]
fn ends_without_a_partner_and_skewed_clocks_are_counted() {
    let store = store(definitions(2, [""; 0]), span(0, 9), |sink| {
        message(sink, (0, 1), (5, 3), 8);
        sink.event(lane(0), Event::Send(end(0, 1, 6, 8)));
        (7..9).for_each(|time| sink.event(lane(0), Event::Receive(end(1, 0, time, 8))));
    });
    let pairs = block_on(match_messages(&store, &Pace::default()));
    let notices: Vec<_> = pairs.notices.iter().map(|notice| (notice.kind, notice.count)).collect();
    use NoticeKind::*;
    assert_eq!(notices, [(UnmatchedSend, 1), (UnmatchedReceive, 2), (ReceiveBeforeSend, 1)]);
    let total = traffic(&store, Interval::ALL).unwrap().total;
    assert_eq!((total.count, total.bytes, total.timed), (2, 16, 0));
}

proptest! {
    #![proptest_config(seeded(8))]

    /// Lanes 2 and 3 are threads of the processes 0 and 1.
    #[test]
    fn the_kth_send_of_a_channel_meets_its_kth_receive(
        ends in prop::collection::vec((0..4usize, any::<bool>(), 0..2usize, 0..3u64), 20 * BLOCK_ROWS),
    ) {
        let mut definitions = definitions(4, [""; 0]);
        (2..4).for_each(|thread| definitions.lanes[lane(thread)].main_lane = Some(lane(thread - 2)));
        let mut times = BTreeMap::<_, [Vec<i64>; 2]>::new();
        let store = store(definitions, span(0, ends.len() as i64), |sink| {
            for (time, &(thread, is_send, peer, tag)) in (0..).zip(&ends) {
                let (sender, receiver) = if is_send { (thread % 2, peer) } else { (peer, thread % 2) };
                let mut end = end(sender, receiver, time, 8);
                end.channel.tag = tag;
                sink.event(lane(thread), if is_send { Event::Send(end) } else { Event::Receive(end) });
                times.entry((sender, receiver, tag)).or_default()[usize::from(is_send)].push(time);
            }
        });
        let paired = times.values().flat_map(|[receives, sends]| {
            sends.iter().enumerate().map(|(index, &sent)| (sent, receives.get(index).copied()))
        });
        prop_assert!(arrivals(&store) == paired.collect());
    }
}

#[test]
fn traffic_is_split_by_pair_size_and_time() {
    let store = store(definitions(3, [""; 0]), span(0, 200), |sink| {
        message(sink, (0, 1), (0, 4), 0);
        message(sink, (0, 1), (1, 7), 4);
        message(sink, (0, 2), (2, 3), 7);
        message(sink, (2, 0), (200, 200), 8);
    });
    let all = traffic(&store, Interval::ALL).unwrap();
    let cells: Vec<_> = all.cells().map(|(from, to, cell)| (from, to, cell.count, cell.bytes, cell.time_s)).collect();
    assert_eq!(cells, [(0, 1, 2, 4, 10.0), (0, 2, 1, 7, 1.0), (2, 0, 1, 8, 0.0)]);
    let sizes: Vec<_> =
        all.sizes.iter().map(|class| (class.least_bytes, class.most_bytes, class.traffic.count)).collect();
    assert_eq!(sizes, [(0, 0, 1), (1, 1, 0), (2, 3, 0), (4, 7, 2), (8, 15, 1)]);
    let busy = all.over_time.iter().filter(|bin| bin.traffic.count > 0);
    assert_eq!(busy.map(|bin| (bin.from_s, bin.traffic.count)).collect::<Vec<_>>(), [(0.0, 2), (2.0, 1), (198.0, 1)]);
    assert_eq!(traffic(&store, span(1, 2)).unwrap().total.bytes, 4);
}

#[test]
fn many_processes_share_rows_and_columns() {
    let store = store(definitions(1000, [""; 0]), span(0, 1), |sink| {
        (0..1000).for_each(|rank| message(sink, (rank, 999), (0, 1), 1));
    });
    let all = traffic(&store, Interval::ALL).unwrap();
    assert_eq!((all.senders.len(), all.senders[1].name.as_str()), (125, "rank 8 – rank 15"));
    assert!(all.cells().map(|(from, to, cell)| (from, to, cell.count)).eq((0..125).map(|from| (from, 124, 8))));
}

#[test]
fn no_messages_is_said_and_not_shown_as_zero() {
    assert!(matches!(traffic(&drawn(&["main )"]), Interval::ALL), Err(Unavailable::NotRecorded(_))));
    let store = store(definitions(2, [""; 0]), span(0, 9), |sink| message(sink, (0, 1), (1, 2), 8));
    assert!(matches!(traffic(&store, span(2, 9)), Err(Unavailable::NoneSelected(_))));
}

#[test]
fn a_message_that_crosses_into_a_portion_shifts_no_other() {
    let portion = Some(Portion { window: span(10, 100), lanes: None, label: String::new() });
    let store = Loading { portion, ..Loading::default() }.store(definitions(2, [""; 0]), span(0, 200), |sink| {
        [(1, 2), (8, 12), (20, 25), (90, 110)].into_iter().for_each(|times| message(sink, (0, 1), times, 8));
    });
    assert_eq!(arrivals(&store), [(20, Some(25)), (90, None)].into());
}

#[test]
fn a_flood_of_sends_without_receives_leaves_the_others_paired() {
    const SENDS: i64 = 1_200_000;
    let store = store(definitions(3, [""; 0]), span(0, SENDS), |sink| {
        for time in 0..SENDS {
            match time % 1000 {
                0 => message(sink, (0, 1), (time, time + 5000), 8),
                _ => sink.event(lane(0), Event::Send(end(0, 2, time, 8))),
            }
        }
    });
    assert!(arrivals(&store).into_iter().eq((0..SENDS).map(|time| (time, (time % 1000 == 0).then_some(time + 5000)))));
}
