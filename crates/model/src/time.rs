use serde::{Deserialize, Serialize};

/// A moment, in ticks of the trace's clock. Ticks pass 2^53, so they become floats only through a [`Clock`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Time(pub i64);

impl Time {
    pub const MIN: Time = Time(i64::MIN);
    pub const MAX: Time = Time(i64::MAX);

    /// Ticks near 2^64 are what a tracer writes for a time just before zero.
    #[inline]
    pub fn from_unsigned(ticks: u64) -> Time {
        Time(ticks as i64)
    }

    /// The ticks from `earlier`, which must not be later.
    #[inline]
    pub fn since(self, earlier: Time) -> u64 {
        self.0.wrapping_sub(earlier.0) as u64
    }

    #[inline]
    pub fn after(self, ticks: u64) -> Time {
        Time(self.0.saturating_add_unsigned(ticks))
    }
}

/// A stretch of time. As a window it excludes its end; as the span of some events it includes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interval {
    pub start: Time,
    pub end: Time,
}

impl Interval {
    pub const ALL: Interval = Interval { start: Time::MIN, end: Time::MAX };
    /// What [`Interval::include`] starts from.
    pub const NOTHING: Interval = Interval { start: Time::MAX, end: Time::MIN };

    /// An end before the start is moved to the start.
    #[inline]
    pub fn new(start: Time, end: Time) -> Interval {
        Interval { start, end: end.max(start) }
    }

    #[inline]
    pub fn at(time: Time) -> Interval {
        Interval { start: time, end: time }
    }

    #[inline]
    pub fn is_nothing(self) -> bool {
        self.end < self.start
    }

    #[inline]
    pub fn ticks(self) -> u64 {
        self.end.max(self.start).since(self.start)
    }

    #[inline]
    pub fn include(&mut self, other: Interval) {
        self.start = self.start.min(other.start);
        self.end = self.end.max(other.end);
    }

    #[inline]
    pub fn contains(self, time: Time) -> bool {
        self.start <= time && time < self.end
    }

    /// Whether this window holds every event of `span`.
    #[inline]
    pub fn covers(self, span: Interval) -> bool {
        self.start <= span.start && span.end < self.end
    }

    /// Whether this window may hold an event of `span`.
    #[inline]
    pub fn meets(self, span: Interval) -> bool {
        self.start <= span.end && span.start < self.end
    }

    #[inline]
    pub fn clamp(self, time: Time) -> Time {
        time.max(self.start).min(self.end)
    }

    /// The part of `span` inside this window.
    #[inline]
    pub fn clip(self, span: Interval) -> Interval {
        Interval { start: self.clamp(span.start), end: self.clamp(span.end) }
    }
}

/// Converts between ticks and the seconds that people see, which count from the trace's first event.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    pub span: Interval,
    pub ticks_per_second: u64,
}

impl Clock {
    pub fn seconds(&self, ticks: impl Into<u128>) -> f64 {
        ticks.into() as f64 / self.ticks_per_second as f64
    }

    pub fn duration_s(&self) -> f64 {
        self.seconds(self.span.ticks())
    }

    pub fn seconds_at(&self, time: Time) -> f64 {
        let ticks = time.0.abs_diff(self.span.start.0) as f64;
        (if time < self.span.start { -ticks } else { ticks }) / self.ticks_per_second as f64
    }

    /// The tick nearest to `seconds`.
    pub fn time_at(&self, seconds: f64) -> Time {
        self.offset((seconds * self.ticks_per_second as f64).round())
    }

    /// The tick during which `seconds` falls.
    pub fn tick_holding(&self, seconds: f64) -> Time {
        self.offset((seconds * self.ticks_per_second as f64).floor())
    }

    /// A window that reaches the end of the trace also holds the events of its last tick.
    pub fn window(&self, from_s: Option<f64>, to_s: Option<f64>) -> Interval {
        let start = from_s.map(|s| self.time_at(s)).filter(|&start| start > self.span.start);
        let end = to_s.map(|s| self.time_at(s)).filter(|&end| end < self.span.end);
        Interval::new(start.unwrap_or(Time::MIN), end.unwrap_or(Time::MAX))
    }

    fn offset(&self, ticks: f64) -> Time {
        Time(self.span.start.0.saturating_add(ticks as i64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORIGIN: i64 = 1_700_000_000_000_000_001;
    const CLOCK: Clock = Clock {
        span: Interval { start: Time(ORIGIN), end: Time(ORIGIN + 3_600_000_000_000) },
        ticks_per_second: 1_000_000_000,
    };

    #[test]
    fn a_nanosecond_survives_an_hour_after_a_huge_origin() {
        let time = Time(ORIGIN + 3_599_999_999_999);
        assert_eq!(CLOCK.time_at(CLOCK.seconds_at(time)), time);
    }

    #[test]
    fn a_window_up_to_the_end_holds_the_last_event() {
        assert!(CLOCK.window(Some(1.0), Some(3600.0)).contains(CLOCK.span.end));
        assert!(!CLOCK.window(None, Some(1.0)).contains(Time(ORIGIN + 1_000_000_000)));
    }
}
