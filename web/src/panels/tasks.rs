//! Where the time of a task-based run went, and how much shorter it could have been.

use std::rc::Rc;

use tracedrop_analysis::find::{CallId, FoundCall};
use tracedrop_analysis::names::Regions;
use tracedrop_analysis::tasks::{Neighbourhood, TaskReport};
use tracedrop_engine::queries::{NeighboursOf, TasksOf};
use tracedrop_render::{Highlight, Theme, charts, task_tables, units};
use yew::prelude::*;

use super::{Props, with};
use crate::engine::use_query;
use crate::view::Action;
use crate::widgets::{DataTable, Figure, RowLook, use_act, use_theme};

const FIRST_ROWS: usize = 8;
const KERNEL_COLUMNS: &[&str] = &["worker_type", "tasks", "ideal_tasks", "mean_s", "outliers"];
const OUTLIER_COLUMNS: &[&str] = &["lane", "duration_s", "median_s"];
const PATH_COLUMNS: &[&str] = &["lane", "duration_s"];

#[component]
pub fn TasksPanel(Props { scope, highlight, .. }: &Props) -> Html {
    let (act, theme) = (use_act(), use_theme());
    use_query(Some(TasksOf(scope.clone()))).view(|report| {
        html! {
            <>
                <div class="caption"><span class="total">{task_tables::headline(report)}</span></div>
                <Figure title="The run and its lower bounds" table={with(report, |own, ()| task_tables::bounds(own))}
                    draw={with(report, |own, style| charts::task_bounds(own, &style))} />
                if report.critical_path.is_none() {
                    <p class="note">{task_tables::NO_DEPENDENCIES}</p>
                }
                {kernels(report, highlight, theme, &act)}
                <Figure title="Work over time" table={with(report, |own, ()| task_tables::steps(own))}
                    draw={with(report, |own, style| charts::task_steps(own, &style))} />
                {workers(report, highlight, &act)}
                {single_tasks(report, &act)}
            </>
        }
    })
}

fn kernels(report: &Rc<TaskReport>, highlight: &Highlight, theme: Theme, act: &Callback<Action>) -> Html {
    let of_row = |report: &TaskReport, row: usize| Highlight::Regions(Regions::One(report.kernels[row].region.id));
    let looks = report.kernels.iter().enumerate().map(|(number, row)| RowLook {
        colour: Some(charts::kernel_colour(&row.region, row.colouring, theme)),
        is_highlighted: of_row(report, number) == *highlight,
    });
    let (act, looks) = (act.clone(), looks.collect::<Vec<_>>());
    let on_row = with(report, move |own, row| act.emit(Action::ToggleHighlight(of_row(own, row))));
    html! {
        <>
            <Figure title="Time by kernel and type of worker" highlight={highlight.clone()}
                draw={with(report, |own, style| charts::task_kernels(own, &style))} />
            <DataTable title="Kernels" table={Rc::new(task_tables::kernels(report))} columns={KERNEL_COLUMNS}
                first_rows={FIRST_ROWS} {looks} {on_row} />
        </>
    }
}

fn workers(report: &Rc<TaskReport>, highlight: &Highlight, act: &Callback<Action>) -> Html {
    let looks = report.workers.iter().map(|row| RowLook { colour: None, is_highlighted: highlight.has_lane(row.lane) });
    let (act, looks) = (act.clone(), looks.collect::<Vec<_>>());
    let on_row = with(report, move |own, row: usize| {
        act.emit(Action::ToggleHighlight(Highlight::Lanes(vec![own.workers[row].lane])))
    });
    html! {
        <>
            <DataTable title="Idleness by worker" table={Rc::new(task_tables::workers(report))} first_rows={FIRST_ROWS}
                {looks} {on_row} />
            if report.processes.len() > 1 {
                <DataTable title="Processes" table={Rc::new(task_tables::processes(report))} first_rows={FIRST_ROWS} />
            }
        </>
    }
}

fn single_tasks(report: &Rc<TaskReport>, act: &Callback<Action>) -> Html {
    let go_to = |calls: Vec<FoundCall>| act.reform(move |row: usize| Action::GoTo(calls[row].clone()));
    let outliers: Vec<_> = report.worst_outliers.iter().map(|(call, _)| call.clone()).collect();
    html! {
        <>
            if !outliers.is_empty() {
                <DataTable title="Worst outliers" table={Rc::new(task_tables::outliers(report))} columns={OUTLIER_COLUMNS}
                    first_rows={FIRST_ROWS} on_row={go_to(outliers)} />
            }
            if let Some(path) = &report.critical_path {
                <DataTable title="Critical path" table={Rc::new(task_tables::critical_path(report))} columns={PATH_COLUMNS}
                    first_rows={FIRST_ROWS} on_row={go_to(path.first_tasks.clone())}>
                    <span class="facts">{units::counted(path.tasks, "task")}</span>
                </DataTable>
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
pub struct NeighboursProps {
    pub call: CallId,
}

/// Nothing, unless the call is a task.
#[component]
pub fn Neighbours(NeighboursProps { call }: &NeighboursProps) -> Html {
    use_query(Some(NeighboursOf(*call))).view(|answer| {
        let Some(around) = Option::clone(answer).map(Rc::new) else { return Html::default() };
        html! {
            <>
                <Figure title="Its place in the task graph" draw={with(&around, |own, style| charts::task_neighbourhood(own, &style))} />
                <p class="facts neighbours">{standing(&around)}</p>
            </>
        }
    })
}

fn standing(around: &Neighbourhood) -> String {
    let counts = [(around.predecessors, "predecessor"), (around.successors, "successor")];
    let mut parts = Vec::from(counts.map(|(count, noun)| units::counted(count, noun)));
    parts.extend(around.is_on_critical_path.then(|| "on the critical path".into()));
    parts.extend(around.usual_s.map(|usual_s| format!("an outlier against a median of {}", units::seconds(usual_s))));
    parts.join(", ")
}
