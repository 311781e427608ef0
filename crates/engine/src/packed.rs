//! A trace as a packed file, and back.

use std::io::{self, Read, Write};
use std::rc::Rc;
use std::sync::Arc;

use tracedrop_analysis::Scope;
use tracedrop_analysis::main_phase::main_phase;
use tracedrop_formats::{Error, FORMATS, Result, discover_unpacked, packed as format};
use tracedrop_model::{Definitions, Pace};
use tracedrop_replay::Machine;
use tracedrop_source::{Budget, Entry, Memory, ReadAt, Storage};
use tracedrop_store::packed::{self, Attachments, Packed};

use crate::Trace;
use crate::guide::Guide;

const CACHE_BYTES: usize = 256 << 20;
const GUIDE: &str = "guide.json";
/// The page asks for it at once, and finding it reads a block of every lane.
const MAIN_PHASE: &str = "main-phase.json";
/// The folder among the attachments that has the files of a trace without times.
const SCRIPT: &str = "script/";
const ORIGIN: &str = "Packed from";

impl Trace {
    /// The errors of `file` are shown to the user as they are.
    pub fn from_packed(path: String, file: Box<dyn ReadAt>, len: u64, budget: &Budget) -> Result<Trace> {
        let name = path.rsplit('/').next().unwrap_or_default();
        let Packed { store, pairs, attachments } =
            packed::open(name, file, len, CACHE_BYTES.min(budget.bytes)).map_err(|error| Error::Refused(error.0))?;
        let guide = attachments.get(GUIDE).map(|json| serde_json::from_slice(json)).transpose();
        let guide = guide.map_err(|cause| Error::Refused(format!("The notes in {name} cannot be read ({cause}).")))?;

        let memory = Rc::new(Memory::default());
        let script = attachments.iter().filter_map(|(name, bytes)| Some(memory.add(name.strip_prefix(SCRIPT)?, bytes)));
        let script = discover_unpacked(script.collect(), &*memory).pop().filter(|own| own.format.key == "dimemas");
        let format = FORMATS.iter().find(|own| own.key == format::FORMAT.key).expect("it is listed");
        let mut trace = Trace::empty(path, format, Arc::new(format::plan()), Definitions::default(), memory.clone());
        match script {
            Some(script) => (trace.plan, trace.files) = (Arc::new(script.plan(&*memory)?), script.files()),
            None => (trace.store, trace.pairs) = (store, pairs.into()),
        }
        trace.packed_main_phase = attachments.get(MAIN_PHASE).and_then(|json| serde_json::from_slice(json).ok());
        (trace.guide, trace.packed_bytes) = (guide.unwrap_or_default(), Some(len));
        Ok(trace)
    }

    pub(crate) fn from_packed_entry(entry: &Entry, storage: &dyn Storage) -> Result<Trace> {
        let unreadable = |cause| tracedrop_source::Error::Read { path: entry.path.clone(), cause };
        let (mut plain, path) = (entry.clone(), entry.path.clone());
        if !entry.codecs.is_empty() {
            let source = storage.spill(&mut entry.open(storage)?).map_err(unreadable)?;
            let len = storage.open(source).and_then(|mut own| own.seek(io::SeekFrom::End(0))).map_err(unreadable)?;
            plain = Entry::whole(path.clone(), source, len);
        }
        let (source, len) = (storage.open_at_random(plain.source).map_err(unreadable)?, plain.stored_len);
        Trace::from_packed(path, Box::new(EntryBytes { entry: plain, source }), len, &storage.budget())
    }

    /// The trace must be fully read.
    pub async fn pack(&self, guide: &Guide, out: &mut dyn Write, pace: &Pace) -> io::Result<()> {
        let mut attachments = Attachments::new();
        if *guide != Guide::default() {
            attachments.insert(GUIDE.into(), serde_json::to_vec(guide)?);
        }
        if let Ok(whole) = self.select(&Scope::default()) {
            attachments.insert(MAIN_PHASE.into(), serde_json::to_vec(&main_phase(&whole, pace).await)?);
        }
        // With its script it can be replayed on any machine. Whoever has chosen one gets the times of that.
        if self.replay.as_ref().is_some_and(|replay| replay.outcome.machine == Machine::default()) {
            for file in &self.files {
                let bytes = attachments.entry(format!("{SCRIPT}{}", file.name())).or_default();
                file.open(self.storage()).map_err(io::Error::other)?.read_to_end(bytes)?;
            }
        }
        let mut definitions = self.store.definitions.clone();
        if self.packed_bytes.is_none() {
            definitions.about.push((ORIGIN.into(), self.format.label.into()));
        }
        if self.origin.is_some() {
            definitions.about.push(("Times".into(), "Corrected or predicted, not as recorded".into()));
        }
        packed::write((&self.store, self.pairs(pace).await), definitions, &attachments, out, pace).await
    }
}

/// A file that is not compressed, which may lie within an archive.
struct EntryBytes {
    entry: Entry,
    source: Box<dyn ReadAt>,
}

impl ReadAt for EntryBytes {
    fn read_at(&self, range: std::ops::Range<u64>) -> io::Result<Vec<u8>> {
        let read = self.source.read_at(self.entry.offset + range.start..self.entry.offset + range.end);
        read.map_err(|cause| io::Error::other(tracedrop_source::Error::Read { path: self.entry.path.clone(), cause }))
    }

    fn has_latency(&self) -> bool {
        self.source.has_latency()
    }
}
