//! Paje: a container for each lane, a state type for each of its stacks, and all lines in order of time.

use indexmap::IndexSet;
use tracedrop_model::{Id, Pace};
use tracedrop_render::Theme;
use tracedrop_store::SeriesKind;

use crate::link_ids::LinkIds;
use crate::out::{Fixed, Hex, Out, Phrase, put};
use crate::part::Happening;
use crate::{CREATOR, CallStep, Loss, Moment, Nanoseconds, Part, Result};

/// A line starts with the position of its layout here.
const LAYOUTS: [(&str, &str); 14] = [
    ("PushState", "Time Type Container Value"),
    ("PopState", "Time Type Container"),
    ("StartLink", "Time Type Container Value StartContainer Key Size Tag"),
    ("EndLink", "Time Type Container Value EndContainer Key"),
    ("SetVariable", "Time Type Container Value"),
    ("NewEvent", "Time Type Container Value"),
    ("CreateContainer", "Time Alias Type Container Name"),
    ("DestroyContainer", "Time Type Name"),
    ("DefineContainerType", "Alias Type Name"),
    ("DefineStateType", "Alias Type Name"),
    ("DefineVariableType", "Alias Type Name Color"),
    ("DefineEventType", "Alias Type Name"),
    ("DefineLinkType", "Alias Type StartContainerType EndContainerType Name"),
    ("DefineEntityValue", "Alias Type Name Color"),
];

fn is_held(kind: SeriesKind) -> bool {
    matches!(kind, SeriesKind::Sends | SeriesKind::Receives | SeriesKind::Samples(_) | SeriesKind::Markers)
}

pub(crate) async fn write(part: &Part<'_>, out: &mut Out<'_>, pace: &Pace) -> Result<()> {
    let (definitions, nanoseconds) = (part.definitions, Nanoseconds::new(part)?);
    out.start(".paje")?;
    declare_layouts(out);
    let stacks = define(part, out)?;
    let endings =
        definitions.regions.iter().map(|(id, _)| ["\n".into(), format!(" f{}\n", id.number())].map(Phrase::new));
    let endings: Vec<_> = endings.collect();
    let (mut links, mut defined) = (LinkIds::default(), Defined::default());
    part.tell_by_time(is_held, pace, |strand, ticks, happening| {
        let (time, (state_type, stack)) = (Fixed::<9>(nanoseconds.of(ticks)), &stacks[strand]);
        match happening {
            Happening::Step(CallStep { region: id, is_enter, .. }) => {
                if defined.is_new(*state_type, id.index()) {
                    let region = &definitions.regions[id];
                    let own =
                        Theme::Light.own(id, region.colouring).unwrap_or(Theme::Light.region(id, region.category));
                    let [red, green, blue, _] = own.0.map(|level| Fixed::<3>(u64::from(level) * 1000 / 255));
                    put!(out, "13 f", id.number(), " S", *state_type, " \"", &*part.plain(&region.name, true));
                    put!(out, "\" \"", red, " ", green, " ", blue, "\"\n");
                }
                put!(out, &[b'1' - u8::from(is_enter), b' '], time, stack, &endings[id.index()][usize::from(is_enter)]);
            }
            Happening::Other(Moment::Message(message)) => match links.of(strand, ticks, &message) {
                Some(id) if message.is_sent => {
                    put!(out, "2 ", time, " M r m c", strand, " ", Hex(id), " ", message.bytes, " ", message.tag, "\n")
                }
                Some(id) => put!(out, "3 ", time, " M r m c", strand, " ", Hex(id), "\n"),
                None => part.lose(Loss::UNMATCHED_ENDS, 1),
            },
            Happening::Other(Moment::Sample(counter, value)) => match value.is_finite() {
                true => put!(out, "4 ", time, " V", counter.number(), " c", strand, " ", value, "\n"),
                false => part.lose(Loss::SAMPLES_OF_NO_NUMBER, 1),
            },
            Happening::Other(Moment::Marker(marker)) => {
                put!(out, "5 ", time, " E c", strand, " \"", &*part.plain(&part.marker_text(&marker), true), "\"\n");
            }
            Happening::Other(_) => {}
        }
        out.flush_if_full()
    })
    .await?;
    put!(out, "7 ", Fixed::<9>(nanoseconds.of(part.ticks)), " R r\n");
    part.lose_series(is_held, pace).await;
    Ok(())
}

/// A value belongs to one state type, so each is defined where it is first used.
#[derive(Default)]
struct Defined(Vec<Vec<bool>>);

impl Defined {
    #[inline(always)]
    fn is_new(&mut self, state_type: usize, region: usize) -> bool {
        if self.0.get(state_type).and_then(|regions| regions.get(region)) == Some(&true) {
            return false;
        }
        self.0.resize(self.0.len().max(state_type + 1), Vec::new());
        let regions = &mut self.0[state_type];
        regions.resize(regions.len().max(region + 1), false);
        regions[region] = true;
        true
    }
}

fn declare_layouts(out: &mut Out) {
    put!(out, "# Written by ", CREATOR, ". Times are seconds.\n");
    for (id, (event, fields)) in LAYOUTS.into_iter().enumerate() {
        put!(out, "%EventDef Paje", event, " ", id, "\n");
        for field in fields.split(' ') {
            let kind = match (event, field) {
                (_, "Time") => "date",
                (_, "Color") => "color",
                (_, "Size" | "Tag") | ("SetVariable", "Value") => "double",
                _ => "string",
            };
            put!(out, "% ", field, " ", kind, "\n");
        }
        put!(out, "%EndEventDef\n");
    }
}

/// Defines the types and containers. Gives for each strand its state type, and the words that name its stack.
fn define(part: &Part, out: &mut Out) -> Result<Vec<(usize, Phrase)>> {
    put!(out, "8 R 0 Run\n8 L R Lane\n11 E L Marker\n12 M R L L Message\n13 m M message \"0.5 0.5 0.5\"\n");
    for (id, counter) in part.definitions.counters.iter() {
        put!(out, "10 V", id.number(), " L \"", &*part.plain(&counter.name, true), "\" \"0.2 0.4 0.8\"\n");
    }
    put!(out, "6 0 r R 0 run\n");
    let (mut state_types, mut stacks) = (IndexSet::new(), Vec::new());
    for (index, strand) in part.strands.iter().enumerate() {
        let container = index - strand.position;
        if container == index {
            put!(out, "6 0 c", index, " L r \"", &*part.plain(&strand.name, true), "\"\n");
        }
        let layer = |strand: &crate::Strand| strand.track.map(|track| track.layer);
        let repeats = part.strands[container..index].iter().filter(|other| layer(other) == layer(strand)).count();
        let (state_type, is_new) = state_types.insert_full((layer(strand), repeats));
        if let Some(layer) = layer(strand).filter(|_| is_new) {
            let mark = if repeats == 0 { String::new() } else { format!(" #{}", repeats + 1) };
            put!(
                out,
                "9 S",
                state_type,
                " L \"",
                &*part.plain(&part.definitions.layers[layer].name, true),
                &mark,
                "\"\n"
            );
        }
        stacks.push((state_type, Phrase::new(format!(" S{state_type} c{container}"))));
        out.flush_if_full()?;
    }
    Ok(stacks)
}
