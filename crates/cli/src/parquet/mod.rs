//! A trace as Parquet tables, for engines that work beyond one machine.

mod table;

use std::path::Path;
use std::thread;

use anyhow::Result;
use tracedrop_engine::Trace;
use tracedrop_engine::saving::Excerpt;
use tracedrop_export::{Moment, Nanoseconds, Operation, Part};
use tracedrop_model::{Id, IoKind, Keyed, Pace, Table};
use tracedrop_store::SeriesKind;

use self::table::Column::{self, Flag, Float, Integer, Optional};
use self::table::{Encoders, NULL, TableWriter, is_file_name};

pub const ENDING: &str = "parquet";
const TABLES: [&str; 7] = ["lanes", "regions", "calls", "messages", "collectives", "counters", "io"];
const ROWS_PER_PAUSE: usize = 1 << 14;

/// Whether the file whose path is the output's stem and then `rest` is one that [`write`] makes.
pub fn is_table_file(rest: &str) -> bool {
    matches!(rest.split('/').collect::<Vec<_>>()[..], [ending, table, name]
        if ending.strip_prefix('.').is_some_and(|own| own.eq_ignore_ascii_case(ENDING))
            && TABLES.contains(&table) && is_file_name(name))
}

fn is_held(kind: SeriesKind) -> bool {
    use SeriesKind::*;
    matches!(kind, Sends | Receives | Collectives | Samples(_) | Io)
}

/// A column whose cells are positions in `table`.
fn texts<I: Id, T: Keyed>(table: &Table<I, T>, text: impl Fn(&T) -> &str) -> Column {
    Column::text(table.iter().map(|(_, row)| text(row)))
}

/// Gives a sentence for each kind of thing that was left out.
pub async fn write(trace: &Trace, excerpt: &Excerpt, folder: &Path, pace: &Pace) -> Result<Vec<String>> {
    let part = excerpt.of(trace, pace).await?;
    let mut lanes = vec![0; trace.order().len()];
    trace.order().iter().zip(0..).for_each(|(lane, position)| lanes[lane.index()] = position);
    let encoders = Encoders::new(folder, thread::available_parallelism().map_or(1, usize::from));
    let mut tables = Tables { nanoseconds: Nanoseconds::new(&part)?, part: &part, lanes, encoders, pace };
    tables.write_names()?;
    tables.write_calls().await?;
    tables.write_moments().await?;
    tables.encoders.finish()?;
    part.lose_series(is_held, pace).await;
    Ok(part.losses().sentences())
}

struct Tables<'a> {
    part: &'a Part<'a>,
    nanoseconds: Nanoseconds,
    /// The position of each lane, as `--lanes` counts them.
    lanes: Vec<i64>,
    encoders: Encoders,
    pace: &'a Pace,
}

