//! What the lines of a Paje file mean, in one pass and in the order of the file.

use tracedrop_model::{
    Attribute, AttributeValue, Definitions, Event, Interval, LaneId, Marker, NoticeKind, Place, Sink, TextId, Time,
};
use tracedrop_source::{Ending, Lines, Shelf, Storage};

use super::containers::Containers;
use super::dictionary::NameSpace;
use super::layouts::{Field, Kind, Layout, Layouts, Line, Parsed};
use super::links::{self, LinkEnd};
use super::shortcut::{Cut, Shortcuts, Subject};
use super::types::Type;
use super::words::{Word, Words};
use super::{Context, Tracer, numbers};
use crate::levels::{Change, Levels};
use crate::plan::notice_for;
use crate::sorter::Sorter;
use crate::{Job, Result};

pub async fn read_events(context: &Context, job: &Job, storage: &dyn Storage, sink: &mut impl Sink) -> Result<()> {
    let (file, shelf) = (&job.files[0], Shelf::new(storage));
    let (mut lines, mut layouts) = (Lines::new(file.open(storage)?), Layouts::default());
    let mut reader = Reader {
        context: *context,
        file: file.name(),
        line_number: 0,
        sink,
        types: NameSpace::default(),
        containers: Containers::new(),
        shortcuts: Shortcuts::default(),
        levels: Levels::new(&shelf),
        link_ends: Sorter::new(&shelf),
        span: Interval::NOTHING,
        counts: Vec::new(),
    };
    while lines.next_completed_slice()?.is_some() {
        let fault = if lines.has_added_newline() { NoticeKind::CutShort } else { NoticeKind::BadRecord };
        reader.read_slice(lines.slice().1, &mut layouts, fault);
        reader.sink.advance(lines.input.take_progress()).await;
    }
    reader.finish(&layouts, lines.input.ending()).await;
    Ok(shelf.check()?)
}

struct Reader<'a, S> {
    context: Context,
    file: &'a str,
    line_number: u64,
    sink: &'a mut S,
    /// All but those of containers, which say nothing that is shown.
    types: NameSpace<Type>,
    containers: Containers,
    /// They are dropped when a new alias hides a name.
    shortcuts: Shortcuts,
    levels: Levels,
    link_ends: Sorter<LinkEnd>,
    span: Interval,
    /// By layout.
    counts: Vec<u64>,
}

