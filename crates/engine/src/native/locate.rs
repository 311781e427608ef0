//! From the path that a user gave to the traces that it can mean.

use std::path::Path;

use tracedrop_formats::{Found, Result, discover, discover_unpacked};
use tracedrop_source::{Entry, Error};
use walkdir::{DirEntry, WalkDir};

use super::Disk;

/// The traces under a folder or in an archive, or the trace that a file is part of.
pub fn locate(path: &Path, disk: &Disk, progress: &mut dyn FnMut(u64)) -> Result<Vec<Found>> {
    let unreadable = |cause| Error::Read { path: path.display().to_string(), cause };
    let metadata = path.metadata().map_err(unreadable)?;
    if metadata.is_dir() {
        path.read_dir().map_err(unreadable)?;
        return discover(files(WalkDir::new(path), disk, |_| true), disk, progress);
    }
    let path = &std::path::absolute(path).map_err(unreadable)?;
    let given = disk.add(path, metadata.len());
    let alone = discover(vec![given.clone()], disk, progress);
    if alone.as_ref().is_ok_and(|found| found.iter().all(|found| found.main.path != given.path || found.stands_alone()))
    {
        return alone;
    }
    // The other files of a trace lie beside it, or in a folder of its name.
    for (folder, name) in path.ancestors().take(2).filter_map(|path| Some((path.parent()?, path.file_name()?))) {
        let stem = first_word(&name.to_string_lossy());
        let is_near =
            |entry: &DirEntry| !entry.file_type().is_dir() || first_word(&entry.file_name().to_string_lossy()) == stem;
        let mut found = discover_unpacked(files(WalkDir::new(folder).min_depth(1).max_depth(2), disk, is_near), disk);
        found.retain(|found| found.involves(&given.path));
        if !found.is_empty() {
            return Ok(found);
        }
    }
    alone
}

fn first_word(name: &str) -> String {
    name.split('.').next().unwrap_or(name).to_lowercase()
}

fn files(walk: WalkDir, disk: &Disk, is_wanted: impl FnMut(&DirEntry) -> bool) -> Vec<Entry> {
    let entries = walk.follow_links(true).into_iter().filter_entry(is_wanted).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.filter_map(|file| Some(disk.add(file.path(), file.metadata().ok()?.len()))).collect()
}
