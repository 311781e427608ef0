//! What StarPU's traces have in common, whether raw or converted.

pub(crate) mod states;
