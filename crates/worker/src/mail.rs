//! Typed messages over `postMessage`. A body travels as bytes that are moved, not cloned; files, ports and pixels
//! travel beside it.

use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use js_sys::{Array, ArrayBuffer, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, MessagePort};

#[derive(Serialize, Deserialize)]
struct Envelope {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    body: Uint8Array,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    attachments: Array,
}

pub struct Letter<T> {
    pub body: T,
    pub attachments: Array,
    /// The buffer that the body came in.
    pub paper: ArrayBuffer,
}

pub type Letters<T> = UnboundedReceiver<Letter<T>>;

/// A worker, a worker's own scope, or a port: all have the two members of a port that are used here.
#[derive(Clone)]
pub struct Mailbox(MessagePort);

impl Mailbox {
    pub fn new(target: impl Into<JsValue>) -> Mailbox {
        Mailbox(target.into().unchecked_into())
    }

    pub fn send(&self, body: &impl Serialize) {
        self.send_with(body, Array::new(), Array::new());
    }

    /// `moved` lists the buffers and ports within `attachments`.
    pub fn send_with(&self, body: &impl Serialize, attachments: Array, moved: Array) {
        self.post(encoded(body).as_slice().into(), attachments, moved);
    }

    /// Writes on the `paper` of an earlier letter if it is large enough: a new buffer costs far more than filling it.
    pub fn send_on(&self, paper: Option<ArrayBuffer>, body: &impl Serialize) {
        let bytes = encoded(body);
        let paper = paper.filter(|paper| paper.byte_length() as usize >= bytes.len());
        let paper = paper.unwrap_or_else(|| ArrayBuffer::new(bytes.len().next_power_of_two() as u32));
        let body = Uint8Array::new_with_byte_offset_and_length(&paper, 0, bytes.len() as u32);
        body.copy_from(&bytes);
        self.post(body, Array::new(), Array::new());
    }

    fn post(&self, body: Uint8Array, attachments: Array, moved: Array) {
        let moved = moved.concat(&Array::of1(&body.buffer()));
        let envelope = serde_wasm_bindgen::to_value(&Envelope { body, attachments }).expect("both fields are kept");
        self.0.post_message_with_transferable(&envelope, &moved).expect("all that is moved is still here");
    }

    pub fn letters<T: DeserializeOwned + 'static>(&self) -> Letters<T> {
        let (arrivals, letters) = unbounded();
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            let Envelope { body, attachments } = serde_wasm_bindgen::from_value(event.data()).expect("it is ours");
            let (paper, body) = (body.buffer(), postcard::from_bytes(&body.to_vec()).expect("it is of this build"));
            // Nobody reads the letters of a trace that was closed.
            arrivals.unbounded_send(Letter { body, attachments, paper }).ok();
        });
        self.0.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
        letters
    }
}

fn encoded(body: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(body).expect("messages are plain data")
}

/// The text of a thrown value.
pub fn describe(thrown: JsValue) -> String {
    thrown.unchecked_into::<js_sys::Object>().to_string().into()
}
