//! OTF2's records as they stand in the files, with the ids of events made global and their times corrected.

use std::ops::ControlFlow;

use tracedrop_model::{Definitions, LaneId, Time};

use super::Context;
use super::chunks::{Chunk, Chunks, Item, Stop};
use super::cursor::Cursor;
use super::decode::Decoder;
use super::layouts::{Layout, MAPPING_TABLE, Table, UNKNOWN, definition_layout, event_layout, local_layout};
use super::local::{Local, mapping_entries};
use super::ranks::Ranks;
use crate::plan::Reading;
use crate::{Bookmark, Fields, Header, Record, Result, Value};

#[derive(Clone, Copy, PartialEq)]
enum Content {
    GlobalDefinitions,
    LocalDefinitions,
    Events,
}

/// A record whose fields are not decoded yet.
struct Raw<'a> {
    id: u8,
    layout: Option<&'static Layout>,
    body: Cursor<'a>,
    attributes: Option<Cursor<'a>>,
}

pub async fn read_records(context: &Context, reading: Reading<'_>) -> Result<ControlFlow<()>> {
    let Reading { definitions, job, from, storage, visitor, pace } = reading;
    let lane = context.parts[job.part];
    let (local, _) = Local::read(context, job, storage)?;
    let unmapped = Local::default();
    let namer = |table, id| context.names.name(definitions, table, id);
    for (index, file) in job.files.iter().enumerate().skip(from.file) {
        let (content, chunk_bytes, decoder) = match lane {
            None => {
                (Content::GlobalDefinitions, context.definition_chunk_bytes, Decoder { local: &local, namer: &namer })
            }
            Some(_) if index + 1 == job.files.len() => {
                (Content::Events, context.event_chunk_bytes, Decoder { local: &local, namer: &namer })
            }
            // Their ids are the location's own, so global names would mislead.
            Some(_) => {
                let decoder = Decoder { local: &unmapped, namer: &|_, _| None };
                (Content::LocalDefinitions, context.definition_chunk_bytes, decoder)
            }
        };
        let start = if index == from.file { from.offset } else { 0 };
        let mut chunks = Chunks::open(file, chunk_bytes, start, storage)?;
        let (mut time, mut flow) = (Time(0), ControlFlow::Continue(()));
        while chunks.read_next(|chunk| {
            while flow.is_continue() {
                let raw = match next_raw(chunk, content, &local, &mut time) {
                    Ok(raw) => raw,
                    Err(stop) => return stop,
                };
                let kind = raw.layout.map_or(UNKNOWN, |layout| layout.name);
                let header = Header { kind, lane, time: (content == Content::Events).then_some(time) };
                if chunk.offset() > start && visitor.wants(&header) {
                    let mut record = Record { header, file: file.name(), fields: fields(raw, content, &decoder) };
                    if let (Content::Events, Some(lane)) = (content, lane) {
                        name_peer(&mut record.fields, lane, &context.ranks, definitions);
                    }
                    flow =
                        visitor.take(record, Bookmark { file: index, offset: chunk.offset(), ..Bookmark::default() });
                }
            }
            Stop::EndOfFile
        })? {
            pace.pause().await;
        }
        if flow.is_break() {
            return Ok(flow);
        }
    }
    Ok(ControlFlow::Continue(()))
}

/// Puts the name of its lane beside the rank that an event of `lane` mentions.
fn name_peer(fields: &mut Fields, lane: LaneId, ranks: &Ranks, definitions: &Definitions) {
    let communicator = ranks.windows.get(&fields.id("win")).copied().unwrap_or(fields.id("comm"));
    for field in ["receiver", "sender", "root", "remote"] {
        fields.interpret(field, |rank| {
            let peer = ranks.peers(communicator, definitions.process_of(lane), definitions).lane(rank as u32);
            Value::named(rank, peer.map(|peer| definitions.lanes[peer].name.as_str()))
        });
    }
}

fn next_raw<'a>(
    chunk: &mut Chunk<'a>,
    content: Content,
    local: &Local,
    time: &mut Time,
) -> std::result::Result<Raw<'a>, Stop> {
    let mut attributes = None;
    if content != Content::Events {
        let (id, body) = chunk.next_definition()?;
        let layout = local_layout(id).filter(|_| content == Content::LocalDefinitions).or(definition_layout(id));
        return Ok(Raw { id, layout, body, attributes });
    }
    loop {
        match chunk.next_event_item()? {
            Item::Time(ticks) => *time = local.clock.corrected(ticks),
            Item::Attributes(list) => attributes = Some(list),
            Item::Record(id, body) => return Ok(Raw { id, layout: event_layout(id), body, attributes }),
        }
    }
}

fn fields(Raw { id, layout, mut body, attributes }: Raw, content: Content, decoder: &Decoder) -> Fields {
    let bytes = body.bytes;
    let mut fields = layout.and_then(|layout| decoder.fields(layout.fields, &mut body)).unwrap_or_else(|| {
        let hex = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        Fields(vec![("id".into(), Value::Unsigned(id.into())), ("undecoded".into(), Value::Text(hex))])
    });
    if (content, id) == (Content::LocalDefinitions, MAPPING_TABLE) {
        let entries = mapping_entries(fields.number("size").unwrap_or(0), fields.id("mode") as u8, &mut body);
        let pair = |(local, global)| Value::List(vec![Value::Unsigned(local), Value::Unsigned(global)]);
        fields.push("local_to_global", Value::List(entries.into_iter().flatten().map(pair).collect()));
    }
    if let Some(list) = attributes {
        let mut named = Fields::default();
        decoder.attributes(list, |attribute, value| {
            let name = (decoder.namer)(Table::Attribute, attribute.into());
            named.push(name.unwrap_or_else(|| format!("attribute {attribute}")), value);
        });
        fields.push("attributes", Value::Group(named));
    }
    fields
}
