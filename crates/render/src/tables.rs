//! The table of each answer. Rows keep the order of the answer, so a row's number leads back to what it shows.

use std::collections::BTreeMap;

use tracedrop_analysis::call_tree::{Branch, CallTree, Direction};
use tracedrop_analysis::catalog::Catalog;
use tracedrop_analysis::collectives::CollectiveTotals;
use tracedrop_analysis::durations::DurationBin;
use tracedrop_analysis::find::FoundCall;
use tracedrop_analysis::messages::{Measure, Messages, Traffic};
use tracedrop_analysis::profile::{Grouping, Profile};

use crate::table::{Cell, Column, Table};
use crate::{OUTSIDE_CALLS, units};

pub fn profile(profile: &Profile) -> Table {
    let name = match profile.grouping {
        Grouping::Region => "Function",
        Grouping::Group => "Group",
        Grouping::Category => "Category",
    };
    let columns = [
        ("name", name),
        ("exclusive_s", "Exclusive"),
        ("share", "Share"),
        ("inclusive_s", "Inclusive"),
        ("calls", "Calls"),
        ("mean_s", "Mean call"),
        ("min_s", "Shortest"),
        ("max_s", "Longest"),
        ("lane_min_s", "Lane min"),
        ("lane_mean_s", "Lane mean"),
        ("lane_max_s", "Lane max"),
        ("busiest_lane", "Busiest lane"),
    ];
    let total_s = profile.total_s();
    let rows = profile.rows.iter().map(|row| {
        [
            Cell::text(&row.name),
            Cell::Seconds(row.exclusive_s),
            Cell::share(row.exclusive_s, total_s),
            Cell::seconds(row.inclusive_s),
            Cell::Count(row.calls),
            Cell::seconds(row.durations.map(|spread| spread.mean_s)),
            Cell::seconds(row.durations.map(|spread| spread.least_s)),
            Cell::seconds(row.durations.map(|spread| spread.most_s)),
            Cell::Seconds(row.over_lanes.least_s),
            Cell::Seconds(row.over_lanes.mean_s),
            Cell::Seconds(row.over_lanes.most_s),
            Cell::text(&row.busiest_lane),
        ]
    });
    Table::new(columns, rows)
}

pub fn categories(profile: &Profile) -> Table {
    let outside = (profile.outside_s > 0.0).then_some((OUTSIDE_CALLS, profile.outside_s));
    let times = profile.categories.iter().map(|&(category, seconds)| (category.label(), seconds)).chain(outside);
    let rows = times
        .map(|(name, seconds)| [Cell::text(name), Cell::Seconds(seconds), Cell::share(seconds, profile.total_s())]);
    Table::new([("category", "Category"), ("exclusive_s", "Time"), ("share", "Share")], rows)
}

/// A column for each category that takes any time.
pub fn lanes(profile: &Profile) -> Table {
    let used = || profile.categories.iter().map(|&(category, _)| category);
    let columns = used().map(|category| Column { key: category.key(), title: category.label() });
    let rows = profile.lanes.iter().map(|lane| {
        let times = used().map(|category| Cell::Seconds(lane.categories[category as usize]));
        [Cell::text(&lane.name)].into_iter().chain(times).collect()
    });
    Table {
        columns: [Column { key: "lane", title: "Lane" }].into_iter().chain(columns).collect(),
        rows: rows.collect(),
    }
}

/// Depth first, down to `depth_limit` levels.
pub fn call_tree(tree: &CallTree, direction: Direction, depth_limit: usize) -> Table {
    let mut pending: Vec<(usize, Branch)> = tree.roots(direction).into_iter().rev().map(|root| (0, root)).collect();
    let mut rows = Vec::new();
    while let Some((depth, branch)) = pending.pop() {
        rows.push([
            Cell::Count(depth as u64),
            Cell::text(&branch.region.name),
            Cell::Seconds(branch.inclusive_s),
            Cell::Seconds(branch.exclusive_s),
            Cell::share(branch.cost_s(), tree.total_s()),
            Cell::Count(branch.calls),
        ]);
        if depth + 1 < depth_limit {
            pending.extend(tree.children(&branch).into_iter().rev().map(|child| (depth + 1, child)));
        }
    }
    let columns = [
        ("depth", "Depth"),
        ("name", "Function"),
        ("inclusive_s", "Inclusive"),
        ("exclusive_s", "Exclusive"),
        ("share", "Share"),
        ("calls", "Calls"),
    ];
    Table::new(columns, rows)
}

pub fn durations(bins: &[DurationBin]) -> Table {
    let rows = bins.iter().map(|bin| {
        [Cell::Seconds(bin.least_s), Cell::Seconds(bin.most_s), Cell::Count(bin.calls), Cell::Seconds(bin.total_s)]
    });
    Table::new([("min_s", "From"), ("max_s", "To"), ("calls", "Calls"), ("total_s", "Time")], rows)
}

