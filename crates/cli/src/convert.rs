//! `tracedrop convert` and `cut`.

use std::path::Path;

use anyhow::{Result, bail};
use tracedrop_analysis::Scope;
use tracedrop_analysis::names::Regions;
use tracedrop_engine::saving::{Excerpt, Form, Saving};
use tracedrop_model::Id;

use crate::arguments::{Conversion, Cutting, PhaseOption, WrongUsage};
use crate::new_files::NewFiles;
use crate::open::{Opened, with_progress};
use crate::output::printable;
use crate::parquet;
use crate::replay::rewrite;

/// What the ending of the output asks for.
#[derive(Clone, Copy)]
enum Destination {
    Trace(Form),
    Parquet,
}

impl Destination {
    fn of(path: &Path) -> Result<Destination, WrongUsage> {
        let known = Form::all().map(|form| (form.ending(), Destination::Trace(form)));
        let known: Vec<_> = known.chain([(parquet::ENDING, Destination::Parquet)]).collect();
        known.iter().find(|(ending, _)| has_ending(path, ending)).map(|&(_, own)| own).ok_or_else(|| {
            let endings: Vec<_> = known.iter().map(|(ending, _)| format!(".{ending}")).collect();
            WrongUsage(format!("{} must end in one of {}.", path.display(), endings.join(", ")))
        })
    }
}

pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

pub fn cut(Cutting { conversion, phases: PhaseOption { phases } }: &Cutting) -> Result<()> {
    let Conversion { input, output, drop } = conversion;
    if phases.is_none() && !has_ending(&output.path, "trf") {
        return convert(conversion);
    }
    if input.scope()? != Scope::default() || drop.is_some() {
        bail!(WrongUsage("A .trf is cut by --phases alone. Times and lanes need another format.".into()));
    }
    rewrite(&input.source, *phases, output, false)
}

pub fn convert(Conversion { input, output, drop }: &Conversion) -> Result<()> {
    let destination = Destination::of(&output.path)?;
    input.check()?;
    let mut opened = Opened::planned(&input.source)?;
    let mut files = NewFiles::create(output, opened.inputs(), |rest| match destination {
        Destination::Trace(form) => form.foreign().is_some_and(|target| target.has_companion(rest)),
        Destination::Parquet => parquet::is_table_file(rest),
    })?;
    opened.load(input)?;
    opened.trace.select(&opened.scope)?;
    let (trace, dropped) = (&opened.trace, drop.clone().map(Regions::Matching));
    if let Some(regions) = dropped.as_ref().map(|regions| regions.resolve(&trace.store.definitions))
        && !(0..trace.store.definitions.regions.len()).any(|index| regions.contains(Id::from_index(index)))
    {
        bail!(WrongUsage("No function of this trace matches --drop.".into()));
    }
    let (excerpt, stem) = (Excerpt { scope: opened.scope.clone(), dropped }, files.stem.clone());
    let losses = with_progress(trace, async |pace| match destination {
        Destination::Trace(form) => {
            Ok(Saving { excerpt, form, stem, guide: trace.guide.clone() }.write(trace, &mut files.files, pace).await?)
        }
        Destination::Parquet => parquet::write(trace, &excerpt, &files.staged_main(), pace).await,
    })??;
    files.finish()?;
    opened.print_notices();
    losses.iter().for_each(|loss| eprintln!("notice: {}", printable(loss)));
    Ok(())
}
