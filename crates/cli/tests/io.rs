//! `tracedrop io` on a recorded checkpoint and restart.

use assert_cmd::assert::Assert;
use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::{Value, json};

const TRACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/otf2-posix-io");

fn io(arguments: &str) -> Assert {
    cargo_bin_cmd!("tracedrop").args(["io", TRACE]).args(arguments.split_whitespace()).assert()
}

fn answer(arguments: &str) -> Value {
    serde_json::from_slice(&io(&format!("{arguments} --json")).success().get_output().stdout).unwrap()
}

fn picked(rows: &Value, keys: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| keys.split(' ').map(|key| row[key].clone()).collect::<Value>()).collect()
}

#[test]
fn the_planted_operations_are_found() {
    let all = answer("--region 1MiB");
    assert_eq!(
        picked(&all["lifetime"], "file opens seeks writes bytes_written reads bytes_read"),
        json!([["state.bin", 2, 1, 32, 32 << 16, 22, 1 << 20], ["steps.log", 1, 0, 500, 500 * 24, 0, 0]])
    );
    // The restart seeks to the second half, and its last read finds nothing.
    assert_eq!(
        picked(&all["regions"], "file region writes reads bytes_read"),
        json!([["state.bin", 0, 16, 0, 0], ["state.bin", 1, 16, 21, 1 << 20], ["steps.log", 0, 500, 0, 0]])
    );
    assert_eq!(picked(&answer("--kind seek"), "file offset"), json!([["state.bin", 1 << 20]]));
}

#[test]
fn windows_and_regions_add_up_to_the_lifetime_rows() {
    let all = answer("--window 7us --region 1000");
    let sum = |table: &str, key: &str| {
        all[table].as_array().unwrap().iter().map(|row| row[key].as_f64().unwrap()).sum::<f64>()
    };
    for key in "opens closes reads writes seeks bytes_read bytes_written read_s write_s meta_s".split(' ') {
        assert!((sum("windows", key) - sum("lifetime", key)).abs() < 1e-12, "{key}");
    }
    for key in ["bytes_read", "bytes_written"] {
        assert_eq!(sum("regions", key), sum("lifetime", key));
    }
}

#[test]
fn a_size_of_zero_and_an_unknown_interface_are_wrong_usage() {
    for arguments in ["--window 0", "--region 0", "--window 1e-30", "--interface MPI-IO", "--window 1 --region 1 --csv"]
    {
        io(arguments).code(2);
    }
}
