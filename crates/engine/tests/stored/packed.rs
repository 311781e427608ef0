//! A packed file answers as its trace does, or says that it is damaged.

use std::fmt::Write;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use pollster::block_on;
use serde_json::Value;
use tracedrop_analysis::Scope;
use tracedrop_analysis::names::Regions;
use tracedrop_analysis::profile::Grouping;
use tracedrop_engine::Trace;
use tracedrop_engine::diagnosis::DiagnosisOf;
use tracedrop_engine::guide::{Guide, Note};
use tracedrop_engine::io::IoOf;
use tracedrop_engine::pictures::FrameOf;
use tracedrop_engine::queries::*;
use tracedrop_engine::saving::{Excerpt, Form, OneDownload, Saving};
use tracedrop_model::Pace;
use tracedrop_render::timeline::Surface;
use tracedrop_replay::{Machine, Setting};
use tracedrop_source::ReadAt;

use crate::{fixture, load};

const FIXTURES: [&str; 8] = [
    "dimemas-tasks",
    "fxt-cholesky",
    "otf-every-record",
    "otf2-every-record",
    "otf2-posix-io",
    "paje-syntax",
    "paraver-ring",
    "starpu-counts",
];

/// As a network is, so that queries make trial runs.
struct Slow(Arc<[u8]>);

impl ReadAt for Slow {
    fn read_at(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        self.0.read_at(range)
    }

    fn has_latency(&self) -> bool {
        true
    }
}

fn pack(trace: &Trace, guide: &Guide) -> Vec<u8> {
    let mut bytes = Vec::new();
    block_on(trace.pack(guide, &mut bytes, &Pace::default())).unwrap();
    bytes
}

fn unpack(bytes: &[u8]) -> Result<Trace, String> {
    let opened =
        Trace::from_packed("run.tdrop".into(), Box::new(Slow(bytes.into())), bytes.len() as u64, &Default::default());
    let mut trace = opened.map_err(|error| error.to_string())?;
    trace.replay_if_untimed(Machine::default(), drop).unwrap();
    Ok(trace)
}

fn ask(trace: &Trace, query: impl Query) -> Result<Value, String> {
    let answer = block_on(query.ask(trace, &Pace::default()));
    answer.map(|answer| serde_json::to_value(answer).unwrap()).map_err(|reason| reason.to_string())
}

fn summary(trace: &Trace, scope: Scope) -> Result<Value, String> {
    let mut summary: Value = ask(trace, SummaryJson(scope))?.as_str().unwrap().parse().unwrap();
    summary["format"].take();
    Ok(summary)
}

fn answers(trace: &Trace, duration_s: f64) -> Vec<Result<Value, String>> {
    let part = Scope { from_s: Some(0.3 * duration_s), to_s: Some(0.6 * duration_s), ..Scope::default() };
    let surface = Surface { width: 100.0, height: 60.0, pixel_ratio: 1.0, ..Surface::default() };
    let of_scope = |scope: Scope| {
        [
            ask(trace, ProfileOf { scope: scope.clone(), grouping: Grouping::Region, scans: false }),
            summary(trace, scope.clone()),
            ask(trace, FrameOf { scope: scope.clone(), surface, ..FrameOf::default() }),
            ask(trace, CallTreeOf(scope.clone())),
            ask(trace, DurationsOf(scope.clone(), Regions::Matching("a".into()))),
            ask(trace, MessagesOf(scope.clone())),
            ask(trace, CollectivesOf(scope.clone())),
            ask(trace, TasksOf(scope.clone())),
            ask(trace, IoOf(scope.clone(), Default::default())),
            ask(trace, DiagnosisOf(scope)),
        ]
    };
    [Scope::default(), part].into_iter().flat_map(of_scope).chain([ask(trace, MainPhase)]).collect()
}

