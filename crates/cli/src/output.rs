use std::io::{self, Write};

use comfy_table::{CellAlignment, presets};
use serde::Serialize;
use tracedrop_render::table::Table;

use crate::arguments::Report;

const WIDEST_CELL: usize = 72;

/// Names come from the trace, and must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)
}

pub fn print_table(table: &Table, report: &Report) -> io::Result<()> {
    match report {
        Report { json: true, .. } => print_json(table),
        Report { csv: true, .. } => table.write_csv(io::stdout().lock()),
        _ => writeln!(io::stdout(), "{}", aligned(table)),
    }
}

pub fn aligned(table: &Table) -> String {
    let shown = |text: String| match printable(&text) {
        text if text.chars().count() > WIDEST_CELL => text.chars().take(WIDEST_CELL - 1).chain(['…']).collect(),
        text => text,
    };
    let mut text = comfy_table::Table::new();
    text.load_style(presets::NOTHING).set_header(table.columns.iter().map(|column| column.title));
    text.add_rows(table.rows.iter().map(|row| row.iter().map(|cell| shown(cell.to_string()))));
    for (index, column) in text.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if table.is_text_column(index) { CellAlignment::Left } else { CellAlignment::Right });
    }
    text.trim_fmt()
}
