use tracedrop_model::NoticeKind::*;
use tracedrop_model::{
    Attribute, AttributeValue, Category, Collective, CollectiveKind, IoKind, IoOperation, Marker, Transfer,
};
use tracedrop_store::SeriesKind;

use crate::files::{Files, open_ended_zlib};
use crate::opened::{open, refusal};

const DEFINITIONS: &str = r#"DV1.c.5"salmon"|DTR3e8|DP1NM"a"|DP2NM"b"|DFG1NM"Application"|DF1G1NM"main"|DF2G1NM"work""#;

/// `|` stands for the end of a line.
fn lines(text: &str) -> String {
    text.replace('|', "\n") + "\n"
}

/// One stream for both processes, with more definitions than the usual ones.
fn trace(definitions: &str, events: &str) -> Files {
    Files::one("t.otf", "1:1,2\n")
        .with("t.0.def", lines(&format!("{DEFINITIONS}|{definitions}")))
        .with("t.1.events", lines(events))
}

fn two_streams(first: &str, second: &str) -> Files {
    trace("", first).with("t.otf", "1:1\n10:2\n").with("t.10.events", lines(second))
}

#[test]
fn interleaved_processes_keep_their_own_stacks() {
    let opened = open(&trace("", "a|*1|E1|*2|E2|14|*1|E2|1e|*2|L|*1|L2|28|*1|L0"));
    assert_eq!(opened.calls("a"), ["work 20..30", "main 10..40"]);
    assert_eq!(opened.calls("b"), ["work 10..30"]);
    assert_eq!((opened.summary.duration_s, opened.notices()), (Some(0.03), vec![]));
}

#[test]
fn spellings_and_line_ends_change_nothing() {
    let spelt = |enter: &str, leave: &str, end: &str| {
        let call = |index: u64| {
            // The times grow from one digit to fifteen.
            let (time, function, process) = (1u64 << index, 1 + index % 2, 1 + index / 7 % 2);
            format!("{time:x}{end}*{process}{end}{enter}{function}{end}{:x}{end}{leave}{end}", time + index)
        };
        trace("", &(0..60).map(call).collect::<String>())
    };
    let short = open(&spelt("E", "L", "|"));
    assert_eq!(short.calls("a")[31], format!("work {}..{}", 1u64 << 59, (1u64 << 59) + 59));
    for other in [spelt("ENTER ", "LEAVE 0", "|"), spelt("E", "L1", "\r|"), spelt("\tE ", "L ", "||")] {
        let other = open(&other);
        assert_eq!((other.calls("a"), other.calls("b")), (short.calls("a"), short.calls("b")));
        assert_eq!((other.figures(), other.notices()), (short.figures(), vec![]));
    }
}

#[test]
fn compressed_files_read_as_plain_ones_which_win() {
    let plain = trace("", "a|*1|E1|14|L");
    let compress =
        |files: Files, path: &str| files.with(&format!("{path}.z"), open_ended_zlib(&plain.0[path])).without(path);
    let compressed = compress(compress(plain.clone(), "t.0.def"), "t.1.events");
    assert_eq!((open(&compressed).figures(), open(&compressed).notices()), (open(&plain).figures(), vec![]));
    assert_eq!(open(&compressed.with("t.1.events", lines("1|*1|E2|2|L"))).calls("a"), ["work 1..2"]);
}

#[test]
fn unbalanced_calls_are_repaired_and_counted() {
    let opened = open(&trace("", "5|*1|L1|a|E1|14|E2|f|L1|1e|N"));
    assert_eq!(opened.calls("a"), ["work 20..20", "main 10..30"]);
    assert_eq!(opened.notices(), [(TimeWentBack, 1), (UnclosedCall, 1), (LeaveWithoutEnter, 1)]);
}

#[test]
fn a_last_line_without_its_end_is_never_parsed() {
    let opened = open(&trace("", "").with("t.1.events", "a\n*1\nE1\n14\nL\nE2"));
    assert_eq!(opened.calls("a"), ["main 10..20"]);
    assert_eq!((opened.notices(), opened.summary.records["UnknownRecord"]), (vec![(CutShort, 1)], 1));
    assert!(opened.summary.notices[0].text.contains("t.1.events, line 6"));
}

