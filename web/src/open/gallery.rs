//! The traces that the site offers.

use gloo::net::http::Request;
use tracedrop_engine::gallery::{Exhibit, GALLERY_FILE, Gallery};
use tracedrop_engine::link::Link;
use tracedrop_render::{Theme, units};
use web_sys::RequestCache;
use yew::prelude::*;

use crate::share::address;
use crate::widgets::use_theme;

/// A site need not have one.
async fn fetch() -> Option<Result<Gallery, String>> {
    let response = Request::get(GALLERY_FILE).cache(RequestCache::NoCache).send().await.ok()?;
    Some(Gallery::parse(&response.ok().then_some(response)?.text().await.ok()?))
}

#[component]
pub fn Exhibits() -> Html {
    let (gallery, theme) = (use_state(|| None), use_theme());
    let setter = gallery.setter();
    use_effect_with((), |()| wasm_bindgen_futures::spawn_local(async move { setter.set(fetch().await) }));
    match &*gallery {
        Some(Ok(gallery)) => html! {
            <ul class="gallery" aria-label="Gallery">{for gallery.traces.iter().map(|exhibit| card(exhibit, theme))}</ul>
        },
        Some(Err(reason)) => html! { <p class="note">{reason}</p> },
        None => Html::default(),
    }
}

fn card(Exhibit { file, bytes, title, description, origin, steps, thumbnails }: &Exhibit, theme: Theme) -> Html {
    let tour = (*steps > 0).then(|| Link { step: Some(0), starts_tour: true, ..Link::default() }.fragment());
    let size = units::bytes(*bytes as f64);
    html! {
        <li>
            <a href={address::link(Some(file), tour.as_deref().unwrap_or_default())}>
                <img alt="" src={thumbnails.as_ref().map(|both| both[usize::from(theme == Theme::Dark)].clone())} />
                <h3>{title}</h3>
                <p>{description}</p>
                <small>{if origin.is_empty() { size } else { format!("{origin} {size}") }}</small>
            </a>
        </li>
    }
}
