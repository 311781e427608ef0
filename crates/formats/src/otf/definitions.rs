//! From OTF's definition records to the model's.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tracedrop_model::{
    Category, CollectiveKind, Colouring, Communicator, Counter, CounterId, CounterMode, Definitions, File, FileId,
    Lane, LaneId, Layer, Region, RegionId, TextId,
};
use tracedrop_source::{Entry, Lines, Storage};

use super::Part;
use super::layouts::Kind;
use super::syntax::{Line, parse, take_line};
use crate::{Fields, Result, Value};

const DEFAULT_TICKS_PER_SECOND: u64 = 1_000_000;
const IS_COMMUNICATOR: u64 = 7;

pub struct Stream {
    pub id: u32,
    pub processes: Vec<u32>,
}

/// Definitions of one kind. An id means what the stream that uses it says, else what any file says, the global first.
#[derive(Serialize, Deserialize)]
pub struct Scoped<T> {
    own: FxHashMap<(u32, u32), T>,
    anyones: FxHashMap<u32, T>,
}

impl<T> Default for Scoped<T> {
    fn default() -> Self {
        Scoped { own: FxHashMap::default(), anyones: FxHashMap::default() }
    }
}

impl<T: Clone> Scoped<T> {
    pub fn get(&self, stream: u32, id: u32) -> Option<&T> {
        self.own.get(&(stream, id)).or_else(|| self.anyones.get(&id))
    }

    fn insert(&mut self, stream: u32, id: u32, value: T) {
        if stream != 0 {
            self.own.entry((stream, id)).or_insert_with(|| value.clone());
        }
        self.anyones.entry(id).or_insert(value);
    }
}

/// What the ids in event records stand for.
#[derive(Default, Serialize, Deserialize)]
pub struct Names {
    lanes: FxHashMap<u32, LaneId>,
    /// The first member of each process group.
    pub group_leaders: FxHashMap<u32, u32>,
    pub functions: Scoped<RegionId>,
    /// With the counter's properties.
    pub counters: Scoped<(CounterId, u32)>,
    pub collectives: Scoped<(TextId, CollectiveKind)>,
    pub files: Scoped<FileId>,
    pub keys: Scoped<TextId>,
    pub markers: Scoped<TextId>,
    pub sources: Scoped<TextId>,
    /// VampirTrace writes 0 for every seek, wherever it went.
    pub has_blind_seeks: bool,
}

impl Names {
    pub fn lane(&self, process: u32) -> Option<LaneId> {
        self.lanes.get(&process).copied()
    }
}

/// The lane of a process of which nothing but its id is known.
pub fn plain_lane(process: u32) -> Lane {
    Lane { key: process.to_string(), name: format!("process {process}"), ..Lane::default() }
}

/// What the bits of a sample mean for a counter with these properties.
pub fn counter_value(properties: u32, bits: u64) -> Value {
    match properties & 0x1e0 {
        0x20 | 0x60 | 0xa0 => Value::Signed(bits as i64),
        0x100 => Value::Float(f32::from_bits(bits as u32).into()),
        0x120 => Value::Float(f64::from_bits(bits)),
        _ => Value::Unsigned(bits),
    }
}

/// The definition records of all files, with their streams. They refer to each other in any order.
struct Records(Vec<(Kind, u32, Fields)>);

impl Records {
    fn of(&self, kind: Kind) -> impl Iterator<Item = (u32, &Fields)> {
        self.0.iter().filter(move |record| record.0 == kind).map(|(_, stream, fields)| (*stream, fields))
    }

    fn scoped<'a, T: Clone>(&'a self, kind: Kind, mut define: impl FnMut(u32, &'a Fields) -> T) -> Scoped<T> {
        let mut scoped = Scoped::default();
        self.of(kind).for_each(|(stream, fields)| scoped.insert(stream, fields.id("id"), define(stream, fields)));
        scoped
    }

