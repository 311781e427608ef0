//! Writing the trace, or a part of it, as a new one.

use std::io;

use serde::{Deserialize, Serialize};
use tracedrop_analysis::Scope;
use tracedrop_analysis::names::Regions;
pub use tracedrop_export::{Files, OneDownload, Target};
use tracedrop_export::{Part, Result};
use tracedrop_model::Pace;

use crate::Trace;
use crate::guide::Guide;
use crate::packed_part::store_of;

/// What a trace can be saved as.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    Packed,
    Foreign(Target),
}

impl Form {
    pub fn all() -> impl Iterator<Item = Form> {
        [Form::Packed].into_iter().chain(Target::ALL.map(Form::Foreign))
    }

    pub fn label(self) -> &'static str {
        self.foreign().map_or("Packed (.tdrop)", Target::label)
    }

    pub fn ending(self) -> &'static str {
        self.foreign().map_or("tdrop", Target::ending)
    }

    pub fn foreign(self) -> Option<Target> {
        if let Form::Foreign(target) = self { Some(target) } else { None }
    }

    pub fn is_one_file(self) -> bool {
        self.foreign().is_none_or(Target::is_one_file)
    }
}

/// What to write.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub scope: Scope,
    pub dropped: Option<Regions>,
}

impl Excerpt {
    pub async fn of<'a>(&self, trace: &'a Trace, pace: &Pace) -> Result<Part<'a>> {
        Part::new(trace.select(&self.scope)?, trace.pairs(pace).await, self.dropped.as_ref(), pace).await
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saving {
    pub excerpt: Excerpt,
    pub form: Form,
    /// The name of the main file, without its ending.
    pub stem: String,
    pub guide: Guide,
}

impl Saving {
    /// Gives a sentence for each kind of thing that was left out.
    pub async fn write(&self, trace: &Trace, files: &mut dyn Files, pace: &Pace) -> Result<Vec<String>> {
        let Excerpt { scope, dropped } = &self.excerpt;
        if self.form == Form::Packed && dropped.is_none() && trace.select(scope)?.is_whole_run() {
            return self.pack(trace, &self.guide, files, pace).await.map(|()| Vec::new());
        }
        let part = self.excerpt.of(trace, pace).await?;
        match self.form {
            Form::Foreign(target) => target.write(&part, &self.stem, files, pace).await?,
            Form::Packed => {
                let cut =
                    trace.with_store(store_of(&part, &trace.store.findings.notices, pace).await, trace.origin.clone());
                trace.check().map_err(io::Error::other)?;
                self.pack(&cut, &Guide::default(), files, pace).await?;
            }
        }
        let has_guide = !self.guide.notes.is_empty() || !self.guide.tour.is_empty();
        let guide = has_guide.then(|| "The notes and the tour were left out: only a whole .tdrop keeps them.".into());
        Ok(part.losses().sentences().into_iter().chain(guide).collect())
    }

    async fn pack(&self, trace: &Trace, guide: &Guide, files: &mut dyn Files, pace: &Pace) -> Result<()> {
        files.start(&format!("{}.{}", self.stem, self.form.ending()))?;
        Ok(trace.pack(guide, &mut Appending(files), pace).await?)
    }
}

struct Appending<'a>(&'a mut dyn Files);

impl io::Write for Appending<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.append(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
