use std::future::pending;
use std::pin::pin;
use std::sync::Mutex;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::select;
use tracedrop_formats::{Error, Result};
use tracedrop_ingest::Outlet;
use tracedrop_source::Storage;
use tracedrop_store::Batch;

use crate::{Loader, Trace};

struct ToStore {
    loader_number: usize,
    batches: SyncSender<(usize, Batch)>,
    /// Dropping it stops the loader.
    has_store: Option<oneshot::Sender<()>>,
}

impl Outlet for ToStore {
    async fn deliver(&mut self, batch: Batch) {
        if self.batches.send((self.loader_number, batch)).is_err() {
            self.has_store = None;
            pending::<()>().await;
        }
    }
}

/// Reads every job, on all cores. `progress` hears how many bytes are read so far.
pub fn load_events(trace: &mut Trace, storage: &(dyn Storage + Sync), mut progress: impl FnMut(u64)) -> Result<()> {
    let (plan, jobs, portion) = (trace.plan.clone(), trace.jobs(), &trace.portion.clone());
    let threads = thread::available_parallelism().map_or(1, usize::from).min(jobs.len());
    let jobs = Mutex::new(jobs.into_iter());
    let next_job = || jobs.lock().expect("no loader panics").next();
    let (batches, arrivals) = sync_channel(4 * threads);
    thread::scope(|scope| {
        let spawn = |loader_number| {
            let (has_store, stop) = oneshot::channel();
            let (outlet, plan) =
                (ToStore { loader_number, batches: batches.clone(), has_store: Some(has_store) }, &plan);
            scope.spawn(move || {
                let mut loader = Loader::new(plan.definitions.clone(), portion.clone(), outlet);
                let read_all = pin!(async {
                    while let Some(job) = next_job() {
                        loader.read(&plan.context, &job, storage).await?;
                    }
                    Ok(())
                });
                pollster::block_on(select(read_all, stop.map(|_| Ok(())))).factor_first().0
            })
        };
        let loaders: Vec<_> = (0..threads).map(spawn).collect();
        drop(batches);
        for (loader_number, batch) in arrivals {
            trace.append(loader_number, batch);
            progress(trace.read_bytes);
            if let Some(cause) = trace.store.pages.lack_of_room() {
                let folder = std::env::temp_dir().display().to_string();
                let advice = "Set TMPDIR to a folder with room, or raise --budget.";
                return Err(Error::Refused(format!("Cannot write a temporary file in {folder}: {cause}. {advice}")));
            }
        }
        loaders.into_iter().try_for_each(|loader| loader.join().expect("no loader panics"))
    })
}
