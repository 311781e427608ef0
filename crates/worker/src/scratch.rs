//! Scratch files in the browser's storage (OPFS). They share one real file, since opening one must be awaited. The
//! browser locks it for as long as this worker lives, so a sweep from any tab removes only what was left behind.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use js_sys::{Math, Reflect};
use tracedrop_source::{Budget, ReadAt, ScratchFile};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    FileSystemDirectoryHandle, FileSystemFileHandle, FileSystemGetFileOptions, FileSystemReadWriteOptions,
    FileSystemSyncAccessHandle, StorageManager,
};

use crate::mail::describe;

/// Other sites on the same host share the storage.
const PREFIX: &str = "tracedrop-scratch-";
const CHUNK_BYTES: u64 = 4 << 20;
const FULL: &str = "the browser's storage is full";

async fn folder() -> Result<FileSystemDirectoryHandle, JsValue> {
    let storage = Reflect::get(&Reflect::get(&js_sys::global(), &"navigator".into())?, &"storage".into())?;
    // Pages that come over plain HTTP have none, and this then throws.
    Reflect::get(&storage, &"getDirectory".into())?.dyn_into::<js_sys::Function>()?;
    Ok(JsFuture::from(storage.unchecked_into::<StorageManager>().get_directory()).await?.unchecked_into())
}

/// Removes the files of workers that have ended. Returns whether any other is left.
pub async fn sweep() -> Result<bool, JsValue> {
    let (folder, mut names, mut has_left_any) = (folder().await?, Vec::new(), false);
    let entries = folder.keys();
    while let Some(name) = Reflect::get(&JsFuture::from(entries.next()?).await?, &"value".into())?.as_string() {
        names.push(name);
    }
    for name in names.iter().filter(|name| name.starts_with(PREFIX)) {
        has_left_any |= JsFuture::from(folder.remove_entry(name)).await.is_err();
    }
    Ok(has_left_any)
}

async fn create() -> Result<FileSystemSyncAccessHandle, JsValue> {
    let (name, options) = (format!("{PREFIX}{:x}", Math::random().to_bits()), FileSystemGetFileOptions::new());
    options.set_create(true);
    let file = JsFuture::from(folder().await?.get_file_handle_with_options(&name, &options)).await?;
    Ok(JsFuture::from(file.unchecked_into::<FileSystemFileHandle>().create_sync_access_handle()).await?.into())
}

#[derive(Default)]
pub(crate) struct Scratch {
    handle: OnceLock<Option<FileSystemSyncAccessHandle>>,
    is_wanted: AtomicBool,
    chunks: Mutex<Chunks>,
}

#[derive(Default)]
struct Chunks {
    made: u64,
    free: Vec<u64>,
}

impl Scratch {
    /// Must come before any writing. Small traces are spared the wait.
    pub async fn prepare(&self) {
        if self.handle.get().is_none() {
            // Another tab's sweep can take a file in the moment before it is locked.
            let handle = match create().await {
                Err(_) => create().await,
                handle => handle,
            };
            self.handle.get_or_init(|| handle.ok());
        }
    }

    /// For a user that can do without for a moment, and asks again.
    pub async fn prepare_if_wanted(&self) {
        if self.is_wanted.load(Ordering::Relaxed) {
            self.prepare().await;
        }
    }

    pub fn budget(self: &Arc<Self>, bytes: usize) -> Budget {
        let scratch = self.clone();
        let new_file = move || {
            scratch.is_wanted.store(true, Ordering::Relaxed);
            let handle = scratch.handle.get().cloned().flatten();
            let handle = handle.ok_or_else(|| io::Error::other("this window has no browser storage"))?;
            Ok(Arc::new(File { handle, scratch: scratch.clone(), chunks: Mutex::default() }) as Arc<dyn ScratchFile>)
        };
        Budget { bytes, new_file: Arc::new(new_file) }
    }
}

fn locked<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().expect("a panic ends the worker")
}

struct File {
    handle: FileSystemSyncAccessHandle,
    scratch: Arc<Scratch>,
    /// Their numbers in the real file.
    chunks: Mutex<Vec<u64>>,
}

impl File {
    /// Calls `transfer` with each piece of the `len` bytes from `offset`, and its place in the real file.
    fn in_pieces(
        &self,
        offset: u64,
        len: usize,
        mut transfer: impl FnMut(Range<usize>, &FileSystemReadWriteOptions) -> Result<f64, JsValue>,
    ) -> Result<(), JsValue> {
        let (mut chunks, place, mut done) = (locked(&self.chunks), FileSystemReadWriteOptions::new(), 0);
        while done < len {
            let (index, within) =
                (((offset + done as u64) / CHUNK_BYTES) as usize, (offset + done as u64) % CHUNK_BYTES);
            while chunks.len() <= index {
                let Chunks { made, free } = &mut *locked(&self.scratch.chunks);
                chunks.push(free.pop().unwrap_or_else(|| std::mem::replace(made, *made + 1)));
            }
            let piece = done..len.min(done + (CHUNK_BYTES - within) as usize);
            place.set_at_f64((chunks[index] * CHUNK_BYTES + within) as f64);
            // A private window tells that it is full by a wrong count alone.
            if transfer(piece.clone(), &place)? != piece.len() as f64 {
                return Err("a part of it is missing".into());
            }
            done = piece.end;
        }
        Ok(())
    }
}

impl ReadAt for File {
    fn read_at(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        let read = self.in_pieces(range.start, bytes.len(), |piece, place| {
            self.handle.read_with_u8_array_and_options(&mut bytes[piece], place)
        });
        let lost =
            |cause| format!("The trace cannot be read back from the browser's storage ({cause}). Open it again.");
        read.map(|()| bytes).map_err(|thrown| io::Error::other(lost(describe(thrown))))
    }
}

impl ScratchFile for File {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.in_pieces(offset, bytes.len(), |piece, place| {
            self.handle.write_with_u8_array_and_options(&bytes[piece], place)
        })
        .map_err(|_| io::Error::other(FULL))
    }
}

impl Drop for File {
    fn drop(&mut self) {
        locked(&self.scratch.chunks).free.append(&mut locked(&self.chunks));
    }
}
