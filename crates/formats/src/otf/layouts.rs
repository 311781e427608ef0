//! Every OTF record: its two spellings, and its fields in order.

use super::FileKind;

/// The short and the long spelling of a tag, and the one that old writers used.
pub type Tag = [&'static str; 3];

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Number,
    Text,
    List,
    /// Three numbers with dots between them.
    Version,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub tag: Option<Tag>,
    pub form: Form,
    pub is_optional: bool,
}

pub struct Layout {
    pub kind: Kind,
    pub short: &'static str,
    pub long: &'static str,
    pub fields: &'static [Field],
}

macro_rules! kinds {
    ($($kind:ident)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Kind { $($kind),* }

        pub const KIND_NAMES: &[&str] = &[$(stringify!($kind)),*];
    };
}

kinds! {
    Enter Leave SendMsg RecvMsg Counter CollectiveOperation BeginCollectiveOperation EndCollectiveOperation
    FileOperation BeginFileOperation EndFileOperation RMAPut RMAPutRemoteEnd RMAGet RMAEnd BeginProcess EndProcess
    EventComment NoOp
    SnapshotComment EnterSnapshot SendSnapshot OpenFileSnapshot BeginCollopSnapshot BeginFileOpSnapshot
    CollopCountSnapshot CounterSnapshot
    SummaryComment FunctionSummary FunctionGroupSummary MessageSummary CollopSummary FileOperationSummary
    FileGroupOperationSummary
    DefVersion DefUniqueId DefCreator DefComment DefTimerResolution DefTimeRange DefProcess DefProcGroup
    DefProcessSubstitutes DefAttributeList DefProcessOrGroupAttributes DefFunction DefFunctionGroup
    DefCollectiveOperation DefCounter DefCounterGroup DefCounterAssignments DefScl DefSclFile DefFile DefFileGroup
    DefKeyValue DefAuxSamplePoint DefMarker Marker UnknownRecord
}

impl Kind {
    pub fn name(self) -> &'static str {
        KIND_NAMES[self as usize]
    }

    /// Snapshots can stand among the events, but are none: they do not extend the run.
    pub fn is_event(self) -> bool {
        self as usize <= Kind::NoOp as usize
    }
}

/// The layouts that a file of this kind may hold. One keyword can mean different things in different files.
pub fn layouts(file: FileKind) -> [&'static [Layout]; 2] {
    match file {
        FileKind::Definitions => [DEFINITIONS, &[]],
        FileKind::Markers => [MARKERS, &[]],
        FileKind::Events => [EVENTS, SNAPSHOTS],
        FileKind::Snapshots => [SNAPSHOTS, &[]],
        FileKind::Statistics => [STATISTICS, &[]],
    }
}

const fn record(kind: Kind, short: &'static str, long: &'static str, fields: &'static [Field]) -> Layout {
    Layout { kind, short, long, fields }
}

const fn first(name: &'static str) -> Field {
    Field { name, tag: None, form: Form::Number, is_optional: false }
}

const fn number(name: &'static str, short: &'static str, long: &'static str) -> Field {
    Field { tag: Some([short, long, short]), ..first(name) }
}

impl Field {
    const fn of(self, form: Form) -> Field {
        Field { form, ..self }
    }

    const fn optional(self) -> Field {
        Field { is_optional: true, ..self }
    }

    const fn formerly(self, old: &'static str) -> Field {
        let Some([short, long, _]) = self.tag else { return self };
        Field { tag: Some([short, long, old]), ..self }
    }
}

const ID: Field = first("id");
const TEXT: Field = first("text").of(Form::Text);
const NAME: Field = number("name", "NM", "NAME").formerly("N").of(Form::Text);
const MEMBERS: Field = number("members", "M", "MEMBERS").of(Form::List);
const GROUP: Field = number("group", "G", "GROUP");
const SCL: Field = number("scl", "X", "SCL").formerly("S").optional();
const TYPE: Field = number("type", "Y", "TYPE").formerly("T");
const VALUE: Field = number("value", "V", "VALUE");
const LENGTH: Field = number("bytes", "L", "LEN");
const BYTES: Field = number("bytes", "B", "BYTES");
const TAG: Field = number("tag", "T", "TAG").formerly("A");
const COMM: Field = number("comm", "C", "COMM");
const COMM_GROUP: Field = number("comm", "G", "GROUP");
const ROOT: Field = number("root", "RT", "ROOT");
const SENT: Field = number("sent", "S", "SENT");
const RECEIVED: Field = number("received", "R", "RECVD");
const DURATION: Field = number("duration", "D", "DUR");
const HANDLE: Field = number("handle", "H", "HANDLEID");
const MATCH_AS_HANDLE: Field = number("match", "H", "HANDLEID");
const MATCH: Field = number("match", "MI", "MATCHID");
const FILE_OP: Field = number("op", "OP", "OPERATION");
const COLLECTIVE_OP: Field = number("op", "CL", "COLL");
const SINCE: Field = number("since", "O", "OTIME");
const CALLS: Field = number("calls", "N", "COUNT").formerly("C");
const EXCLUSIVE: Field = number("exclusive", "E", "EXCL");
const INCLUSIVE: Field = number("inclusive", "I", "INCL");
const SENDS: Field = number("sends", "NS", "NUMSENT");
const RECEIVES: Field = number("receives", "NR", "NUMRECVD");
const ONE_SIDED: &[Field] = &[first("origin"), number("target", "P", "PROCESS"), COMM, TAG, LENGTH, SCL];

