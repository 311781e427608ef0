//! Paraver, with the event types of Extrae. Calls are events; the states, which Paraver shows first, follow from the
//! category of the innermost call.

use std::iter::Peekable;

use tracedrop_formats::writing::{COLLECTIVE_CALL, COLLECTIVE_FIELDS, DERIVED_STATES, MPI_CALLS, USER_FUNCTION};
use tracedrop_model::{Category, CollectiveKind, Counter, CounterId, CounterMode, Id, Pace, Region, RegionId};
use tracedrop_store::SeriesKind;

use crate::out::{Out, Phrase, put};
use crate::part::Happening;
use crate::{CREATOR, CallStep, Loss, Moment, Nanoseconds, Operation, Part, Result};

const APPLICATION: u64 = 40_000_001;
const POINT_TO_POINT_CALL: u64 = *MPI_CALLS.start();
const OTHER_MPI_CALL: u64 = POINT_TO_POINT_CALL + 2;
const STATES: &str = "STATES\n0 Idle\n1 Running\n3 Waiting a message\n5 Synchronization\n12 I/O\n\
    13 Group Communication\n14 Tracing Disabled\n15 Others\n\n\
    STATES_COLOR\n0 {117,195,255}\n1 {0,0,255}\n3 {255,0,0}\n5 {179,0,0}\n12 {172,174,41}\n\
    13 {255,144,26}\n14 {2,255,177}\n15 {192,224,0}\n";

fn is_held(kind: SeriesKind) -> bool {
    matches!(kind, SeriesKind::Sends | SeriesKind::Receives | SeriesKind::Collectives | SeriesKind::Samples(_))
}

/// How a region is written.
#[derive(Clone, Copy)]
struct Spelling {
    /// Its event type, unless it is called inside an MPI call: those types do not nest.
    code: u64,
    state: u32,
}

impl Spelling {
    fn new(region: &Region, has_collectives: bool) -> Spelling {
        let name = region.name.to_ascii_lowercase();
        let is_point_to_point = ["send", "recv", "wait", "test", "probe"].iter().any(|word| name.contains(word));
        let (code, state) = match region.category {
            Category::Mpi if is_point_to_point => (POINT_TO_POINT_CALL, 3),
            Category::Mpi if CollectiveKind::of_name(&name) == CollectiveKind::Other => (OTHER_MPI_CALL, 15),
            Category::Mpi => (if has_collectives { COLLECTIVE_CALL } else { OTHER_MPI_CALL }, 13),
            Category::Compute | Category::Gpu => (USER_FUNCTION, 1),
            Category::Threading => (USER_FUNCTION, 5),
            Category::Io | Category::Posix => (USER_FUNCTION, 12),
            Category::Runtime => (USER_FUNCTION, 15),
            Category::Idle => (USER_FUNCTION, 0),
            Category::Tracer => (USER_FUNCTION, 14),
        };
        Spelling { code, state }
    }
}

fn counter_code(id: CounterId, counter: &Counter) -> u64 {
    let first = match counter.mode {
        CounterMode::Increment => 42_100_000,
        CounterMode::Accumulated => 43_100_000,
        CounterMode::LevelUntilNext | CounterMode::LevelSincePrevious => 90_000_000,
    };
    first + u64::from(id.number())
}

struct Thread<S: Iterator> {
    /// Its cpu, application, task and thread, between colons.
    ids: Phrase,
    depth: u32,
    /// The depth and event type of the open MPI call.
    mpi_call: Option<(u32, u64)>,
    /// A state's line stands at its begin and gives its end.
    states: Peekable<S>,
}

/// Given a strand's steps block by block, it gives the begin, end and number of each state.
fn state_finder(spellings: &[Spelling]) -> impl FnMut(&[CallStep]) -> Vec<(u64, u64, u32)> {
    const NO_CALL: u32 = u32::MAX;
    let (mut stack, mut since) = (vec![NO_CALL], 0);
    move |steps| {
        let (mut found, mut depth) = (Vec::new(), stack.len() - 1);
        // Enters and leaves alternate unpredictably, so both write above the top.
        stack.resize(stack.len() + steps.len(), NO_CALL);
        for step in steps {
            let before = stack[depth];
            stack[depth + 1] = spellings[step.region.index()].state;
            depth = depth + 2 * usize::from(step.is_enter) - 1;
            if stack[depth] != before {
                let begin = std::mem::replace(&mut since, step.ticks);
                found.extend((before != NO_CALL && begin < step.ticks).then_some((begin, step.ticks, before)));
            }
        }
        stack.truncate(depth + 1);
        stack.shrink_to_fit();
        found
    }
}

