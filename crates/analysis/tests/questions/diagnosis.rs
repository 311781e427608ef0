use pollster::block_on;
use proptest::prelude::*;
use tracedrop_analysis::comparison::{Digest, differences, scaling};
use tracedrop_analysis::diagnosis::{Diagnosis, Effort, Interactions, Subject, WaitKind, WhatIf};
use tracedrop_analysis::names::Regions;
use tracedrop_analysis::profile::{Grouping, profile};
use tracedrop_analysis::{Scope, Selection};
use tracedrop_ingest::match_messages;
use tracedrop_model::{
    Channel, Collective, CollectiveKind, Event, File, Id, Interval, IoKind, IoOperation, LayerId, MessageEnd, Pace,
    Region, Sink, Time, natural_order,
};
use tracedrop_replay::Machine;
use tracedrop_store::Store;

use crate::stores::{definitions, lane, seeded, select, span, store};

/// Each rank is a list of `name start end`, then for a send or receive its peer, and for a collective its root.
fn run(ranks: &[impl AsRef<str>]) -> Store {
    store(definitions(ranks.len(), [""; 0]), Interval::NOTHING, |sink| {
        for (rank, calls) in ranks.iter().enumerate() {
            let (own, track) = (lane(rank), sink.track(lane(rank), LayerId::from_index(0)));
            for words in calls.as_ref().split(',').map(|call| call.split_whitespace().collect::<Vec<_>>()) {
                let (name, span) = (words[0], span(words[1].parse().unwrap(), words[2].parse().unwrap()));
                let (region, peer) = (
                    sink.definitions().regions.intern(Region::named(name.into())),
                    words.get(3).map(|peer| lane(peer.parse().unwrap())),
                );
                sink.enter(track, span.start, region);
                sink.leave_top(track, span.end);
                sink.extend_span(span);
                let end = |time: Time, sender, receiver| MessageEnd {
                    time,
                    posted: time,
                    channel: Channel { sender, receiver, communicator: 0, tag: 0 },
                    bytes: 8,
                };
                let event = match (name, CollectiveKind::of_name(name)) {
                    ("MPI_Send" | "MPI_Ssend" | "MPI_Isend", _) => Event::Send(end(span.start, Some(own), peer)),
                    ("MPI_Recv" | "MPI_Test", _) => Event::Receive(end(span.end, peer, Some(own))),
                    ("write", _) => Event::Io(IoOperation {
                        span,
                        kind: IoKind::Write,
                        file: sink.definitions().files.intern(File { name: "log".into(), interface: "POSIX".into() }),
                        handle: 0,
                        bytes: 8,
                        offset: None,
                        is_collective: false,
                        has_failed: false,
                    }),
                    (_, CollectiveKind::Other) => continue,
                    (_, kind) => {
                        let name = sink.definitions().text(name);
                        Event::Collective(Collective {
                            span,
                            name,
                            kind,
                            communicator: 0,
                            root: peer,
                            sent_bytes: 0,
                            received_bytes: 0,
                        })
                    }
                };
                sink.event(own, event);
            }
        }
    })
}

fn with_subject<T>(store: &Store, ask: impl AsyncFnOnce(&Subject) -> T) -> T {
    let (pace, order, scope) = (Pace::default(), natural_order(&store.definitions), Scope::default());
    block_on(async {
        let all = Interactions::new(store, &order, &match_messages(store, &pace).await, &pace).await;
        ask(&Subject::new(&Selection::new(store, &order, &scope).unwrap(), &scope, &all, &pace).await.unwrap()).await
    })
}

fn diagnosed(ranks: &[impl AsRef<str>]) -> Diagnosis {
    with_subject(&run(ranks), async |subject| subject.diagnose(None).await)
}

fn waits(diagnosis: &Diagnosis) -> Vec<(WaitKind, f64)> {
    WaitKind::ALL.into_iter().zip(diagnosis.waits.by_kind).filter(|&(_, seconds)| seconds > 0.0).collect()
}

