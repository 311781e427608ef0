use tracedrop_model::NoticeKind::*;
use tracedrop_model::{Attribute, AttributeValue, Colouring, Marker, Task, Transfer};
use tracedrop_store::SeriesKind;

use crate::files::{Files, gzip};
use crate::fxt_writer::{PRIVATE_PROCESS, USUAL, Writer};
use crate::opened::{Opened, open, refusal, traces};

/// Worker 0 is a CPU of StarPU 1.4, on thread 7.
const CPU: &str = "0 5100 256 0 0 0 0 1 7;";

fn run(events: &str) -> Opened {
    open(&Files::one("prof_file_me_0", USUAL.file(events)))
}

fn ranks(events: &[&str]) -> Files {
    let add =
        |files: Files, (rank, events): (usize, &&str)| files.with(&format!("prof_file_me_{rank}"), USUAL.file(events));
    events.iter().enumerate().fold(Files::default(), add)
}

/// The events of job `job` on worker 0, as StarPU 1.4 writes them.
fn task(job: u64, name: &str, start: u64, end: u64) -> String {
    format!("{start} 512b {job} 7 {name}; {start} 5102 {job} 0 0 0; {end} 5103 {job} 0 0 0 7 cpu0; {end} 5125 {job} 7;")
}

fn tasks(opened: &Opened, lane: &str) -> Vec<String> {
    let regions = &opened.store.definitions.regions;
    let text = |task: Task| format!("{} {}..{}", regions[task.region].name, task.span.start.0, task.span.end.0);
    opened.rows(lane, SeriesKind::Tasks).into_iter().map(text).collect()
}

#[test]
fn each_version_has_its_own_kinds_and_names() {
    let old = run("0 5100 257 0 0 0 0 1 7; 0 5100 258 1 0 1 0 0 8; 1 512b 1 rubbish; \
        2 5102 1 0 1 1 1 trsm_low; 5 5103 1 0 0 1 8 cuda0; 6 5102 2 0 0 0 0; 7 5103 2 0 0 0 7 cpu0");
    assert_eq!([tasks(&old, "CUDA0"), tasks(&old, "CPU0")], [["trsm_low 2..5"], ["unknown 6..7"]]);

    let new = run("0 5100 257 0 0 1 0 0 7; 0 5100 257 1 0 1 0 0 7; 1 512b 1 7 gemm; 1 512b 1 7 other; \
        2 5102 1 0 1 1; 5 5103 1 0 0 1 7 cuda0");
    assert_eq!(new.lane_names(), ["scheduler", "CUDA0", "CUDA0_1"]);
    assert_eq!(tasks(&new, "CUDA0_1"), ["gemm 2..5"]);

    let development = run(&format!(
        "{CPU} 1 512b 1 7 gemm; 2 5102 1 0 0 0 7 0; 5 5103 1 0 0 0 7 0 cpu0; \
        6 5102 2 0 0 0 7 1; 7 5103 2 0 0 0 7 1 cpu0; 8 5189 1 0 0"
    ));
    assert_eq!((tasks(&development, "CPU0"), development.notices()), (vec!["gemm 2..5".to_owned()], vec![]));
    assert_eq!(development.summary.records["_STARPU_FUT_RECURSIVE_TASK"], 1);
}

#[test]
fn byte_order_and_word_size_do_not_matter() {
    let events = format!("{CPU} 1 511a 1 -1 -1 1 -3 0 5; {}", task(1, "potrf", 2, 9));
    for (is_big_endian, word_bytes, event_block) in [(true, 8, 0x201), (false, 4, 0x200), (true, 4, 0x200)] {
        let opened =
            open(&Files::one("prof_file_me_0", Writer { is_big_endian, word_bytes, event_block }.file(&events)));
        assert_eq!((opened.figures(), opened.dump()), (run(&events).figures(), run(&events).dump()));
    }
}

#[test]
fn a_task_has_its_colour_priority_and_data() {
    let opened = run(&format!(
        "{CPU} 1 511d 4096 A; 1 511e 4096 2 3 0; 1 511a 1 -1 -1 1 -3 0 5; 1 512d 1 16744448; \
        2 512b 1 7 gemm; 2 5102 1 0 0 0; 3 511b 1 4096 800 3; 3 511b 1 8192 8 1; 9 5103 1 0 0 0 7 cpu0"
    ));
    let definitions = &opened.store.definitions;
    let text = |Attribute { key, value, .. }| match value {
        AttributeValue::Text(text) => format!("{} {}", definitions.texts[key], definitions.texts[text]),
        number => format!("{} {number:?}", definitions.texts[key]),
    };
    let attributes: Vec<_> = opened.rows("CPU0", SeriesKind::Attributes).into_iter().map(text).collect();
    assert_eq!(
        attributes,
        ["job Unsigned(1)", "priority Signed(-3)", "updates A[3, 0], 800 bytes", "reads 0x2000, 8 bytes"]
    );
    assert_eq!(definitions.regions[definitions.regions.find("gemm").unwrap()].colouring, Colouring::Own([255, 128, 0]));
}

