//! The command line as a user or a script meets it.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Two ranks for 4 ms. The first sends to the second, which is still in `main` at the end.
const RUN: [(&str, &str); 4] = [
    ("otf", "1:1|2:2"),
    ("0.def", r#"DTRf4240|DP1NM"rank 0"|DP2NM"rank 1"|DF1G0NM"main"|DF2G0NM"MPI_Send"|DF3G0NM"f(a, b)""#),
    ("1.events", "0|*1|E1|3e8|E2|S2L400T0C0|7d0|L|fa0|L"),
    ("2.events", "0|*2|E1|5dc|R1L400T0C0|E3|bb8|L"),
];

struct Output {
    status: i32,
    out: String,
    err: String,
}

fn write_run(folder: &Path, name: &str) {
    for (ending, lines) in RUN {
        fs::write(folder.join(format!("{name}.{ending}")), lines.replace('|', "\n") + "\n").unwrap();
    }
}

fn run_folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    write_run(folder.path(), "run");
    folder
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures")
}

fn tracedrop(folder: impl AsRef<Path>, arguments: &str) -> Output {
    let output = cargo_bin_cmd!("tracedrop").current_dir(&folder).args(arguments.split_whitespace()).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Output { status: output.status.code().unwrap(), out, err }
}

fn printed(folder: impl AsRef<Path>, arguments: &str) -> String {
    let Output { status, out, err } = tracedrop(folder, arguments);
    assert_eq!(status, 0, "{arguments}: {err}");
    out
}

fn json(folder: impl AsRef<Path>, arguments: &str) -> Value {
    serde_json::from_str(&printed(folder, &format!("{arguments} --json"))).unwrap()
}

/// Every figure of `expected` is in `actual`, but for rounding.
fn assert_holds(actual: &Value, expected: &Value, place: &str) {
    match (expected, actual.as_f64()) {
        (Value::Object(fields), _) => {
            fields.iter().for_each(|(name, field)| assert_holds(&actual[name], field, &format!("{place}/{name}")));
        }
        (Value::Number(number), Some(actual)) if number.is_f64() => {
            // Corrected clocks give fractions of a tick, which are rounded.
            let tolerance = if place.starts_with("fxt") { 2e-8 } else { 1e-12 };
            assert!((actual - number.as_f64().unwrap()).abs() < tolerance, "{place}: {actual} is not {number}");
        }
        _ => assert_eq!(actual, expected, "{place}"),
    }
}

#[test]
fn summaries_agree_with_the_reference_libraries() {
    for name in [
        "otf-every-record",
        "otf2-every-record",
        "paje-syntax",
        "fxt-cholesky",
        "starpu-counts",
        "paraver-ring",
        "dimemas-tasks",
    ] {
        let expected: Value =
            serde_json::from_slice(&fs::read(fixtures().join(name).join("expected.json")).unwrap()).unwrap();
        let summary = json(fixtures(), &format!("summary {name}"));
        assert_holds(&summary, &expected, name);
        assert_eq!(summary["records"], expected["records"]);
    }
}

#[test]
fn the_critical_path_of_a_cholesky_run_crosses_its_ranks() {
    let tasks = json(fixtures(), "tasks fxt-cholesky");
    let path = tasks["critical_path"].as_array().unwrap();
    assert_eq!((tasks["count"].as_u64(), tasks["dependencies"].as_u64()), (Some(120), Some(158)));
    assert_eq!(path[0]["name"], "potrf");
    assert!(
        ["rank 0", "rank 1"]
            .iter()
            .all(|rank| path.iter().any(|task| task["lane"].as_str().unwrap().starts_with(rank)))
    );
    let sum_s: f64 = path.iter().map(|task| task["duration_s"].as_f64().unwrap()).sum();
    assert!((tasks["critical_path_s"].as_f64().unwrap() - sum_s).abs() < 1e-9);
    assert_eq!(tasks["workers"], json(fixtures(), "tasks fxt-cholesky --by worker"));
    assert_eq!(tracedrop(fixtures(), "tasks paje-syntax").status, 1);
}

