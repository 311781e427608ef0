//! How much of a trace may stay in memory, and where the rest goes.

use std::io;
use std::sync::Arc;

use crate::ReadAt;

/// It is gone once it is dropped.
pub trait ScratchFile: ReadAt {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()>;
}

type NewFile = dyn Fn() -> io::Result<Arc<dyn ScratchFile>> + Send + Sync;

#[derive(Clone)]
pub struct Budget {
    pub bytes: usize,
    pub new_file: Arc<NewFile>,
}

/// No limit.
impl Default for Budget {
    fn default() -> Budget {
        Budget { bytes: usize::MAX, new_file: Arc::new(|| Err(io::ErrorKind::Unsupported.into())) }
    }
}

impl Budget {
    pub fn share(&self, parts: usize) -> Budget {
        Budget { bytes: self.bytes / parts, ..self.clone() }
    }
}
