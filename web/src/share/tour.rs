//! The bars between the header and the timeline.

use yew::prelude::*;

use super::{Message, Props, Shared};

#[component]
pub fn Tour(Props { shared: Shared { guide, step, .. }, on_share, .. }: &Props) -> Html {
    let Some((number, own)) = step.and_then(|number| Some((number, guide.tour.get(number)?))) else {
        return Html::default();
    };
    let (go, steps) = (|to| on_share.reform(move |_| Message::Step(to)), guide.tour.len());
    let is_last = number + 1 == steps;
    html! {
        <section class="tour" aria-label="Tour">
            <div aria-live="polite">
                <b>{&guide.title}</b>
                <span class="facts">{format!("Step {} of {steps}", number + 1)}</span>
                <p>{&own.text}</p>
                if is_last && !guide.origin.is_empty() {
                    <small class="facts">{&guide.origin}</small>
                }
            </div>
            <div class="buttons">
                <button disabled={number == 0} onclick={go(number.checked_sub(1))}>{"Back"}</button>
                <button class="primary" onclick={go((!is_last).then_some(number + 1))}>{if is_last { "Finish" } else { "Next" }}</button>
                <button aria-label="End the tour" onclick={go(None)}>{"×"}</button>
            </div>
        </section>
    }
}

#[derive(PartialEq, Properties)]
pub struct RemarkProps {
    pub text: String,
    pub on_share: Callback<Message>,
}

/// What could not be done as a link asked.
#[component]
pub fn Remark(RemarkProps { text, on_share }: &RemarkProps) -> Html {
    html! {
        <div class="remark" role="status">
            <span>{text}</span>
            <button aria-label="Dismiss" onclick={on_share.reform(|_| Message::Dismiss)}>{"×"}</button>
        </div>
    }
}
