//! What is written reads back as the part of the run that was asked for.

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

use pollster::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tracedrop_analysis::names::Regions;
use tracedrop_analysis::summary::{Summary, summary};
use tracedrop_analysis::{LaneFilter, Scope, Selection};
use tracedrop_engine::Trace;
use tracedrop_engine::native::load_events;
use tracedrop_export::{Files, Loss, Losses, Part, Target};
use tracedrop_ingest::{Ingest, match_messages};
use tracedrop_model::*;
use tracedrop_source::Memory;
use tracedrop_store::{Row, Rows, SeriesKind, Store};

const NAMES: [&str; 7] = ["main", "solve(a, b)", "größe #1", "MPI_Send", "MPI_Allreduce", "pwrite", "omp_barrier"];
const LANES: [&str; 4] = ["rank 0", "rank 0 · helper", "rank 1", "rank 2"];
/// So that no time fits a float.
const ORIGIN: i64 = 1 << 60;

#[derive(Clone, Copy, Debug)]
enum Action {
    Enter(usize),
    Leave,
    Message { to: usize, ticks: i64 },
    Sample(i32),
    Write { ticks: u64 },
}

/// Each action with its lane, whether it is on the second layer, and the ticks since the one before.
type Run = Vec<(usize, bool, i64, Action)>;

fn runs() -> impl Strategy<Value = Run> {
    let action = prop_oneof![
        4 => (0..NAMES.len()).prop_map(Action::Enter),
        4 => Just(Action::Leave),
        2 => (0..LANES.len(), -20..200i64).prop_map(|(to, ticks)| Action::Message { to, ticks }),
        1 => any::<i32>().prop_map(Action::Sample),
        1 => (0..100u64).prop_map(|ticks| Action::Write { ticks }),
    ];
    prop::collection::vec((0..LANES.len(), prop::bool::weighted(0.1), prop_oneof![Just(0), 0..50i64], action), 1..200)
}

fn definitions() -> Definitions {
    let mut definitions = Definitions { ticks_per_second: Some(1_000_000), ..Definitions::default() };
    for name in LANES {
        let main_lane = name.split_once(" · ").and_then(|(main, _)| definitions.lanes.find(main));
        definitions.lanes.intern(Lane { key: name.into(), name: name.into(), main_lane, ..Lane::default() });
    }
    definitions.layers.intern(Layer::calls());
    definitions.layers.intern(Layer { name: "states".into(), is_default: true });
    NAMES.into_iter().for_each(|name| _ = definitions.regions.intern(Region::named(name.into())));
    definitions.counters.intern(Counter { name: "heat".into(), unit: "K".into(), mode: CounterMode::LevelUntilNext });
    definitions.files.intern(File { name: "out".into(), interface: "POSIX".into() });
    definitions.communicators.insert(0, Communicator { name: "world".into(), size: 3 });
    definitions.text("Allreduce");
    definitions
}

fn store_of(tell: impl FnOnce(&mut Ingest<&mut Vec<tracedrop_store::Batch>>)) -> Store {
    let (mut store, mut batches) = (Store::new(definitions()), Vec::new());
    let mut sink = Ingest::new(definitions(), &mut batches);
    tell(&mut sink);
    block_on(sink.finish_job());
    batches.into_iter().for_each(|batch| store.append(0, batch));
    store
}

fn play(run: &Run, repeats: usize) -> Store {
    store_of(|sink| {
        let mut now = ORIGIN;
        sink.extend_span(Interval::at(Time(now)));
        for (number, &(lane, is_state, gap, action)) in (0..).zip(run.iter().cycle().take(repeats * run.len())) {
            now += gap;
            let (lane, time) = (LaneId::from_index(lane), Time(now));
            let (track, mut span) = (sink.track(lane, LayerId::from_index(is_state.into())), Interval::at(time));
            match action {
                Action::Enter(region) => sink.enter(track, time, RegionId::from_index(region)),
                Action::Leave => sink.leave_top(track, time),
                Action::Message { to, ticks } => {
                    let (to, arrival) = (LaneId::from_index(to), Time(now + ticks));
                    let [sender, receiver] = [lane, to].map(|lane| Some(sink.definitions().process_of(lane)));
                    let channel = Channel { sender, receiver, communicator: 0, tag: number };
                    let end = |time| MessageEnd { time, posted: time, channel, bytes: number + 1 };
                    sink.event(lane, Event::Send(end(time)));
                    sink.event(to, Event::Receive(end(arrival)));
                    span.include(Interval::at(arrival));
                }
                Action::Sample(value) => {
                    sink.event(lane, Event::Sample(CounterId::from_index(0), Sample { time, value: value.into() }));
                }
                Action::Write { ticks } => {
                    span.end = time.after(ticks);
                    let (kind, file, bytes) = (IoKind::Write, FileId::from_index(0), number);
                    let (handle, offset, is_collective, has_failed) = Default::default();
                    let operation = IoOperation { span, kind, file, handle, bytes, offset, is_collective, has_failed };
                    sink.event(lane, Event::Io(operation));
                }
            }
            sink.extend_span(span);
        }
    })
}

