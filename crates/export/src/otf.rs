//! OTF in its short spelling, with a stream for each strand. Strand `n` is process and stream `n + 1`.

use indexmap::IndexSet;
use tracedrop_model::{CollectiveKind, CounterMode, Id, IoKind, IoOperation, Pace, TextId};
use tracedrop_store::SeriesKind;

use crate::out::{Hex, Out, put};
use crate::part::Happening;
use crate::teams::Teams;
use crate::{CREATOR, CallStep, Loss, Moment, Operation, Part, Result};

/// The property of a counter whose values are the bits of a double.
const IS_DOUBLE: u32 = 0x120;
const COMMUNICATOR_ATTRIBUTES: &str = "DA1M7,\n";

fn is_held(kind: SeriesKind) -> bool {
    use SeriesKind::*;
    matches!(kind, Sends | Receives | Collectives | Samples(_) | Io | Markers)
}

fn id(index: usize) -> Hex<u64> {
    Hex(index as u64 + 1)
}

/// What the events have used, to be defined after them.
#[derive(Default)]
struct Used {
    teams: Teams,
    collectives: IndexSet<(TextId, u32)>,
}

pub(crate) async fn write(part: &Part<'_>, out: &mut Out<'_>, pace: &Pace) -> Result<()> {
    let mut used = Used::default();
    for strand in 0..part.strands.len() {
        out.start(&format!(".{:x}.events", strand + 1))?;
        used.teams.start_strand();
        let (process_line, mut now) = (format!("\n*{:x}\n", strand + 1), 0);
        put!(out, "0", &process_line, "PB\n");
        part.tell_strand(strand, is_held, pace, |ticks, happening| {
            if std::mem::replace(&mut now, ticks) != ticks {
                put!(out, Hex(ticks), &process_line);
            }
            match happening {
                Happening::Step(CallStep { region, is_enter: true, .. }) => put!(out, "E", Hex(region.number()), "\n"),
                Happening::Step(CallStep { region, is_enter: false, .. }) => put!(out, "L", Hex(region.number()), "\n"),
                Happening::Other(moment) => write_moment(part, strand, moment, &mut used, out),
            }
            out.flush_if_full()
        })
        .await?;
        put!(out, Hex(part.ticks), &process_line, "PE\n");
    }
    out.start(".0.def")?;
    put!(out, "DV1.c.5\"salmon\"\nDCR\"", CREATOR, "\"\nDTR", Hex(part.ticks_per_second), "\n");
    put!(out, "DTRG0T", Hex(part.ticks), "\n");
    define_processes(part, &used.teams, out);
    define_names(part, &used, out);
    out.start(".otf")?;
    (0..part.strands.len()).for_each(|strand| put!(out, id(strand), ":", id(strand), "\n"));
    part.lose_series(is_held, pace).await;
    Ok(())
}

fn write_moment(part: &Part, strand: usize, moment: Moment, used: &mut Used, out: &mut Out) {
    // Process groups share their ids with the processes.
    let group = |team: u32| id(part.strands.len() + team as usize);
    match moment {
        Moment::Message(message) => {
            let (team, bytes) = (used.teams.of_message(part, strand, &message), message.bytes.min(u32::MAX.into()));
            used.teams.check_order(part, team, &message);
            part.lose(Loss::NarrowedMessages, (message.bytes.max(message.tag) > u32::MAX.into()).into());
            put!(out, if message.is_sent { "S" } else { "R" }, id(message.peer), "L", Hex(bytes));
            put!(out, "T", Hex(message.tag as u32), "C", group(team), "\n");
        }
        Moment::Begin(number, Operation::Collective(own), _) => {
            let kind = match own.kind {
                CollectiveKind::Other | CollectiveKind::Scan => 0,
                known => known as u32,
            };
            let (operation, _) = used.collectives.insert_full((own.name, kind));
            let root = own.root.and_then(|lane| part.strand_of(lane)).map_or(Hex(0), id);
            put!(
                out,
                "COPB",
                id(operation),
                "H",
                Hex(number + 1),
                "C",
                group(used.teams.of_collective(part, strand, &own))
            );
            put!(out, "RT", root, "S", Hex(own.sent_bytes), "R", Hex(own.received_bytes), "\n");
        }
        Moment::End(number, Operation::Collective(_)) => put!(out, "COPE", Hex(number + 1), "\n"),
        Moment::Begin(number, Operation::Io(_), _) => put!(out, "FA", Hex(number + 1), "\n"),
        Moment::End(number, Operation::Io(own)) => {
            part.lose(Loss::IO_OFFSETS, (own.kind != IoKind::Seek && own.offset.is_some()).into());
            let bytes = if own.kind == IoKind::Seek { own.offset.unwrap_or(u64::MAX) } else { own.bytes };
            put!(out, "FF", Hex(own.file.number()), "MI", Hex(number + 1), "H", Hex(own.handle));
            put!(out, "OP", Hex(file_operation(&own)), "B", Hex(bytes), "\n");
        }
        Moment::Sample(counter, value) => put!(out, "CNT", Hex(counter.number()), "V", Hex(value.to_bits()), "\n"),
        Moment::Marker(marker) => put!(out, "#\"", &*part.plain(&part.marker_text(&marker), true), "\"\n"),
        Moment::Begin(..) | Moment::End(..) => {}
    }
}

