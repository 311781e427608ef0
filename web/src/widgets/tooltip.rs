//! The one tooltip. It changes with every move of the pointer, so it is set directly and renders nothing else.

use gloo::utils::{document, document_element};
use web_sys::MouseEvent;

const GAP: i32 = 14;

pub fn show(text: &str, at: &MouseEvent) {
    let Some(tooltip) = document().get_element_by_id("tooltip") else { return };
    tooltip.set_text_content(Some(text));
    let place = |pointer: i32, size: i32, room: i32| {
        if pointer + GAP + size <= room { pointer + GAP } else { (pointer - GAP - size).max(0) }
    };
    let left = place(at.client_x(), tooltip.client_width(), document_element().client_width());
    let top = place(at.client_y(), tooltip.client_height(), document_element().client_height());
    tooltip.set_attribute("style", &format!("translate: {left}px {top}px")).expect("the name is valid");
}

pub fn hide() {
    document().get_element_by_id("tooltip").iter().for_each(|tooltip| tooltip.set_text_content(None));
}