#[derive(Default)]
struct Written(Vec<(String, Vec<u8>)>);

impl Files for Written {
    fn start(&mut self, path: &str) -> io::Result<()> {
        self.0.push((path.to_owned(), Vec::new()));
        Ok(())
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.last_mut().unwrap().1.extend(bytes);
        Ok(())
    }
}

fn select<'a>(store: &'a Store, scope: &Scope) -> Selection<'a> {
    Selection::new(store, &natural_order(&store.definitions), scope).unwrap()
}

fn summarise(store: &Store, scope: &Scope) -> Summary {
    let pace = Pace::default();
    block_on(async { summary("", &select(store, scope), &match_messages(store, &pace).await, &pace).await })
}

fn rewrite(store: &Store, scope: &Scope, dropped: Option<&Regions>, target: Target) -> (Store, Losses) {
    let (pace, mut written, memory) = (Pace::default(), Written::default(), Rc::new(Memory::default()));
    let pairs = block_on(match_messages(store, &pace));
    let part = block_on(Part::new(select(store, scope), &pairs, dropped, &pace)).unwrap();
    block_on(target.write(&part, "run", &mut written, &pace)).unwrap();
    let (main, companions) = written.0.split_last().unwrap();
    assert_eq!(main.0, format!("run.{}", target.ending()));
    assert!(companions.iter().all(|(path, _)| target.has_companion(&path["run".len()..])));
    let entries = written.0.iter().map(|(path, bytes)| memory.add(path, bytes)).collect();
    let found = tracedrop_formats::discover(entries, &*memory, &mut |_| {}).unwrap();
    let mut trace = Trace::plan(&found[0], memory.clone()).unwrap();
    load_events(&mut trace, &*memory, |_| {}).unwrap();
    assert_eq!(trace.store.findings.notices, Notices::default(), "{target:?}");
    (trace.store, part.losses())
}

fn microseconds(seconds: f64) -> u64 {
    (seconds * 1e6).round() as u64
}

/// Inclusive and exclusive time, of the regions that have any.
fn times(summary: &Summary) -> BTreeMap<&str, [u64; 2]> {
    let times = summary.regions.iter().map(|(name, own)| (name.as_str(), [own.inclusive_s.unwrap(), own.exclusive_s]));
    times.map(|(name, seconds)| (name, seconds.map(microseconds))).filter(|(_, times)| times[0] > 0).collect()
}

fn calls(summary: &Summary) -> BTreeMap<&str, (u64, Category)> {
    summary.regions.iter().map(|(name, own)| (name.as_str(), (own.calls, own.category))).collect()
}

fn rows<R: Row>(store: &Store, kind: SeriesKind) -> Vec<R> {
    let blocks = store.lanes().flat_map(|(_, lane)| lane.blocks(kind));
    blocks.flat_map(|block| Rows::default().read(&store.pages, block.page).collect::<Vec<R>>()).collect()
}

/// The size and the two times of each.
fn messages(store: &Store) -> Vec<(u64, [u64; 2])> {
    let (pairs, mut messages) = (block_on(match_messages(store, &Pace::default())), Vec::new());
    for block in store.lanes().flat_map(|(_, lane)| lane.blocks(SeriesKind::Sends)) {
        for (send, partner) in Rows::default().read::<MessageEnd>(&store.pages, block.page).zip(pairs.partners(block)) {
            let times = [send.time, partner.expect("it is matched").time(send.time)];
            messages.push((send.bytes, times.map(|time| microseconds(store.clock().seconds_at(time)))));
        }
    }
    messages.sort();
    messages
}

fn levels(store: &Store) -> Vec<(u64, i64)> {
    let samples = store.definitions.counters.iter().flat_map(|(id, _)| rows::<Sample>(store, SeriesKind::Samples(id)));
    let mut levels: Vec<_> =
        samples.map(|own| (microseconds(store.clock().seconds_at(own.time)), own.value as i64)).collect();
    levels.sort();
    levels
}

