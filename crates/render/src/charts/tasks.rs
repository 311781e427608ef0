//! The charts of a task-based run.

use tracedrop_analysis::names::{RegionLabel, Regions};
use tracedrop_analysis::tasks::{Neighbourhood, ProcessRow, Step, TaskReport};
use tracedrop_model::{Category, Colouring};

use super::Style;
use super::bars::{Bar, bars};
use crate::axis::{AXIS_HEIGHT, Range, time_axis};
use crate::picture::{Anchor, Picture, Rect, Target};
use crate::text::fitted;
use crate::{Colour, Highlight, Theme, task_tables, units};

const TITLE_HEIGHT: f32 = 18.0;
const STEPS_HEIGHT: f32 = 36.0;
const MOST_PROCESSES: usize = 8;
const NODE_HEIGHT: f32 = 19.0;
const NODE_WIDTH: f32 = 84.0;
const LEVEL_HEIGHT: f32 = 38.0;

pub fn kernel_colour(region: &RegionLabel, colouring: Colouring, theme: Theme) -> Colour {
    theme.own(region.id, colouring).unwrap_or(theme.category(region.category))
}

/// The real length of the run, and under it those that it could not have beaten.
pub fn task_bounds(report: &TaskReport, style: &Style) -> Picture {
    let rows = task_tables::lengths(report).enumerate().filter_map(|(index, (name, _, seconds))| {
        let (value, is_real) = (seconds?, index == 0);
        let share = (!is_real && report.run_s > 0.0).then(|| format!(" · {}", units::share(value / report.run_s)));
        let colour = if is_real { style.theme.muted() } else { style.theme.category(Category::Compute) };
        let figure = units::seconds(value) + &share.unwrap_or_default();
        Some(Bar { name, value, figure, colour, is_highlighted: false, target: None })
    });
    bars(rows, style)
}

pub fn task_kernels(report: &TaskReport, style: &Style) -> Picture {
    let names: Vec<_> =
        report.kernels.iter().map(|row| format!("{} on {}", row.region.name, row.worker_type)).collect();
    let is_highlighted = style.highlight.region_test();
    let rows = report.kernels.iter().zip(&names).map(|(row, name)| Bar {
        name,
        value: row.total_s,
        figure: format!("{} · {}", units::seconds(row.total_s), units::counted(row.tasks, "task")),
        colour: kernel_colour(&row.region, row.colouring, style.theme),
        is_highlighted: is_highlighted(&Regions::One(row.region.id), &row.region.name, row.region.category),
        target: Some(Target::Highlight(Highlight::Regions(Regions::One(row.region.id)))),
    });
    bars(rows, style)
}

/// One quantity in each step of the run.
struct StepRow {
    title: String,
    /// The value at the row's upper edge; greater ones are cut off.
    top: f64,
    /// With a tooltip, and whether too few tasks were ready.
    values: Vec<(f64, String, bool)>,
}

fn ready_row(report: &TaskReport, process: &ProcessRow) -> Option<StepRow> {
    let ready = process.ready_tasks.as_ref()?;
    let value = |(&ready, step): (&f64, &Step)| {
        let lacks = process.lacks_ready_tasks.iter().any(|&(from_s, to_s)| (from_s..to_s).contains(&step.from_s));
        (ready, format!("{} ready{}", units::quantity(ready), if lacks { ", fewer than workers" } else { "" }), lacks)
    };
    let top = ready.iter().copied().fold(process.workers as f64, f64::max).ceil();
    let of = if report.processes.len() > 1 { format!(" on {}", process.name) } else { String::new() };
    let title = format!("Ready tasks{of}, up to {}; shaded where too few", units::quantity(top));
    Some(StepRow { title, top, values: ready.iter().zip(&report.steps).map(value).collect() })
}

