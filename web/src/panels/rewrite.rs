//! Cutting a task trace by phase, and translating its tasks to threads.

use futures::FutureExt;
use futures::future::RemoteHandle;
use tracedrop_formats::{Phases, Rewrite};
use yew::prelude::*;

use crate::open::{NamedFile, Source};
use crate::widgets::{file_stem, menu, save_file, use_session};

#[derive(Clone, PartialEq)]
enum State {
    Idle,
    Working(f32),
    Refused(String),
}

/// `run.trf` becomes `run-cut-2-4.trf`.
fn new_name(path: &str, Rewrite { phases, translates }: Rewrite) -> String {
    let stem = file_stem(path);
    let range =
        [phases.begin, phases.end].map(|phase| phase.map_or(String::new(), |phase| phase.to_string())).join("-");
    let name = format!("{stem}-{}-{range}", if translates { "threads" } else { "cut" });
    format!("{}.trf", name.trim_end_matches('-'))
}

#[component]
pub fn Rewriting() -> Html {
    let (session, on_open) = (use_session(), use_context::<Callback<Source>>().expect("the app provides it"));
    let (phases, state) = (use_state(Phases::default), use_state(|| State::Idle));
    // Dropping the handle cancels the work.
    let work = use_mut_ref(|| None::<RemoteHandle<()>>);
    let (outcome, chosen, setter) = (session.info.replay.clone().unwrap_or_default(), *phases, state.setter());
    let start = Callback::from(move |translates| {
        let (rewrite, setter, on_open) = (Rewrite { phases: chosen, translates }, setter.clone(), on_open.clone());
        let (path, reporter) = (new_name(&session.info.path, rewrite), setter.clone());
        setter.set(State::Working(0.0));
        let written = session.client.rewrite(rewrite, move |done| reporter.set(State::Working(done)));
        let (finish, handle) = written
            .map(move |written| {
                setter.set(written.as_ref().err().cloned().map_or(State::Idle, State::Refused));
                let Ok(file) = written.map(|blob| NamedFile { path, blob }) else { return };
                if translates { on_open.emit(Source::Made(file)) } else { save_file(&file) }
            })
            .remote_handle();
        work.replace(Some(handle));
        wasm_bindgen_futures::spawn_local(finish);
    });
    let mut numbers: Vec<_> = outcome.phases.iter().map(|&(phase, _)| phase).collect();
    numbers.sort();
    let options = |open_end: &str, word: &str| {
        let named = numbers.iter().map(|&phase| (Some(phase), format!("{word} phase {phase}")));
        [(None, open_end.to_owned())].into_iter().chain(named).collect()
    };
    let choose = |change: fn(Phases, Option<u64>) -> Phases| {
        let phases = phases.setter();
        Callback::from(move |phase| phases.set(change(chosen, phase)))
    };
    html! {
        <>
            <div class="caption"><h2>{"Phases and tasks"}</h2></div>
            if !numbers.is_empty() {
                <div class="buttons rewriting">
                    {menu("First phase", options("From the start", "From"), &chosen.begin, choose(|own, begin| Phases { begin, ..own }))}
                    {menu("Phase to stop at", options("to the end", "until"), &chosen.end, choose(|own, end| Phases { end, ..own }))}
                </div>
            }
            <div class="buttons rewriting" aria-busy={matches!(*state, State::Working(_)).to_string()}>
                if outcome.has_serial_tasks {
                    <button class="primary" title="See how the tasks would run in parallel" onclick={start.reform(|_| true)}>
                        {"Translate to threads"}
                    </button>
                }
                <button onclick={start.reform(|_| false)}>{"Cut and save"}</button>
                if let State::Working(done) = *state {
                    <progress aria-label="Writing" value={done.to_string()} />
                }
            </div>
            if let State::Refused(reason) = &*state {
                <p class="notice grave" role="status">{reason}</p>
            }
        </>
    }
}
