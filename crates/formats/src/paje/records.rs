//! Paje's lines as they stand in the file.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use tracedrop_model::{Definitions, LaneId};
use tracedrop_source::{Entry, Lines, Storage};

use super::layouts::{Field, Kind, Layouts, Line, Parsed};
use super::words::{Word, Words};
use super::{Context, numbers};
use crate::plan::Reading;
use crate::{Fields, Header, Record, Result, Value};

pub async fn read_records(context: &Context, reading: Reading<'_>) -> Result<ControlFlow<()>> {
    let Reading { definitions, job, from, storage, visitor, pace } = reading;
    let file = &job.files[0];
    let (mut layouts, lanes) = (layouts_before(from.declarations_end, file, storage)?, lanes_by_word(definitions));
    let (mut lines, mut at) = (Lines::new(file.open_at(storage, from.offset)?), from);
    while let Some((offset, slice)) = lines.next_completed_slice()? {
        let mut words = Words::new(slice);
        while words.next_line() {
            at.offset = from.offset + offset + words.offset as u64;
            let line = match layouts.parse(&words) {
                Parsed::Line(line) => line,
                Parsed::Declaration => {
                    at.declarations_end = at.offset;
                    continue;
                }
                Parsed::Nothing | Parsed::Malformed => continue,
            };
            let container = match line.layout.kind {
                Kind::CreateContainer => line.identifier(),
                Kind::DestroyContainer => line.get(Field::Name),
                _ => line.get(Field::End).or(line.get(Field::Container)),
            };
            let header = Header {
                kind: &line.layout.name,
                lane: container.and_then(|container| lanes.get(container.bytes()).copied()),
                time: line.get(Field::Time).and_then(|time| numbers::ticks(time.bytes(), context.decimals)),
            };
            if visitor.wants(&header)
                && visitor.take(Record { header, file: file.name(), fields: fields(line) }, at).is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
        pace.pause().await;
    }
    Ok(ControlFlow::Continue(()))
}

fn layouts_before(end: u64, file: &Entry, storage: &dyn Storage) -> Result<Layouts> {
    let (mut layouts, mut lines) = (Layouts::default(), Lines::new(file.open(storage)?));
    while let Some((offset, slice)) = lines.next_completed_slice()?.filter(|&(offset, _)| offset < end) {
        let mut words = Words::new(slice);
        while offset + (words.offset as u64) < end && words.next_line() {
            layouts.parse(&words);
        }
    }
    Ok(layouts)
}

/// An identifier wins over a name.
fn lanes_by_word(definitions: &Definitions) -> FxHashMap<&[u8], LaneId> {
    let names = definitions.lanes.iter().map(|(id, lane)| (lane.name.as_bytes(), id));
    names.chain(definitions.lanes.iter().map(|(id, lane)| (lane.key.as_bytes(), id))).collect()
}

fn fields(line: Line<'_>) -> Fields {
    let named = line.layout.field_names.iter().zip((0..).map(|field| line.value(field)));
    let field = |(name, word): (&String, Word)| {
        (name.clone().into(), numbers::number(word.bytes()).unwrap_or_else(|| Value::Text(word.text().into())))
    };
    Fields(named.map(field).collect())
}
