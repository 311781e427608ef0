//! Writing the trace, or a part of it, as a new one.

use serde::{Deserialize, Serialize};
use tracedrop_analysis::Scope;
use tracedrop_analysis::names::Regions;
pub use tracedrop_export::{Files, OneDownload, Target};
use tracedrop_export::{Part, Result};
use tracedrop_model::Pace;

use crate::Trace;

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
    pub target: Target,
    /// The name of the main file, without its ending.
    pub stem: String,
}

impl Saving {
    /// Gives a sentence for each kind of thing that was left out.
    pub async fn write(&self, trace: &Trace, files: &mut dyn Files, pace: &Pace) -> Result<Vec<String>> {
        let part = self.excerpt.of(trace, pace).await?;
        self.target.write(&part, &self.stem, files, pace).await?;
        Ok(part.losses().sentences())
    }
}
