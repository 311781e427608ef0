//! The counts of the records, and the records themselves, read from the files a page at a time.

use std::rc::Rc;

use tracedrop_engine::records::{CountRecords, Cursor, RecordFilter, RecordPage, RecordRow, RecordsFrom};
use tracedrop_render::{charts, tables};
use web_sys::Element;
use yew::prelude::*;

use super::{Props, with};
use crate::engine::use_query;
use crate::view::Action;
use crate::widgets::{Figure, SaveCsv, typed, use_act};

const PAGE_ROWS: usize = 100;
/// Earlier pages leave the document, so that scrolling through millions of records costs no memory.
const PAGES_KEPT: usize = 5;
const LOAD_AHEAD_PIXELS: i32 = 400;

#[component]
pub fn RecordsPanel(Props { scope, panel, .. }: &Props) -> Html {
    let (act, text) = (use_act(), use_state(String::new));
    let counts = use_query(Some(CountRecords(scope.clone()))).view(|counts| {
        html! {
            <Figure title="Records by name" table={with(counts, |own, ()| tables::record_counts(own))}
                draw={with(counts, |own, style| charts::record_counts(own, &style))} />
        }
    });
    let filter = RecordFilter { scope: scope.clone(), kind: panel.record_kind.clone(), text: String::clone(&text) };
    html! {
        <>
            {counts}
            <Records {filter}>
                if let Some(kind) = &panel.record_kind {
                    <button title="Show all kinds" onclick={act.reform(|_| Action::RecordKind(None))}>{format!("{kind} ×")}</button>
                }
                <input type="search" aria-label="Filter records" placeholder="Filter records" spellcheck="false"
                    value={String::clone(&text)} oninput={move |event: InputEvent| text.set(typed(&event))} />
            </Records>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct RecordsProps {
    filter: RecordFilter,
    children: Html,
}

/// How far the user has scrolled through the records of one filter.
#[derive(Default)]
struct Paging {
    filter: RecordFilter,
    /// Where each page after the first starts.
    starts: Vec<Cursor>,
    /// The last few of those pages, each with its number.
    kept: Vec<(usize, Rc<RecordPage>)>,
}

impl Paging {
    fn keep(&mut self, page: &Rc<RecordPage>) {
        let number = self.starts.len();
        self.kept.retain(|(own, _)| *own < number && *own + PAGES_KEPT > number);
        self.kept.push((number, page.clone()));
    }

    fn next(&self) -> Option<Cursor> {
        self.kept.last().filter(|(number, _)| *number == self.starts.len())?.1.next
    }
}

#[component]
fn Records(RecordsProps { filter, children }: &RecordsProps) -> Html {
    let (paging, redraw) = (use_mut_ref(Paging::default), use_force_update());
    if paging.borrow().filter != *filter {
        paging.replace(Paging { filter: filter.clone(), ..Paging::default() });
    }
    let cursor = paging.borrow().starts.last().copied().unwrap_or_default();
    let asked = use_query(Some(RecordsFrom { filter: filter.clone(), cursor, limit: PAGE_ROWS }));
    asked.answer().filter(|_| asked.is_current).into_iter().for_each(|page| paging.borrow_mut().keep(page));

    let (kept, has_more) = (paging.borrow().kept.clone(), paging.borrow().next().is_some());
    let first = kept.first().map_or(0, |(number, _)| *number);
    let turn = Callback::from(move |is_forward: bool| {
        let next = paging.borrow().next();
        if is_forward {
            paging.borrow_mut().starts.extend(next)
        } else {
            paging.borrow_mut().starts.truncate(first - 1)
        }
        redraw.force_update();
    });
    let onscroll = crate::widgets::when_some(&turn, move |event: Event| {
        let list: Element = event.target_unchecked_into();
        (has_more && list.scroll_height() - list.scroll_top() - list.client_height() < LOAD_AHEAD_PIXELS)
            .then_some(true)
    });
    let saved = kept.clone();
    let table = move |()| RecordRow::table(saved.iter().flat_map(|(_, page)| &page.rows));
    let pages =
        kept.iter().map(|(number, page)| html! { <tbody key={*number}>{for page.rows.iter().map(row)}</tbody> });
    html! {
        <section class="table records" aria-label="Raw records">
            <div class="caption"><h2>{"Records"}</h2>{children.clone()}<SaveCsv title="Listed records" {table} /></div>
            if first > 0 {
                <button class="more" onclick={turn.reform(|_| false)}>{"Show earlier"}</button>
            }
            <div class="scroller" tabindex="0" {onscroll}>
                <table>
                    <thead><tr>{for ["Record", "Lane", "Time", "Fields"].map(|title| html! { <th scope="col" class="text">{title}</th> })}</tr></thead>
                    {for pages}
                </table>
            </div>
            {asked.view(|_| match kept.iter().all(|(_, page)| page.rows.is_empty()) && asked.is_current {
                true => html! { <p class="note">{"No record passes the filter in the selected time and lanes."}</p> },
                false => Html::default(),
            })}
        </section>
    }
}

fn row(record: &RecordRow) -> Html {
    let [kind, lane, time, _, fields, file] = record.cells().map(|cell| cell.to_string());
    html! { <tr title={file}><th scope="row">{kind}</th><td class="text">{lane}</td><td>{time}</td><td class="text">{fields}</td></tr> }
}
