//! Writes FxT files from lines of text.

#[derive(Clone, Copy)]
pub struct Writer {
    pub is_big_endian: bool,
    pub word_bytes: usize,
    pub event_block: u64,
}

pub const USUAL: Writer = Writer { is_big_endian: false, word_bytes: 8, event_block: 0x201 };
pub const PRIVATE_PROCESS: &str = "secret-editor";

impl Writer {
    fn number(self, number: u64, len: usize) -> Vec<u8> {
        if self.is_big_endian { number.to_be_bytes()[8 - len..].into() } else { number.to_le_bytes()[..len].into() }
    }

    fn block(self, kind: u64, content: &[u8]) -> Vec<u8> {
        [&self.number(16 + content.len() as u64, 8), &self.number(kind, 4), &[0; 4][..], content].concat()
    }

    /// `time code parameters`, with the code in hex. A parameter that is no number is a string.
    fn event(self, line: &str) -> Vec<u8> {
        let (words, len): (Vec<_>, _) = (line.split_whitespace().collect(), self.word_bytes);
        let parameter = |word: &&str| match word.parse::<i64>() {
            Ok(number) => self.number(number as u64, len),
            Err(_) => word.bytes().chain(std::iter::repeat(0)).take(word.len().next_multiple_of(len)).collect(),
        };
        let parameters: Vec<u8> = words[2..].iter().flat_map(parameter).collect();
        let head = u64::from_str_radix(words[1], 16).unwrap() << 8 | (parameters.len() / len + 1) as u64;
        [self.number(words[0].parse().unwrap(), 8), self.number(0, len), self.number(head, len), parameters].concat()
    }

    /// Events are separated by semicolons.
    pub fn file(self, events: &str) -> Vec<u8> {
        let uname = [&self.number(12, 4), &b"Linux\0node7\0"[..]].concat();
        let processes = [self.number(9, 8), format!("{PRIVATE_PROCESS:\0<16}").into(), vec![0; 8]].concat();
        let header = [self.block(0x10, &self.number(1, 4)), self.block(0x11, &uname), self.block(0x14, &processes)];
        let events: Vec<u8> =
            events.split(';').filter(|line| !line.trim().is_empty()).flat_map(|line| self.event(line)).collect();
        let architecture: u32 = if self.is_big_endian { 0x1_0000 } else { 2 };
        [architecture.to_be_bytes().into(), self.block(1, &header.concat()), self.block(self.event_block, &events)]
            .concat()
    }
}
