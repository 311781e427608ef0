//! The readers, from a drop of files to the store.

mod archives;
mod chrome;
mod damage;
mod darshan;
mod dimemas;
mod files;
mod fxt;
mod fxt_writer;
mod known_faults;
mod opened;
mod otf;
mod otf2;
mod otf2_writer;
mod paje;
mod paraver;
mod recognition;
mod sddf;
