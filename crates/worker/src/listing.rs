//! Writes a long table into a blob, which the browser keeps outside the heap.

use std::error::Error;

use tracedrop_engine::Trace;
use tracedrop_engine::io::IoListing;
use tracedrop_model::Pace;
use web_sys::Blob;

use crate::blobs::BlobWriter;

pub(crate) async fn csv(trace: &Trace, listing: &IoListing, pace: &Pace) -> Result<Blob, Box<dyn Error>> {
    let mut file = BlobWriter::default();
    listing.write_csv::<Box<dyn Error>>(trace, pace, file.buffered()).await?;
    trace.check()?;
    Ok(file.finish()?)
}