#[test]
fn any_file_of_a_trace_leads_to_it() {
    for (folder, file) in [
        ("otf-every-record", "all.otf"),
        ("otf-every-record", "all.2.stats"),
        ("otf2-every-record", "traces.otf2"),
        ("otf2-every-record", "traces.def"),
        ("fxt-cholesky", "prof_file_student_1.gz"),
        ("otf2-every-record", "traces/300.evt"),
    ] {
        assert_eq!(
            json(fixtures().join(folder), &format!("summary {file}")),
            json(fixtures(), &format!("summary {folder}"))
        );
    }
}

#[test]
fn notices_go_to_standard_error_and_leave_the_status_at_zero() {
    let Output { status, out, err } = tracedrop(run_folder(), "summary .");
    assert_eq!((status, out.lines().next()), (0, Some("OTF, 2 lanes, 4.00 ms")));
    assert!(out.contains("1 message sent (1 KiB), 1 matched") && !out.contains("never left"), "{out}");
    assert!(err.starts_with("notice: A call was never left") && err.contains("rank 1"), "{err}");
}

#[test]
fn a_window_takes_seconds_or_units() {
    let folder = run_folder();
    let expected = json!({
        "duration_s": 0.001,
        "regions": {
            "main": {"calls": 0, "inclusive_s": 0.002, "exclusive_s": 0.0005},
            "MPI_Send": {"calls": 0, "exclusive_s": 0.0005, "category": "mpi"},
            "f(a, b)": {"calls": 1, "exclusive_s": 0.001},
        },
        "messages": {"sent": 0},
    });
    for window in ["--from 0.0015 --to 0.0025", "--from 1.5ms --to 2500us"] {
        assert_holds(&json(&folder, &format!("summary . {window}")), &expected, window);
    }
}

#[test]
fn counts_follow_the_lanes_and_the_window() {
    let folder = run_folder();
    assert_holds(&json(&folder, "counts ."), &json!({"records": {"Enter": 4, "DefFunction": 3}, "total": 15}), "all");
    let of_second_lane = json!({"records": {"Enter": 1, "RecvMsg": 1}, "total": 2});
    assert_eq!(json(&folder, "counts . --lanes 1 --from 1ms --to 2ms"), of_second_lane);
}

#[test]
fn the_dump_gives_one_record_a_line_in_each_form() {
    let folder = run_folder();
    let line = printed(&folder, "dump . --kind sendmsg");
    let words = r#"SendMsg rank 0 1000 process=1 receiver="rank 1"<2> bytes=1024 tag=0 comm=0 scl=0"#;
    assert!(line.split_whitespace().eq(words.split(' ')), "{line}");
    let expected = json!({"kind": "RecvMsg", "ticks": 1500, "fields": {"sender": {"id": 1, "name": "rank 0"}}});
    assert_holds(&json(&folder, "dump . --kind RecvMsg"), &expected, "dump");
    assert_eq!(printed(&folder, "dump . --json").lines().count(), 15);
    assert_eq!(printed(&folder, "dump . --csv").lines().count(), 1 + 15);
}

#[test]
fn csv_has_a_header_plain_numbers_and_quoted_names() {
    let folder = run_folder();
    let profile = printed(&folder, "summary . --csv");
    assert!(profile.starts_with("name,exclusive_s,") && profile.contains("\n\"f(a, b)\",0.0015,"), "{profile}");
    assert!(printed(&folder, "counts . --csv").lines().any(|line| line == "Enter,4"));
}

#[test]
fn several_traces_in_a_folder_ask_for_a_choice() {
    let folder = run_folder();
    write_run(folder.path(), "other");
    fs::write(folder.path().join("other.2.events"), "0\n*2\nN\n").unwrap();
    let Output { status, err, .. } = tracedrop(&folder, "summary .");
    assert!(status == 2 && ["--trace", "run.otf", "other.otf"].iter().all(|part| err.contains(part)), "{err}");
    let locations = [". --trace other", "other.1.events", "run.1.events"]
        .map(|path| json(&folder, &format!("summary {path}"))["locations"].clone());
    assert_eq!(locations, [1, 1, 2]);
}

