//! Anyone can write a link, so each value is checked against the trace, and what is picked is looked up in it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};
use tracedrop_analysis::diagnosis::WhatIf;
use tracedrop_analysis::find::FoundCall;
use tracedrop_analysis::io::IoFilter;
use tracedrop_analysis::names::Regions;
use tracedrop_analysis::{LaneFilter, Result, Scope, Selection, Unavailable, marks};
use tracedrop_model::{Interval, LaneId, Pace, Time};
use tracedrop_render::Highlight;
use tracedrop_render::axis::Range;
use tracedrop_render::replay::parse_setting;
use tracedrop_render::timeline::{Arrangement, Folding};
use tracedrop_replay::{Machine, Setting};

use super::fields::Fields;
use super::{DRAFT, PATH_SEPARATOR, SETTING_KEYS, switches};
use crate::diagnosis::{ForecastOf, Timing};
use crate::queries::Query;
use crate::view::{IoChoices, Panel, Picked, TALLEST_LANE, View};
use crate::{Trace, TraceInfo};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ViewOf {
    pub fragment: String,
    /// The times that the trace has now. A call or message is picked only if they are the link's.
    pub timing: Timing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Followed {
    pub view: View,
    /// The keys whose values make no sense for this trace.
    pub left_out: BTreeSet<String>,
}

impl Query for ViewOf {
    type Answer = Followed;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Followed> {
        let (fields, info) = (Fields::parse(&self.fragment), trace.info());
        fields.check_version().map_err(Unavailable::Unsupported)?;
        let reader = Reader { fields: &fields, trace, info: &info, left_out: RefCell::default() };
        let mut view = reader.view();
        let is_possible = match &view.timing {
            timing if *timing == self.timing => true,
            Timing::Recorded => true,
            Timing::Corrected => trace.recorded().interactions(pace).await.is_ok(),
            Timing::Predicted(own) => ForecastOf(Scope::default(), own.clone()).answer(trace, pace).await.is_ok(),
            Timing::Replayed(_) => trace.replay.is_some(),
        };
        if !is_possible {
            view.timing = reader.leave_out("times").unwrap_or_default();
        }
        if view.timing == self.timing {
            view.picked = reader.picked(trace.select(&Scope::default())?, pace).await;
        }
        Ok(Followed { view, left_out: reader.left_out.take() })
    }
}

fn variant<'a, T: Deserialize<'a>>(name: &str) -> Option<T> {
    T::deserialize(StrDeserializer::<Error>::new(name)).ok()
}

fn amount(text: &str) -> Option<f64> {
    text.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
}

struct Reader<'a> {
    fields: &'a Fields,
    trace: &'a Trace,
    info: &'a TraceInfo,
    left_out: RefCell<BTreeSet<String>>,
}

