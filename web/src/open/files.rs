use std::rc::Rc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, try_join_all};
use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{body, window};
use gloo_timers::future::TimeoutFuture;
use js_sys::{Array, Date, Promise, Reflect};
use tracedrop_engine::portion::Portion;
use tracedrop_worker::mail::describe;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, DataTransferItem, DragEvent, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry,
};
use yew::Callback;

const LONGEST_BLOCK_MS: f64 = 35.0;

#[derive(Clone, PartialEq)]
pub struct NamedFile {
    pub path: String,
    pub blob: Blob,
}

pub enum Source {
    Files(Vec<NamedFile>),
    /// Dropped files, and folders still to be walked.
    Dropped(Vec<NamedFile>, Vec<FileSystemEntry>),
    Url(String),
    /// Written in this page.
    Made(NamedFile),
    Part(Input, Rc<Portion>),
}

/// What a worker can open.
#[derive(Clone, PartialEq)]
pub enum Input {
    Files(Vec<NamedFile>),
    Url(String),
    Part(Box<Input>, Rc<Portion>),
}

impl Input {
    pub fn whole(&self) -> &Input {
        if let Input::Part(whole, _) = self { whole.whole() } else { self }
    }
}

impl Source {
    pub async fn input(self) -> Result<Input, String> {
        match self {
            Source::Files(files) => Ok(measured(files).await),
            Source::Made(file) => Ok(Input::Files(vec![file])),
            Source::Dropped(files, folders) => {
                let unreadable = |thrown| format!("The dropped folder cannot be read ({}).", describe(thrown));
                Ok(measured(walk_all(folders).await.map_err(unreadable)?.into_iter().chain(files).collect()).await)
            }
            Source::Url(url) => Ok(Input::Url(url)),
            Source::Part(whole, portion) => Ok(Input::Part(whole.into(), portion)),
        }
    }
}

/// A browser blocks while it first looks up a file's size. Left to `postMessage`, thousands would freeze the page.
async fn measured(files: Vec<NamedFile>) -> Input {
    let mut paused_ms = Date::now();
    for file in &files {
        file.blob.size();
        if Date::now() - paused_ms > LONGEST_BLOCK_MS {
            TimeoutFuture::new(0).await;
            paused_ms = Date::now();
        }
    }
    Input::Files(files)
}

fn named(file: File) -> NamedFile {
    let path = Reflect::get(&file, &"webkitRelativePath".into()).ok().and_then(|path| path.as_string());
    NamedFile { path: path.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name()), blob: file.into() }
}

pub fn chosen_files(files: &Array) -> Source {
    Source::Files(files.iter().filter_map(|file| file.dyn_into().ok()).map(named).collect())
}

pub fn listen_for_drops(on_drop: Callback<Source>) -> Vec<EventListener> {
    let listen = |kind: &'static str| {
        let on_drop = on_drop.clone();
        EventListener::new_with_options(&window(), kind, EventListenerOptions::enable_prevent_default(), move |event| {
            let transfer = event.unchecked_ref::<DragEvent>().data_transfer();
            let Some(transfer) = transfer.filter(|transfer| transfer.types().includes(&"Files".into(), 0)) else {
                return;
            };
            event.prevent_default();
            body().class_list().toggle_with_force("dragging", kind == "dragover").ok();
            if kind == "drop" {
                on_drop.emit(dropped(&Array::from(&transfer.items())));
            }
        })
    };
    ["dragover", "dragleave", "drop"].map(listen).into()
}

/// The items are readable only during the event.
fn dropped(items: &Array) -> Source {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for item in items.iter().map(DataTransferItem::from) {
        match item.webkit_get_as_entry().ok().flatten().filter(FileSystemEntry::is_directory) {
            Some(folder) => folders.push(folder),
            None => files.extend(item.get_as_file().ok().flatten().map(named)),
        }
    }
    Source::Dropped(files, folders)
}

fn walk_all(entries: Vec<FileSystemEntry>) -> LocalBoxFuture<'static, Result<Vec<NamedFile>, JsValue>> {
    async { Ok(try_join_all(entries.into_iter().map(walk)).await?.into_iter().flatten().collect()) }.boxed_local()
}

async fn walk(entry: FileSystemEntry) -> Result<Vec<NamedFile>, JsValue> {
    if entry.is_file() {
        let file = entry.unchecked_ref::<FileSystemFileEntry>();
        let blob = JsFuture::from(Promise::new(&mut |done, fail| file.file_with_callback_and_callback(&done, &fail)));
        return Ok(vec![NamedFile {
            path: entry.full_path().trim_start_matches('/').to_owned(),
            blob: blob.await?.into(),
        }]);
    }
    let (reader, mut children) = (entry.unchecked_ref::<FileSystemDirectoryEntry>().create_reader(), Vec::new());
    // Each call gives only some of the entries.
    loop {
        let some = Promise::new(&mut |done, fail| drop(reader.read_entries_with_callback_and_callback(&done, &fail)));
        let some: Array = JsFuture::from(some).await?.into();
        if some.length() == 0 {
            return walk_all(children).await;
        }
        children.extend(some.into_iter().map(FileSystemEntry::from));
    }
}