fn assert_kept(store: &Store) {
    let (whole, before) = (Scope::default(), summarise(store, &Scope::default()));
    for target in Target::ALL {
        let (copy, losses) = rewrite(store, &whole, None, target);
        let after = summarise(&copy, &whole);
        assert_eq!((times(&after), calls(&after)), (times(&before), calls(&before)), "{target:?}");
        assert_eq!(after.duration_s.map(microseconds), before.duration_s.map(microseconds), "{target:?}");
        assert_eq!((messages(&copy), levels(&copy)), (messages(store), levels(store)), "{target:?}");
        let [written, kept] =
            [&before, &after].map(|own| own.io.as_ref().map_or((0, 0), |io| (io.writes, io.bytes_written)));
        match target {
            Target::Otf | Target::Otf2 => assert_eq!((kept, losses), (written, Losses::default())),
            _ => assert_eq!(losses.count(&Loss::Unheld("Details of I/O operations")), written.0),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn every_format_keeps_the_profile_the_messages_and_the_counters(run in runs()) {
        assert_kept(&play(&run, 1));
    }

    #[test]
    fn a_part_has_the_times_of_its_window(
        run in runs(),
        repeats in prop_oneof![9 => Just(1), 1 => Just(500usize)],
        [from, to] in any::<[prop::sample::Index; 2]>(),
        lanes in prop::sample::select(["", "1-2", "0,3"].as_slice()),
        target in prop::sample::select(Target::ALL.as_slice()),
    ) {
        let store = play(&run, repeats);
        let ticks = store.clock().span.ticks() as usize;
        let from = from.index(ticks + 1);
        let [from_s, to_s] = [from, from + 1 + to.index(ticks + 1)].map(|ticks| Some(ticks as f64 / 1e6));
        let scope = Scope { from_s, to_s, lanes: LaneFilter { pattern: lanes.into(), ..LaneFilter::default() }, layer: None };
        let (part, losses) = rewrite(&store, &scope, None, target);
        let (before, after) = (summarise(&store, &scope), summarise(&part, &Scope::default()));
        prop_assert_eq!(times(&after), times(&before));
        prop_assert_eq!(after.duration_s.map(microseconds), before.duration_s.map(microseconds));
        // Each end in the part belongs to a message that is kept, or to one that is counted.
        let selection = select(&store, &scope);
        let ends = [SeriesKind::Sends, SeriesKind::Receives].into_iter().flat_map(|kind| selection.blocks(kind));
        let ends = ends.flat_map(|(_, block)| Rows::default().read(&store.pages, block.page).collect::<Vec<MessageEnd>>());
        let inside = ends.filter(|end| selection.window.contains(end.time)).count() as u64;
        prop_assert_eq!(2 * messages(&part).len() as u64 + losses.count(&Loss::CutMessages), inside);
    }
}

#[test]
fn a_run_of_many_blocks_and_chunks_is_kept() {
    let message = Action::Message { to: 2, ticks: 30 };
    let actions = [Action::Enter(0), Action::Enter(3), message, Action::Leave, Action::Sample(7), Action::Leave];
    assert_kept(&play(&actions.map(|action| (0, false, 1, action)).into(), 6000));
}

#[test]
fn the_time_of_a_dropped_call_goes_to_its_caller_and_its_callees_stay() {
    let actions = [Action::Enter(0), Action::Enter(1), Action::Enter(3), Action::Leave, Action::Leave, Action::Leave];
    let store = play(&actions.map(|action| (0, false, 10, action)).into(), 1);
    let (part, losses) = rewrite(&store, &Scope::default(), Some(&Regions::Matching("solve".into())), Target::Paraver);
    let expected = BTreeMap::from([("main", [50, 40]), ("MPI_Send", [10, 10])]);
    assert_eq!((times(&summarise(&part, &Scope::default())), losses.count(&Loss::DroppedCalls)), (expected, 1));
}

#[test]
fn a_part_starts_with_the_level_that_was_set_before_it() {
    let store = play(&[3, 5, 8].map(|level| (0, false, 10, Action::Sample(level))).into(), 1);
    let (part, _) = rewrite(&store, &Scope { from_s: Some(25e-6), ..Scope::default() }, None, Target::Otf2);
    assert_eq!(levels(&part), [(0, 5), (5, 8)]);
}

#[test]
fn a_collective_that_any_member_began_before_the_part_is_dropped_by_all() {
    let store = store_of(|sink| {
        sink.extend_span(Interval::new(Time(0), Time(100)));
        for (lane, start, bytes) in [(0, 10, 1), (2, 30, 1), (0, 60, 2), (2, 70, 2)] {
            let (lane, span) = (LaneId::from_index(lane), Interval::new(Time(start), Time(start + 25)));
            let track = sink.track(lane, LayerId::from_index(0));
            sink.enter(track, span.start, RegionId::from_index(4));
            sink.leave_top(track, span.end);
            let (name, kind, [sent_bytes, received_bytes]) =
                (TextId::from_index(0), CollectiveKind::AllToAll, [bytes; 2]);
            let part = Collective { span, name, kind, communicator: 0, root: None, sent_bytes, received_bytes };
            sink.event(lane, Event::Collective(part));
        }
    });
    for target in [Target::Otf2, Target::Otf, Target::Paraver] {
        let (part, losses) = rewrite(&store, &Scope { from_s: Some(20e-6), ..Scope::default() }, None, target);
        let kept = rows::<Collective>(&part, SeriesKind::Collectives).into_iter().filter(|own| own.sent_bytes > 0);
        let kept: Vec<_> = kept.map(|own| (own.kind, own.sent_bytes)).collect();
        assert_eq!(
            (kept, losses.count(&Loss::CutCollectives)),
            (vec![(CollectiveKind::AllToAll, 2); 2], 1),
            "{target:?}"
        );
    }
}
