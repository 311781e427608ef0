//! Drags, pinches and the wheel, as actions.

use std::collections::BTreeMap;

use gloo::events::{EventListener, EventListenerOptions};
use tracedrop_render::axis::Range;
use tracedrop_render::picture::Point;
use tracedrop_render::timeline::Scroll;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::view::Action;
use crate::widgets::{point_in, tooltip, use_act};

/// A pointer that moves less than this many pixels has clicked.
const CLICK_REACH: f32 = 4.0;
const ZOOM_PER_WHEEL_PIXEL: f64 = 0.0025;
/// A touchpad's pinch arrives as small steps of the wheel with Ctrl.
const ZOOM_PER_PINCH_PIXEL: f64 = 0.01;
const PIXELS_PER_WHEEL_LINE: f64 = 32.0;

/// What a drag does.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Pan,
    Mark,
    /// The element shows this range, and the visible one is a window on it.
    Window(Range),
}

struct Drag {
    purpose: Purpose,
    start: Point,
    visible: Range,
    first_row: usize,
    has_moved: bool,
}

#[derive(Default)]
struct Gestures {
    pointers: BTreeMap<i32, Point>,
    drag: Option<Drag>,
}

/// What is known when an event comes.
#[derive(Clone)]
struct Setting {
    purpose: Purpose,
    visible: Range,
    scroll: Scroll,
    on_tap: Callback<Point>,
}

impl Drag {
    fn actions(&self, (x, y): Point, width: f32, scroll: Scroll) -> Vec<Action> {
        let [from, to] = [self.start.0, x].map(|x| f64::from(x / width));
        let moved = |by_s: f64| Range { from_s: self.visible.from_s + by_s, to_s: self.visible.to_s + by_s };
        match self.purpose {
            Purpose::Pan => {
                let first_row =
                    self.first_row.saturating_add_signed(((self.start.1 - y) / scroll.lane_height) as isize);
                let scrolled = (scroll.last_first_row > 0).then_some(Action::Scroll { first_row });
                scrolled.into_iter().chain([Action::Show(Some(moved((from - to) * self.visible.length_s())))]).collect()
            }
            Purpose::Mark => {
                vec![Action::Mark(Some(Range::between(self.visible.at(from), self.visible.at(to.clamp(0.0, 1.0)))))]
            }
            Purpose::Window(whole) => {
                let [left, right] = [self.visible.from_s, self.visible.to_s].map(|time_s| whole.fraction(time_s));
                let (reach, now_s) = (f64::from(1.5 * CLICK_REACH / width), whole.at(to.clamp(0.0, 1.0)));
                let has_edges = right - left > 4.0 * reach;
                let range = match from {
                    _ if has_edges && (from - left).abs() < reach => Range::between(now_s, self.visible.to_s),
                    _ if has_edges && (from - right).abs() < reach => Range::between(self.visible.from_s, now_s),
                    _ if self.visible != whole && (left - reach..right + reach).contains(&from) => {
                        moved((to - from) * whole.length_s())
                    }
                    _ => Range::between(whole.at(from), now_s),
                };
                vec![Action::Show(Some(range))]
            }
        }
    }
}

impl Gestures {
    fn press(&mut self, event: &PointerEvent, point: Point, setting: &Setting) {
        self.pointers.insert(event.pointer_id(), point);
        let purpose =
            if event.shift_key() && setting.purpose == Purpose::Pan { Purpose::Mark } else { setting.purpose };
        let drag = Drag {
            purpose,
            start: point,
            visible: setting.visible,
            first_row: setting.scroll.first_row,
            has_moved: false,
        };
        self.drag = (self.pointers.len() == 1).then_some(drag);
    }

