//! The `%EventDef` declarations, which say what the words of the other lines are.

use super::dictionary::Dictionary;
use super::words::{Word, Words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    DefineContainerType,
    /// Of states, events, variables or links.
    DefineType,
    DefineValue,
    CreateContainer,
    DestroyContainer,
    SetState,
    PushState,
    PopState,
    ResetState,
    NewEvent,
    SetVariable,
    AddVariable,
    SubVariable,
    StartLink,
    EndLink,
    TraceFile,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Time,
    Name,
    Alias,
    Type,
    Container,
    Value,
    Colour,
    /// The container at this end of a link.
    End,
    Key,
    Size,
    Tag,
}

const FIELD_COUNT: usize = Field::Tag as usize + 1;

impl Kind {
    /// With the fields that it cannot do without.
    fn named(name: &str) -> (Kind, &'static [Field]) {
        use Field::*;
        let valued = &[Time, Container, Type, Value];
        match name.strip_prefix("Paje").unwrap_or_default() {
            "DefineContainerType" => (Kind::DefineContainerType, &[Name]),
            "DefineStateType" | "DefineEventType" | "DefineVariableType" | "DefineLinkType" => {
                (Kind::DefineType, &[Name])
            }
            "DefineEntityValue" => (Kind::DefineValue, &[Name, Type]),
            "CreateContainer" => (Kind::CreateContainer, &[Time, Name, Container]),
            "DestroyContainer" => (Kind::DestroyContainer, &[Time, Name]),
            "SetState" => (Kind::SetState, valued),
            "PushState" => (Kind::PushState, valued),
            "PopState" => (Kind::PopState, &[Time, Container, Type]),
            "ResetState" => (Kind::ResetState, &[Time, Container, Type]),
            "NewEvent" => (Kind::NewEvent, valued),
            "SetVariable" => (Kind::SetVariable, valued),
            "AddVariable" => (Kind::AddVariable, valued),
            "SubVariable" => (Kind::SubVariable, valued),
            "StartLink" => (Kind::StartLink, &[Time, Container, Type, End, Key]),
            "EndLink" => (Kind::EndLink, &[Time, Container, Type, End, Key]),
            "TraceFile" => (Kind::TraceFile, &[]),
            _ => (Kind::Unknown, &[]),
        }
    }

    fn field(self, name: &str) -> Option<Field> {
        let is_link = matches!(self, Kind::StartLink | Kind::EndLink);
        Some(match name {
            "Time" => Field::Time,
            "Name" => Field::Name,
            "Alias" => Field::Alias,
            "Type" | "ContainerType" | "EntityType" => Field::Type,
            "Container" => Field::Container,
            "Value" => Field::Value,
            "Color" => Field::Colour,
            "StartContainer" | "SourceContainer" if self == Kind::StartLink => Field::End,
            "EndContainer" | "DestContainer" if self == Kind::EndLink => Field::End,
            "Key" if is_link => Field::Key,
            "Size" if is_link => Field::Size,
            "Tag" | "MPITAG" if is_link => Field::Tag,
            _ => return None,
        })
    }
}

pub struct Layout {
    /// Its place among all layouts.
    pub number: usize,
    pub name: String,
    pub kind: Kind,
    pub field_names: Vec<String>,
    /// The fields that the format does not know, as places in `field_names`.
    pub extras: Vec<usize>,
    /// For each [`Field`] its word in a line, where the id is word 0. Past any line's end if it is absent.
    positions: [usize; FIELD_COUNT],
    /// No line has enough if the layout lacks a field that its kind needs.
    least_words: usize,
}

impl Layout {
    fn new(number: usize, name: String, field_names: Vec<String>) -> Layout {
        let (kind, needed) = Kind::named(&name);
        let (mut positions, mut extras) = ([usize::MAX; FIELD_COUNT], Vec::new());
        for (index, name) in field_names.iter().enumerate() {
            match kind.field(name) {
                Some(field) if positions[field as usize] == usize::MAX => positions[field as usize] = index + 1,
                _ => extras.push(index),
            }
        }
        if kind == Kind::DestroyContainer && positions[Field::Name as usize] == usize::MAX {
            positions.swap(Field::Name as usize, Field::Container as usize);
        }
        let is_usable = needed.iter().all(|&field| positions[field as usize] != usize::MAX);
        // Writers leave out a colour that they have declared, if it comes last.
        let optional = usize::from(positions[Field::Colour as usize] == field_names.len());
        let least_words = if is_usable { 1 + field_names.len() - optional } else { usize::MAX };
        Layout { number, name, kind, field_names, extras, positions, least_words }
    }
}

/// A line that has the words that its layout asks for.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub layout: &'a Layout,
    words: &'a Words<'a>,
}

impl<'a> Line<'a> {
    #[inline(always)]
    pub fn get(self, field: Field) -> Option<Word<'a>> {
        self.words.get(self.layout.positions[field as usize])
    }

    /// What other lines call the object that this one defines.
    pub fn identifier(self) -> Option<Word<'a>> {
        self.get(Field::Alias).filter(|alias| !alias.bytes().is_empty()).or(self.get(Field::Name))
    }

    /// The word for one of the layout's field names.
    pub fn value(self, field: usize) -> Word<'a> {
        self.words.get(1 + field).unwrap_or_default()
    }
}

pub enum Parsed<'a> {
    Line(Line<'a>),
    Declaration,
    /// Blank, or a comment.
    Nothing,
    Malformed,
}

#[derive(Default)]
pub struct Layouts {
    by_id: Dictionary,
    pub all: Vec<Layout>,
    /// The name, id and field names of a declaration that has not ended yet.
    unfinished: Option<(String, Vec<u8>, Vec<String>)>,
}

impl Layouts {
    #[inline(always)]
    pub fn parse<'a>(&'a mut self, words: &'a Words<'a>) -> Parsed<'a> {
        let Some(id) = words.get(0) else { return Parsed::Nothing };
        if id.bytes().starts_with(b"%") {
            return self.declare(words).map_or(Parsed::Malformed, |()| Parsed::Declaration);
        }
        match self.by_id.get(id).map(|number| &self.all[number]) {
            Some(layout) if words.count() >= layout.least_words => Parsed::Line(Line { layout, words }),
            _ => Parsed::Malformed,
        }
    }

    #[cold]
    fn declare(&mut self, words: &Words) -> Option<()> {
        let first = Word::new(&words.get(0)?.bytes()[1..]);
        let mut words = Some(first).filter(|word| !word.bytes().is_empty()).into_iter().chain(words.iter().skip(1));
        let Some(keyword) = words.next() else { return Some(()) };
        match keyword.bytes() {
            b"EventDef" => {
                self.unfinished = Some((words.next()?.text().into(), words.next()?.bytes().into(), Vec::new()));
            }
            b"EndEventDef" => {
                let (name, id, field_names) = self.unfinished.take()?;
                self.by_id.add(Word::new(&id), self.all.len());
                self.all.push(Layout::new(self.all.len(), name, field_names));
            }
            _ => self.unfinished.as_mut()?.2.push(keyword.text().into()),
        }
        Some(())
    }
}
