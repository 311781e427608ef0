//! The tables of a run's I/O. Those that can have millions of rows come as columns and single rows.

use tracedrop_analysis::io::{Amount, BytesOverTime, IoReport, OperationRow, RegionRow, WindowRow};
use tracedrop_model::{Clock, File, IoTally, SIZE_CLASS_ENDS};

use crate::table::{Cell, Column, Table};
use crate::units;

type Columns = &'static [(&'static str, &'static str)];

const FILE: Columns = &[("file", "File"), ("interface", "Interface")];
const AMOUNT: Columns =
    &[("reads", "Reads"), ("writes", "Writes"), ("bytes_read", "Read"), ("bytes_written", "Written")];
const TALLY: Columns = &[
    ("opens", "Opens"),
    ("closes", "Closes"),
    ("seeks", "Seeks"),
    ("flushes", "Flushes"),
    ("read_s", "Reading"),
    ("write_s", "Writing"),
    ("meta_s", "Metadata"),
];

pub const LAYERED: &str = "One byte can pass through several interfaces, so their rows do not add up.";

fn columns(parts: &[Columns]) -> Vec<Column> {
    parts.concat().into_iter().map(|(key, title)| Column { key, title }).collect()
}

fn file(file: &File) -> [Cell; 2] {
    [Cell::text(&file.name), if file.interface.is_empty() { Cell::Empty } else { Cell::text(&file.interface) }]
}

fn amount(own: &Amount) -> [Cell; 4] {
    [Cell::Count(own.reads), Cell::Count(own.writes), Cell::Bytes(own.bytes_read), Cell::Bytes(own.bytes_written)]
}

/// For the columns of `AMOUNT` and `TALLY`.
fn tally(own: &IoTally, knows_closes: bool, clock: Clock) -> impl Iterator<Item = Cell> + use<> {
    let closes = if knows_closes { Cell::Count(own.closes) } else { Cell::Empty };
    let counts = [Cell::Count(own.opens), closes, Cell::Count(own.seeks), Cell::Count(own.flushes)];
    let times = [own.reads.ticks, own.writes.ticks, own.meta_ticks].map(|ticks| Cell::Seconds(clock.seconds(ticks)));
    amount(&Amount::of(own)).into_iter().chain(counts).chain(times)
}

pub fn interface_name(name: &str) -> &str {
    if name.is_empty() { "unnamed" } else { name }
}

pub fn headline(report: &IoReport) -> String {
    let mut total = IoTally::default();
    report.files.iter().for_each(|row| total.add(&row.tally));
    let [read, written] = [total.reads, total.writes].map(|own| units::bytes(own.bytes as f64));
    format!("{read} read and {written} written in {}", units::counted(report.files.len() as u64, "file"))
}

pub fn partial_warning(report: &IoReport) -> Option<String> {
    let names: Vec<&str> = report.interfaces.iter().filter(|row| row.is_partial).map(|row| row.name.as_str()).collect();
    (!names.is_empty())
        .then(|| format!("The tracer dropped records of {}, so these totals are too low.", names.join(", ")))
}

pub fn interfaces(report: &IoReport) -> Table {
    let rows = report.interfaces.iter().map(|row| {
        let figures = [
            Cell::Count(row.files),
            Cell::Seconds(report.clock.seconds(row.tally.ticks())),
            Cell::text(if row.is_partial { "partial" } else { "complete" }),
        ];
        [Cell::text(interface_name(&row.name))]
            .into_iter()
            .chain(amount(&Amount::of(&row.tally)))
            .chain(figures)
            .collect()
    });
    let figures = &[("files", "Files"), ("time_s", "Time"), ("data", "Data")];
    Table { columns: columns(&[&FILE[1..], AMOUNT, figures]), rows: rows.collect() }
}

pub fn lifetime(report: &IoReport) -> Table {
    let rows = report.files.iter().map(|row| {
        let [first, last] = row.span_s.map_or([Cell::Empty, Cell::Empty], |span| [span.0, span.1].map(Cell::Moment));
        let life = [Cell::Count(row.locations), first, last, Cell::seconds(row.open_s)];
        file(&row.file).into_iter().chain(tally(&row.tally, row.open_s.is_some(), report.clock)).chain(life).collect()
    });
    let life = &[("locations", "Lanes"), ("first_s", "First"), ("last_s", "Last"), ("open_s", "Open for")];
    Table { columns: columns(&[FILE, AMOUNT, TALLY, life]), rows: rows.collect() }
}

