//! A table of figures. People see it rounded, with units; CSV and JSON get the exact numbers.

use std::cmp::Ordering;
use std::{fmt, io};

use serde::{Serialize, Serializer};

use crate::units;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Empty,
    Text(String),
    Count(u64),
    Bytes(u64),
    Seconds(f64),
    Moment(f64),
    Share(f64),
    Bandwidth(f64),
    /// A count that need not be whole.
    Quantity(f64),
    Factor(f64),
    /// Seconds more or less.
    Change(f64),
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Cell {
        Cell::Text(text.into())
    }

    pub fn seconds(seconds: Option<f64>) -> Cell {
        seconds.map_or(Cell::Empty, Cell::Seconds)
    }

    pub fn share(part: f64, whole: f64) -> Cell {
        if whole > 0.0 { Cell::Share(part / whole) } else { Cell::Empty }
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Cell::Text(_))
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Cell::Empty | Cell::Text(_) => None,
            Cell::Count(number) | Cell::Bytes(number) => Some(number as f64),
            Cell::Quantity(number) | Cell::Factor(number) | Cell::Change(number) => Some(number),
            Cell::Seconds(number) | Cell::Moment(number) | Cell::Share(number) | Cell::Bandwidth(number) => {
                Some(number)
            }
        }
    }

    /// Text from A to Z; numbers from the largest, which is what people look for.
    pub fn rank(&self, other: &Cell) -> Ordering {
        match (self, other) {
            (Cell::Text(a), Cell::Text(b)) => tracedrop_model::compare_names(a, b),
            _ => other.number().partial_cmp(&self.number()).unwrap_or(Ordering::Equal),
        }
    }

    fn csv_field(&self) -> String {
        match self {
            // A spreadsheet would run such text as a formula.
            Cell::Text(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => format!("'{text}"),
            Cell::Text(text) => text.clone(),
            Cell::Count(number) | Cell::Bytes(number) => number.to_string(),
            other => other.number().map_or(String::new(), |number| number.to_string()),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&match self {
            Cell::Empty => "–".into(),
            Cell::Text(text) => text.clone(),
            Cell::Count(count) => units::count(*count),
            Cell::Bytes(bytes) => units::bytes(*bytes as f64),
            Cell::Seconds(seconds) => units::seconds(*seconds),
            Cell::Moment(seconds) => units::moment(*seconds, 1e-9),
            Cell::Share(fraction) => units::share(*fraction),
            Cell::Quantity(number) => units::quantity(*number),
            Cell::Change(seconds) => {
                format!("{}{}", if *seconds < 0.0 { "−" } else { "+" }, units::seconds(seconds.abs()))
            }
            Cell::Factor(factor) => format!("{factor:.2}×"),
            Cell::Bandwidth(bytes_per_s) => units::bandwidth(*bytes_per_s),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Column {
    /// The name in CSV and JSON.
    pub key: &'static str,
    pub title: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// `columns` are pairs of key and title.
    pub fn new<const N: usize>(
        columns: [(&'static str, &'static str); N],
        rows: impl IntoIterator<Item = [Cell; N]>,
    ) -> Table {
        Table {
            columns: columns.map(|(key, title)| Column { key, title }).into(),
            rows: rows.into_iter().map(Vec::from).collect(),
        }
    }

    pub fn is_text_column(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row[column].is_text())
    }

    pub fn write_csv(&self, out: impl io::Write) -> io::Result<()> {
        let mut csv = CsvWriter::new(&self.columns, out)?;
        self.rows.iter().try_for_each(|row| csv.write(row))?;
        csv.finish()
    }
}

/// A list of objects, one for each row.
impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Row<'a>(&'a [Column], &'a [Cell]);
        impl Serialize for Row<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().map(|column| column.key).zip(self.1))
            }
        }
        serializer.collect_seq(self.rows.iter().map(|row| Row(&self.columns, row)))
    }
}

/// Writes rows that are too many to hold.
pub struct CsvWriter<W: io::Write>(csv::Writer<W>);

impl<W: io::Write> CsvWriter<W> {
    pub fn new(columns: &[Column], out: W) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(columns.iter().map(|column| column.key))?;
        Ok(CsvWriter(writer))
    }

    pub fn write(&mut self, row: &[Cell]) -> io::Result<()> {
        self.0.write_record(row.iter().map(Cell::csv_field)).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(cause) => cause,
            other => io::Error::other(format!("{other:?}")),
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn csv_has_exact_numbers_and_no_formulas() {
        let rows = [[Cell::text("=cmd(\"x\")"), Cell::Seconds(0.001234567)], [Cell::text("a,b"), Cell::Empty]];
        let mut csv = Vec::new();
        Table::new([("name", "Name"), ("time_s", "Time")], rows).write_csv(&mut csv).unwrap();
        assert_eq!(String::from_utf8(csv).unwrap(), "name,time_s\n\"'=cmd(\"\"x\"\")\",0.001234567\n\"a,b\",\n");
    }
}
