use std::future::pending;
use std::pin::pin;

use futures::future::{Either, select};
use tracedrop_formats::{Context, Job, Result};
use tracedrop_ingest::{Ingest, Outlet, Portion};
use tracedrop_model::Definitions;
use tracedrop_source::Storage;

/// Reads jobs one after another, on a thread or in a worker, and sends their blocks to an [`Outlet`].
pub struct Loader<O>(Ingest<O>);

impl<O: Outlet> Loader<O> {
    /// `definitions` are those of the plan.
    pub fn new(definitions: Definitions, portion: Option<Portion>, outlet: O) -> Self {
        Loader(Ingest::new(definitions, outlet).keeping(portion))
    }

    pub async fn read(&mut self, context: &Context, job: &Job, storage: &dyn Storage) -> Result<()> {
        self.read_until(context, job, storage, pending::<()>()).await.map(drop)
    }

    /// Delivers what it has read when `stop` comes. Returns whether that is all of the job.
    pub async fn read_until(
        &mut self,
        context: &Context,
        job: &Job,
        storage: &dyn Storage,
        stop: impl Future,
    ) -> Result<bool> {
        let is_whole = match select(pin!(stop), pin!(context.read_events(job, storage, &mut self.0))).await {
            Either::Left(_) => false,
            Either::Right((outcome, _)) => outcome.map(|()| true)?,
        };
        self.0.finish_job().await;
        Ok(is_whole)
    }
}
