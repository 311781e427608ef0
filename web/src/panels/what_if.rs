//! The run time on another network, or with some functions made faster.

use tracedrop_analysis::Scope;
use tracedrop_analysis::diagnosis::WhatIf;
use tracedrop_analysis::names::Regions;
use tracedrop_engine::diagnosis::{Forecast, ForecastOf, Timing};
use tracedrop_engine::queries::CountCalls;
use tracedrop_render::table::Cell;
use tracedrop_render::units;
use tracedrop_replay::{Machine, Setting};
use yew::prelude::*;

use super::replay::control;
use crate::engine::use_query;
use crate::view::Action;
use crate::widgets::{checked_input, segments, use_act, use_session};

#[derive(Clone, Copy, PartialEq)]
enum Network {
    Recorded,
    Ideal,
    Other,
}

const NETWORKS: [(Network, &str); 3] =
    [(Network::Recorded, "As recorded"), (Network::Ideal, "Ideal"), (Network::Other, "Other")];
/// A cluster's network of today, to start from.
const USUAL: Machine =
    Machine { latency_s: 1e-6, bandwidth_mib_s: Some(16384.0), eager_limit: None, cpu_speed: 1.0, cores: None };

#[derive(PartialEq, Properties)]
pub struct Props {
    pub what_if: WhatIf,
}

#[component]
pub fn WhatIfForm(Props { what_if }: &Props) -> Html {
    let (act, timing) = (use_act(), use_session().info.timing.clone());
    let (what_if, setter, factor) = (what_if.clone(), act.reform(Action::Suppose), use_state(|| 2.0));
    let forecast = use_query((what_if != WhatIf::default()).then(|| ForecastOf(Scope::default(), what_if.clone())));
    let calls = use_query(what_if.faster.clone().map(|(regions, _)| CountCalls(Scope::default(), regions)));
    let (own, own_setter) = (what_if.clone(), setter.clone());
    let set_network = Callback::from(move |network| own_setter.emit(WhatIf { network, ..own.clone() }));
    let (network, pattern) = (
        what_if.network,
        if let Some((Regions::Matching(text), _)) = &what_if.faster { text.clone() } else { String::new() },
    );
    let set_faster = Callback::from(move |(pattern, factor): (String, f64)| {
        setter.emit(WhatIf {
            network,
            faster: (!pattern.trim().is_empty()).then_some((Regions::Matching(pattern), factor)),
        });
    });
    let kind = network
        .map_or(Network::Recorded, |own| if own == Machine::default() { Network::Ideal } else { Network::Other });
    let choose = set_network.reform(|kind| {
        (kind != Network::Recorded).then(|| if kind == Network::Ideal { Machine::default() } else { USUAL })
    });
    let (times, own_pattern) = (what_if.faster.as_ref().map_or(*factor, |own| own.1), pattern.clone());
    let set_factor = set_faster.reform(move |(_, value): (Setting, Option<f64>)| {
        factor.set(value.unwrap_or(1.0));
        (own_pattern.clone(), value.unwrap_or(1.0))
    });
    html! {
        <section class="what-if" aria-label="What if">
            <div class="caption"><h2>{"What if"}</h2></div>
            <div class="setting"><span>{"Network"}</span>{segments("Network", &NETWORKS, kind, choose)}</div>
            if let Some(machine) = network {
                {for [Setting::Latency, Setting::Bandwidth].map(|setting| {
                    control(setting, None, machine.get(setting), &set_network.reform(move |(setting, value)| Some(machine.with(setting, value))))
                })}
            }
            <div class="setting wide">
                {checked_input("Faster functions", "", pattern, move |text| Ok((text.to_owned(), times)), &set_faster)}
                <output>{calls.answer().map(|calls| units::counted(**calls, "call"))}</output>
            </div>
            {control(Setting::CpuSpeed, Some("Their speed"), Some(times), &set_factor)}
            if what_if != WhatIf::default() {
                {forecast.view(|forecast| outcome(**forecast, Timing::Predicted(what_if.clone()), &timing, &act))}
            }
        </section>
    }
}

fn outcome(
    Forecast { recorded_s, duration_s, .. }: Forecast,
    wanted: Timing,
    shown: &Timing,
    act: &Callback<Action>,
) -> Html {
    let is_shown = wanted == *shown;
    html! {
        <>
            <p class="forecast">
                {"The run would take "}<b>{units::seconds(duration_s)}</b>
                {format!(" in place of {}, which is {} as fast.", units::seconds(recorded_s), Cell::Factor(recorded_s / duration_s))}
            </p>
            <button disabled={is_shown} onclick={act.reform(move |_| Action::Retime(wanted.clone()))}>{"Show the predicted timeline"}</button>
        </>
    }
}
