//! The list of traces on a site's first page.

use serde::{Deserialize, Serialize};

/// Beside `index.html`.
pub const GALLERY_FILE: &str = "gallery.json";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gallery {
    version: u32,
    pub traces: Vec<Exhibit>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exhibit {
    /// From the site's folder.
    pub file: String,
    pub bytes: u64,
    pub title: String,
    pub description: String,
    pub origin: String,
    pub steps: usize,
    /// For the light and the dark theme, as `data:` addresses, so that a gallery is one request.
    pub thumbnails: Option<[String; 2]>,
}

impl Default for Gallery {
    fn default() -> Gallery {
        Gallery { version: VERSION, traces: Vec::new() }
    }
}

impl Gallery {
    pub fn parse(json: &str) -> Result<Gallery, String> {
        #[derive(Deserialize)]
        struct AnyVersion {
            version: u32,
        }
        let damaged = |cause| format!("{GALLERY_FILE} is damaged: {cause}.");
        if serde_json::from_str::<AnyVersion>(json).map_err(damaged)?.version > VERSION {
            return Err(format!("{GALLERY_FILE} was written by a newer tracedrop."));
        }
        serde_json::from_str(json).map_err(damaged)
    }
}
