use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use tempfile::TempDir;
use tracedrop_engine::native::Scribe;
use walkdir::WalkDir;

use crate::arguments::{Output, WrongUsage};
use crate::new_file::{check_replaceable, folder_of, unwritable};

/// An output of several files. They are written in a hidden folder, and take their places only when all are complete.
pub struct NewFiles<'a> {
    pub stem: String,
    output: &'a Output,
    /// Those of an earlier trace of this name. Any that stayed would be read as part of the new one.
    replaced: Vec<PathBuf>,
    /// It comes first, since it must have stopped before its folder is removed.
    pub files: Scribe,
    staging: TempDir,
}

impl<'a> NewFiles<'a> {
    /// `is_companion` is given what follows the output's stem in the path of a file.
    pub fn create(output: &'a Output, inputs: &[PathBuf], is_companion: impl Fn(&str) -> bool) -> Result<NewFiles<'a>> {
        let (path, folder) = (&output.path, folder_of(&output.path));
        let Some(stem) = path.file_stem().and_then(|stem| stem.to_str()) else {
            bail!(WrongUsage(format!("The name of {} must be Unicode.", path.display())));
        };
        let rest = |path: &Path| {
            let relative = path.strip_prefix(folder).ok()?.to_str()?;
            Some(relative.strip_prefix(stem)?.replace(std::path::MAIN_SEPARATOR, "/"))
        };
        let near = WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(3).into_iter();
        let near = near.filter_entry(|entry| rest(entry.path()).is_some()).flatten().map(|entry| entry.into_path());
        let companions = near.filter(|path| rest(path).is_some_and(|rest| is_companion(&rest)));
        let replaced: Vec<_> = [path.clone()].into_iter().filter(|path| path.is_file()).chain(companions).collect();
        check_replaceable([path].into_iter().chain(&replaced), output.force, inputs)?;
        let staging = tempfile::tempdir_in(folder).map_err(|cause| unwritable(path, cause))?;
        Ok(NewFiles {
            stem: stem.to_owned(),
            output,
            replaced,
            files: Scribe::start(staging.path().to_owned()),
            staging,
        })
    }

    /// Where the output itself is written, for one that is a folder.
    pub fn staged_main(&self) -> PathBuf {
        self.staging.path().join(self.output.path.file_name().unwrap_or_default())
    }

    pub fn finish(mut self) -> Result<()> {
        self.files.finish().and_then(|()| self.move_into_place()).map_err(|cause| unwritable(&self.output.path, cause))
    }

    /// File by file, since a folder of the same name may hold other things.
    fn move_into_place(&self) -> io::Result<()> {
        let (staging, main) = (self.staging.path(), &self.output.path);
        let mut moves = Vec::new();
        for entry in WalkDir::new(staging).min_depth(1) {
            let entry = entry?;
            let relative = entry.path().strip_prefix(staging).expect("the walk starts there");
            let is_main = entry.depth() == 1
                && main
                    .extension()
                    .is_some_and(|ending| relative.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending)));
            let place = if is_main { main.clone() } else { folder_of(main).join(relative) };
            match (entry.file_type().is_dir(), place.is_dir()) {
                (true, _) => fs::create_dir_all(place)?,
                (false, true) => return Err(io::ErrorKind::IsADirectory.into()),
                (false, false) => moves.push((is_main, entry.into_path(), place)),
            }
        }
        // The old main file goes first and the new one comes last, so a mix of both traces never opens.
        moves.sort();
        self.replaced.iter().try_for_each(fs::remove_file)?;
        moves.into_iter().try_for_each(|(_, staged, place)| fs::rename(staged, place))
    }
}