const fn file_summary(subject: &'static str) -> [Field; 8] {
    [
        first(subject),
        number("opens", "NO", "NUMOPEN"),
        number("closes", "NC", "NUMCLOSE"),
        number("reads", "NRD", "NUMREAD"),
        number("writes", "NW", "NUMWRITTEN"),
        number("seeks", "NSK", "NUMSEEK"),
        number("read", "BR", "BYTESREAD"),
        number("written", "BW", "BYTESWRITE"),
    ]
}

/// The start of a key-value line. The value's form depends on the type.
pub const KEY_VALUE: &[Field] = &[first("key"), TYPE];
pub const KEY_VALUE_TAG: Tag = ["V", "VALUE", "V"];

use Kind::*;

#[rustfmt::skip]
const EVENTS: &[Layout] = &[
    record(Enter, "E", "ENTER", &[first("function"), SCL]),
    record(Leave, "L", "LEAVE", &[first("function").optional(), SCL]),
    record(Counter, "CNT", "COUNTER", &[first("counter"), VALUE]),
    record(SendMsg, "S", "SEND", &[first("receiver"), LENGTH, TAG, COMM, SCL]),
    record(RecvMsg, "R", "RECEIVE", &[first("sender"), LENGTH, TAG, COMM, SCL]),
    record(BeginCollectiveOperation, "COPB", "COLLOPBEGIN",
        &[first("op"), MATCH_AS_HANDLE, COMM, ROOT, SENT, RECEIVED, SCL]),
    record(EndCollectiveOperation, "COPE", "COLLOPEND", &[first("match")]),
    record(CollectiveOperation, "COP", "COLLOP", &[first("op"), COMM, ROOT, SENT, RECEIVED, DURATION, SCL]),
    record(FileOperation, "F", "FILEOP", &[first("file"), HANDLE, FILE_OP, BYTES, DURATION, SCL]),
    record(BeginFileOperation, "FA", "FILEOPBEGINNEW", &[first("match"), SCL]),
    record(BeginFileOperation, "FB", "FILEOPBEGIN", &[first("match"), SCL]),
    record(EndFileOperation, "FF", "FILEOPENDNEW", &[first("file"), MATCH, HANDLE, FILE_OP, BYTES, SCL]),
    // The older form has no handle; an optional one gives both forms the same positions.
    record(EndFileOperation, "FE", "FILEOPEND",
        &[first("file"), MATCH_AS_HANDLE, HANDLE.optional(), FILE_OP, BYTES, SCL]),
    record(RMAPut, "T", "TRMAPUT", ONE_SIDED),
    record(RMAPutRemoteEnd, "U", "URMAPUTRE", ONE_SIDED),
    record(RMAGet, "G", "GRMAGET", ONE_SIDED),
    record(RMAEnd, "M", "MRMAEND", &[first("remote"), COMM, TAG, SCL]),
    record(BeginProcess, "PB", "PROCESSBEGIN", &[]),
    record(EndProcess, "PE", "PROCESSEND", &[]),
    record(EventComment, "#", "#EVTCOMMENT", &[TEXT]),
    record(NoOp, "N", "NOOP", &[]),
];

#[rustfmt::skip]
const SNAPSHOTS: &[Layout] = &[
    record(EnterSnapshot, "TE", "TENTER", &[first("function"), SINCE, SCL]),
    record(CounterSnapshot, "TCNT", "TCOUNTER", &[first("since"), number("counter", "CNT", "COUNTER"), VALUE]),
    record(SnapshotComment, "TC", "TCOMMENT", &[TEXT]),
    record(SendSnapshot, "TS", "TSEND", &[first("receiver"), SINCE, COMM_GROUP, TAG, LENGTH.optional(), SCL]),
    record(OpenFileSnapshot, "TOF", "TOPENFILE", &[first("file"), SINCE, HANDLE, SCL]),
    record(BeginCollopSnapshot, "TBC", "TBEGINCOLLOP",
        &[first("since"), COLLECTIVE_OP, MATCH_AS_HANDLE, COMM_GROUP, ROOT, SENT, RECEIVED, SCL]),
    record(BeginFileOpSnapshot, "TBF", "TBEGINFILEOP", &[first("since"), MATCH, SCL]),
    record(CollopCountSnapshot, "TCOC", "TCOLLOPCOUNT", &[first("comm"), Field { name: "count", ..CALLS }]),
];

