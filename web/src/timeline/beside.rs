//! What stands above and below the main timeline: a word on its clocks, and a second run.

use std::rc::Rc;

use tracedrop_engine::diagnosis::Timing;
use tracedrop_engine::guide::Guide;
use yew::prelude::*;

use super::Timeline;
use crate::engine::Session;
use crate::view::{Action, View};
use crate::widgets::{use_act, when_some};

/// Says so whenever the times are not the recorded ones.
pub fn timing_banner(wanted: &Timing, shown: &Timing, act: &Callback<Action>) -> Option<Html> {
    let text = match wanted {
        Timing::Corrected => "All views are on corrected clocks.",
        Timing::Predicted(_) => "All views show a prediction, not the recorded run.",
        Timing::Recorded | Timing::Replayed(_) => return None,
    };
    Some(html! {
        <div class="banner" role="status" aria-busy={(wanted != shown).to_string()}>
            {if wanted == shown { text } else { "Working out the new times…" }}
            <button onclick={act.reform(|_| Action::Retime(Timing::Recorded))}>{"Back to the recorded times"}</button>
        </div>
    })
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub view: Rc<View>,
    pub session: Session,
}

/// It shares only time with the main one: the numbers of lanes and functions mean nothing in another trace.
#[component]
pub fn SecondTimeline(Props { view, session }: &Props) -> Html {
    let act = use_act();
    let act = use_memo(act, |act| {
        when_some(act, |action| {
            matches!(action, Action::Show(_) | Action::Zoom { .. } | Action::Pan(_) | Action::Mark(_)).then_some(action)
        })
    });
    let own = View { range: view.range, marked: view.marked, longest_run_s: view.longest_run_s, ..View::default() };
    html! {
        <ContextProvider<Session> context={session.clone()}>
            <ContextProvider<Callback<Action>> context={Callback::clone(&act)}>
                <div class="second-name">{format!("B: {}", session.info.path)}</div>
                <ContextProvider<Rc<Guide>> context={Rc::<Guide>::default()}>
                    <Timeline view={Rc::new(own)} on_painted={Callback::noop()} />
                </ContextProvider<Rc<Guide>>>
            </ContextProvider<Callback<Action>>>
        </ContextProvider<Session>>
    }
}
