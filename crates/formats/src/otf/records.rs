//! OTF's records as they stand in the files.

use std::ops::ControlFlow;

use tracedrop_model::{Definitions, Time};
use tracedrop_source::Lines;

use super::Context;
use super::definitions::{Names, counter_value};
use super::layouts::Kind;
use super::syntax::{Line, add_key_value, parse, take_line};
use crate::plan::Reading;
use crate::{Fields, Header, Record, Result, Value};

pub async fn read_records(context: &Context, reading: Reading<'_>) -> Result<ControlFlow<()>> {
    let Reading { definitions, job, from, storage, visitor, pace } = reading;
    let (part, names, file) = (context.parts[job.part], &context.names, &job.files[0]);
    let namer = Namer { definitions, names, stream: part.stream };
    let mut lines = Lines::new(file.open_at(storage, from.offset)?);
    let (mut at, mut key_values, mut is_last) = (from, Vec::new(), false);
    while !is_last {
        let (offset, slice) = match lines.next_slice()? {
            Some((offset, slice)) => (from.offset + offset, slice),
            None => {
                is_last = true;
                (u64::MAX / 2, lines.unterminated_line())
            }
        };
        let mut text = slice;
        while !text.is_empty() {
            let line = take_line(&mut text);
            at.offset = offset + (slice.len() - text.len()) as u64;
            let line = if is_last { Line::Unknown(line) } else { parse(line, part.kind) };
            let kind = match line {
                Line::Record(layout, _) => layout.kind,
                Line::Unknown(_) => Kind::UnknownRecord,
                other => {
                    match other {
                        Line::Time(time) => at.time = time,
                        Line::Process(process) => at.process = Some(process),
                        Line::KeyValue(key, value) => add_key_value(&mut key_values, key, value),
                        Line::Malformed => key_values.clear(),
                        _ => {}
                    }
                    continue;
                }
            };
            let context = match &line {
                Line::Record(_, parsed) if kind == Kind::Marker => {
                    Some((Time::from_unsigned(parsed.numbers[1]), parsed.numbers[2] as u32))
                }
                _ => part.kind.has_context_lines().then(|| (at.time, at.process.unwrap_or(part.first_process))),
            };
            let lane = context.and_then(|(_, process)| names.lane(process));
            let header = Header { kind: kind.name(), lane, time: context.map(|(time, _)| time) };
            if visitor.wants(&header) {
                let process = context.filter(|_| kind != Kind::Marker).map(|(_, process)| process);
                let fields = namer.fields(process, &line, &mut key_values);
                if visitor.take(Record { header, file: file.name(), fields }, at).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            key_values.clear();
        }
        pace.pause().await;
    }
    Ok(ControlFlow::Continue(()))
}

/// Puts names beside the ids in a record.
struct Namer<'a> {
    definitions: &'a Definitions,
    names: &'a Names,
    stream: u32,
}

impl Namer<'_> {
    fn fields(&self, process: Option<u32>, line: &Line, key_values: &mut Vec<(u32, Value)>) -> Fields {
        let mut fields = Fields::default();
        fields.0.extend(process.map(|process| ("process".into(), Value::Unsigned(process.into()))));
        match line {
            Line::Record(layout, parsed) => {
                fields.0.extend(parsed.fields(layout).0.into_iter().map(|(name, value)| {
                    let meaning = value.number().and_then(|id| Some((id, self.name(layout.kind, &name, id as u32)?)));
                    (name, meaning.map_or(value, |(id, meaning)| Value::Named(id, meaning.to_owned())))
                }));
                if let Some(&(_, properties)) = self.names.counters.get(self.stream, fields.id("counter")) {
                    fields.interpret("value", |bits| counter_value(properties, bits));
                }
            }
            Line::Unknown(text) => fields.push("text", Value::Text(String::from_utf8_lossy(text).into_owned())),
            _ => {}
        }
        if !key_values.is_empty() {
            let named = key_values.drain(..).map(|(key, value)| {
                let name = self.names.keys.get(self.stream, key).map(|&name| self.definitions.texts[name].clone());
                (name.unwrap_or_else(|| format!("key {key}")).into(), value)
            });
            fields.push("key_values", Value::Group(Fields(named.collect())));
        }
        fields
    }

    fn name(&self, kind: Kind, field: &str, id: u32) -> Option<&str> {
        let Namer { definitions, names, stream } = *self;
        let is_file_operation = matches!(kind, Kind::FileOperation | Kind::EndFileOperation);
        Some(match field {
            "function" if id != 0 || kind != Kind::Leave => {
                &definitions.regions[*names.functions.get(stream, id)?].name
            }
            "counter" => &definitions.counters[names.counters.get(stream, id)?.0].name,
            "file" if kind != Kind::DefScl => &definitions.files[*names.files.get(stream, id)?].name,
            "op" if !is_file_operation => &definitions.texts[names.collectives.get(stream, id)?.0],
            "marker" => &definitions.texts[*names.markers.get(stream, id)?],
            "scl" => &definitions.texts[*names.sources.get(stream, id)?],
            "comm" => &definitions.communicators.get(&id)?.name,
            "receiver" | "sender" | "root" | "target" | "peer" => &definitions.lanes[names.lane(id)?].name,
            _ => return None,
        })
    }
}
