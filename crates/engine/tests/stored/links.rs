use std::rc::Rc;

use pollster::block_on;
use tracedrop_analysis::call_tree::Direction;
use tracedrop_analysis::diagnosis::WhatIf;
use tracedrop_analysis::messages::Measure;
use tracedrop_analysis::names::Regions;
use tracedrop_analysis::profile::Grouping;
use tracedrop_analysis::{Scope, marks};
use tracedrop_engine::Trace;
use tracedrop_engine::diagnosis::Timing;
use tracedrop_engine::guide::{Guide, Note, Step};
use tracedrop_engine::link::{Followed, FragmentOf, Link, LocalFile, ViewOf};
use tracedrop_engine::pictures::FrameOf;
use tracedrop_engine::queries::{FindCalls, ProfileOf, Query, Which};
use tracedrop_engine::view::{Picked, Tab, View};
use tracedrop_model::{Category, IoKind, Pace};
use tracedrop_render::Highlight;
use tracedrop_render::axis::Range;
use tracedrop_render::timeline::{Folding, Surface};
use tracedrop_replay::Machine;

use crate::{fixture, load};

/// Never to be changed: people keep their links. These are of the `paraver-ring` fixture.
const VERSION_1: &str = include_str!("../../../../tests/fixtures/packed/1-links.txt");

fn ask<Q: Query>(trace: &Trace, query: Q) -> Q::Answer {
    block_on(query.ask(trace, &Pace::default())).unwrap()
}

fn follow(trace: &Trace, fragment: &str) -> Followed {
    ask(trace, ViewOf { fragment: fragment.into(), timing: Timing::Recorded })
}

/// Together they use every key.
fn views(trace: &Trace) -> [View; 5] {
    let (lanes, definitions) = (trace.order(), &trace.store.definitions);
    let mut all = View { range: Some(Range::between(0.001, 0.1 / 3.0)), ..View::default() };
    (all.marked, all.layer) = (Some(Range::between(0.002, 0.003)), Some("calls".into()));
    (all.lanes.pattern, all.lanes.hidden) = ("0-2, 3".into(), [lanes[3]].into());
    let arrangement = &mut all.arrangement;
    (arrangement.pinned, arrangement.expanded) = ([lanes[0], lanes[2]].into(), [lanes[1]].into());
    arrangement.tree = Some(Folding { depth: Some(1), toggled: [vec!["a b".into(), "c&d".into()]].into() });
    (arrangement.sort_by, arrangement.reveal) = (Some(Regions::Category(Category::Mpi)), Some(lanes[1]));
    (arrangement.least_height, arrangement.first_row) = (20.5, 2);
    let overlays = &mut all.overlays;
    overlays.heat_map = Some(definitions.counters.iter().next().unwrap().0);
    overlays.highlight = Highlight::Regions(Regions::Matching("MPI_(Send|é)+ #%".into()));
    [overlays.hides_messages, overlays.hides_marks, overlays.colours_by_category, overlays.shows_waits] = [true; 4];
    [overlays.tasks.hides_outliers, overlays.tasks.shows_critical_path] = [true; 2];
    let panel = &mut all.panel;
    (panel.tab, panel.grouping, panel.direction) = (Tab::Messages, Grouping::Category, Direction::BottomUp);
    (panel.measure, panel.record_kind) = (Measure::Bandwidth, Some("state".into()));
    (panel.io.filter.interface, panel.io.filter.file) = (Some("POSIX".into()), "/out".into());
    (panel.io.window_s, panel.io.region_bytes, panel.io.kind) = (Some(0.25), Some(1 << 40), Some(IoKind::Write));
    let longest =
        FindCalls { scope: Scope::default(), regions: Regions::Category(Category::Mpi), which: Which::Longest };
    let call = ask(trace, longest).remove(0);

    let [mut message, mut predicted, mut other, mut corrected]: [View; 4] = Default::default();
    let pairs = block_on(trace.pairs(&Pace::default()));
    let arrows = marks::messages(&trace.select(&Scope::default()).unwrap(), pairs, usize::MAX);
    message.picked = Some(Picked::Message(*arrows.iter().nth(5).unwrap()));
    message.overlays.highlight = Highlight::Pair { senders: lanes[..2].into(), receivers: lanes[2..3].into() };
    let network =
        Machine { latency_s: 1e-5, bandwidth_mib_s: Some(64.0), eager_limit: Some(0), cpu_speed: 2.0, cores: Some(3) };
    let what_if = WhatIf { network: Some(network), faster: Some((Regions::Matching("a".into()), 1.5)) };
    (predicted.timing, predicted.panel.what_if) = (Timing::Predicted(what_if.clone()), what_if.clone());
    predicted.overlays.highlight = Highlight::Regions(Regions::One(call.region.id));
    (other.timing, other.overlays.highlight) = (predicted.timing.clone(), Highlight::Lanes(lanes[1..3].into()));
    (corrected.timing, corrected.panel.what_if) = (Timing::Corrected, what_if);
    corrected.overlays.highlight = Highlight::Regions(Regions::Group("MPI".into()));
    all.picked = Some(Picked::Call(call));
    [all, message, predicted, other, corrected]
}

