//! Region names as people read and search them.

use std::borrow::Cow;

use regex_lite::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use tracedrop_model::{Category, Definitions, Id, Region, RegionId};

/// A C++, Rust or Fortran symbol as it stands in the source; any other name as it is.
pub fn demangled(name: &str) -> Cow<'_, str> {
    let rust = || rustc_demangle::try_demangle(name).ok().map(|symbol| format!("{symbol:#}"));
    let cpp = || cpp_demangle::Symbol::new(name.starts_with("_Z").then_some(name)?).ok()?.demangle().ok();
    let gfortran = || name.strip_prefix("__")?.split_once("_MOD_");
    let intel = || name.strip_suffix('_')?.split_once("_mp_");
    let fortran = || gfortran().or_else(intel).map(|(module, procedure)| format!("{module}::{procedure}"));
    let is_symbol = name.starts_with('_');
    is_symbol.then(|| rust().or_else(cpp)).flatten().or_else(fortran).map_or(Cow::Borrowed(name), Cow::Owned)
}

/// What a user types to find names: a piece of text or a regular expression, in any letter case.
pub struct Pattern {
    text: String,
    regex: Option<Regex>,
}

impl Pattern {
    pub fn new(typed: &str) -> Pattern {
        let typed = typed.trim();
        let is_plain = regex_lite::escape(typed) == typed;
        let regex = (!is_plain).then(|| RegexBuilder::new(typed).case_insensitive(true).build().ok()).flatten();
        Pattern { text: typed.to_lowercase(), regex }
    }

    /// Names such as `solve(double*)` must be found as typed, so the text is tried as well as the expression.
    pub fn finds(&self, name: &str) -> bool {
        name.to_lowercase().contains(&self.text) || self.regex.as_ref().is_some_and(|regex| regex.is_match(name))
    }
}

/// A way to name some regions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Regions {
    One(RegionId),
    Group(String),
    Category(Category),
    Matching(String),
}

/// For each region, whether it is meant.
#[derive(Clone, Debug, Default)]
pub struct RegionSet(Vec<bool>);

impl Regions {
    pub fn resolve(&self, definitions: &Definitions) -> RegionSet {
        let pattern = if let Regions::Matching(typed) = self { Some(Pattern::new(typed)) } else { None };
        let is_meant = |(id, region): (RegionId, &Region)| match self {
            Regions::One(one) => id == *one,
            Regions::Group(group) => region.group == *group,
            Regions::Category(category) => region.category == *category,
            Regions::Matching(_) => pattern
                .as_ref()
                .is_some_and(|pattern| pattern.finds(&region.name) || pattern.finds(&demangled(&region.name))),
        };
        RegionSet(definitions.regions.iter().map(is_meant).collect())
    }
}

impl RegionSet {
    #[inline]
    pub fn contains(&self, region: RegionId) -> bool {
        self.0.get(region.index()) == Some(&true)
    }
}

/// What an answer carries so that a region can be shown without the definitions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionLabel {
    pub id: RegionId,
    /// Demangled.
    pub name: String,
    pub category: Category,
}

impl RegionLabel {
    pub fn new(definitions: &Definitions, id: RegionId) -> RegionLabel {
        let region = &definitions.regions[id];
        RegionLabel { id, name: demangled(&region.name).into_owned(), category: region.category }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_of_three_languages() {
        for (symbol, name) in [
            ("_ZN4mesh6refineEid", "mesh::refine(int, double)"),
            ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
            ("__solver_MOD_step", "solver::step"),
            ("solver_mp_step_", "solver::step"),
            ("i", "i"),
            ("_Zbroken", "_Zbroken"),
        ] {
            assert_eq!(demangled(symbol), name);
        }
    }

    #[test]
    fn a_pattern_is_text_or_an_expression() {
        assert!(Pattern::new("solve(double*").finds("Solve(double*)"));
        assert!(Pattern::new("^mpi_(send|recv)$").finds("MPI_Recv"));
        assert!(!Pattern::new("^mpi_(send|recv)$").finds("MPI_Sendrecv"));
    }
}
