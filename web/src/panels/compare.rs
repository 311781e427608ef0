//! The open run against others: their differences, and how they scale.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::join_all;
use tracedrop_analysis::Scope;
use tracedrop_analysis::comparison::{Digest, differences, scaling};
use tracedrop_engine::diagnosis::DigestOf;
use tracedrop_render::{charts, diagnosis as tables, units};
use yew::prelude::*;

use super::{Props, with};
use crate::compared::Others;
use crate::engine::Session;
use crate::open::OpenButtons;
use crate::widgets::{DataTable, Figure, segments, use_session};

const SCALINGS: [(bool, &str); 2] = [(false, "Strong"), (true, "Weak")];

type Digests = Result<Rc<Vec<Digest>>, String>;

/// None while they are on their way.
#[hook]
fn use_digests(sessions: Vec<Session>, scope: Scope) -> Option<Digests> {
    let (answered, wanted) = (use_state(|| None), (sessions, scope));
    let setter = answered.setter();
    use_effect_with(wanted.clone(), move |wanted| {
        let (wanted, scope) = (wanted.clone(), &wanted.1);
        let asked = join_all(
            wanted.0.iter().filter(|_| wanted.0.len() > 1).map(|session| session.client.ask(DigestOf(scope.clone()))),
        );
        let (work, handle) = asked
            .map(move |answers| {
                let digests: Result<_, _> =
                    answers.into_iter().flatten().map(|own| own.answer.map(Rc::unwrap_or_clone)).collect();
                setter.set(Some((wanted, digests.map(Rc::new))));
            })
            .remote_handle();
        wasm_bindgen_futures::spawn_local(work);
        || drop(handle)
    });
    answered.as_ref().filter(|(own, _)| *own == wanted).map(|(_, digests)| digests.clone())
}

#[component]
pub fn ComparePanel(Props { scope, .. }: &Props) -> Html {
    let (session, others, is_weak) =
        (use_session(), use_context::<Others>().expect("the app provides it"), use_state(|| false));
    let sessions = [session.clone()].into_iter().chain(others.sessions.iter().map(|(_, own)| own.clone())).collect();
    let digests = use_digests(sessions, Scope { from_s: scope.from_s, to_s: scope.to_s, ..Scope::default() });
    let run = |letter: char, session: &Session, number: Option<u32>| {
        let path = &session.info.path;
        let remove = number.map(|number| {
            html! { <button class="link" aria-label={format!("Remove {path}")} onclick={others.on_remove.reform(move |_| number)}>{"remove"}</button> }
        });
        html! { <><dt>{letter}</dt><dd>{format!("{path}, {} ", units::seconds(session.info.catalog.duration_s))}{remove}</dd></> }
    };
    html! {
        <div aria-busy={(digests.is_none() || others.is_loading).to_string()}>
            <dl class="facts-list">
                {run('A', &session, None)}
                {for ('B'..).zip(&others.sessions).map(|(letter, (number, own))| run(letter, own, Some(*number)))}
            </dl>
            <p class="note">{if others.is_loading { "Reading…" } else { "While this tab is open, a trace that you drop or open is added here." }}</p>
            <div class="buttons"><OpenButtons /></div>
            {match (others.failure.as_ref(), digests.as_ref()) {
                (Some(reason), _) | (_, Some(Err(reason))) => html! { <p class="notice grave" role="status">{reason}</p> },
                _ => Html::default(),
            }}
            if let Some(Ok(runs)) = digests.filter(|own| own.as_ref().is_ok_and(|runs| runs.len() > 1)) {
                {comparison(&runs, is_weak)}
            }
        </div>
    }
}

fn comparison(runs: &Rc<Vec<Digest>>, is_weak: UseStateHandle<bool>) -> Html {
    let (a, b, weak) = (&runs[0], &runs[1], *is_weak);
    let sizes = scaling(runs, weak);
    html! {
        <>
            <DataTable title="Differences by category" table={Rc::new(tables::differences("Category", &differences(&a.categories, &b.categories)))} />
            <DataTable title="Differences by function" table={Rc::new(tables::differences("Function", &differences(&a.regions, &b.regions)))} first_rows=15 />
            <DataTable title="Scaling" table={Rc::new(tables::scaling(&sizes))}>
                {segments("Kind of scaling", &SCALINGS, weak, Callback::from(move |own| is_weak.set(own)))}
            </DataTable>
            if sizes.iter().any(|own| own.effort.processes != sizes[0].effort.processes) {
                <Figure title="Efficiency by size" draw={with(runs, move |own, style| charts::scaling(&scaling(own, weak), &style))} />
            }
        </>
    }
}
