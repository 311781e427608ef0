use serde::{Deserialize, Serialize};
use tracedrop_model::Pace;

use crate::out::Out;
use crate::{Files, Part, Result, chrome, otf, otf2, paje, paraver};

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Otf2,
    Otf,
    Paje,
    Paraver,
    Chrome,
}

impl Target {
    pub const ALL: [Target; 5] = [Target::Otf2, Target::Otf, Target::Paje, Target::Paraver, Target::Chrome];

    pub fn label(self) -> &'static str {
        ["OTF2", "OTF", "Paje", "Paraver", "Chrome JSON"][self as usize]
    }

    /// That of its main file.
    pub fn ending(self) -> &'static str {
        ["otf2", "otf", "paje", "prv", "json"][self as usize]
    }

    pub fn is_one_file(self) -> bool {
        matches!(self, Target::Paje | Target::Chrome)
    }

    /// Whether a reader takes the file whose path is a trace's stem and then `rest` as a companion of its main file.
    pub fn has_companion(self, rest: &str) -> bool {
        let is_number = |text: &str, radix| u64::from_str_radix(text, radix).is_ok();
        match (self, rest.split('.').collect::<Vec<_>>().as_slice()) {
            (Target::Otf2, ["", "def" | "marker"]) | (Target::Paraver, ["", "pcf" | "row"]) => true,
            (Target::Otf2, [location, "evt" | "def" | "snap"]) => {
                location.strip_prefix('/').is_some_and(|id| is_number(id, 10))
            }
            (Target::Otf, ["", stream, kind] | ["", stream, kind, "z"]) => {
                is_number(stream, 16) && ["def", "events", "snaps", "stats", "marker"].contains(kind)
            }
            _ => false,
        }
    }

    /// Writes the files of a trace whose main file is `stem` and the target's ending. That one comes last.
    pub async fn write(self, part: &Part<'_>, stem: &str, files: &mut dyn Files, pace: &Pace) -> Result<()> {
        let mut out = Out::new(stem, files);
        match self {
            Target::Otf2 => otf2::write(part, &mut out, pace).await,
            Target::Otf => otf::write(part, &mut out, pace).await,
            Target::Paje => paje::write(part, &mut out, pace).await,
            Target::Paraver => paraver::write(part, &mut out, pace).await,
            Target::Chrome => chrome::write(part, &mut out, pace).await,
        }?;
        Ok(out.flush()?)
    }
}
