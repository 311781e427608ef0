//! What a run did with its files, and what is wrong with that.

use std::rc::Rc;

use tracedrop_analysis::io::{IoFilter, IoReport};
use tracedrop_engine::io::IoOf;
use tracedrop_render::{charts, io_tables, units};
use yew::prelude::*;

use super::findings::findings;
use super::io_details::{Operations, Places, Windows};
use super::{Props, with};
use crate::engine::use_query;
use crate::view::{Action, IoChoices};
use crate::widgets::{DataTable, Figure, RowLook, menu, typed, use_act};

const FIRST_ROWS: usize = 8;
const INTERFACE_COLUMNS: &[&str] = &["reads", "writes", "bytes_read", "bytes_written", "time_s"];

#[component]
pub fn IoPanel(Props { scope, panel, .. }: &Props) -> Html {
    let (act, choices) = (use_act(), panel.io.clone());
    let asked = use_query(Some(IoOf(scope.clone(), choices.filter.clone())));
    let narrow = {
        let choices = choices.clone();
        act.reform(move |filter| Action::Io(IoChoices { filter, ..choices.clone() }))
    };
    let content = asked.view(|report| {
        let has_operations = report.timeline_advice.is_none();
        // The extents belong to the scope that they were found in.
        let answered_scope = asked.latest.as_ref().map_or(scope, |latest| &latest.query.0).clone();
        html! {
            <>
                <div class="caption"><span class="total">{io_tables::headline(report)}</span></div>
                {io_tables::partial_warning(report).map(|text| html! { <p class="notice grave">{text}</p> })}
                {report.timeline_advice.as_ref().map(|text| html! { <p class="notice">{text}</p> })}
                {interfaces(report, &choices.filter, &narrow)}
                if !report.findings.is_empty() {
                    <div class="caption"><h2>{"Findings"}</h2></div>
                    {findings(&report.findings, true, &act)}
                }
                {files(report, &narrow, &act)}
                if has_operations {
                    <Windows scope={scope.clone()} choices={choices.clone()} />
                    <Places scope={answered_scope} choices={choices.clone()} files={report.busiest.clone()} />
                    if report.unplaced_bytes > 0 {
                        <p class="notice">{format!(
                            "The trace gives no offset for {} of the reads and writes, so they are in no file region.",
                            units::bytes(report.unplaced_bytes as f64),
                        )}</p>
                    }
                }
                for (position, map) in report.over_time.iter().enumerate() {
                    <Figure title={format!("{} bytes by rank and time", map.interface)}
                        table={with(report, move |own, ()| io_tables::bytes_over_time(&own.over_time[position..=position]))}
                        draw={with(report, move |own, style| charts::io_over_time(&own.over_time[position], &style))} />
                }
                if !report.shares.is_empty() {
                    <Figure title="Request sizes" table={with(report, |own, ()| io_tables::sizes(own))}
                        draw={with(report, |own, style| charts::io_sizes(own, &style))} />
                    <Figure title="Bytes by lane and file" table={with(report, |own, ()| io_tables::shares(own))}
                        draw={with(report, |own, style| charts::io_shares(own, &style))} />
                }
                if has_operations {
                    <Operations scope={scope.clone()} choices={choices.clone()} />
                }
            </>
        }
    });
    html! { <>{filters(asked.answer(), &choices.filter, &narrow)}{content}</> }
}

fn filters(report: Option<&Rc<IoReport>>, filter: &IoFilter, narrow: &Callback<IoFilter>) -> Html {
    let mut names: Vec<&String> = report.iter().flat_map(|report| &report.interfaces).map(|row| &row.name).collect();
    let missing = filter.interface.as_ref().filter(|chosen| !names.contains(chosen));
    names.extend(missing);
    let named = names.into_iter().map(|name| (Some(name.clone()), io_tables::interface_name(name).to_owned()));
    let options = [(None, "Lowest interface".to_owned())].into_iter().chain(named).collect();
    let (file, interface) = (filter.file.clone(), filter.interface.clone());
    let on_interface = narrow.reform(move |interface| IoFilter { interface, file: file.clone() });
    let oninput =
        narrow.reform(move |event: InputEvent| IoFilter { interface: interface.clone(), file: typed(&event) });
    html! {
        <div class="caption">
            <input type="search" aria-label="Filter files" placeholder="Filter files" spellcheck="false"
                value={filter.file.clone()} {oninput} />
            {menu("Interface", options, &filter.interface, on_interface)}
            if *filter != IoFilter::default() {
                <button onclick={narrow.reform(|_| IoFilter::default())}>{"All files"}</button>
            }
        </div>
    }
}

fn interfaces(report: &Rc<IoReport>, filter: &IoFilter, narrow: &Callback<IoFilter>) -> Html {
    let is_chosen = |name| filter.interface.as_ref() == Some(name);
    let looks: Vec<_> =
        report.interfaces.iter().map(|row| RowLook { colour: None, is_highlighted: is_chosen(&row.name) }).collect();
    let (narrow, filter) = (narrow.clone(), filter.clone());
    let on_row = with(report, move |own, row: usize| {
        let interface = Some(own.interfaces[row].name.clone()).filter(|name| filter.interface.as_ref() != Some(name));
        narrow.emit(IoFilter { interface, ..filter.clone() })
    });
    html! {
        <>
            <DataTable title="Interfaces" table={Rc::new(io_tables::interfaces(report))} columns={INTERFACE_COLUMNS}
                {looks} {on_row} />
            if report.interfaces.len() > 1 {
                <p class="facts io-remark">{io_tables::LAYERED}</p>
            }
        </>
    }
}

fn files(report: &Rc<IoReport>, narrow: &Callback<IoFilter>, act: &Callback<Action>) -> Html {
    let (narrow, act) = (narrow.clone(), act.clone());
    let on_row = with(report, move |own, row: usize| {
        let (file, span_s) =
            (own.files[row].file.clone(), own.files[row].span_s.filter(|_| own.files[row].is_on_timeline));
        narrow.emit(IoFilter { interface: Some(file.interface), file: file.name });
        span_s.into_iter().for_each(|span_s| act.emit(Action::Visit(span_s, None)));
    });
    html! {
        <div class="io-table">
            <DataTable title="File lifetimes" table={Rc::new(io_tables::lifetime(report))} first_rows={FIRST_ROWS} {on_row} />
        </div>
    }
}
