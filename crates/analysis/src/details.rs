//! All that is known of one call or one message.

use serde::{Deserialize, Serialize};
use tracedrop_model::{
    Attribute, AttributeValue, Collective, Definitions, Interval, IoOperation, LaneId, MessageEnd, Time,
};
use tracedrop_store::{Call, Pairs, Row, Rows, SeriesKind};

use crate::Selection;
use crate::find::{CallId, FoundCall};
use crate::marks::Message;

/// How many callers are listed, and how many events of each kind are looked at: `main` holds all of its lane's.
const MOST_LISTED: usize = 24;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallDetails {
    pub call: FoundCall,
    /// The nearest callers, outermost first.
    pub callers: Vec<FoundCall>,
    pub group: String,
    pub source: Option<String>,
    pub attributes: Vec<(String, String)>,
    /// These happen in the call itself, not in its callees.
    pub messages: Vec<MessageDetails>,
    pub collectives: Vec<CollectiveDetails>,
    pub io: Vec<IoDetails>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessageDetails {
    pub message: Message,
    pub send: MessageSide,
    pub receive: MessageSide,
    pub communicator: Option<String>,
    pub attributes: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessageSide {
    pub lane_name: String,
    pub time_s: f64,
    pub call: Option<FoundCall>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CollectiveDetails {
    pub name: String,
    pub communicator: Option<String>,
    pub root: Option<String>,
    pub sent_bytes: u64,
    pub received_bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IoDetails {
    pub kind: String,
    pub file: String,
    pub bytes: u64,
    pub has_failed: bool,
}

/// A point of a timeline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub lane: LaneId,
    pub track: usize,
    /// Without one, the innermost call.
    pub depth: Option<u32>,
    pub time_s: f64,
}

pub fn call_at(selection: &Selection, point: Point) -> Option<FoundCall> {
    let track = selection.store.lane(point.lane).tracks.get(point.track)?;
    let calls = track.calls_at(&selection.store.pages, selection.clock.tick_holding(point.time_s));
    let call = point.depth.map_or(calls.last(), |depth| calls.get(depth as usize))?;
    Some(FoundCall::new(selection, point.lane, point.track, *call))
}

/// `pairs` is absent until messages are matched.
pub fn call_details(selection: &Selection, id: CallId, pairs: Option<&Pairs>) -> Option<CallDetails> {
    let (store, definitions, lane) = (selection.store, &selection.store.definitions, id.lane);
    let mut calls = store.lane(lane).tracks.get(id.track)?.calls_down_to(&store.pages, id.start, id.depth)?;
    let call = calls.pop()?;
    let found = |call: &Call| FoundCall::new(selection, lane, id.track, *call);
    let window = Interval::new(call.span.start, call.span.end.after(1));
    let is_own = |span: Interval, kind| owner(selection, lane, span, kind).is_some_and(|owner| owner.id == id);

    let mut messages = Vec::new();
    for (kind, pairs) in pairs.into_iter().flat_map(|pairs| [(SeriesKind::Sends, pairs), (SeriesKind::Receives, pairs)])
    {
        let mut rows = Rows::default();
        let ends = store.lane(lane).blocks_in(kind, window).flat_map(|block| {
            let ends = rows.read::<MessageEnd>(&store.pages, block.page).zip(pairs.partners(block));
            ends.filter(|(end, _)| window.contains(end.time)).collect::<Vec<_>>()
        });
        let own = ends.take(MOST_LISTED).filter(|(end, _)| is_own(Interval::at(end.time), kind));
        let matched = own.filter_map(|(end, partner)| Some(Message::new(kind, lane, &end, partner?)));
        messages.extend(matched.map(|message| message_details(selection, message)));
    }
    let collectives =
        first_events(selection, lane, SeriesKind::Collectives, window, |part: &Collective| part.span.start);
    let collectives = collectives.into_iter().filter(|part| is_own(part.span, SeriesKind::Collectives));
    let io = first_events(selection, lane, SeriesKind::Io, window, |operation: &IoOperation| operation.span.start);
    let io = io.into_iter().filter(|operation| is_own(operation.span, SeriesKind::Io));
    let region = &definitions.regions[call.region];
    Some(CallDetails {
        call: found(&call),
        callers: calls[calls.len().saturating_sub(MOST_LISTED)..].iter().map(found).collect(),
        group: region.group.clone(),
        source: region.source.clone(),
        attributes: attributes(selection, lane, id.start, Some(id.depth)),
        messages,
        collectives: collectives.map(|part| CollectiveDetails::new(definitions, &part)).collect(),
        io: io.map(|operation| IoDetails::new(definitions, &operation)).collect(),
    })
}

pub fn message_details(selection: &Selection, message: Message) -> MessageDetails {
    let side = |lane, time, kind| MessageSide {
        lane_name: selection.lane_name(lane).to_owned(),
        time_s: selection.clock.seconds_at(time),
        call: owner(selection, lane, Interval::at(time), kind),
    };
    let Message { sender, sent, receiver, received, .. } = message;
    MessageDetails {
        message,
        send: side(sender, sent, SeriesKind::Sends),
        receive: side(receiver, received, SeriesKind::Receives),
        communicator: communicator_name(&selection.store.definitions, message.communicator),
        attributes: [attributes(selection, sender, sent, None), attributes(selection, receiver, received, None)]
            .concat(),
    }
}

impl CollectiveDetails {
    pub fn new(definitions: &Definitions, part: &Collective) -> CollectiveDetails {
        CollectiveDetails {
            name: definitions.texts[part.name].clone(),
            communicator: communicator_name(definitions, part.communicator),
            root: part.root.map(|root| definitions.lanes[root].name.clone()),
            sent_bytes: part.sent_bytes,
            received_bytes: part.received_bytes,
        }
    }
}

impl IoDetails {
    pub fn new(definitions: &Definitions, operation: &IoOperation) -> IoDetails {
        let (kind, file) = (operation.kind.label().to_owned(), definitions.files[operation.file].name.clone());
        IoDetails { kind, file, bytes: operation.bytes, has_failed: operation.has_failed }
    }
}

fn communicator_name(definitions: &Definitions, id: u32) -> Option<String> {
    definitions.communicators.get(&id).map(|communicator| communicator.name.clone()).filter(|name| !name.is_empty())
}

/// The innermost call around an event. Tracers stamp a send with its call's first tick and a receive with its last,
/// so both sides of the event's tick are tried.
fn owner(selection: &Selection, lane: LaneId, span: Interval, kind: SeriesKind) -> Option<FoundCall> {
    let (position, track) = selection.tracks_of(lane).next()?;
    let innermost = |time: Time| {
        let calls = track.calls_at(&selection.store.pages, time);
        calls.into_iter().rfind(|call| call.span.end >= span.end)
    };
    let (before, after) = (innermost(Time(span.start.0.saturating_sub(1))), innermost(span.start));
    let sides = if kind == SeriesKind::Receives { [after, before] } else { [before, after] };
    let call = sides.into_iter().flatten().max_by_key(|call| call.depth)?;
    Some(FoundCall::new(selection, lane, position, call))
}

fn first_events<R: Row>(
    selection: &Selection,
    lane: LaneId,
    kind: SeriesKind,
    window: Interval,
    start: impl Fn(&R) -> Time,
) -> Vec<R> {
    let mut rows = Rows::default();
    let events = selection.store.lane(lane).blocks_in(kind, window).flat_map(|block| {
        let events = rows.read::<R>(&selection.store.pages, block.page);
        events.filter(|event| window.contains(start(event))).collect::<Vec<_>>()
    });
    events.take(MOST_LISTED).collect()
}

fn attributes(selection: &Selection, lane: LaneId, time: Time, call_depth: Option<u32>) -> Vec<(String, String)> {
    let (store, mut rows, mut found) = (selection.store, Rows::default(), Vec::new());
    for block in store.lane(lane).blocks_in(SeriesKind::Attributes, Interval::new(time, time.after(1))) {
        let own = rows
            .read::<Attribute>(&store.pages, block.page)
            .filter(|own| (own.time, own.call_depth) == (time, call_depth));
        found.extend(own.map(|attribute| {
            let value = match attribute.value {
                AttributeValue::Unsigned(number) => number.to_string(),
                AttributeValue::Signed(number) => number.to_string(),
                AttributeValue::Float(number) => number.to_string(),
                AttributeValue::Text(text) => store.definitions.texts[text].clone(),
            };
            (store.definitions.texts[attribute.key].clone(), value)
        }));
    }
    found
}
