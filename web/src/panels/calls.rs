//! The call tree, as a flame graph and as rows that unfold.

use std::collections::BTreeSet;
use std::rc::Rc;

use tracedrop_analysis::call_tree::{Branch, CallTree, Direction};
use tracedrop_analysis::names::Regions;
use tracedrop_engine::queries::CallTreeOf;
use tracedrop_model::RegionId;
use tracedrop_render::table::Cell;
use tracedrop_render::{Highlight, charts, tables, units};
use yew::prelude::*;

use super::{Props, with};
use crate::engine::use_query;
use crate::view::Action;
use crate::widgets::{Figure, SaveCsv, figure_cell, row_name, segments, swatch, use_act, use_theme};

const DIRECTIONS: [(Direction, &str); 2] = [(Direction::TopDown, "Top-down"), (Direction::BottomUp, "Bottom-up")];
/// From the top down, a branch with this share of the time starts unfolded.
const UNFOLDED_SHARE: f64 = 0.2;
const UNFOLDED_DEPTH: usize = 12;
const FIRST_ROWS: usize = 200;
/// A whole bottom-up tree can be quadratic in the number of paths.
const SAVED_CALLERS: usize = 32;

#[component]
pub fn CallsPanel(Props { scope, panel, highlight, .. }: &Props) -> Html {
    let (act, direction) = (use_act(), panel.direction);
    use_query(Some(CallTreeOf(scope.clone()))).view(|tree| {
        html! {
            <>
                {segments("Direction", &DIRECTIONS, direction, act.reform(Action::Direct))}
                if tree.is_cut_off {
                    <p class="note">{"There are too many call paths to list. The rarest count as their callers."}</p>
                }
                <Figure title="Flame graph" highlight={highlight.clone()}
                    draw={with(tree, move |own, style| charts::flame(own, direction, &style))} />
                <Tree tree={tree.clone()} {direction} highlight={highlight.clone()} />
            </>
        }
    })
}

#[derive(PartialEq, Properties)]
struct TreeProps {
    tree: Rc<CallTree>,
    direction: Direction,
    highlight: Highlight,
}

#[component]
fn Tree(TreeProps { tree, direction, highlight }: &TreeProps) -> Html {
    let (act, theme, direction) = (use_act(), use_theme(), *direction);
    let (toggled, shown) = (use_state(BTreeSet::<(bool, Vec<RegionId>)>::new), use_state(|| FIRST_ROWS));
    let (is_top_down, is_highlighted) = (direction == Direction::TopDown, highlight.region_test());
    let mut pending: Vec<(Vec<RegionId>, Branch)> =
        tree.roots(direction).into_iter().rev().map(|root| (Vec::new(), root)).collect();
    let mut rows = Vec::new();
    while let Some((mut path, branch)) = pending.pop_if(|_| rows.len() < *shown) {
        let (region, indent, share) = (branch.region, path.len(), Cell::share(branch.cost_s(), tree.total_s()));
        path.push(region.id);
        let key = (is_top_down, path.clone());
        let starts_open = is_top_down && indent < UNFOLDED_DEPTH && share.number() >= Some(UNFOLDED_SHARE);
        let is_open = starts_open != toggled.contains(&key);
        if is_open {
            pending.extend(tree.children(&branch).into_iter().rev().map(|child| (path.clone(), child)));
        }
        let (toggled, regions) = (toggled.clone(), Regions::One(region.id));
        let on_toggle = move |_| toggled.set(&*toggled ^ &BTreeSet::from([key.clone()]));
        let is_lit = is_highlighted(&regions, &region.name, region.category);
        let on_pick = act.reform(move |_| Action::ToggleHighlight(Highlight::Regions(regions.clone())));
        let cells =
            [Cell::Seconds(branch.inclusive_s), Cell::Seconds(branch.exclusive_s), share, Cell::Count(branch.calls)];
        rows.push(html! {
            <tr class={classes!(is_lit.then_some("highlighted"))}>
                <th scope="row" title={region.name.clone()} style={format!("padding-left: {}px", 8 * indent.min(16))}>
                    <div class="row-name">
                        <button class="twist" aria-label={format!("Branches of {}", region.name)}
                            aria-expanded={is_open.to_string()} disabled={!tree.has_children(&branch)} onclick={on_toggle} />
                        {swatch(theme.category(region.category))}
                        <button aria-pressed={is_lit.to_string()} onclick={on_pick}>{row_name(&region.name)}</button>
                    </div>
                </th>
                {for cells.iter().map(figure_cell)}
            </tr>
        });
    }
    let depth = if is_top_down { usize::MAX } else { SAVED_CALLERS };
    html! {
        <section class="table" aria-label="Call tree, as a table">
            <div class="caption">
                <h2>{if is_top_down { "Who calls what" } else { "Where time is spent, and who calls it" }}</h2>
                <SaveCsv title="Call tree" table={with(tree, move |own, ()| tables::call_tree(own, direction, depth))} />
            </div>
            <div class="scroller">
                <table>
                    <thead>
                        <tr>
                            <th scope="col" class="text">{"Function"}</th>
                            {for ["Inclusive", "Exclusive", "Share", "Calls"].map(|title| html! { <th scope="col">{title}</th> })}
                        </tr>
                    </thead>
                    <tbody>{for rows}</tbody>
                </table>
            </div>
            if !pending.is_empty() {
                <button class="more" onclick={move |_| shown.set(4 * *shown)}>
                    {format!("Show more ({} left)", units::count(pending.len() as u64))}
                </button>
            }
        </section>
    }
}
