use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::thread::{self, JoinHandle};

use tracedrop_export::Files;

const PIECES_IN_FLIGHT: usize = 32;

enum Piece {
    Start(String),
    Bytes(Vec<u8>),
}

/// Writes new files into a folder on a thread of its own, since that takes about as long as spelling them.
pub struct Scribe {
    running: Option<(SyncSender<Piece>, JoinHandle<io::Result<()>>)>,
    spare_buffers: Receiver<Vec<u8>>,
}

impl Scribe {
    pub fn start(folder: PathBuf) -> Scribe {
        let ((pieces, arrivals), (written, spare_buffers)) = (sync_channel(PIECES_IN_FLIGHT), channel());
        Scribe { running: Some((pieces, thread::spawn(move || write(&folder, arrivals, written)))), spare_buffers }
    }

    /// Waits until all is written.
    pub fn finish(&mut self) -> io::Result<()> {
        let (pieces, thread) = self.running.take().ok_or(io::ErrorKind::NotConnected)?;
        drop(pieces);
        thread.join().expect("writing does not panic")
    }

    /// The thread stops listening only when it has failed, and then says why.
    fn send(&mut self, piece: Piece) -> io::Result<()> {
        if self.running.as_ref().is_some_and(|(pieces, _)| pieces.send(piece).is_ok()) { Ok(()) } else { self.finish() }
    }
}

impl Drop for Scribe {
    fn drop(&mut self) {
        self.finish().ok();
    }
}

impl Files for Scribe {
    fn start(&mut self, path: &str) -> io::Result<()> {
        self.send(Piece::Start(path.to_owned()))
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut buffer = self.spare_buffers.try_recv().unwrap_or_default();
        bytes.clone_into(&mut buffer);
        self.send(Piece::Bytes(buffer))
    }
}

fn write(folder: &Path, pieces: Receiver<Piece>, written: Sender<Vec<u8>>) -> io::Result<()> {
    let mut current = None;
    for piece in pieces {
        match piece {
            Piece::Start(path) => {
                let path = folder.join(path);
                fs::create_dir_all(path.parent().unwrap_or(folder))?;
                current = Some(File::create_new(path)?);
            }
            Piece::Bytes(bytes) => {
                current.as_mut().expect("a writer starts a file first").write_all(&bytes)?;
                written.send(bytes).ok();
            }
        }
    }
    Ok(())
}
