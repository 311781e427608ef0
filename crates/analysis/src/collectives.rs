//! Collective operations by name. Each lane's part counts once, where it starts; times are clipped to the window.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tracedrop_model::{Collective, Pace, TextId};
use tracedrop_store::{Rows, SeriesKind};

use crate::{Result, Selection, Unavailable};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CollectiveTotals {
    pub name: String,
    pub calls: u64,
    pub time_s: f64,
    pub sent_bytes: u64,
    pub received_bytes: u64,
}

/// By falling time.
pub async fn collectives(selection: &Selection<'_>, pace: &Pace) -> Result<Vec<CollectiveTotals>> {
    let (store, window) = (selection.store, selection.window);
    if !store.has(SeriesKind::Collectives) {
        return Err(Unavailable::NotRecorded("collective operations"));
    }
    let mut by_name = BTreeMap::<TextId, (CollectiveTotals, u128)>::new();
    let (blocks, mut rows) = (selection.blocks(SeriesKind::Collectives), Rows::default());
    for (done, (_, block)) in blocks.iter().enumerate() {
        for part in rows.read::<Collective>(&store.pages, block.page).filter(|part| window.meets(part.span)) {
            let (totals, ticks) = by_name.entry(part.name).or_default();
            *ticks += u128::from(window.clip(part.span).ticks());
            if window.contains(part.span.start) {
                totals.calls += 1;
                totals.sent_bytes = totals.sent_bytes.saturating_add(part.sent_bytes);
                totals.received_bytes = totals.received_bytes.saturating_add(part.received_bytes);
            }
        }
        pace.step(done, blocks.len()).await;
    }
    let named = by_name.into_iter().map(|(name, (totals, ticks))| CollectiveTotals {
        name: store.definitions.texts[name].clone(),
        time_s: selection.clock.seconds(ticks),
        ..totals
    });
    let mut named: Vec<_> = named.collect();
    named.sort_by(|a, b| b.time_s.total_cmp(&a.time_s).then_with(|| a.name.cmp(&b.name)));
    if named.is_empty() { Err(Unavailable::NoneSelected("collective operations")) } else { Ok(named) }
}
