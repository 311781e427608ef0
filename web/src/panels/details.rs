//! All that is known of the picked call or message.

use tracedrop_analysis::details::{CallDetails, CollectiveDetails, IoDetails, MessageDetails, MessageSide};
use tracedrop_analysis::find::{CallId, FoundCall};
use tracedrop_analysis::marks::Message;
use tracedrop_analysis::names::Regions;
use tracedrop_engine::queries::{DescribeCall, DescribeMessage};
use tracedrop_render::axis::Range;
use tracedrop_render::{Highlight, units};
use yew::prelude::*;

use super::tasks::Neighbours;
use crate::engine::use_query;
use crate::view::{Action, Picked};
use crate::widgets::{swatch, use_act, use_session, use_theme};

fn fact(label: impl ToString, value: impl Into<Html>) -> Html {
    html! { <><dt>{label.to_string()}</dt><dd>{value.into()}</dd></> }
}

fn moment(time_s: f64) -> String {
    units::moment(time_s, 1e-9)
}

fn link(text: String, act: &Callback<Action>, action: Action) -> Html {
    html! { <button class="link" onclick={act.reform(move |_| action.clone())}>{text}</button> }
}

/// Leads to the call at one end of a message.
fn end_link(side: &MessageSide, act: &Callback<Action>) -> Html {
    match &side.call {
        Some(call) => link(format!("{} on {}", call.region.name, side.lane_name), act, Action::GoTo(call.clone())),
        None => side.lane_name.clone().into(),
    }
}

#[derive(PartialEq, Properties)]
pub struct CallProps {
    pub call: CallId,
}

#[component]
pub fn CallCard(CallProps { call }: &CallProps) -> Html {
    let (act, theme, has_tasks) = (use_act(), use_theme(), use_session().info.catalog.has_tasks);
    use_query(Some(DescribeCall(*call))).view(|details| {
        let Some(details) = &**details else { return Html::default() };
        let region = &details.call.region;
        let all = Action::Highlight(Highlight::Regions(Regions::One(region.id)));
        html! {
            <>
                <h2>{swatch(theme.category(region.category))}{&region.name}</h2>
                <div class="buttons">
                    <button onclick={act.reform(|_| Action::Focus)}>{"Zoom to it"}</button>
                    <button onclick={act.reform(move |_| all.clone())}>{"Highlight all its calls"}</button>
                </div>
                if has_tasks {
                    <Neighbours call={details.call.id} />
                }
                <dl class="facts-list">{for call_facts(details, &act)}</dl>
            </>
        }
    })
}

fn call_facts(details: &CallDetails, act: &Callback<Action>) -> Vec<Html> {
    let CallDetails { call, callers, group, source, attributes, messages, collectives, io } = details;
    let caller = |own: &FoundCall| html! { <>{link(own.region.name.clone(), act, Action::Pick(Some(Picked::Call(own.clone()))))}{" › "}</> };
    let cut = (callers.len() < call.id.depth as usize).then_some("… › ");
    let mut facts = vec![
        fact("Lane", call.lane_name.clone()),
        fact("Duration", units::seconds(call.duration_s)),
        fact("Time", format!("{} to {}", moment(call.start_s), moment(call.start_s + call.duration_s))),
        fact("Category", call.region.category.label()),
        fact("Call path", html! { <>{cut}{for callers.iter().map(caller)}{&call.region.name}</> }),
    ];
    facts.extend((!group.is_empty()).then(|| fact("Group", group.clone())));
    facts.extend(source.clone().map(|source| fact("Source", source)));
    facts.extend(messages.iter().map(|own| {
        let is_sent = own.send.call.as_ref().is_some_and(|sender| sender.id == call.id);
        let (label, word, other) =
            if is_sent { ("Sends", "to", &own.receive) } else { ("Receives", "from", &own.send) };
        let size = link(units::bytes(own.message.bytes as f64), act, Action::Pick(Some(Picked::Message(own.message))));
        fact(label, html! { <>{size}{format!(" {word} ")}{end_link(other, act)}</> })
    }));
    facts.extend(collectives.iter().map(
        |CollectiveDetails { name, communicator, root, sent_bytes, received_bytes }| {
            let [sent, received] = [sent_bytes, received_bytes].map(|&bytes| units::bytes(bytes as f64));
            let (on, root) =
                (communicator.iter().map(|own| format!(" on {own}")), root.iter().map(|own| format!(", root {own}")));
            fact(
                "Collective",
                format!("{name}{}; sends {sent}, receives {received}", on.chain(root).collect::<String>()),
            )
        },
    ));
    facts.extend(io.iter().map(|IoDetails { kind, file, bytes, has_failed }| {
        let outcome = if *has_failed { "failed".into() } else { units::bytes(*bytes as f64) };
        fact("I/O", format!("{kind} {file}, {outcome}"))
    }));
    facts.extend(attributes.iter().map(|(key, value)| fact(key, value.clone())));
    facts
}

#[derive(PartialEq, Properties)]
pub struct MessageProps {
    pub message: Message,
}

#[component]
pub fn MessageCard(MessageProps { message }: &MessageProps) -> Html {
    let act = use_act();
    use_query(Some(DescribeMessage(*message))).view(|details| {
        let MessageDetails { message, send, receive, communicator, attributes } = &**details;
        let (time_s, flight) = (receive.time_s - send.time_s, Range::between(send.time_s, receive.time_s));
        let side =
            |label, side: &MessageSide| fact(label, html! { <>{moment(side.time_s)}{" in "}{end_link(side, &act)}</> });
        let around = Action::Show(Some(Range::between(flight.at(-1.0), flight.at(2.0))));
        html! {
            <>
                <h2>{format!("Message from {} to {}", send.lane_name, receive.lane_name)}</h2>
                <div class="buttons"><button onclick={act.reform(move |_| around.clone())}>{"Zoom to it"}</button></div>
                <dl class="facts-list">
                    {fact("Size", format!("{} bytes", units::count(message.bytes)))}
                    {side("Sent", send)}
                    {side("Received", receive)}
                    {fact("In flight", units::seconds(time_s))}
                    {(time_s > 0.0).then(|| fact("Bandwidth", units::bandwidth(message.bytes as f64 / time_s)))}
                    {fact("Tag", message.tag.to_string())}
                    {communicator.clone().map(|name| fact("Communicator", name))}
                    {for attributes.iter().map(|(key, value)| fact(key, value.clone()))}
                </dl>
            </>
        }
    })
}
