//! For a trace that found no room: what is missing, and a form to load a part of it.

use tracedrop_analysis::{LaneFilter, Scope};
use tracedrop_engine::portion::PortionOf;
use tracedrop_model::NoticeKind;
use tracedrop_render::units;
use yew::prelude::*;

use super::Source;
use crate::widgets::{checked_input, use_session};

fn parse_edge(text: &str) -> Result<Option<f64>, String> {
    (!text.trim().is_empty()).then(|| units::parse_seconds(text)).transpose()
}

#[component]
pub fn LoadPart() -> Html {
    let (session, on_open) = (use_session(), use_context::<Callback<Source>>().expect("the app provides it"));
    let (from_s, to_s, pattern) = (use_state(|| None), use_state(|| None), use_state(String::new));
    let refusal = use_state(|| None::<String>);
    let Some(notice) = session.info.catalog.notices.iter().find(|own| own.kind == NoticeKind::OutOfRoom) else {
        return Html::default();
    };
    let lanes = LaneFilter { pattern: String::clone(&pattern), ..LaneFilter::default() };
    let scope = Scope { from_s: *from_s, to_s: *to_s, lanes, layer: None };
    let (client, set_refusal) = (session.client.clone(), refusal.setter());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        let (asked, input) = (client.ask(PortionOf(scope.clone())), client.input.clone());
        let (on_open, set_refusal) = (on_open.clone(), set_refusal.clone());
        wasm_bindgen_futures::spawn_local(async move {
            match asked.await.map(|answered| answered.answer) {
                Some(Ok(portion)) => on_open.emit(Source::Part(input, portion)),
                refused => set_refusal.set(refused.and_then(Result::err)),
            }
        });
    };
    let edge = |label, edge: &UseStateHandle<Option<f64>>| {
        let (shown, setter) = (edge.map(|time_s| units::moment(time_s, 1e-9)), edge.setter());
        checked_input(label, "time", shown.unwrap_or_default(), parse_edge, &Callback::from(move |own| setter.set(own)))
    };
    let setter = pattern.setter();
    let on_lanes = Callback::from(move |own| setter.set(own));
    html! {
        <form class="banner part" aria-label="Load a part" {onsubmit}>
            <p role="status">{notice.to_string()}{" You can load a time range or some lanes (0-15) in its place."}</p>
            {edge("Load from", &from_s)}
            {edge("Load to", &to_s)}
            {checked_input("Load lanes", "time", String::clone(&pattern), |text| Ok(text.to_owned()), &on_lanes)}
            <button class="primary">{"Load this part"}</button>
            {refusal.as_ref().map(|reason| html! { <p role="status">{reason}</p> })}
        </form>
    }
}
