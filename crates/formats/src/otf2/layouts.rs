//! Every OTF2 record: its id, its name, and its fields in order.

use super::codes::{COLLECTIVES, PARADIGMS, ROLES};

/// The kinds of definition that a location may number in its own way, in the order of their mapping tables.
#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    String,
    Attribute,
    Location,
    Region,
    Group,
    Metric,
    Comm,
    Parameter,
    RmaWin,
    SourceCodeLocation,
    CallingContext,
    InterruptGenerator,
    IoFile,
    IoHandle,
    LocationGroup,
}

impl Table {
    #[rustfmt::skip]
    pub const ALL: [Table; 15] = {
        use Table::*;
        [String, Attribute, Location, Region, Group, Metric, Comm, Parameter, RmaWin, SourceCodeLocation,
         CallingContext, InterruptGenerator, IoFile, IoHandle, LocationGroup]
    };
}

#[derive(Clone, Copy)]
pub enum Form {
    U8,
    /// A byte that stands for one of these names.
    Code(&'static [&'static str]),
    C32,
    C64,
    S64,
    U64,
    F64,
    /// A time stamp, which the clock offsets correct.
    Time,
    Ref(Table),
    Text,
    /// A type, and a value in that type's encoding.
    Typed,
    /// A type, and the bits of a value as a compressed number.
    MetricValue,
    /// A count in the first form, and as many groups of these fields.
    List(&'static Form, &'static [Field]),
    /// No field: those after it exist only while the record has bytes left.
    Tail,
}

pub type Field = (&'static str, Form);

pub struct Layout {
    pub name: &'static str,
    /// Such an event has no length, only one compressed number.
    pub is_bare: bool,
    pub fields: &'static [Field],
}

/// Defines a constant for each record's id, and a function that finds a layout by id.
macro_rules! layouts {
    ($find:ident: $($id:literal $name:ident $($bare:ident)? [$($field:expr),*];)*) => {
        $(pub const $name: u8 = $id;)*

        #[inline]
        pub fn $find(id: u8) -> Option<&'static Layout> {
            static BY_ID: [Option<&Layout>; 256] = {
                let mut by_id = [None; 256];
                $(by_id[$name as usize] = Some(const { &Layout {
                    name: stringify!($name),
                    is_bare: !stringify!($($bare)?).is_empty(),
                    fields: &[$($field),*],
                } });)*
                by_id
            };
            BY_ID[usize::from(id)]
        }
    };
}

use Form::*;

const STRING_REF: Form = Ref(Table::String);
const TAIL: Field = ("", Tail);
const ID: Field = ("id", C32);
const NAME: Field = ("name", STRING_REF);
const DESCRIPTION: Field = ("description", STRING_REF);
const SOURCE_FILE: Field = ("file", STRING_REF);
const OLD_STRING: Field = ("old_string", STRING_REF);
const PARENT: Field = ("parent", C32);
const FLAGS: Field = ("flags", C32);
const TYPE: Field = ("type", U8);
const VALUE: Field = ("value", Typed);
const MODEL: Field = ("paradigm", Code(PARADIGMS));
const IN_REGION: Field = ("region", Ref(Table::Region));
const IN_COMM: Field = ("comm", Ref(Table::Comm));
const TAG: Field = ("tag", C32);
const BYTES: Field = ("bytes", C64);
const REQUEST: Field = ("request", C64);
const MESSAGE: Field = ("message", C64);
const OP: Field = ("op", Code(COLLECTIVES));
const ROOT: Field = ("root", C32);
const SENT: Field = ("sent", C64);
const RECEIVED: Field = ("received", C64);
const OF_PARAMETER: Field = ("parameter", Ref(Table::Parameter));
const WIN: Field = ("win", Ref(Table::RmaWin));
const REMOTE: Field = ("remote", C32);
const MATCH: Field = ("match", C64);
const RMA_LOCK: Field = ("lock", C64);
const LOCK_TYPE: Field = ("lock_type", U8);
const LOCK: Field = ("lock", C32);
const ORDER: Field = ("order", C32);
const TEAM: Field = ("team", Ref(Table::Comm));
const CREATOR: Field = ("creator", C32);
const GENERATION: Field = ("generation", C32);
const CONTINGENT: Field = ("contingent", Ref(Table::Comm));
const SEQUENCE: Field = ("sequence", C64);
const CONTEXT: Field = ("context", Ref(Table::CallingContext));
const HANDLE: Field = ("handle", Ref(Table::IoHandle));
const MODE: Field = ("mode", U8);
const STATUS_FLAGS: Field = ("status_flags", C32);