    fn go(&mut self, pointer: i32, point: Point, width: f32, scroll: Scroll) -> Vec<Action> {
        let Some(before) = self.pointers.get_mut(&pointer).map(|own| std::mem::replace(own, point)) else {
            return Vec::new();
        };
        if let Some((_, other)) = self.pointers.iter().find(|(id, _)| **id != pointer) {
            let spread = |point: Point| f64::from((point.0 - other.0).abs().max(20.0));
            return vec![Action::Zoom { at: f64::from(other.0 / width), factor: spread(before) / spread(point) }];
        }
        let Some(drag) = &mut self.drag else { return Vec::new() };
        drag.has_moved |= (point.0 - drag.start.0).hypot(point.1 - drag.start.1) > CLICK_REACH;
        if drag.has_moved { drag.actions(point, width, scroll) } else { Vec::new() }
    }

    /// Returns whether it was a click.
    fn release(&mut self, pointer: i32) -> bool {
        self.pointers.remove(&pointer);
        self.drag.take().is_some_and(|drag| !drag.has_moved)
    }
}

/// How far the wheel has turned, across and down.
pub fn wheel_pixels(event: &WheelEvent) -> (f64, f64) {
    let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { PIXELS_PER_WHEEL_LINE };
    (event.delta_x() * unit, event.delta_y() * unit)
}

fn wheel_action(event: &WheelEvent, x: f32, width: f32, purpose: Purpose) -> Action {
    let (across, down) = wheel_pixels(event);
    if event.shift_key() || across.abs() > down.abs() {
        return Action::Pan((across + down * f64::from(u8::from(event.shift_key()))) / f64::from(width));
    }
    let rate = if event.ctrl_key() { ZOOM_PER_PINCH_PIXEL } else { ZOOM_PER_WHEEL_PIXEL };
    let at = if matches!(purpose, Purpose::Window(_)) { 0.5 } else { f64::from(x / width) };
    Action::Zoom { at, factor: (down * rate).clamp(-0.7, 0.7).exp() }
}

/// Listens on `node` in a way that can keep the page from scrolling or zooming. `on_event` may change on each render.
#[hook]
pub fn use_events(node: &NodeRef, kinds: &'static [&'static str], on_event: Callback<Event>) {
    let newest = use_mut_ref(|| on_event.clone());
    newest.replace(on_event);
    use_effect_with(node.clone(), move |node| {
        let element: Element = node.cast().expect("the node is rendered");
        let listen = |&kind: &&'static str| {
            let (newest, options) = (newest.clone(), EventListenerOptions::enable_prevent_default());
            EventListener::new_with_options(&element, kind, options, move |event| {
                let on_event = newest.borrow().clone();
                on_event.emit(event.clone());
            })
        };
        let listeners: Vec<_> = kinds.iter().map(listen).collect();
        || drop(listeners)
    });
}

#[hook]
pub fn use_gestures(node: &NodeRef, purpose: Purpose, visible: Range, scroll: Scroll, on_tap: Callback<Point>) {
    let (act, gestures, own_node) = (use_act(), use_mut_ref(Gestures::default), node.clone());
    let setting = Setting { purpose, visible, scroll, on_tap };
    let on_event = Callback::from(move |event: Event| {
        let element: Element = own_node.cast().expect("the node is rendered");
        let (point, width) = (point_in(&own_node, event.unchecked_ref()), element.client_width() as f32);
        let pointer: &PointerEvent = event.unchecked_ref();
        let actions = match event.type_().as_str() {
            "wheel" => {
                event.prevent_default();
                vec![wheel_action(event.unchecked_ref(), point.0, width, setting.purpose)]
            }
            "pointerdown" if pointer.button() == 0 => {
                element.set_pointer_capture(pointer.pointer_id()).ok();
                return gestures.borrow_mut().press(pointer, point, &setting);
            }
            "pointermove" => gestures.borrow_mut().go(pointer.pointer_id(), point, width, setting.scroll),
            kind => {
                let was_click = gestures.borrow_mut().release(pointer.pointer_id());
                if was_click && kind == "pointerup" {
                    setting.on_tap.emit(point);
                }
                return;
            }
        };
        for action in actions {
            tooltip::hide();
            act.emit(action);
        }
    });
    use_events(node, &["wheel", "pointerdown", "pointermove", "pointerup", "pointercancel"], on_event);
}
