//! The figures that scripts rely on: `tracedrop summary --json` and `tracedrop.summary()` in the page.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use tracedrop_model::{Category, IoOperation, IoTally, MessageEnd, NoticeKind, Pace};
use tracedrop_store::{Pairs, Rows, SeriesKind};

use crate::catalog::notices;
use crate::names::Regions;
use crate::profile::{Grouping, Profile, profile};
use crate::tasks::TaskTotals;
use crate::{Selection, io};

#[derive(Debug, Serialize)]
pub struct Summary {
    pub format: &'static str,
    /// The lanes that hold a call.
    pub locations: usize,
    /// Of the selected part of the run. Unknown for a trace of totals.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_s: Option<f64>,
    /// Always of the whole trace.
    pub records: BTreeMap<String, u64>,
    /// Under the trace's own names, by falling exclusive time.
    pub regions: IndexMap<String, RegionSummary>,
    pub categories: IndexMap<Category, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub messages: Option<MessageTotals>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub io: Option<IoTotals>,
    /// For the caller to fill in, who keeps the task graph.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<TaskTotals>,
    pub detail: BTreeMap<String, Value>,
    pub notices: Vec<NoticeSummary>,
    #[serde(skip)]
    pub profile: Profile,
}

#[derive(Debug, Serialize)]
pub struct RegionSummary {
    pub calls: u64,
    pub inclusive_s: Option<f64>,
    pub exclusive_s: f64,
    pub category: Category,
}

/// Messages count where and when they are sent.
#[derive(Debug, Default, Serialize)]
pub struct MessageTotals {
    pub sent: u64,
    pub sent_bytes: u64,
    pub matched: u64,
}

/// Operations count where they start.
#[derive(Debug, Default, Serialize)]
pub struct IoTotals {
    pub reads: u64,
    pub writes: u64,
    pub bytes_read: u64,
    pub bytes_written: u64,
}

#[derive(Debug, Serialize)]
pub struct NoticeSummary {
    pub kind: NoticeKind,
    pub count: u64,
    pub text: String,
}

pub async fn summary(format: &'static str, selection: &Selection<'_>, pairs: &Pairs, pace: &Pace) -> Summary {
    let store = selection.store;
    let profile = profile(selection, Grouping::Region, pace).await;
    let regions = profile.rows.iter().filter_map(|row| {
        let Regions::One(id) = row.regions else { return None };
        let (calls, inclusive_s, exclusive_s, category) = (row.calls, row.inclusive_s, row.exclusive_s, row.category);
        Some((store.definitions.regions[id].name.clone(), RegionSummary { calls, inclusive_s, exclusive_s, category }))
    });
    let notices = notices(store, Some(pairs));
    let notices =
        notices.iter().map(|notice| NoticeSummary { kind: notice.kind, count: notice.count, text: notice.to_string() });
    let creator = store.definitions.about.iter().filter(|(label, _)| label == "Creator");
    let detail = store.findings.detail.iter().filter_map(|(key, json)| Some((key.clone(), json.parse().ok()?)));
    Summary {
        format,
        locations: profile.lanes.len(),
        duration_s: (!store.has_only_totals() && !store.definitions.has_only_counts)
            .then(|| selection.clock.seconds(selection.span().ticks())),
        records: store.findings.records.clone(),
        regions: regions.collect(),
        categories: profile.categories.iter().copied().collect(),
        messages: message_totals(selection, pairs, pace).await,
        io: io_totals(selection, pace).await,
        tasks: None,
        detail: creator.map(|(_, text)| ("creator".to_owned(), Value::from(text.as_str()))).chain(detail).collect(),
        notices: notices.collect(),
        profile,
    }
}

async fn message_totals(selection: &Selection<'_>, pairs: &Pairs, pace: &Pace) -> Option<MessageTotals> {
    let mut totals = selection.store.has(SeriesKind::Sends).then(MessageTotals::default)?;
    let (blocks, mut rows) = (selection.blocks(SeriesKind::Sends), Rows::default());
    for (done, (_, block)) in blocks.iter().enumerate() {
        let mut partners = pairs.partners(block);
        for send in rows.read::<MessageEnd>(&selection.store.pages, block.page) {
            let partner = partners.next().flatten();
            if !selection.window.contains(send.time) {
                continue;
            }
            totals.sent += 1;
            totals.sent_bytes = totals.sent_bytes.saturating_add(send.bytes);
            totals.matched += u64::from(partner.is_some());
        }
        pace.step(done, blocks.len()).await;
    }
    Some(totals).filter(|totals| !selection.store.definitions.has_flows || totals.sent_bytes > 0)
}

async fn io_totals(selection: &Selection<'_>, pace: &Pace) -> Option<IoTotals> {
    let (store, recorded) = (selection.store, selection.store.recorded_io.as_ref());
    let mut tally = io::is_recorded(store).then(IoTally::default)?;
    let counts = |file| recorded.is_none_or(|own| store.definitions.files[file].interface == own.main_interface);
    if let Some(recorded) = recorded.filter(|_| selection.is_whole_run()) {
        recorded.uses.iter().filter(|own| counts(own.file)).for_each(|own| tally.add(&own.tally));
    } else {
        let (blocks, mut rows) = (selection.blocks(SeriesKind::Io), Rows::default());
        for (done, (_, block)) in blocks.iter().enumerate() {
            rows.read::<IoOperation>(&store.pages, block.page)
                .filter(|operation| selection.window.contains(operation.span.start) && counts(operation.file))
                .for_each(|operation| tally.count(&operation));
            pace.step(done, blocks.len()).await;
        }
    }
    let IoTally { reads, writes, .. } = tally;
    Some(IoTotals { reads: reads.count, writes: writes.count, bytes_read: reads.bytes, bytes_written: writes.bytes })
}
