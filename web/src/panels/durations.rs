use std::ops::RangeInclusive;
use std::rc::Rc;

use tracedrop_analysis::Scope;
use tracedrop_analysis::find::Seek;
use tracedrop_analysis::names::Regions;
use tracedrop_engine::queries::{DurationsOf, FindCalls, Which};
use tracedrop_render::picture::Target;
use tracedrop_render::{charts, tables};
use yew::prelude::*;

use super::with;
use crate::engine::use_query;
use crate::view::Action;
use crate::widgets::{DataTable, Figure, use_act};

const CALLS_LISTED: usize = 50;

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub scope: Scope,
    pub regions: Regions,
}

/// A histogram of how long the highlighted calls last. A bar lists its calls, and each of those leads to the timeline.
#[component]
pub fn Durations(props: &Props) -> Html {
    let (act, chosen) = (use_act(), use_state(|| None::<(Props, RangeInclusive<u64>)>));
    let bar = chosen.as_ref().filter(|(own, _)| own == props).map(|(Props { scope, regions }, ticks)| FindCalls {
        scope: scope.clone(),
        regions: regions.clone(),
        which: Which::Nearest { seek: Seek::After(None), ticks: ticks.clone(), limit: CALLS_LISTED },
    });
    let (calls, own_props) = (use_query(bar.clone()), props.clone());
    let on_target = Callback::from(move |target| {
        if let Target::Durations(ticks) = target {
            chosen.set(Some((own_props.clone(), ticks)));
        }
    });
    let histogram = use_query(Some(DurationsOf(props.scope.clone(), props.regions.clone()))).view(|bins| {
        html! {
            <Figure title="Durations of the highlighted calls" {on_target} table={with(bins, |own, ()| tables::durations(own))}
                draw={with(bins, |own, style| charts::durations(own, &style))} />
        }
    });
    let list = match bar {
        None => html! { <p class="note">{"Click a bar to list its calls."}</p> },
        Some(_) => calls.view(|calls| {
            let own = calls.clone();
            let on_row = act.reform(move |row: usize| Action::GoTo(own[row].clone()));
            html! { <DataTable title="First calls of that bar" table={Rc::new(tables::calls(calls))} {on_row} /> }
        }),
    };
    html! { <>{histogram}{list}</> }
}
