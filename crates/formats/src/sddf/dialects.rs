//! Whose records these are, told by the names of their fields, and what each says of lane, time and calls.

use tracedrop_model::{Interval, Lane, Time};

use super::packets::{Data, Field};
use super::unverified::TAU_DIRECTION;
use crate::nesting::ticks_of;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dialect {
    Pablo,
    Pvm,
    Lwfs,
    Tau,
    Unknown,
}

impl Dialect {
    pub fn of(fields: &[Field]) -> Dialect {
        let has = |name: &&str| fields.iter().any(|field| field.name == *name && field.dimensions == 0);
        let signs: [(Dialect, &[&str]); 4] = [
            (Dialect::Pablo, &["Seconds", "Processor Number"]),
            (Dialect::Pvm, &["TS", "TU", "TID"]),
            (Dialect::Lwfs, &["timestamp", "pid"]),
            (Dialect::Tau, &["Timestamp", "Processor Number", "Thread Id"]),
        ];
        signs.into_iter().find(|(_, names)| names.iter().all(has)).map_or(Dialect::Unknown, |(dialect, _)| dialect)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LaneKey {
    pub dialect: Dialect,
    pub number: i64,
    pub thread: i64,
}

impl LaneKey {
    pub fn lane(self) -> Lane {
        let LaneKey { number, thread, .. } = self;
        let name = match self.dialect {
            Dialect::Pvm => format!("task t{number:x}"),
            Dialect::Lwfs => format!("process {number}"),
            Dialect::Tau => format!("processor {number} thread {thread}"),
            Dialect::Pablo | Dialect::Unknown => format!("processor {number}"),
        };
        Lane { key: name.clone(), name, ..Lane::default() }
    }
}

pub enum Meaning<'a> {
    Enter(&'a str),
    Leave(&'a str),
    Call(&'a str, Interval),
    Sample(&'a str, f64),
    Instant(&'a str),
    /// Figures for the whole run, which have no place on a timeline.
    Totals,
}

impl Data {
    fn ticks(&self, name: &str, unit_s: f64) -> Option<i64> {
        ticks_of(self.get(name)?.to_float() * unit_s)
    }

    /// None for a record of no dialect, or with a time that is none.
    pub fn stamp(&self) -> Option<(LaneKey, Time)> {
        let dialect = self.descriptor.dialect;
        let (lane_field, ticks) = match dialect {
            Dialect::Pablo => ("Processor Number", self.ticks("Seconds", 1.0)?),
            Dialect::Pvm => ("TID", self.ticks("TS", 1.0)? + self.ticks("TU", 1e-6)?),
            Dialect::Lwfs => ("pid", self.ticks("timestamp", 1.0)?),
            Dialect::Tau => ("Processor Number", self.ticks("Timestamp", 1e-6)?),
            Dialect::Unknown => return None,
        };
        let thread = if dialect == Dialect::Tau { self.integer("Thread Id")? } else { 0 };
        Some((LaneKey { dialect, number: self.integer(lane_field)?, thread }, Time(ticks)))
    }

    /// None if a field that it needs makes no sense.
    pub fn meaning(&self, time: Time) -> Option<Meaning<'_>> {
        let name = self.descriptor.name.as_str();
        let duration = |field| u64::try_from(self.ticks(field, 1.0)?).ok();
        let step = |function, direction: i64| match direction {
            1.. => Meaning::Enter(function),
            0 => Meaning::Instant(name),
            _ => Meaning::Leave(function),
        };
        Some(match self.descriptor.dialect {
            Dialect::Pablo => match name.strip_prefix("HDF ").and_then(|rest| rest.strip_suffix(" Procedure Trace")) {
                Some(procedure) => step(procedure, self.integer("Event Identifier")?),
                None if name.ends_with(" Procedure Summary Trace") => Meaning::Totals,
                None if self.get("Duration").is_none() => Meaning::Instant(name),
                None => Meaning::Call(name, Interval::new(time, time.after(duration("Duration")?))),
            },
            Dialect::Pvm => match name.split_once('(').unwrap_or((name, "")) {
                (function @ "mhf_invoke", _) => Meaning::Instant(function),
                (function, variant) if variant.ends_with(".0)") => Meaning::Enter(function),
                (function, variant) if variant.ends_with(".1)") => Meaning::Leave(function),
                (event, _) => Meaning::Instant(event),
            },
            Dialect::Lwfs => match (name, self.text("data").filter(|own| !own.is_empty()).unwrap_or(name)) {
                ("interval" | "throughput", own) => {
                    Meaning::Call(own, Interval::new(Time(time.0 - duration("duration")? as i64), time))
                }
                ("count", own) => Meaning::Sample(own, self.get("count")?.to_float()),
                (_, own) => Meaning::Instant(own),
            },
            Dialect::Tau => match self.values.get(TAU_DIRECTION).and_then(|value| value.number()).map(|own| own as i64)
            {
                Some(direction @ (1 | -1)) => step(name, direction),
                _ => Meaning::Instant(name),
            },
            Dialect::Unknown => return None,
        })
    }
}
