use std::ops::Range;

use tracedrop_source::PACKED_MAGIC;

use super::damaged;
use super::frames::framed_bytes;
use crate::Unreadable;

const VERSION: u32 = 1;
pub(super) const HEADER_BYTES: u64 = 36;
pub(super) const CUT_SHORT: &str = "it is cut short";

pub(super) struct Header {
    pub directory_checksum: u32,
    pub directory_bytes: u64,
    /// Without the checksums among them.
    pub page_bytes: u64,
}

impl Header {
    /// Where the frames lie in the file.
    pub fn frames(&self) -> Range<u64> {
        let start = HEADER_BYTES.saturating_add(self.directory_bytes);
        start..start.saturating_add(framed_bytes(self.page_bytes))
    }

    pub fn encode(&self) -> Vec<u8> {
        let fields: [&[u8]; _] = [
            PACKED_MAGIC,
            &VERSION.to_le_bytes(),
            &self.directory_checksum.to_le_bytes(),
            &self.directory_bytes.to_le_bytes(),
            &self.page_bytes.to_le_bytes(),
        ];
        let fields = fields.concat();
        [&fields[..], &crc32fast::hash(&fields).to_le_bytes()].concat()
    }

    /// Every version begins with these 36 bytes, so that damage is not taken for a later release.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Header, Unreadable> {
        let fields = bytes.get(..HEADER_BYTES as usize).ok_or_else(|| damaged(name, CUT_SHORT))?;
        let number =
            |start: usize, len| fields[start..][..len].iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte));
        if !fields.starts_with(PACKED_MAGIC) || number(32, 4) != u64::from(crc32fast::hash(&fields[..32])) {
            return Err(damaged(name, "its header fails its checksum"));
        }
        let version = number(8, 4);
        if version > u64::from(VERSION) {
            return Err(Unreadable(format!(
                "{name} was packed by a newer tracedrop: it is of version {version}, and this release reads up to \
                 version {VERSION}. Open it with a newer release."
            )));
        }
        let directory_checksum = number(12, 4) as u32;
        Ok(Header { directory_checksum, directory_bytes: number(16, 8), page_bytes: number(24, 8) })
    }
}
