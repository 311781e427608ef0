use std::sync::Mutex;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use tracedrop_formats::Result;
use tracedrop_ingest::Outlet;
use tracedrop_source::Storage;
use tracedrop_store::Batch;

use crate::{Loader, Trace};

struct ToStore {
    loader_number: usize,
    batches: SyncSender<(usize, Batch)>,
}

impl Outlet for ToStore {
    async fn deliver(&mut self, batch: Batch) {
        self.batches.send((self.loader_number, batch)).expect("the store outlives its loaders");
    }
}

/// Reads every job, on all cores. `progress` hears how many bytes are read so far.
pub fn load_events(trace: &mut Trace, storage: &(dyn Storage + Sync), mut progress: impl FnMut(u64)) -> Result<()> {
    let (plan, jobs) = (trace.plan.clone(), trace.jobs());
    let threads = thread::available_parallelism().map_or(1, usize::from).min(jobs.len());
    let jobs = Mutex::new(jobs.into_iter());
    let next_job = || jobs.lock().expect("no loader panics").next();
    let (batches, arrivals) = sync_channel(4 * threads);
    thread::scope(|scope| {
        let spawn = |loader_number| {
            let (outlet, plan) = (ToStore { loader_number, batches: batches.clone() }, &plan);
            scope.spawn(move || {
                let mut loader = Loader::new(plan.definitions.clone(), outlet);
                std::iter::from_fn(next_job)
                    .try_for_each(|job| pollster::block_on(loader.read(&plan.context, &job, storage)))
            })
        };
        let loaders: Vec<_> = (0..threads).map(spawn).collect();
        drop(batches);
        for (loader_number, batch) in arrivals {
            trace.append(loader_number, batch);
            progress(trace.read_bytes);
        }
        loaders.into_iter().try_for_each(|loader| loader.join().expect("no loader panics"))
    })
}
