//! Reads a whole log: its totals, then its segments.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use tracedrop_model::{BinnedBytes, File, FileId, IoTally, NoticeKind, Place, RecordedIo, Sink, Transfers};
use tracedrop_source::Storage;

use super::Context;
use super::header::Module;
use super::layouts::Layout;
use super::modules::{Content, Counters, HeatMap, interface};
use super::region::{Names, Region};
use super::segments::{Segments, read_segments};
use crate::nesting::ticks_of;
use crate::{Job, Result};

const TIMELINE_ADVICE: &str = "This log holds totals but no single operations, so it has no timeline. \
    To record them, run the program with DXT_ENABLE_IO_TRACE=1 in its environment.";

pub(crate) async fn read_events(
    context: &Context,
    job: &Job,
    storage: &dyn Storage,
    sink: &mut impl Sink,
) -> Result<()> {
    let open = |extent| Region::open(context, extent, &job.files[0], storage);
    let mut region = open(context.names)?;
    let names = Names::read(context, &mut region);
    finish(&mut region, "the names", sink).await;

    let mut totals =
        Totals { names: &names, recorded: recorded(context), layers: BTreeMap::new(), heat: BTreeMap::new() };
    let mut traced = Vec::new();
    for module in &context.modules {
        match module.content() {
            Content::Counters(layout) => totals.read_counters(module, &layout, open(module.extent)?, sink).await,
            Content::HeatMap => totals.read_heat_maps(module, open(module.extent)?, sink).await,
            Content::Segments(form) => traced.push(Segments::new(module, form, open(module.extent)?, sink)),
            Content::Unreadable => sink.notice(NoticeKind::UnreadableModule, || {
                Place(format!("module {}, version {}", module.name, module.version))
            }),
            Content::Other => {}
        }
    }
    read_segments(&mut traced, &names, sink).await;

    let modules =
        |wanted: fn(&&Module) -> bool| context.modules.iter().filter(wanted).map(|own| own.name.as_str()).collect();
    let detail = [
        ("log_version", json!(context.version)),
        ("nprocs", json!(context.ranks)),
        ("run_time_s", json!(context.run_time_s)),
        ("modules", modules(|module| module.extent.len > 0)),
        ("partial", modules(|module| module.is_partial)),
        ("layers", tallies(totals.layers, true)),
        ("dxt", tallies(traced.iter().map(|own| (own.module.name.clone(), own.tally)), true)),
        ("heatmap", tallies(totals.heat, false)),
    ];
    detail.into_iter().for_each(|(key, value)| sink.detail(key, value.to_string()));
    sink.io_totals(totals.recorded);
    Ok(())
}

fn recorded(context: &Context) -> RecordedIo {
    let partial = context.modules.iter().filter(|module| module.is_partial);
    RecordedIo {
        ranks: context.ranks,
        main_interface: "POSIX".into(),
        partial_interfaces: partial.map(|module| interface(&module.name).to_owned()).collect(),
        timeline_advice: TIMELINE_ADVICE.into(),
        ..RecordedIo::default()
    }
}

fn tallies(named: impl IntoIterator<Item = (String, IoTally)>, has_counts: bool) -> Value {
    let figures = |IoTally { reads, writes, .. }| {
        let bytes = [("bytes_read", reads.bytes), ("bytes_written", writes.bytes)];
        let counts = [("reads", reads.count), ("writes", writes.count)].into_iter().filter(|_| has_counts);
        counts.chain(bytes).collect::<Value>()
    };
    named.into_iter().map(|(name, tally)| (name, figures(tally))).collect::<Map<_, _>>().into()
}

pub(super) async fn finish(region: &mut Region, what: &str, sink: &mut impl Sink) {
    region.fault.into_iter().for_each(|fault| sink.notice(fault, || Place(format!("the region of {what}"))));
    sink.advance(region.take_progress()).await;
}

pub(super) fn file(name: Option<&str>, id: u64, module: &Module, sink: &mut impl Sink) -> FileId {
    let name = name.map(str::to_owned).unwrap_or_else(|| {
        sink.notice(NoticeKind::Undefined, || Place(format!("file {id}")));
        format!("file {id}")
    });
    sink.definitions().files.intern(File { name, interface: interface(&module.name).to_owned() })
}

struct Totals<'a> {
    names: &'a Names,
    recorded: RecordedIo,
    layers: BTreeMap<String, IoTally>,
    heat: BTreeMap<String, IoTally>,
}

impl Totals<'_> {
    async fn read_counters(&mut self, module: &Module, layout: &Layout, mut region: Region, sink: &mut impl Sink) {
        let (mut total, mut count) = (IoTally::default(), 0);
        while let Some(record) = Counters::next(&mut region, layout) {
            // The first logs mixed streams into POSIX records, and Darshan's own reader drops those.
            if record.sum(&["FOPENS"]) > 0 {
                sink.notice(NoticeKind::BadRecord, || Place("a POSIX record that mixes in stdio".into()));
                continue;
            }
            let mut own = record.file_use(file(record.file_name(&module.name, self.names), record.id, module, sink));
            if module.name == "H5D" {
                // Opening a data set opens no file.
                own.tally.opens = 0;
            }
            total.add(&own.tally);
            self.recorded.uses.push(own);
            count += 1;
        }
        self.layers.extend(layout.fields.contains_key("BYTES_READ").then(|| (module.name.clone(), total)));
        sink.count_records(&module.name, count);
        finish(&mut region, &module.name, sink).await;
    }

    async fn read_heat_maps(&mut self, module: &Module, mut region: Region, sink: &mut impl Sink) {
        while let Some(map) = HeatMap::next(&mut region) {
            sink.count_records(&module.name, 1);
            let (Ok(rank), Some(bin_ticks @ 1..)) = (map.rank.try_into(), ticks_of(map.bin_width_s)) else {
                sink.notice(NoticeKind::BadRecord, || Place(format!("module {}", module.name)));
                continue;
            };
            let name = self.names.get(map.id).map_or_else(|| format!("heatmap:{}", map.id), str::to_owned);
            let pairs = map.read.iter().zip(&map.written);
            let bins: Vec<[u64; 2]> =
                pairs.map(|(&read, &written)| [read, written].map(|bytes| bytes.max(0) as u64)).collect();
            let (interface, total) = (interface(&name).to_owned(), self.heat.entry(name).or_default());
            for &[read, written] in &bins {
                total.reads.add(Transfers { bytes: read, ..Transfers::default() });
                total.writes.add(Transfers { bytes: written, ..Transfers::default() });
            }
            self.recorded.over_time.push(BinnedBytes { interface, rank, bin_ticks: bin_ticks as u64, bins });
        }
        finish(&mut region, &module.name, sink).await;
    }
}
