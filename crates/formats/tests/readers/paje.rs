use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tracedrop_model::{Attribute, AttributeValue, Category, Colouring, Marker, MessageEnd, NoticeKind::*};
use tracedrop_store::SeriesKind;

use crate::files::{Files, gzip};
use crate::opened::{Opened, open, refusal, traces};

/// Each layout's id is its name, or for a second layout a variant of it.
const LAYOUTS: [&str; 16] = [
    "DefineContainerType kind Alias Type Name",
    "DefineStateType states Alias Type Name",
    "DefineVariableType variable Alias Type Name",
    "DefineLinkType links Alias Type Name",
    "DefineEntityValue value Alias Type Name Color",
    "CreateContainer create Time Alias Type Container Name",
    "DestroyContainer destroy Time Name Type",
    "SetState set Time Container Type Value",
    "SetState set+ Time Container Type Value JobId Shape",
    "PushState push Time Container Type Value",
    "PopState pop Time Container Type",
    "SetVariable = Time Container Type Value",
    "AddVariable + Time Container Type Value",
    "StartLink from Time Container Type Value StartContainer Key",
    "EndLink to Time Container Type Value EndContainer Key",
    "NewEvent mark Time Container Type Value",
];

fn text(body: &str) -> String {
    let declare = |layout: &&str| {
        let words: Vec<_> = layout.split(' ').collect();
        let fields: String = words[2..].iter().map(|field| format!("% {field} string\n")).collect();
        format!("%EventDef Paje{} {}\n{fields}%EndEventDef\n", words[0], words[1])
    };
    let header: String = LAYOUTS.iter().map(declare).collect();
    format!("{header}kind T 0 Thread\nstates S T State\nvariable V T Load\nlinks L 0 Link\n{body}")
}

pub fn run(body: &str) -> Opened {
    open(&Files::one("run.trace", text(&format!("create 0 a T 0 A\ncreate 0 b T 0 B\ncreate 0 c T 0 C\n{body}"))))
}

#[test]
fn the_way_a_file_was_saved_does_not_matter() {
    let clean = String::from_utf8(Files::fixture("paje-syntax").0["syntax.paje"].clone()).unwrap().replace('\r', "");
    let figures = open(&Files::one("a.paje", &clean)).figures();
    for saved in [
        clean.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        clean.trim_end().into(),
        clean.replace('\n', " \n\n").into_bytes(),
        format!("{}{clean}", "# a long preamble\n".repeat(30_000)).into_bytes(),
        gzip(clean.as_bytes()),
    ] {
        let opened = open(&Files::one("a.paje", saved));
        assert_eq!((opened.figures(), opened.notices()), (figures.clone(), vec![(UnmatchedSend, 1)]));
    }
}

#[test]
fn it_is_known_by_its_content() {
    assert_eq!(traces(&Files::one("out", text("")).with("notes.trace", "# EventDef\nhello\n")), ["out"]);
    assert!(refusal(&Files::one("out", text("").replace('\n', "\r"))).contains("carriage return"));
}

#[test]
fn a_state_set_twice_at_once_is_one_state_with_the_fields_of_both() {
    let opened = run("set 1e-9 a S work\nset+ 1e-9 a S work 12 \"64 x 64\"\nset 3e-9 a S work\nset 4e-9 a S rest\n");
    assert_eq!(opened.calls("A"), ["work 1..3", "work 3..4", "rest 4..4"]);
    let texts = &opened.store.definitions.texts;
    let attributes = opened.rows::<Attribute>("A", SeriesKind::Attributes);
    let values: Vec<_> = attributes.iter().map(|own| (own.time.0, texts[own.key].as_str(), own.value)).collect();
    let shape = AttributeValue::Text(texts.find("64 x 64").unwrap());
    assert_eq!(values, [(1, "JobId", AttributeValue::Unsigned(12)), (1, "Shape", shape)]);
}

#[test]
fn open_states_end_with_their_container_or_else_with_the_file() {
    let opened = run("create 0 d T a D\ndestroy 5e-9 a T\npush 1e-9 d S x\npush 2e-9 b S x\npush 1e-9 c S x\n\
        destroy 2e-9 c T\ncreate 3e-9 c T 0 C\npush 4e-9 c S y\nset 9e-9 0 S last\n");
    assert_eq!([opened.calls("D"), opened.calls("B")], [["x 1..5"], ["x 2..9"]]);
    assert_eq!(opened.calls("C"), ["x 1..2", "y 4..9"]);
    assert_eq!(opened.notices(), []);
}

#[test]
fn a_container_that_is_created_late_takes_its_name_and_place() {
    let far_apart = "set 1 late S x\n".repeat(700_000);
    let opened = run(&format!("{far_apart}create 2 late T a \"Late one\"\nset 2 never S x\n"));
    assert_eq!(opened.store.definitions.lanes[opened.lane("Late one")].path, ["A"]);
    assert_eq!((opened.lane_names(), opened.notices()), (vec!["Late one", "never"], vec![(Undefined, 1)]));
}

