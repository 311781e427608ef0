//! Small programs whose times can be worked out by hand.

use tracedrop_replay::*;

const MIB: u64 = 1 << 20;
/// A second of latency, and a second for each MiB.
const SLOW: Machine =
    Machine { latency_s: 1.0, bandwidth_mib_s: Some(1.0), eager_limit: None, cpu_speed: 1.0, cores: None };

fn burst(seconds: f64) -> Operation {
    Operation::Burst { seconds }
}

fn send(channel: ChannelId, is_rendezvous: bool) -> Operation {
    Operation::Send { channel, bytes: 4 * MIB, is_rendezvous, is_blocking: true }
}

fn receive(channel: ChannelId, part: Receiving) -> Operation {
    Operation::Receive { channel, bytes: 4 * MIB, part }
}

fn collective(blocking: Blocking, is_root: bool) -> Operation {
    let (sent_bytes, received_bytes) = (MIB, if is_root { 2 * MIB } else { 0 });
    let (communicator, code, is_one_round) = (1, 0, false);
    Operation::Collective(CollectivePart {
        communicator,
        code,
        blocking,
        is_root,
        is_one_round,
        sent_bytes,
        received_bytes,
    })
}

/// A process for each list. Its channels lead from the first to the second, and back.
fn processes<const N: usize>(lists: impl FnOnce([ChannelId; 2]) -> [Vec<Operation>; N]) -> Program {
    let mut program = Program::default();
    let route = |from, to| Route { from: (from, None), to: (to, None), communicator: 1, tag: 0 };
    let channels = [route(0, 1), route(1, 0)].map(|route| program.channel(route));
    program.threads = (0..).zip(lists(channels)).map(|(process, operations)| Thread { process, operations }).collect();
    program
}

fn ends(program: &Program, machine: &Machine) -> Vec<f64> {
    replay(program, machine).times_s.iter().map(|times| *times.last().unwrap()).collect()
}

#[test]
fn only_a_rendezvous_waits_for_a_late_receiver() {
    let late = |is_rendezvous| {
        processes(|[out, _]| [vec![send(out, is_rendezvous)], vec![burst(9.0), receive(out, Receiving::Whole)]])
    };
    assert_eq!(ends(&late(false), &SLOW), [1.0, 10.0]);
    assert_eq!(ends(&late(true), &SLOW), [10.0, 14.0]);
    assert_eq!(ends(&late(false), &Machine { eager_limit: Some(4 * MIB), ..SLOW }), [10.0, 14.0]);
    assert_eq!(ends(&late(true), &Machine { eager_limit: Some(4 * MIB + 1), ..SLOW }), [1.0, 10.0]);
    assert_eq!(ends(&late(false), &Machine { cpu_speed: 9.0, ..SLOW }), [1.0, 5.0]);
}

#[test]
fn a_posted_receive_overlaps_the_transfer_with_work() {
    let program = processes(|[out, _]| {
        [vec![send(out, true)], vec![receive(out, Receiving::Post), burst(9.0), receive(out, Receiving::Wait)]]
    });
    assert_eq!(ends(&program, &SLOW), [1.0, 10.0]);
}

#[test]
fn a_collective_costs_the_roots_sizes_in_each_round() {
    let with = |blocking| {
        let member = |is_root, seconds| vec![burst(seconds), collective(blocking, is_root)];
        processes(|_| [member(true, 1.0), member(false, 7.0), member(false, 2.0)])
    };
    assert_eq!(ends(&with(Blocking::All), &SLOW), [17.0; 3]);
    assert_eq!(ends(&with(Blocking::OnlyRoot), &SLOW), [9.0, 9.0, 4.0]);
}

#[test]
fn a_started_collective_goes_on_beside_the_work() {
    let member = |seconds| vec![collective(Blocking::Start, false), burst(seconds), collective(Blocking::Wait, false)];
    assert_eq!(ends(&processes(|_| [member(1.0), member(9.0)]), &SLOW), [4.0, 11.0]);
}

#[test]
fn threads_take_the_cores_first_come_first_served() {
    let mut program = Program::default();
    let channel = program.channel(Route { from: (0, Some(1)), to: (0, Some(0)), communicator: 1, tag: 0 });
    let signal = Operation::Send { channel, bytes: 1, is_rendezvous: false, is_blocking: false };
    let lists = [
        vec![receive(channel, Receiving::Whole), burst(1.0)],
        vec![burst(2.0), signal],
        vec![burst(4.0)],
        vec![burst(8.0)],
    ];
    program.threads = lists.into_iter().map(|operations| Thread { process: 0, operations }).collect();
    for (cores, times) in [(1, [15.0, 2.0, 6.0, 14.0]), (2, [5.0, 2.0, 4.0, 10.0]), (3, [3.0, 2.0, 4.0, 8.0])] {
        assert_eq!(ends(&program, &Machine { cores: Some(cores), ..SLOW }), times);
    }
}

#[test]
fn sends_that_face_each_other_deadlock_above_the_eager_limit() {
    let rank = |out, back| vec![burst(1.0), send(out, false), receive(back, Receiving::Whole)];
    let program = processes(|[out, back]| [rank(out, back), rank(back, out)]);
    assert_eq!(replay(&program, &SLOW).stuck, []);
    assert_eq!(replay(&program, &Machine { eager_limit: Some(0), ..SLOW }).stuck, [(0, 1), (1, 1)]);
}
