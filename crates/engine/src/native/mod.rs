//! The engine on a disk and on threads.

mod disk;
mod locate;
mod scribe;
mod threads;

pub use disk::Disk;
pub use locate::locate;
pub use scribe::Scribe;
pub use threads::load_events;