layouts! { definition_layout:
    5 CLOCK_PROPERTIES [("ticks_per_second", C64), ("global_offset", C64), ("trace_length", C64), TAIL,
        ("wall_clock", C64)];
    6 PARADIGM [MODEL, NAME, ("class", U8)];
    7 PARADIGM_PROPERTY [MODEL, ("property", U8), VALUE];
    8 IO_PARADIGM [("id", U8), ("identification", STRING_REF), NAME, ("class", U8), FLAGS,
        ("properties", List(&U8, &[("property", U8), VALUE]))];
    10 STRING [ID, ("string", Text)];
    11 ATTRIBUTE [ID, NAME, TYPE, TAIL, DESCRIPTION];
    12 SYSTEM_TREE_NODE [ID, NAME, ("class", STRING_REF), PARENT];
    13 LOCATION_GROUP [ID, NAME, TYPE, ("node", C32), TAIL, CREATOR];
    14 LOCATION [("id", C64), NAME, TYPE, ("events", C64), ("location_group", C32)];
    15 REGION [ID, NAME, DESCRIPTION, ("old_type", U8), SOURCE_FILE, ("first_line", C32), ("last_line", C32), TAIL,
        ("canonical_name", STRING_REF), ("role", Code(ROLES)), MODEL, FLAGS];
    16 CALLSITE [ID, SOURCE_FILE, ("line", C32), ("entered_region", C32), ("left_region", C32)];
    17 CALLPATH [ID, PARENT, IN_REGION];
    18 GROUP [ID, NAME, ("old_type", U8), ("members", List(&C32, &[("member", C64)])), TAIL, TYPE, MODEL, FLAGS];
    19 METRIC_MEMBER [ID, NAME, DESCRIPTION, ("source", U8), MODE, ("value_type", U8), ("base", U8),
        ("exponent", S64), ("unit", STRING_REF)];
    20 METRIC_CLASS [ID, ("members", List(&U8, &[("member", C32)])), ("occurrence", U8), TAIL, ("recorder_kind", U8)];
    21 METRIC_INSTANCE [ID, ("metric_class", C32), ("recorder", C64), ("scope_type", U8), ("scope", C64)];
    22 COMM [ID, NAME, ("group", C32), PARENT, TAIL, FLAGS];
    23 PARAMETER [ID, NAME, TYPE];
    24 RMA_WIN [ID, NAME, IN_COMM, TAIL, FLAGS];
    25 METRIC_CLASS_RECORDER [("metric", C32), ("recorder", C64)];
    26 SYSTEM_TREE_NODE_PROPERTY [("node", C32), NAME, OLD_STRING, TAIL, VALUE];
    27 SYSTEM_TREE_NODE_DOMAIN [("node", C32), ("domain", U8)];
    28 LOCATION_GROUP_PROPERTY [("location_group", C32), NAME, OLD_STRING, TAIL, VALUE];
    29 LOCATION_PROPERTY [("location", C64), NAME, OLD_STRING, TAIL, VALUE];
    30 CART_DIMENSION [ID, NAME, ("size", C32), ("periodic", U8)];
    31 CART_TOPOLOGY [ID, NAME, IN_COMM, ("dimensions", List(&U8, &[("dimension", C32)]))];
    32 CART_COORDINATE [("topology", C32), ("rank", C32), ("coordinates", List(&U8, &[("coordinate", C32)]))];
    33 SOURCE_CODE_LOCATION [ID, SOURCE_FILE, ("line", C32)];
    34 CALLING_CONTEXT [ID, IN_REGION, ("source", C32), PARENT];
    35 CALLING_CONTEXT_PROPERTY [("context", C32), NAME, VALUE];
    36 INTERRUPT_GENERATOR [ID, NAME, MODE, ("base", U8), ("exponent", S64), ("period", C64)];
    37 IO_FILE_PROPERTY [("file", C32), NAME, VALUE];
    38 IO_REGULAR_FILE [ID, NAME, ("scope", C32)];
    39 IO_DIRECTORY [ID, NAME, ("scope", C32)];
    40 IO_HANDLE [ID, NAME, ("file", C32), ("io_paradigm", U8), FLAGS, IN_COMM, PARENT];
    41 IO_PRE_CREATED_HANDLE_STATE [HANDLE, MODE, STATUS_FLAGS];
    42 CALLPATH_PARAMETER [("callpath", C32), OF_PARAMETER, VALUE];
    43 INTER_COMM [ID, NAME, ("group_a", C32), ("group_b", C32), ("common_comm", C32), FLAGS];
}

