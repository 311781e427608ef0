//! Findings, efficiencies, waits and the critical path, for the run or the marked range.

use std::rc::Rc;

use tracedrop_analysis::Scope;
use tracedrop_analysis::diagnosis::{Diagnosis, Efficiency, Instance};
use tracedrop_analysis::finding::Evidence;
use tracedrop_analysis::names::Regions;
use tracedrop_engine::diagnosis::{DiagnosisOf, Timing};
use tracedrop_render::axis::Range;
use tracedrop_render::diagnosis::{self as tables, ACCEPTABLE, Factor};
use tracedrop_render::{Highlight, units};
use yew::prelude::*;

use super::findings::findings;
use super::what_if::WhatIfForm;
use super::{Props, with};
use crate::engine::use_query;
use crate::view::Action;
use crate::widgets::{DataTable, SaveCsv, use_act, use_session, when_some};

const FIRST_ROWS: usize = 8;
const CAUSED_COLUMN: usize = 2;

#[component]
pub fn DiagnosisPanel(Props { scope, is_marked, panel, .. }: &Props) -> Html {
    let (act, info) = (use_act(), use_session().info);
    // Zooming to a finding's evidence must not change the findings.
    let scope = if *is_marked { scope.clone() } else { Scope { from_s: None, to_s: None, ..scope.clone() } };
    use_query(Some(DiagnosisOf(scope))).view(|diagnosis| {
        let Diagnosis { interval_s: (from_s, to_s), efficiency, gap, notes, has_corrected_clocks, .. } = &**diagnosis;
        html! {
            <>
                <p class="note">{format!("From {}. Mark a range to diagnose that instead.", Range::between(*from_s, *to_s).label())}</p>
                {for notes.iter().map(|note| html! { <p class="notice">{note}</p> })}
                if *has_corrected_clocks && info.timing == Timing::Recorded {
                    <button onclick={act.reform(|_| Action::Retime(Timing::Corrected))}>{"Show the timeline on corrected clocks"}</button>
                }
                <div class="caption"><h2>{"Findings"}</h2></div>
                {findings(&diagnosis.findings, true, &act)}
                {efficiency.map(efficiency_tree)}
                if let Some(gap) = gap {
                    <p class="notice">{format!("Waits for messages, the critical path, serialisation and transfer are unknown: {gap}.")}</p>
                }
                {waits(diagnosis, &act)}
                {critical_path(diagnosis, &act)}
                if gap.is_none() && info.replay.is_none() {
                    <WhatIfForm what_if={panel.what_if.clone()} />
                }
            </>
        }
    })
}

fn efficiency_tree(efficiency: Efficiency) -> Html {
    let row = |Factor { depth, name, value, meaning }| {
        let bar = value.map(|value| format!("--share: {:.1}%", 100.0 * value));
        html! {
            <li style={format!("margin-left: {}px", 14 * depth)}>
                <span>{name}</span>
                <b class={classes!(value.is_some_and(|value| value < ACCEPTABLE).then_some("low"))} style={bar}>
                    {value.map_or("unknown".into(), units::share)}
                </b>
                <small>{meaning}</small>
            </li>
        }
    };
    html! {
        <>
            <div class="caption"><h2>{"Efficiency"}</h2><SaveCsv title="Efficiency" table={move |()| tables::efficiency_table(&efficiency)} /></div>
            <ul class="factors">{for tables::factors(&efficiency).into_iter().map(row)}</ul>
            <p class="note">{"Each is the product of those under it. From 80% up is commonly taken as acceptable."}</p>
        </>
    }
}

fn waits(diagnosis: &Rc<Diagnosis>, act: &Callback<Action>) -> Option<Html> {
    let waits = Some(&diagnosis.waits).filter(|waits| !waits.sites.is_empty())?;
    let examine = |worst: fn(&Diagnosis, usize) -> Instance| {
        let worst = with(diagnosis, worst);
        act.reform(move |row| {
            Action::Examine(Evidence {
                span_s: Some(worst.emit(row).span_s),
                lane: Some(worst.emit(row).waiter),
                ..Evidence::default()
            })
        })
    };
    let own = diagnosis.clone();
    let on_lane =
        act.reform(move |row: usize| Action::ToggleHighlight(Highlight::Lanes(vec![own.waits.lanes[row].lane])));
    Some(html! {
        <>
            <DataTable title="Waits by kind" table={Rc::new(tables::wait_kinds(diagnosis))} />
            <DataTable title="Waits by call path" table={Rc::new(tables::wait_sites(waits))} first_rows={FIRST_ROWS}
                on_row={examine(|own, row| own.waits.sites[row].worst)} />
            <DataTable title="Who waits for whom" table={Rc::new(tables::wait_causes(waits))} first_rows={FIRST_ROWS}
                on_row={examine(|own, row| own.waits.causes[row].worst)} />
            <DataTable title="Waits by lane" table={Rc::new(tables::wait_lanes(waits))} first_rows={FIRST_ROWS}
                sorted_by={CAUSED_COLUMN} on_row={on_lane} />
        </>
    })
}

fn critical_path(diagnosis: &Rc<Diagnosis>, act: &Callback<Action>) -> Option<Html> {
    let path = diagnosis.critical_path.as_ref()?;
    let (regions, (lane, on_lane_s)) = (path.regions.clone(), path.lanes.first()?);
    let on_row = when_some(act, move |row: usize| {
        Some(Action::ToggleHighlight(Highlight::Regions(Regions::One(regions[row].region.as_ref()?.id))))
    });
    Some(html! {
        <>
            <DataTable title="Critical path" table={Rc::new(tables::path_profile(path))} first_rows={FIRST_ROWS} {on_row} />
            <p class="note">
                {format!(
                    "Only work on this path makes the run longer; {} of it is on {lane}. Imbalance is what a function takes there beyond its time on an average lane.",
                    units::share(on_lane_s / path.length_s),
                )}
            </p>
        </>
    })
}
