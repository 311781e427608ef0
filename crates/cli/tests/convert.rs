//! What `convert` and `cut` do to the files around their output.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::assert::Assert;
use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use tempfile::TempDir;

/// Two processes for 4 ms, with a message after 1 ms.
const RUN: &str = r#"[{"ph":"X","pid":1,"name":"main","ts":0,"dur":4000},{"ph":"X","pid":2,"name":"a\"b\u001b","ts":0,"dur":3000},
    {"ph":"s","pid":1,"id":1,"ts":1000,"args":{"bytes":8}},{"ph":"f","pid":2,"id":1,"ts":2500}]"#;

fn run_folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("in.json"), RUN).unwrap();
    folder
}

fn tracedrop(folder: &TempDir, arguments: &str) -> Assert {
    cargo_bin_cmd!("tracedrop").current_dir(folder).args(arguments.split_whitespace()).assert()
}

fn summary(folder: &TempDir, path: &str) -> Value {
    serde_json::from_slice(&tracedrop(folder, &format!("summary {path} --json")).success().get_output().stdout).unwrap()
}

fn said(assert: Assert) -> String {
    String::from_utf8(assert.get_output().stderr.clone()).unwrap()
}

/// Folders have no content.
fn contents(folder: impl AsRef<Path>) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[test]
fn a_refusal_changes_no_file() {
    let folder = run_folder();
    tracedrop(&folder, "convert in.json -o old.prv").success();
    fs::rename(folder.path().join("old.prv"), folder.path().join("old.prv.gz")).unwrap();
    let before = contents(&folder);
    for (arguments, status, reason) in [
        ("convert in.json -o out.txt", 2, "must end in one of .tdrop, .otf2, .otf, .paje, .prv, .json"),
        ("convert in.json -o old.prv", 2, "exists. Pass --force"),
        ("convert in.json -o ./in.json --force", 2, "is the input"),
        ("convert old.prv.gz -o old.prv --force", 2, "is the input, or a file of it"),
        ("convert in.json -o absent/out.otf2", 1, "cannot be written"),
        ("cut in.json --drop absent -o out.otf2", 2, "matches --drop"),
        ("cut in.json --lanes 7 -o out.otf2", 2, "No lane matches"),
        ("cut in.json --from 5ms -o out.otf2", 2, "past the end"),
        ("cut in.json --phases 1:2 -o out.otf2", 2, "must end in .trf"),
        ("cut in.json --from 1ms -o out.trf", 2, "by --phases alone"),
    ] {
        let message = said(tracedrop(&folder, arguments).code(status));
        assert!(message.contains(reason), "{arguments}: {message}");
        assert!(contents(&folder) == before, "{arguments}");
    }
}

#[test]
fn force_replaces_the_earlier_trace_and_nothing_else() {
    for (output, stale, foreign) in [("out.otf", "out.2.events", "out.notes"), ("out.otf2", "out/1.evt", "out/notes")] {
        let folder = run_folder();
        tracedrop(&folder, &format!("convert in.json -o {output}")).success();
        fs::write(folder.path().join(foreign), "mine").unwrap();
        tracedrop(&folder, &format!("cut in.json --lanes 0 -o {output} --force")).success();
        assert_eq!([stale, foreign].map(|path| folder.path().join(path).exists()), [false, true]);
        assert_eq!(summary(&folder, output)["locations"], 1);
    }
}

#[test]
fn a_cut_says_what_it_dropped_and_changed() {
    let folder = run_folder();
    let message = said(tracedrop(&folder, "cut in.json --from 2ms --to 3.5ms -o Part.v2.PAJE").success());
    assert!(message.contains("one end is outside the part: 1.") && message.contains("were replaced: 1."), "{message}");
    let regions = &summary(&folder, "Part.v2.PAJE")["regions"];
    assert_eq!([&regions["main"]["inclusive_s"], &regions["a'b "]["inclusive_s"]], [0.0015, 0.001]);
}

#[test]
fn a_numbered_file_opens_alone_and_its_folder_as_one_run() {
    let folder = TempDir::new().unwrap();
    ["rank0.json", "rank1.json"].into_iter().for_each(|name| fs::write(folder.path().join(name), RUN).unwrap());
    assert_eq!(["rank1.json", "."].map(|path| summary(&folder, path)["locations"].clone()), [2, 4]);
}
