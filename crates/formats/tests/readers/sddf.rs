//! SDDF in both forms and each dialect.

use tracedrop_model::{IoOperation, NoticeKind};
use tracedrop_store::SeriesKind;

use crate::files::Files;
use crate::opened::{open, refusal};

fn pablo(records: &str) -> String {
    let descriptor = |name, fields| {
        format!(
            "#1:\n// \"about\" \"free; {{text\"\n\"{name}\" {{\n double \"Seconds\"; int \"Processor Number\"; \
             double \"Duration\"; int \"File ID\"; {fields}\n}};;\n"
        )
    };
    let seek = descriptor("Seek", "int \"Offset\"; int \"Whence\";");
    let (opening, write) = (descriptor("Open", "char \"Filename\"[];"), descriptor("Write", "int \"Number Bytes\";"));
    format!("SDDFA\n{opening}{write}{seek}{records}")
}

pub fn pablo_run() -> Files {
    let first = "\"Open\" { 0, 0, 1, 3, [3] { \"out\" } };;\n\"Seek\" { 5, 0, 1, 3, -10, 2 };;\n\"Write\" { 6, 0, 1, 3, 4 };;\n";
    let second = "\"Open\" { 0, 1, 1, 4, \"out\" };;\n\"Write\" { 2, 1, 1, 4, 50 };;\n\"Write\" { 3, 1, 1, 9, -1 };;\n";
    Files::one("run.nd0000", pablo(first)).with("run.nd0001", pablo(second))
}

pub const PVM: &str = r#"/*
 * "Machine" "Tracer"
 */ ;;
#1: "send(0.0)" { int "TS"; int "TU"; int "TID"; int "MNB"; int "DST"; int "MC"; };;
#2: "send(1.1)" { int "TS"; int "TU"; int "TID"; };;
#3: "recv(0.0)" { int "TS"; int "TU"; int "TID"; };;
#4: "recv(1.1)" { int "TS"; int "TU"; int "TID"; int "MNB"; int "SRC"; int "MC"; };;
#5: "output(0)" { int "TS"; int "TU"; int "TID"; char "OS"[]; int "grid"[][]; };;
"recv(0.0)" { 0, 1, 11 };;
"send(0.0)" { 0, 2, 10, 64, 11, 7 };;
"output(0)" { 0, 9, 10, [12] { "a "b", {c};" }, [2][1] { { 4294967295 }, { 2 } } };;
"send(1.1)" { 0, 3, 10 };;
"recv(1.1)" { 0, 5, 11, 64, 10, 7 };;
"#;

/// One LWFS interval from 2 s to 3 s.
pub fn binary(is_big_endian: bool, has_counted_strings: bool) -> Files {
    let int = |number: usize| {
        if is_big_endian { (number as u32).to_be_bytes() } else { (number as u32).to_le_bytes() }.to_vec()
    };
    let double = |number: f64| if is_big_endian { number.to_be_bytes() } else { number.to_le_bytes() }.to_vec();
    let counted = |text: &str| [int(text.len()), text.into()].concat();
    let string = |text: &str| if has_counted_strings { counted(text) } else { format!("{text}\0").into() };
    let packet = |kind, body: Vec<u8>| [int(12 + body.len()), int(kind), int(8), body].concat();
    let fields = [("timestamp", 3, 0), ("pid", 1, 0), ("duration", 3, 0), ("data", 0, 1)];
    let fields = fields.map(|(name, code, dimensions)| [string(name), int(0), int(code), int(dimensions)].concat());
    let parts = [
        [&b"SDDFB\x13"[..], &[u8::from(!is_big_endian), 0, 0, 0, 0, 0, 1, 2, 4, 4, 4, 8, 8]].concat(),
        packet(2, [string("interval"), int(0), int(4), fields.concat()].concat()),
        packet(4, Vec::new()),
        packet(3, [double(3.0), int(5), double(1.0), counted("loop"), vec![0; 3]].concat()),
    ];
    Files::one("trace", parts.concat())
}

#[test]
fn the_files_of_all_processors_are_one_trace_and_a_seek_sees_what_others_wrote() {
    let opened = open(&pablo_run());
    let operations = |lane| {
        let text = |own: IoOperation| {
            format!(
                "{} {} {:?} {}",
                own.kind.label(),
                opened.store.definitions.files[own.file].name,
                own.offset,
                own.bytes
            )
        };
        opened.rows(lane, SeriesKind::Io).into_iter().map(text).collect::<Vec<_>>()
    };
    assert_eq!(operations("processor 0"), ["open out None 0", "seek out Some(40) 0", "write out Some(40) 4"]);
    assert_eq!(operations("processor 1")[1..], ["write out Some(0) 50", "write fd 9 Some(0) 0"]);
    assert_eq!(opened.dump_in_pages(1), opened.dump());
}

#[test]
fn pvm_has_calls_messages_and_strings_that_are_not_escaped() {
    let opened = open(&Files::one("t", PVM));
    assert_eq!((opened.calls("task ta"), opened.matched_messages()), (vec!["send 2000..3000".to_owned()], 1));
    opened.assert_dumps(&[r#"output(0)@9000 TS=0 TU=9 TID=10 OS="a \"b\", {c};" grid=[4294967295, 2]"#]);
    assert_eq!(opened.notices(), []);
}

#[test]
fn text_as_people_save_it_reads_the_same() {
    let clean = open(&Files::one("t", PVM));
    for text in
        [PVM.replace('\n', "\r\n"), format!("\u{feff}\n{PVM}\n\n"), PVM.trim_end().into(), format!("SDDFA\n{PVM}")]
    {
        let opened = open(&Files::one("t", text));
        assert_eq!((opened.figures(), opened.notices()), (clean.figures(), vec![]));
    }
}

#[test]
fn packets_that_cross_slices_are_read_whole() {
    let records: String =
        (0..20_000).map(|time| format!("\"Open\" {{ {time}, 0, 0.5, 3, [2] {{ \"a\"\" }} }};;\n")).collect();
    let opened = open(&Files::one("t", pablo(&records)));
    assert_eq!((opened.summary.regions["Open"].calls, opened.notices()), (20_000, vec![]));
}

#[test]
fn a_bad_record_is_skipped_and_a_cut_is_noticed() {
    let opened = open(&Files::one("t", pablo("\"Write\" { 1, x };;\n\"Write\" { 2, 0, 1, 3, 8 };;\n\"Write\" { 3, 0")));
    assert_eq!(opened.summary.records["Write"], 1);
    assert_eq!(opened.notices(), [(NoticeKind::CutShort, 1), (NoticeKind::BadRecord, 1)]);
}

#[test]
fn records_of_no_dialect_are_still_counted_and_listed() {
    let opened = open(&Files::one("t", "SDDFA\n#1: \"Odd\" { float \"x\"; };;\n\"Odd\" { 1.5 };;\n"));
    assert_eq!((opened.summary.records["Odd"], opened.dump()), (1, vec!["Odd x=1.5".to_owned()]));
}

#[test]
fn the_binary_form_in_either_byte_order_and_with_either_kind_of_string() {
    for (is_big_endian, has_counted_strings) in [(true, true), (false, true), (true, false)] {
        assert_eq!(
            open(&binary(is_big_endian, has_counted_strings)).calls("process 5"),
            ["loop 2000000000..3000000000"]
        );
    }
    assert!(refusal(&binary(true, true).changed("trace", |bytes| bytes[9] = 1)).contains("IEEE"));
}
