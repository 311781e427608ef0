//! What states and event types stand for. The files do not say which types are calls, so this follows the tracers.

use tracedrop_model::{Category, Colouring, Counter, CounterMode, Layer, Region};

use crate::pcf::{MPI_CALLS, Names, TASK_NAME, USER_FUNCTION};

pub const STATES: &str = "states";
/// How a comment starts which says that the states only restate the calls, so that those are the default layer.
pub const DERIVED_STATES: &str = "#States derived from calls by ";
pub const COLLECTIVE_CALL: u64 = 50_000_002;
/// Bytes sent, bytes received, whether it is the root, and the communicator.
pub const COLLECTIVE_FIELDS: std::ops::RangeInclusive<u64> = 50_100_001..=50_100_004;

/// Those of a trace without a `.pcf`.
const DEFAULT_STATES: &str = "Idle,Running,Not created,Waiting a message,Blocking Send,Synchronization,Test/Probe,\
    Scheduling and Fork/Join,Wait/WaitAll,Blocked,Immediate Send,Immediate Receive,I/O,Group Communication,\
    Tracing Disabled,Others,Send Receive,Memory transfer";

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// A value of 0 ends a call. Any other begins one: inside the open one if they nest, or else in its place.
    Call {
        nests: bool,
    },
    Counter(CounterMode),
    /// It describes another event, or the tracer.
    Remark,
}

pub fn meaning(code: u64, names: &Names) -> Meaning {
    match code {
        USER_FUNCTION | 60_000_022 | 60_000_023 | 9003 | 9004 => Meaning::Call { nests: true },
        _ if MPI_CALLS.contains(&code) => Meaning::Call { nests: false },
        60_000_001 | 60_000_002 | 60_000_005 | 60_000_018 | 60_000_020 | 61_000_000 | 63_000_000 | 63_000_006 => {
            Meaning::Call { nests: false }
        }
        TASK_NAME | 8_000_000 | 40_000_004 => Meaning::Call { nests: false },
        30_000_000..30_000_200 | 70_000_000..70_001_000 | 80_000_000..80_001_000 => Meaning::Remark,
        40_000_001 | 40_000_018 | 40_000_033 | 40_000_050 | 41_999_999 => Meaning::Remark,
        50_100_001..=50_100_004 | 60_000_118 | 60_000_119 | 60_000_123 => Meaning::Remark,
        _ if names.values(code).next().is_some() => Meaning::Call { nests: false },
        _ => Meaning::Counter(match code / 1_000_000 {
            42 | 44 | 46 => CounterMode::Increment,
            43 | 47 => CounterMode::Accumulated,
            _ => CounterMode::LevelUntilNext,
        }),
    }
}

/// Its name starts with the type's number.
pub fn layer(code: u64, names: &Names) -> Layer {
    Layer { name: names.type_name(code).map_or(code.to_string(), |name| format!("{code} {name}")), is_default: false }
}

pub fn counter(code: u64, mode: CounterMode, names: &Names) -> Counter {
    let shares_name = |name: &&str| names.types.iter().any(|(&other, own)| other != code && own.name == *name);
    let own_name = names.type_name(code).filter(|name| !shares_name(name));
    Counter { name: own_name.map_or_else(|| layer(code, names).name, str::to_owned), unit: String::new(), mode }
}

pub fn state_name(state: u64, names: &Names) -> String {
    let default = DEFAULT_STATES.split(',').nth(state.min(99) as usize).filter(|_| names.states.is_empty());
    names.states.get(&state).map(String::as_str).or(default).map_or_else(|| format!("State {state}"), str::to_owned)
}

pub fn state(state: u64, names: &Names) -> Region {
    let has_mpi = names.types.range(MPI_CALLS).next().is_some();
    let category = match state {
        1 => Category::Compute,
        0 | 2 | 9 => Category::Idle,
        3 | 4 | 6 | 8 | 10 | 11 | 13 | 16 => Category::Mpi,
        5 | 15 if has_mpi => Category::Mpi,
        5 | 7 => Category::Threading,
        12 => Category::Io,
        14 => Category::Tracer,
        _ => Category::Runtime,
    };
    let colouring = names.state_colours.get(&state).map_or(Colouring::ByCategory, |&own| Colouring::Own(own));
    Region { group: STATES.into(), category, colouring, ..Region::named(state_name(state, names)) }
}
