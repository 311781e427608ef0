use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow, bail};
use tempfile::NamedTempFile;

use crate::arguments::{Output, WrongUsage};

/// An output that takes its name only when it is complete, so that a failure leaves nothing behind.
pub struct NewFile<'a> {
    output: &'a Output,
    file: NamedTempFile,
}

impl<'a> NewFile<'a> {
    pub fn create(output: &'a Output, inputs: &[PathBuf]) -> Result<NewFile<'a>> {
        let Output { path, force } = output;
        check_replaceable([path], *force, inputs)?;
        // The library's own files would be private to the user.
        let file = tempfile::Builder::new().make_in(folder_of(path), |path| File::create_new(path));
        Ok(NewFile { output, file: file.map_err(|cause| unwritable(path, cause))? })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(|cause| unwritable(&self.output.path, cause))
    }

    pub fn stream(&mut self) -> &mut dyn Write {
        self.file.as_file_mut()
    }

    pub fn finish(self) -> Result<()> {
        let path = &self.output.path;
        self.file.persist(path).map(drop).map_err(|failure| unwritable(path, failure.error))
    }
}

pub fn check_replaceable<'a>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
    force: bool,
    inputs: &[PathBuf],
) -> Result<()> {
    let inputs: HashSet<PathBuf> = inputs.iter().flat_map(|input| input.canonicalize()).collect();
    let existing: Vec<_> =
        paths.into_iter().filter_map(|path| Some((path.display(), path.canonicalize().ok()?))).collect();
    if let Some((path, _)) = existing.iter().find(|(_, real)| inputs.contains(real)) {
        bail!(WrongUsage(format!("{path} is the input, or a file of it. Choose another name.")));
    }
    match existing.first() {
        Some((path, _)) if !force => bail!(WrongUsage(format!("{path} exists. Pass --force to replace it."))),
        _ => Ok(()),
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn unwritable(path: &Path, cause: std::io::Error) -> Error {
    anyhow!("{} cannot be written: {}", path.display(), cause.kind())
}
