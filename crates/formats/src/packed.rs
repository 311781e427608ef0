//! Recognises tracedrop's own packed file. It has no records to read: the store opens it as it is.

use tracedrop_model::{Definitions, Notices};
use tracedrop_source::PACKED_MAGIC;

use crate::{Context, Format, Plan};

pub const FORMAT: Format = Format {
    key: "tdrop",
    label: "tracedrop packed",
    main_endings: &["tdrop"],
    // One whose first bytes are damaged is known by its name, and so is told to be damaged.
    is_main: |entry, head, _| head.starts_with(PACKED_MAGIC) || entry.ending() == "tdrop" && !head.is_empty(),
    parts: |_, _| Vec::new(),
    explain_stray: |_, _| None,
    plan: |_, _, _| Ok(plan()),
};

pub fn plan() -> Plan {
    Plan {
        definitions: Definitions::default(),
        context: Context::Packed,
        jobs: Vec::new(),
        notices: Notices::default(),
    }
}
