use tracedrop_formats::{Context, Job, Result};
use tracedrop_ingest::{Ingest, Outlet};
use tracedrop_model::Definitions;
use tracedrop_source::Storage;

/// Reads jobs one after another, on a thread or in a worker, and sends their blocks to an [`Outlet`].
pub struct Loader<O>(Ingest<O>);

impl<O: Outlet> Loader<O> {
    /// `definitions` are those of the plan.
    pub fn new(definitions: Definitions, outlet: O) -> Self {
        Loader(Ingest::new(definitions, outlet))
    }

    pub async fn read(&mut self, context: &Context, job: &Job, storage: &dyn Storage) -> Result<()> {
        context.read_events(job, storage, &mut self.0).await?;
        self.0.finish_job().await;
        Ok(())
    }
}
