//! Keeps the `args` of events until their calls are nested, when they become attributes.

use tracedrop_model::{AttributeValue, Definitions, Id, TextId};

use super::json::{Token, unescaped};
use super::packing::{SLACK, fold, get, put, unfold};
use super::syntax::Event;

/// Beyond either, further arguments are left to the records.
const MOST_PACKED_BYTES: usize = 256 << 20;
const MOST_TEXT_BYTES: usize = 32 << 20;
/// What a text costs in a table besides its characters.
const TEXT_OVERHEAD_BYTES: usize = 64;

/// Each list is a run of keys, forms and values that ends with the key 0, and is known by its position. The one at 0
/// is empty.
pub struct Arguments {
    packed: Vec<u8>,
    text_bytes: usize,
    /// How many events' arguments found no room.
    pub dropped: u64,
}

impl Arguments {
    pub fn new() -> Arguments {
        Arguments { packed: vec![0], text_bytes: 0, dropped: 0 }
    }

    #[inline(never)]
    pub fn keep(&mut self, event: &Event, definitions: &mut Definitions) -> u64 {
        if self.packed.len() > MOST_PACKED_BYTES || self.text_bytes > MOST_TEXT_BYTES {
            self.dropped += u64::from(event.arguments().next().is_some());
            return 0;
        }
        let start = self.packed.len();
        for (key, value) in event.arguments() {
            let key = self.text(&unescaped(key), definitions);
            let (form, bits) = match (whole_number(value), value) {
                (Some(number), _) => (0, fold(number as u64)),
                (_, Token::Bare(digits))
                    if digits.contains(&b'.')
                        && let Some(number) = value.number::<f64>() =>
                {
                    (1, number.to_bits())
                }
                _ => (2, self.text(&value.text(), definitions)),
            };
            put(&mut self.packed, key << 2 | form);
            put(&mut self.packed, bits);
        }
        if self.packed.len() == start {
            return 0;
        }
        self.packed.push(0);
        start as u64
    }

    fn text(&mut self, text: &str, definitions: &mut Definitions) -> u64 {
        let known = definitions.texts.len();
        let id = definitions.text(text);
        self.text_bytes += (definitions.texts.len() - known) * (text.len() + TEXT_OVERHEAD_BYTES);
        id.number().into()
    }

    /// No more can be kept after this.
    pub fn close(&mut self) {
        self.packed.extend(SLACK);
    }

    pub fn list(&self, position: u64) -> impl Iterator<Item = (TextId, AttributeValue)> {
        let mut at = position as usize;
        std::iter::from_fn(move || {
            let head = get(&self.packed, &mut at);
            let (key, bits) = (TextId::from_number((head >> 2) as u32)?, get(&self.packed, &mut at));
            let value = match head & 3 {
                0 => AttributeValue::Signed(unfold(bits) as i64),
                1 => AttributeValue::Float(f64::from_bits(bits)),
                _ => AttributeValue::Text(TextId::from_number(bits as u32)?),
            };
            Some((key, value))
        })
    }
}

/// Also from a string, if it would be printed as it is written: rocprof gives each call several times that way.
fn whole_number(value: Token) -> Option<i64> {
    matches!(value.bytes(), [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] | b"0").then(|| value.number())?
}
