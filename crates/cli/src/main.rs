//! `tracedrop`: the engine of the page, on the command line.

mod arguments;
mod convert;
mod diagnosis;
mod dump;
mod io;
mod new_file;
mod new_files;
mod open;
mod output;
mod parquet;
mod plot;
mod publish;
mod replay;
mod reports;
mod tasks;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;
use tracedrop_analysis::Unavailable;

use crate::arguments::Arguments;

fn main() -> ExitCode {
    let Err(error) = reports::run(Arguments::parse().command) else { return ExitCode::SUCCESS };
    // A reader such as `head` has seen enough.
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let message: Vec<_> = error.to_string().lines().map(output::printable).collect();
    eprintln!("tracedrop: {}", message.join("\n"));
    let names_nothing = matches!(
        error.downcast_ref(),
        Some(Unavailable::NoLane { .. } | Unavailable::UnknownName { .. } | Unavailable::TooSmall(_))
    );
    ExitCode::from(if names_nothing || error.is::<arguments::WrongUsage>() { 2 } else { 1 })
}
