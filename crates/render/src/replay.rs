//! A machine's settings in words, and the table and chart of run time against one of them.

use tracedrop_replay::{Setting, Sweep};

use crate::charts::Style;
use crate::charts::curves::{Curves, Step};
use crate::picture::{Anchor, Picture, Rect, Target};
use crate::table::{Cell, Table};
use crate::units;

const MIB: f64 = (1 << 20) as f64;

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

/// `current` is ringed if it is one of the steps.
pub fn sweep_chart(sweep: &Sweep, shows_speed_up: bool, current: Option<f64>, style: &Style) -> Picture {
    let figures =
        sweep.runs.iter().map(|&(_, duration_s)| if shows_speed_up { sweep.speed_up(duration_s) } else { duration_s });
    let step = |&(value, duration_s): &(_, Option<f64>)| {
        let outcome = duration_s.zip(sweep.speed_up(duration_s)).map_or("Deadlock".into(), |(duration_s, speed_up)| {
            format!("{}, {} as fast as the slowest", units::seconds(duration_s), Cell::Factor(speed_up))
        });
        let label = setting_text(sweep.setting, value);
        Step { tooltip: format!("{label}\n{outcome}"), label, target: Some(Target::Setting(sweep.setting, value)) }
    };
    let label = |level| if shows_speed_up { format!("{}×", units::quantity(level)) } else { units::seconds(level) };
    let (steps, most) = (sweep.runs.iter().map(step).collect(), figures.clone().flatten().fold(0.0, f64::max));
    let mut curves = Curves::new(setting_name(sweep.setting), steps, most, label, style);
    curves.add(figures.clone(), style.theme.neutral());
    for (index, (figure, &(value, _))) in figures.zip(&sweep.runs).enumerate() {
        let point = curves.point(index, figure.unwrap_or(most / 2.0));
        match figure {
            None => curves.picture.text("deadlock", point, Anchor::Upright, style.theme.muted()),
            Some(_) if value == current => curves.picture.outline(Rect::around(point, 6.0), style.theme.ink()),
            Some(_) => {}
        }
    }
    curves.picture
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
