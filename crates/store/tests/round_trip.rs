//! What goes into a block comes out of the store unchanged.

use proptest::prelude::*;
use tracedrop_model::{
    Attribute, AttributeValue, Channel, Collective, CollectiveKind, Counter, CounterId, CounterMode, Definitions,
    Event, FileId, Id, Interval, IoKind, IoOperation, Lane, LaneId, Layer, LayerId, Marker, MessageEnd, RegionId,
    Sample, SendCompletion, TextId, Time, Transfer, TransferKind,
};
use tracedrop_store::{Batch, CallBlock, OpenCall, Row, RowBuffer, Rows, SeriesKind, Store, Tally};

fn stored(add: impl FnOnce(&mut Batch, LaneId)) -> (Store, LaneId) {
    let (mut definitions, mut batch) = (Definitions::default(), Batch::default());
    let lane = definitions.lanes.intern(Lane { key: "0".into(), name: "0".into(), ..Lane::default() });
    definitions.counters.intern(Counter { name: "c".into(), unit: String::new(), mode: CounterMode::Accumulated });
    definitions.layers.intern(Layer::calls());
    add(&mut batch, lane);
    let mut store = Store::new(definitions);
    store.append(0, batch);
    (store, lane)
}

/// Numbers of every width.
fn number() -> impl Strategy<Value = u64> {
    (any::<u64>(), 0..=64u32).prop_map(|(bits, shift)| bits.checked_shr(shift).unwrap_or(0))
}

fn id<I: Id>(number: u64) -> I {
    I::from_index(number as u16 as usize)
}

fn assert_rows_come_back<R: Row + Copy + PartialEq + std::fmt::Debug>(
    cells: &[(Interval, [u64; 4])],
    row: impl Fn(Interval, [u64; 4]) -> R,
    event: impl Fn(R) -> Event,
) {
    let mut rows: Vec<(Time, R)> = cells.iter().map(|&(span, numbers)| (span.start, row(span, numbers))).collect();
    let kind = SeriesKind::of(&event(rows[0].1));
    let mut buffer = RowBuffer::new(kind);
    rows.iter().for_each(|&(_, row)| buffer.push(&event(row)));
    let (store, lane) = stored(|batch, lane| batch.add_rows(lane, &mut buffer));
    rows.sort_by_key(|&(start, _)| start);
    let read: Vec<R> = Rows::default().read(&store.pages, store.lane(lane).blocks(kind)[0].page).collect();
    assert_eq!(read, rows.into_iter().map(|(_, row)| row).collect::<Vec<_>>());
}

fn assert_every_kind_comes_back(cells: &[(Interval, [u64; 4])]) {
    let lane = |number: u64| LaneId::from_number(number as u32);
    let message = |span: Interval, [a, b, tag, bytes]: [u64; 4]| {
        let channel = Channel { sender: lane(a), receiver: lane(b), communicator: tag as u32, tag };
        MessageEnd { time: span.start, posted: Time(span.start.0.saturating_sub_unsigned(a)), channel, bytes }
    };
    assert_rows_come_back(cells, message, Event::Receive);
    assert_rows_come_back(cells, |span, _| SendCompletion { span }, Event::SendCompletion);
    let collective = |span, [a, b, sent_bytes, received_bytes]: [u64; 4]| {
        let kind = [CollectiveKind::Other, CollectiveKind::AllToOne, CollectiveKind::Scan][a as usize % 3];
        Collective { span, name: id(a), kind, communicator: b as u32, root: lane(b), sent_bytes, received_bytes }
    };
    assert_rows_come_back(cells, collective, Event::Collective);
    let transfer = |span, [a, bytes, ..]: [u64; 4]| Transfer { span, kind: TransferKind::Get, target: lane(a), bytes };
    assert_rows_come_back(cells, transfer, Event::Transfer);
    let sample =
        |span: Interval, [a, b, ..]: [u64; 4]| Sample { time: span.start, value: a as i64 as f64 / (1 + b % 3) as f64 };
    assert_rows_come_back(cells, sample, |sample| Event::Sample(CounterId::from_index(0), sample));
    let operation = |span, [a, handle, bytes, offset]: [u64; 4]| {
        let (file, kind) = (id::<FileId>(a), [IoKind::Other, IoKind::Write, IoKind::Flush][a as usize % 3]);
        let offset = offset.checked_sub(1);
        IoOperation { span, kind, file, handle, bytes, offset, is_collective: a & 1 == 1, has_failed: a & 2 == 2 }
    };
    assert_rows_come_back(cells, operation, Event::Io);
    let marker = |span: Interval, [a, b, ..]: [u64; 4]| Marker {
        time: span.start,
        name: id(a),
        text: TextId::from_number(b as u32),
    };
    assert_rows_come_back(cells, marker, Event::Marker);
    let attribute = |span: Interval, [a, b, depth, _]: [u64; 4]| {
        use AttributeValue::*;
        let value = [Unsigned(b), Signed(b as i64), Float(b as f64 / 3.0), Text(id(b))][a as usize % 4];
        Attribute { time: span.start, call_depth: (depth as u32).checked_sub(1), key: id(a), value }
    };
    assert_rows_come_back(cells, attribute, Event::Attribute);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn rows_come_back_sorted_by_time(rows in prop::collection::vec((number(), number(), [number(), number(), number(), number()]), 1..80)) {
        let span = |start: Time, ticks| Interval { start, end: start.after(ticks) };
        let cells = rows.into_iter().map(|(start, ticks, numbers)| (span(Time::from_unsigned(start), ticks), numbers));
        assert_every_kind_comes_back(&cells.collect::<Vec<_>>());
    }

    #[test]
    fn calls_come_back_with_their_open_stack(
        start: i64,
        open in 0..5usize,
        events in prop::collection::vec((number(), any::<bool>(), number()), 1..200),
    ) {
        let outer = OpenCall { region: RegionId::from_index(7), start: Time(start.saturating_sub(3)) };
        let mut block = CallBlock { start: Time(start), open: vec![outer; open], ..CallBlock::default() };
        let mut depth = open;
        for (step, wants_to_enter, region) in events {
            let is_enter = wants_to_enter || depth == 0;
            depth = if is_enter { depth + 1 } else { depth - 1 };
            block.times.push(block.span().end.after(step / 8));
            block.entered.push(is_enter.then(|| id(region)));
        }
        let (store, lane) = stored(|batch, lane| batch.add_calls(lane, LayerId::from_index(0), 1, &block, &mut Tally::default()));
        let mut read = CallBlock::default();
        store.lane(lane).tracks[0].read_block(&store.pages, 0, &mut read);
        prop_assert_eq!(read, block);
    }
}
