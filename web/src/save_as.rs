//! Saving the trace, or the selected part of it, in another format.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::RemoteHandle;
use tracedrop_analysis::Scope;
use tracedrop_analysis::names::Regions;
use tracedrop_engine::guide::Guide;
use tracedrop_engine::saving::{Excerpt, Form, Saving};
use tracedrop_render::units;
use tracedrop_worker::protocol::Stage;
use web_sys::HtmlDialogElement;
use yew::prelude::*;

use crate::open::NamedFile;
use crate::widgets::{file_stem, menu, save_file, typed, use_session};

enum State {
    Idle,
    Working(f32),
    /// The name of the file, and what it lacks.
    Saved(String, Vec<String>),
    Refused(String),
}

#[derive(PartialEq, Properties)]
pub struct Props {
    /// What the summaries cover.
    pub selection: Scope,
}

#[component]
pub fn SaveAs(Props { selection }: &Props) -> Html {
    let (session, dialog) = (use_session(), use_node_ref());
    let guide = use_context::<Rc<Guide>>().expect("the app provides it");
    let (form, dropped) = (use_state(|| Form::Packed), use_state(String::new));
    let (is_selection, state) = (use_state(|| false), use_state(|| State::Idle));
    // Dropping the handle cancels the work.
    let work = use_mut_ref(|| None::<RemoteHandle<()>>);
    let whole = Scope { layer: selection.layer.clone(), ..Scope::default() };
    let open = |of_selection: bool| {
        let (dialog, is_selection, state) = (dialog.clone(), is_selection.setter(), state.setter());
        move |_| {
            is_selection.set(of_selection);
            state.set(State::Idle);
            dialog.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal());
        }
    };
    let saving = Saving {
        excerpt: Excerpt {
            scope: if *is_selection { selection.clone() } else { whole.clone() },
            dropped: (*is_selection && !dropped.trim().is_empty()).then(|| Regions::Matching(dropped.to_string())),
        },
        form: *form,
        guide: Guide::clone(&guide),
        stem: format!("{}{}", file_stem(&session.info.path), if *is_selection { "-part" } else { "" }),
    };
    let (client, setter, own_work) = (session.client.clone(), state.setter(), work.clone());
    let save = move |_| {
        let Saving { form, stem, .. } = &saving;
        let path = format!("{stem}.{}{}", form.ending(), if form.is_one_file() { "" } else { ".zip" });
        let (setter, reporter) = (setter.clone(), setter.clone());
        setter.set(State::Working(0.0));
        let saved = client.save(saving.clone(), move |done| reporter.set(State::Working(done)));
        let (finish, handle) = saved
            .map(move |saved| {
                setter.set(saved.map_or_else(State::Refused, |(blob, losses)| {
                    save_file(&NamedFile { path: path.clone(), blob });
                    State::Saved(path, losses)
                }));
            })
            .remote_handle();
        own_work.replace(Some(handle));
        wasm_bindgen_futures::spawn_local(finish);
    };
    let (choose, set_dropped) = (form.setter(), dropped.setter());
    let formats = Form::all().map(|own| (own, own.label().to_owned())).collect();
    let (is_read, is_working) = (session.stage > Stage::Reading, matches!(*state, State::Working(_)));
    html! {
        <>
            <button disabled={!is_read} onclick={open(false)}>{"Save as"}</button>
            <button disabled={!is_read || *selection == whole} onclick={open(true)}
                title="Save the marked or visible range of the shown lanes">{"Save selection"}</button>
            <dialog ref={dialog.clone()} class="save-as" aria-labelledby="save-title" onclose={move |_| drop(work.take())}>
                <h2 id="save-title">{if *is_selection { "Save selection" } else { "Save as" }}</h2>
                if *is_selection {
                    <p class="note">{describe(selection, session.info.catalog.duration_s)}</p>
                    <label>{"Drop functions"}
                        <input spellcheck="false" placeholder="Text or a regular expression" value={dropped.to_string()}
                            oninput={move |event: InputEvent| set_dropped.set(typed(&event))} />
                    </label>
                }
                <div class="buttons">
                    {menu("Format", formats, &*form, Callback::from(move |own| choose.set(own)))}
                    <button class="primary" onclick={save}>{"Save"}</button>
                    <span class="spacer" />
                    <form method="dialog"><button>{if is_working { "Cancel" } else { "Close" }}</button></form>
                </div>
                <div role="status">{outcome(&state)}</div>
            </dialog>
        </>
    }
}

fn describe(selection: &Scope, duration_s: f64) -> String {
    let (from_s, to_s) = (selection.from_s.unwrap_or(0.0), selection.to_s.unwrap_or(duration_s));
    let [from, to] = [from_s, to_s].map(|time_s| units::moment(time_s, (to_s - from_s) / 1000.0));
    format!("The shown lanes, from {from} to {to}. Calls that cross an edge are clipped.")
}

fn outcome(state: &State) -> Html {
    match state {
        State::Idle => Html::default(),
        State::Working(done) => html! { <progress aria-label="Writing" value={done.to_string()} /> },
        State::Refused(reason) => html! { <p class="notice grave">{reason}</p> },
        State::Saved(name, losses) => html! {
            <>
                <p>{format!("Saved {name}.")}</p>
                <ul>for loss in losses { <li>{loss}</li> }</ul>
            </>
        },
    }
}