fn file_operation(operation: &IoOperation) -> u32 {
    let code = match operation.kind {
        IoKind::Open => 0,
        IoKind::Close => 1,
        IoKind::Read => 2,
        IoKind::Write => 3,
        IoKind::Seek => 4,
        IoKind::Flush => 8,
        IoKind::Other => 31,
    };
    // Only a seek that failed may lack its offset.
    let has_failed = operation.has_failed || operation.kind == IoKind::Seek && operation.offset.is_none();
    code | u32::from(has_failed) << 5 | u32::from(operation.is_collective) << 7
}

fn name(part: &Part, name: &str) -> String {
    format!("NM\"{}\"", part.plain(name, true))
}

fn define_processes(part: &Part, teams: &Teams, out: &mut Out) {
    for (index, strand) in part.strands.iter().enumerate() {
        put!(out, "DP", id(index), &name(part, &strand.name));
        match part.processes[strand.process].strands.start {
            main if main == index => put!(out, "\n"),
            main => put!(out, "PT", id(main), "\n"),
        }
    }
    let mut groups = part.strands.len()..;
    let mut define_group = |processes: &mut dyn Iterator<Item = usize>, label: &str, out: &mut Out| {
        let group = groups.next().unwrap_or_default();
        put!(out, "DPG", id(group), "M");
        processes.for_each(|process| put!(out, id(part.processes[process].strands.start), ","));
        put!(out, &name(part, label), "\n");
        group
    };
    put!(out, COMMUNICATOR_ATTRIBUTES);
    for team in teams.iter() {
        let group = define_group(&mut team.members.iter().copied(), &team.name, out);
        put!(out, "DPGA", id(group), "V1\n");
    }
    let (nodes, positions) = part.nodes();
    let mut members = vec![Vec::new(); nodes.len()];
    positions.into_iter().enumerate().for_each(|(process, node)| members[node].push(process));
    for (node, members) in nodes.into_iter().zip(members).filter_map(|(node, members)| Some((node?, members))) {
        define_group(&mut members.into_iter(), node, out);
    }
}

fn define_names(part: &Part, used: &Used, out: &mut Out) {
    let definitions = part.definitions;
    // Gives the id of a group, and defines it with `keyword` if it is new.
    let group = |groups: &mut IndexSet<String>, keyword: &str, label: &str, out: &mut Out| {
        let (index, is_new) = groups.insert_full(label.to_owned());
        if is_new {
            put!(out, keyword, id(index), &name(part, label), "\n");
        }
        id(index)
    };
    let (mut function_groups, mut file_groups) = (IndexSet::new(), IndexSet::new());
    for (id, region) in definitions.regions.iter() {
        let group = group(&mut function_groups, "DFG", region.category.group(&region.name), out);
        put!(out, "DF", Hex(id.number()), "G", group, &name(part, &region.name), "\n");
    }
    for (id, file) in definitions.files.iter() {
        let group = group(&mut file_groups, "DFLG", &file.interface, out);
        put!(out, "DFL", Hex(id.number()), &name(part, &file.name), "G", group, "\n");
    }
    for (index, &(text, kind)) in used.collectives.iter().enumerate() {
        put!(out, "DCO", id(index), &name(part, &definitions.texts[text]), "Y", Hex(kind), "\n");
    }
    put!(out, "DCG1NM\"Counters\"\n");
    for (id, counter) in definitions.counters.iter() {
        let properties = match counter.mode {
            CounterMode::Accumulated => 0,
            CounterMode::Increment => 0x8,
            CounterMode::LevelSincePrevious => 0x9,
            CounterMode::LevelUntilNext => 0xd,
        };
        put!(out, "DCNT", Hex(id.number()), "G1", &name(part, &counter.name), "P", Hex(IS_DOUBLE | properties));
        put!(out, "U\"", &*part.plain(&counter.unit, true), "\"\n");
    }
}
