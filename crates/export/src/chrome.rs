//! Chrome Trace Event JSON, one event a line. Calls are begins and ends, which keep their nesting even where a caller
//! and its callee have the same times.

use tracedrop_model::{Category, Id, Interval, Pace, Time};
use tracedrop_store::SeriesKind;

use crate::link_ids::LinkIds;
use crate::out::{Fixed, Hex, Out, put};
use crate::part::Happening;
use crate::{CREATOR, CallStep, Loss, Moment, Nanoseconds, Part, Result};

fn is_held(kind: SeriesKind) -> bool {
    matches!(kind, SeriesKind::Sends | SeriesKind::Receives | SeriesKind::Samples(_) | SeriesKind::Markers)
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub(crate) async fn write(part: &Part<'_>, out: &mut Out<'_>, pace: &Pace) -> Result<()> {
    let (definitions, nanoseconds) = (part.definitions, Nanoseconds::new(part)?);
    let begins = definitions.regions.iter().map(|(_, region)| {
        // Most calls are computation, and the size of the file is what takes the time.
        let group = Some(region.category.group(&region.name)).filter(|&group| group != Category::Compute.group(""));
        let category = group.map_or(String::new(), |group| format!(r#","cat":"{group}""#));
        format!(r#","ph":"B","name":{}{category}}}"#, quoted(&region.name))
    });
    let (begins, mut links, mut told): (Vec<_>, _, _) = (begins.collect(), LinkIds::default(), Interval::NOTHING);
    out.start(".json")?;
    put!(out, r#"{"displayTimeUnit":"ns","otherData":{"creator":""#, CREATOR, r#""},"traceEvents":["#);
    for (index, strand) in part.strands.iter().enumerate() {
        let (process, ids) = (&part.processes[strand.process], ids(strand.process, index));
        let is_main = process.strands.start == index;
        let names = is_main.then_some(("process", &process.name)).into_iter().chain([("thread", &strand.name)]);
        for (kind, name) in names {
            let comma = if (index, kind) == (0, "process") { "" } else { "," };
            put!(out, comma, &ids, r#""ph":"M","name":""#, kind, r#"_name","args":{"name":"#, &quoted(name), "}}");
        }
        // A counter belongs to a process, so those of further threads need names of their own.
        let owner = if is_main { String::new() } else { format!(" ({})", strand.name) };
        let (start, mut counters) = (format!(r#",{ids}"ts":"#), rustc_hash::FxHashMap::default());
        part.tell_strand(index, is_held, pace, |ticks, happening| {
            let time = Fixed::<3>(nanoseconds.of(ticks));
            match happening {
                Happening::Step(CallStep { region, is_enter: true, .. }) => {
                    put!(out, &start, time, &begins[region.index()])
                }
                Happening::Step(CallStep { is_enter: false, .. }) => put!(out, &start, time, r#","ph":"E"}"#),
                Happening::Other(Moment::Message(message)) => {
                    let Some(id) = links.of(index, ticks, &message) else {
                        part.lose(Loss::UNMATCHED_ENDS, 1);
                        return Ok(());
                    };
                    put!(out, &start, time, r#","name":"message","cat":"message","id":"0x"#, Hex(id));
                    match message.is_sent {
                        true => {
                            put!(out, r#"","ph":"s","args":{"bytes":"#, message.bytes, r#","tag":"#, message.tag, "}}")
                        }
                        false => put!(out, r#"","ph":"f","bp":"e"}"#),
                    }
                }
                Happening::Other(Moment::Sample(counter, value)) if value.is_finite() => {
                    let name = || quoted(&format!("{}{owner}", definitions.counters[counter].name));
                    let name: &String = counters.entry(counter).or_insert_with(name);
                    put!(out, &start, time, r#","ph":"C","name":"#, name, r#","args":{"value":"#, value, "}}");
                }
                Happening::Other(Moment::Marker(marker)) => {
                    put!(out, &start, time, r#","ph":"i","s":"t","name":"#, &quoted(&definitions.texts[marker.name]));
                    if let Some(text) = marker.text {
                        put!(out, r#","args":{"text":"#, &quoted(&definitions.texts[text]), "}");
                    }
                    put!(out, "}");
                }
                Happening::Other(other) => {
                    part.lose(Loss::SAMPLES_OF_NO_NUMBER, matches!(other, Moment::Sample(..)).into());
                    return Ok(());
                }
            }
            told.include(Interval::at(Time::from_unsigned(time.0)));
            out.flush_if_full()
        })
        .await?;
    }
    // The format has no other way to say when a trace starts and ends.
    for (name, edge) in [("start", 0), ("end", nanoseconds.of(part.ticks))] {
        if told.is_nothing() || told.clamp(Time::from_unsigned(edge)) != Time::from_unsigned(edge) {
            put!(
                out,
                ",",
                &ids(0, 0),
                r#""ts":"#,
                Fixed::<3>(edge),
                r#","ph":"i","s":"g","name":"trace "#,
                name,
                "\"}"
            );
        }
    }
    put!(out, "\n]}\n");
    part.lose_series(is_held, pace).await;
    Ok(())
}

/// How each event of a strand starts.
fn ids(process: usize, strand: usize) -> String {
    format!("\n{{\"pid\":{},\"tid\":{},", process + 1, strand + 1)
}