pub(crate) async fn write(part: &Part<'_>, out: &mut Out<'_>, pace: &Pace) -> Result<()> {
    let (definitions, nanoseconds) = (part.definitions, Nanoseconds::new(part)?);
    let has_collectives = part.has(SeriesKind::Collectives);
    let spellings: Vec<_> = definitions.regions.iter().map(|(_, own)| Spelling::new(own, has_collectives)).collect();
    write_names(part, &spellings, out)?;
    write_labels(part, out)?;
    out.start(".prv")?;
    write_header(part, nanoseconds.of(part.ticks), out);
    let thread = |(index, strand): (usize, &crate::Strand)| Thread {
        ids: Phrase::new(format!(
            ":0:1:{}:{}:",
            strand.process + 1,
            index - part.processes[strand.process].strands.start + 1
        )),
        depth: 0,
        mpi_call: None,
        states: part.map_blocks(index, state_finder(&spellings)).flatten().peekable(),
    };
    // How a region's lines end: outside and inside an MPI call, a leave and an enter.
    let endings = |(own, value): (&Spelling, u32)| {
        [own.code, USER_FUNCTION].map(|code| [0, value].map(|value| Phrase::new(format!(":{code}:{value}\n"))))
    };
    let endings: Vec<_> = spellings.iter().zip(1..).map(endings).collect();
    let mut threads: Vec<_> = part.strands.iter().enumerate().map(thread).collect();
    put!(out, "2", &threads[0].ids, "0:", APPLICATION, ":1\n");
    part.tell_by_time(is_held, pace, |strand, ticks, happening| {
        let (time, own) = (nanoseconds.of(ticks), &mut threads[strand]);
        if let Some((_, end, state)) = own.states.next_if(|&(begin, ..)| begin <= ticks) {
            put!(out, "1", &own.ids, time, ":", nanoseconds.of(end), ":", state, "\n");
        }
        match happening {
            Happening::Step(CallStep { region, is_enter, .. }) => {
                let (code, depth) = (spellings[region.index()].code, own.depth - u32::from(!is_enter));
                let is_in_mpi = own.mpi_call.is_some_and(|(mpi_depth, _)| mpi_depth < depth);
                put!(out, "2", &own.ids, time, &endings[region.index()][usize::from(is_in_mpi)][usize::from(is_enter)]);
                if code != USER_FUNCTION && !is_in_mpi {
                    own.mpi_call = is_enter.then_some((depth, code));
                }
                own.depth = depth + u32::from(is_enter);
            }
            Happening::Other(Moment::Message(message)) => match message.peer_ticks.map(|at| nanoseconds.of(at)) {
                Some(received) if message.is_sent => {
                    put!(out, "3", &threads[strand].ids, time, ":", time, &threads[message.peer].ids);
                    put!(out, received, ":", received, ":", message.bytes, ":", message.tag, "\n");
                }
                Some(_) => {}
                None => part.lose(Loss::UNMATCHED_ENDS, 1),
            },
            Happening::Other(Moment::Begin(_, Operation::Collective(collective), _)) => {
                if own.mpi_call.is_some_and(|(_, code)| code == COLLECTIVE_CALL) {
                    let is_root = collective.root == Some(part.strands[strand].lane);
                    let (sent, received) = (collective.sent_bytes, collective.received_bytes);
                    put!(out, "2", &own.ids, time);
                    for (code, value) in
                        COLLECTIVE_FIELDS.zip([sent, received, is_root.into(), collective.communicator.into()])
                    {
                        put!(out, ":", code, ":", value);
                    }
                    put!(out, "\n");
                } else {
                    part.lose(Loss::of_series(SeriesKind::Collectives), 1);
                }
            }
            Happening::Other(Moment::Sample(id, value)) if value.is_finite() => {
                let (code, whole) = (counter_code(id, &definitions.counters[id]), value.round() as i64);
                part.lose(Loss::RoundedSamples, (whole as f64 != value).into());
                put!(out, "2", &own.ids, time, ":", code, ":", whole, "\n");
            }
            Happening::Other(other) => {
                part.lose(Loss::SAMPLES_OF_NO_NUMBER, matches!(other, Moment::Sample(..)).into())
            }
        }
        out.flush_if_full()
    })
    .await?;
    put!(out, "2", &threads[0].ids, nanoseconds.of(part.ticks), ":", APPLICATION, ":0\n");
    part.lose_series(is_held, pace).await;
    Ok(())
}

