//! Finds functions by name, and steps through the calls of whatever is highlighted.

use tracedrop_analysis::Scope;
use tracedrop_analysis::find::{CallId, Seek};
use tracedrop_analysis::names::Regions;
use tracedrop_engine::queries::{CountCalls, FindCalls, Which};
use tracedrop_render::{Highlight, units};
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::engine::{Session, use_query};
use crate::keys::use_keys;
use crate::view::Action;
use crate::widgets::{typed, use_act, use_session, when_some};

#[derive(Clone, Copy)]
enum Step {
    Previous,
    Next,
    Longest,
}

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    /// The chosen lanes over the whole run.
    pub scope: Scope,
    pub regions: Option<Regions>,
    pub picked: Option<CallId>,
}

/// Goes to the first call that one of `tries` finds.
fn go_to_first(session: &Session, act: &Callback<Action>, tries: Vec<FindCalls>) {
    let (client, act) = (std::rc::Rc::downgrade(&session.client), act.clone());
    wasm_bindgen_futures::spawn_local(async move {
        for query in tries {
            let Some(asked) = client.upgrade().map(|client| client.ask(query)) else { return };
            if let Some(call) = asked.await.and_then(|answered| answered.answer.ok()?.first().cloned()) {
                return act.emit(Action::GoTo(call));
            }
        }
    });
}

fn tries(Props { scope, regions, picked }: &Props, step: Step) -> Vec<FindCalls> {
    let nearest = |seek| Which::Nearest { seek, ticks: 0..=u64::MAX, limit: 1 };
    // Past the last match, stepping starts over.
    let ways = match step {
        Step::Previous => [*picked, None].map(Seek::Before).map(nearest).into(),
        Step::Next => [*picked, None].map(Seek::After).map(nearest).into(),
        Step::Longest => vec![Which::Longest],
    };
    let find = |which| Some(FindCalls { scope: scope.clone(), regions: regions.clone()?, which });
    ways.into_iter().filter_map(find).collect()
}

#[component]
pub fn Search(props: &Props) -> Html {
    let (session, act, input) = (use_session(), use_act(), use_node_ref());
    let count = use_query(props.regions.clone().map(|regions| CountCalls(props.scope.clone(), regions)));
    let (own_props, own_act) = (props.clone(), act.clone());
    let step = Callback::from(move |step| go_to_first(&session, &own_act, tries(&own_props, step)));
    let (own_step, own_input) = (step.clone(), input.clone());
    use_keys(Callback::from(move |key: String| match key.as_str() {
        "/" => own_input.cast::<HtmlElement>().is_some_and(|input| input.focus().is_ok()),
        key => {
            let step =
                [("p", Step::Previous), ("n", Step::Next), ("l", Step::Longest)].into_iter().find(|own| own.0 == key);
            step.map(|(_, step)| own_step.emit(step)).is_some()
        }
    }));

    let text = if let Some(Regions::Matching(text)) = &props.regions { text.clone() } else { String::new() };
    let oninput = act.reform(|event: InputEvent| match typed(&event) {
        text if text.trim().is_empty() => Action::Highlight(Highlight::Nothing),
        text => Action::Highlight(Highlight::Regions(Regions::Matching(text))),
    });
    let onkeydown = when_some(&step, |event: KeyboardEvent| {
        (event.key() == "Enter").then_some(if event.shift_key() { Step::Previous } else { Step::Next })
    });
    let has_none = count.answer().is_none_or(|calls| **calls == 0);
    html! {
        <div class="group search" role="search">
            <input ref={input} type="search" aria-label="Search functions" placeholder="Search functions" spellcheck="false"
                title="A piece of a name, or a regular expression" value={text} {oninput} {onkeydown} />
            if props.regions.is_some() {
                <button aria-label="Previous match" disabled={has_none} onclick={step.reform(|_| Step::Previous)}>{"‹"}</button>
                <button aria-label="Next match" disabled={has_none} onclick={step.reform(|_| Step::Next)}>{"›"}</button>
                <button disabled={has_none} onclick={step.reform(|_| Step::Longest)}>{"Longest"}</button>
                <output>{count.answer().map(|calls| units::counted(**calls, "call"))}</output>
            }
        </div>
    }
}
