//! Decimal integers, eight digits at a time: their lengths vary too much for a loop over bytes to be predicted.

const EACH_BYTE: u64 = u64::MAX / 0xff;
const POWERS_OF_TEN: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The number that the first of these bytes spell, and how many of them are digits.
#[inline(always)]
pub(crate) fn leading_digits(text: [u8; 8]) -> (u64, usize) {
    let digits = u64::from_le_bytes(text) ^ (EACH_BYTE * 0x30);
    let len = ((digits | digits.wrapping_add(EACH_BYTE * 6)) & (EACH_BYTE * 0xf0)).trailing_zeros() / 8;
    // Neighbours join in three steps: to pairs, to fours, and to all eight.
    let digits = digits.unbounded_shl(64 - 8 * len);
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    ((fours * 10_000 + (fours >> 32)) & 0xffff_ffff, len as usize)
}

/// Like [`leading_digits`], and with no branch either.
#[inline(always)]
pub(crate) fn up_to_sixteen_digits(text: &[u8; 16]) -> (u64, usize) {
    let eight_from = |start: usize| leading_digits(*text[start.min(8)..].first_chunk().expect("eight are left"));
    let (high, high_len) = eight_from(0);
    let (low, low_len) = eight_from(high_len);
    (high * POWERS_OF_TEN[low_len.min(8)] + low, high_len + low_len)
}

/// Takes an integer off the front of `text`. It wraps around, as a negative one does.
#[inline(always)]
pub(crate) fn take_integer(text: &mut &[u8]) -> Option<u64> {
    if let Some((number, len @ 1..8)) = text.first_chunk().copied().map(leading_digits) {
        *text = &text[len..];
        return Some(number);
    }
    take_any_integer(text)
}

#[inline]
fn take_any_integer(text: &mut &[u8]) -> Option<u64> {
    let is_negative = text.first() == Some(&b'-');
    let (mut rest, mut number) = (&text[usize::from(is_negative)..], 0u64);
    rest.first().filter(|byte| byte.is_ascii_digit())?;
    loop {
        let eight =
            rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
        let (digits, len) = leading_digits(eight);
        (number, rest) = (number.wrapping_mul(POWERS_OF_TEN[len]).wrapping_add(digits), &rest[len..]);
        if len < 8 {
            *text = rest;
            return Some(if is_negative { number.wrapping_neg() } else { number });
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn any_integer_is_read_up_to_its_end(number: i64, shift in 0..64, zeros in 0..24usize, rest in "([^0-9].{0,9})?") {
            let number = number >> shift;
            let text = format!("{number:0zeros$}{rest}");
            let mut unread = text.as_bytes();
            prop_assert_eq!(take_integer(&mut unread), Some(number as u64));
            prop_assert_eq!(unread, rest.as_bytes());
        }
    }
}
