//! The keyboard, and the list of what it and the pointer do.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlDialogElement};
use yew::prelude::*;

use crate::view::Action;

const ZOOM_STEP: f64 = 0.7;
const PAN_STEP: f64 = 0.15;

const HELP: [(&str, &str); 16] = [
    ("Wheel, pinch", "Zoom at the pointer"),
    ("Drag", "Pan; in the overview, move or draw the window"),
    ("Shift + drag, drag on the axis", "Mark a range for the summaries, and measure it"),
    ("Click", "Details of a call or message"),
    ("Double click", "Zoom to a call"),
    ("Wheel over lane names", "Scroll the lanes; with Ctrl, make them taller or thinner"),
    ("W, S or ↑, ↓", "Zoom in, zoom out"),
    ("A, D or ←, →", "Pan left, pan right"),
    ("F", "Zoom to the marked range or the picked call"),
    ("0", "Show the whole run"),
    ("/", "Search for functions"),
    ("N, P", "Next match, previous match"),
    ("L", "Longest match"),
    ("Esc", "Clear the pick, the mark and the highlight"),
    ("Back, forward", "Undo, redo"),
    ("?", "This list"),
];

/// Gives `on_key` each plain key press, in lower case, unless the user is typing. It says whether it used the key.
#[hook]
pub fn use_keys(on_key: Callback<String, bool>) {
    let newest = use_mut_ref(|| on_key.clone());
    newest.replace(on_key);
    use_effect_with((), move |()| {
        let options = EventListenerOptions::enable_prevent_default();
        let listener = EventListener::new_with_options(&window(), "keydown", options, move |event| {
            let event: &KeyboardEvent = event.unchecked_ref();
            // Panels keep the arrows for scrolling.
            let owners = if event.key().starts_with("Arrow") { ", aside, [role=separator]" } else { "" };
            let owners = format!("input:not([type=checkbox]), select, dialog{owners}");
            let is_taken =
                event.target_dyn_into::<Element>().is_some_and(|own| matches!(own.closest(&owners), Ok(Some(_))));
            let on_key = newest.borrow().clone();
            if !(is_taken || event.ctrl_key() || event.meta_key() || event.alt_key())
                && on_key.emit(event.key().to_lowercase())
            {
                event.prevent_default();
            }
        });
        || drop(listener)
    });
}

pub fn action_of(key: &str) -> Option<Action> {
    Some(match key {
        "w" | "arrowup" | "+" | "=" => Action::Zoom { at: 0.5, factor: ZOOM_STEP },
        "s" | "arrowdown" | "-" => Action::Zoom { at: 0.5, factor: 1.0 / ZOOM_STEP },
        "a" | "arrowleft" => Action::Pan(-PAN_STEP),
        "d" | "arrowright" => Action::Pan(PAN_STEP),
        "f" => Action::Focus,
        "0" => Action::Show(None),
        "escape" => Action::Clear,
        _ => return None,
    })
}

#[component]
pub fn Help() -> Html {
    let dialog = use_node_ref();
    let own = dialog.clone();
    let open = move || own.cast::<HtmlDialogElement>().is_some_and(|dialog| dialog.show_modal().is_ok());
    let on_key = open.clone();
    use_keys(Callback::from(move |key| key == "?" && on_key()));
    html! {
        <>
            <button aria-label="Keys and gestures" title="Keys and gestures" onclick={move |_| _ = open()}>{"?"}</button>
            <dialog ref={dialog} aria-labelledby="help-title">
                <h2 id="help-title">{"Keys and gestures"}</h2>
                <dl>
                    for (input, effect) in HELP {
                        <dt>{input}</dt>
                        <dd>{effect}</dd>
                    }
                </dl>
                <form method="dialog"><button>{"Close"}</button></form>
            </dialog>
        </>
    }
}