pub fn shares(report: &IoReport) -> Table {
    let rows = report.shares.iter().map(|row| {
        [&[Cell::text(&row.lane_name)][..], &file(&report.files[row.file].file), &amount(&row.amount)].concat()
    });
    Table { columns: columns(&[&[("lane", "Lane")], FILE, AMOUNT]), rows: rows.collect() }
}

/// The least and the most bytes of a request in a size class.
pub fn size_class(class: usize) -> (u64, Option<u64>) {
    (class.checked_sub(1).map_or(0, |below| SIZE_CLASS_ENDS[below] + 1), SIZE_CLASS_ENDS.get(class).copied())
}

pub fn sizes(report: &IoReport) -> Table {
    let rows = report.sizes[0].iter().zip(report.sizes[1]).enumerate().map(|(class, (&reads, writes))| {
        let (least, most) = size_class(class);
        [Cell::Bytes(least), most.map_or(Cell::Empty, Cell::Bytes), Cell::Count(reads), Cell::Count(writes)]
    });
    Table::new([("min_bytes", "From"), ("max_bytes", "To"), AMOUNT[0], AMOUNT[1]], rows)
}

pub fn findings(report: &IoReport) -> Table {
    let rows = report.findings.iter().map(|own| {
        let file = own.evidence.file.as_ref().map_or(Cell::Empty, |own| Cell::text(&own.file));
        let [kind, text, advice] = [&own.kind, &own.text, &own.advice].map(Cell::text);
        [kind, Cell::Seconds(own.cost_s), file, text, advice]
    });
    Table::new([("kind", "Kind"), ("cost_s", "Cost"), FILE[0], ("text", "Finding"), ("advice", "Advice")], rows)
}

pub fn ranks_name((first, last): (u32, u32)) -> String {
    if first == last { format!("rank {first}") } else { format!("ranks {first}–{last}") }
}

pub fn bytes_over_time(maps: &[BytesOverTime]) -> Table {
    let rows =
        maps.iter().flat_map(|map| map.rows.iter().map(move |row| (map, row))).flat_map(|(map, (ranks, bins))| {
            bins.iter().filter(|bin| bin.bytes() > 0).map(|bin| {
                let (from_s, to_s) = bin.span_s.unwrap_or_default();
                let [.., read, written] = amount(bin);
                [
                    Cell::text(&map.interface),
                    Cell::Text(ranks_name(*ranks)),
                    Cell::Moment(from_s),
                    Cell::Moment(to_s),
                    read,
                    written,
                ]
            })
        });
    Table::new([FILE[1], ("ranks", "Ranks"), ("from_s", "From"), ("to_s", "To"), AMOUNT[2], AMOUNT[3]], rows)
}

pub fn window_columns() -> Vec<Column> {
    columns(&[&[("window", "Window"), ("from_s", "From")], FILE, AMOUNT, TALLY])
}

pub fn window_row(row: &WindowRow, own: &File, clock: Clock) -> Vec<Cell> {
    let window = [Cell::Count(row.window), Cell::Moment(row.start_s)];
    window.into_iter().chain(file(own)).chain(tally(&row.tally, true, clock)).collect()
}

pub fn region_columns() -> Vec<Column> {
    columns(&[FILE, &[("region", "Region"), ("from_byte", "From")], AMOUNT])
}

pub fn region_row(row: &RegionRow, own: &File) -> Vec<Cell> {
    file(own)
        .into_iter()
        .chain(row.region.map_or([Cell::Empty, Cell::Empty], |(number, from)| [Cell::Count(number), Cell::Bytes(from)]))
        .chain(amount(&row.amount))
        .collect()
}

pub fn operation_columns() -> Vec<Column> {
    let figures = &[
        ("kind", "Kind"),
        ("lane", "Lane"),
        ("start_s", "Start"),
        ("duration_s", "Duration"),
        ("offset", "Offset"),
        ("bytes", "Size"),
        ("remark", "Remark"),
    ];
    columns(&[FILE, figures])
}

pub fn operation_row(row: &OperationRow) -> Vec<Cell> {
    let remark = row.has_failed.then_some("failed").or(row.is_collective.then_some("collective"));
    let figures = [
        Cell::text(row.kind.label()),
        Cell::text(&row.lane_name),
        Cell::Moment(row.start_s),
        Cell::Seconds(row.duration_s),
        row.offset.map_or(Cell::Empty, Cell::Count),
        Cell::Bytes(row.bytes),
        remark.map_or(Cell::Empty, Cell::text),
    ];
    file(&row.file).into_iter().chain(figures).collect()
}
