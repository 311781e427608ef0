//! A machine's settings in words, and the table and chart of run time against one of them.

use tracedrop_replay::{Setting, Sweep};

use crate::axis::round_step;
use crate::charts::Style;
use crate::picture::{Anchor, Form, Picture, Rect, Target};
use crate::table::{Cell, Table};
use crate::text::text_width;
use crate::units;

const MIB: f64 = (1 << 20) as f64;
const HEIGHT: f32 = 200.0;

pub fn setting_name(setting: Setting) -> &'static str {
    match setting {
        Setting::Latency => "Latency",
        Setting::Bandwidth => "Bandwidth",
        Setting::EagerLimit => "Eager limit",
        Setting::CpuSpeed => "CPU speed",
        Setting::Cores => "Cores",
    }
}

pub fn setting_text(setting: Setting, value: Option<f64>) -> String {
    match (setting, value) {
        (Setting::EagerLimit, None) => "as traced".into(),
        (_, None) => "unlimited".into(),
        (Setting::Latency, Some(seconds)) => units::moment(seconds, seconds.max(1e-9) / 1000.0),
        (Setting::Bandwidth, Some(mib_s)) => units::bandwidth(mib_s * MIB),
        (Setting::EagerLimit, Some(bytes)) => units::bytes(bytes),
        (Setting::CpuSpeed, Some(factor)) => format!("{factor}×"),
        (Setting::Cores, Some(cores)) => cores.to_string(),
    }
}

/// Reads what [`setting_text`] writes. A bare bandwidth is in MiB a second.
pub fn parse_setting(setting: Setting, text: &str) -> Result<Option<f64>, String> {
    let text = text.trim();
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    match setting {
        _ if setting.steps().contains(&None) && (text.is_empty() || text == setting_text(setting, None)) => {
            return Ok(None);
        }
        Setting::Latency => units::parse_seconds(text),
        Setting::Bandwidth => {
            number(text).map_or_else(|| Ok(units::parse_bytes(text.trim_end_matches("/s"))? / MIB), Ok)
        }
        Setting::EagerLimit => units::parse_bytes(text),
        Setting::CpuSpeed => {
            let factor = number(text.trim_end_matches(['x', '×'])).filter(|&factor| factor > 0.0);
            factor.ok_or_else(|| "a speed is a factor above 0, such as 2".into())
        }
        Setting::Cores => text.parse::<u32>().map(f64::from).map_err(|_| "cores are a whole number, such as 4".into()),
    }
    .map(Some)
}

pub fn sweep_table(sweep: &Sweep) -> Table {
    let rows = sweep.runs.iter().map(|&(value, duration_s)| {
        let speed_up = sweep.speed_up(duration_s).map_or(Cell::Empty, Cell::Factor);
        [Cell::Text(setting_text(sweep.setting, value)), Cell::seconds(duration_s), speed_up]
    });
    Table::new([("value", setting_name(sweep.setting)), ("duration_s", "Run time"), ("speed_up", "Speed-up")], rows)
}

/// The steps stand at equal distances, and `current` is ringed if it is one of them.
pub fn sweep_chart(sweep: &Sweep, shows_speed_up: bool, current: Option<f64>, style: &Style) -> Picture {
    let (mut picture, theme) = (Picture::new(style.width, HEIGHT), style.theme);
    let figure = |duration_s| if shows_speed_up { sweep.speed_up(duration_s) } else { duration_s };
    let most = sweep.runs.iter().filter_map(|&(_, duration_s)| figure(duration_s)).fold(1e-12, f64::max);
    let step = round_step(most / 5.0);
    let top = (most / step - 1e-9).ceil();
    let label =
        |level: f64| if shows_speed_up { format!("{}×", units::quantity(level)) } else { units::seconds(level) };
    let levels: Vec<_> =
        (0..=top as u32).map(|level| f64::from(level) * step).map(|level| (level, label(level))).collect();
    let left = levels.iter().map(|(_, text)| text_width(text)).fold(0.0, f32::max) + 6.0;
    let plot = Rect::new(left, 10.0, style.width - left - 8.0, HEIGHT - 48.0);
    let y = |value: f64| plot.bottom() - plot.height * (value / (top * step)) as f32;
    for (level, text) in levels {
        picture.line((plot.left, y(level)), (plot.right(), y(level)), theme.grid());
        picture.text(text, (plot.left - 5.0, y(level)), Anchor::End, theme.muted());
    }
    let (pitch, mut points, mut free_until) = (plot.width / sweep.runs.len() as f32, Vec::new(), style.width);
    for (index, &(value, duration_s)) in sweep.runs.iter().enumerate().rev() {
        let (slot, text) =
            (Rect { left: plot.left + pitch * index as f32, width: pitch, ..plot }, setting_text(sweep.setting, value));
        let (x, reach) = (slot.middle().0, text_width(&text) / 2.0);
        let middle = x.min(style.width - reach);
        if middle + reach <= free_until {
            free_until = middle - reach - 4.0;
            picture.line((x, plot.bottom()), (x, plot.bottom() + 4.0), theme.muted());
            picture.text(&text, (middle, plot.bottom() + 13.0), Anchor::Middle, theme.muted());
        }
        let outcome = duration_s.zip(sweep.speed_up(duration_s)).map_or("Deadlock".into(), |(duration_s, speed_up)| {
            format!("{}, {} as fast as the slowest", units::seconds(duration_s), Cell::Factor(speed_up))
        });
        picture.hit(slot, format!("{text}\n{outcome}"), Some(Target::Setting(sweep.setting, value)));
        let Some(point) = figure(duration_s).map(|figure| (x, y(figure))) else {
            picture.text("deadlock", slot.middle(), Anchor::Upright, theme.muted());
            continue;
        };
        picture.fill(Rect::around(point, 3.0), theme.neutral());
        (value == current).then(|| picture.outline(Rect::around(point, 6.0), theme.ink()));
        points.push(point);
    }
    picture.add(Form::Line, points, theme.neutral());
    picture.text(setting_name(sweep.setting), (plot.middle().0, HEIGHT - 8.0), Anchor::Middle, theme.ink());
    picture
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_step_reads_back_as_it_is_shown() {
        for setting in Setting::ALL {
            for step in setting.steps() {
                let read = parse_setting(setting, &setting_text(setting, step)).unwrap();
                assert_eq!(read.map(|value| value as f32), step.map(|value| value as f32), "{setting:?}");
            }
        }
    }
}
