//! Writes a new trace into a blob, which the browser keeps outside the heap.

use tracedrop_engine::Trace;
use tracedrop_formats::{Rewrite, Rewriter};
use tracedrop_model::Pace;
use web_sys::Blob;

use crate::blobs::BlobWriter;

const STEPS: u64 = 1000;

pub(crate) async fn rewrite(trace: &Trace, rewrite: Rewrite, pace: &Pace) -> Result<Blob, String> {
    let mut rewriter = Rewriter::new(&trace.plan, trace.storage(), rewrite).map_err(|error| error.to_string())?;
    let mut file = BlobWriter::default();
    while let Some((piece, bytes_read)) = rewriter.next_piece().map_err(|error| error.to_string())? {
        file.append(&piece).map_err(|error| error.to_string())?;
        pace.step((STEPS * bytes_read / trace.plan.jobs[0].stored_bytes().max(1)) as usize, STEPS as usize).await;
    }
    file.finish().map_err(|error| error.to_string())
}
