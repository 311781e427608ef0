//! A record's fields by its layout: as bare numbers for events, or as named values for definitions and the dump.

use super::cursor::Cursor;
use super::layouts::{Field, Form, Table};
use super::local::Local;
use crate::{Fields, Value};

const FIRST_REFERENCE_TYPE: u8 = 11;

/// Gives the name of a global id, where one is known.
pub type Namer<'a> = &'a dyn Fn(Table, u64) -> Option<String>;

pub struct Decoder<'a> {
    pub local: &'a Local,
    pub namer: Namer<'a>,
}

/// The fields before the first that is no plain number, with ids made global. `body` is left at that field.
#[inline]
pub fn numbers(fields: &[Field], body: &mut Cursor, local: &Local) -> Option<[u64; 6]> {
    let mut numbers = [0; 6];
    for (slot, (_, form)) in numbers.iter_mut().zip(fields).take_while(|(_, field)| !matches!(field.1, Form::List(..)))
    {
        *slot = number(form, body, local)?;
    }
    Some(numbers)
}

#[inline]
fn number(form: &Form, body: &mut Cursor, local: &Local) -> Option<u64> {
    match *form {
        Form::U8 | Form::Code(_) => body.u8().map(u64::from),
        Form::C32 => body.c32().map(u64::from),
        Form::C64 | Form::S64 => body.c64(),
        Form::U64 | Form::F64 => body.u64(),
        Form::Time => body.u64().map(|ticks| local.clock.corrected(ticks).0 as u64),
        Form::Ref(Table::Location) => body.c64().map(|id| local.global_id(Table::Location, id)),
        Form::Ref(table) => body.c32().map(|id| local.global_id(table, id.into())),
        Form::Text | Form::Typed | Form::MetricValue | Form::List(..) | Form::Tail => None,
    }
}

/// One value of a METRIC event.
#[inline]
pub fn metric_value(body: &mut Cursor) -> Option<Value> {
    Some(match (body.u8()?, body.c64()?) {
        (8, bits) => Value::Signed(bits as i64),
        (10, bits) => Value::Float(f64::from_bits(bits)),
        (_, bits) => Value::Unsigned(bits),
    })
}

impl Decoder<'_> {
    pub fn fields(&self, layout: &[Field], body: &mut Cursor) -> Option<Fields> {
        let (mut fields, mut is_in_tail) = (Fields::default(), false);
        for (name, form) in layout {
            match form {
                Form::Tail => is_in_tail = true,
                _ if is_in_tail && body.bytes.is_empty() => break,
                _ => fields.push(*name, self.value(form, body)?),
            }
        }
        Some(fields)
    }

    /// The global attribute ids and the values of an attribute list.
    pub fn attributes(&self, mut body: Cursor, mut take: impl FnMut(u32, Value)) -> Option<()> {
        for _ in 0..body.c32()? {
            let attribute = number(&Form::Ref(Table::Attribute), &mut body, self.local)?;
            take(attribute as u32, self.value(&Form::Typed, &mut body)?);
        }
        Some(())
    }

    fn value(&self, form: &Form, body: &mut Cursor) -> Option<Value> {
        match *form {
            Form::Text => return body.text().map(Value::Text),
            Form::Typed => return self.typed(body),
            Form::MetricValue => return metric_value(body),
            Form::List(count, [(_, item)]) => return self.list(count, body, |body| self.value(item, body)),
            Form::List(count, group) => {
                return self.list(count, body, |body| self.fields(group, body).map(Value::Group));
            }
            _ => {}
        }
        let number = number(form, body, self.local)?;
        let is_wide = matches!(form, Form::C64 | Form::Ref(Table::Location));
        Some(match *form {
            Form::S64 | Form::Time => Value::Signed(number as i64),
            Form::F64 => Value::Float(f64::from_bits(number)),
            Form::U8 | Form::U64 => Value::Unsigned(number),
            Form::Code(names) => Value::named(number, names.get(number as usize).copied()),
            _ if number == if is_wide { u64::MAX } else { u32::MAX.into() } => Value::Undefined,
            Form::Ref(table) => Value::named(number, (self.namer)(table, number).as_deref()),
            _ => Value::Unsigned(number),
        })
    }

    fn list(&self, count: &Form, body: &mut Cursor, item: impl Fn(&mut Cursor) -> Option<Value>) -> Option<Value> {
        (0..number(count, body, self.local)?).map(|_| item(body)).collect::<Option<_>>().map(Value::List)
    }

    fn typed(&self, body: &mut Cursor) -> Option<Value> {
        Some(match body.u8()? {
            1 => Value::Unsigned(body.unsigned(1)?),
            2 => Value::Unsigned(body.unsigned(2)?),
            3 => Value::Unsigned(body.c32()?.into()),
            5 => Value::Signed((body.unsigned(1)? as i8).into()),
            6 => Value::Signed((body.unsigned(2)? as i16).into()),
            7 => Value::Signed((body.c32()? as i32).into()),
            8 => Value::Signed(body.c64()? as i64),
            9 => Value::Float(f32::from_bits(body.unsigned(4)? as u32).into()),
            10 => Value::Float(f64::from_bits(body.u64()?)),
            other => match Table::ALL.get(usize::from(other.wrapping_sub(FIRST_REFERENCE_TYPE))) {
                Some(&table) => self.value(&Form::Ref(table), body)?,
                None => Value::Unsigned(body.c64()?),
            },
        })
    }
}
