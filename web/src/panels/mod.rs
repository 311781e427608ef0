//! The summaries beside the timeline. Each follows the visible or marked range and the chosen lanes.

mod about;
mod calls;
mod compare;
mod details;
mod diagnosis;
mod dock;
mod durations;
mod findings;
mod io;
mod io_details;
mod lanes;
mod messages;
mod profile;
mod records;
mod replay;
mod rewrite;
mod tasks;
mod what_if;

pub use about::notices;
pub use dock::Dock;
use tracedrop_analysis::Scope;
use tracedrop_render::axis::Range;
use tracedrop_render::{Highlight, units};
use tracedrop_replay::Machine;
use yew::prelude::*;

use crate::view::{Action, Panel, Tab};
use crate::widgets::{segments, use_act, use_session};

const TABS: [(Tab, &str); 11] = [
    (Tab::Replay, "Replay"),
    (Tab::Profile, "Profile"),
    (Tab::Diagnosis, "Diagnosis"),
    (Tab::Lanes, "Lanes"),
    (Tab::Calls, "Call tree"),
    (Tab::Messages, "Messages"),
    (Tab::Tasks, "Tasks"),
    (Tab::Io, "I/O"),
    (Tab::Compare, "Compare"),
    (Tab::Records, "Records"),
    (Tab::About, "About"),
];

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub scope: Scope,
    pub is_marked: bool,
    pub panel: Panel,
    pub highlight: Highlight,
    pub machine: Machine,
}

#[component]
pub fn Panels(props: &Props) -> Html {
    let (act, tab, own) = (use_act(), props.panel.tab, props.clone());
    let info = use_session().info;
    let tabs: Vec<_> = TABS.into_iter().filter(|&(own, _)| info.has_tab(own)).collect();
    let content = match tab {
        Tab::Profile => html! { <><findings::FirstFindings /><profile::ProfilePanel ..own /></> },
        Tab::Diagnosis => html! { <diagnosis::DiagnosisPanel ..own /> },
        Tab::Compare => html! { <compare::ComparePanel ..own /> },
        Tab::Lanes => html! { <lanes::LanesPanel ..own /> },
        Tab::Calls => html! { <calls::CallsPanel ..own /> },
        Tab::Messages => html! { <messages::MessagesPanel ..own /> },
        Tab::Tasks => html! { <tasks::TasksPanel ..own /> },
        Tab::Io => html! { <io::IoPanel ..own /> },
        Tab::Replay => html! { <replay::ReplayPanel ..own /> },
        Tab::Records => html! { <records::RecordsPanel ..own /> },
        Tab::About => html! { <about::AboutPanel /> },
    };
    html! {
        <>
            <nav class="tabs" aria-label="Summaries">{segments("Summary", &tabs, tab, act.reform(Action::Tab))}</nav>
            <div class="scope">
                <span>{covered(props)}</span>
                if props.is_marked {
                    <button onclick={act.reform(|_| Action::Focus)}>{"Zoom"}</button>
                    <button onclick={act.reform(|_| Action::Mark(None))}>{"Unmark"}</button>
                }
            </div>
            <div class="panel" tabindex="0">{content}</div>
        </>
    }
}

fn covered(Props { scope, is_marked, panel, .. }: &Props) -> String {
    let is_of_whole = matches!(panel.tab, Tab::About | Tab::Replay);
    let is_of_all = scope.lanes == Default::default() || is_of_whole || panel.tab == Tab::Compare;
    let lanes = if is_of_all { "all lanes" } else { "the shown lanes" };
    match scope
        .from_s
        .zip(scope.to_s)
        .filter(|_| !is_of_whole && (*is_marked || panel.tab != Tab::Diagnosis))
        .map(|(from_s, to_s)| Range { from_s, to_s })
    {
        Some(range) => {
            let kind = if *is_marked { "Marked" } else { "Visible" };
            format!("{kind}: {} ({}), {lanes}", range.label(), units::seconds(range.length_s()))
        }
        None => format!("The whole run, {lanes}"),
    }
}

/// A callback that owns its share of an answer.
fn with<A: 'static, I, O>(answer: &std::rc::Rc<A>, work: impl Fn(&A, I) -> O + 'static) -> Callback<I, O> {
    let answer = answer.clone();
    Callback::from(move |input| work(&answer, input))
}
