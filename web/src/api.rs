//! `window.tracedrop`, for scripts.

use futures::channel::oneshot;
use gloo::utils::window;
use js_sys::{Array, Error, JSON, Object, Promise, Reflect};
use serde::Deserialize;
use tracedrop_analysis::Scope;
use tracedrop_engine::queries::SummaryJson;
use tracedrop_render::axis::Range;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::File;
use yew::html::Scope as Link;

use crate::app::{App, Message};
use crate::engine::Session;
use crate::open::{Source, chosen_files};
use crate::view::{Action, whole_run};

const CLOSED: &str = "The trace was closed.";

#[derive(Default, Deserialize)]
struct Window {
    from_s: Option<f64>,
    to_s: Option<f64>,
}

impl Window {
    fn read(argument: JsValue) -> Result<Window, String> {
        let window: Option<Window> = serde_wasm_bindgen::from_value(argument).map_err(|error| error.to_string())?;
        let Window { from_s, to_s } = window.unwrap_or_default();
        let is_in_order = from_s.unwrap_or(0.0) < to_s.unwrap_or(f64::INFINITY);
        is_in_order.then_some(Window { from_s, to_s }).ok_or_else(|| "to_s must be later than from_s.".into())
    }
}

pub fn install(link: &Link<App>) {
    let api = Object::new();
    add(&api, "open", link, open);
    add(&api, "summary", link, summary);
    add(&api, "show", link, show);
    Reflect::set(&window(), &"tracedrop".into(), &api).expect("a window takes properties");
}

fn add<F>(api: &Object, name: &str, link: &Link<App>, method: fn(Link<App>, JsValue) -> F)
where
    F: Future<Output = Result<JsValue, String>> + 'static,
{
    let link = link.clone();
    let function = Closure::<dyn Fn(JsValue) -> Promise>::new(move |argument| {
        let outcome = method(link.clone(), argument);
        future_to_promise(async { outcome.await.map_err(|reason| Error::new(&reason).into()) })
    });
    Reflect::set(api, &name.into(), &function.into_js_value()).expect("an object takes properties");
}

/// Waits until the trace is read and the timeline shows the current range.
async fn settled(link: &Link<App>) -> Result<Session, String> {
    let (sender, outcome) = oneshot::channel();
    link.send_message(Message::WhenSettled(sender));
    outcome.await.unwrap_or(Err(CLOSED.into()))
}

async fn open(link: Link<App>, argument: JsValue) -> Result<JsValue, String> {
    let files = if argument.is_instance_of::<File>() { Array::of1(&argument) } else { Array::from(&argument) };
    link.send_message(Message::Open(argument.as_string().map_or_else(|| chosen_files(&files), Source::Url)));
    settled(&link).await.map(|_| JsValue::UNDEFINED)
}

async fn summary(link: Link<App>, argument: JsValue) -> Result<JsValue, String> {
    let Window { from_s, to_s } = Window::read(argument)?;
    let asked = settled(&link).await?.client.ask(SummaryJson(Scope { from_s, to_s, ..Scope::default() }));
    let json = asked.await.ok_or(CLOSED)?.answer?;
    Ok(JSON::parse(&json).expect("the engine writes JSON"))
}

async fn show(link: Link<App>, argument: JsValue) -> Result<JsValue, String> {
    let Window { from_s, to_s } = Window::read(argument)?;
    let whole = whole_run(&settled(&link).await?.info.catalog);
    let range = Range::between(from_s.unwrap_or(whole.from_s), to_s.unwrap_or(whole.to_s).min(whole.to_s));
    link.send_message(Message::Act(Action::Show(Some(range))));
    settled(&link).await.map(|_| JsValue::UNDEFINED)
}