/// The date is fixed, so that the same trace gives the same files.
fn write_header(part: &Part, end: u64, out: &mut Out) {
    let (nodes, positions) = part.nodes();
    let mut cpus = vec![0; nodes.len()];
    part.processes.iter().zip(&positions).for_each(|(process, &node)| cpus[node] += process.strands.len());
    let tasks = part.processes.iter().zip(&positions).map(|(own, node)| format!("{}:{}", own.strands.len(), node + 1));
    let (cpus, tasks): (Vec<_>, Vec<_>) = (cpus.iter().map(usize::to_string).collect(), tasks.collect());
    put!(out, "#Paraver (01/01/2000 at 00:00):", end, "_ns:", cpus.len(), "(", &cpus.join(","), "):1:");
    put!(out, tasks.len(), "(", &tasks.join(","), ")\n", DERIVED_STATES, CREATOR, "\n");
}

fn write_names(part: &Part, spellings: &[Spelling], out: &mut Out) -> Result<()> {
    let definitions = part.definitions;
    out.start(".pcf")?;
    put!(
        out,
        "DEFAULT_OPTIONS\n\nLEVEL THREAD\nUNITS NANOSEC\n\nDEFAULT_SEMANTIC\n\nTHREAD_FUNC State As Is\n\n",
        STATES
    );
    put!(out, "\nEVENT_TYPE\n6 ", APPLICATION, " Application\nVALUES\n0 End\n1 Begin\n");
    let names: Vec<_> = definitions.regions.iter().map(|(_, region)| part.plain(&region.name, false)).collect();
    // Readers drop the blanks around a name.
    part.lose(Loss::ChangedNames, names.iter().filter(|name| name.trim() != **name).count() as u64);
    for (code, name) in [
        (USER_FUNCTION, "User function"),
        (POINT_TO_POINT_CALL, "MPI Point-to-point"),
        (COLLECTIVE_CALL, "MPI Collective Comm"),
        (OTHER_MPI_CALL, "MPI Other"),
    ] {
        put!(out, "\nEVENT_TYPE\n0 ", code, " ", name, "\nVALUES\n0 End\n");
        for index in (0..names.len()).filter(|&index| [USER_FUNCTION, spellings[index].code].contains(&code)) {
            put!(out, RegionId::from_index(index).number(), " ", &*names[index], "\n");
            out.flush_if_full()?;
        }
    }
    put!(out, "\nEVENT_TYPE\n");
    for (code, name) in COLLECTIVE_FIELDS.zip(["Send Size", "Recv Size", "Root", "Communicator"]) {
        put!(out, "1 ", code, " ", name, " in MPI Global OP\n");
    }
    for (id, counter) in definitions.counters.iter() {
        put!(out, "7 ", counter_code(id, counter), " ", &*part.plain(&counter.name, false), "\n");
    }
    Ok(())
}

fn write_labels(part: &Part, out: &mut Out) -> Result<()> {
    out.start(".row")?;
    let nodes = part.nodes().0.into_iter().map(|node| node.unwrap_or("node")).collect();
    let tasks = part.processes.iter().map(|process| process.name.as_str()).collect();
    let threads: Vec<_> = part.strands.iter().map(|strand| strand.name.as_str()).collect();
    for (level, labels) in [("NODE", nodes), ("TASK", tasks), ("THREAD", threads)] {
        put!(out, "LEVEL ", level, " SIZE ", labels.len(), "\n");
        for label in labels {
            // A blank line would shift the labels after it.
            put!(out, Some(&*part.plain(label, false)).filter(|own| !own.trim().is_empty()).unwrap_or("-"), "\n");
        }
        put!(out, "\n");
    }
    Ok(())
}
