//! The link to the present view, in the address bar and on the clipboard.

use futures::FutureExt;
use gloo::utils::window;
use gloo_timers::future::sleep;
use tracedrop_engine::link::{Link, LocalFile};
use tracedrop_worker::protocol::Stage;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{Props, address};

/// Browsers limit how often an address may change.
const REST: std::time::Duration = std::time::Duration::from_millis(350);

/// Keeps the address up to date. In an embedded page it is also the way to the full one.
#[component]
pub fn Mirror(props: &Props) -> Html {
    let full_page = use_state_eq(|| None);
    let setter = full_page.setter();
    use_effect_with(props.clone(), |props| {
        let props = props.clone();
        let (work, handle) = async move {
            sleep(REST).await;
            let Some(link) = props.link().await else { return };
            let (url, fragment) = (props.shared.url.as_deref(), link.fragment());
            let untouched = Link { file: url.is_none().then(|| LocalFile::of(&props.session.info)), ..Link::default() };
            address::show(url, if fragment == untouched.fragment() { "" } else { &fragment });
            setter.set(address::embedding().map(|_| address::link(url, &fragment)));
        }
        .remote_handle();
        spawn_local(work);
        || drop(handle)
    });
    html! {
        if let Some(href) = Option::clone(&full_page) {
            <a class="full-page" {href} target="_blank" rel="noopener">{"Open in tracedrop"}</a>
        }
    }
}

#[component]
pub fn CopyLink(props: &Props) -> Html {
    let (copied, own) = (use_state(|| None), props.clone());
    let (setter, closer) = (copied.setter(), copied.setter());
    use_effect_with((props.view.clone(), props.shared.clone()), move |_| closer.set(None));
    let onclick = move |_| {
        let (link, url, setter) = (own.link(), own.shared.url.clone(), setter.clone());
        spawn_local(async move {
            let Some(link) = link.await.map(|link| address::link(url.as_deref(), &link.fragment())) else { return };
            // A page on plain HTTP has no clipboard.
            let is_copied = window().is_secure_context()
                && JsFuture::from(window().navigator().clipboard().write_text(&link)).await.is_ok();
            setter.set(Some((link, is_copied)));
        });
    };
    let closer = copied.setter();
    html! {
        <>
            <button disabled={props.session.stage < Stage::Read} {onclick}>{"Copy link"}</button>
            if let Some((link, is_copied)) = Option::clone(&copied) {
                <div class="copied" role="status">
                    <b>{if is_copied { "The link is copied." } else { "Copy this link:" }}</b>
                    <button aria-label="Close" onclick={move |_| closer.set(None)}>{"×"}</button>
                    <input readonly=true aria-label="Link" value={link}
                        onfocus={|event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select()} />
                    if props.shared.url.is_none() {
                        <p class="note">{"It holds the view, not the trace. Whoever opens it is asked to drop the same trace."}</p>
                    }
                </div>
            }
        </>
    }
}
