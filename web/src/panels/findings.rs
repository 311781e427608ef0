//! The reasons why the run is slow, in words.

use tracedrop_analysis::Scope;
use tracedrop_analysis::finding::Finding;
use tracedrop_engine::diagnosis::DiagnosisOf;
use tracedrop_render::units;
use tracedrop_worker::protocol::Stage;
use yew::prelude::*;

use crate::engine::use_query;
use crate::view::{Action, Tab};
use crate::widgets::{use_act, use_session};

const FIRST_FINDINGS: usize = 3;

pub fn findings(findings: &[Finding], gives_advice: bool, act: &Callback<Action>) -> Html {
    let item = |finding: &Finding| {
        let (evidence, has_evidence) = (finding.evidence.clone(), finding.evidence != Default::default());
        html! {
            <li>
                <b title="What it costs a lane, on average">{format!("{} lost. ", units::seconds(finding.cost_s))}</b>
                {&finding.text}{" "}
                if has_evidence {
                    <button class="link" onclick={act.reform(move |_| Action::Examine(evidence.clone()))}>{"Show me"}</button>
                }
                if gives_advice {
                    <p class="note">{&finding.advice}</p>
                }
            </li>
        }
    };
    match findings {
        [] => {
            html! { <p class="note">{"Nothing stands out: no imbalance, wait or overhead takes a notable part of the run."}</p> }
        }
        _ => html! { <ol class="findings">{for findings.iter().map(item)}</ol> },
    }
}

/// The first few of the whole run. They hold still while the user looks at their evidence.
#[component]
pub fn FirstFindings() -> Html {
    let (act, session) = (use_act(), use_session());
    let (is_asked_for, unfetched) = (use_state(|| false), session.info.remote_bytes);
    let unfetched = unfetched.filter(|_| !*is_asked_for);
    let asked =
        use_query((session.stage == Stage::Matched && unfetched.is_none()).then(|| DiagnosisOf(Scope::default())));
    let content = match asked.latest.as_ref().map(|latest| &latest.answer) {
        _ if session.info.catalog.has_only_totals && !session.info.catalog.has_io => return Html::default(),
        Some(Ok(diagnosis)) => {
            findings(&diagnosis.findings[..diagnosis.findings.len().min(FIRST_FINDINGS)], false, &act)
        }
        Some(Err(reason)) => html! { <p class="note">{reason}</p> },
        None if unfetched.is_some() => html! {
            <p class="note">
                <button class="link" onclick={move |_| is_asked_for.set(true)}>{"Look for causes"}</button>
                {unfetched.map(|bytes| format!(", which fetches most of the trace’s {}.", units::bytes(bytes as f64)))}
            </p>
        },
        None => html! { <p class="note">{"Looking for causes…"}</p> },
    };
    html! {
        <section class="first-findings" aria-label="Main findings" data-is-current={(asked.is_current && asked.latest.is_some()).to_string()}>
            <div class="caption">
                <h2>{"Where the run loses time"}</h2>
                <button class="link" onclick={act.reform(|_| Action::Tab(Tab::Diagnosis))}>{"Full diagnosis"}</button>
            </div>
            {content}
        </section>
    }
}