#[test]
fn the_runtimes_own_tasks_are_calls_but_not_in_the_graph() {
    let flagged = run(&format!("{CPU} 1 5187 1 1; {} {}", task(1, "sync", 2, 3), task(2, "gemm", 4, 5)));
    assert_eq!((tasks(&flagged, "CPU0"), flagged.summary.regions.len()), (vec!["gemm 4..5".to_owned()], 2));
    let old =
        run("0 5100 257 0 0 0 0 1 7; 2 5102 1 0 0 0 1 sync; 3 5103 1 0 0 0 7 cpu0; 4 512b 1 7 1 1 sync; 4 5125 1 7");
    assert_eq!((tasks(&old, "CPU0").len(), old.summary.regions["sync"].calls), (0, 1));
}

#[test]
fn runtime_states_replace_each_other_and_stay_out_of_the_summary() {
    let opened = run(&format!(
        "{CPU} 1 5101 7 0; 2 5138 0 7; 3 5167 7; 4 5166 7; 5 5167 7; 6 5118 7; 8 5117 256 7; \
        2 516e 5; 3 5138 0 5; 4 516f 5; 9 513c done"
    ));
    assert_eq!(opened.calls("CPU0"), ["Initializing 0..1", "Scheduling 4..5", "Overhead 1..6", "Sleeping 6..8"]);
    assert_eq!(opened.calls("thread 5"), ["Submitting task 2..4"]);
    assert_eq!((opened.summary.regions.len(), opened.notices()), (0, vec![]));
    assert_eq!(opened.store.definitions.texts[opened.rows::<Marker>("scheduler", SeriesKind::Markers)[0].name], "done");
}

#[test]
fn copies_overlap_and_counters_follow_time() {
    let opened = run(&format!(
        "{CPU} 1 5133 0 1 64 1 0 9; 2 5133 0 1 32 2 0 9; 3 5134 0 1 32 2 0; 4 5134 0 1 64 1 0; \
        4 512a 1 96 7; 5 5106 0 5; 7 5105 1 0 7; 6 5104 1 0 5"
    ));
    let copies = opened.rows::<Transfer>("memory 0", SeriesKind::Transfers);
    let copies: Vec<_> = copies.iter().map(|copy| (copy.span.ticks(), copy.bytes, copy.target.unwrap())).collect();
    assert_eq!(copies, [(3, 64, opened.lane("memory 1")), (1, 32, opened.lane("memory 1"))]);
    assert_eq!(opened.samples("memory 1", "Memory in use"), [96.0]);
    assert_eq!(["Ready tasks", "Submitted tasks"].map(|name| opened.samples("scheduler", name)), [[1.0, 0.0]; 2]);
}

#[test]
fn clocks_meet_at_both_barriers_however_far_apart() {
    // Rank 1 reaches the first barrier 50 later, and its clock then runs twice as fast as that of rank 0.
    let filler = "300 5153 0 0;".repeat(20_000);
    let first = format!("{CPU} 100 5203 0 2 9 0 2; {} {filler} 600 5203 0 2 9 0 2", task(1, "a", 200, 300));
    let second =
        format!("5000 5100 256 0 0 0 0 1 7; 5151 5203 1 2 9 5150 2; {} 6150 5203 1 2 9 0 2", task(1, "b", 5350, 5550));
    let plain = ranks(&[&first, &second]);
    for files in [plain.changed("prof_file_me_0", |bytes| *bytes = gzip(bytes)), plain] {
        let opened = open(&files);
        assert_eq!(
            [tasks(&opened, "rank 0 · CPU0"), tasks(&opened, "rank 1 · CPU0")],
            [["a 350..550"], ["b 350..550"]]
        );
    }
}

fn exchange(second_run_key: u64) -> Files {
    let sender = format!(
        "{CPU} 0 5201 0 2 2; 0 5203 0 2 9 2; 0 5113 1 2 2 1 task; {} 30 5205 256 1 5 64 2 0 0 2",
        task(1, "a", 10, 20)
    );
    let receiver = format!(
        "{CPU} 0 5201 1 2 2; 0 5203 1 2 {second_run_key} 2; 0 5113 1 2 0 1 task; 70 521b 0 5 1 2 0; {}",
        task(2, "b", 80, 85)
    );
    ranks(&[&sender, &receiver])
}

#[test]
fn a_message_carries_the_critical_path_to_another_rank() {
    let opened = open(&exchange(9));
    assert_eq!((traces(&exchange(9)).len(), opened.matched_messages(), opened.notices()), (1, 1, vec![]));
    let path = opened.tasks().unwrap().critical_path.unwrap();
    assert_eq!((path.tasks, path.length_s, path.with_transfers_s), (2, 15e-9, Some(55e-9)));
}