#[test]
fn every_part_of_a_view_comes_back_and_so_do_the_frozen_links_of_version_1() {
    let trace = load(&fixture("paraver-ring"));
    assert_eq!(VERSION_1.lines().count(), 5);
    for (view, frozen) in views(&trace).into_iter().zip(VERSION_1.lines()) {
        let expected = Followed { view: view.clone(), left_out: [].into() };
        assert_eq!(follow(&trace, &ask(&trace, FragmentOf(view))), expected);
        assert_eq!(follow(&trace, frozen), expected);
    }
    assert_eq!(ask(&trace, FragmentOf(View::default())), "v=1");
}

#[test]
fn notes_a_tour_and_the_runs_come_back_from_version_1() {
    let frozen =
        "v=1&file=a%2Fb.otf2&events=9&with=c.tdrop&with-file=d&step=1&note=0.5+%3Cb%3E+%26&say=e&show=v%3D1%26to%3D2";
    let (notes, tour) =
        (vec![Note { at_s: 0.5, text: "<b> &".into() }], vec![Step { text: "e".into(), view: "v=1&to=2".into() }]);
    let link = Link {
        file: Some(LocalFile { path: "a/b.otf2".into(), events: Some(9) }),
        compared: vec!["c.tdrop".into()],
        compared_files: vec!["d".into()],
        guide: Some(Guide { notes, tour, ..Guide::default() }),
        step: Some(0),
        ..Link::default()
    };
    assert_eq!(link.fragment(), frozen);
    assert_eq!(Link::parse(frozen), Ok(Some(Link { view: frozen.into(), ..link })));
    let emptied = Link { guide: Some(Guide::default()), ..Link::default() };
    assert_eq!(Link::parse(&emptied.fragment()).unwrap().unwrap().guide, emptied.guide);
    assert_eq!(Link::parse("#summaries"), Ok(None));
    assert!(Link::parse("#v=2&to=1").unwrap_err().contains("newer tracedrop"));
}

#[test]
fn what_does_not_fit_the_trace_is_named_and_left_out() {
    let trace = load(&fixture("paraver-ring"));
    let Followed { view, left_out } =
        follow(&trace, "v=1&pin=nobody&tab=Replay&times=replayed&from=2&to=2&call=1+0+0+x&new=1");
    assert_eq!((view, Vec::from_iter(left_out).join(" ")), (View::default(), "call pin tab times to".into()));
}

#[test]
fn no_value_of_any_key_keeps_a_view_from_being_drawn() {
    const VALUES: [&str; 9] = ["", "0", "-1", "NaN", "inf", "1e300", "1e-300", "4294967295", "18446744073709551615"];
    let (trace, surface) = (
        Rc::new(load(&fixture("paraver-ring"))),
        Surface { width: 40.0, height: 80.0, pixel_ratio: 1.0, ..Surface::default() },
    );
    for fields in VERSION_1.lines().map(|frozen| frozen.split('&').collect::<Vec<_>>()) {
        for (index, value) in (1..fields.len()).flat_map(|index| VALUES.map(|value| (index, value))) {
            let (mut fields, key) = (fields.clone(), fields[index].split('=').next().unwrap());
            let changed = format!("{key}={value}");
            fields[index] = &changed;
            let view = follow(&trace, &fields.join("&")).view;
            let shown = block_on(trace.retimed(&view.timing, &Pace::default())).expect(&changed);
            let (scope, arrangement, overlays) = (view.scope(view.range), view.arrangement, view.overlays);
            let profile = ProfileOf { scope: scope.clone(), grouping: Grouping::Region, scans: false };
            let frame = block_on(FrameOf { scope, surface, arrangement, overlays }.ask(&shown, &Pace::default()));
            let is_refused = frame.is_err() || block_on(profile.ask(&shown, &Pace::default())).is_err();
            assert!(!is_refused || ["lanes", "layer"].contains(&key), "{changed}");
        }
    }
}
