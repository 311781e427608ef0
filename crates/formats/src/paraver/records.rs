//! The lines of a `.prv` as they stand in the file, with the names that the `.pcf` gives.

use std::ops::ControlFlow;

use super::meanings::state_name;
use super::syntax::{KIND_NAMES, Line, take_line};
use super::{Context, lanes};
use crate::plan::Reading;
use crate::text::read_line_records;
use crate::{Fields, Header, Record, Result, Value};

const FIELD_NAMES: [&str; KIND_NAMES.len()] = [
    "cpu application task thread begin end state",
    "cpu application task thread time",
    "cpu application task thread logical_send physical_send to_cpu to_application to_task to_thread \
     logical_receive physical_receive bytes tag",
];

pub async fn read_records(context: &Context, reading: Reading<'_>) -> Result<ControlFlow<()>> {
    let (definitions, file, names, mut numbers) =
        (reading.definitions, reading.job.files[0].name(), &context.names, Vec::new());
    read_line_records(reading, |mut text, next, visitor| {
        let line = take_line(&mut text, &mut numbers);
        let (
            Some(kind),
            Line::State { thread, begin: time, .. }
            | Line::Event { thread, time, .. }
            | Line::Communication { sender: thread, sent: [time, _], .. },
        ) = (line.kind(), &line)
        else {
            return ControlFlow::Continue(());
        };
        let header =
            Header { kind: KIND_NAMES[kind], lane: definitions.lanes.find(&lanes::key(*thread)), time: Some(*time) };
        if !visitor.wants(&header) {
            return ControlFlow::Continue(());
        }
        let pair = |&[code, value]: &[u64; 2]| {
            let (kind, value) =
                (Value::named(code, names.type_name(code)), Value::named(value, names.value(code, value)));
            Value::Group(Fields(vec![("type".into(), kind), ("value".into(), value)]))
        };
        let events = if let Line::Event { pairs, .. } = line { Some(pairs.iter().map(pair).collect()) } else { None };
        let named = FIELD_NAMES[kind].split(' ').zip(&numbers[1..]);
        let mut fields = Fields(named.map(|(name, &number)| (name.into(), Value::Unsigned(number))).collect());
        fields.interpret("state", |state| Value::Named(state, state_name(state, names)));
        fields.0.extend(events.map(|events| ("events".into(), Value::List(events))));
        visitor.take(Record { header, file, fields }, next)
    })
    .await
}
