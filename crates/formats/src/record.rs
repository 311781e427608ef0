use std::borrow::Cow;
use std::fmt;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize, Serializer};
use tracedrop_model::{AttributeValue, Definitions, LaneId, Time};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    Undefined,
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Text(String),
    /// An id or a code, with the name that it stands for.
    #[serde(serialize_with = "serialize_named")]
    Named(u64, String),
    List(Vec<Value>),
    Group(Fields),
}

impl Value {
    pub(crate) fn named(number: u64, name: Option<&str>) -> Value {
        name.map_or(Value::Unsigned(number), |name| Value::Named(number, name.to_owned()))
    }

    pub(crate) fn to_attribute(&self, definitions: &mut Definitions) -> AttributeValue {
        match self {
            Value::Unsigned(number) => AttributeValue::Unsigned(*number),
            Value::Signed(number) => AttributeValue::Signed(*number),
            Value::Float(number) => AttributeValue::Float(*number),
            Value::Text(text) | Value::Named(_, text) => AttributeValue::Text(definitions.text(text)),
            other => AttributeValue::Text(definitions.text(&other.to_string())),
        }
    }

    /// Not a number, unless it is one.
    #[inline]
    pub(crate) fn to_float(&self) -> f64 {
        match *self {
            Value::Unsigned(number) => number as f64,
            Value::Signed(number) => number as f64,
            Value::Float(number) => number,
            _ => f64::NAN,
        }
    }

    pub(crate) fn number(&self) -> Option<u64> {
        match *self {
            Value::Unsigned(number) | Value::Named(number, _) => Some(number),
            Value::Signed(number) => Some(number as u64),
            _ => None,
        }
    }
}

/// Values by name, in the order of the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields(pub Vec<(Cow<'static, str>, Value)>);

impl Fields {
    pub(crate) fn push(&mut self, name: impl Into<Cow<'static, str>>, value: Value) {
        self.0.push((name.into(), value));
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// Replaces the number in the field `name`, if there is one, by what `meaning` makes of it.
    pub(crate) fn interpret(&mut self, name: &str, meaning: impl Fn(u64) -> Value) {
        for (_, value) in self.0.iter_mut().filter(|(own, _)| own == name) {
            if let Some(number) = value.number() {
                *value = meaning(number);
            }
        }
    }

    pub(crate) fn number(&self, name: &str) -> Option<u64> {
        self.get(name)?.number()
    }

    /// A 32-bit id. One that is absent or undefined refers to nothing.
    pub(crate) fn id(&self, name: &str) -> u32 {
        self.number(name).map_or(u32::MAX, |number| number as u32)
    }

    pub(crate) fn text(&self, name: &str) -> &str {
        if let Some(Value::Text(text)) = self.get(name) { text } else { "" }
    }

    pub(crate) fn list(&self, name: &str) -> &[Value] {
        if let Some(Value::List(items)) = self.get(name) { items } else { &[] }
    }
}

fn serialize_named<S: Serializer>(id: &u64, name: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("id", Value::Unsigned(*id)), ("name", Value::Text(name.to_owned()))])
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Undefined => write!(out, "undefined"),
            Value::Unsigned(number) => write!(out, "{number}"),
            Value::Signed(number) => write!(out, "{number}"),
            Value::Float(number) => write!(out, "{number:?}"),
            Value::Text(text) => write!(out, "{text:?}"),
            Value::Named(number, name) => write!(out, "{name:?}<{number}>"),
            Value::List(items) => {
                write!(out, "[{}]", items.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
            }
            Value::Group(fields) => write!(out, "{{{fields}}}"),
        }
    }
}

impl fmt::Display for Fields {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, (name, value)) in self.0.iter().enumerate() {
            write!(out, "{}{name}={value}", if index == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}

/// What is known of a record before its fields are decoded.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    /// The format's own name for it.
    pub kind: &'a str,
    pub lane: Option<LaneId>,
    pub time: Option<Time>,
}

#[derive(Clone, Debug)]
pub struct Record<'a> {
    pub header: Header<'a>,
    pub file: &'a str,
    pub fields: Fields,
}

/// A place in a job from which its records can be read on. The default is its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    pub(crate) file: usize,
    pub(crate) offset: u64,
    /// What the reader carries from one record to the next.
    pub(crate) time: Time,
    pub(crate) process: Option<u32>,
    /// In a file that declares its own records: where the last declaration so far ends.
    pub(crate) declarations_end: u64,
}

pub trait RecordVisitor {
    fn wants(&self, header: &Header) -> bool;

    /// Takes a wanted record. Reading from `next` would go on after it.
    fn take(&mut self, record: Record, next: Bookmark) -> ControlFlow<()>;
}
