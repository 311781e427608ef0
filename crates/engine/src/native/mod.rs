//! The engine on a disk and on threads.

mod disk;
mod locate;
mod threads;

pub use disk::Disk;
pub use locate::locate;
pub use threads::load_events;
