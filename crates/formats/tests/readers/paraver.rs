use tracedrop_model::{Collective, CollectiveKind, MessageEnd, NoticeKind, Time};
use tracedrop_store::SeriesKind;

use crate::files::{Files, gzip};
use crate::opened::{open, refusal};

const NAMES: &str = "STATES|1 Running|3 Waiting a message|EVENT_TYPE|9 50000001 Point-to-point|9 50000002 Collective|\
    VALUES|0 Outside|1 MPI_Send|7 MPI_Bcast|EVENT_TYPE|0 60000019 User function|VALUES|1 solve|\
    EVENT_TYPE|7 42000050 Instructions|EVENT_TYPE|0 9 Colour|VALUES|1 red|2 green";
const RECORDS: &str = "c:1:1:2:1:2|1:1:1:1:1:0:40:1|1:2:1:2:1:0:30:3|2:1:1:1:1:0:60000019:1:9:1|2:1:1:1:1:5:60000019:1|\
    2:1:1:1:1:10:50000001:1:42000050:700|3:1:1:1:1:10:12:2:1:2:1:0:30:64:5|2:1:1:1:1:15:50000001:0:9:2|\
    2:1:1:1:1:20:60000019:0|2:1:1:1:1:25:50000002:7:50100001:8:50100003:1:50100004:1|2:1:1:1:1:35:50000002:0";

pub fn trace(records: &str) -> Files {
    let prv = format!("#Paraver (01/02/26 at 10:00):40_ns:1(2):1:2(1:1,1:1),1|{records}|");
    Files::one("run.prv", prv.replace('|', "\n")).with("run.pcf", NAMES.replace('|', "\n"))
}

pub fn two_ranks() -> Files {
    trace(RECORDS)
}

#[test]
fn each_type_is_a_stack_and_those_that_nest_are_also_one_tree() {
    let opened = open(&two_ranks());
    let mut calls = opened.calls("rank 0");
    calls.sort();
    let twice = ["MPI_Bcast 25..35", "MPI_Send 10..15", "solve 0..40", "solve 5..20"].map(|call| [call; 2]).concat();
    let mut expected = [twice, vec!["Running 0..40", "red 0..15", "green 15..40"]].concat();
    expected.sort();
    assert_eq!(calls, expected);
    assert_eq!(opened.summary.regions.keys().collect::<Vec<_>>(), ["Running", "Waiting a message"]);
    assert_eq!(opened.samples("rank 0", "Instructions"), [700.0]);
    assert_eq!(opened.notices(), []);
}

#[test]
fn messages_and_collectives_keep_their_fields() {
    let opened = open(&two_ranks());
    let [receive] = opened.rows::<MessageEnd>("rank 1", SeriesKind::Receives)[..] else { panic!("one receive") };
    assert_eq!((receive.posted, receive.time, receive.bytes, receive.channel.tag), (Time(0), Time(30), 64, 5));
    let [part] = opened.rows::<Collective>("rank 0", SeriesKind::Collectives)[..] else { panic!("one collective") };
    assert_eq!((part.kind, part.sent_bytes, part.root), (CollectiveKind::OneToAll, 8, Some(opened.lane("rank 0"))));
    opened
        .assert_dumps(&[r#"state@0 cpu=2 application=1 task=2 thread=1 begin=0 end=30 state="Waiting a message"<3>"#]);
    assert_eq!(opened.dump_in_pages(2), opened.dump());
}

#[test]
fn without_states_the_most_telling_layer_is_the_default() {
    let opened = open(&trace("2:1:1:1:1:0:9:1|2:1:1:1:1:10:9:2:50000001:1|2:1:1:1:1:40:9:0"));
    assert_eq!(opened.summary.regions.keys().collect::<Vec<_>>(), ["green", "red"]);
}

#[test]
fn without_its_pcf_a_trace_has_numbers_and_says_so() {
    let opened = open(&two_ranks().without("run.pcf"));
    assert_eq!(opened.notices(), [(NoticeKind::MissingNames, 1)]);
    assert!(
        ["Running 0..40", "60000019:1 5..20"].iter().all(|call| opened.calls("rank 0").iter().any(|own| own == call))
    );
    assert!(refusal(&two_ranks().only("run.pcf")).contains("run.prv is missing"));
}

#[test]
fn a_row_file_names_the_lanes() {
    let opened = open(&two_ranks().with("run.row", "LEVEL THREAD SIZE 2\nmaster\nTHREAD 1.2.1\n"));
    assert_eq!(opened.lane_names(), ["master", "rank 1"]);
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let (clean, text) = (open(&two_ranks()), String::from_utf8(two_ranks().0["run.prv"].clone()).unwrap());
    for saved in [format!("\u{feff}{}", text.replace('\n', " \r\n\r\n")).into_bytes(), text.trim_end().into()] {
        let opened = open(&two_ranks().without("run.prv").with("RUN.PRV.gz", gzip(&saved)));
        assert_eq!(
            (opened.figures(), opened.calls("rank 0"), opened.notices()),
            (clean.figures(), clean.calls("rank 0"), vec![])
        );
    }
}

#[test]
fn odd_records_are_noticed_and_the_rest_is_read() {
    let opened =
        open(&trace("1:1:1:1:1:9:5:1|2:1:1:1:1:3:9|2:1:1:1:1:4:42000050:18446744073709551615|1:1:1:1:1:10:40:1"));
    assert_eq!(opened.notices(), [(NoticeKind::BadRecord, 1), (NoticeKind::EndsBeforeStart, 1)]);
    assert_eq!(opened.calls("rank 0"), ["Running 10..40"]);
    let cut = trace("1:1:1:1:1:0:20:1|1:1:1:1:1:20:40:1").changed("run.prv", |bytes| bytes.truncate(bytes.len() - 4));
    assert!(open(&cut).notices().contains(&(NoticeKind::CutShort, 1)));
}
