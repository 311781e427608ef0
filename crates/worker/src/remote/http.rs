//! Requests, and what to tell the user when one fails.

use std::ops::Range;

use js_sys::{Array, Uint8Array, decode_uri_component, encode_uri_component};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestCache, RequestInit, RequestMode,
    Response, Url, WorkerGlobalScope,
};

use crate::mail::describe;

pub(super) const PARTIAL: u16 = 206;
/// So much of a download is gathered before it leaves the heap.
const PART_BYTES: u32 = 8 << 20;

fn scope() -> WorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub(super) fn header(response: &Response, name: &str) -> Option<String> {
    response.headers().get(name).ok()?
}

/// The length of a compressed response is not that of its body.
pub(super) fn announced_bytes(response: &Response) -> Option<u64> {
    header(response, "content-length").filter(|_| header(response, "content-encoding").is_none())?.parse().ok()
}

pub(super) fn range_header(range: &Range<u64>) -> String {
    format!("bytes={}-{}", range.start, range.end - 1)
}

pub(super) struct Address {
    pub url: String,
    parts: Url,
}

impl Address {
    pub fn new(url: String) -> Result<Address, String> {
        let parts = Url::new(&url).ok().filter(|parts| ["http:", "https:"].contains(&parts.protocol().as_str()));
        Ok(Address { parts: parts.ok_or(format!("{url} is not the address of a file on the web."))?, url })
    }

    pub fn name(&self) -> String {
        let name = self.parts.pathname().rsplit('/').next().unwrap_or_default().to_owned();
        decode_uri_component(&name).map_or(name, String::from).replace('/', "_")
    }

    pub fn beside(&self, path: &str) -> Result<Address, String> {
        let names: Vec<String> = path.split('/').map(|name| encode_uri_component(name).into()).collect();
        Address::new(Url::new_with_base(&format!("./{}", names.join("/")), &self.url).map_err(describe)?.href())
    }

    /// Any answer of the host is a success.
    pub async fn get(&self, range: Option<Range<u64>>) -> Result<Response, String> {
        match self.send(range).await {
            Ok(response) => Ok(response),
            Err(_) => Err(self.why_unanswered().await),
        }
    }

    pub async fn send(&self, range: Option<Range<u64>>) -> Result<Response, JsValue> {
        let (options, headers) = (RequestInit::new(), Headers::new()?);
        if let Some(range) = range {
            headers.set("Range", &range_header(&range))?;
            // A browser's cache takes the ranges of one file in turn, and could join those of two versions.
            options.set_cache(RequestCache::NoStore);
        }
        options.set_headers(&headers);
        self.request(&options).await
    }

    async fn request(&self, options: &RequestInit) -> Result<Response, JsValue> {
        JsFuture::from(scope().fetch_with_str_and_init(&self.url, options)).await.map(Response::from)
    }

    /// A browser keeps the reason to itself. But a request whose answer stays hidden is let through to any host.
    async fn why_unanswered(&self) -> String {
        let (url, options, is_foreign) = (&self.url, RequestInit::new(), self.parts.origin() != scope().origin());
        options.set_method("HEAD");
        options.set_mode(RequestMode::NoCors);
        options.set_credentials(web_sys::RequestCredentials::Omit);
        let cure = "Put the trace on the same site as this page, or download it and drop it here.";
        if is_foreign && self.request(&options).await.is_ok() {
            format!(
                "The host of {url} does not let other sites read it: a cross-origin request needs the header \
                 Access-Control-Allow-Origin (CORS). {cure}"
            )
        } else if is_foreign && self.parts.protocol() == "http:" {
            format!("The request for {url} is blocked: cross-origin traces are read only over HTTPS, with CORS. {cure}")
        } else {
            self.dropped()
        }
    }

    pub fn dropped(&self) -> String {
        format!("The connection failed or was lost while {} was fetched. Check the network and try again.", self.url)
    }

    pub fn refusal(&self, status: u16) -> String {
        let url = &self.url;
        match status {
            404 | 410 => format!("{url} was not found (status {status}). Check the address; the file may have moved."),
            401 | 403 => format!("The host denies access to {url} (status {status}). Download it and drop it here."),
            416 => format!("{url} is empty or cut short. Upload it again."),
            _ => format!("The host cannot give {url} just now (status {status}). Try again later."),
        }
    }

    pub fn accept(&self, response: Response) -> Result<Response, String> {
        if response.ok() { Ok(response) } else { Err(self.refusal(response.status())) }
    }

    /// `count` hears the length of each piece.
    pub async fn body(&self, response: Response, count: &dyn Fn(u64)) -> Result<Blob, String> {
        let (parts, mut pieces, mut waiting_bytes) = (Array::new(), Array::new(), 0);
        let reader = response.body().map(|body| body.get_reader().unchecked_into::<ReadableStreamDefaultReader>());
        while let Some(reader) = &reader {
            let read = JsFuture::from(reader.read()).await.map_err(|_| self.dropped())?;
            let Ok(piece) = read.unchecked_into::<ReadableStreamReadResult>().get_value().dyn_into::<Uint8Array>()
            else {
                break;
            };
            count(piece.length().into());
            waiting_bytes += piece.length();
            pieces.push(&piece);
            if waiting_bytes >= PART_BYTES {
                parts.push(&Blob::new_with_u8_array_sequence(&pieces).map_err(describe)?.into());
                (pieces, waiting_bytes) = (Array::new(), 0);
            }
        }
        Blob::new_with_blob_sequence(&parts.concat(&pieces)).map_err(describe)
    }
}