#[test]
fn containers_of_one_name_are_told_apart() {
    assert_eq!(run("set 0 a S x\ncreate 0 a2 T 0 A\nset 0 a2 S x\n").lane_names(), ["A #a", "A #a2"]);
}

#[test]
fn variables_follow_time_and_not_the_file() {
    assert_eq!(run("+ 3 a V 1\n= 2 a V 10\n+ 1 a V 4\n+ 3 a V -0.5\n").samples("A", "Load"), [4.0, 10.0, 11.0, 10.5]);
}

#[test]
fn links_of_one_key_pair_in_order_of_time_across_containers() {
    let opened =
        run("from 3e-9 0 L m a k\nto 4e-9 0 L m b k\nto 2e-9 0 L m c k\nfrom 1e-9 0 L m b k\nto 9 0 L m a z\n");
    let receiver = |lane| opened.rows::<MessageEnd>(lane, SeriesKind::Sends)[0].channel.receiver.unwrap();
    assert_eq!([receiver("A"), receiver("B")], [opened.lane("B"), opened.lane("C")]);
    assert_eq!((opened.matched_messages(), opened.notices()), (2, vec![(UnmatchedReceive, 1)]));
}

#[test]
fn values_give_names_and_colours_and_an_alias_wins_over_a_name() {
    let opened = run("value v1 S v2 \"1 0 0\"\nvalue v2 S MPI_Send \"0 0 1\"\npush 0 a S v2\nmark 1 a S v1\n");
    let (definitions, marker) = (&opened.store.definitions, opened.rows::<Marker>("A", SeriesKind::Markers)[0]);
    let regions: Vec<_> =
        definitions.regions.iter().map(|(_, own)| (&*own.name, own.category, own.colouring)).collect();
    assert_eq!(regions, [("MPI_Send", Category::Mpi, Colouring::Own([0, 0, 255]))]);
    assert_eq!(definitions.texts[marker.name], "v2");
}

#[test]
fn a_repeated_line_follows_the_definitions_of_its_moment() {
    let round = |from: u32| format!("push {from}e-9 A S x\npop {}e-9 A S\n# {:99}\n", from + 1, "");
    let opened = run(&[round(1), round(3), "create 0 A T 0 Shadow\n".into(), round(5), round(7)].concat());
    assert_eq!([opened.calls("A"), opened.calls("Shadow")], [["x 1..2", "x 3..4"], ["x 5..6", "x 7..8"]]);
    assert_eq!(opened.summary.records["PajePopState"], 4);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Long lines are cut byte by byte, and get no shortcut.
    #[test]
    fn trailing_blanks_change_nothing(
        lines in prop::collection::vec(r#" ?(push|pop|set) [1-3] (a|b|"a"|"a b"|#) S( (x|y|"x"|""|"x y"|#x|x#|"|"x"y)){0,2}"#, 0..60),
    ) {
        let read = |blanks: usize| run(&lines.iter().map(|line| format!("{line}\r{:blanks$}\n", "")).collect::<String>());
        let (short, long) = (read(0), read(64));
        assert_eq!((short.figures(), short.notices()), (long.figures(), long.notices()));
    }
}

#[test]
fn the_container_types_of_some_tracers_mean_milliseconds() {
    let duration_s = |types: &str| run(&format!("{types}set 2500 a S x\n")).summary.duration_s;
    assert_eq!(duration_s(""), Some(2500.0));
    assert_eq!(duration_s("kind P 0 \"MPI Program\"\nkind M P \"Memory Node\"\n"), Some(2.5));
    assert_eq!(duration_s("kind CT_Program 0 a\nkind CT_Process 0 b\nkind CT_Thread 0 c\n"), Some(2.5));
}

#[test]
fn times_too_great_for_nanoseconds_get_coarser_ticks() {
    let opened = run(&format!("{}set 1700000000000000 a S y\n", "set 1 a S x\n".repeat(40_000)));
    assert_eq!((opened.summary.duration_s, opened.notices()), (Some(1.7e15), vec![]));
}

#[test]
fn a_bad_line_is_skipped_and_its_place_given() {
    let opened =
        run("push 1e-9 a S x\n<<<<<<< HEAD\npush soon a S y\npop 2e-9 a\npop 3e-9 a S\npop 4e-9 a S\nset 5e-9 a");
    assert_eq!(opened.calls("A"), ["x 1..3"]);
    assert_eq!(opened.notices(), [(CutShort, 1), (BadRecord, 3), (LeaveWithoutEnter, 1)]);
    let line = text("").lines().count() + 5;
    assert!(opened.summary.notices[1].text.contains(&format!("run.trace, line {line})")));
}

#[test]
fn records_can_be_paged_past_a_late_layout() {
    let opened = open(&Files::fixture("paje-syntax"));
    opened.assert_dumps(&[r#"PajePushState@4000000000 Container=1 Type=2 Value="left open" Time=4"#]);
    assert_eq!(opened.dump_in_pages(3), opened.dump());
    assert_eq!(opened.dump().len() as u64, opened.summary.records.values().sum::<u64>());
}
