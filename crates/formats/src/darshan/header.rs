//! The header, which says where each module's region lies, and the job's own record.

use serde::{Deserialize, Serialize};
use tracedrop_model::{Definitions, NoticeKind, Notices, Place};
use tracedrop_source::{Entry, FileSet, Storage};

use super::region::{Compression, Extent, Region};
use crate::nesting::TICKS_PER_SECOND;
use crate::numbers::{Numbers, text_until_nul};
use crate::{Error, Job, Plan, Result};

const MAGIC: i64 = 6_567_223;
const VERSIONS: [&str; 5] = ["3.00", "3.10", "3.20", "3.21", "3.41"];
const METADATA_BYTES: usize = 1024;
const COMMAND_BYTES: u64 = 4096;
const SLOTS: &str = "NULL POSIX MPI-IO H5F H5D PNETCDF_FILE PNETCDF_VAR BG/Q LUSTRE STDIO DXT_POSIX DXT_MPIIO MDHIM \
    APXC APMPI HEATMAP DFS DAOS";

#[derive(Serialize, Deserialize)]
pub struct Context {
    pub(super) version: String,
    pub(super) is_big_endian: bool,
    pub(super) compression: Compression,
    pub(super) names: Extent,
    /// Those that are present.
    pub(super) modules: Vec<Module>,
    pub(super) ranks: u32,
    pub(super) run_time_s: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Module {
    pub name: String,
    pub version: u32,
    pub extent: Extent,
    pub is_partial: bool,
}

/// Whether a log with this start is big-endian, if it is a log.
pub(super) fn byte_order(head: &[u8]) -> Option<bool> {
    let bytes = head.get(8..)?;
    [false, true].into_iter().find(|&is_big_endian| Numbers { bytes, is_big_endian }.i64() == Some(MAGIC))
}

pub(super) fn plan(file: &Entry, _: &FileSet, storage: &dyn Storage) -> Result<Plan> {
    let head = file.head(storage)?;
    let version = text_until_nul(&head[..head.len().min(8)]);
    if !VERSIONS.contains(&version.as_str()) {
        let reason = format!("it is a Darshan log of format {version:?}, and only {} are known", VERSIONS.join(", "));
        return Err(Error::Unsupported { path: file.name().into(), reason });
    }
    let damaged = |fault| Error::Damaged { path: file.name().into(), fault };
    let (mut context, job) = parse(&head, version).ok_or_else(|| damaged("its header is cut short or invalid"))?;
    let about = read_job(&mut Region::open(&context, job, file, storage)?, &mut context);
    let mut notices = Notices::default();
    for module in context.modules.iter().filter(|module| module.is_partial) {
        notices.add(NoticeKind::DroppedRecords, || Place(format!("module {}", module.name)));
    }
    let about = about.ok_or_else(|| damaged("its job record cannot be unpacked"))?;
    Ok(Plan {
        definitions: Definitions { ticks_per_second: Some(TICKS_PER_SECOND), about, ..Definitions::default() },
        context: crate::Context::Darshan(Box::new(context)),
        jobs: vec![Job { files: vec![file.clone()], lanes: Vec::new(), part: 0 }],
        notices,
    })
}

/// With the extent of the job's region.
fn parse(head: &[u8], version: String) -> Option<(Context, Extent)> {
    let (is_big_endian, is_wide) = (byte_order(head)?, version == "3.41");
    let compression = *[Compression::Zlib, Compression::Bzip2, Compression::None].get(usize::from(*head.get(16)?))?;
    let (flags_at, flag_bytes, slots) = if is_wide { (24, 8, 64) } else { (20, 4, 16) };
    let mut numbers = Numbers { bytes: head.get(flags_at..)?, is_big_endian };
    let partial = numbers.signed(flag_bytes)?;
    let mut extent = || Some(Extent { offset: numbers.i64()? as u64, len: numbers.i64()? as u64 });
    let (names, extents) = (extent()?, (0..slots).map(|_| extent()).collect::<Option<Vec<_>>>()?);
    let has_slot = |name: &&str| match *name {
        "PNETCDF_VAR" => is_wide,
        "H5D" => version.as_str() >= "3.20",
        _ => true,
    };
    let (mut slot_names, mut modules) = (SLOTS.split_whitespace().filter(has_slot), Vec::new());
    for (slot, extent) in extents.into_iter().enumerate() {
        let name = slot_names.next().map_or_else(|| format!("module {slot}"), str::to_owned);
        let module = Module { name, version: numbers.signed(4)? as u32, extent, is_partial: partial >> slot & 1 == 1 };
        modules.extend((extent.len > 0 || module.is_partial).then_some(module));
    }
    let offset = (head.len() - numbers.bytes.len()) as u64;
    let starts = modules.iter().map(|module| module.extent.offset).chain([names.offset]);
    let job = Extent { offset, len: starts.filter(|&start| start > offset).min().unwrap_or(u64::MAX) - offset };
    Some((Context { version, is_big_endian, compression, names, modules, ranks: 0, run_time_s: 0.0 }, job))
}

fn read_job(region: &mut Region, context: &mut Context) -> Option<Vec<(String, String)>> {
    let has_nanoseconds = context.version == "3.41";
    let mut numbers = region.next(if has_nanoseconds { 56 } else { 40 })?;
    let user = numbers.i64()?;
    let mut moment = || Some((numbers.i64()? as f64, if has_nanoseconds { numbers.i64()? as f64 } else { 0.0 }));
    let (start, end) = (moment()?, moment()?);
    context.run_time_s = end.0 - start.0 + if has_nanoseconds { (end.1 - start.1) / 1e9 } else { 1.0 };
    context.ranks = numbers.i64()?.try_into().unwrap_or(0);
    let (job, metadata) = (numbers.i64()?, text_until_nul(region.next(METADATA_BYTES)?.bytes));
    let release = metadata.lines().find_map(|line| line.strip_prefix("lib_ver=")).unwrap_or("3");
    let command = region.text(COMMAND_BYTES).unwrap_or_default();
    let modules: Vec<&str> = context.modules.iter().map(|module| module.name.as_str()).collect();
    let about = [
        ("Creator", format!("Darshan {release}, log format {}", context.version)),
        ("Command", command.lines().next().unwrap_or("").trim().to_owned()),
        ("Job", job.to_string()),
        ("User", user.to_string()),
        ("Processes", context.ranks.to_string()),
        ("Run time of the job", format!("{:.3} s", context.run_time_s)),
        ("Modules", modules.join(", ")),
    ];
    Some(about.map(|(label, text)| (label.to_owned(), text)).into())
}
