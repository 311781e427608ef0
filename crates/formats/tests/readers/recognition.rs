//! Which files are a trace, and what is said of those that are not.

use crate::files::{Files, gzip};
use crate::opened::{open, refusal, traces};
use crate::otf2::busy_archive;

const FONT: &[u8] = b"OTTO\0\x0a\0\x80";

pub fn clutter() -> Files {
    Files::one("notes.txt", "12:30 lunch\n")
        .with("times.log", "12:30\n")
        .with("font.otf", FONT)
        .with("empty", "")
        .with("module.def", "EXPORTS\n")
        .with("._all.otf", b"\0\x05\x16\x07")
        .with("all.thumb", "0:1000,8\n1:0,0\n")
        .with("old.log.gz", gzip(b"done\n"))
}

#[test]
fn unrelated_files_and_previews_are_ignored() {
    assert_eq!(traces(&Files::fixture("otf-every-record").and(clutter())), ["all.otf"]);
    assert_eq!(traces(&busy_archive().files().and(clutter())), ["t.otf2"]);
}

#[test]
fn several_traces_are_all_offered() {
    let (otf, otf2) = (Files::fixture("otf-every-record"), busy_archive().files());
    let files = otf.clone().under("b").and(otf2.clone()).and(otf).with("a.tar", otf2.tar());
    assert_eq!(traces(&files), ["a.tar/t.otf2", "all.otf", "b/all.otf", "t.otf2"]);
}

#[test]
fn a_main_file_is_known_by_content_under_another_ending() {
    for (files, main, renamed) in
        [(Files::fixture("otf-every-record"), "all.otf", "all.txt"), (busy_archive().files(), "t.otf2", "t.bin")]
    {
        assert_eq!(open(&files.clone().with(renamed, &files.0[main]).without(main)).figures(), open(&files).figures());
    }
}

#[test]
fn each_refusal_names_the_cause_and_the_cure() {
    const WHOLE: &str = "Open the whole folder";
    const FORMATS: &str = "Open a trace in one of these formats";
    const AGAIN: &str = "Copy the trace again";
    let (otf, otf2) = (Files::fixture("otf-every-record"), busy_archive().files());
    for (files, cause, cure) in [
        (otf.only("all.otf"), "all.0.def is missing", WHOLE),
        (otf.only("all.1.events"), "all.otf is missing", WHOLE),
        (otf.clone().without("all.otf").and(clutter()), "all.otf is missing", WHOLE),
        (otf.clone().with("all.otf", "garbage"), "all.otf is damaged", AGAIN),
        (otf.clone().with("all.otf", "i4:1:0\n1:1\n"), "IOFSL", "without I/O forwarding"),
        (Files::one("run.uctl", "*:5\n"), "never unified", "vtunify run"),
        (otf2.only("t.otf2"), "t.def is missing", WHOLE),
        (otf2.only("t.otf2").and(otf2.only("t.def")), "t/0.evt is missing", WHOLE),
        (otf2.only("t/0.evt"), "anchor file", WHOLE),
        (otf2.changed("t.otf2", |anchor| anchor[3] = 0), "t.otf2 is damaged", AGAIN),
        (Files::one("serif.otf", FONT), "serif.otf is an OpenType font", FORMATS),
        (Files::one("run.otf", ""), "run.otf is empty", "check that the run ended normally"),
        (Files::one("photo.png", b"\x89PNG"), "photo.png is in no format", FORMATS),
        (Files::one("run.7z", b"7z\xbc\xaf\x27\x1c"), "packed with 7-Zip", "unpack it"),
        (clutter(), "None of these 7 files is a trace", FORMATS),
        (Files::default(), "no files", "Open the folder"),
    ] {
        let message = refusal(&files);
        assert!(message.contains(cause) && message.contains(cure), "{message}");
    }
}