fn waits_by_lane(diagnosis: &Diagnosis) -> Vec<f64> {
    diagnosis.waits.lanes.iter().map(|lane| lane.waits_s).collect()
}

#[track_caller]
fn assert_near<const N: usize>(actual: [f64; N], expected: [f64; N]) {
    assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{actual:?} is not {expected:?}");
}

const EXAMPLE: [&str; 3] = [
    "A 0 2, MPI_Recv 2 6 1, B 6 10, MPI_Barrier 10 11",
    "A 0 5, MPI_Send 5 6 0, B 6 7, MPI_Barrier 7 11",
    "A 0 4, B 4 8, MPI_Barrier 8 11",
];

#[test]
fn the_worked_example_has_its_efficiencies_waits_and_path() {
    let diagnosis = diagnosed(&EXAMPLE);
    let (efficiency, path) = (diagnosis.efficiency.unwrap(), diagnosis.critical_path.as_ref().unwrap());
    assert_near(
        [efficiency.all.load_balance, efficiency.all.communication, efficiency.all.parallel],
        [5.0 / 6.0, 8.0 / 11.0, 20.0 / 33.0],
    );
    assert_near([efficiency.serialisation.unwrap(), efficiency.transfer.unwrap()], [8.0 / 9.0, 9.0 / 11.0]);
    assert_eq!(waits(&diagnosis), [(WaitKind::LateSender, 3.0), (WaitKind::Barrier, 5.0)]);
    assert_eq!(waits_by_lane(&diagnosis), [3.0, 3.0, 2.0]);
    let on_path: Vec<_> =
        path.regions.iter().map(|own| (own.region.as_ref().unwrap().name.as_str(), own.seconds)).collect();
    assert_eq!(on_path, [("A", 5.0), ("B", 4.0), ("MPI_Recv", 1.0), ("MPI_Barrier", 1.0)]);
    assert_near([path.length_s, path.regions[0].imbalance_s, path.regions[1].imbalance_s], [11.0, 4.0 / 3.0, 1.0]);
}

#[test]
fn each_pattern_charges_those_that_wait() {
    use WaitKind::*;
    let arrivals = |name: &str, root: &str| [2, 5, 9].map(|at| format!("work 0 {at}, {name} {at} 10 {root}"));
    for (ranks, kind, by_lane) in [
        (arrivals("MPI_Allreduce", ""), NByN, [7.0, 4.0, 0.0]),
        (arrivals("MPI_Bcast", "1"), LateBroadcast, [3.0, 0.0, 0.0]),
        (arrivals("MPI_Reduce", "0"), EarlyReduce, [3.0, 0.0, 0.0]),
        (arrivals("MPI_Finalize", ""), Finalize, [7.0, 4.0, 0.0]),
        ([5, 2, 9].map(|at| format!("work 0 {at}, MPI_Scan {at} 10")), EarlyScan, [0.0, 3.0, 0.0]),
        (["MPI_Ssend 0 8 1", "work 0 6, MPI_Recv 6 8 0", "work 0 8"].map(String::from), LateReceiver, [6.0, 0.0, 0.0]),
    ] {
        let diagnosis = diagnosed(&ranks);
        assert_eq!(
            (waits(&diagnosis), waits_by_lane(&diagnosis)),
            (vec![(kind, by_lane.iter().sum())], by_lane.into())
        );
    }
    assert_eq!(waits(&diagnosed(&arrivals("MPI_Alltoallv", ""))), []);
    assert_eq!(waits(&diagnosed(&["MPI_Test 0 8 1", "work 0 6, MPI_Isend 6 7 0"])), []);
}

