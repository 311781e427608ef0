use std::fmt;

use serde::{Deserialize, Serialize};

/// Everything that can be repaired, skipped or guessed while a trace is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    OutOfRoom,
    Portion,
    DamagedArchive,
    MissingFile,
    MissingLocalDefinitions,
    CutShort,
    DamagedFile,
    DroppedRecords,
    UnreadableModule,
    Deadlock,
    BadRecord,
    MissingNames,
    UnknownRecord,
    NoClock,
    UnalignedClock,
    MixedRuns,
    Undefined,
    TimeWentBack,
    EndsBeforeStart,
    UnclosedCall,
    LeaveWithoutEnter,
    BadNesting,
    UnpairedOperation,
    BlindSeek,
    UnmatchedSend,
    UnmatchedReceive,
    ReceiveBeforeSend,
    TotalsOnly,
    CountsOnly,
    NoEvents,
    TooManyAttributes,
}

impl NoticeKind {
    /// What happened, and what was done about it.
    fn explanation(self) -> &'static str {
        use NoticeKind::*;
        match self {
            OutOfRoom => "There was no room for the whole trace, so reading stopped",
            Portion => "Only a part of the trace was loaded, and times count from the start of that",
            DamagedArchive => "An archive is cut short or damaged; whatever it held after that point is missing",
            MissingFile => "A file of the trace is missing, and its events with it",
            MissingLocalDefinitions => "A lane's own definitions are missing, so its names and times may be wrong",
            CutShort => "A file is cut short, as after a killed run; the events after the cut are missing",
            DamagedFile => "A file is damaged; it was read up to the damage, and what follows is missing or unreliable",
            DroppedRecords => "The tracer ran out of memory and dropped records, so the totals are too low",
            UnreadableModule => "A part of the trace has a layout of an unknown version, so it was left out",
            Deadlock => "The replay came to a deadlock, so it is shown only up to there",
            MissingNames => "The file that holds the names is missing, so things go by their numbers",
            EndsBeforeStart => "A state ends before it begins, so it was left out",
            BadRecord => "A malformed record was skipped",
            UnknownRecord => "A record of an unknown kind was counted and skipped",
            NoClock => "The trace gives no clock rate, so each tick is shown as one second",
            UnalignedClock => "A process met no other at a barrier, so its times count from its own first event",
            MixedRuns => "A file is from another run than the first, so no messages are paired between them",
            Undefined => "Something is used but never defined, so it goes by its number",
            TimeWentBack => "An event is dated before the one that precedes it; it was moved up to that time",
            UnclosedCall => "A call was never left; it was closed at the last event of its lane",
            LeaveWithoutEnter => "A leave without an open call was ignored",
            BadNesting => "A call outlasted its caller; it was closed with the caller",
            UnpairedOperation => "An operation lacks its begin or its end, so its duration is unknown",
            BlindSeek => "The tracer did not record where a seek went, so the reads and writes after it have no offset",
            UnmatchedSend => "A sent message has no recorded receive, so it has no arrow and no duration",
            UnmatchedReceive => "A received message has no recorded send, so it has no arrow and no duration",
            ReceiveBeforeSend => "A message arrives before it is sent: the clocks of the processes disagree",
            TotalsOnly => {
                "The trace holds totals and no events, so there are figures for the whole run but no timeline"
            }
            CountsOnly => "Only the number of records of each kind is known, so there is no timeline and no profile",
            TooManyAttributes => "An event's arguments were too many to keep, so they are shown only among the records",
            NoEvents => "The trace holds definitions but no events",
        }
    }

    /// Whether data is missing from the figures, rather than repaired.
    pub fn loses_data(self) -> bool {
        self <= NoticeKind::BadRecord
    }
}

/// Where something is, in words: a file and a line or offset, or a lane.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place(pub String);

impl Place {
    pub fn line(file: &str, line: u64) -> Place {
        Place(format!("{file}, line {line}"))
    }

    pub fn offset(file: &str, offset: u64) -> Place {
        Place(format!("{file}, byte {offset}"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub kind: NoticeKind,
    pub count: u64,
    pub first_place: Place,
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.kind.explanation())?;
        match (self.count, self.first_place.0.as_str()) {
            (1, "") => write!(out, "."),
            (1, place) => write!(out, " ({place})."),
            (count, "") => write!(out, " ({count} times)."),
            (count, place) => write!(out, " ({count} times, first: {place})."),
        }
    }
}

/// One notice of each kind, the gravest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notices(Vec<Notice>);

impl Notices {
    pub fn add(&mut self, kind: NoticeKind, place: impl FnOnce() -> Place) {
        self.add_many(kind, 1, place);
    }

    pub fn add_many(&mut self, kind: NoticeKind, count: u64, place: impl FnOnce() -> Place) {
        match self.0.binary_search_by_key(&kind, |notice| notice.kind) {
            _ if count == 0 => {}
            Ok(index) => self.0[index].count += count,
            Err(index) => self.0.insert(index, Notice { kind, count, first_place: place() }),
        }
    }

    /// Keeps the place that sorts first, so that the result does not depend on which loader finished first.
    pub fn merge(&mut self, other: &Notices) {
        for notice in other.iter() {
            self.add_many(notice.kind, notice.count, || notice.first_place.clone());
            for own in self.0.iter_mut().filter(|own| own.kind == notice.kind) {
                if alphanumeric_sort::compare_str(&notice.first_place.0, &own.first_place.0).is_lt() {
                    own.first_place = notice.first_place.clone();
                }
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Notice> {
        self.0.iter()
    }
}
