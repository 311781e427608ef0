//! The page's side of the workers.

mod client;
mod hook;
mod storage;
mod workers;

use std::rc::Rc;

pub use client::Client;
pub use hook::use_query;
use tracedrop_engine::TraceInfo;
use tracedrop_worker::protocol::Stage;
pub use workers::{Program, Workers};

/// The open trace, as far as it is read.
#[derive(Clone)]
pub struct Session {
    pub client: Rc<Client>,
    pub info: Rc<TraceInfo>,
    pub stage: Stage,
    /// Rises whenever answers may have changed.
    pub revision: u32,
}

impl Session {
    pub fn after(earlier: Option<&Session>, client: Rc<Client>, stage: Stage, info: TraceInfo) -> Session {
        Session { client, info: info.into(), stage, revision: earlier.map_or(0, |earlier| earlier.revision + 1) }
    }
}

impl PartialEq for Session {
    fn eq(&self, other: &Session) -> bool {
        self.revision == other.revision && Rc::ptr_eq(&self.client, &other.client)
    }
}
