//! FxT's events as they stand in a file.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use tracedrop_model::LaneId;

use super::container::{Event, Events};
use super::{Context, layouts};
use crate::plan::Reading;
use crate::starpu::codes;
use crate::{Bookmark, Fields, Header, Record, Result, Value};

const SHOWN_IN_HEX: [&str; 6] = ["handle", "parent_handle", "pointer", "request", "footprint", "colour"];

pub async fn read_records(context: &Context, reading: Reading<'_>) -> Result<ControlFlow<()>> {
    let Reading { definitions, job, from, storage, visitor, pace } = reading;
    let (part, file) = (&context.parts[job.part], &job.files[0]);
    let mut events = Events::open(file, part.block, from.offset.max(part.block.start), storage)?;
    let mut workers = FxHashMap::<u64, Option<LaneId>>::default();
    let mut worker_lane = |worker: u64| {
        let find = || definitions.lanes.find(&format!("{} worker {worker}", definitions.lanes[part.main_lane?].key));
        *workers.entry(worker).or_insert_with(find)
    };
    while events.refill()? {
        while let Some((event, offset)) = events.next_in_slice() {
            let kind = match layouts::is_user_defined_start(event) {
                true => codes::USER_DEFINED_START.into(),
                false => layouts::name(event.code, part.generation),
            };
            let parameters = layouts::parameters(event, part.generation);
            let worker = parameters.split(' ').position(|name| name == "worker").and_then(|index| event.word(index));
            let lane = worker.and_then(&mut worker_lane).or(part.main_lane);
            let header = Header { kind: &kind, lane, time: Some(part.correction.apply(event.time)) };
            if visitor.wants(&header) {
                let record = Record { header, file: file.name(), fields: fields(event, parameters) };
                if visitor.take(record, Bookmark { offset, ..from }).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        pace.pause().await;
    }
    Ok(ControlFlow::Continue(()))
}

/// Words that have no name are listed last.
fn fields(event: Event, parameters: &'static str) -> Fields {
    let (mut fields, mut words) = (Fields::default(), 0..event.words());
    let number = |index| Value::Signed(event.signed(index).unwrap_or_default());
    for (name, index) in parameters.split_whitespace().zip(words.by_ref()) {
        if let Some(name) = name.strip_prefix('$') {
            fields.push(name, Value::Text(String::from_utf8_lossy(event.string(index).unwrap_or_default()).into()));
            return fields;
        }
        let in_hex = event.word(index).filter(|_| SHOWN_IN_HEX.contains(&name));
        fields.push(name, in_hex.map_or_else(|| number(index), |word| Value::Text(format!("{word:#x}"))));
    }
    if !words.is_empty() {
        fields.push("words", Value::List(words.map(number).collect()));
    }
    fields
}
