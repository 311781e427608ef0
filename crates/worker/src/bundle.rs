//! Jobs that a loader is given together. Every read of a file costs a browser about 2 ms, and a third of that if the
//! file is joined to others, so the files of small jobs travel and are read as one blob.

use std::collections::VecDeque;

use js_sys::Array;
use tracedrop_formats::Job;
use tracedrop_source::{Entry, SourceId};
use wasm_bindgen::JsValue;
use web_sys::Blob;

use crate::blobs::Blobs;

const SMALL_JOB_BYTES: u64 = 256 << 10;
/// Few enough that all loaders get some of a short trace.
const MOST_JOBS: usize = 16;
const JOINED: SourceId = SourceId(u32::MAX);

/// The next job, or the next few if they are small.
pub(crate) fn take_next(waiting: &mut VecDeque<Job>) -> Vec<Job> {
    let small = waiting.iter().take(MOST_JOBS).take_while(|job| job.stored_bytes() <= SMALL_JOB_BYTES).count();
    waiting.drain(..small.max(1).min(waiting.len())).collect()
}

/// The jobs as a loader is to see them, and the blobs that go with them.
pub(crate) fn pack(mut jobs: Vec<Job>, blobs: &Blobs) -> Result<(Vec<Job>, Array), JsValue> {
    if let [job] = &jobs[..] {
        let files = job.files.iter().map(|file| blobs.get(file.source)).collect();
        return Ok((jobs, files));
    }
    let (parts, mut joined_bytes) = (Array::new(), 0);
    for Entry { source, offset, stored_len, .. } in jobs.iter_mut().flat_map(|job| &mut job.files) {
        let blob = blobs.get(*source);
        let is_whole = blob.size() as u64 == *stored_len;
        let (start, end) = (*offset as f64, (*offset + *stored_len) as f64);
        let part = if is_whole { blob } else { blob.slice_with_f64_and_f64(start, end)? };
        parts.push(&part);
        (*source, *offset) = (JOINED, joined_bytes);
        joined_bytes += *stored_len;
    }
    Ok((jobs, Array::of1(&Blob::new_with_blob_sequence(&parts)?.into())))
}

/// Makes the files of what [`pack`] gave readable from `blobs`.
pub(crate) fn unpack(jobs: &[Job], attached: Array, blobs: &Blobs) -> Result<(), String> {
    if let [job] = jobs {
        job.files.iter().zip(attached).for_each(|(file, blob)| blobs.insert(file.source, blob.into()));
        return Ok(());
    }
    blobs.hold(JOINED, &attached.get(0).into()).map_err(|cause| {
        let first = jobs.iter().flat_map(|job| &job.files).next().map(|file| file.path.as_str());
        format!("Cannot read {} or a file after it: {cause}.", first.unwrap_or_default())
    })
}
