//! The lines of a Dimemas trace as they stand in the file.

use std::ops::ControlFlow;

use super::syntax::{Data, Line, parse};
use super::timeline::lane_key;
use super::{Context, definitions};
use crate::plan::Reading;
use crate::text::read_line_records;
use crate::{Fields, Header, Record, Result, Value};

pub async fn read_records(context: &Context, reading: Reading<'_>) -> Result<ControlFlow<()>> {
    let (lanes, file) = (&reading.definitions.lanes, reading.job.files[0].name());
    read_line_records(reading, |line, next, visitor| {
        let mut offer = |header: Header, fields: &dyn Fn() -> Fields| match visitor.wants(&header) {
            true => visitor.take(Record { header, file, fields: fields() }, next),
            false => ControlFlow::Continue(()),
        };
        match parse(line, context.dialect) {
            Line::Data(data) => {
                let lane = lanes.find(&lane_key(data.task, data.thread));
                offer(Header { kind: data.layout().name, lane, time: None }, &|| fields(&data, context))
            }
            Line::Definition(name, text) => {
                let fields = || Fields(vec![("fields".into(), Value::List(definitions::values(text)))]);
                offer(Header { kind: &String::from_utf8_lossy(name), lane: None, time: None }, &fields)
            }
            Line::Other | Line::Malformed => ControlFlow::Continue(()),
        }
    })
    .await
}

fn fields(data: &Data, Context { names, .. }: &Context) -> Fields {
    let (layout, mut fields) = (data.layout(), Fields::default());
    fields.push("task", Value::Unsigned(data.task.into()));
    fields.push("thread", Value::Unsigned(data.thread.into()));
    fields.0.extend(data.is_burst().then_some(("seconds".into(), Value::Float(data.seconds))));
    let present = layout
        .fields
        .iter()
        .zip(data.fields)
        .enumerate()
        .filter(|(at, _)| data.has_optional || Some(*at) != layout.optional);
    present.for_each(|(_, (&name, value))| fields.push(name, Value::Signed(value)));
    if let Some((code, _)) = data.event() {
        fields.interpret("type", |code| Value::named(code, names.type_name(code)));
        fields.interpret("value", |value| Value::named(value, names.value(code, value)));
    }
    fields
}