#[test]
fn a_reduction_leads_the_path_to_its_last_sender() {
    let diagnosis =
        diagnosed(&["a 0 2, MPI_Reduce 2 10 0, a 10 12", "b 0 5, MPI_Reduce 5 6 0", "c 0 9, MPI_Reduce 9 10 0"]);
    assert_eq!(diagnosis.critical_path.unwrap().lanes, [("rank 2".into(), 9.0), ("rank 0".into(), 3.0)]);
}

#[test]
fn a_wait_that_another_order_would_shorten_is_told_apart() {
    let diagnosis = diagnosed(&["MPI_Recv 0 6 1, MPI_Recv 6 7 2", "work 0 5, MPI_Send 5 6 0", "MPI_Send 0 1 0"]);
    assert_eq!(diagnosis.waits.wrong_order_s, 5.0);
}

#[test]
fn unmatched_messages_leave_their_figures_unknown() {
    let diagnosis = diagnosed(&["work 0 2, MPI_Recv 2 6 1", "work 0 5, MPI_Send 5 6 0, MPI_Send 6 7 0"]);
    assert!(diagnosis.gap.unwrap().contains("1 of the 3"));
    assert_eq!((diagnosis.critical_path, diagnosis.efficiency.unwrap().transfer), (None, None));
}

const LATENCY: i64 = 10;

/// Five steps of `solve`, a message to the next rank, and a reduction. Each rank's clock is off by its skew.
fn ring(work: &[i64], skews: &[i64]) -> Vec<String> {
    let (ranks, slowest) = (work.len(), work.iter().max().unwrap());
    let rank = |rank: usize| {
        let (next, previous) = ((rank + 1) % ranks, (rank + ranks - 1) % ranks);
        let step = |step: i64| {
            let start = skews[rank] + step * (slowest + 2 * LATENCY);
            let (sent, received) = (start + work[rank], start + work[rank].max(work[previous]) + LATENCY);
            let end = start + slowest + 2 * LATENCY;
            format!(
                "solve {start} {sent}, MPI_Send {sent} {0} {next}, MPI_Recv {0} {received} {previous}, MPI_Allreduce {received} {end}",
                sent + 1
            )
        };
        (0..5).map(step).collect::<Vec<_>>().join(",")
    };
    (0..ranks).map(rank).collect()
}

#[test]
fn a_slow_rank_is_the_one_finding_and_a_healthy_run_has_none() {
    let findings = diagnosed(&ring(&[1000, 1000, 3000, 1000], &[0; 4])).findings;
    let [finding] = &findings[..] else { panic!("{findings:#?}") };
    assert_eq!(
        (&finding.lanes[..], finding.region.as_deref(), finding.cost_s),
        (&["rank 2".to_owned()][..], Some("solve"), 7500.0)
    );
    assert!(finding.text.starts_with("rank 2 spends 3.0× the median in solve"), "{}", finding.text);
    assert_eq!(diagnosed(&ring(&[1000, 1010, 990, 1000], &[0; 4])).findings, []);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_shifted_clock_changes_no_wait_by_more_than_the_latency(work in prop::collection::vec(100..3000i64, 2..7), rank: prop::sample::Index, skew in -100_000..100_000i64) {
        let mut skews = vec![0; work.len()];
        let truth = diagnosed(&ring(&work, &skews));
        *rank.get_mut(&mut skews) = skew;
        let estimate = diagnosed(&ring(&work, &skews));
        for site in &truth.waits.sites {
            let seconds = estimate.waits.sites.iter().find(|own| own.path == site.path && own.kind == site.kind).map_or(0.0, |own| own.seconds);
            prop_assert!((seconds - site.seconds).abs() <= (LATENCY * 5 * work.len() as i64) as f64, "{site:?} {seconds}");
        }
        for (own, true_s) in waits_by_lane(&estimate).into_iter().zip(waits_by_lane(&truth)) {
            prop_assert!((own - true_s).abs() <= (2 * 5 * LATENCY) as f64, "{own} is not {true_s}");
        }
    }

    #[test]
    fn with_nothing_changed_the_prediction_is_the_recorded_run(work in prop::collection::vec(100..3000i64, 2..7)) {
        let (recorded_s, predicted_s) = with_subject(&run(&ring(&work, &[0; 7])), async |subject| {
            (subject.length_s(), subject.predict(&WhatIf::default(), false).await.unwrap().length_s)
        });
        prop_assert_eq!(predicted_s, recorded_s);
    }
}

