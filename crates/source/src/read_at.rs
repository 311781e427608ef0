use std::io;
use std::ops::Range;
use std::pin::Pin;

pub type Reads<'a> = Pin<Box<dyn Future<Output = io::Result<Vec<Vec<u8>>>> + 'a>>;

/// Bytes that are read in no particular order.
pub trait ReadAt: Send + Sync {
    /// Blocks, and gives all of `range` or an error.
    fn read_at(&self, range: Range<u64>) -> io::Result<Vec<u8>>;

    /// Whether a read takes long however short it is, so that it pays to find out first what will be needed.
    fn has_latency(&self) -> bool {
        false
    }

    /// Reads several ranges, at the same time where that is possible.
    fn read_each(&self, ranges: Vec<Range<u64>>) -> Reads<'_> {
        Box::pin(async { ranges.into_iter().map(|range| self.read_at(range)).collect() })
    }
}

impl ReadAt for std::sync::Arc<[u8]> {
    fn read_at(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let range = usize::try_from(range.start).ok().zip(usize::try_from(range.end).ok());
        range.and_then(|(start, end)| Some(self.get(start..end)?.to_vec())).ok_or(io::ErrorKind::UnexpectedEof.into())
    }
}
