//! From OTF2's global definitions to the model's. They come in any order and may dangle, so all are read first.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tracedrop_model::{
    Category, Colouring, Counter, CounterId, CounterMode, Definitions, File, FileId, Layer, Notices, Region, RegionId,
    TextId,
};
use tracedrop_source::{Entry, Storage};

use super::chunks::Chunks;
use super::codes::{self, PARADIGMS, ROLES};
use super::decode::Decoder;
use super::layouts::{self, Table, definition_layout};
use super::local::Local;
use crate::{Fields, Result, Value};

#[derive(Default)]
pub struct Records {
    pub strings: FxHashMap<u32, String>,
    by_kind: BTreeMap<u8, Vec<Fields>>,
}

impl Records {
    pub fn read(file: &Entry, chunk_bytes: usize, storage: &dyn Storage, notices: &mut Notices) -> Result<Records> {
        let mut records = Records::default();
        let decoder = Decoder { local: &Local::default(), namer: &|_, _| None };
        let chunks = Chunks::open(file, chunk_bytes, 0, storage)?.for_each_definition(|id, mut body| {
            if id == layouts::STRING {
                records.strings.entry(body.c32()?).or_insert(body.text()?);
            } else if let Some(layout) = definition_layout(id) {
                records.by_kind.entry(id).or_default().push(decoder.fields(layout.fields, &mut body)?);
            }
            Some(())
        })?;
        if let Some((kind, place)) = chunks.fault() {
            notices.add(kind, || place);
        }
        Ok(records)
    }

    pub fn of(&self, kind: u8) -> &[Fields] {
        self.by_kind.get(&kind).map_or(&[], Vec::as_slice)
    }

    /// What `define` makes of each record of this kind, by id. Of two with one id, the first stands.
    pub fn by_id<'a, T>(&'a self, kind: u8, mut define: impl FnMut(&'a Fields) -> T) -> FxHashMap<u32, T> {
        let mut by_id = FxHashMap::default();
        for fields in self.of(kind) {
            by_id.entry(fields.id("id")).or_insert_with(|| define(fields));
        }
        by_id
    }

    /// The string that a field refers to.
    pub fn text(&self, fields: &Fields, name: &str) -> &str {
        self.strings.get(&fields.id(name)).map_or("", String::as_str)
    }
}

/// What the global ids in event records stand for.
#[derive(Default, Serialize, Deserialize)]
pub struct Names {
    pub strings: FxHashMap<u32, String>,
    pub regions: FxHashMap<u32, RegionId>,
    /// The region and the parent of each calling context.
    pub contexts: FxHashMap<u32, (u32, u32)>,
    /// The counter that each value of a metric belongs to, and the factor that scales it.
    pub metrics: FxHashMap<u32, Vec<Option<(CounterId, f64)>>>,
    pub attributes: FxHashMap<u32, TextId>,
    pub parameters: FxHashMap<u32, TextId>,
    pub handles: FxHashMap<u32, FileId>,
    sources: FxHashMap<u32, String>,
}

impl Names {
    pub fn name(&self, definitions: &Definitions, table: Table, id: u64) -> Option<String> {
        let narrow = &(id as u32);
        let region = |id| Some(&definitions.regions[*self.regions.get(id)?].name);
        let name = match table {
            Table::String => self.strings.get(narrow)?,
            Table::Region => region(narrow)?,
            Table::CallingContext => region(&self.contexts.get(narrow)?.0)?,
            Table::Location => &definitions.lanes[definitions.lanes.find(&id.to_string())?].name,
            Table::Comm => &definitions.communicators.get(narrow)?.name,
            Table::Attribute => &definitions.texts[*self.attributes.get(narrow)?],
            Table::Parameter => &definitions.texts[*self.parameters.get(narrow)?],
            Table::IoHandle => &definitions.files[*self.handles.get(narrow)?].name,
            Table::SourceCodeLocation => self.sources.get(narrow)?,
            _ => return None,
        };
        Some(name.clone())
    }
}