#[test]
fn a_prediction_has_a_run_time_and_a_timeline() {
    let store = run(&EXAMPLE);
    let predict =
        |what_if: WhatIf| with_subject(&store, async |subject| subject.predict(&what_if, true).await.unwrap());
    assert_eq!(predict(WhatIf { network: Some(Machine::default()), faster: None }).length_s, 9.0);
    // The send and the receive each pay the latency, and the barrier pays it twice in each of two rounds.
    assert_eq!(
        predict(WhatIf { network: Some(Machine { latency_s: 1.0, ..Machine::default() }), faster: None }).length_s,
        14.0
    );
    let faster = predict(WhatIf { network: None, faster: Some((Regions::Matching("^B$".into()), 2.0)) });
    let warped = block_on(store.warped(|lane| faster.warps[lane.index()].clone(), &Pace::default()));
    let rows = block_on(profile(&select(&warped, Interval::ALL), Grouping::Region, &Pace::default())).rows;
    let exclusive_s = |name| rows.iter().find(|row| row.name == name).unwrap().exclusive_s;
    assert_eq!((faster.length_s, warped.clock().duration_s(), exclusive_s("A")), (9.0, 9.0, 11.0));
    assert!((exclusive_s("B") - 4.5).abs() <= 0.5);
}

#[test]
fn runs_are_compared_by_their_largest_change_and_scaled_against_the_smallest() {
    let times =
        |times: &[(&str, f64)]| times.iter().map(|&(name, seconds)| (name.to_owned(), seconds)).collect::<Vec<_>>();
    let rows = differences(&times(&[("a", 1.0), ("gone", 2.0)]), &times(&[("a", 4.0), ("new", 1.0)]));
    assert_eq!(
        rows.iter().map(|row| (row.name.as_str(), row.b_s - row.a_s)).collect::<Vec<_>>(),
        [("a", 3.0), ("gone", -2.0), ("new", 1.0)]
    );

    let digest = |work: &[i64], instructions| {
        let effort = with_subject(&run(&ring(work, &[0; 4])), async |subject| subject.effort().await);
        let effort = Some(Effort { instructions: Some(instructions), cycles: Some(effort.useful_s), ..effort });
        Digest { name: String::new(), duration_s: 0.0, regions: Vec::new(), categories: Vec::new(), effort }
    };
    let runs = [digest(&[480; 4], 110.0), digest(&[780; 2], 100.0)];
    let (strong, weak) = (&scaling(&runs, false)[1], &scaling(&runs, true)[1]);
    assert_near([strong.speed_up, strong.computation, weak.computation], [1.6, 780.0 / 960.0, 780.0 / 480.0]);
    assert_near(
        [strong.instructions.unwrap() * strong.instructions_per_cycle.unwrap() * strong.frequency.unwrap()],
        [strong.computation],
    );
    assert_near([strong.global.unwrap()], [480.0 / 500.0 * strong.computation]);
}

#[test]
fn io_findings_join_the_list_where_they_cost_enough() {
    let kinds = |end: u64| {
        let writes: String = (0..2000).map(|nth| format!("write {nth} {},", nth + 1)).collect();
        let findings = diagnosed(&[format!("{writes} solve 2000 {end}")]).findings;
        findings.into_iter().map(|finding| finding.kind).collect::<Vec<_>>()
    };
    assert_eq!((kinds(4000), kinds(400_000)), (vec!["small_writes".to_owned()], vec![]));
}
