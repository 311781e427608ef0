//! What outlives a release: packed files, links and galleries.

mod gallery;
mod links;
mod packed;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use tracedrop_engine::Trace;
use tracedrop_engine::native::{Disk, load_events, locate};
use tracedrop_replay::Machine;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(name)
}

fn load(path: &Path) -> Trace {
    let disk = Rc::new(Disk::default());
    let mut trace = Trace::plan(&locate(path, &disk, &mut drop).unwrap()[0], disk.clone()).unwrap();
    trace.replay_if_untimed(Machine::default(), drop).unwrap();
    load_events(&mut trace, &*disk, drop).unwrap();
    trace
}
