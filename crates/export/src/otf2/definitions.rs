//! The global definitions. The library wants each defined before it is referred to, with ids that count from 0.

use indexmap::{IndexMap, IndexSet};
use tracedrop_formats::writing::otf2::*;
use tracedrop_model::{Category, CounterMode, Id};

use super::Used;
use super::encoding::{
    C32, C64, Chunks, FRAME_BYTES, LARGEST_CHUNK_BYTES, SMALLEST_CHUNK_BYTES, Text, UNDEFINED, record,
};
use super::events::DOUBLE;
use crate::out::{Out, Spelled, put};
use crate::{Error, Part, Result};

const NONE: C32 = C32(UNDEFINED);
const NO_FLAGS: C32 = C32(0);
/// The ranks in events are those of the world, whatever the communicator.
const HAS_WORLD_RANKS: C32 = C32(1);

struct Records<'a> {
    part: &'a Part<'a>,
    bytes: Vec<u8>,
    /// Where each record ends.
    ends: Vec<usize>,
    strings: IndexSet<String>,
    groups: usize,
}

/// Adds a record to some [`Records`].
macro_rules! define {
    ($records:expr, $($rest:expr),+ $(,)?) => {{
        record!($records, $($rest),+);
        $records.ends.push($records.bytes.len());
    }};
}

/// Gives the number of definitions and the size of their chunks.
pub fn write(part: &Part, used: &Used, out: &mut Out) -> Result<(usize, usize)> {
    let mut records = Records { part, bytes: Vec::new(), ends: Vec::new(), strings: IndexSet::new(), groups: 0 };
    define!(records, CLOCK_PROPERTIES, C64(part.ticks_per_second), C64(0), C64(part.ticks), C64(u64::MAX));
    records.string("");
    records.locations(&used.events);
    records.regions();
    records.communicators(used);
    records.metrics();
    records.files(used);

    let each = || [0].iter().chain(&records.ends).zip(&records.ends).map(|(&start, &end)| &records.bytes[start..end]);
    let longest = each().map(<[u8]>::len).max().unwrap_or(0);
    let chunk_bytes = (longest + FRAME_BYTES).next_power_of_two().max(SMALLEST_CHUNK_BYTES);
    if chunk_bytes > LARGEST_CHUNK_BYTES {
        return Err(Error::TooLarge("a name or a group takes more than 16 MiB"));
    }
    let chunks = Chunks::new(chunk_bytes, out);
    for record in each() {
        chunks.make_room(record.len(), out)?;
        put!(out, record);
    }
    chunks.finish(out);
    Ok((records.ends.len(), chunk_bytes))
}

