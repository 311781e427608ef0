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
        if let Ok(existing) = path.canonicalize() {
            if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing)) {
                bail!(WrongUsage(format!("{} is the input. Choose another name.", path.display())));
            }
            if !force {
                bail!(WrongUsage(format!("{} exists. Pass --force to replace it.", path.display())));
            }
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // The library's own files would be private to the user.
        let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
        Ok(NewFile { output, file: file.map_err(|cause| unwritable(path, cause))? })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(|cause| unwritable(&self.output.path, cause))
    }

    pub fn finish(self) -> Result<()> {
        let path = &self.output.path;
        self.file.persist(path).map(drop).map_err(|failure| unwritable(path, failure.error))
    }
}

fn unwritable(path: &Path, cause: std::io::Error) -> Error {
    anyhow!("{} cannot be written: {}", path.display(), cause.kind())
}
