use serde::{Deserialize, Serialize};
use tracedrop_analysis::Result;
use tracedrop_analysis::diagnosis::WhatIf;
use tracedrop_analysis::find::CallId;
use tracedrop_analysis::names::Regions;
use tracedrop_model::{Definitions, LaneId, Pace};
use tracedrop_render::Highlight;
use tracedrop_render::timeline::Arrangement;
use tracedrop_replay::{Machine, Setting};

use super::fields::Fields;
use super::{DRAFT, PATH_SEPARATOR, SETTING_KEYS, switches};
use crate::Trace;
use crate::diagnosis::Timing;
use crate::queries::Query;
use crate::view::{Panel, Picked, View};

/// It leaves out what is as the trace first shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FragmentOf(pub View);

impl Query for FragmentOf {
    type Answer = String;

    async fn answer(&self, trace: &Trace, _: &Pace) -> Result<String> {
        let mut writer = Writer { fields: Fields::new(), definitions: &trace.store.definitions };
        writer.view(&self.0);
        writer.arrangement(&self.0.arrangement);
        writer.panel(&self.0.panel, &View::first(&trace.info()).panel);
        writer.timing(&self.0);
        Ok(writer.fields.encode())
    }
}

fn variant_name(variant: impl Serialize) -> String {
    serde_json::to_string(&variant).expect("a variant is plain data").replace('"', "")
}

struct Writer<'a> {
    fields: Fields,
    definitions: &'a Definitions,
}

impl Writer<'_> {
    fn view(&mut self, view: &View) {
        for (range, from, to) in [(view.range, "from", "to"), (view.marked, "mark-from", "mark-to")] {
            self.fields.put(from, range.map(|range| range.from_s));
            self.fields.put(to, range.map(|range| range.to_s));
        }
        self.fields.put("lanes", Some(&view.lanes.pattern).filter(|pattern| !pattern.is_empty()));
        self.lanes("hide", &view.lanes.hidden);
        self.fields.put("layer", &view.layer);
        self.fields.put("heat-map", view.overlays.heat_map.map(|counter| &self.definitions.counters[counter].name));
        for (key, is_on) in switches(&mut view.clone()) {
            self.fields.put(key, is_on.then_some(1));
        }
        match &view.overlays.highlight {
            Highlight::Nothing => {}
            Highlight::Regions(Regions::Matching(text)) => self.fields.put("search", [text]),
            Highlight::Regions(regions) => self.regions("highlight", Some(regions)),
            Highlight::Lanes(lanes) => self.lanes("lit-lane", lanes),
            Highlight::Pair { senders, receivers } => {
                self.lanes("sender", senders);
                self.lanes("receiver", receivers);
            }
        }
        let (key, [time, second, third], lane): (_, [i128; 3], _) = match &view.picked {
            None => return,
            Some(Picked::Call(call)) => {
                let CallId { start, lane, track, depth } = call.id;
                ("call", [start.0.into(), track as i128, depth.into()], lane)
            }
            Some(Picked::Message(own)) => {
                self.lanes("message-to", [&own.receiver]);
                ("message", [own.sent.0.into(), own.received.0.into(), own.tag.into()], own.sender)
            }
        };
        self.fields.put(key, [format!("{time} {second} {third} {}", self.definitions.lanes[lane].key)]);
    }

    fn arrangement(&mut self, arrangement: &Arrangement) {
        let Arrangement { pinned, expanded, tree, sort_by, least_height, first_row, reveal } = arrangement;
        self.lanes("pin", pinned);
        self.lanes("expand", expanded);
        self.lanes("reveal", reveal);
        self.regions("sort", sort_by.as_ref());
        self.fields.put("height", (*least_height > 0.0).then_some(least_height));
        self.fields.put("row", (*first_row > 0).then_some(first_row));
        if let Some(tree) = tree {
            self.fields.put("tree", [tree.depth.map_or("open".into(), |depth| depth.to_string())]);
            self.fields.put("fold", tree.toggled.iter().map(|path| path.join(PATH_SEPARATOR)));
        }
    }

    fn panel(&mut self, panel: &Panel, first: &Panel) {
        let Panel { tab, grouping, direction, measure, record_kind, io, what_if: _ } = panel;
        self.fields.put("tab", (*tab != first.tab).then(|| variant_name(tab)));
        self.fields.put("group", (*grouping != first.grouping).then(|| variant_name(grouping)));
        self.fields.put("direction", (*direction != first.direction).then(|| variant_name(direction)));
        self.fields.put("measure", (*measure != first.measure).then(|| variant_name(measure)));
        self.fields.put("record", record_kind);
        self.fields.put("io-interface", &io.filter.interface);
        self.fields.put("io-file", Some(&io.filter.file).filter(|file| !file.is_empty()));
        self.fields.put("io-window", io.window_s);
        self.fields.put("io-region", io.region_bytes);
        self.fields.put("io-kind", io.kind.map(variant_name));
    }

    fn timing(&mut self, view: &View) {
        match &view.timing {
            Timing::Recorded => {}
            Timing::Corrected => self.fields.put("times", ["corrected"]),
            Timing::Replayed(machine) => {
                self.fields.put("times", ["replayed"]);
                self.machine("", machine);
            }
            Timing::Predicted(what_if) => {
                self.fields.put("times", ["predicted"]);
                self.what_if("", what_if);
                if *what_if == view.panel.what_if {
                    return;
                }
                self.fields.put(DRAFT.trim_end_matches('-'), ["other"]);
            }
        }
        self.what_if(DRAFT, &view.panel.what_if);
    }

    fn what_if(&mut self, prefix: &str, WhatIf { network, faster }: &WhatIf) {
        network.iter().for_each(|machine| self.machine(prefix, machine));
        self.regions(&format!("{prefix}faster"), faster.as_ref().map(|(regions, _)| regions));
        self.fields.put(&format!("{prefix}by"), faster.as_ref().map(|(_, factor)| factor));
    }

    fn machine(&mut self, prefix: &str, machine: &Machine) {
        for (setting, key) in Setting::ALL.into_iter().zip(SETTING_KEYS) {
            self.fields.put(&format!("{prefix}{key}"), machine.get(setting));
        }
    }

    fn lanes<'l>(&mut self, key: &str, lanes: impl IntoIterator<Item = &'l LaneId>) {
        self.fields.put(key, lanes.into_iter().map(|&lane| &self.definitions.lanes[lane].key));
    }

    fn regions(&mut self, key: &str, regions: Option<&Regions>) {
        let text = |regions: &Regions| match regions {
            Regions::One(region) => format!("function {}", self.definitions.regions[*region].name),
            Regions::Group(group) => format!("group {group}"),
            Regions::Category(category) => format!("category {}", variant_name(category)),
            Regions::Matching(text) => format!("matching {text}"),
        };
        self.fields.put(key, regions.map(text));
    }
}
