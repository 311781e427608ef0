//! The tables of a diagnosis and of a comparison.

use tracedrop_analysis::comparison::{Difference, Scaling};
use tracedrop_analysis::diagnosis::{CriticalPath, Diagnosis, Efficiency, Split, WaitKind, Waits};

use crate::OUTSIDE_CALLS;
use crate::table::{Cell, Table};

/// POP calls an efficiency from here up acceptable.
pub const ACCEPTABLE: f64 = 0.8;

/// A line of the efficiency tree.
pub struct Factor {
    pub depth: usize,
    pub name: String,
    pub value: Option<f64>,
    pub meaning: &'static str,
}

pub fn factors(&Efficiency { all, serialisation, transfer, hybrid }: &Efficiency) -> Vec<Factor> {
    let factor = |depth, name: &str, value, meaning| Factor { depth, name: name.into(), value, meaning };
    let mut tree = vec![
        factor(
            0,
            "Parallel efficiency",
            Some(all.parallel),
            "The share of all the lanes’ time that goes to useful work.",
        ),
        factor(1, "Load balance", Some(all.load_balance), "The average lane’s work against the busiest lane’s."),
        factor(
            1,
            "Communication efficiency",
            Some(all.communication),
            "The share of its time that the busiest lane works.",
        ),
        factor(
            2,
            "Serialisation",
            serialisation,
            "What is left after lanes wait for each other, as they would on any network.",
        ),
        factor(2, "Transfer", transfer, "The run time with free communication against the real one."),
    ];
    let split = |name: &str, own: Split, meaning| {
        let parts = [
            ("load balance", own.load_balance, "Its part of the load balance."),
            ("communication", own.communication, "Its part of the communication efficiency."),
        ];
        let parts = parts.map(|(part, value, meaning)| factor(1, &format!("{name} {part}"), Some(value), meaning));
        [factor(0, &format!("{name} efficiency"), Some(own.parallel), meaning)].into_iter().chain(parts)
    };
    if let Some((mpi, threads)) = hybrid {
        tree.extend(split("MPI", mpi, "The share of the processes’ time that they are outside MPI."));
        tree.extend(split("Thread", threads, "How much of that time their threads put to use."));
    }
    tree
}

pub fn efficiency_table(efficiency: &Efficiency) -> Table {
    let rows = factors(efficiency).into_iter().map(|Factor { depth, name, value, meaning }| {
        [Cell::Text("  ".repeat(depth) + &name), value.map_or(Cell::Empty, Cell::Share), Cell::text(meaning)]
    });
    Table::new([("name", "Efficiency"), ("value", "Value"), ("meaning", "Meaning")], rows)
}

/// The name in JSON, the name for people, and the seconds if the trace can tell.
pub fn wait_totals(Diagnosis { waits, gap, .. }: &Diagnosis) -> Vec<(&'static str, &'static str, Option<f64>)> {
    let of_messages = |seconds| gap.is_none().then_some(seconds);
    let kinds = WaitKind::ALL.into_iter().zip(waits.by_kind).map(|(kind, seconds)| {
        (kind.words()[0], kind.words()[1], if kind.is_of_messages() { of_messages(seconds) } else { Some(seconds) })
    });
    let others = [
        ("late_sender_wrong_order", "Late sender, of which in wrong order", of_messages(waits.wrong_order_s)),
        ("barrier_completion", "Barrier completion (no wait)", Some(waits.barrier_completion_s)),
        ("n_by_n_completion", "N×N completion (no wait)", Some(waits.n_by_n_completion_s)),
    ];
    kinds.chain(others).collect()
}

/// Of the kinds that occur or cannot be told.
pub fn wait_kinds(diagnosis: &Diagnosis) -> Table {
    let total_s = (diagnosis.interval_s.1 - diagnosis.interval_s.0) * diagnosis.waits.lanes.len() as f64;
    let rows =
        wait_totals(diagnosis).into_iter().filter(|&(.., seconds)| seconds != Some(0.0)).map(|(_, name, seconds)| {
            [
                Cell::text(name),
                Cell::seconds(seconds),
                seconds.map_or(Cell::Empty, |seconds| Cell::share(seconds, total_s)),
            ]
        });
    Table::new([("kind", "Kind"), ("time_s", "Time"), ("share", "Share")], rows)
}