impl Reader<'_> {
    fn leave_out<T>(&self, key: &str) -> Option<T> {
        self.left_out.borrow_mut().insert(key.to_owned());
        None
    }

    fn read<T>(&self, key: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        parse(self.fields.get(key)?).or_else(|| self.leave_out(key))
    }

    fn view(&self) -> View {
        let (fields, timing) = (self.fields, self.read("times", |name| self.timing(name)).unwrap_or_default());
        let mut view = View {
            range: self.range("from", "to"),
            marked: self.range("mark-from", "mark-to"),
            lanes: LaneFilter { pattern: fields.text("lanes").unwrap_or_default(), hidden: self.lanes("hide") },
            layer: fields.text("layer"),
            arrangement: self.arrangement(),
            panel: self.panel(&timing),
            timing,
            ..View::default()
        };
        view.overlays.highlight = self.highlight();
        view.overlays.heat_map = self.read("heat-map", |name| self.trace.store.definitions.counters.find(name));
        switches(&mut view).into_iter().for_each(|(key, is_on)| *is_on = fields.get(key) == Some("1"));
        view
    }

    fn range(&self, from: &str, to: &str) -> Option<Range> {
        let (from_s, to_s, catalog) = (self.read(from, amount), self.read(to, amount), &self.info.catalog);
        let range =
            from_s.or(to_s).map(|_| Range::between(from_s.unwrap_or(0.0), to_s.unwrap_or(catalog.duration_s)))?;
        // A prediction or a second run can be longer than the trace, but not than its clock can count.
        let ticks = |seconds| seconds * catalog.ticks_per_second as f64;
        let can_be_drawn = ticks(range.to_s) < i64::MAX as f64 && range.length_s() > 1e-13 * range.to_s.max(1e-9);
        if can_be_drawn && !catalog.has_only_totals { Some(range) } else { self.leave_out(to) }
    }

    fn arrangement(&self) -> Arrangement {
        let path = |text: &str| text.split(PATH_SEPARATOR).map(str::to_owned).collect();
        let tree = |depth: &str| {
            let depth = if depth == "open" { None } else { Some(depth.parse::<u16>().ok()?.into()) };
            Some(Folding { depth, toggled: self.fields.all("fold").map(path).collect() })
        };
        let height = |text: &str| text.parse().ok().filter(|height| (0.0..=TALLEST_LANE).contains(height));
        Arrangement {
            pinned: self.lanes("pin"),
            expanded: self.lanes("expand"),
            tree: self.read("tree", tree),
            sort_by: self.read("sort", |text| self.regions(text)),
            least_height: self.read("height", height).unwrap_or(0.0),
            first_row: self.read("row", |text| Some(text.parse::<u32>().ok()? as usize)).unwrap_or(0),
            reveal: self.read("reveal", |name| self.lane(name)),
        }
    }

    fn highlight(&self) -> Highlight {
        let [lanes, senders, receivers]: [Vec<_>; 3] = ["lit-lane", "sender", "receiver"].map(|key| self.lanes(key));
        let search = self.fields.text("search").map(Regions::Matching);
        match search.or(self.read("highlight", |text| self.regions(text))) {
            Some(regions) => Highlight::Regions(regions),
            None if !lanes.is_empty() => Highlight::Lanes(lanes),
            None if !senders.is_empty() && !receivers.is_empty() => Highlight::Pair { senders, receivers },
            None => Highlight::Nothing,
        }
    }

    fn panel(&self, timing: &Timing) -> Panel {
        let (fields, first) = (self.fields, View::first(self.info).panel);
        let io = IoChoices {
            filter: IoFilter {
                interface: fields.text("io-interface"),
                file: fields.text("io-file").unwrap_or_default(),
            },
            window_s: self.read("io-window", |text| amount(text).filter(|&size| size > 0.0)),
            region_bytes: self.read("io-region", |text| text.parse().ok().filter(|&size| size > 0)),
            kind: self.read("io-kind", variant),
        };
        Panel {
            tab: self.read("tab", |name| variant(name).filter(|&tab| self.info.has_tab(tab))).unwrap_or(first.tab),
            grouping: self.read("group", variant).unwrap_or(first.grouping),
            direction: self.read("direction", variant).unwrap_or(first.direction),
            measure: self.read("measure", variant).unwrap_or(first.measure),
            record_kind: fields.text("record"),
            io,
            what_if: match timing {
                Timing::Predicted(shown) if fields.get(DRAFT.trim_end_matches('-')).is_none() => shown.clone(),
                _ => self.what_if(DRAFT),
            },
        }
    }

    fn timing(&self, name: &str) -> Option<Timing> {
        match name {
            "corrected" => Some(Timing::Corrected),
            "predicted" => Some(Timing::Predicted(self.what_if(""))),
            "replayed" => Some(Timing::Replayed(self.machine("").unwrap_or_default())),
            _ => None,
        }
    }

    fn what_if(&self, prefix: &str) -> WhatIf {
        let regions = self.read(&format!("{prefix}faster"), |text| self.regions(text));
        let factor = self.read(&format!("{prefix}by"), |text| parse_setting(Setting::CpuSpeed, text).ok()?);
        WhatIf { network: self.machine(prefix), faster: regions.zip(factor) }
    }

    fn machine(&self, prefix: &str) -> Option<Machine> {
        Setting::ALL.into_iter().zip(SETTING_KEYS).fold(None, |machine: Option<Machine>, (setting, key)| {
            let value = self.read(&format!("{prefix}{key}"), |text| parse_setting(setting, text).ok());
            value.map(|value| machine.unwrap_or_default().with(setting, value)).or(machine)
        })
    }

    async fn picked(&self, all: Selection<'_>, pace: &Pace) -> Option<Picked> {
        let place = |text: &str| {
            let [time, second, third, lane] = text.splitn(4, ' ').collect::<Vec<_>>().try_into().ok()?;
            let numbers: (i64, u64) = second.parse().ok().zip(third.parse().ok())?;
            Some((Time(time.parse().ok()?), numbers, self.lane(lane)?))
        };
        let call = self.read("call", |text| {
            let (start, (track, depth), lane) = place(text)?;
            let (track, depth) =
                usize::try_from(track).ok().zip(u32::try_from(depth).ok().filter(|&depth| depth < u32::MAX))?;
            let own = all.store.lane(lane).tracks.get(track)?;
            Some(FoundCall::new(&all, lane, track, own.calls_down_to(&all.store.pages, start, depth)?.pop()?))
        });
        let Some((sent, (received, tag), sender)) = self.read("message", place) else { return call.map(Picked::Call) };
        let (mut around, receiver) = (all, self.read("message-to", |name| self.lane(name)));
        (around.window, around.lanes) = (Interval::new(sent, sent.after(1)), vec![sender]);
        let messages = marks::messages(&around, self.trace.pairs(pace).await, usize::MAX);
        let wanted = (sent, Time(received), tag, receiver);
        let found = messages.iter().find(|own| (own.sent, own.received, own.tag, Some(own.receiver)) == wanted);
        found.copied().map(Picked::Message).or_else(|| self.leave_out("message"))
    }

    /// Links have the format's own key. People who write one by hand know the name.
    fn lane(&self, text: &str) -> Option<LaneId> {
        let lanes = &self.trace.store.definitions.lanes;
        lanes.find(text).or_else(|| Some(lanes.iter().find(|(_, lane)| lane.name == text)?.0))
    }

    fn lanes<C: FromIterator<LaneId>>(&self, key: &str) -> C {
        self.fields.all(key).filter_map(|text| self.lane(text).or_else(|| self.leave_out(key))).collect()
    }

    fn regions(&self, text: &str) -> Option<Regions> {
        match text.split_once(' ')? {
            ("function", name) => self.trace.store.definitions.regions.find(name).map(Regions::One),
            ("group", name) => Some(Regions::Group(name.into())),
            ("category", name) => variant(name).map(Regions::Category),
            ("matching", text) => Some(Regions::Matching(text.into())),
            _ => None,
        }
    }
}
