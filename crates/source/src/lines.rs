use crate::{Error, Input, Result};

/// Small enough to stay in the processor's cache between being read and being parsed.
const SLICE_BYTES: usize = 256 << 10;
const LINE_LIMIT_MIB: usize = 64;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Cuts a text file into slices of whole lines.
pub struct Lines {
    pub input: Input,
    buffer: Vec<u8>,
    /// The buffer holds the slice last handed out up to here, and then the start of a line up to `filled`.
    handed_out: usize,
    filled: usize,
    bytes_before_buffer: u64,
    has_added_newline: bool,
}

impl Lines {
    pub fn new(input: Input) -> Lines {
        Lines {
            buffer: vec![0; input.buffer_size(SLICE_BYTES)],
            input,
            handed_out: 0,
            filled: 0,
            bytes_before_buffer: 0,
            has_added_newline: false,
        }
    }

    /// The next slice, which ends in a newline, and its distance from where reading began.
    pub fn next_slice(&mut self) -> Result<Option<(u64, &[u8])>> {
        self.buffer.copy_within(self.handed_out..self.filled, 0);
        self.bytes_before_buffer += self.handed_out as u64;
        self.filled -= std::mem::take(&mut self.handed_out);
        loop {
            self.filled += self.input.fill(&mut self.buffer[self.filled..])?;
            if let Some(newline) = memchr::memrchr(b'\n', &self.buffer[..self.filled]) {
                self.handed_out = newline + 1;
                return Ok(Some(self.slice()));
            }
            if self.filled < self.buffer.len() {
                return Ok(None);
            }
            if self.filled >= LINE_LIMIT_MIB << 20 {
                return Err(Error::LineTooLong { path: self.input.path().to_owned(), limit_mib: LINE_LIMIT_MIB });
            }
            self.buffer.resize(2 * self.filled, 0);
        }
    }

    /// Like [`Lines::next_slice`], but a last line that lacks its newline is given one.
    pub fn next_completed_slice(&mut self) -> Result<Option<(u64, &[u8])>> {
        if self.next_slice()?.is_none() {
            if self.filled == 0 {
                return Ok(None);
            }
            self.buffer[self.filled] = b'\n';
            self.filled += 1;
            self.handed_out = self.filled;
            self.has_added_newline = true;
        }
        Ok(Some(self.slice()))
    }

    /// Whether the last slice was a line without its newline.
    pub fn has_added_newline(&self) -> bool {
        self.has_added_newline
    }

    /// The last slice again.
    pub fn slice(&self) -> (u64, &[u8]) {
        let has_mark = self.bytes_before_buffer == 0 && self.buffer.starts_with(BYTE_ORDER_MARK);
        let start = if has_mark { BYTE_ORDER_MARK.len() } else { 0 };
        (self.bytes_before_buffer + start as u64, &self.buffer[start..self.handed_out])
    }

    /// After the last slice: what follows the last newline.
    pub fn unterminated_line(&self) -> &[u8] {
        let line = &self.buffer[self.handed_out..self.filled];
        line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Memory;

    #[test]
    fn slices_end_at_lines_however_long_and_lose_nothing() {
        let body = format!("{}{}\n", "short\n".repeat(100_000), "x".repeat(3 * SLICE_BYTES));
        let memory = Memory::default();
        let entry = memory.add("a", format!("\u{feff}{body}tail").as_bytes());
        let mut lines = Lines::new(entry.open(&memory).unwrap());
        let mut seen = Vec::new();
        while let Some((offset, slice)) = lines.next_slice().unwrap() {
            assert_eq!(offset as usize, seen.len() + BYTE_ORDER_MARK.len());
            assert!(slice.ends_with(b"\n"));
            seen.extend_from_slice(slice);
        }
        assert!(seen == body.as_bytes());
        assert_eq!(lines.unterminated_line(), b"tail");
    }
}
