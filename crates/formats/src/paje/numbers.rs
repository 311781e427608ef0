//! Times, colours and other numbers.

use tracedrop_model::Time;

use crate::Value;
use crate::digits::leading_digits;

/// More than this many decimal digits may not fit in 64 bits.
const MOST_DIGITS: usize = 19;
const POWERS_OF_TEN: [u64; MOST_DIGITS + 1] = {
    let (mut powers, mut exponent) = ([1; MOST_DIGITS + 1], 1);
    while exponent <= MOST_DIGITS {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// A decimal number times 10^`decimals`, rounded. A float would lose the nanoseconds of a time since 1970.
#[inline(always)]
pub fn ticks(text: &[u8], decimals: i32) -> Option<Time> {
    let (digits, rest) = take_digits(0, text);
    let fraction = rest.strip_prefix(b".").unwrap_or(rest);
    let (digits, rest) = match fraction.split_first_chunk().map(|(&eight, rest)| (leading_digits(eight), rest)) {
        Some(((eight, 8), rest)) => take_digits(digits.wrapping_mul(POWERS_OF_TEN[8]).wrapping_add(eight), rest),
        _ => take_digits(digits, fraction),
    };
    if !rest.is_empty() || text.len() > MOST_DIGITS || text.is_empty() || text == b"." {
        return ticks_of_any(text, decimals);
    }
    scaled(digits, decimals - fraction.len() as i32).map(Time)
}

#[inline(always)]
fn take_digits(mut number: u64, mut text: &[u8]) -> (u64, &[u8]) {
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        (number, text) = (number.wrapping_mul(10).wrapping_add((digit - b'0').into()), rest);
    }
    (number, text)
}

/// Also with a sign, an exponent or very many digits.
fn ticks_of_any(text: &[u8], decimals: i32) -> Option<Time> {
    let (is_negative, text) = match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    };
    let (mantissa, exponent) = match text.iter().position(|byte| byte.eq_ignore_ascii_case(&b'e')) {
        Some(at) => (&text[..at], str::from_utf8(&text[at + 1..]).ok()?.parse::<i16>().ok()?),
        None => (text, 0),
    };
    let point = mantissa.iter().position(|&byte| byte == b'.').unwrap_or(mantissa.len());
    let (whole, fraction) = (&mantissa[..point], mantissa.get(point + 1..).unwrap_or_default());
    let (mut digits, mut shift) = (0, decimals + i32::from(exponent) - fraction.len() as i32);
    whole.first().or(fraction.first())?;
    for byte in whole.iter().chain(fraction) {
        let digit = char::from(*byte).to_digit(10)?;
        if digits < POWERS_OF_TEN[MOST_DIGITS - 1] {
            digits = 10 * digits + u64::from(digit);
        } else {
            shift += 1;
        }
    }
    scaled(digits, shift).map(|ticks| Time(if is_negative { -ticks } else { ticks }))
}

#[inline(always)]
fn scaled(digits: u64, shift: i32) -> Option<i64> {
    let ticks = match POWERS_OF_TEN.get(shift.unsigned_abs() as usize) {
        _ if shift == 0 || digits == 0 => digits,
        Some(&power) if shift > 0 => digits.checked_mul(power)?,
        Some(&power) => (digits + power / 2) / power,
        None => (shift < 0).then_some(0)?,
    };
    ticks.try_into().ok()
}

pub fn float(text: &[u8]) -> Option<f64> {
    str::from_utf8(text).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A number only if it reads back the same, so that `007` and the hex digits `12e4` stay text.
pub fn number(text: &[u8]) -> Option<Value> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    match unsigned {
        [b'0', b'0'..=b'9', ..] | [] => None,
        _ if unsigned.contains(&b'.') => float(text).map(Value::Float),
        _ => {
            let text = str::from_utf8(text).ok()?;
            text.parse().map(Value::Unsigned).or_else(|_| text.parse().map(Value::Signed)).ok()
        }
    }
}

/// Three numbers up to 1 or up to 255, or six hex digits.
pub fn colour(text: &str) -> Option<[u8; 3]> {
    let hex = text.trim_start_matches('#');
    if let (6, Ok(rgb)) = (hex.len(), u32::from_str_radix(hex, 16)) {
        return rgb.to_be_bytes().last_chunk().copied();
    }
    let mut parts = text.split([' ', '\t', ',']).filter(|part| !part.is_empty()).map(|part| float(part.as_bytes()));
    let parts = [parts.next()??, parts.next()??, parts.next()??];
    let scale = if parts.iter().any(|&part| part > 1.0) { 1.0 } else { 255.0 };
    Some(parts.map(|part| (part * scale).round() as u8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_keep_every_digit_that_a_tick_can_hold() {
        for (text, nanoseconds) in [
            ("0", 0),
            (".5", 500_000_000),
            ("2.", 2_000_000_000),
            ("-0.0001", -100_000),
            ("4.81e+00", 4_810_000_000),
            ("1.8265400000000E-01", 182_654_000),
            ("0.0000000015", 2),
            ("12.987654321", 12_987_654_321),
            ("0.99999999", 999_999_990),
            ("1700000000.000000001", 1_700_000_000_000_000_001),
            ("0.33333333333333333333333333", 333_333_333),
            ("1e-400", 0),
        ] {
            assert_eq!(ticks(text.as_bytes(), 9), Some(Time(nanoseconds)), "{text}");
        }
        for text in ["", ".", "-", "e5", "1e", "1.2.3", "1,5", "0.1234567:9", "nan", "1e10", "99999999999999999999"] {
            assert_eq!(ticks(text.as_bytes(), 9), None, "{text}");
        }
    }

    #[test]
    fn colours_come_in_three_spellings() {
        for text in ["1 .2 0", "1.0,0.2,0.0,0.5", "255 51 0", "ff3300"] {
            assert_eq!(colour(text), Some([255, 51, 0]), "{text}");
        }
        assert_eq!(colour("1 0"), None);
    }
}