/// Defines all but the lanes and the communicators.
pub fn define(records: &Records) -> (Definitions, Names) {
    let mut definitions = Definitions::default();
    definitions.layers.intern(Layer::calls());
    let clock = records.of(layouts::CLOCK_PROPERTIES).first();
    definitions.ticks_per_second = clock.and_then(|clock| clock.number("ticks_per_second")).filter(|&rate| rate > 0);
    let mut names_of = |kind| records.by_id(kind, |fields| definitions.text(records.text(fields, "name")));
    let names = Names {
        attributes: names_of(layouts::ATTRIBUTE),
        parameters: names_of(layouts::PARAMETER),
        strings: FxHashMap::default(),
        regions: records.by_id(layouts::REGION, |fields| definitions.regions.intern(region(records, fields))),
        contexts: records.by_id(layouts::CALLING_CONTEXT, |fields| (fields.id("region"), fields.id("parent"))),
        sources: records
            .by_id(layouts::SOURCE_CODE_LOCATION, |fields| source(records, fields, "line").unwrap_or_default()),
        metrics: metrics(records, &mut definitions),
        handles: handles(records, &mut definitions),
    };
    categorise_by_group(records, &names, &mut definitions);
    (definitions, names)
}

/// Paradigms and roles cannot express every category, so tracedrop also writes a group of regions for each.
fn categorise_by_group(records: &Records, names: &Names, definitions: &mut Definitions) {
    for group in
        records.of(layouts::GROUP).iter().filter(|group| group.id("type") == u32::from(codes::GROUP_OF_REGIONS))
    {
        let name = records.text(group, "name");
        for &id in group.list("members").iter().filter_map(|member| names.regions.get(&(member.number()? as u32))) {
            let region = &mut definitions.regions[id];
            let category = Category::of(name, &region.name);
            if category.group(&region.name) == name {
                (region.group, region.category) = (name.to_owned(), category);
            }
        }
    }
}

fn region(records: &Records, fields: &Fields) -> Region {
    let name = match records.text(fields, "name") {
        "" => format!("region {}", fields.id("id")),
        name => name.to_owned(),
    };
    let code = |field, names: &[&'static str]| names.get(fields.id(field) as usize).copied().unwrap_or("unknown");
    let (paradigm, role) = match fields.get("paradigm") {
        Some(_) => (code("paradigm", PARADIGMS), code("role", ROLES)),
        None => codes::from_old_region_type(fields.id("old_type").into()),
    };
    let category = codes::category(paradigm, role, &name);
    let source = source(records, fields, "first_line");
    Region { name, group: paradigm.to_owned(), category, source, colouring: Colouring::ByCategory }
}

fn source(records: &Records, fields: &Fields, line: &str) -> Option<String> {
    let line = fields.number(line).filter(|&line| line > 0)?;
    Some(records.text(fields, "file")).filter(|file| !file.is_empty()).map(|file| format!("{file}:{line}"))
}

fn metrics(records: &Records, definitions: &mut Definitions) -> FxHashMap<u32, Vec<Option<(CounterId, f64)>>> {
    let members = records.by_id(layouts::METRIC_MEMBER, |fields| {
        let mode = match (fields.id("mode") & 0xf, fields.id("mode") >> 4) {
            (0, 2) | (2, _) => CounterMode::Increment,
            (0, _) => CounterMode::Accumulated,
            (_, 2) => CounterMode::LevelSincePrevious,
            _ => CounterMode::LevelUntilNext,
        };
        let (name, unit) = (records.text(fields, "name").to_owned(), records.text(fields, "unit").to_owned());
        let base: f64 = if fields.id("base") == 0 { 2.0 } else { 10.0 };
        (definitions.counters.intern(Counter { name, unit, mode }), base.powi(fields.id("exponent") as i32))
    });
    let member = |id: &Value| members.get(&(id.number()? as u32)).copied();
    let mut metrics = records.by_id(layouts::METRIC_CLASS, |class| class.list("members").iter().map(member).collect());
    let instances =
        records.by_id(layouts::METRIC_INSTANCE, |instance| metrics.get(&instance.id("metric_class")).cloned());
    metrics.extend(instances.into_iter().filter_map(|(id, members)| Some((id, members?))));
    metrics
}

fn handles(records: &Records, definitions: &mut Definitions) -> FxHashMap<u32, FileId> {
    let names_of = |kind| records.by_id(kind, |fields| records.text(fields, "name"));
    let (interfaces, mut files) = (names_of(layouts::IO_PARADIGM), names_of(layouts::IO_REGULAR_FILE));
    files.extend(names_of(layouts::IO_DIRECTORY));
    records.by_id(layouts::IO_HANDLE, |handle| {
        // EZTrace names files that it never defines.
        let name = files.get(&handle.id("file")).copied().unwrap_or(records.text(handle, "name")).to_owned();
        let interface = interfaces.get(&handle.id("io_paradigm")).copied().unwrap_or_default().to_owned();
        definitions.files.intern(File { name, interface })
    })
}
