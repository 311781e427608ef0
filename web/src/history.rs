//! Back and forward as undo and redo.

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use gloo::utils::{history, window};
use js_sys::Uint8Array;
use wasm_bindgen::JsCast;
use web_sys::PopStateEvent;
use yew::Callback;

use crate::view::View;

/// A gesture is over when it has rested this long.
const REST_MS: u32 = 300;

/// The steps taken in one trace.
pub struct History {
    /// Tells this trace's entries from those of one that was open before.
    mark: u64,
    unsaved: Option<(Timeout, View)>,
    on_rest: Callback<()>,
    _listener: EventListener,
}

impl History {
    /// `on_rest` must lead to [`History::save_gesture`].
    pub fn new(first: &View, on_return: Callback<Rc<View>>, on_rest: Callback<()>) -> History {
        let mark = js_sys::Math::random().to_bits();
        let _listener = EventListener::new(&window(), "popstate", move |event| {
            let state = event.unchecked_ref::<PopStateEvent>().state().dyn_into::<Uint8Array>();
            let entry = state.ok().and_then(|state| postcard::from_bytes::<(u64, View)>(&state.to_vec()).ok());
            entry.into_iter().filter(|(own, _)| *own == mark).for_each(|(_, view)| on_return.emit(view.into()));
        });
        let history = History { mark, unsaved: None, on_rest, _listener };
        gloo::utils::history().replace_state(&history.entry(first), "").ok();
        history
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

    /// Browsers refuse entries that come too fast, which costs only a step of undo.
    fn push(&self, view: &View) {
        history().push_state(&self.entry(view), "").ok();
    }

    fn entry(&self, view: &View) -> Uint8Array {
        postcard::to_stdvec(&(self.mark, view)).expect("a view is plain data").as_slice().into()
    }
}