#[test]
fn unknown_and_malformed_records_are_skipped_and_placed() {
    let opened = open(&trace("", &format!("{}QQ7|S2L4|E|E2|L", "a|*1|E1|a|*1|L|".repeat(20))));
    assert_eq!(opened.notices(), [(BadRecord, 2), (UnknownRecord, 1)]);
    assert!(opened.summary.notices[0].text.contains("line 122"));
    assert_eq!(opened.calls("a").len(), 21);
    opened.assert_dumps(&[r#"UnknownRecord@10 process=1 text="QQ7""#]);
}

#[test]
fn a_streams_own_definitions_come_first_and_serve_other_streams() {
    let files = two_streams("1|*1|E2|L|E3|L", "1|*2|E2|L|E3|L").with("t.1.def", lines(r#"DF2G1NM"own"|DF3G1NM"lent""#));
    assert_eq!(open(&files).calls("a"), ["own 1..1", "lent 1..1"]);
    assert_eq!(open(&files).calls("b"), ["work 1..1", "lent 1..1"]);
}

#[test]
fn undefined_functions_go_by_number_and_merge_over_streams() {
    let opened = open(&two_streams("1|*1|E20|2|L|E21|3|L", "1|*2|E21|5|L|E20|6|L"));
    assert_eq!(opened.calls("b"), ["function 33 1..5", "function 32 5..6"]);
    assert_eq!(opened.summary.regions["function 33"].exclusive_s, 0.005);
    assert_eq!(opened.notices(), [(Undefined, 4)]);
}

#[test]
fn functions_whose_ids_differ_only_in_high_bits_stay_apart() {
    let opened = open(&trace(r#"DF100001G1NM"far""#, &"1|*1|E1|L|E100001|L|".repeat(20)));
    assert_eq!(opened.calls("a"), ["main 1..1", "far 1..1"].repeat(20));
}

#[test]
fn the_group_gives_the_category_and_the_tracer_yields_a_shared_name() {
    let definitions = r#"DFG2NM"VT_API"|DFG3NM"LIBC-I/O"|DF3G2NM"rewind"|DF4G3NM"rewind"|DF5G1NM"read"|DF6G2NM"flush""#;
    let opened = open(&trace(definitions, "1|*1|E4|2|L|E5|3|L|E6|4|L"));
    let categories = ["rewind", "read", "flush"].map(|name| opened.summary.regions[name].category);
    assert_eq!(categories, [Category::Posix, Category::Compute, Category::Tracer]);
}

#[test]
fn threads_follow_their_process_and_equal_names_are_told_apart() {
    let definitions = r#"DP3NM"thread"PT2|DP4NM"thread"PT1|DP5|DPG9M1,2,NM"node7""#;
    let opened = open(&trace(definitions, "1|*1|N"));
    assert_eq!(opened.lane_names(), ["a", "thread #4", "b", "thread #3", "process 5"]);
    assert_eq!(opened.store.definitions.lanes[opened.lane("thread #3")].path, ["node7", "b"]);
}

#[test]
fn messages_pair_by_channel_whatever_the_clocks_say() {
    let opened = open(&two_streams("a|*1|S2L10T1C0|S2L20T2C0|S2L40T3C0", "5|*2|R1L20T2C0|f|R1L10T1C0"));
    assert_eq!((opened.matched_messages(), opened.summary.messages.as_ref().unwrap().sent_bytes), (2, 0x70));
    assert_eq!(opened.notices(), [(UnmatchedSend, 1), (ReceiveBeforeSend, 1)]);
}

#[test]
fn collectives_and_transfers_last_from_begin_to_end() {
    let events = "a|*1|COPB1H7C0RT2S8R10|T0P2C0T5L40|14|COPE7|M0C0T5|COP1C0RT0S0R0D3|COPE9";
    let opened = open(&trace(r#"DCO1NM"MPI_Bcast"Y2"#, events));
    let [begun, whole] = opened.rows::<Collective>("a", SeriesKind::Collectives)[..] else { panic!("two collectives") };
    assert_eq!((begun.span.ticks(), begun.kind, begun.root), (10, CollectiveKind::OneToAll, Some(opened.lane("b"))));
    assert_eq!((begun.sent_bytes, begun.received_bytes, whole.span.ticks(), whole.root), (8, 16, 3, None));
    let put = opened.rows::<Transfer>("a", SeriesKind::Transfers)[0];
    assert_eq!((put.span.ticks(), put.bytes, put.target), (10, 64, Some(opened.lane("b"))));
    assert_eq!(opened.notices(), [(UnpairedOperation, 1)]);
}

#[test]
fn a_failed_read_moves_no_bytes_and_a_seek_gives_an_offset() {
    let events = "a|*1|F1H1OP22BffffffffD1|b|F1H1OP4B80D0|FA5|14|FF1MI5H1OP3B100|FB6|1e|FE1H6OP2B10";
    let opened = open(&trace(r#"DFL1NM"out"G0"#, events));
    let operations = opened.rows::<IoOperation>("a", SeriesKind::Io);
    let seen: Vec<_> = operations.iter().map(|io| (io.kind, io.bytes, io.offset, io.span.ticks())).collect();
    use IoKind::*;
    assert_eq!(seen, [(Read, 0, None, 1), (Seek, 0, Some(128), 0), (Write, 256, None, 9), (Read, 16, None, 10)]);
}

#[test]
fn a_seek_to_zero_means_nothing_from_vampirtrace() {
    let seek = |creator: &str| {
        let opened = open(&trace(&format!(r#"DCR"{creator}"|DFL1NM"out"G0"#), "a|*1|F1H1OP4B0D0"));
        (opened.rows::<IoOperation>("a", SeriesKind::Io)[0].offset, opened.notices())
    };
    assert_eq!(seek("VampirTrace 5.14.4"), (None, vec![(BlindSeek, 1)]));
    assert_eq!(seek("another tracer"), (Some(0), vec![]));
}

#[test]
fn counters_are_read_in_their_type() {
    let definitions = r#"DCNT1G0NM"signed"P21U""|DCNT2G0NM"single"P101U""|DCNT3G0NM"double"P121U"""#;
    let opened = open(&trace(definitions, "1|*1|CNT1Vfffffffffffffffe|CNT2V3fc00000|CNT3Vc002000000000000"));
    assert_eq!(["signed", "single", "double"].map(|counter| opened.samples("a", counter)), [[-2.0], [1.5], [-2.25]]);
    opened.assert_dumps(&[r#"Counter@1 process=1 counter="double"<3> value=-2.25"#]);
}

#[test]
fn key_values_belong_to_the_next_record_only() {
    let opened = open(&trace(r#"DK7Y5NM"step"T"""#, "1|*1|E1|K7Y5Vfffffffd|K8YbV0a0bL3|K8YbV0cL1|E2|L|L"));
    opened.assert_dumps(&[
        r#"Enter@1 process=1 function="work"<2> scl=0 key_values={step=-3 key 8="0a0b0c"}"#,
        "Leave@1 process=1 function=0 scl=0",
    ]);
    let attributes = opened.rows::<Attribute>("a", SeriesKind::Attributes);
    assert_eq!(
        (attributes.len(), attributes[0].call_depth, attributes[0].value),
        (2, Some(1), AttributeValue::Signed(-3))
    );
}

#[test]
fn snapshots_among_the_events_are_counted_but_are_no_events() {
    let opened = open(&trace("", "a|*1|E1|14|L|64|TE2Oa|TS2OaG0T1L8"));
    assert_eq!((opened.calls("a").len(), opened.summary.duration_s), (1, Some(0.01)));
    assert_eq!((opened.summary.records["EnterSnapshot"], opened.summary.messages.is_none()), (1, true));
}

#[test]
fn statistics_give_the_profile_only_without_events() {
    let with_events = trace("", "0|*1|E1|1|L").with("t.1.stats", lines("a|*1|SF1N1E1I1|14|SF1N3E64Ic8|*2|SF1N1E64I64"));
    assert_eq!(open(&with_events).summary.regions["main"].calls, 1);
    let opened = open(&with_events.without("t.1.events"));
    let main = &opened.summary.regions["main"];
    assert_eq!((main.calls, main.exclusive_s, main.inclusive_s), (4, 0.2, Some(0.3)));
    assert_eq!(opened.notices(), [(TotalsOnly, 1)]);
}

#[test]
fn a_marker_for_a_group_stands_on_its_first_member() {
    let markers = lines(r#"MS1TfP9V"late"|MD1NM"wait"Y2"#);
    let opened = open(&trace(r#"DPG9M2,1,NM"MPI pair""#, "1|*1|N").with("t.0.marker", markers));
    let (marker, texts) = (opened.rows::<Marker>("b", SeriesKind::Markers)[0], &opened.store.definitions.texts);
    assert_eq!(
        (marker.time.0, texts[marker.name].as_str(), texts[marker.text.unwrap()].as_str()),
        (15, "wait", "late")
    );
}

#[test]
fn what_is_missing_of_a_stream_is_said() {
    let whole = two_streams("1|*1|E1|L", "1|*2|E1|L");
    assert_eq!(open(&whole.clone().without("t.10.events")).notices(), [(MissingFile, 1)]);
    assert_eq!(open(&whole.clone().with("t.10.events", "")).notices(), [(CutShort, 1)]);
    assert_eq!(open(&whole.clone().with("t.otf", "1:1\n")).notices(), [(CutShort, 1)]);
    assert!(refusal(&whole.without("t.1.events").without("t.10.events")).contains("t.1.events is missing"));
}

#[test]
fn the_dump_has_every_record_kind_and_resumes_anywhere() {
    let opened = open(&Files::fixture("otf-every-record"));
    let dump = opened.dump();
    assert_eq!((opened.summary.records.len(), dump.len() as u64), (59, opened.summary.records.values().sum::<u64>()));
    assert_eq!(opened.dump_in_pages(7), dump);
    opened.assert_dumps(&[
        r#"DefVersion version="1.12.5" text="salmon""#,
        r#"DefProcGroup id=1000000000 members=[1, 2, 3] name="MPI_COMM_WORLD""#,
        r#"EndFileOperation@75593 process=1 file="out.dat"<2> match=4294967297 handle=80 op=0 bytes=0 scl=0"#,
        r#"OpenFileSnapshot@473766 process=1 file="/scratch/in put.dat"<1> since=473758 handle=5 scl=0"#,
        "FunctionGroupSummary@473766 process=1 group=2 calls=6 exclusive=70 inclusive=90",
        r#"Marker@473766 marker="late sender"<1> time=473766 process=1 text="something worth a look""#,
    ]);
}
