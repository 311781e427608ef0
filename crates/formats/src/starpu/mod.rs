//! What StarPU's raw traces, converted traces and event counts have in common, and the reader of the last.

pub(crate) mod codes;
pub(crate) mod counts;
pub(crate) mod states;
