use std::io;
use std::ops::Range;

use futures::stream::{self, StreamExt, TryStreamExt};
use js_sys::Uint8Array;
use tracedrop_source::{ReadAt, Reads};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::{XmlHttpRequest, XmlHttpRequestResponseType};

use super::REQUESTS_AT_ONCE;
use super::http::{Address, PARTIAL, range_header};

/// A blocking request cannot be ended in any other way.
const PATIENCE_MS: u32 = 120_000;

/// A file on a host that serves ranges.
pub(super) struct Ranges {
    pub address: Address,
    /// The bytes that came with the first request.
    pub head: Vec<u8>,
}

/// A status and a buffer.
type Answer = Result<(u16, JsValue), JsValue>;

impl Ranges {
    /// The part of `range` that the head has, and the rest.
    fn split(&self, range: Range<u64>) -> (&[u8], Range<u64>) {
        let edge = self.head.len() as u64;
        (&self.head[range.start.min(edge) as usize..range.end.min(edge) as usize], range.start.max(edge)..range.end)
    }

    fn request_blocking(&self, range: &Range<u64>) -> Answer {
        let request = XmlHttpRequest::new()?;
        request.open_with_async("GET", &self.address.url, false)?;
        request.set_response_type(XmlHttpRequestResponseType::Arraybuffer);
        request.set_timeout(PATIENCE_MS);
        request.set_request_header("Range", &range_header(range))?;
        request.send()?;
        Ok((request.status()?, request.response()?))
    }

    async fn request(&self, range: &Range<u64>) -> Answer {
        let response = self.address.send(Some(range.clone())).await?;
        Ok((response.status(), JsFuture::from(response.array_buffer()?).await?))
    }

    fn joined(&self, start: &[u8], rest: Range<u64>, answer: Answer) -> io::Result<Vec<u8>> {
        let (status, buffer) = answer.map_err(|_| io::Error::other(self.address.dropped()))?;
        let bytes = Uint8Array::new(&buffer);
        Err(io::Error::other(match status {
            PARTIAL if u64::from(bytes.length()) == rest.end - rest.start => {
                return Ok([start, &bytes.to_vec()].concat());
            }
            PARTIAL => self.address.refusal(416),
            0 => self.address.dropped(),
            status => self.address.refusal(status),
        }))
    }
}

impl ReadAt for Ranges {
    fn read_at(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        match self.split(range) {
            (start, rest) if rest.is_empty() => Ok(start.to_vec()),
            (start, rest) => self.joined(start, rest.clone(), self.request_blocking(&rest)),
        }
    }

    fn has_latency(&self) -> bool {
        true
    }

    fn read_each(&self, ranges: Vec<Range<u64>>) -> Reads<'_> {
        let read = async |range| match self.split(range) {
            (start, rest) if rest.is_empty() => Ok(start.to_vec()),
            (start, rest) => self.joined(start, rest.clone(), self.request(&rest).await),
        };
        Box::pin(async move { stream::iter(ranges).map(&read).buffered(REQUESTS_AT_ONCE).try_collect().await })
    }
}
