//! Back and forward as undo and redo.

use gloo::utils::history;
use gloo_timers::callback::Timeout;
use js_sys::Uint8Array;
use wasm_bindgen::JsCast;
use yew::Callback;

use crate::share::address;
use crate::view::View;

/// A gesture is over when it has rested this long.
const REST_MS: u32 = 300;

/// The steps taken in one trace.
pub struct History {
    /// Tells this trace's entries from those of one that was open before.
    mark: u64,
    unsaved: Option<(Timeout, View)>,
    on_rest: Callback<()>,
}

impl History {
    /// `on_rest` must lead to [`History::save_gesture`].
    pub fn new(first: &View, on_rest: Callback<()>) -> History {
        let history = History { mark: js_sys::Math::random().to_bits(), unsaved: None, on_rest };
        history.replace(first);
        history
    }

    /// The view of the entry that the browser is at, if that is one of this trace's.
    pub fn current(&self) -> Option<View> {
        let state = history().state().ok()?.dyn_into::<Uint8Array>().ok()?;
        let (mark, view) = postcard::from_bytes::<(u64, View)>(&state.to_vec()).ok()?;
        (mark == self.mark).then_some(view)
    }

    pub fn replace(&self, view: &View) {
        history().replace_state(&self.entry(view), "").ok();
    }

    pub fn record(&mut self, view: &View, is_gradual: bool) {
        if is_gradual {
            let on_rest = self.on_rest.clone();
            self.unsaved = Some((Timeout::new(REST_MS, move || on_rest.emit(())), view.clone()));
        } else {
            self.save_gesture();
            self.push(view);
        }
    }

    pub fn save_gesture(&mut self) {
        if let Some((_, view)) = self.unsaved.take() {
            self.push(&view);
        }
    }

    pub fn drop_gesture(&mut self) {
        self.unsaved = None;
    }

    /// Browsers refuse entries that come too fast, which costs only a step of undo. In a frame they would take over
    /// the back button of the page around it.
    fn push(&self, view: &View) {
        if address::embedding().is_none() {
            history().push_state(&self.entry(view), "").ok();
        }
    }

    fn entry(&self, view: &View) -> Uint8Array {
        postcard::to_vec(&(self.mark, view)).expect("a view is plain data").as_slice().into()
    }
}
