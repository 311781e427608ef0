//! The engine behind `postMessage`.
//!
//! The page starts one query worker, which owns the store, and some load workers. Each load worker has a port to the
//! query worker, which hands it jobs and takes its batches.

mod blobs;
mod bundle;
mod listing;
mod loading;
pub mod mail;
pub mod protocol;
mod remote;
mod rewriting;
mod saving;
pub mod scratch;
mod serving;
mod slices;
mod tasks;

use futures::StreamExt;
use wasm_bindgen::JsCast;

use crate::mail::{Letter, Mailbox};
use crate::protocol::{ToPage, ToWorker};

fn page() -> Mailbox {
    Mailbox::new(js_sys::global())
}

/// Takes the role that the page's first letter gives.
pub fn run() {
    // Without this the page would hear only "unreachable".
    std::panic::set_hook(Box::new(|panic| page().send(&ToPage::Failed(format!("tracedrop has a bug: {panic}")))));
    let mut letters = page().letters::<ToWorker>();
    wasm_bindgen_futures::spawn_local(async move {
        match letters.next().await {
            Some(Letter { body: ToWorker::Load, attachments, .. }) => {
                loading::load(Mailbox::new(attachments.get(0))).await
            }
            Some(Letter { body: ToWorker::Open(order), attachments, .. }) => {
                let [files, ports] = [0, 1].map(|index| attachments.get(index).unchecked_into());
                if let Err(reason) = serving::serve(*order, files, ports, letters).await {
                    page().send(&ToPage::Failed(reason));
                }
            }
            _ => {}
        }
    });
}
