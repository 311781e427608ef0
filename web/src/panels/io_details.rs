//! The parts of the I/O view that need single operations. Each has its own query, so a new size redoes only one.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::RemoteHandle;
use tracedrop_analysis::Scope;
use tracedrop_analysis::io::Extent;
use tracedrop_engine::io::{FirstIoOperations, IoListing, IoOffsetsOf, IoRegionsOf, IoWindowsOf, Listed};
use tracedrop_model::IoKind;
use tracedrop_render::table::Table;
use tracedrop_render::{charts, io_tables, units};
use yew::prelude::*;

use super::with;
use crate::engine::use_query;
use crate::open::NamedFile;
use crate::view::{Action, IoChoices};
use crate::widgets::{DataTable, Figure, checked_input, menu, save_file, use_act, use_session};

const LISTED_OPERATIONS: usize = 200;
const FIRST_ROWS: usize = 12;
const AUTOMATIC: &str = "auto";

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub scope: Scope,
    pub choices: IoChoices,
    #[prop_or_default]
    pub files: Vec<Extent>,
}

impl Props {
    fn listing(&self, listed: Listed) -> IoListing {
        IoListing { scope: self.scope.clone(), filter: self.choices.filter.clone(), listed }
    }

    fn choosing<T: 'static>(&self, act: &Callback<Action>, change: fn(&mut IoChoices, T)) -> Callback<T> {
        let choices = self.choices.clone();
        act.reform(move |value| {
            let mut choices = choices.clone();
            change(&mut choices, value);
            Action::Io(choices)
        })
    }
}

fn size_input<T: 'static>(
    label: &'static str,
    shown: Option<String>,
    parse: fn(&str) -> Result<T, String>,
    on_change: Callback<Option<T>>,
) -> Html {
    let parse = move |text: &str| if ["", AUTOMATIC].contains(&text.trim()) { Ok(None) } else { parse(text).map(Some) };
    checked_input(label, "io-size", shown.unwrap_or(AUTOMATIC.into()), parse, &on_change)
}

#[component]
pub fn Windows(props: &Props) -> Html {
    let (act, size_s) = (use_act(), props.choices.window_s);
    let chart = use_query(Some(IoWindowsOf(props.scope.clone(), props.choices.filter.clone(), size_s))).view(|bins| {
        html! { <Figure title="Bandwidth over time" draw={with(bins, |own, style| charts::io_bandwidth(own, &style))} /> }
    });
    let on_size = props.choosing(&act, |choices, size_s| choices.window_s = size_s);
    html! {
        <>
            {chart}
            <div class="io-controls">
                {size_input("Window size", size_s.map(|size_s| units::moment(size_s, 1e-12)), units::parse_window, on_size)}
                <SaveListing name="windows" listing={props.listing(Listed::Windows { size_s })} />
            </div>
        </>
    }
}

/// Where in the files the bytes lie.
#[component]
pub fn Places(props: &Props) -> Html {
    let (act, size, busiest) = (use_act(), props.choices.region_bytes, props.files.first());
    let regions = use_query(busiest.map(|_| IoRegionsOf(props.scope.clone(), props.files.clone(), size)));
    let offsets = use_query(busiest.map(|&file| IoOffsetsOf(props.scope.clone(), file)));
    if busiest.is_none() {
        return Html::default();
    }
    let size_bytes = size.unwrap_or(tracedrop_analysis::io::usual_region_bytes(&props.files));
    let rounded = |size: u64| Some(units::bytes(size as f64)).filter(|text| units::parse_region(text) == Ok(size));
    let shown = size.map(|size| rounded(size).unwrap_or(size.to_string()));
    html! {
        <>
            {regions.view(|map| html! {
                <Figure title="File regions" draw={with(map, |own, style| charts::io_regions(own, &style))} />
            })}
            <div class="io-controls">
                {size_input("Region size", shown, units::parse_region, props.choosing(&act, |own, size| own.region_bytes = size))}
                <SaveListing name="regions" listing={props.listing(Listed::Regions { size_bytes })} />
            </div>
            {offsets.view(|offsets| html! {
                <Figure title="Offset against time" draw={with(offsets, |own, style| charts::io_offsets(own, &style))} />
            })}
        </>
    }
}

#[component]
pub fn Operations(props: &Props) -> Html {
    let (act, IoChoices { filter, kind, .. }) = (use_act(), props.choices.clone());
    let asked =
        use_query(Some(FirstIoOperations { scope: props.scope.clone(), filter, kind, limit: LISTED_OPERATIONS }));
    let kinds = IoKind::ALL.map(|kind| (Some(kind), kind.label().to_owned()));
    let kinds = [(None, "All kinds".to_owned())].into_iter().chain(kinds).collect();
    let on_kind = props.choosing(&act, |choices, kind| choices.kind = kind);
    let table = asked.view(|rows| {
        let table = Table {
            columns: io_tables::operation_columns(),
            rows: rows.iter().map(io_tables::operation_row).collect(),
        };
        let on_row = with(rows, move |rows, row: usize| {
            let own = &rows[row];
            act.emit(Action::Visit((own.start_s, own.start_s + own.duration_s), Some(own.lane)))
        });
        html! {
            <DataTable title="First operations" table={Rc::new(table)} first_rows={FIRST_ROWS} {on_row}>
                {menu("Kind of operation", kinds, &kind, on_kind)}
            </DataTable>
        }
    });
    html! {
        <div class="io-table">
            {table}
            <div class="io-controls"><SaveListing name="operations" listing={props.listing(Listed::Operations(kind))} /></div>
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct SaveProps {
    name: &'static str,
    listing: IoListing,
}

#[component]
fn SaveListing(SaveProps { name, listing }: &SaveProps) -> Html {
    let (session, fraction_done, failure) = (use_session(), use_state(|| None::<f32>), use_state(|| None::<String>));
    // Dropping the handle cancels the work.
    let work = use_mut_ref(|| None::<RemoteHandle<()>>);
    let (path, listing, is_working) = (format!("io-{name}.csv"), listing.clone(), fraction_done.is_some());
    let (set_done, set_failure) = (fraction_done.setter(), failure.setter());
    let onclick = move |_| {
        set_done.set((!is_working).then_some(0.0));
        if is_working {
            return drop(work.take());
        }
        let (path, reporter, set_done, set_failure) =
            (path.clone(), set_done.clone(), set_done.clone(), set_failure.clone());
        let written = session.client.list(listing.clone(), move |done| reporter.set(Some(done)));
        let finish = written.map(move |written| {
            set_done.set(None);
            set_failure.set(written.map(|blob| save_file(&NamedFile { path, blob })).err());
        });
        let (finish, handle) = finish.remote_handle();
        work.replace(Some(handle));
        wasm_bindgen_futures::spawn_local(finish);
    };
    html! {
        <>
            {failure.as_ref().map(|reason| html! { <span role="status">{reason}</span> })}
            {fraction_done.map(|done| html! { <progress aria-label="Writing" value={done.to_string()} /> })}
            <button {onclick}>{if is_working { "Cancel".into() } else { format!("Save all {name} as CSV") }}</button>
        </>
    }
}
