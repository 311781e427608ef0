use gloo::events::EventListener;
use gloo::utils::window;
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

/// In CSS pixels.
#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    pub width: f32,
    pub height: f32,
    pub pixel_ratio: f32,
}

/// The inner size of an element, once it is laid out.
#[hook]
pub fn use_size(node: &NodeRef) -> Option<Size> {
    let size = use_state_eq(|| None);
    let setter = size.setter();
    use_effect_with(node.clone(), |node| {
        let element: Element = node.cast().expect("the node is rendered");
        let measured = element.clone();
        let measure = move || {
            let (width, height) = (measured.client_width() as f32, measured.client_height() as f32);
            setter.set((width > 0.0).then_some(Size {
                width,
                height,
                pixel_ratio: window().device_pixel_ratio() as f32,
            }));
        };
        measure();
        let on_resize = Closure::<dyn Fn()>::new(measure.clone());
        let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).expect("it is given a function");
        observer.observe(&element);
        // The browser's zoom changes the pixel ratio.
        let listener = EventListener::new(&window(), "resize", move |_| measure());
        move || {
            observer.disconnect();
            drop((on_resize, listener));
        }
    });
    *size
}
