//! The events as they stand in the file, under their phases.

use std::ops::ControlFlow;

use super::json::{Cursor, PADDING, Token, unescaped};
use super::stream::{Found, Stream};
use super::threads::lane_key;
use crate::plan::Reading;
use crate::{Bookmark, Fields, Header, Record, Result, Value};

/// Deeper objects are shown as their text.
const MOST_DEPTH: usize = 16;

pub async fn read_records(
    Reading { definitions, job, from, storage, visitor, pace }: Reading<'_>,
) -> Result<ControlFlow<()>> {
    let (mut stream, file) = (Stream::open(&job.files[0], from.offset, storage)?, job.files[0].name());
    let mut visit = |found: Found| {
        let Found::Event(event, text, end) = found else { return ControlFlow::Continue(()) };
        let (kind, time) = (unescaped(event.phase), event.time.filter(|_| event.phase != b"M"));
        let header = Header { kind: &kind, lane: definitions.lanes.find(&lane_key(job.part, event)), time };
        if !visitor.wants(&header) {
            return ControlFlow::Continue(());
        }
        let padded = [text, &[0; PADDING]].concat();
        let fields = Cursor { rest: &padded }.value().map(|object| fields(object, 0)).unwrap_or_default();
        visitor.take(Record { header, file, fields }, Bookmark { offset: end, ..from })
    };
    while let Some(flow) = stream.read_slice(&mut visit)? {
        if flow.is_break() {
            return Ok(flow);
        }
        pace.pause().await;
    }
    Ok(ControlFlow::Continue(()))
}

fn fields(object: Token, depth: usize) -> Fields {
    let value = |token: Token| match (token, token.bytes()) {
        (Token::Nested { .. }, [b'{', ..]) if depth < MOST_DEPTH => Value::Group(fields(token, depth + 1)),
        (Token::Bare(_), b"null") => Value::Undefined,
        (Token::Bare(_), _) if let Some(number) = token.number() => Value::Unsigned(number),
        (Token::Bare(_), _) if let Some(number) = token.number() => Value::Signed(number),
        (Token::Bare(_), _) if let Some(number) = token.number() => Value::Float(number),
        _ => Value::Text(token.text().into()),
    };
    Fields(object.members().map(|(key, token)| (unescaped(key).into_owned().into(), value(token))).collect())
}