// In a location's own definitions these take the place of ids 5 and 6.
layouts! { local_layout:
    5 MAPPING_TABLE [("table", U8), ("size", C64), MODE];
    6 CLOCK_OFFSET [("local_time", U64), ("offset", S64), ("deviation", F64)];
}

layouts! { event_layout:
    10 BUFFER_FLUSH [("stop_time", Time)];
    11 MEASUREMENT_ON_OFF [MODE];
    12 ENTER bare [IN_REGION];
    13 LEAVE bare [IN_REGION];
    14 MPI_SEND [("receiver", C32), IN_COMM, TAG, BYTES];
    15 MPI_ISEND [("receiver", C32), IN_COMM, TAG, BYTES, REQUEST];
    16 MPI_ISEND_COMPLETE bare [REQUEST];
    17 MPI_IRECV_REQUEST bare [REQUEST];
    18 MPI_RECV [("sender", C32), IN_COMM, TAG, BYTES];
    19 MPI_IRECV [("sender", C32), IN_COMM, TAG, BYTES, REQUEST];
    20 MPI_REQUEST_TEST bare [REQUEST];
    21 MPI_REQUEST_CANCELLED bare [REQUEST];
    22 MPI_COLLECTIVE_BEGIN [];
    23 MPI_COLLECTIVE_END [OP, IN_COMM, ROOT, SENT, RECEIVED];
    24 OMP_FORK bare [("threads", C32)];
    25 OMP_JOIN [];
    26 OMP_ACQUIRE_LOCK [LOCK, ORDER];
    27 OMP_RELEASE_LOCK [LOCK, ORDER];
    28 OMP_TASK_CREATE bare [("task", C64)];
    29 OMP_TASK_SWITCH bare [("task", C64)];
    30 OMP_TASK_COMPLETE bare [("task", C64)];
    31 METRIC [("metric", Ref(Table::Metric)), ("values", List(&U8, &[("value", MetricValue)]))];
    32 PARAMETER_STRING [OF_PARAMETER, ("string", STRING_REF)];
    33 PARAMETER_INT64 [OF_PARAMETER, ("value", S64)];
    34 PARAMETER_UINT64 [OF_PARAMETER, ("value", C64)];
    35 RMA_WIN_CREATE [WIN];
    36 RMA_WIN_DESTROY [WIN];
    37 RMA_COLLECTIVE_BEGIN [];
    38 RMA_COLLECTIVE_END [OP, ("sync_level", C32), WIN, ROOT, SENT, RECEIVED];
    39 RMA_GROUP_SYNC [("sync_level", C32), WIN, ("group", Ref(Table::Group))];
    40 RMA_REQUEST_LOCK [WIN, REMOTE, RMA_LOCK, LOCK_TYPE];
    41 RMA_ACQUIRE_LOCK [WIN, REMOTE, RMA_LOCK, LOCK_TYPE];
    42 RMA_TRY_LOCK [WIN, REMOTE, RMA_LOCK, LOCK_TYPE];
    43 RMA_RELEASE_LOCK [WIN, REMOTE, RMA_LOCK];
    44 RMA_SYNC [WIN, REMOTE, ("sync_type", U8)];
    45 RMA_WAIT_CHANGE [WIN];
    46 RMA_PUT [WIN, REMOTE, BYTES, MATCH];
    47 RMA_GET [WIN, REMOTE, BYTES, MATCH];
    48 RMA_ATOMIC [WIN, REMOTE, TYPE, SENT, RECEIVED, MATCH];
    49 RMA_OP_COMPLETE_BLOCKING [WIN, MATCH];
    50 RMA_OP_COMPLETE_NON_BLOCKING [WIN, MATCH];
    51 RMA_OP_TEST [WIN, MATCH];
    52 RMA_OP_COMPLETE_REMOTE [WIN, MATCH];
    53 THREAD_FORK [MODEL, ("threads", C32)];
    54 THREAD_JOIN [MODEL];
    55 THREAD_TEAM_BEGIN [TEAM];
    56 THREAD_TEAM_END [TEAM];
    57 THREAD_ACQUIRE_LOCK [MODEL, LOCK, ORDER];
    58 THREAD_RELEASE_LOCK [MODEL, LOCK, ORDER];
    59 THREAD_TASK_CREATE [TEAM, CREATOR, GENERATION];
    60 THREAD_TASK_SWITCH [TEAM, CREATOR, GENERATION];
    61 THREAD_TASK_COMPLETE [TEAM, CREATOR, GENERATION];
    62 THREAD_CREATE [CONTINGENT, SEQUENCE];
    63 THREAD_BEGIN [CONTINGENT, SEQUENCE];
    64 THREAD_WAIT [CONTINGENT, SEQUENCE];
    65 THREAD_END [CONTINGENT, SEQUENCE];
    66 CALLING_CONTEXT_ENTER [CONTEXT, ("distance", C32)];
    67 CALLING_CONTEXT_LEAVE [CONTEXT];
    68 CALLING_CONTEXT_SAMPLE [CONTEXT, ("distance", C32), ("generator", Ref(Table::InterruptGenerator))];
    69 IO_CREATE_HANDLE [HANDLE, MODE, ("creation_flags", C32), STATUS_FLAGS];
    70 IO_DESTROY_HANDLE [HANDLE];
    71 IO_DUPLICATE_HANDLE [("old_handle", Ref(Table::IoHandle)), ("new_handle", Ref(Table::IoHandle)), STATUS_FLAGS];
    72 IO_SEEK [HANDLE, ("offset_request", S64), ("whence", U8), ("offset_result", C64)];
    73 IO_CHANGE_FLAGS [HANDLE, STATUS_FLAGS];
    74 IO_DELETE_FILE [("io_paradigm", U8), ("file", Ref(Table::IoFile))];
    75 IO_OPERATION_BEGIN [HANDLE, MODE, ("operation_flags", C32), ("bytes_request", C64), MATCH];
    76 IO_OPERATION_TEST [HANDLE, MATCH];
    77 IO_OPERATION_ISSUED [HANDLE, MATCH];
    78 IO_OPERATION_COMPLETE [HANDLE, ("bytes_result", C64), MATCH];
    79 IO_OPERATION_CANCELLED [HANDLE, MATCH];
    80 IO_ACQUIRE_LOCK [HANDLE, LOCK_TYPE];
    81 IO_RELEASE_LOCK [HANDLE, LOCK_TYPE];
    82 IO_TRY_LOCK [HANDLE, LOCK_TYPE];
    83 PROGRAM_BEGIN [NAME, ("arguments", List(&C32, &[("argument", STRING_REF)]))];
    84 PROGRAM_END [("exit_status", S64)];
    85 NON_BLOCKING_COLLECTIVE_REQUEST [REQUEST];
    86 NON_BLOCKING_COLLECTIVE_COMPLETE [OP, IN_COMM, ROOT, SENT, RECEIVED, REQUEST];
    87 COMM_CREATE [IN_COMM];
    88 COMM_DESTROY [IN_COMM];
    89 MPI_PROBE [("sender", C32), IN_COMM, TAG, MESSAGE];
    90 MPI_MRECV [MESSAGE, BYTES];
    91 MPI_IMRECV_REQUEST [MESSAGE, REQUEST];
    92 MPI_IMRECV [REQUEST, BYTES];
}

/// The name of a record whose id no layout has.
pub const UNKNOWN: &str = "UNKNOWN";
