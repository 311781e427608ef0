use pollster::block_on;
use proptest::prelude::*;
use tracedrop_analysis::call_tree::{Branch, CallTree, Direction, call_tree};
use tracedrop_analysis::profile::{Grouping, profile};
use tracedrop_model::{Interval, Pace};

use crate::random::{RandomTrace, edges, small_shapes};
use crate::stores::{drawn, seeded, select, span};

const PICTURES: [&str; 2] = ["main solve solve . ) ) send ) )", "main send . ) )"];

/// `path calls inclusive exclusive` of each branch, depth first.
fn outline(window: Interval, direction: Direction) -> Vec<String> {
    fn lines(tree: &CallTree, above: &str, branches: Vec<Branch>) -> Vec<String> {
        let with_children = |branch: Branch| {
            let path = format!("{above}/{}", branch.region.name);
            let own = format!("{path} {} {} {}", branch.calls, branch.inclusive_s, branch.exclusive_s);
            [vec![own], lines(tree, &path, tree.children(&branch))].concat()
        };
        branches.into_iter().flat_map(with_children).collect()
    }
    let tree = block_on(call_tree(&select(&drawn(&PICTURES), window), &Pace::default())).unwrap();
    lines(&tree, "", tree.roots(direction))
}

#[test]
fn paths_merge_over_lanes() {
    let expected = ["/main 2 12 5", "/main/solve 1 4 2", "/main/solve/solve 1 2 2", "/main/send 2 3 3"];
    assert_eq!(outline(Interval::ALL, Direction::TopDown), expected);
}

#[test]
fn a_window_clips_times_and_counts_calls_where_they_start() {
    assert_eq!(outline(span(4, 7), Direction::TopDown), ["/main 0 3 1", "/main/send 1 1 1", "/main/solve 0 1 1"]);
}

#[test]
fn bottom_up_counts_a_recursion_once() {
    let lines = outline(Interval::ALL, Direction::BottomUp);
    assert_eq!(
        lines[..5],
        ["/main 2 12 5", "/solve 2 4 4", "/solve/main 1 4 2", "/solve/solve 1 2 2", "/solve/solve/main 1 2 2"]
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_bottom_up_roots_are_the_profile(seed: u64, shapes in small_shapes(), edges in edges()) {
        let (trace, pace) = (RandomTrace::new(seed, &shapes), Pace::default());
        let selection = select(&trace.store, trace.window(edges));
        let rows = block_on(profile(&selection, Grouping::Region, &pace)).rows.into_iter();
        let expected: Vec<_> = rows.map(|row| (row.name, row.calls, row.inclusive_s.unwrap(), row.exclusive_s)).collect();
        let tree = block_on(call_tree(&selection, &pace)).ok();
        let roots = tree.iter().flat_map(|tree| tree.roots(Direction::BottomUp));
        let roots = roots.filter(|root| root.calls > 0 || root.inclusive_s > 0.0);
        let roots: Vec<_> = roots.map(|root| (root.region.name.clone(), root.calls, root.inclusive_s, root.exclusive_s)).collect();
        prop_assert_eq!(roots, expected);
    }
}
