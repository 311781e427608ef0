//! Traces on a web host.

mod http;
mod ranges;

use std::collections::BTreeSet;

use futures::stream::{self, StreamExt};
use tracedrop_engine::Trace;
use tracedrop_formats::discover_unpacked;
use tracedrop_source::{Entry, Storage};
use tracedrop_store::packed::stated_len;
use web_sys::{Blob, FileReaderSync, Response};

use self::http::{Address, PARTIAL};
use self::ranges::Ranges;
use crate::blobs::Blobs;
use crate::mail::describe;

/// A packed file of this size comes whole. Of a larger one it is the header and often all of the directory.
const FIRST_BYTES: u64 = 256 << 10;
/// Up to this size a diagnosis may fetch all of it without being asked for.
const SCANNED_UNASKED_BYTES: u64 = 1 << 20;
const REQUESTS_AT_ONCE: usize = 24;

pub(crate) enum Fetched {
    Files(Vec<Entry>),
    /// A packed file, whose parts are fetched as they are needed.
    Open(Box<Trace>),
}

/// `progress` hears how many bytes have come, and of how many if that is known.
pub(crate) async fn fetch(url: String, blobs: &Blobs, progress: &dyn Fn(u64, Option<u64>)) -> Result<Fetched, String> {
    let address = Address::new(url)?;
    let name = address.name();
    let response = address.get(name.to_lowercase().ends_with(".tdrop").then_some(0..FIRST_BYTES)).await?;
    let response = address.accept(response)?;
    if is_web_page(&response) {
        return Err(format!("{} is a web page, not a trace. Use the address of the raw file.", address.url));
    }
    let (is_part, total_bytes) = (response.status() == PARTIAL, http::announced_bytes(&response));
    let arrived = std::cell::Cell::new(0);
    let count = |more| arrived.replace(arrived.get() + more) + more;
    let main = address.body(response, &|more| progress(count(more), total_bytes)).await?;
    if is_part && main.size() as u64 == FIRST_BYTES {
        let head = FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(&main)).map_err(describe)?;
        let head = js_sys::Uint8Array::new(&head).to_vec();
        let len = stated_len(&name, &head).map_err(|damage| damage.0)?;
        let trace = Trace::from_packed(name, Box::new(Ranges { address, head }), len, &blobs.budget());
        let mut trace = trace.map_err(|error| error.to_string())?;
        trace.is_remote = len > SCANNED_UNASKED_BYTES;
        return Ok(Fetched::Open(trace.into()));
    }
    let mut files = vec![blobs.entry(name, main)];
    add_siblings(&address, &mut files, blobs, &|more| progress(count(more), None)).await?;
    Ok(Fetched::Files(files))
}

async fn add_siblings(
    main: &Address,
    files: &mut Vec<Entry>,
    blobs: &Blobs,
    count: &dyn Fn(u64),
) -> Result<(), String> {
    let mut asked = BTreeSet::new();
    loop {
        let found = discover_unpacked(files.clone(), blobs).into_iter().find(|own| own.involves(&files[0].path));
        let mut wanted = found.map(|found| found.wanted_files(blobs)).unwrap_or_default();
        wanted.retain(|path| asked.insert(path.clone()));
        let (known, fetch) = (files.len(), |path| sibling(main, path, count));
        let mut arrivals = stream::iter(wanted).map(fetch).buffer_unordered(REQUESTS_AT_ONCE);
        while let Some(arrival) = arrivals.next().await {
            files.extend(arrival?.map(|(path, blob)| blobs.entry(path, blob)));
        }
        if files.len() == known {
            return Ok(());
        }
    }
}

/// Hosts say in several ways that they have no such file, and the reader then says what that means for the trace.
async fn sibling(main: &Address, path: String, count: &dyn Fn(u64)) -> Result<Option<(String, Blob)>, String> {
    let address = main.beside(&path)?;
    let response = address.get(None).await?;
    if matches!(response.status(), 403 | 404 | 410) || response.ok() && is_web_page(&response) {
        return Ok(None);
    }
    Ok(Some((path, address.body(address.accept(response)?, count).await?)))
}

fn is_web_page(response: &Response) -> bool {
    http::header(response, "content-type").is_some_and(|kind| kind.starts_with("text/html"))
}