impl Tables<'_> {
    fn lane(&self, strand: usize) -> i64 {
        self.lanes[self.part.strands[strand].lane.index()]
    }

    fn write_names(&mut self) -> Result<()> {
        let (part, regions) = (self.part, &self.part.definitions.regions);
        let mut lanes = TableWriter::new(
            "lanes",
            [
                ("lane", Integer),
                ("name", Column::text(part.strands.iter().map(|strand| strand.name.as_str()))),
                ("process", Column::text(part.processes.iter().map(|process| process.name.as_str()))),
                (
                    "node",
                    Column::text(part.processes.iter().map(|process| process.node.as_deref().unwrap_or_default())),
                ),
            ],
        );
        for (index, strand) in part.strands.iter().enumerate().filter(|(_, strand)| strand.position == 0) {
            let process = strand.process as i64;
            lanes.push([self.lane(index), index as i64, process, process], &mut self.encoders)?;
        }
        let mut names = TableWriter::new(
            "regions",
            [
                ("region", texts(regions, |region| &region.name)),
                ("category", texts(regions, |region| region.category.key())),
            ],
        );
        (0..regions.len() as i64).try_for_each(|index| names.push([index; 2], &mut self.encoders))?;
        lanes.finish(&mut self.encoders).and_then(|()| names.finish(&mut self.encoders))
    }

    async fn write_calls(&mut self) -> Result<()> {
        let mut calls = TableWriter::new(
            "calls",
            [
                ("lane", Integer),
                ("stack", Integer),
                ("depth", Integer),
                ("region", texts(&self.part.definitions.regions, |region| &region.name)),
                ("start_ns", Integer),
                ("duration_ns", Integer),
                ("exclusive_ns", Integer),
            ],
        );
        for (index, strand) in self.part.strands.iter().enumerate() {
            // The start of each open call, and the time of its callees.
            let (lane, mut open) = (self.lane(index), Vec::<(i64, i64)>::new());
            for (done, step) in self.part.steps(index).enumerate() {
                let now = self.nanoseconds.of(step.ticks) as i64;
                if step.is_enter {
                    open.push((now, 0));
                } else if let Some((start, inside)) = open.pop() {
                    let (duration, region) = (now - start, step.region.index() as i64);
                    open.last_mut().into_iter().for_each(|caller| caller.1 += duration);
                    let row =
                        [lane, strand.position as i64, open.len() as i64, region, start, duration, duration - inside];
                    calls.push(row, &mut self.encoders)?;
                }
                if done % ROWS_PER_PAUSE == 0 {
                    self.part.step(self.pace).await;
                }
            }
        }
        calls.finish(&mut self.encoders)
    }

    async fn write_moments(&mut self) -> Result<()> {
        let (definitions, nanoseconds) = (self.part.definitions, self.nanoseconds);
        let mut messages = TableWriter::new(
            "messages",
            [
                ("sender", Integer),
                ("receiver", Integer),
                ("sent_ns", Optional),
                ("received_ns", Optional),
                ("bytes", Integer),
                ("tag", Integer),
            ],
        );
        let mut collectives = TableWriter::new(
            "collectives",
            [
                ("lane", Integer),
                ("operation", texts(&definitions.texts, |text| text)),
                ("communicator", Integer),
                ("start_ns", Integer),
                ("duration_ns", Integer),
                ("sent_bytes", Integer),
                ("received_bytes", Integer),
            ],
        );
        let mut counters = TableWriter::new(
            "counters",
            [
                ("lane", Integer),
                ("counter", texts(&definitions.counters, |counter| &counter.name)),
                ("time_ns", Integer),
                ("value", Float),
            ],
        );
        let mut kinds = IoKind::ALL;
        kinds.sort_by_key(|&kind| kind as usize);
        let mut io = TableWriter::new(
            "io",
            [
                ("lane", Integer),
                ("file", texts(&definitions.files, |file| &file.name)),
                ("interface", texts(&definitions.files, |file| &file.interface)),
                ("operation", Column::text(kinds.map(IoKind::label))),
                ("start_ns", Integer),
                ("duration_ns", Integer),
                ("bytes", Integer),
                ("offset", Optional),
                ("failed", Flag),
            ],
        );
        let (time, size) = (|ticks| nanoseconds.of(ticks) as i64, |bytes: u64| bytes.min(i64::MAX as u64) as i64);
        for strand in 0..self.part.strands.len() {
            for (done, (ticks, moment)) in self.part.moments(strand, is_held).enumerate() {
                let (lane, now) = (self.lane(strand), time(ticks));
                match moment {
                    Moment::Message(own) if own.is_sent || own.peer_ticks.is_none() => {
                        let (here, there) = ((lane, now), (self.lane(own.peer), own.peer_ticks.map_or(NULL, time)));
                        let (from, to) = if own.is_sent { (here, there) } else { (there, here) };
                        messages
                            .push([from.0, to.0, from.1, to.1, size(own.bytes), own.tag as i64], &mut self.encoders)?;
                    }
                    Moment::Begin(_, Operation::Collective(own), end) => {
                        let (name, [sent, received]) =
                            (own.name.index() as i64, [own.sent_bytes, own.received_bytes].map(size));
                        let row = [lane, name, own.communicator.into(), now, time(end) - now, sent, received];
                        collectives.push(row, &mut self.encoders)?;
                    }
                    Moment::Begin(_, Operation::Io(own), end) => {
                        let (file, offset) = (own.file.index() as i64, own.offset.map_or(NULL, size));
                        let (kind, duration, failed) = (own.kind as i64, time(end) - now, own.has_failed.into());
                        io.push(
                            [lane, file, file, kind, now, duration, size(own.bytes), offset, failed],
                            &mut self.encoders,
                        )?;
                    }
                    Moment::Sample(counter, value) => {
                        counters
                            .push([lane, counter.index() as i64, now, value.to_bits() as i64], &mut self.encoders)?;
                    }
                    _ => {}
                }
                if done % ROWS_PER_PAUSE == 0 {
                    self.part.step(self.pace).await;
                }
            }
        }
        messages.finish(&mut self.encoders)?;
        collectives.finish(&mut self.encoders)?;
        counters.finish(&mut self.encoders)?;
        io.finish(&mut self.encoders)
    }
}