#[test]
fn ranks_that_are_missing_or_of_another_run_are_noticed() {
    assert_eq!(open(&exchange(8)).notices(), [(MixedRuns, 1), (UnmatchedSend, 1), (UnmatchedReceive, 1)]);
    assert_eq!(open(&exchange(9).only("prof_file_me_0")).notices(), [(MissingFile, 1), (UnmatchedSend, 1)]);
    let emptied = open(&exchange(9).changed("prof_file_me_0", Vec::clear));
    assert_eq!(emptied.notices(), [(MissingFile, 1), (DamagedFile, 1), (UnmatchedReceive, 1)]);
    assert_eq!(open(&ranks(&[CPU, CPU])).notices(), [(UnalignedClock, 2)]);
}

#[test]
fn tags_link_the_tasks_that_bear_them() {
    let opened = run(&format!(
        "{CPU} 0 5111 50 1; 0 5111 60 2; 0 5112 55 50; 0 5112 60 55; {} {}",
        task(1, "a", 1, 3),
        task(2, "b", 4, 9)
    ));
    assert_eq!(opened.tasks().unwrap().critical_path.unwrap().length_s, 7e-9);
}

#[test]
fn a_file_opens_up_to_any_cut_and_says_where_it_is() {
    let (file, start) = (USUAL.file(&format!("{CPU} {}", task(1, "a", 1, 3))), USUAL.file("").len());
    for len in start..file.len() {
        let opened = open(&Files::one("prof_file_me_0", &file[..len]));
        assert_eq!(opened.notices()[0], (CutShort, 1));
    }
    let cut = open(&Files::one("prof_file_me_0", &file[..start + 81]));
    assert!(cut.summary.notices[0].text.ends_with(&format!("(prof_file_me_0, byte {}).", start + 80)));
    assert!(refusal(&Files::one("prof_file_me_0", &file[..start - 1])).contains("ends before its first event"));
}

#[test]
fn an_event_without_its_parameters_is_skipped_and_zeros_end_the_file() {
    let opened = run(&format!("{CPU} 1 5113 1; {} 0 0; {}", task(1, "a", 1, 3), task(2, "lost", 4, 5)));
    assert_eq!(
        (tasks(&opened, "CPU0"), opened.notices()),
        (vec!["a 1..3".to_owned()], vec![(DamagedFile, 1), (BadRecord, 1)])
    );
}

#[test]
fn a_kernel_trace_is_refused_and_another_programs_is_only_counted() {
    let kernel = Files::one("trace", Writer { event_block: 0x101, ..USUAL }.file(""));
    assert!(refusal(&kernel).contains("FxT trace of the kernel"));
    let other = run("1 320 5; 2 4100; 3 4100");
    assert_eq!(Vec::from_iter(other.summary.records.clone()), [("0x320".into(), 1), ("0x4100".into(), 2)]);
    assert_eq!((other.summary.duration_s, other.notices()), (None, vec![(CountsOnly, 1)]));
}

#[test]
fn records_have_named_fields_and_the_hosts_processes_are_nowhere() {
    let opened = run(&format!("{CPU} 1 5120 7; 1 511e 4096 2 3 -1; {}", task(1, "gemm", 2, 9)));
    opened.assert_dumps(&[
        "_STARPU_FUT_USER_DEFINED_START@1 tid=7",
        r#"_STARPU_FUT_DATA_COORDINATES@1 handle="0x1000" count=2 words=[3, -1]"#,
        r#"_STARPU_FUT_TASK_NAME@2 job=1 tid=7 name="gemm""#,
    ]);
    assert_eq!(opened.dump_in_pages(2), opened.dump());
    let everything = format!("{:?} {:?}", opened.store.definitions, opened.dump());
    assert!(everything.contains("Linux node7") && !everything.contains(PRIVATE_PROCESS));
}

#[test]
fn event_counts_get_their_names() {
    let text = "\u{feff}# counts\r\n0x320\t1\r\n\r\n0x5120\t4\r\n0x5205  18446744073709551615\r\n0x5205\t1\r\n0x52\r\n0x5121\t4";
    let opened = open(&Files::one("number_events.data", text));
    let records: Vec<_> = opened.summary.records.iter().map(|(name, &count)| (name.as_str(), count)).collect();
    let user_defined = [("_STARPU_FUT_USER_DEFINED_END", 4), ("_STARPU_FUT_USER_DEFINED_START", 4)];
    assert_eq!(
        records,
        [("0x320", 1), user_defined[0], user_defined[1], ("_STARPU_MPI_FUT_ISEND_SUBMIT_END", u64::MAX)]
    );
    assert_eq!(opened.notices(), [(BadRecord, 1), (CountsOnly, 1)]);
    assert_eq!((opened.dump_in_pages(2).len(), opened.dump()[0].as_str()), (5, r#"0x320 code="0x320" count=1"#));
    assert!(refusal(&Files::one("other.data", "0x10 4\n0x11 5\n")).contains("no format"));
}