pub fn wait_sites(waits: &Waits) -> Table {
    let rows = waits.sites.iter().map(|site| {
        let path: Vec<_> = site.path.iter().rev().map(String::as_str).collect();
        [
            Cell::Text(path.join(" ‹ ")),
            Cell::text(site.kind.words()[1]),
            Cell::Seconds(site.seconds),
            Cell::Count(site.waits),
        ]
    });
    Table::new([("path", "Call and its callers"), ("kind", "Kind"), ("time_s", "Time"), ("waits", "Waits")], rows)
}

pub fn wait_lanes(waits: &Waits) -> Table {
    let rows =
        waits.lanes.iter().map(|own| [Cell::text(&own.name), Cell::Seconds(own.waits_s), Cell::Seconds(own.causes_s)]);
    Table::new([("lane", "Lane"), ("waits_s", "Waits"), ("causes_s", "Is waited for")], rows)
}

pub fn wait_causes(waits: &Waits) -> Table {
    let rows =
        waits.causes.iter().map(|own| [Cell::text(&own.waiter), Cell::text(&own.cause), Cell::Seconds(own.seconds)]);
    Table::new([("lane", "Lane"), ("waits_for", "Waits for"), ("time_s", "Time")], rows)
}

pub fn path_profile(path: &CriticalPath) -> Table {
    let rows = path.regions.iter().map(|own| {
        let name = own.region.as_ref().map_or(OUTSIDE_CALLS, |region| &region.name);
        [
            Cell::text(name),
            Cell::Seconds(own.seconds),
            Cell::share(own.seconds, path.length_s),
            Cell::Seconds(own.imbalance_s),
        ]
    });
    Table::new(
        [("name", "Function"), ("time_s", "On the path"), ("share", "Share"), ("imbalance_s", "Imbalance")],
        rows,
    )
}

pub fn differences(title: &'static str, rows: &[Difference]) -> Table {
    let rows = rows.iter().map(|&Difference { ref name, a_s, b_s }| {
        let ratio = if a_s > 0.0 { Cell::Factor(b_s / a_s) } else { Cell::Empty };
        [Cell::text(name), Cell::Seconds(a_s), Cell::Seconds(b_s), Cell::Change(b_s - a_s), ratio]
    });
    Table::new([("name", title), ("a_s", "A"), ("b_s", "B"), ("delta_s", "B − A"), ("ratio", "B / A")], rows)
}

pub fn scaling(runs: &[Scaling]) -> Table {
    let rows = runs.iter().map(|run| {
        let (share, efficiency) = (|value: Option<f64>| value.map_or(Cell::Empty, Cell::Share), run.effort.efficiency);
        [
            Cell::text(run.name),
            Cell::Count(run.effort.processes as u64),
            Cell::Seconds(run.effort.length_s),
            Cell::Factor(run.speed_up),
            share(run.global),
            share(efficiency.map(|own| own.all.parallel)),
            share(efficiency.map(|own| own.all.load_balance)),
            share(efficiency.map(|own| own.all.communication)),
            share(efficiency.and_then(|own| own.serialisation)),
            share(efficiency.and_then(|own| own.transfer)),
            Cell::Share(run.computation),
            share(run.instructions),
            share(run.instructions_per_cycle),
            share(run.frequency),
        ]
    });
    let columns = [
        ("name", "Run"),
        ("processes", "Processes"),
        ("length_s", "Time"),
        ("speed_up", "Speed-up"),
        ("global", "Global"),
        ("parallel", "Parallel"),
        ("load_balance", "Load balance"),
        ("communication", "Communication"),
        ("serialisation", "Serialisation"),
        ("transfer", "Transfer"),
        ("computation", "Computation scaling"),
        ("instructions", "Instructions"),
        ("ipc", "IPC"),
        ("frequency", "Frequency"),
    ];
    Table::new(columns, rows)
}
