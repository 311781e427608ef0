//! The binary form: a header that describes the writer's numbers, then packets that each give their length.

use std::rc::Rc;

use tracedrop_model::NoticeKind;

use super::packets::{Data, Descriptor, Descriptors, Field, Item, Parsed, Scalar};
use super::unverified::TYPE_CODES;
use crate::Value;
use crate::numbers::{Numbers, text_until_nul};

pub const MAGIC: &[u8] = b"SDDFB";
const SHORT_HEADER: usize = 19;
const ATTRIBUTES: i64 = 1;
const DESCRIPTOR: i64 = 2;
const DATA: i64 = 3;

#[derive(Clone, Copy)]
pub struct Encoding {
    pub header_len: usize,
    is_big_endian: bool,
    int: usize,
    long: usize,
    float: usize,
    double: usize,
}

impl Encoding {
    pub fn new(head: &[u8]) -> Result<Encoding, &'static str> {
        let header = head.get(5).and_then(|&len| head.get(..len.into())).filter(|own| own.len() >= SHORT_HEADER);
        let header = header.ok_or("its binary SDDF header is cut short")?;
        let floats_at = if header.len() == SHORT_HEADER { 16 } else { 17 };
        let [int, long, float, double] = [14, 15, floats_at, floats_at + 1].map(|at| usize::from(header[at]));
        let has_usual_sizes = [int, long].iter().all(|size| [2, 4, 8].contains(size))
            && [float, double].iter().all(|size| [4, 8].contains(size));
        match header[6] <= 1 && header[7..12] == [0; 5] && has_usual_sizes {
            true => Ok(Encoding { header_len: header.len(), is_big_endian: header[6] == 0, int, long, float, double }),
            false => Err("its numbers are not two's complement and IEEE of the usual sizes, or its text is not ASCII"),
        }
    }

    pub fn packet(self, bytes: &[u8], descriptors: &mut Descriptors) -> Parsed {
        let mut numbers = Numbers { bytes, is_big_endian: self.is_big_endian };
        let [Some(len), Some(kind), Some(tag)] = [(); 3].map(|()| numbers.signed(self.int)) else {
            return Parsed::Incomplete;
        };
        let Some(body_len) = usize::try_from(len).ok().and_then(|len| len.checked_sub(3 * self.int)) else {
            return Parsed::Lost;
        };
        let Some(bytes) = numbers.take(body_len) else { return Parsed::Incomplete };
        let body =
            |has_counted_strings| Body { numbers: Numbers { bytes, ..numbers }, encoding: self, has_counted_strings };
        let item = match kind {
            ATTRIBUTES => [true, false].into_iter().find_map(|form| body(form).attributes()).map(Item::Attributes),
            DESCRIPTOR => [true, false].into_iter().find_map(|form| body(form).descriptor()).map(|descriptor| {
                descriptors.by_tag.insert(tag, Rc::new(descriptor));
                Item::Declaration
            }),
            DATA => descriptors.by_tag.get(&tag).and_then(|descriptor| body(true).data(descriptor)).map(Item::Data),
            _ => Some(Item::Skipped),
        };
        Parsed::Item(item.unwrap_or(Item::Fault(NoticeKind::BadRecord)), len as usize)
    }
}

struct Body<'a> {
    numbers: Numbers<'a>,
    encoding: Encoding,
    /// Or else they end at a NUL.
    has_counted_strings: bool,
}

impl Body<'_> {
    fn count(&mut self) -> Option<usize> {
        self.numbers.signed(self.encoding.int)?.try_into().ok()
    }

    fn string(&mut self) -> Option<String> {
        let len = if self.has_counted_strings { self.count()? } else { memchr::memchr(0, self.numbers.bytes)? + 1 };
        self.numbers.take(len).map(text_until_nul)
    }

    fn attributes(&mut self) -> Option<Vec<(String, String)>> {
        (0..self.count()?).map(|_| Some((self.string()?, self.string()?))).collect()
    }

    fn descriptor(&mut self) -> Option<Descriptor> {
        let (name, _, count) = (self.string()?, self.attributes()?, self.count()?);
        let field = |_| {
            let (name, _) = (self.string()?, self.attributes()?);
            Some(Field { name, scalar: *TYPE_CODES.get(self.count()?)?, dimensions: self.count()? })
        };
        let fields = (0..count).map(field).collect::<Option<_>>()?;
        self.numbers.bytes.is_empty().then(|| Descriptor::new(name, fields))
    }

    fn data(&mut self, descriptor: &Rc<Descriptor>) -> Option<Data> {
        let values = descriptor.fields.iter().map(|field| self.value(field)).collect::<Option<_>>()?;
        Some(Data { descriptor: descriptor.clone(), values })
    }

    fn value(&mut self, field: &Field) -> Option<Value> {
        let cells = (0..field.dimensions).try_fold(1usize, |cells, _| cells.checked_mul(self.count()?))?;
        let Encoding { int, long, float, double, .. } = self.encoding;
        let size = match field.scalar {
            Scalar::Char => return Some(Value::Text(text_until_nul(self.numbers.take(cells)?))),
            Scalar::Int => int,
            Scalar::Long => long,
            Scalar::Float => float,
            Scalar::Double => double,
        };
        let mut cell = || {
            let bits = self.numbers.signed(size)?;
            Some(match field.scalar {
                Scalar::Float | Scalar::Double if size == 4 => Value::Float(f32::from_bits(bits as u32).into()),
                Scalar::Float | Scalar::Double => Value::Float(f64::from_bits(bits as u64)),
                _ => Value::Signed(bits),
            })
        };
        if field.dimensions == 0 { cell() } else { (0..cells).map(|_| cell()).collect::<Option<_>>().map(Value::List) }
    }
}