/// One lane with enough calls for two levels of nodes.
fn long_run() -> Trace {
    let (folder, mut events) = (tempfile::tempdir().unwrap(), String::from("0\n*1\nE3\n"));
    for call in 1..290_000_u64 {
        write!(events, "{:x}\n*1\nE{}\n{:x}\n*1\nL\n", 9 * call, 1 + call * call % 7 % 2, 9 * call + call % 5).unwrap();
    }
    let definitions = "DTRf4240\nDP1NM\"rank 0\"\nDF1G0NM\"a\"\nDF2G0NM\"b\"\nDF3G0NM\"main\"\n";
    for (name, text) in [("run.otf", "1:1\n"), ("run.0.def", definitions), ("run.1.events", &events)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    load(folder.path())
}

#[test]
fn every_answer_survives_packing_and_packing_again_changes_nothing() {
    for trace in FIXTURES.map(|name| load(&fixture(name))).into_iter().chain([long_run()]) {
        let guide = Guide { notes: vec![Note { at_s: 0.5, text: "<b>é".into() }], ..Guide::default() };
        let (bytes, duration_s) = (pack(&trace, &guide), trace.store.clock().duration_s());
        let packed = unpack(&bytes).unwrap();
        assert!(answers(&packed, duration_s) == answers(&trace, duration_s), "{}", trace.path);
        assert_eq!(packed.guide, guide);
        assert!(trace.replay.is_some() || pack(&packed, &guide) == bytes, "{}", trace.path);
    }
}

#[test]
fn a_packed_part_has_the_figures_of_its_window() {
    for name in ["paraver-ring", "otf-every-record", "otf2-posix-io", "fxt-cholesky"] {
        let trace = load(&fixture(name));
        let mut scope = Scope { from_s: Some(0.3 * trace.store.clock().duration_s()), ..Scope::default() };
        scope.lanes.pattern = if trace.order().len() > 1 { "1-9" } else { "" }.into();
        let (excerpt, mut bytes) = (Excerpt { scope: scope.clone(), dropped: None }, Vec::new());
        let saving = Saving { excerpt, form: Form::Packed, stem: "part".into(), guide: Guide::default() };
        block_on(saving.write(&trace, &mut OneDownload::Plain(&mut bytes), &Pace::default())).unwrap();
        let [part, window] =
            [summary(&unpack(&bytes).unwrap(), Scope::default()), summary(&trace, scope)].map(Result::unwrap);
        for key in ["locations", "categories", "io"] {
            assert_eq!(part[key], window[key], "{name}");
        }
        let [sent, matched] = ["sent", "matched"].map(|key| part["messages"][key].as_u64());
        assert!(
            name != "paraver-ring" || sent == matched && sent > Some(0) && sent < window["messages"]["sent"].as_u64()
        );
    }
}

#[test]
fn an_untimed_trace_keeps_its_script_unless_a_machine_was_chosen() {
    let (trace, slow) = (load(&fixture("dimemas-tasks")), Machine::default().with(Setting::Latency, Some(0.1)));
    let (packed, chosen) = (unpack(&pack(&trace, &Guide::default())).unwrap(), trace.on(slow).unwrap());
    assert_eq!(packed.on(slow).unwrap().store.clock(), chosen.store.clock());
    assert_eq!(unpack(&pack(&chosen, &Guide::default())).unwrap().store.clock(), chosen.store.clock());
    assert_ne!(trace.store.clock(), chosen.store.clock());
}

#[test]
fn damage_anywhere_is_told_and_never_changes_an_answer() {
    for name in ["otf-every-record", "paraver-ring", "fxt-cholesky"] {
        let trace = load(&fixture(name));
        let (bytes, duration_s) = (pack(&trace, &Guide::default()), trace.store.clock().duration_s());
        let expected = answers(&trace, duration_s);
        for position in (0..40).chain((40..bytes.len()).step_by(1021)).chain([bytes.len() - 1]) {
            let mut damaged = bytes.clone();
            damaged[position] ^= 0x10;
            let is_told = |reason: &String| reason.starts_with("run.tdrop is damaged");
            assert!(unpack(&bytes[..position]).is_err_and(|reason| is_told(&reason)));
            match unpack(&damaged) {
                Err(reason) => assert!(is_told(&reason), "{reason}"),
                Ok(packed) => {
                    for (answer, expected) in answers(&packed, duration_s).iter().zip(&expected) {
                        assert!(answer == expected || answer.as_ref().is_err_and(is_told), "{name}, byte {position}");
                    }
                    assert!(block_on(packed.pack(&packed.guide, &mut io::sink(), &Pace::default())).is_err());
                }
            }
        }
    }
}

#[test]
fn a_newer_version_is_named() {
    let mut bytes = pack(&load(&fixture("paje-syntax")), &Guide::default());
    bytes[8] += 1;
    let checksum = crc32fast::hash(&bytes[..32]);
    bytes[32..36].copy_from_slice(&checksum.to_le_bytes());
    assert!(unpack(&bytes).is_err_and(|reason| reason.contains("newer tracedrop: it is of version 2")));
}

/// The samples are never written again: a change that breaks this test needs a new version, and a reader for the old.
#[test]
fn the_frozen_samples_of_version_1_open() {
    let figures = |trace: &Trace| {
        let part = Scope { from_s: Some(0.4 * trace.store.clock().duration_s()), ..Scope::default() };
        let keys = ["locations", "duration_s", "regions", "messages", "io", "tasks"];
        [Scope::default(), part].map(|scope| summary(trace, scope).map(|summary| keys.map(|key| summary[key].clone())))
    };
    let sources = FIXTURES.map(|name| (name, load(&fixture(name))));
    for (name, source) in sources.into_iter().chain([("long-run", long_run())]) {
        let ending = if name == "long-run" { "tdrop.gz" } else { "tdrop" };
        let frozen = load(&fixture(&format!("packed/1-{name}.{ending}")));
        assert_eq!((figures(&frozen), frozen.guide.title.as_str()), (figures(&source), name));
    }
}