impl Records<'_> {
    fn string(&mut self, text: &str) -> C32 {
        let (index, is_new) = self.strings.insert_full(text.to_owned());
        if is_new {
            define!(self, STRING, C32::of(index), Text(&self.part.plain(text, false)));
        }
        C32::of(index)
    }

    /// `types` are the one of the oldest format, the present one, and the paradigm.
    fn group(&mut self, name: &str, types: [u8; 3], flags: C32, members: impl ExactSizeIterator<Item = usize>) -> C32 {
        let (id, name, len, mut list) = (C32::of(self.groups), self.string(name), C32::of(members.len()), Vec::new());
        members.for_each(|member| C64(member as u64).spell(&mut list));
        define!(self, GROUP, id, name, &types[..1], len, &list, &types[1..], flags);
        self.groups += 1;
        id
    }

    fn locations(&mut self, events: &[u64]) {
        let (part, process_type, thread_type) = (self.part, 1, 1);
        let (nodes, positions) = part.nodes();
        let (machine, node_class) = (self.string("machine"), self.string("node"));
        define!(self, SYSTEM_TREE_NODE, C32(0), machine, machine, NONE);
        // A process without a node stands right under the machine.
        let (mut node_ids, mut named) = (Vec::new(), 1..);
        for node in nodes {
            let id = node.and_then(|_| named.next()).unwrap_or(0);
            if let Some(name) = node.map(|name| self.string(name)) {
                define!(self, SYSTEM_TREE_NODE, C32(id), name, node_class, C32(0));
            }
            node_ids.push(id);
        }
        for (index, (process, node)) in part.processes.iter().zip(positions).enumerate() {
            let name = self.string(&process.name);
            define!(self, LOCATION_GROUP, C32::of(index), name, &[process_type], C32(node_ids[node]), NONE);
        }
        for ((strand, &events), id) in part.strands.iter().zip(events).zip(0..) {
            let name = self.string(&strand.name);
            define!(self, LOCATION, C64(id), name, &[thread_type], C64(events), C32::of(strand.process));
        }
    }

    fn regions(&mut self) {
        let code = |names: &[&str], name| names.iter().position(|&own| own == name).expect("OTF2 has it") as u8;
        let (mut groups, old_function) = (IndexMap::<_, Vec<_>>::new(), 1);
        for (id, region) in self.part.definitions.regions.iter() {
            let (paradigm, role) = match region.category {
                Category::Compute => ("user", "function"),
                Category::Mpi => ("MPI", "function"),
                Category::Io | Category::Posix => ("none", "file I/O"),
                Category::Tracer => ("measurement system", "artificial"),
                Category::Idle => ("none", "artificial"),
                Category::Threading | Category::Gpu | Category::Runtime => ("unknown", "function"),
            };
            let source = region.source.as_ref().and_then(|source| source.rsplit_once(':'));
            let (file, line) = source.and_then(|(file, line)| Some((file, line.parse().ok()?))).unwrap_or(("", 0));
            let (name, empty, file, line) = (self.string(&region.name), self.string(""), self.string(file), C32(line));
            let codes = [code(ROLES, role), code(PARADIGMS, paradigm)];
            define!(
                self,
                REGION,
                C32::of(id.index()),
                name,
                empty,
                &[old_function],
                file,
                line,
                line,
                name,
                &codes,
                NO_FLAGS
            );
            groups.entry(region.category.group(&region.name)).or_default().push(id.index());
        }
        for (name, members) in groups {
            self.group(name, [GROUP_OF_REGIONS, GROUP_OF_REGIONS, 0], NO_FLAGS, members.into_iter());
        }
    }

    fn communicators(&mut self, used: &Used) {
        let (world_types, team_types) = ([6, 4, MPI], [4, 5, MPI]);
        if used.teams.iter().next().is_some() {
            self.group("", world_types, NO_FLAGS, self.part.processes.iter().map(|process| process.strands.start));
        }
        for (id, team) in used.teams.iter().enumerate() {
            let group = self.group("", team_types, HAS_WORLD_RANKS, team.members.iter().copied());
            let name = self.string(&team.name);
            define!(self, COMM, C32::of(id), name, group, NONE, NO_FLAGS);
        }
    }

    fn metrics(&mut self) {
        let (other_source, decimal, at_any_time, of_cpu) = (0, 1, 2, 2);
        for (id, counter) in self.part.definitions.counters.iter() {
            let mode = match counter.mode {
                CounterMode::Accumulated => 0x00,
                CounterMode::Increment => 0x20,
                CounterMode::LevelSincePrevious => 0x21,
                CounterMode::LevelUntilNext => 0x31,
            };
            let (id, [name, empty, unit]) =
                (C32::of(id.index()), [&counter.name, "", &counter.unit].map(|own| self.string(own)));
            define!(self, METRIC_MEMBER, id, name, empty, &[other_source, mode, DOUBLE, decimal], C64(0), unit);
            define!(self, METRIC_CLASS, id, &[1], id, &[at_any_time, of_cpu]);
        }
    }

    fn files(&mut self, used: &Used) {
        let (mut interfaces, mut files, serial) = (IndexSet::new(), IndexSet::new(), 0);
        for (id, &(_, file, _)) in used.handles.iter().enumerate() {
            let file = &self.part.definitions.files[file];
            let ((interface, is_new), name) = (interfaces.insert_full(&file.interface), self.string(&file.name));
            // The id has one byte, and its last value stands for none.
            let interface = u8::try_from(interface).unwrap_or(u8::MAX);
            if is_new && interface < u8::MAX {
                let name = self.string(&file.interface);
                define!(self, IO_PARADIGM, &[interface], name, name, &[serial], NO_FLAGS, &[0]);
            }
            let (file, is_new) = files.insert_full(&file.name);
            if is_new {
                define!(self, IO_REGULAR_FILE, C32::of(file), name, C32(0));
            }
            define!(self, IO_HANDLE, C32::of(id), name, C32::of(file), &[interface], NO_FLAGS, NONE, NONE);
        }
    }
}