#[rustfmt::skip]
const STATISTICS: &[Layout] = &[
    record(FunctionSummary, "SF", "SUMFUNCTION", &[first("function"), CALLS, EXCLUSIVE, INCLUSIVE]),
    record(FunctionGroupSummary, "SG", "SUMFUNCTIONGROUP", &[first("group"), CALLS, EXCLUSIVE, INCLUSIVE]),
    record(SummaryComment, "SC", "SUMCOMMENT", &[TEXT]),
    record(MessageSummary, "SM", "SUMMESSAGE", &[first("peer"), COMM, TAG, SENDS, RECEIVES, SENT, RECEIVED]),
    record(CollopSummary, "SCO", "SUMCOLLMESSAGE", &[first("comm"), COLLECTIVE_OP, SENDS, RECEIVES, SENT, RECEIVED]),
    record(FileOperationSummary, "SFL", "SUMFILEOPERATION", &file_summary("file")),
    record(FileGroupOperationSummary, "SFLG", "SUMFILEGROUPOPERATION", &file_summary("group")),
];

#[rustfmt::skip]
const MARKERS: &[Layout] = &[
    record(DefMarker, "MD", "MARKERDEF", &[ID, NAME, TYPE]),
    record(Marker, "MS", "MARKERSPOT", &[
        first("marker"), number("time", "T", "TIME"), number("process", "P", "PROCESS"),
        number("text", "V", "VALUE").of(Form::Text),
    ]),
];

#[rustfmt::skip]
const DEFINITIONS: &[Layout] = &[
    record(DefFunction, "DF", "DEFFUNCTION", &[ID, GROUP, NAME, SCL]),
    record(DefProcess, "DP", "DEFPROCESS",
        &[ID, NAME.optional(), number("parent", "PT", "PARENT").formerly("P").optional()]),
    record(DefVersion, "DV", "DEFVERSION", &[first("version").of(Form::Version), TEXT]),
    record(DefUniqueId, "DUI", "DEFUNIQUEID", &[first("uid")]),
    record(DefCreator, "DCR", "DEFCREATOR", &[TEXT]),
    record(DefComment, "DCMT", "DEFCOMMENT", &[TEXT]),
    record(DefTimerResolution, "DTR", "DEFTIMERRESOLUTION", &[first("ticks")]),
    record(DefTimeRange, "DTRG", "DEFTIMERANGE", &[first("min"), number("max", "T", "TIME")]),
    record(DefProcGroup, "DPG", "DEFPROCESSGROUP", &[ID, MEMBERS, NAME]),
    record(DefProcessSubstitutes, "DPS", "DEFPROCESSSUBSTITUTES", &[ID, MEMBERS]),
    record(DefAttributeList, "DA", "DEFATTRIBUTELIST", &[ID, MEMBERS]),
    record(DefProcessOrGroupAttributes, "DPGA", "DEFPROCESSORGROUPATTR", &[ID, Field { name: "attributes", ..VALUE }]),
    record(DefFunctionGroup, "DFG", "DEFFUNCTIONGROUP", &[ID, NAME]),
    record(DefCollectiveOperation, "DCO", "DEFCOLLOP", &[ID, NAME, TYPE]),
    record(DefCounter, "DCNT", "DEFCOUNTER", &[
        ID, GROUP, NAME, number("properties", "P", "PROPERTIES"), GROUP.optional(),
        number("unit", "U", "UNIT").of(Form::Text),
    ]),
    record(DefCounterGroup, "DCG", "DEFCOUNTERGROUP", &[ID, NAME]),
    record(DefCounterAssignments, "DCA", "DEFCOUNTERASSIGNMENTS", &[first("counter"), MEMBERS]),
    record(DefScl, "DS", "DEFSCL", &[ID, number("file", "F", "FILE"), number("line", "LN", "LINE").formerly("L")]),
    record(DefSclFile, "DSF", "DEFSCLFILE", &[ID, NAME]),
    record(DefFile, "DFL", "DEFFILE", &[ID, NAME, GROUP]),
    record(DefFileGroup, "DFLG", "DEFFILEGROUP", &[ID, NAME]),
    record(DefKeyValue, "DK", "DEFKEYVALUE", &[ID, TYPE, NAME, Field { name: "text", ..TAG }.of(Form::Text)]),
    record(DefAuxSamplePoint, "DAUX", "DEFAUXSAMPLEPOINT", &[first("at"), TYPE]),
];
