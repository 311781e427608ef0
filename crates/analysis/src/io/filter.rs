//! Which files count. One byte can pass through HDF5, MPI-IO and POSIX, and must not count three times.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tracedrop_model::{Definitions, FileId, Id};

use crate::names::Pattern;
use crate::{Result, Unavailable};

const LIBRARIES: [&str; 4] = ["HDF", "H5", "CDF", "ADIOS"];

/// How far above the file system an interface stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    System,
    Buffered,
    Mpi,
    Library,
}

impl Level {
    pub fn of(interface: &str) -> Level {
        match interface.to_ascii_uppercase() {
            name if LIBRARIES.iter().any(|library| name.contains(library)) => Level::Library,
            name if name.contains("MPI") => Level::Mpi,
            name if name.contains("STDIO") || name.contains("ISO C") => Level::Buffered,
            _ => Level::System,
        }
    }

    /// Tracers do not see the system calls that stdio makes, so stdio stands beside them.
    fn height(self) -> Level {
        self.max(Level::Buffered)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IoFilter {
    /// Without one, each file as the lowest interface saw it.
    pub interface: Option<String>,
    /// A file's name, or else a [`Pattern`]. Empty for all files.
    pub file: String,
}

pub(super) struct ChosenFiles(Vec<bool>);

impl ChosenFiles {
    #[inline]
    pub fn contains(&self, file: FileId) -> bool {
        self.0[file.index()]
    }

    pub fn only(definitions: &Definitions, files: impl IntoIterator<Item = FileId>) -> ChosenFiles {
        let mut chosen = vec![false; definitions.files.len()];
        files.into_iter().for_each(|file| chosen.get_mut(file.index()).into_iter().for_each(|own| *own = true));
        ChosenFiles(chosen)
    }
}

impl IoFilter {
    pub(super) fn in_all_interfaces(&self, definitions: &Definitions) -> ChosenFiles {
        let names = || definitions.files.iter().map(|(_, file)| &file.name);
        if self.file.trim().is_empty() {
            return ChosenFiles(vec![true; definitions.files.len()]);
        }
        let (is_exact, pattern) = (names().any(|name| *name == self.file), Pattern::new(&self.file));
        ChosenFiles(names().map(|name| if is_exact { *name == self.file } else { pattern.finds(name) }).collect())
    }

    pub(super) fn apply(&self, definitions: &Definitions) -> Result<ChosenFiles> {
        let (files, mut chosen) = (&definitions.files, self.in_all_interfaces(definitions));
        if let Some(wanted) = &self.interface {
            let mut known: Vec<&str> = files.iter().map(|(_, file)| file.interface.as_str()).collect();
            chosen.0.iter_mut().zip(&known).for_each(|(is_chosen, own)| *is_chosen &= own.eq_ignore_ascii_case(wanted));
            known.sort_unstable();
            known.dedup();
            return match known.iter().any(|own| own.eq_ignore_ascii_case(wanted)) {
                true => Ok(chosen),
                false => Err(Unavailable::unknown_name("interface", wanted, known.into_iter())),
            };
        }
        let heights: Vec<Level> = files.iter().map(|(_, file)| Level::of(&file.interface).height()).collect();
        let mut lowest = FxHashMap::<&str, Level>::default();
        for ((_, file), &height) in files.iter().zip(&heights) {
            lowest.entry(&file.name).and_modify(|lowest| *lowest = height.min(*lowest)).or_insert(height);
        }
        for ((id, file), height) in files.iter().zip(heights) {
            chosen.0[id.index()] &= lowest[file.name.as_str()] == height;
        }
        Ok(chosen)
    }
}