#[test]
fn the_demo_is_diagnosed_and_its_cure_predicted() {
    let demos = fixtures().join("../../demos");
    let finding = &json(&demos, "diagnose stencil.tar.gz")["findings"][0];
    assert_eq!((&finding["lanes"], &finding["region"]), (&json!(["rank 9"]), &json!("eos_table_lookup")));
    let gain_s = |options: &str| {
        let forecast = json(&demos, &format!("replay stencil.tar.gz {options}"));
        forecast["recorded_s"].as_f64().unwrap() - forecast["duration_s"].as_f64().unwrap()
    };
    assert!(gain_s("--faster eos_table=1").abs() < 1e-9);
    assert!(gain_s("--faster eos_table=3") > finding["cost_s"].as_f64().unwrap());
    assert!(gain_s("--latency 100us") < 0.0 && gain_s("--latency 0 --bandwidth 0") > 0.0);
}

#[test]
fn a_comparison_lists_the_largest_change_first() {
    let folder = run_folder();
    write_run(folder.path(), "slow");
    fs::write(folder.path().join("slow.2.events"), "0\n*2\nE1\n5dc\nE3\n2710\nL\nL\n").unwrap();
    let regions = json(&folder, "compare run.otf slow.otf")["regions"].take();
    assert_holds(&regions[0], &json!({ "name": "f(a, b)", "a_s": 0.0015, "b_s": 0.0085, "delta_s": 0.007 }), "regions");
}

/// A folder with `run.trf`: two processes of tasks in four phases.
fn tasks_folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::copy(fixtures().join("dimemas-tasks/stencil.trf"), folder.path().join("run.trf")).unwrap();
    folder
}

#[test]
fn replays_end_when_those_of_dimemas_do() {
    let folder = tasks_folder();
    printed(&folder, "translate run.trf -o threads.trf");
    for (arguments, duration_s) in [
        ("run.trf", 0.028197),
        ("run.trf --latency 50us --bandwidth 100", 0.029017805),
        ("run.trf --latency 1ms --bandwidth 10MiB/s", 0.047197052),
        ("threads.trf --latency 0 --bandwidth 0", 0.007684),
        ("threads.trf --latency 1ms --bandwidth 10", 0.024274052),
    ] {
        let replayed = json(&folder, &format!("replay {arguments}"))["duration_s"].as_f64().unwrap();
        assert!((replayed - duration_s).abs() < 1e-9, "{arguments}: {replayed}");
    }
}

#[test]
fn cuts_and_translations_have_the_expected_records() {
    let records = |text: &str| -> Vec<(String, Vec<f64>)> {
        let lines = text
            .lines()
            .filter(|line| !line.contains("definition"))
            .filter_map(|line| line.strip_suffix(" };;")?.split_once(" { "));
        lines
            .map(|(name, fields)| (name.into(), fields.split(", ").map(|field| field.parse().unwrap()).collect()))
            .collect()
    };
    let folder = tasks_folder();
    for operation in ["cut", "translate"] {
        printed(&folder, &format!("{operation} run.trf --phases 2:4 --force -o out.trf"));
        let expected =
            records(&fs::read_to_string(fixtures().join(format!("dimemas-outputs/{operation}-2-4.txt"))).unwrap());
        assert!(expected.len() > 200);
        assert_eq!(records(&fs::read_to_string(folder.path().join("out.trf")).unwrap()), expected);
    }
}

