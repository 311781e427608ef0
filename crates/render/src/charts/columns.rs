//! Histograms.

use tracedrop_analysis::durations::DurationBin;
use tracedrop_analysis::messages::{Measure, Messages};
use tracedrop_model::Category;

use super::{Style, measure_text, traffic_tooltip};
use crate::axis::{Range, round_step};
use crate::picture::{Anchor, Picture, Rect, Target};
use crate::text::text_width;
use crate::{Colour, units};

const HEIGHT: f32 = 156.0;

pub(super) struct Bin {
    /// Of its left edge.
    pub label: String,
    pub value: f64,
    pub tooltip: String,
    pub target: Option<Target>,
}

fn histogram(bins: Vec<Bin>, title: &str, measure: Measure, colour: Colour, style: &Style) -> Picture {
    split_histogram(bins, (&[], colour), title, measure, colour, style)
}

/// `lower` is a part of each bin's value, with a colour of its own.
pub(super) fn split_histogram(
    bins: Vec<Bin>,
    lower: (&[f64], Colour),
    title: &str,
    measure: Measure,
    colour: Colour,
    style: &Style,
) -> Picture {
    let (mut picture, theme) = (Picture::new(style.width, HEIGHT), style.theme);
    let most = bins.iter().map(|bin| bin.value).fold(0.0, f64::max);
    let step = match measure {
        Measure::Bytes | Measure::Bandwidth => (most / 4.0).max(1.0).log2().ceil().exp2(),
        Measure::Count => round_step((most / 4.0).max(1.0)),
        Measure::Time => round_step((most / 4.0).max(1e-12)),
    };
    let levels = (0..=(most / step) as u32).map(|level| f64::from(level) * step);
    let levels: Vec<_> = levels.map(|level| (level, measure_text(measure, level))).collect();
    let left = levels.iter().map(|(_, text)| text_width(text)).fold(0.0, f32::max) + 6.0;
    let plot = Rect::new(left, 8.0, style.width - left - 2.0, HEIGHT - 44.0);
    let rise = |value: f64| plot.height * (value / most.max(f64::MIN_POSITIVE)) as f32;
    for (level, text) in levels {
        let y = plot.bottom() - rise(level);
        picture.line((plot.left, y), (plot.right(), y), theme.grid());
        picture.text(text, (plot.left - 5.0, y), Anchor::End, theme.muted());
    }
    let (pitch, mut free_from) = (plot.width / bins.len() as f32, 0.0);
    for (index, bin) in bins.into_iter().enumerate() {
        let slot = Rect { left: plot.left + pitch * index as f32, width: pitch, ..plot };
        // One slow call among millions is what people look for, so no bin that has any is invisible.
        let height = if bin.value > 0.0 { rise(bin.value).max(2.0) } else { 0.0 };
        let bar = |height| Rect::new(slot.left, plot.bottom() - height, pitch - (pitch / 8.0).min(2.0), height);
        picture.fill(bar(height), colour);
        if let Some(part) = lower.0.get(index).filter(|&&part| part > 0.0) {
            picture.fill(bar(height * (part / bin.value) as f32), lower.1);
        }
        if slot.left >= free_from && slot.left + text_width(&bin.label) <= style.width {
            free_from = slot.left + text_width(&bin.label) + 16.0;
            picture.line((slot.left, plot.bottom()), (slot.left, plot.bottom() + 4.0), theme.muted());
            picture.text(bin.label, (slot.left, plot.bottom() + 12.0), Anchor::Start, theme.muted());
        }
        picture.hit(slot, bin.tooltip, bin.target.filter(|_| bin.value > 0.0));
    }
    picture.text(title, (plot.middle().0, HEIGHT - 8.0), Anchor::Middle, theme.ink());
    picture
}

pub fn durations(bins: &[DurationBin], style: &Style) -> Picture {
    let bins = bins.iter().map(|bin| Bin {
        label: units::seconds(bin.least_s),
        value: bin.calls as f64,
        tooltip: format!(
            "{} to {}\n{}, {} in all",
            units::seconds(bin.least_s),
            units::seconds(bin.most_s),
            units::counted(bin.calls, "call"),
            units::seconds(bin.total_s)
        ),
        target: Some(Target::Durations(bin.ticks.clone())),
    });
    histogram(bins.collect(), "Duration of a call (log scale)", Measure::Count, style.theme.neutral(), style)
}

pub fn message_sizes(messages: &Messages, measure: Measure, style: &Style) -> Picture {
    let bins = messages.sizes.iter().map(|class| {
        let [least, most] = [class.least_bytes, class.most_bytes].map(units::count);
        Bin {
            label: units::bytes(class.least_bytes as f64),
            value: class.traffic.measure(measure).unwrap_or(0.0),
            tooltip: traffic_tooltip(format!("{least} to {most} bytes"), &class.traffic),
            target: None,
        }
    });
    histogram(bins.collect(), "Size of a message (log scale)", measure, style.theme.category(Category::Mpi), style)
}

pub fn traffic(messages: &Messages, measure: Measure, style: &Style) -> Picture {
    let bins = messages.over_time.iter().map(|bin| Bin {
        label: units::moment(bin.from_s, bin.to_s - bin.from_s),
        value: bin.traffic.measure(measure).unwrap_or(0.0),
        tooltip: traffic_tooltip(Range::between(bin.from_s, bin.to_s).label(), &bin.traffic),
        target: Some(Target::Range { from_s: bin.from_s, to_s: bin.to_s }),
    });
    histogram(bins.collect(), "Time of sending", measure, style.theme.category(Category::Mpi), style)
}