pub fn calls(calls: &[FoundCall]) -> Table {
    let rows = calls.iter().map(|call| {
        let (name, lane) = (Cell::text(&call.region.name), Cell::text(&call.lane_name));
        [name, lane, Cell::Moment(call.start_s), Cell::Seconds(call.duration_s)]
    });
    Table::new([("name", "Function"), ("lane", "Lane"), ("start_s", "Start"), ("duration_s", "Duration")], rows)
}

/// Two columns that say which messages, then their figures.
fn traffic<'a>(
    [first, second]: [(&'static str, &'static str); 2],
    rows: impl Iterator<Item = (Cell, Cell, &'a Traffic)>,
) -> Table {
    let rows = rows.map(|(first, second, traffic)| {
        let time = Cell::seconds(traffic.measure(Measure::Time));
        let bandwidth = traffic.measure(Measure::Bandwidth).map_or(Cell::Empty, Cell::Bandwidth);
        [first, second, Cell::Count(traffic.count), Cell::Bytes(traffic.bytes), time, bandwidth]
    });
    let columns =
        [first, second, ("count", "Messages"), ("bytes", "Bytes"), ("time_s", "Time"), ("bytes_per_s", "Bandwidth")];
    Table::new(columns, rows)
}

pub fn message_pairs(messages: &Messages) -> Table {
    let rows = messages.cells().map(|(sender, receiver, cell)| {
        (Cell::text(&messages.senders[sender].name), Cell::text(&messages.receivers[receiver].name), cell)
    });
    traffic([("sender", "Sender"), ("receiver", "Receiver")], rows)
}

pub fn message_sizes(messages: &Messages) -> Table {
    let rows = messages
        .sizes
        .iter()
        .map(|class| (Cell::Bytes(class.least_bytes), Cell::Bytes(class.most_bytes), &class.traffic));
    traffic([("min_bytes", "From"), ("max_bytes", "To")], rows)
}

pub fn messages_over_time(messages: &Messages) -> Table {
    let rows = messages.over_time.iter().map(|bin| (Cell::Moment(bin.from_s), Cell::Moment(bin.to_s), &bin.traffic));
    traffic([("from_s", "From"), ("to_s", "To")], rows)
}

pub fn collectives(operations: &[CollectiveTotals]) -> Table {
    let rows = operations.iter().map(|totals| {
        let (sent, received) = (Cell::Bytes(totals.sent_bytes), Cell::Bytes(totals.received_bytes));
        [Cell::text(&totals.name), Cell::Count(totals.calls), Cell::Seconds(totals.time_s), sent, received]
    });
    let columns = [
        ("name", "Operation"),
        ("calls", "Calls"),
        ("time_s", "Time"),
        ("sent_bytes", "Sent"),
        ("received_bytes", "Received"),
    ];
    Table::new(columns, rows)
}

/// By falling count.
pub fn total_count(records: &BTreeMap<String, u64>) -> u64 {
    records.values().fold(0, |total, &count| total.saturating_add(count))
}

pub fn record_counts(records: &BTreeMap<String, u64>) -> Table {
    let mut rows: Vec<_> = records.iter().map(|(name, &count)| [Cell::text(name), Cell::Count(count)]).collect();
    rows.sort_by(|a, b| a[1].rank(&b[1]));
    Table::new([("record", "Record"), ("count", "Count")], rows)
}

pub fn about(catalog: &Catalog, format: &str, input_bytes: u64) -> Table {
    let list = |names: Vec<&str>| if names.is_empty() { Cell::Empty } else { Cell::Text(names.join(", ")) };
    let facts = [
        ("Format", Cell::text(format)),
        ("Duration", Cell::seconds((!catalog.has_only_totals).then_some(catalog.duration_s))),
        ("Clock", Cell::Text(format!("{} ticks a second", units::count(catalog.ticks_per_second)))),
        ("Lanes", Cell::Count(catalog.lanes as u64)),
        ("Functions", Cell::Count(catalog.regions as u64)),
        ("Events", Cell::Count(catalog.events)),
        ("Size of the files", Cell::Bytes(input_bytes)),
        ("Size in memory", Cell::Bytes(catalog.stored_bytes)),
        ("Layers", list(catalog.layers.iter().map(|(name, _)| name.as_str()).collect())),
        ("Counters", list(catalog.counters.iter().map(|(_, counter)| counter.name.as_str()).collect())),
    ];
    let own = catalog.about.iter().map(|(label, text)| (label.as_str(), Cell::text(text)));
    let rows = facts.into_iter().chain(own).map(|(label, value)| [Cell::text(label), value]);
    Table::new([("property", "Property"), ("value", "Value")], rows)
}