    /// Looks up the name of a definition of this kind.
    fn namer<'a>(&'a self, kind: Kind) -> impl Fn(u32, u32) -> &'a str {
        let names = self.scoped(kind, |_, fields| fields.text("name"));
        move |stream, id| names.get(stream, id).copied().unwrap_or_default()
    }
}

/// Faults in these files are left to their jobs to report.
pub fn read<'a>(
    files: impl Iterator<Item = (Part, &'a Entry)>,
    streams: &[Stream],
    storage: &dyn Storage,
) -> Result<(Definitions, Names)> {
    let mut records = Records(Vec::new());
    for (part, entry) in files {
        let mut lines = Lines::new(entry.open(storage)?);
        while let Some((_, mut text)) = lines.next_slice()? {
            while !text.is_empty() {
                match parse(take_line(&mut text), part.kind) {
                    Line::Record(layout, _) if layout.kind == Kind::Marker => {}
                    Line::Record(layout, parsed) => records.0.push((layout.kind, part.stream, parsed.fields(layout))),
                    _ => {}
                }
            }
        }
    }
    let (mut definitions, mut names) = (Definitions::default(), Names::default());
    definitions.layers.intern(Layer::calls());
    describe_trace(&records, &mut definitions);
    names.has_blind_seeks = records.of(Kind::DefCreator).any(|(_, own)| own.text("text").starts_with("VampirTrace"));
    define_lanes(&records, streams, &mut definitions, &mut names);
    define_functions(&records, &mut definitions, &mut names);
    define_the_rest(&records, &mut definitions, &mut names);
    Ok((definitions, names))
}

fn describe_trace(records: &Records, definitions: &mut Definitions) {
    let mut rates = records.of(Kind::DefTimerResolution).filter_map(|(_, fields)| fields.number("ticks"));
    definitions.ticks_per_second = Some(rates.next().unwrap_or(DEFAULT_TICKS_PER_SECOND)).filter(|&rate| rate > 0);
    for (kind, label, field, most) in [
        (Kind::DefCreator, "Creator", "text", 1),
        (Kind::DefVersion, "OTF version", "version", 1),
        (Kind::DefComment, "Comment", "text", usize::MAX),
    ] {
        let texts = records.of(kind).map(|(_, fields)| fields.text(field)).take(most);
        definitions.about.extend(texts.map(|text| (label.to_owned(), text.to_owned())));
    }
}

fn define_lanes(records: &Records, streams: &[Stream], definitions: &mut Definitions, names: &mut Names) {
    let mut parents = FxHashMap::default();
    for (_, fields) in records.of(Kind::DefProcess) {
        let (process, name) = (fields.id("id"), fields.text("name"));
        let plain = plain_lane(process);
        let lane = if name.is_empty() { plain } else { Lane { name: name.to_owned(), ..plain } };
        names.lanes.insert(process, definitions.lanes.intern(lane));
        parents.entry(process).or_insert(fields.id("parent"));
    }
    for &process in streams.iter().flat_map(|stream| &stream.processes) {
        names.lanes.insert(process, definitions.lanes.intern(plain_lane(process)));
    }
    crate::lane_names::tell_apart(definitions);

    let hosts = hosts(records);
    for (&process, &lane) in &names.lanes {
        let parent = |process: &u32| parents.get(process).copied().filter(|parent| names.lanes.contains_key(parent));
        let root = crate::lane_names::ancestry(process, parent).last().unwrap_or(process);
        let main_lane = names.lanes[&root];
        let process_name = definitions.lanes[main_lane].name.clone();
        let own = &mut definitions.lanes[lane];
        own.path = hosts.get(&root).map(|&host| host.to_owned()).into_iter().chain([process_name]).collect();
        own.main_lane = Some(main_lane).filter(|&main_lane| main_lane != lane);
    }
}

fn members(fields: &Fields) -> impl Iterator<Item = u32> {
    fields.list("members").iter().filter_map(Value::number).map(|member| member as u32)
}

