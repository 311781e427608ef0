//! Walks over the lines of text files, where speed is not all that matters.

use std::ops::ControlFlow;

use tracedrop_source::{Entry, Lines, Storage};

use crate::plan::Reading;
use crate::{Bookmark, RecordVisitor, Result};

/// Each line of a slice, trimmed, and the position after it.
pub(crate) fn lines_of(slice: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', slice)
        .map(move |end| (slice[std::mem::replace(&mut start, end + 1)..end].trim_ascii(), end + 1))
}

pub(crate) fn all_lines(file: &Entry, storage: &dyn Storage, mut visit: impl FnMut(&str)) -> Result<()> {
    let mut lines = Lines::new(file.open(storage)?);
    while let Some((_, slice)) = lines.next_completed_slice()? {
        lines_of(slice).for_each(|(line, _)| visit(&String::from_utf8_lossy(line)));
    }
    Ok(())
}

/// Reads the records of a file that has one on each line. `visit` gets a line and the place after it.
pub(crate) async fn read_line_records(
    reading: Reading<'_>,
    mut visit: impl FnMut(&[u8], Bookmark, &mut dyn RecordVisitor) -> ControlFlow<()>,
) -> Result<ControlFlow<()>> {
    let Reading { job, from, storage, visitor, pace, .. } = reading;
    let mut lines = Lines::new(job.files[0].open_at(storage, from.offset)?);
    while let Some((offset, slice)) = lines.next_completed_slice()? {
        for (line, end) in lines_of(slice) {
            if visit(line, Bookmark { offset: from.offset + offset + end as u64, ..from }, visitor).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        pace.pause().await;
    }
    Ok(ControlFlow::Continue(()))
}
