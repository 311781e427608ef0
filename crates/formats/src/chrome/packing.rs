//! Numbers in as many bytes as they need, written and read without a branch on their size.

/// A read takes a whole word, so this much must follow the last number.
pub const SLACK: [u8; 8] = [0; 8];

/// Appends the bytes of `number` up to its last that is not zero, and says how many they are.
#[inline(always)]
pub fn put_bytes(bytes: &mut Vec<u8>, number: u64) -> u8 {
    let len = 8 - number.leading_zeros() as usize / 8;
    bytes.extend_from_slice(&number.to_le_bytes());
    bytes.truncate(bytes.len() - 8 + len);
    len as u8
}

#[inline(always)]
pub fn get_bytes(bytes: &[u8], at: &mut usize, len: u8) -> u64 {
    let word = u64::from_le_bytes(*bytes[*at..].first_chunk().expect("slack follows"));
    *at += usize::from(len);
    word & !u64::MAX.unbounded_shl(8 * u32::from(len))
}

/// With its length.
#[inline]
pub fn put(bytes: &mut Vec<u8>, number: u64) {
    let at = bytes.len();
    bytes.push(0);
    bytes[at] = put_bytes(bytes, number);
}

#[inline]
pub fn get(bytes: &[u8], at: &mut usize) -> u64 {
    *at += 1;
    get_bytes(bytes, at, bytes[*at - 1])
}

/// Makes a small negative number a small positive one.
#[inline]
pub fn fold(number: u64) -> u64 {
    number << 1 ^ (number as i64 >> 63) as u64
}

#[inline]
pub fn unfold(folded: u64) -> u64 {
    folded >> 1 ^ (folded & 1).wrapping_neg()
}
