use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tracedrop_model::{Attribute, AttributeValue, Category, Marker, MessageEnd, NoticeKind};
use tracedrop_store::SeriesKind;

use crate::files::{Files, gzip};
use crate::opened::{Opened, open, refusal, traces};

/// Events are written with single quotes, and stand apart by `|`.
fn json(events: &str) -> String {
    format!("[{}]", events.split('|').map(|event| format!("{{{}}}", event.trim())).collect::<Vec<_>>().join(",\n"))
        .replace('\'', "\"")
}

fn opened(events: &str) -> Opened {
    open(&Files::one("t.json", json(events)))
}

const TRAINING_STEP: &str = "
    'ph': 'X', 'cat': 'cuda_runtime', 'name': 'launch', 'pid': 7, 'tid': 7, 'ts': 12.5, 'dur': 2, 'args': {'n': [1, {'a': '}'}]}
  | 'ph': 'X', 'cat': 'cpu_op', 'name': 'aten::mm', 'pid': 7, 'tid': 7, 'ts': 10, 'dur': 10
  | 'ph': 'f', 'cat': 'ac2g', 'id': 1, 'pid': 0, 'tid': 'stream 3', 'ts': 30, 'bp': 'e'
  | 'ph': 'X', 'cat': 'kernel', 'name': 'gemm', 'pid': 0, 'tid': 'stream 3', 'ts': 30, 'dur': 5
  | 'ph': 's', 'cat': 'ac2g', 'id': 1, 'pid': 7, 'tid': 7, 'ts': 12.5
  | 'ph': 'f', 'cat': 'ac2g', 'id': 2, 'pid': 0, 'tid': 'stream 3', 'ts': 31
  | 'ph': 'C', 'name': 'memory', 'pid': 7, 'ts': 20, 'args': {'used': 2.5, 'unit': 'GiB'}
  | 'ph': 'C', 'name': 'memory', 'pid': 7, 'ts': 11, 'args': {'used': 1}
  | 'ph': 'i', 'name': 'step', 'pid': 7, 'tid': 7, 'ts': 40, 's': 'g'
  | 'ph': 'M', 'name': 'process_name', 'pid': 7, 'ts': 0, 'args': {'name': 'python'}
  | 'ph': 'M', 'name': 'process_name', 'pid': 0, 'args': {'name': 'python'}
  | 'ph': 'M', 'name': 'process_labels', 'pid': 0, 'args': {'labels': 'GPU 0'}";

