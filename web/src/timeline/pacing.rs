//! Spaces out the requests for frames. A worker that paints without a break takes the processor from the browser,
//! which then misses its own frames; the last picture is shifted into place meanwhile.

use gloo_timers::callback::Timeout;
use js_sys::Date;
use yew::prelude::*;

/// The time from one request to the next, as a multiple of what a frame takes.
const SPACING: f64 = 3.0;
const LONGEST_WAIT_MS: f64 = 100.0;

/// Gives `wanted` if the last change is long enough ago, and else the value of that change, until it is.
#[hook]
pub fn use_paced<T>(wanted: T, frame_ms: f64) -> T
where
    T: Clone + PartialEq + 'static,
{
    let (passed, timer, redraw) = (use_mut_ref(|| (wanted.clone(), 0.0)), use_mut_ref(|| None), use_force_update());
    let (value, changed_ms) = &mut *passed.borrow_mut();
    let wait_ms = (SPACING * frame_ms).min(LONGEST_WAIT_MS) - (Date::now() - *changed_ms).abs();
    if *value != wanted && wait_ms > 0.0 {
        timer.replace(Some(Timeout::new(wait_ms.ceil() as u32, move || redraw.force_update())));
    } else if *value != wanted {
        (*value, *changed_ms) = (wanted, Date::now());
    }
    value.clone()
}