/// How busy the workers were over time, and how many tasks were ready on the processes that lacked them most.
pub fn task_steps(report: &TaskReport, style: &Style) -> Picture {
    let (Some(first), Some(last), theme) = (report.steps.first(), report.steps.last(), style.theme) else {
        return Picture::new(style.width, 1.0);
    };
    let busy = report.steps.iter().map(|step| {
        let imbalance = step.imbalance.map_or(String::new(), |own| format!(", imbalance {}", units::share(own)));
        (step.busy, format!("{} busy{imbalance}", units::share(step.busy)), false)
    });
    let mut processes: Vec<_> = report.processes.iter().enumerate().collect();
    processes.sort_by(|a, b| b.1.lacking_s().total_cmp(&a.1.lacking_s()));
    processes.truncate(MOST_PROCESSES);
    processes.sort_by_key(|&(place, _)| place);
    let mut rows = vec![StepRow { title: "Busy workers, up to all".into(), top: 1.0, values: busy.collect() }];
    rows.extend(processes.into_iter().filter_map(|(_, process)| ready_row(report, process)));

    let mut picture = Picture::new(style.width, AXIS_HEIGHT + (TITLE_HEIGHT + STEPS_HEIGHT) * rows.len() as f32 + 1.0);
    picture.place(time_axis(Range::between(first.from_s, last.to_s), style.width, theme), (0.0, 0.0));
    let edge = |step: usize| (style.width * step as f32 / report.steps.len() as f32).round();
    for (index, row) in rows.into_iter().enumerate() {
        let top = AXIS_HEIGHT + (TITLE_HEIGHT + STEPS_HEIGHT) * index as f32 + TITLE_HEIGHT;
        picture.text(
            fitted(&row.title, style.width),
            (0.0, top - TITLE_HEIGHT / 2.0 + 1.0),
            Anchor::Start,
            theme.ink(),
        );
        for (place, ((value, text, lacks), step)) in row.values.into_iter().zip(&report.steps).enumerate() {
            let slot = Rect::new(edge(place), top, edge(place + 1) - edge(place), STEPS_HEIGHT);
            let (height, range) =
                (STEPS_HEIGHT * (value / row.top).clamp(0.0, 1.0) as f32, Range::between(step.from_s, step.to_s));
            picture.fill(
                slot,
                if lacks { theme.category(Category::Threading).mixed(theme.background(), 0.6) } else { theme.dimmed() },
            );
            picture.fill(Rect { top: slot.bottom() - height, height, ..slot }, theme.neutral());
            picture.hit(
                slot,
                format!("{}\n{text}", range.label()),
                Some(Target::Range { from_s: step.from_s, to_s: step.to_s }),
            );
        }
    }
    picture
}

/// The earliest tasks at the top.
pub fn task_neighbourhood(around: &Neighbourhood, style: &Style) -> Picture {
    let levels = || around.tasks.iter().map(|task| task.level);
    let (first, last) = (levels().min().unwrap_or(0), levels().max().unwrap_or(0));
    let place = |index: usize| {
        let level = around.tasks[index].level;
        let count = |among: usize| levels().take(among).filter(|&own| own == level).count() as f32;
        let pitch = (style.width / count(usize::MAX)).min(NODE_WIDTH + 6.0);
        let left = (style.width - pitch * count(usize::MAX)) / 2.0 + pitch * count(index);
        Rect::new(left + 3.0, 2.0 + LEVEL_HEIGHT * (level - first) as f32, pitch - 6.0, NODE_HEIGHT)
    };
    let (mut picture, theme) =
        (Picture::new(style.width, LEVEL_HEIGHT * (last - first) as f32 + NODE_HEIGHT + 4.0), style.theme);
    for &(earlier, later) in &around.edges {
        let (from, to) = (place(earlier), place(later));
        let colour = if earlier == 0 || later == 0 { theme.ink() } else { theme.muted().faded(0.5) };
        picture.line((from.middle().0, from.bottom()), (to.middle().0, to.top), colour);
    }
    for (index, task) in around.tasks.iter().enumerate() {
        let (rect, call, colour) = (place(index), &task.call, kernel_colour(&task.call.region, task.colouring, theme));
        if task.level == 0 {
            picture.fill(Rect::new(rect.left - 2.0, rect.top - 2.0, rect.width + 4.0, rect.height + 4.0), theme.ink());
        }
        picture.fill(rect, colour);
        picture.label(&call.region.name, rect, colour.readable());
        let (duration, start) = (units::seconds(call.duration_s), units::moment(call.start_s, call.duration_s / 10.0));
        let tooltip = format!("{}\n{duration} on {}, from {start}", call.region.name, call.lane_name);
        picture.hit(rect, tooltip, Some(Target::Call(call.clone())));
    }
    picture
}
