//! What the writers have in common with the readers.

pub use crate::paraver::meanings::{COLLECTIVE_CALL, COLLECTIVE_FIELDS, DERIVED_STATES};
pub use crate::pcf::{MPI_CALLS, USER_FUNCTION};

/// The ids of records, and enumerations.
pub mod otf2 {
    pub use crate::otf2::codes::*;
    pub use crate::otf2::layouts::*;
}

/// How the creator of a trace that tracedrop wrote begins. Its version follows.
pub const OWN_CREATOR: &str = "tracedrop ";
