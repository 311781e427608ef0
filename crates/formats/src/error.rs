use crate::FORMATS;

/// Why a trace cannot be opened. Each message names the cause and the cure.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Source(#[from] tracedrop_source::Error),
    #[error("There are no files here. Open the folder or the archive that holds a trace.")]
    NoFiles,
    #[error("{0} is empty. If a tracer wrote it, check that the run ended normally and that the copy is complete.")]
    EmptyFile(String),
    #[error("{0} is an OpenType font, not a trace: the two only share the ending .otf. {supported}", supported = supported())]
    Font(String),
    #[error("{0} is in no format that tracedrop knows. {supported}", supported = supported())]
    UnknownFormat(String),
    #[error("None of these {0} files is a trace. {supported}", supported = supported())]
    NoTrace(usize),
    #[error(
        "{given} is only one file of its {format} trace, and {missing} is missing. \
         Open the whole folder, all its files together, or an archive of it."
    )]
    MissingPart { given: String, format: &'static str, missing: String },
    #[error("{path} cannot be read: {reason}.")]
    Unsupported { path: String, reason: String },
    #[error("{path} is damaged: {fault}. Copy the trace again, or record it anew.")]
    Damaged { path: String, fault: &'static str },
    /// The trace can be read, but not made into what was asked for.
    #[error("{0}")]
    Refused(String),
}

pub type Result<T> = std::result::Result<T, Error>;

fn supported() -> String {
    let labels: Vec<_> = FORMATS.iter().map(|format| format.label).collect();
    format!(
        "Open a trace in one of these formats, as a folder, .tar or .zip, compressed or not: {}.",
        labels.join(", ")
    )
}
