use std::rc::Rc;

use tracedrop_analysis::catalog::Catalog;
use tracedrop_analysis::names::Regions;
use tracedrop_engine::queries::MainPhase;
use tracedrop_model::Category;
use tracedrop_render::axis::Range;
use tracedrop_render::timeline::Folding;
use tracedrop_render::units;
use yew::prelude::*;

use crate::engine::use_query;
use crate::save_as::SaveAs;
use crate::search::Search;
use crate::view::{Action, View};
use crate::widgets::{checked_input, menu, typed, use_act, use_session};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub view: Rc<View>,
}

#[component]
pub fn Toolbar(Props { view }: &Props) -> Html {
    let (act, session) = (use_act(), use_session());
    let (catalog, hidden) = (&session.info.catalog, view.lanes.hidden.len());
    let skip_start_up = use_query(Some(MainPhase)).answer().and_then(|phase| skip_button(**phase, view, catalog, &act));
    let switch = |label: &'static str, is_on: bool, action: Action| {
        html! { <label><input type="checkbox" checked={is_on} onchange={act.reform(move |_| action.clone())} />{label}</label> }
    };
    html! {
        <div class="toolbar">
            <Search scope={view.scope(None)} regions={view.overlays.highlight.regions().cloned()}
                picked={view.picked_call().map(|call| call.id)} />
            <span class="spacer" />
            {range_inputs(view.visible(catalog), &act)}
            <button disabled={view.range.is_none()} onclick={act.reform(|_| Action::Show(None))}>{"Whole run"}</button>
            {skip_start_up}
            <SaveAs selection={view.scope(view.marked.or(view.range))} />
            <span class="break" />
            <input class="lane-filter" type="search" aria-label="Filter lanes" placeholder="Filter lanes" spellcheck="false"
                title="Positions such as 0-3,8, a piece of a name, or a regular expression" value={view.lanes.pattern.clone()}
                oninput={act.reform(|event: InputEvent| Action::FilterLanes(typed(&event)))} />
            {menus(view, catalog, &act)}
            {switch("Messages", !view.overlays.hides_messages, Action::ToggleMessages)}
            {switch("I/O, markers", !view.overlays.hides_marks, Action::ToggleMarks)}
            if catalog.has_own_colours {
                {switch("Trace’s colours", !view.overlays.colours_by_category, Action::ToggleOwnColours)}
            }
            if catalog.has_tasks {
                {switch("Outliers", !view.overlays.tasks.hides_outliers, Action::ToggleOutliers)}
            } else if catalog.has_messages || catalog.has_collectives {
                {switch("Waits", view.overlays.shows_waits, Action::ToggleWaits)}
            }
            if catalog.has_tasks || catalog.has_messages || catalog.has_collectives {
                {switch("Critical path", view.overlays.tasks.shows_critical_path, Action::ToggleCriticalPath)}
            }
            if hidden > 0 {
                <button onclick={act.reform(|_| Action::ShowHidden)}>{format!("Show {hidden} hidden")}</button>
            }
        </div>
    }
}

/// It stands out while most of what is shown is start-up.
fn skip_button(phase: Range, view: &View, catalog: &Catalog, act: &Callback<Action>) -> Option<Html> {
    let is_advised = view.range.is_none() && phase.length_s() < catalog.duration_s / 2.0;
    (phase.length_s() < catalog.duration_s).then(|| html! {
        <button class={classes!(is_advised.then_some("primary"))} title="Show what lies between MPI_Init and MPI_Finalize"
            onclick={act.reform(move |_| Action::Show(Some(phase)))}>{"Skip start-up"}</button>
    })
}

fn range_inputs(visible: Range, act: &Callback<Action>) -> Html {
    let input = |label: &'static str, time_s: f64, with: fn(Range, f64) -> Range| {
        let show = move |text: &str| Ok(Action::Show(Some(with(visible, units::parse_seconds(text)?))));
        checked_input(label, "time", units::moment(time_s, visible.length_s() / 1000.0), show, act)
    };
    // An end that passes the other takes it along.
    html! {
        <div class="group">
            {input("From", visible.from_s, |range, from_s| {
                Range { from_s, to_s: if from_s < range.to_s { range.to_s } else { from_s + range.length_s() } }
            })}
            {input("to", visible.to_s, |range, to_s| {
                Range { to_s, from_s: if to_s > range.from_s { range.from_s } else { (to_s - range.length_s()).max(0.0) } }
            })}
        </div>
    }
}

fn menus(view: &View, catalog: &Catalog, act: &Callback<Action>) -> Html {
    let mut nestings = vec![(None, "Flat list".to_owned()), (Some(None), "Tree".to_owned())];
    nestings.extend(
        (1..=catalog.tree_depth).rev().map(|depth| (Some(Some(depth)), format!("Tree, folded at level {depth}"))),
    );
    let nesting = view.arrangement.tree.as_ref().map(|tree| tree.depth);
    let nest = act.reform(|own: Option<_>| Action::Nest(own.map(|depth| Folding { depth, ..Folding::default() })));

    let mut orders = vec![(None, "Sort by name".to_owned())];
    orders.extend(Category::ALL.map(|own| (Some(Regions::Category(own)), format!("Most {} first", own.label()))));
    let (sort_by, highlighted) = (&view.arrangement.sort_by, view.overlays.highlight.regions());
    for (regions, text) in
        [(sort_by.as_ref(), "Most time in the chosen functions"), (highlighted, "Most highlighted first")]
    {
        if regions.is_some() && orders.iter().all(|(own, _)| own.as_ref() != regions) {
            orders.push((regions.cloned(), text.to_owned()));
        }
    }

    let heat_maps = catalog.counters.iter().map(|(id, counter)| (Some(*id), format!("Heat map: {}", counter.name)));
    let paints: Vec<_> =
        [(None, if catalog.has_own_colours { "Colour by call" } else { "Colour by category" }.to_owned())]
            .into_iter()
            .chain(heat_maps)
            .collect();
    let layers = catalog.layers.iter().map(|(name, _)| (Some(name.clone()), format!("Layer: {name}")));
    let layers: Vec<_> = [(None, "Default layers".to_owned())].into_iter().chain(layers).collect();
    html! {
        <>
            {menu("Nesting of the lanes", nestings, &nesting, nest)}
            {menu("Order of the lanes", orders, sort_by, act.reform(Action::Sort))}
            if paints.len() > 1 {
                {menu("Colours", paints, &view.overlays.heat_map, act.reform(Action::HeatMap))}
            }
            if layers.len() > 2 {
                {menu("Layer", layers, &view.layer, act.reform(Action::Layer))}
            }
        </>
    }
}
