//! Traces on which other viewers are known to crash, or to show wrong figures.

use tracedrop_model::NoticeKind::*;

use crate::files::Files;
use crate::opened::{Opened, open};
use crate::otf2_writer::Field::*;
use crate::otf2_writer::{Archive, numbers};
use crate::{paje, paraver};

const MAIN: u64 = 0;
const WORK: u64 = 1;

fn one_rank(write: impl FnOnce(&mut Archive) -> &mut Archive) -> Opened {
    open(&write(&mut Archive::mpi(&[0])).files())
}

#[test]
fn a_timestamp_one_tick_out_of_order_moves_only_itself() {
    let opened = one_rank(|run| run.call(0, 10..20, WORK).call(0, 19..30, WORK).call(0, 40..50, WORK));
    assert_eq!(opened.calls("rank 0"), ["work 10..20", "work 20..30", "work 40..50"]);
    assert_eq!(opened.notices(), [(TimeWentBack, 1)]);
}

#[test]
fn a_leave_with_no_enter_is_ignored() {
    let opened = one_rank(|run| run.leave(0, 1, WORK).call(0, 2..5, MAIN));
    assert_eq!(opened.calls("rank 0"), ["main 2..5"]);
    assert_eq!(opened.notices(), [(LeaveWithoutEnter, 1)]);
}

#[test]
fn the_wrong_leave_ends_the_calls_inside_it() {
    let opened = one_rank(|run| run.enter(0, 1, MAIN).enter(0, 2, WORK).leave(0, 5, MAIN).call(0, 6..7, WORK));
    assert_eq!(opened.calls("rank 0"), ["work 2..5", "main 1..5", "work 6..7"]);
    assert_eq!(opened.notices(), [(BadNesting, 1)]);
}

#[test]
fn an_enter_never_left_ends_with_its_lane() {
    let opened = one_rank(|run| run.enter(0, 1, MAIN).call(0, 2..9, WORK));
    assert_eq!(opened.calls("rank 0"), ["work 2..9", "main 1..9"]);
    assert_eq!(opened.notices(), [(UnclosedCall, 1)]);
}

#[test]
fn calls_of_no_length_are_counted_also_at_the_edges() {
    let opened = one_rank(|run| run.call(0, 1..1, WORK).call(0, 1..4, MAIN).call(0, 4..4, WORK));
    let work = &opened.summary.regions["work"];
    assert_eq!((work.calls, work.exclusive_s, opened.notices()), (2, 0.0, vec![]));
}

#[test]
fn a_run_starts_at_its_first_event_whatever_offset_is_declared() {
    const START: u64 = 300_000_000_000_000;
    let opened = one_rank(|run| run.call(0, START..START + 250, WORK));
    assert_eq!((opened.summary.duration_s, opened.summary.regions["work"].exclusive_s), (Some(0.25), 0.25));
}

#[test]
fn timestamps_near_two_to_the_64_keep_their_distances() {
    let opened = one_rank(|run| run.call(0, u64::MAX - 251..u64::MAX - 1, WORK));
    assert_eq!((opened.summary.duration_s, opened.summary.regions["work"].exclusive_s), (Some(0.25), 0.25));
}

#[test]
fn every_metric_of_one_record_is_read() {
    let mut archive = Archive::mpi(&[0]);
    for (id, name) in [(0, "cycles"), (1, "misses")] {
        let name = archive.string(name);
        let unsigned = [Byte(3), Byte(0x11), Byte(4), Byte(1), Number(0), name.clone()];
        archive.define(19, [&[Number(id), name.clone(), name][..], &unsigned].concat());
    }
    archive.define(20, [vec![Number(0), Byte(2)], numbers([0, 1]), vec![Byte(2)]].concat());
    archive.event(0, 1, 31, vec![Number(0), Byte(2), Byte(4), Number(900), Byte(4), Number(7)]);
    let opened = open(&archive.files());
    assert_eq!([opened.samples("rank 0", "cycles"), opened.samples("rank 0", "misses")], [[900.0], [7.0]]);
}

#[test]
fn an_anchor_may_have_any_name() {
    let files = Archive::mpi(&[0]).call(0, 1..2, WORK).files();
    let renamed = files.0.into_iter().map(|(path, content)| (path.replacen('t', "run 2.final", 1), content));
    assert_eq!(open(&Files(renamed.collect())).calls("rank 0"), ["work 1..2"]);
}

#[test]
fn a_trace_without_events_says_so() {
    for opened in [one_rank(|run| run), paje::run(""), open(&paraver::trace(""))] {
        assert_eq!(opened.notices(), [(NoEvents, 1)], "{}", opened.summary.format);
    }
}

#[test]
fn a_state_at_the_very_last_timestamp_is_kept() {
    let opened = paje::run("set 1e-9 a S work\nset 5e-9 a S rest\ndestroy 5e-9 a T\n");
    assert_eq!(opened.calls("A"), ["work 1..5", "rest 5..5"]);
}

#[test]
fn a_variable_set_at_time_zero_is_kept() {
    assert_eq!(paje::run("= 0 a V 3\n+ 1 a V 1\n").samples("A", "Load"), [3.0, 4.0]);
}

#[test]
fn a_link_between_containers_of_the_wrong_type_is_a_message() {
    let opened = paje::run("kind M 0 Memory\ncreate 0 m M 0 RAM\nfrom 1 0 L copy m k\nto 2 0 L copy a k\n");
    assert_eq!((opened.matched_messages(), opened.notices()), (1, vec![]));
}

#[test]
fn paraver_values_may_need_64_bits() {
    let [low, high] = [5, 5 + (1u64 << 40)];
    let calls = format!("2:1:1:1:1:1:60000019:{low}|2:1:1:1:1:2:60000019:{high}|2:1:1:1:1:3:60000019:0");
    let opened = open(&paraver::trace(&format!("{calls}:42000050:{}", 1u64 << 62)));
    assert_eq!(opened.samples("rank 0", "Instructions"), [2f64.powi(62)]);
    assert_eq!(opened.calls("rank 0")[..2], [format!("60000019:{high} 2..3"), format!("60000019:{low} 1..3")]);
}
