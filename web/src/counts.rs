//! The whole page of a trace that holds nothing but counts of records.

use std::rc::Rc;

use tracedrop_analysis::Scope;
use tracedrop_engine::records::CountRecords;
use tracedrop_render::axis::Range;
use tracedrop_render::{charts, tables, units};
use yew::prelude::*;

use crate::engine::use_query;
use crate::panels::notices;
use crate::widgets::{DataTable, Figure, use_session};

const COUNT_COLUMN: usize = 1;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub on_painted: Callback<(Option<Range>, u32)>,
}

#[component]
pub fn Counts(Props { on_painted }: &Props) -> Html {
    let (asked, session) = (use_query(Some(CountRecords(Scope::default()))), use_session());
    let painted = (asked.is_current && asked.latest.is_some()).then_some((None, session.revision));
    use_effect_with((painted, on_painted.clone()), |(painted, on_painted)| {
        painted.iter().for_each(|&painted| on_painted.emit(painted));
    });
    let counts = asked.view(|counts| {
        let (drawn, total) = (counts.clone(), units::counted(tables::total_count(counts), "event"));
        html! {
            <div class="sides">
                <DataTable title="Events by name" table={Rc::new(tables::record_counts(counts))} sorted_by={COUNT_COLUMN}
                    first_rows={counts.len()}>
                    <span class="total">{format!("{total} in all")}</span>
                </DataTable>
                <div>
                    {notices(&session.info.catalog)}
                    <Figure title="The most frequent events" on_target={Callback::noop()}
                        draw={move |style| charts::record_counts(&drawn, &style)} />
                </div>
            </div>
        }
    });
    html! { <main class="counts" tabindex="0">{counts}</main> }
}
