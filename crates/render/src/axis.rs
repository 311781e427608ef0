//! Time along a picture's width.

use serde::{Deserialize, Serialize};
use tracedrop_analysis::Selection;

use crate::picture::{Anchor, Picture};
use crate::text::text_width;
use crate::{Theme, units};

pub const AXIS_HEIGHT: f32 = 22.0;
const TICK_SPACING: f64 = 95.0;

/// A stretch of time in seconds from the first event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub from_s: f64,
    pub to_s: f64,
}

impl Range {
    pub fn between(a_s: f64, b_s: f64) -> Range {
        Range { from_s: a_s.min(b_s), to_s: a_s.max(b_s) }
    }

    /// The selected part of the run, and at least a tick.
    pub fn of(selection: &Selection) -> Range {
        let (span, clock) = (selection.span(), selection.clock);
        Range::between(clock.seconds_at(span.start), clock.seconds_at(span.end.max(span.start.after(1))))
    }

    pub fn length_s(self) -> f64 {
        self.to_s - self.from_s
    }

    /// The moment that lies `fraction` of the way along.
    pub fn at(self, fraction: f64) -> f64 {
        self.from_s + fraction * self.length_s()
    }

    pub fn fraction(self, time_s: f64) -> f64 {
        (time_s - self.from_s) / self.length_s()
    }

    /// `1.2 ms to 1.5 ms`
    pub fn label(self) -> String {
        let [from, to] = [self.from_s, self.to_s].map(|time_s| units::moment(time_s, self.length_s() / 200.0));
        format!("{from} to {to}")
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least `rough`.
pub fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|&step| step >= rough).unwrap_or(10.0 * power)
}

/// Zoomed in, the first tick gives the full time and the others how far they are from it.
pub fn time_axis(range: Range, width: f32, theme: Theme) -> Picture {
    let mut picture = Picture::new(width, AXIS_HEIGHT);
    let step_s = round_step(range.length_s() * TICK_SPACING / f64::from(width));
    let (first, is_deep) = ((range.from_s / step_s - 1e-9).ceil(), range.to_s / step_s > 1e4);
    let (unit, unit_s) = units::time_unit(if is_deep { range.length_s() } else { range.to_s });
    let decimals = ((unit_s / step_s).log10() - 1e-6).ceil().max(0.0) as usize;
    let mut free_from = 0.0;
    for tick in (0..=(f64::from(width) / TICK_SPACING) as u32).map(f64::from) {
        let time_s = (first + tick) * step_s;
        let x = range.fraction(time_s) as f32 * width;
        let label = match is_deep {
            true if tick == 0.0 => units::moment(time_s, step_s),
            true => format!("+{:.decimals$} {unit}", tick * step_s / unit_s),
            false => format!("{:.decimals$} {unit}", time_s.abs() / unit_s),
        };
        if (free_from..width).contains(&(x + 0.01)) {
            picture.line((x, 6.0), (x, AXIS_HEIGHT), theme.muted().faded(0.6));
            free_from = x + text_width(&label) + 6.0;
            if free_from <= width {
                picture.text(label, (x + 4.0, 12.0), Anchor::Start, theme.muted());
            }
        }
    }
    picture
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::picture::Form;

    fn labels(from_s: f64, to_s: f64) -> Vec<String> {
        let shapes = time_axis(Range { from_s, to_s }, 500.0, Theme::Light).shapes.into_iter();
        shapes.filter_map(|shape| if let Form::Text(text, _) = shape.form { Some(text) } else { None }).collect()
    }

    #[test]
    fn ticks_are_round_and_share_a_unit() {
        assert_eq!(labels(0.0, 2.4), ["0.0 s", "0.5 s", "1.0 s", "1.5 s", "2.0 s"]);
    }

    #[test]
    fn deep_in_a_long_run_ticks_count_from_the_first() {
        assert_eq!(labels(3000.00000002, 3000.00000012)[..2], ["3000.00000002 s", "+40 ns"]);
    }
}