#[test]
fn a_refused_cut_leaves_nothing_and_the_input_is_never_replaced() {
    let (folder, original) = (tasks_folder(), fs::read(fixtures().join("dimemas-tasks/stencil.trf")).unwrap());
    for (arguments, expected_status, reason) in [
        ("cut run.trf --phases 2:9 -o out.trf", 1, "no phase 9; it has the phases 1, 2, 3, 4."),
        ("translate run.trf --phases 3:3 -o out.trf", 2, "later phase"),
        ("cut run.trf --phases -1: -o out.trf", 2, "numbers from 0"),
        ("cut run.trf --force -o ./run.trf", 2, "is the input"),
        ("translate . --force -o run.trf", 2, "is the input"),
    ] {
        let Output { status, err, .. } = tracedrop(&folder, arguments);
        assert!(status == expected_status && err.contains(reason), "{arguments}: {status} {err}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert_eq!(fs::read(folder.path().join("run.trf")).unwrap(), original);
    }
}

#[test]
fn a_deadlock_is_no_run_time() {
    let folder = TempDir::new().unwrap();
    let lines = "#DIMEMAS:\"a\":0:2(1,1),0|2:0:0:1:64:7:1:0|3:0:0:1:64:7:1:0|2:1:0:0:64:7:1:0|3:1:0:0:64:7:1:0";
    fs::write(folder.path().join("a.dim"), lines.replace('|', "\n")).unwrap();
    printed(&folder, "replay a.dim --eager-limit 65");
    let Output { status, out, err } = tracedrop(&folder, "replay a.dim --eager-limit 64B");
    assert!(status == 1 && out.is_empty(), "{out}");
    assert!(err.contains("rank 1 waits to send to rank 0 with tag 7 at a.dim, line 4"), "{err}");
}

#[test]
fn every_view_is_plotted_in_both_formats() {
    let folder = TempDir::new().unwrap();
    fs::copy(fixtures().join("../../demos/stencil.tar.gz"), folder.path().join("run.tgz")).unwrap();
    for (view, text) in [
        ("timeline", "rank 15"),
        ("overview", "Computation"),
        ("categories", "MPI"),
        ("profile", "eos_table_lookup"),
        ("lanes", "rank 9"),
        ("durations --region eos", "Duration of a call"),
        ("flame", "time_loop"),
        ("matrix", "Receiver"),
        ("sizes", "Size of a message"),
        ("traffic", "Time of sending"),
        ("collectives", "560 calls"),
        ("counts", "MPI_SEND"),
    ] {
        let [svg, png] = ["svg", "png"].map(|ending| {
            printed(&folder, &format!("plot run.tgz --view {view} --force -o view.{ending}"));
            fs::read(folder.path().join(format!("view.{ending}"))).unwrap()
        });
        assert!(String::from_utf8(svg).unwrap().contains(text), "{view}");
        assert!(png.starts_with(b"\x89PNG"), "{view}");
    }
}

#[test]
fn a_plot_replaces_nothing_unasked() {
    let folder = run_folder();
    fs::write(folder.path().join("mine.svg"), "precious").unwrap();
    let Output { status, err, .. } = tracedrop(&folder, "plot run.otf -o mine.svg");
    assert!(status == 2 && err.contains("--force"), "{err}");
    assert_eq!(fs::read_to_string(folder.path().join("mine.svg")).unwrap(), "precious");
}

#[test]
fn what_cannot_be_read_ends_with_status_1() {
    let folder = run_folder();
    fs::write(folder.path().join("lone.otf"), "1:1\n").unwrap();
    fs::write(folder.path().join("serif.otf"), "OTTO\0\0").unwrap();
    fs::write(folder.path().join("notes.txt"), "hello").unwrap();
    for (arguments, cause) in [
        ("summary lone.otf", "lone.0.def is missing"),
        ("counts serif.otf", "OpenType font"),
        ("dump notes.txt", "no format that tracedrop knows"),
        ("summary absent", "Cannot read absent"),
    ] {
        let Output { status, out, err } = tracedrop(&folder, arguments);
        assert!(status == 1 && out.is_empty() && err.contains(cause), "{arguments}: {status} {err}");
    }
}

#[test]
fn wrong_usage_ends_with_status_2() {
    let folder = run_folder();
    for (arguments, hint) in [
        ("summary", "<PATH>"),
        ("summary . --json --csv", "cannot be used with"),
        ("summary . --from 3parsecs", "1.5ms"),
        ("summary . --from 2ms --to 1ms", "--to must be later"),
        ("summary . --from 1min", "past the end"),
        ("summary . --cores 2", "Only a Dimemas trace"),
    ] {
        let Output { status, out, err } = tracedrop(&folder, arguments);
        assert!(status == 2 && out.is_empty() && err.contains(hint), "{arguments}: {status} {err}");
    }
}
