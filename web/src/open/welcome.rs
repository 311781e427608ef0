use gloo::utils::document;
use js_sys::Array;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::gallery::Exhibits;
use super::{Source, chosen_files};
use crate::share::address;
use crate::widgets::when_some;

const DEMO: &str = "demos/stencil.tar.gz";

#[derive(PartialEq, Properties)]
pub struct InputProps {
    pub on_open: Callback<Source>,
}

#[component]
pub fn FileInputs(InputProps { on_open }: &InputProps) -> Html {
    let onchange = when_some(on_open, |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let files = Array::from(&input.files()?.into());
        // Or choosing the same file again would be no change.
        input.set_value("");
        (files.length() > 0).then(|| chosen_files(&files))
    });
    html! {
        <>
            <input id="open-files" type="file" multiple=true hidden=true onchange={&onchange} />
            <input id="open-folder" type="file" webkitdirectory=true hidden=true {onchange} />
        </>
    }
}

#[component]
pub fn OpenButtons() -> Html {
    let click = |id: &'static str| {
        move |_| document().get_element_by_id(id).iter().for_each(|input| input.unchecked_ref::<HtmlElement>().click())
    };
    html! {
        <>
            <button onclick={click("open-folder")}>{"Open folder"}</button>
            <button onclick={click("open-files")}>{"Open files"}</button>
        </>
    }
}

#[derive(PartialEq, Properties)]
pub struct WelcomeProps {
    pub failure: Option<String>,
    /// The local trace that a link has a view of.
    pub awaited: Option<String>,
    pub on_retry: Callback<()>,
    pub on_open: Callback<Source>,
}

#[component]
pub fn Welcome(WelcomeProps { failure, awaited, on_retry, on_open }: &WelcomeProps) -> Html {
    html! {
        <main class="welcome">
            if let Some(failure) = failure {
                <div class="failure">
                    <p role="alert">{failure}</p>
                    if address::trace().is_some() {
                        <button onclick={on_retry.reform(drop)}>{"Try again"}</button>
                    }
                </div>
            }
            if let Some(path) = awaited {
                <p class="awaited" role="status">
                    {"This link shows a view of "}<b>{path}</b>{". Drop that trace here, and the view comes back."}
                </p>
            }
            <div class="drop-zone">
                <h2>{"Drop a trace here"}</h2>
                <p>{"See what every rank and thread of a parallel run was doing, and where its time went."}</p>
                <div class="buttons">
                    <OpenButtons />
                    <button class="primary" onclick={on_open.reform(|_| Source::Url(DEMO.into()))}>{"Try a demo"}</button>
                </div>
            </div>
            if address::embedding().is_none() {
                <Exhibits />
            }
            <dl>
                <dt>{"Formats"}</dt>
                <dd>{"OTF2 (Score-P, EZTrace), OTF (VampirTrace), Paraver (Extrae), Dimemas, Paje (SimGrid), Chrome JSON (PyTorch, rocprof, clang), Darshan, SDDF (Pablo, PVM), and StarPU’s raw traces and event counts"}</dd>
                <dt>{"What to drop"}</dt>
                <dd>{"The trace’s folder, all its files, or a .tar or .zip of it; also compressed as .gz, .zst, .xz or .bz2"}</dd>
                <dt>{"Privacy"}</dt>
                <dd>{"The trace is read in this tab and never leaves your computer"}</dd>
            </dl>
        </main>
    }
}

#[derive(PartialEq, Properties)]
pub struct ChoiceProps {
    /// The path and format of each.
    pub traces: Vec<(String, String)>,
    pub on_choose: Callback<usize>,
}

#[component]
pub fn Choice(ChoiceProps { traces, on_choose }: &ChoiceProps) -> Html {
    html! {
        <main class="welcome">
            <h2>{format!("These files hold {} traces. Which one?", traces.len())}</h2>
            <ul class="choice">
                for (index, (path, format)) in traces.iter().enumerate() {
                    <li><button onclick={on_choose.reform(move |_| index)}>{path}<span>{format}</span></button></li>
                }
            </ul>
        </main>
    }
}
