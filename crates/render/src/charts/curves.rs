//! Lines over steps that stand at equal distances.

use tracedrop_analysis::comparison::Scaling;
use tracedrop_model::Category;

use super::Style;
use super::legend::LEGEND_HEIGHT;
use crate::axis::round_step;
use crate::picture::{Anchor, Form, Picture, Point, Rect, Target};
use crate::text::text_width;
use crate::{Colour, units};

const HEIGHT: f32 = 200.0;

pub(crate) struct Step {
    pub label: String,
    pub tooltip: String,
    pub target: Option<Target>,
}

/// Axes and their labels, for lines to be added to.
pub(crate) struct Curves {
    pub picture: Picture,
    plot: Rect,
    top: f64,
    steps: usize,
}

impl Curves {
    pub fn new(title: &str, steps: Vec<Step>, most: f64, label: impl Fn(f64) -> String, style: &Style) -> Curves {
        let (theme, level) = (style.theme, round_step(most.max(1e-12) / 5.0));
        let levels: Vec<_> =
            (0..=(most / level - 1e-9).ceil().max(1.0) as u32).map(|own| f64::from(own) * level).collect();
        let left = levels.iter().map(|&level| text_width(&label(level))).fold(0.0, f32::max) + 6.0;
        let plot = Rect::new(left, 10.0, style.width - left - 8.0, HEIGHT - 48.0);
        let mut curves = Curves {
            picture: Picture::new(style.width, HEIGHT),
            plot,
            top: levels[levels.len() - 1],
            steps: steps.len(),
        };
        for level in levels {
            let y = curves.point(0, level).1;
            curves.picture.line((plot.left, y), (plot.right(), y), theme.grid());
            curves.picture.text(label(level), (plot.left - 5.0, y), Anchor::End, theme.muted());
        }
        let (pitch, mut free_until) = (plot.width / steps.len() as f32, style.width);
        for (index, Step { label, tooltip, target }) in steps.into_iter().enumerate().rev() {
            let (x, reach) = (curves.point(index, 0.0).0, text_width(&label) / 2.0);
            let middle = x.min(style.width - reach);
            if middle + reach <= free_until {
                free_until = middle - reach - 4.0;
                curves.picture.line((x, plot.bottom()), (x, plot.bottom() + 4.0), theme.muted());
                curves.picture.text(label, (middle, plot.bottom() + 13.0), Anchor::Middle, theme.muted());
            }
            curves.picture.hit(Rect { left: x - pitch / 2.0, width: pitch, ..plot }, tooltip, target);
        }
        curves.picture.text(title, (plot.middle().0, HEIGHT - 8.0), Anchor::Middle, theme.ink());
        curves
    }

    pub fn point(&self, step: usize, value: f64) -> Point {
        let across = (step as f32 + 0.5) / self.steps as f32;
        (self.plot.left + self.plot.width * across, self.plot.bottom() - self.plot.height * (value / self.top) as f32)
    }

    pub fn add(&mut self, values: impl Iterator<Item = Option<f64>>, colour: Colour) {
        let points: Vec<_> = values.enumerate().filter_map(|(step, value)| Some(self.point(step, value?))).collect();
        points.iter().for_each(|&point| self.picture.fill(Rect::around(point, 3.0), colour));
        self.picture.add(Form::Line, points, colour);
    }
}

pub fn scaling(runs: &[Scaling], style: &Style) -> Picture {
    let figures =
        |run: &Scaling| [run.global, run.effort.efficiency.map(|own| own.all.parallel), Some(run.computation)];
    let lines = [
        ("Global", style.theme.ink()),
        ("Parallel", style.theme.category(Category::Mpi)),
        ("Computation", style.theme.category(Category::Compute)),
    ];
    let step = |run: &Scaling| {
        let shares = lines
            .iter()
            .zip(figures(run))
            .filter_map(|((name, _), value)| Some(format!("\n{name}: {}", units::share(value?))));
        Step {
            label: run.effort.processes.to_string(),
            tooltip: run.name.to_owned() + &shares.collect::<String>(),
            target: None,
        }
    };
    let most = runs.iter().flat_map(figures).flatten().fold(1.0, f64::max);
    let mut curves = Curves::new(
        "Processes",
        runs.iter().map(step).collect(),
        most,
        |level| format!("{:.0}%", 100.0 * level),
        style,
    );
    let (mut x, y) = (5.0, HEIGHT + LEGEND_HEIGHT / 2.0);
    for (index, (name, colour)) in lines.into_iter().enumerate() {
        curves.add(runs.iter().map(|run| figures(run)[index]), colour);
        curves.picture.fill(Rect::around((x, y), 5.0), colour);
        curves.picture.text(name, (x + 10.0, y), Anchor::Start, style.theme.ink());
        x += text_width(name) + 26.0;
    }
    Picture { height: HEIGHT + LEGEND_HEIGHT, ..curves.picture }
}
