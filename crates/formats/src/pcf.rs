//! The `.pcf` file, which names the states, event types and values of Paraver and Dimemas traces.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tracedrop_model::{Category, Region};
use tracedrop_source::{Entry, FileSet, Storage};

use crate::text::all_lines;
use crate::{Error, Result};

pub const MPI_CALLS: std::ops::RangeInclusive<u64> = 50_000_001..=50_000_005;
pub const USER_FUNCTION: u64 = 60_000_019;
pub(crate) const TASK_NAME: u64 = 7003;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Names {
    pub states: BTreeMap<u64, String>,
    pub state_colours: BTreeMap<u64, [u8; 3]>,
    pub types: BTreeMap<u64, EventType>,
    /// Several types can share one list.
    value_lists: Vec<BTreeMap<u64, String>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct EventType {
    pub name: String,
    value_lists: Vec<usize>,
}

/// The file with the same name as `main` but for its ending.
pub(crate) fn sibling<'a>(main: &Entry, ending: &str, files: &'a FileSet) -> Option<&'a Entry> {
    files.find(&format!("{}.{ending}", main.stem()))
}

pub(crate) fn explain_stray(file: &Entry, _: &[u8]) -> Option<Error> {
    let missing = format!("{}.prv", &file.stem()[file.folder().len()..]);
    ["pcf", "row"].contains(&file.ending().as_str()).then(|| Error::MissingPart {
        given: file.name().to_owned(),
        format: "Paraver",
        missing,
    })
}

/// A number and the rest of the line.
fn numbered(line: &str) -> Option<(u64, &str)> {
    let (number, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    Some((number.parse::<i128>().ok()? as u64, rest.trim()))
}

fn colour(text: &str) -> Option<[u8; 3]> {
    let mut parts = text.trim_matches(['{', '}']).split(',').map(|part| part.trim().parse().ok());
    Some([parts.next()??, parts.next()??, parts.next()??])
}

impl Names {
    pub fn read(file: &Entry, storage: &dyn Storage) -> Result<Names> {
        let (mut names, mut section, mut open_types) = (Names::default(), String::new(), Vec::new());
        all_lines(file, storage, |line| {
            if !line.is_empty() && line.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_') {
                let types = std::mem::take(&mut open_types);
                (line == "VALUES").then(|| names.start_values(types));
                return line.clone_into(&mut section);
            }
            let Some((number, rest)) = numbered(line) else { return };
            match (section.as_str(), numbered(rest), names.value_lists.last_mut()) {
                ("STATES", ..) => _ = names.states.insert(number, rest.to_owned()),
                ("STATES_COLOR", ..) => names.state_colours.extend(colour(rest).map(|colour| (number, colour))),
                ("EVENT_TYPE", Some((code, name)), _) => {
                    name.clone_into(&mut names.types.entry(code).or_default().name);
                    open_types.push(code);
                }
                ("VALUES", _, Some(values)) if !rest.is_empty() => _ = values.insert(number, rest.to_owned()),
                _ => {}
            }
        })?;
        Ok(names)
    }

    fn start_values(&mut self, types: Vec<u64>) {
        types.into_iter().for_each(|code| self.types.entry(code).or_default().value_lists.push(self.value_lists.len()));
        self.value_lists.push(BTreeMap::new());
    }

    /// It goes before any name that the value has.
    pub fn name_value(&mut self, code: u64, value: u64, name: String) {
        let last = self.types.get(&code).and_then(|own| own.value_lists.last());
        if last != self.value_lists.len().checked_sub(1).as_ref() || last.is_none() {
            self.start_values(vec![code]);
        }
        self.value_lists.last_mut().map(|values| values.insert(value, name));
    }

    fn lists(&self, code: u64) -> impl DoubleEndedIterator<Item = &BTreeMap<u64, String>> {
        self.types.get(&code).into_iter().flat_map(|own| &own.value_lists).map(|&list| &self.value_lists[list])
    }

    pub fn values(&self, code: u64) -> impl Iterator<Item = (&u64, &String)> {
        self.lists(code).flatten()
    }

    pub fn value(&self, code: u64, value: u64) -> Option<&str> {
        self.lists(code).rev().find_map(|values| values.get(&value)).map(String::as_str)
    }

    pub fn type_name(&self, code: u64) -> Option<&str> {
        self.types.get(&code).map(|own| own.name.as_str()).filter(|name| !name.is_empty())
    }

    /// The call that an event with this value begins.
    pub fn region(&self, code: u64, value: u64) -> Region {
        let name = self.value(code, value).map_or_else(|| format!("{code}:{value}"), str::to_owned);
        let region = Region { group: self.type_name(code).unwrap_or_default().to_owned(), ..Region::named(name) };
        let category = match code {
            _ if MPI_CALLS.contains(&code) => Category::Mpi,
            60_000_005..=60_000_009 | 60_000_022 | 61_000_000 => Category::Threading,
            40_000_004 | 40_000_005 => Category::Posix,
            63_000_000 => Category::Runtime,
            63_000_006 => Category::Gpu,
            _ => region.category,
        };
        Region { category, ..region }
    }
}