impl<S: Sink> Reader<'_, S> {
    /// `fault` is the notice for a bad line.
    #[inline(never)]
    fn read_slice(&mut self, text: &[u8], layouts: &mut Layouts, fault: NoticeKind) {
        let mut words = Words::new(text);
        loop {
            let onward = self.take_shortcuts(&text[words.offset..]);
            words.offset = text.len() - onward.len();
            if !words.next_line() {
                return;
            }
            self.line_number += 1;
            match layouts.parse(&words) {
                Parsed::Line(line) if self.read_line(line, onward).is_some() => self.counts[line.layout.number] += 1,
                Parsed::Line(_) | Parsed::Malformed => self.notice(fault),
                Parsed::Declaration => self.counts.resize(layouts.all.len(), 0),
                Parsed::Nothing => {}
            }
        }
    }

    /// Returns the text from the first line that has none.
    #[inline(never)]
    fn take_shortcuts<'a>(&mut self, mut text: &'a [u8]) -> &'a [u8] {
        while let Some(cut) = Cut::of(text)
            && let Some(subject) = self.shortcuts.get(&cut)
            && let Some(time) = numbers::ticks(cut.time, self.context.decimals)
        {
            self.change_state(subject, time, cut.value);
            self.span.include(Interval::at(time));
            self.counts[subject.layout] += 1;
            self.line_number += 1;
            text = &text[cut.len..];
        }
        text
    }

    /// `onward` is the text from the line's start.
    #[inline(always)]
    fn read_line(&mut self, line: Line, onward: &[u8]) -> Option<()> {
        let Some(time) = line.get(Field::Time) else { return self.read_definition(line) };
        let time = numbers::ticks(time.bytes(), self.context.decimals)?;
        match line.layout.kind {
            Kind::PushState | Kind::PopState | Kind::SetState | Kind::ResetState => self.read_state(line, time, onward),
            _ => self.read_other(line, time),
        }?;
        self.span.include(Interval::at(time));
        Some(())
    }

    #[cold]
    fn read_definition(&mut self, line: Line) -> Option<()> {
        match line.layout.kind {
            Kind::DefineType => {
                let name = line.get(Field::Name)?;
                if self.types.is_only_a_name(line.identifier()?) {
                    self.shortcuts = Shortcuts::default();
                }
                self.types.add(line.identifier()?, name, Type::new(name));
            }
            Kind::DefineValue => {
                let owner = self.types.find(line.get(Field::Type)?)?;
                let colour = line.get(Field::Colour).and_then(|colour| numbers::colour(&colour.text()));
                self.types.items[owner].define_value(line.identifier()?, line.get(Field::Name)?, colour);
            }
            Kind::Unknown => self.notice(NoticeKind::UnknownRecord),
            _ => {}
        }
        Some(())
    }

    #[inline(always)]
    fn read_state(&mut self, line: Line, time: Time, onward: &[u8]) -> Option<()> {
        let (Layout { number, kind, extras, .. }, state_type) = (line.layout, self.type_of(line)?);
        let stack = self.containers.stack(line.get(Field::Container)?, state_type, &self.types.items, self.sink);
        let subject = Subject { layout: *number, kind: *kind, state_type, stack };
        let value = line.get(Field::Value).filter(|_| matches!(kind, Kind::PushState | Kind::SetState));
        self.change_state(subject, time, value);
        for &extra in extras.iter().filter(|_| value.is_some()) {
            let (key, value) = attribute(line, extra, self.sink.definitions());
            self.sink.describe_call(self.containers.stacks[stack].states.track, key, value);
        }
        let place = |word: Option<Word>| word.map(|word| word.bytes().as_ptr_range());
        if extras.is_empty()
            && let Some(cut) = Cut::of(onward)
            && [Some(Word::new(cut.time)), cut.value].map(place) == [line.get(Field::Time), value].map(place)
        {
            self.shortcuts.add(&cut, subject);
        }
        Some(())
    }

    #[inline(always)]
    fn change_state(&mut self, Subject { kind, state_type, stack, .. }: Subject, time: Time, value: Option<Word>) {
        let region = value.map(
            #[inline(always)]
            |value| self.types.items[state_type].region(value, self.context.tracer, self.sink.definitions()),
        );
        let stack = &mut self.containers.stacks[stack];
        match kind {
            Kind::PushState | Kind::PopState => stack.states.push_or_pop(time, region, self.sink),
            // StarPU sets each task twice, the second time with more fields.
            Kind::SetState if (time, region) == (stack.latest, stack.just_set) => {}
            _ => stack.states.replace(time, region, self.sink),
        }
        (stack.latest, stack.just_set) = (time, region.filter(|_| kind == Kind::SetState));
    }

    #[inline(never)]
    fn read_other(&mut self, line: Line, time: Time) -> Option<()> {
        match line.layout.kind {
            Kind::CreateContainer => {
                let (name, parent) = (line.get(Field::Name)?, line.get(Field::Container)?);
                if self.containers.is_only_a_name(line.identifier()?) {
                    self.shortcuts = Shortcuts::default();
                }
                self.containers.create(line.identifier()?, name, parent, self.sink);
            }
            Kind::DestroyContainer => self.containers.destroy(line.get(Field::Name)?, time),
            Kind::NewEvent => self.add_marker(line, time)?,
            Kind::SetVariable => self.change_variable(line, time, Change::Set)?,
            Kind::AddVariable => self.change_variable(line, time, Change::Add)?,
            Kind::SubVariable => self.change_variable(line, time, |step| Change::Add(-step))?,
            Kind::StartLink | Kind::EndLink => self.add_link_end(line, time)?,
            _ => self.read_definition(line)?,
        }
        Some(())
    }

    fn add_marker(&mut self, line: Line, time: Time) -> Option<()> {
        let (event_type, lane) = (self.type_of(line)?, self.containers.lane(line.get(Field::Container)?, self.sink));
        let (event_type, definitions) = (&mut self.types.items[event_type], self.sink.definitions());
        let (name, text) = (event_type.value_text(line.get(Field::Value)?, definitions), event_type.text(definitions));
        self.sink.event(lane, Event::Marker(Marker { time, name, text: Some(text) }));
        self.describe_event(line, lane, time);
        Some(())
    }

    fn change_variable(&mut self, line: Line, time: Time, change: fn(f64) -> Change) -> Option<()> {
        let (value, variable) = (numbers::float(line.get(Field::Value)?.bytes())?, self.type_of(line)?);
        let counter = self.types.items[variable].counter(self.sink.definitions());
        let lane = self.containers.lane(line.get(Field::Container)?, self.sink);
        self.levels.change(lane, counter, time, change(value));
        Some(())
    }

    fn add_link_end(&mut self, line: Line, time: Time) -> Option<()> {
        let (link_type, is_start) = (self.type_of(line)?, line.layout.kind == Kind::StartLink);
        let key =
            links::key(self.containers.find(line.get(Field::Container)?), link_type, line.get(Field::Key)?.bytes());
        let lane = self.containers.lane(line.get(Field::End)?, self.sink);
        let whole = |field| Some(numbers::ticks(line.get(field)?.bytes(), 0)?.0.max(0) as u64);
        let is_value_a_size = self.context.tracer == Tracer::StarPu;
        let bytes = whole(if is_value_a_size { Field::Value } else { Field::Size }).unwrap_or(0);
        self.link_ends.push(time, LinkEnd { key, is_start, lane, bytes, tag: whole(Field::Tag).unwrap_or(0) });
        if let Some(value) = line.get(Field::Value).filter(|_| is_start) {
            let (link_type, definitions) = (&mut self.types.items[link_type], self.sink.definitions());
            let (key, value) = (link_type.text(definitions), link_type.value_text(value, definitions));
            let value = AttributeValue::Text(value);
            self.sink.event(lane, Event::Attribute(Attribute { time, call_depth: None, key, value }));
        }
        self.describe_event(line, lane, time);
        Some(())
    }

    fn describe_event(&mut self, line: Line, lane: LaneId, time: Time) {
        for &extra in &line.layout.extras {
            let (key, value) = attribute(line, extra, self.sink.definitions());
            self.sink.event(lane, Event::Attribute(Attribute { time, call_depth: None, key, value }));
        }
    }

    #[inline(always)]
    fn type_of(&mut self, line: Line) -> Option<usize> {
        let word = line.get(Field::Type)?;
        Some(self.types.find(word).unwrap_or_else(|| self.add_undefined_type(word)))
    }

    #[cold]
    fn add_undefined_type(&mut self, word: Word) -> usize {
        self.notice(NoticeKind::Undefined);
        self.types.add(word, word, Type::new(word))
    }

    #[cold]
    fn notice(&mut self, kind: NoticeKind) {
        self.sink.notice(kind, || Place::line(self.file, self.line_number));
    }

    async fn finish(mut self, layouts: &Layouts, ending: Ending) {
        notice_for(ending).into_iter().for_each(|kind| self.notice(kind));
        self.levels.finish(self.sink).await;
        links::pair(self.link_ends, self.sink).await;
        for identifier in self.containers.finish(self.span.end, self.sink) {
            self.sink.notice(NoticeKind::Undefined, || Place(format!("container {identifier}")));
        }
        self.sink.extend_span(self.span);
        layouts.all.iter().zip(self.counts).for_each(|(layout, count)| self.sink.count_records(&layout.name, count));
    }
}

fn attribute(line: Line, field: usize, definitions: &mut Definitions) -> (TextId, AttributeValue) {
    let word = line.value(field);
    let value = match numbers::number(word.bytes()) {
        Some(number) => number.to_attribute(definitions),
        None => AttributeValue::Text(definitions.text(&word.text())),
    };
    (definitions.text(&line.layout.field_names[field]), value)
}
