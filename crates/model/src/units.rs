//! Numbers as people read and type them.

const TIME_UNITS: [(&str, f64); 5] = [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9), ("ps", 1e-12)];
const BYTE_UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

fn three_digits(value: f64) -> String {
    let decimals = [9.995, 99.95].iter().filter(|&&limit| value.abs() < limit).count();
    format!("{value:.decimals$}")
}

/// The largest unit of which `seconds` is at least one, and its length.
pub fn time_unit(seconds: f64) -> (&'static str, f64) {
    TIME_UNITS.into_iter().find(|(_, unit_s)| seconds.abs() >= unit_s * 0.9995).unwrap_or(TIME_UNITS[4])
}

/// A duration, to three digits.
pub fn seconds(seconds: f64) -> String {
    let (name, unit_s) = time_unit(seconds);
    match seconds {
        0.0 => "0 s".into(),
        _ if seconds >= 999.5 => format!("{} s", count(seconds.round() as u64)),
        _ => format!("{} {name}", three_digits(seconds / unit_s)),
    }
}

/// A point in time, with the digits that tell it from one `resolution_s` away.
pub fn moment(seconds: f64, resolution_s: f64) -> String {
    let (name, unit_s) = if seconds == 0.0 { TIME_UNITS[0] } else { time_unit(seconds) };
    let decimals = ((unit_s / resolution_s).log10() - 1e-6).ceil().clamp(0.0, 12.0) as usize;
    format!("{} {name}", without_trailing_zeros(&format!("{:.decimals$}", seconds / unit_s)))
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

pub fn count(count: u64) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `3 lanes`, `1 lane`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub fn bytes(bytes: f64) -> String {
    let power = (bytes.max(1.0).log2() / 10.0).min(6.0) as usize;
    let value = bytes / 1024f64.powi(power as i32);
    let digits = if power == 0 { format!("{value:.0}") } else { three_digits(value) };
    format!("{} {}", without_trailing_zeros(&digits), BYTE_UNITS[power])
}

pub fn bandwidth(bytes_per_s: f64) -> String {
    format!("{}/s", bytes(bytes_per_s))
}

pub fn share(fraction: f64) -> String {
    if fraction > 0.0 && fraction < 0.0005 { "<0.1%".into() } else { format!("{:.1}%", 100.0 * fraction) }
}

/// Any quantity, to three digits, with a metric prefix.
pub fn quantity(value: f64) -> String {
    let power = (value.abs().max(1.0).log10() / 3.0).min(6.0) as usize;
    if value != 0.0 && value.abs() < 0.1 {
        return format!("{value:.2e}");
    }
    let digits = three_digits(value / 1000f64.powi(power as i32));
    format!("{}{}", without_trailing_zeros(&digits), ["", " k", " M", " G", " T", " P", " E"][power])
}

/// A counter's value with its unit, which may be empty or begin with `/`.
pub fn amount(value: f64, unit: &str) -> String {
    match unit {
        "B" | "Bytes" | "bytes" if value >= 0.0 => bytes(value),
        "B/s" | "Bytes/s" | "bytes/s" if value >= 0.0 => bandwidth(value),
        _ => with_unit(quantity(value), unit),
    }
}

/// The two ends of a scale, with all their digits if three do not tell them apart.
pub fn amounts(ends: [f64; 2], unit: &str) -> [String; 2] {
    let are_close = ends[0] != ends[1] && (ends[1] - ends[0]).abs() < ends[1].abs() / 20.0;
    ends.map(|value| if are_close { with_unit((value as f32).to_string(), unit) } else { amount(value, unit) })
}

fn with_unit(number: String, unit: &str) -> String {
    format!("{number}{}{unit}", if unit.starts_with(char::is_alphanumeric) { " " } else { "" })
}

/// Reads `0.25`, `1.5ms` or `1.5 ms`.
pub fn parse_seconds(text: &str) -> Result<f64, String> {
    let number = text.trim().trim_end_matches(char::is_alphabetic);
    let unit_s = match text.trim()[number.len()..].to_lowercase().as_str() {
        "" => Some(1.0),
        "h" => Some(3600.0),
        "min" => Some(60.0),
        "us" | "μs" => Some(1e-6),
        typed => TIME_UNITS.into_iter().find(|&(name, _)| name == typed).map(|(_, unit_s)| unit_s),
    };
    let seconds = number.trim().parse::<f64>().ok().zip(unit_s).map(|(value, unit_s)| value * unit_s);
    seconds
        .filter(|seconds| seconds.is_finite() && *seconds >= 0.0)
        .ok_or_else(|| "a time is seconds from the first event, such as 0.25, or has a unit, such as 1.5ms".into())
}

/// Reads `4096`, `4KiB` or `4 kB`.
pub fn parse_bytes(text: &str) -> Result<f64, String> {
    let number = text.trim().trim_end_matches(char::is_alphabetic);
    let unit = text.trim()[number.len()..].to_lowercase();
    let factor = match unit.split_at_checked(1).map(|(prefix, rest)| ("kmgt".find(prefix), rest)) {
        _ if unit.is_empty() || unit == "b" => Some(1.0),
        Some((Some(power), "" | "ib")) => Some(1024f64.powi(power as i32 + 1)),
        Some((Some(power), "b")) => Some(1000f64.powi(power as i32 + 1)),
        _ => None,
    };
    let bytes = number.trim().parse::<f64>().ok().zip(factor).map(|(value, factor)| value * factor);
    bytes
        .filter(|bytes| bytes.is_finite() && *bytes >= 0.0)
        .ok_or_else(|| "a size is bytes, or has a unit, such as 32KiB".into())
}

/// The length of a time window.
pub fn parse_window(text: &str) -> Result<f64, String> {
    let size_s = parse_seconds(text).ok().filter(|&size_s| size_s > 0.0);
    size_s.ok_or_else(|| "a window is longer than 0, in seconds or with a unit, such as 0.25 or 1.5ms".into())
}

/// The size of a file region.
pub fn parse_region(text: &str) -> Result<u64, String> {
    let size = parse_bytes(text).ok().filter(|&size| size >= 1.0).map(|size| size.round() as u64);
    size.ok_or_else(|| "a region is 1 byte or more, in bytes or with a unit, such as 4096 or 4MiB".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_moves_to_the_next_unit() {
        assert_eq!([0.0009999, 0.01234, 4321.0, 2e-9].map(seconds), ["1.00 ms", "12.3 ms", "4,321 s", "2.00 ns"]);
        assert_eq!([0.0, 1023.0, 1536.0, 4194304.0].map(bytes), ["0 B", "1023 B", "1.5 KiB", "4 MiB"]);
    }

    #[test]
    fn a_moment_keeps_a_nanosecond_of_an_hour() {
        assert_eq!(moment(3599.000000001, 1e-9), "3599.000000001 s");
        assert_eq!(moment(0.25, 0.05), "250 ms");
    }

    #[test]
    fn times_are_read_with_or_without_a_unit() {
        for text in ["0.0015", "1.5ms", " 1.5 ms ", "1500us", "1500 µs", "1.5e-3s"] {
            assert!((parse_seconds(text).unwrap() - 0.0015).abs() < 1e-15, "{text}");
        }
        for text in ["", "ms", "-1", "nan", "inf", "1.5 miles", "1,5"] {
            assert!(parse_seconds(text).is_err(), "{text}");
        }
    }
}