/// The host of each process. Nothing marks a process group as a host, so these are the groups that are not
/// communicators or thread teams, provided that no two of them overlap.
fn hosts(records: &Records) -> FxHashMap<u32, &str> {
    let lists = records.of(Kind::DefAttributeList).map(|(_, list)| list);
    let marks = lists.filter(|list| members(list).any(|member| u64::from(member) == IS_COMMUNICATOR));
    let marks: FxHashSet<u32> = marks.map(|list| list.id("id")).collect();
    let marked =
        records.of(Kind::DefProcessOrGroupAttributes).filter(|(_, link)| marks.contains(&link.id("attributes")));
    let communicators: FxHashSet<u32> = marked.map(|(_, link)| link.id("id")).collect();
    let mut hosts = FxHashMap::default();
    for (_, group) in records.of(Kind::DefProcGroup) {
        let name = group.text("name");
        let is_other = name == "All" || ["MPI", "OMP", "GPU"].iter().any(|prefix| name.starts_with(prefix));
        if !is_other
            && !communicators.contains(&group.id("id"))
            && members(group).any(|process| hosts.insert(process, name).is_some())
        {
            return FxHashMap::default();
        }
    }
    hosts
}

fn define_functions(records: &Records, definitions: &mut Definitions, names: &mut Names) {
    let (group_name, file_name) = (records.namer(Kind::DefFunctionGroup), records.namer(Kind::DefSclFile));
    names.sources = records.scoped(Kind::DefScl, |stream, fields| {
        definitions.text(&format!("{}:{}", file_name(stream, fields.id("file")), fields.id("line")))
    });
    names.functions = records.scoped(Kind::DefFunction, |stream, fields| {
        let (name, group) = (fields.text("name"), group_name(stream, fields.id("group")));
        let source = names.sources.get(stream, fields.id("scl")).map(|&text| definitions.texts[text].clone());
        let category = Category::of(group, name);
        let region = Region {
            name: name.to_owned(),
            group: group.to_owned(),
            category,
            source,
            colouring: Colouring::ByCategory,
        };
        let id = definitions.regions.intern(region.clone());
        // VampirTrace always defines a `rewind` of its own, which must not hide the C library's.
        if definitions.regions[id].category == Category::Tracer {
            definitions.regions[id] = region;
        }
        id
    });
}

fn define_the_rest(records: &Records, definitions: &mut Definitions, names: &mut Names) {
    for (_, group) in records.of(Kind::DefProcGroup) {
        let communicator = Communicator { name: group.text("name").to_owned(), size: members(group).count() as u32 };
        definitions.communicators.entry(group.id("id")).or_insert(communicator);
        names.group_leaders.extend(members(group).next().map(|leader| (group.id("id"), leader)));
    }
    names.counters = records.scoped(Kind::DefCounter, |_, fields| {
        let properties = fields.id("properties");
        let mode = match (properties & 0x3, properties & 0xc) {
            (0, 0x8) => CounterMode::Increment,
            (0, _) => CounterMode::Accumulated,
            (_, 0x8) => CounterMode::LevelSincePrevious,
            _ => CounterMode::LevelUntilNext,
        };
        let (name, unit) = (fields.text("name").to_owned(), fields.text("unit").to_owned());
        (definitions.counters.intern(Counter { name, unit, mode }), properties)
    });
    names.collectives = records.scoped(Kind::DefCollectiveOperation, |_, fields| {
        use CollectiveKind::*;
        let kind = [Other, Barrier, OneToAll, AllToOne, AllToAll].get(fields.id("type") as usize).copied();
        (definitions.text(fields.text("name")), kind.unwrap_or(Other))
    });
    let file_group = records.namer(Kind::DefFileGroup);
    names.files = records.scoped(Kind::DefFile, |stream, fields| {
        let interface = file_group(stream, fields.id("group")).to_owned();
        definitions.files.intern(File { name: fields.text("name").to_owned(), interface })
    });
    names.keys = records.scoped(Kind::DefKeyValue, |_, fields| definitions.text(fields.text("name")));
    names.markers = records.scoped(Kind::DefMarker, |_, fields| definitions.text(fields.text("name")));
}
