use gloo::utils::document_element;
use web_sys::Element;
use yew::prelude::*;

use super::when_some;

const LEAST_WIDTH: i32 = 280;
const KEY_STEP: i32 = 24;

/// The handle that sets the width of the side panel.
#[component]
pub fn Splitter() -> Html {
    let room = || document_element().client_width();
    let width = use_state_eq(|| (room() * 3 / 10).clamp(420, 560));
    use_effect_with(*width, |width| {
        document_element().set_attribute("style", &format!("--panel-width: {width}px")).expect("the name is valid");
    });
    let (setter, now) = (width.setter(), *width);
    let resize = Callback::from(move |width: i32| setter.set(width.min(room() - LEAST_WIDTH).max(LEAST_WIDTH)));
    let onpointerdown =
        |event: PointerEvent| _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
    let onpointermove = when_some(&resize, move |event: PointerEvent| {
        event
            .target_unchecked_into::<Element>()
            .has_pointer_capture(event.pointer_id())
            .then(|| room() - event.client_x())
    });
    let onkeydown = when_some(&resize, move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" => Some(now + KEY_STEP),
        "ArrowRight" => Some(now - KEY_STEP),
        _ => None,
    });
    html! {
        <div class="splitter" role="separator" tabindex="0" aria-orientation="vertical" aria-label="Width of the summaries"
            aria-valuenow={now.to_string()} aria-valuemin={LEAST_WIDTH.to_string()} aria-valuemax="8000"
            {onpointerdown} {onpointermove} {onkeydown} />
    }
}
