use tracedrop_analysis::Scope;
use tracedrop_analysis::names::Regions;
use tracedrop_render::Highlight;
use yew::prelude::*;

use super::details::{CallCard, MessageCard};
use super::durations::Durations;
use crate::view::{Action, Picked};
use crate::widgets::use_act;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scope: Scope,
    pub picked: Option<Picked>,
    pub regions: Option<Regions>,
}

/// Under the summaries: the picked call or message, or else the calls of the highlighted functions.
#[component]
pub fn Dock(Props { scope, picked, regions }: &Props) -> Html {
    let act = use_act();
    let (content, close) = match (picked, regions.clone()) {
        (Some(Picked::Call(call)), _) => (html! { <CallCard call={call.id} /> }, Action::Pick(None)),
        (Some(Picked::Message(message)), _) => (html! { <MessageCard message={*message} /> }, Action::Pick(None)),
        (None, Some(regions)) => {
            (html! { <Durations scope={scope.clone()} {regions} /> }, Action::Highlight(Highlight::Nothing))
        }
        (None, None) => return Html::default(),
    };
    html! {
        <section class="dock" aria-label="Details">
            <button class="close" aria-label="Close the details" onclick={act.reform(move |_| close.clone())}>{"×"}</button>
            {content}
        </section>
    }
}
