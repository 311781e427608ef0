//! Writes the trace in another format into a blob, which the browser keeps outside the heap.

use std::error::Error;

use tracedrop_engine::Trace;
use tracedrop_engine::saving::{OneDownload, Saving};
use tracedrop_model::Pace;
use web_sys::Blob;

use crate::blobs::BlobWriter;

/// With what was left out.
pub(crate) async fn save(trace: &Trace, saving: &Saving, pace: &Pace) -> Result<(Blob, Vec<String>), Box<dyn Error>> {
    let mut file = BlobWriter::default();
    let mut download = match saving.form.foreign() {
        Some(target) => OneDownload::new(target, file.buffered()),
        None => OneDownload::Plain(file.buffered()),
    };
    let losses = saving.write(trace, &mut download, pace).await?;
    trace.check()?;
    download.finish()?;
    Ok((file.finish()?, losses))
}