pub fn training_step() -> Files {
    Files::one(
        "step.json",
        format!(r#"{{"devices": [{{"name": "a \"]"}}], "traceEvents": {}, "x": [1]}}"#, json(TRAINING_STEP)),
    )
}

#[test]
fn unsorted_events_become_calls_arrows_counters_and_markers() {
    let opened = open(&training_step());
    assert_eq!(opened.lane_names(), ["python", "python GPU 0"]);
    assert_eq!(opened.calls("python"), ["launch 12500..14500", "aten::mm 10000..20000"]);
    let categories = ["aten::mm", "launch", "gemm"].map(|name| opened.summary.regions[name].category);
    assert_eq!(categories, [Category::Compute, Category::Runtime, Category::Gpu]);
    let times = |lane, kind| opened.rows::<MessageEnd>(lane, kind).iter().map(|end| end.time.0).collect::<Vec<_>>();
    assert_eq!([times("python", SeriesKind::Sends), times("python GPU 0", SeriesKind::Receives)], [[12500], [30000]]);
    assert!(opened.summary.messages.is_none());
    assert_eq!(opened.samples("python", "memory used"), [1.0, 2.5]);
    assert_eq!(opened.rows::<Marker>("python", SeriesKind::Markers).len(), 1);
    assert_eq!((opened.summary.duration_s, opened.notices()), (Some(30e-6), vec![]));
    assert_eq!(opened.summary.records.values().sum::<u64>(), 12);
}

#[test]
fn the_way_a_file_is_laid_out_changes_nothing() {
    let (array, figures) = (json(TRAINING_STEP), open(&training_step()).figures());
    let unterminated = array.trim_end_matches(']');
    for text in [
        array.replace('\n', "").replace(": ", ":").replace(", ", ","),
        format!("\u{feff}\r\n{}\r\n\r\n", array.replace('\n', " \r\n").replace("\":", "\"\r\n\t:").replace('{', "{ ")),
        unterminated.to_owned(),
        format!("{unterminated},\n"),
        array.replacen('[', "[{},", 1),
        format!(r#"{{"notes": "{}", "traceEvents": {array}}}"#, "[long] ".repeat(100_000)),
    ] {
        for content in [gzip(text.as_bytes()), text.into()] {
            let opened = open(&Files::one("download", content));
            assert_eq!((opened.figures(), opened.notices()), (figures.clone(), vec![]));
        }
    }
}

#[test]
fn times_are_exact_in_any_spelling() {
    let opened = opened(
        "'ph':'X','name':'a','ts':1712195495519689.047,'dur':0.001 | 'ph':'X','name':'b','ts':'1712195495519690','dur':'2'
       | 'ph':'X','name':'c','ts':-1.5,'dur':1e3,'pid':'0' | 'ph':'X','name':'d','ts':2000.25",
    );
    let far = ["a 1712195495519689047..1712195495519689048", "b 1712195495519690000..1712195495519692000"];
    assert_eq!(opened.calls("process 0"), ["c -1500..998500", "d 2000250..2000250", far[0], far[1]]);
}

#[test]
fn calls_that_partly_overlap_are_all_kept() {
    let opened = opened("'ph':'X','name':'a','ts':0,'dur':4 | 'ph':'X','name':'b','ts':2,'dur':4");
    assert_eq!(opened.calls("process 0"), ["a 0..4000", "b 2000..6000"]);
    assert_eq!((opened.summary.locations, opened.notices()), (1, vec![]));
}

#[test]
fn an_end_closes_the_latest_begin_in_time() {
    let edges =
        "'ph':'E','ts':3,'name':'other' | 'ph':'B','name':'a','ts':1 | 'ph':'B','name':'b','ts':2 | 'ph':'E','ts':0
               | 'ph':'i','name':'last','ts':9";
    let repairs = [(NoticeKind::UnclosedCall, 1), (NoticeKind::LeaveWithoutEnter, 1)];
    let alone = opened(edges);
    assert_eq!(alone.calls("process 0"), ["b 2000..3000", "a 1000..9000"]);
    let mixed = opened(&format!("{edges} | 'ph':'X','name':'x','ts':2,'dur':2"));
    assert_eq!(mixed.calls("process 0"), ["b 2000..3000", "x 2000..4000", "a 1000..9000"]);
    assert_eq!([alone.notices(), mixed.notices()], [repairs, repairs]);
}

#[test]
fn arguments_describe_their_own_call() {
    for end in ["", "| 'ph':'X','name':'later','ts':5"] {
        let opened = opened(&format!(
            "'ph':'B','name':'a','ts':0,'args':{{'n':'12'}} | 'ph':'B','name':'b','ts':0 | 'ph':'E','ts':1,'args':{{'x':-0.5}}
           | 'ph':'E','ts':2 {end}"
        ));
        let attributes = opened.rows::<Attribute>("process 0", SeriesKind::Attributes);
        let found: Vec<_> = attributes.iter().map(|own| (own.call_depth, own.value)).collect();
        assert_eq!(found, [(Some(0), AttributeValue::Signed(12)), (Some(1), AttributeValue::Float(-0.5))]);
    }
}

#[test]
fn asynchronous_spans_have_a_layer_outside_the_profile() {
    let opened =
        opened("'ph':'b','name':'Source','id':0,'ts':1 | 'ph':'e','id':0,'ts':2 | 'ph':'X','name':'a','ts':0,'dur':3");
    assert_eq!(opened.calls("process 0"), ["a 0..3000", "Source 1000..2000"]);
    assert!(opened.summary.regions.keys().eq(["a"]));
}

#[test]
fn a_flow_has_an_arrow_for_each_step_and_counts_as_messages_if_it_carries_bytes() {
    let opened = opened(
        "'ph':'f','id':1,'ts':3,'tid':3 | 'ph':'s','id':1,'ts':1,'tid':1 | 'ph':'t','id':1,'ts':2,'tid':2
       | 'ph':'f','id':2,'ts':4,'tid':1 | 'ph':'s','id':2,'ts':5,'tid':3,'args':{'bytes':64}",
    );
    let messages = opened.summary.messages.as_ref().unwrap();
    assert_eq!((messages.sent, messages.matched, messages.sent_bytes), (3, 3, 64));
    assert_eq!(opened.rows::<MessageEnd>("thread 2", SeriesKind::Sends)[0].time.0, 2000);
}

#[test]
fn names_are_unescaped_and_need_not_be_unicode() {
    let text = json(
        r"'ph':'X','name':'gr\u00f6\u00dfe \'a\'','ts':0 | 'ph':'X','name':'C:\path','ts':1 | 'ph':'X','name':'?','ts':2",
    );
    let bytes: Vec<u8> = text.bytes().map(|byte| if byte == b'?' { 0xe9 } else { byte }).collect();
    let opened = open(&Files::one("t.json", bytes));
    assert_eq!(opened.calls("process 0"), ["größe \"a\" 0..0", r"C:\path 1000..1000", "\u{fffd} 2000..2000"]);
}

#[test]
fn a_malformed_event_costs_only_itself() {
    let good = |name| format!("'ph':'X','name':'{name}','ts':1,'args':{{'a':{{'b':[1]}}}}");
    for bad in [
        "'ph':'X','name':'odd ' quote','ts':1",
        "'ph':'X','args':{'a':'odd ' quote'},'ts':1",
        "'ph':'X','ts':'soon'",
        "'ph':'B'",
    ] {
        let opened = opened(&format!("{} | {bad} | {}", good("a"), good("b")));
        assert_eq!((opened.summary.regions.len(), opened.notices()), (2, vec![(NoticeKind::BadRecord, 1)]), "{bad}");
    }
}

#[test]
fn a_file_that_stops_anywhere_keeps_its_whole_events() {
    let files = training_step();
    let text = String::from_utf8(files.0["step.json"].clone()).unwrap();
    let counts = (text.find("[{\"ph").unwrap() + 1..text.rfind("], ").unwrap()).map(|len| {
        let opened = open(&Files::one("step.json", &text[..len]));
        assert_eq!(opened.notices()[0], (NoticeKind::CutShort, 1), "{len}");
        opened.summary.records.values().sum::<u64>()
    });
    let counts: Vec<u64> = counts.collect();
    assert!(counts.is_sorted() && (counts[0], counts[counts.len() - 1]) == (0, 11), "{counts:?}");
}

#[test]
fn events_cross_the_slices_of_a_long_line() {
    let long = "x".repeat(600_000);
    let events = (0..20_000)
        .map(|time| format!("'ph':'X','name':'{}','ts':{time},'dur':1", if time == 9 { &long } else { "a" }));
    let opened = open(&Files::one("t.json", json(&events.collect::<Vec<_>>().join("|")).replace('\n', "")));
    assert_eq!((opened.summary.regions["a"].calls, opened.summary.regions[&long].calls), (19_999, 1));
    assert_eq!(opened.dump_in_pages(3000), opened.dump());
}

#[test]
fn files_that_differ_only_in_numbers_are_the_ranks_of_one_run() {
    let rank = |rank: u32| {
        format!(
            r#"{{"distributedInfo": {{"backend": "nccl", "rank": {rank}}}, "traceEvents": {}}}"#,
            json(TRAINING_STEP)
        )
    };
    let run = Files::one("a_12.1.pt.trace.json", rank(10)).with("b_7.2.pt.trace.json.gz", gzip(rank(2).as_bytes()));
    let opened = open(&run);
    let gpus = ["rank 2 · python GPU 0", "rank 10 · python GPU 0"];
    assert_eq!(opened.lane_names(), ["rank 2 · python", gpus[0], "rank 10 · python", gpus[1]]);
    assert_eq!(opened.summary.regions["gemm"].calls, 2);

    let one = json("'ph':'X','name':'a','ts':0");
    let numbered = Files::one("t0.json", &one).with("t1.json", &one).with("t1.json.gz", gzip(one.as_bytes()));
    assert_eq!(open(&numbered).lane_names(), ["t0", "t1"]);
    assert_eq!(traces(&numbered.with("other.json", &one).with("config.json", "{}")), ["other.json", "t0.json"]);
}

#[test]
fn other_json_is_no_trace() {
    for text in [r#"[{"a": 1}]"#, r#"{"inner": {"traceEvents": []}}"#, &format!(r#"{{"a": "{}"}}"#, "b".repeat(40_000))]
    {
        assert!(refusal(&Files::one("t.json", text)).contains("is in no format"));
    }
}

#[test]
fn records_show_every_field() {
    opened("'ph':'X','name':'a','ts':1.5,'tts':7,'args':{'k':[1, 2],'o':{'n':-1}}")
        .assert_dumps(&[r#"X@1500 ph="X" name="a" ts=1.5 tts=7 args={k="[1, 2]" o={n=-1}}"#]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_order_of_whole_calls_changes_nothing(
        calls in prop::collection::btree_set((0..40u32, 0..20u32), 1..30).prop_map(Vec::from_iter).prop_shuffle(),
    ) {
        let figures = |calls: &[(u32, u32)]| {
            let events: Vec<_> = calls.iter().map(|(ts, dur)| format!("'ph':'X','name':'f{dur}','ts':{ts},'dur':{dur}")).collect();
            opened(&events.join("|")).calls("process 0")
        };
        let mut sorted = calls.clone();
        sorted.sort();
        prop_assert_eq!(figures(&calls).len(), calls.len());
        prop_assert_eq!(figures(&calls), figures(&sorted));
    }
}
