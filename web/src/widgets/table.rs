use std::rc::Rc;

use tracedrop_render::table::{Cell, Table};
use tracedrop_render::text::split_namespace;
use tracedrop_render::{Colour, units};
use yew::prelude::*;

use super::{SaveCsv, swatch};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct RowLook {
    pub colour: Option<Colour>,
    pub is_highlighted: bool,
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub title: AttrValue,
    pub table: Rc<Table>,
    /// For each row, or none.
    #[prop_or_default]
    pub looks: Vec<RowLook>,
    /// Gets the row's number in `table`.
    #[prop_or_default]
    pub on_row: Option<Callback<usize>>,
    /// The column that it starts sorted by.
    #[prop_or_default]
    pub sorted_by: Option<usize>,
    #[prop_or(50)]
    pub first_rows: usize,
    /// The keys of the columns that are shown beside the first; without them, all. A saved table has all.
    #[prop_or_default]
    pub columns: Option<&'static [&'static str]>,
    /// Controls for the caption.
    #[prop_or_default]
    pub children: Html,
}

#[derive(Clone, Copy, PartialEq)]
struct Order {
    column: usize,
    is_reversed: bool,
}

#[component]
pub fn DataTable(props: &Props) -> Html {
    let Props { title, table, children, .. } = props;
    let order = use_state(|| props.sorted_by.map(|column| Order { column, is_reversed: false }));
    let shown = use_state(|| props.first_rows);
    let mut rows: Vec<usize> = (0..table.rows.len()).collect();
    if let Some(Order { column, is_reversed }) = order.filter(|order| order.column < table.columns.len()) {
        rows.sort_by(|&a, &b| table.rows[a][column].rank(&table.rows[b][column]));
        is_reversed.then(|| rows.reverse());
    }
    let heading = |column: usize| {
        let (own, is_text) = (order.filter(|order| order.column == column), table.is_text_column(column));
        let (setter, next) = (order.setter(), Order { column, is_reversed: own.is_some_and(|own| !own.is_reversed) });
        let sort = own.map(|own| if own.is_reversed == is_text { "descending" } else { "ascending" });
        html! {
            <th scope="col" class={classes!(is_text.then_some("text"))} aria-sort={sort}>
                <button onclick={move |_| setter.set(Some(next))}>{table.columns[column].title}</button>
            </th>
        }
    };
    let (saved, left_out) = (table.clone(), rows.len().saturating_sub(*shown));
    html! {
        <section class="table" aria-label={format!("{title}, as a table")}>
            <div class="caption">
                <h2>{title}</h2>
                {children.clone()}
                <SaveCsv {title} table={move |()| Table::clone(&saved)} />
            </div>
            <div class="scroller">
                <table>
                    <thead><tr>{for shown_columns(props).map(heading)}</tr></thead>
                    <tbody>{for rows.iter().take(*shown).map(|&number| row(props, number))}</tbody>
                </table>
            </div>
            if left_out > 0 {
                <button class="more" onclick={move |_| shown.set(4 * *shown)}>
                    {format!("Show more ({} left)", units::count(left_out as u64))}
                </button>
            }
        </section>
    }
}

/// A share also shows as a bar.
pub fn figure_cell(cell: &Cell) -> Html {
    let bar = if let Cell::Share(share) = cell { Some(format!("--share: {:.1}%", 100.0 * share)) } else { None };
    html! { <td class={classes!(cell.is_text().then_some("text"))} style={bar}>{cell.to_string()}</td> }
}

/// Where room is short, the namespace gives way first.
pub fn row_name(name: &str) -> Html {
    let (namespace, own) = split_namespace(name);
    html! { <>{(!namespace.is_empty()).then(|| html! { <span class="namespace">{namespace}</span> })}<span>{own}</span></> }
}

fn shown_columns(Props { table, columns, .. }: &Props) -> impl Iterator<Item = usize> {
    (0..table.columns.len()).filter(|&at| at == 0 || columns.is_none_or(|keys| keys.contains(&table.columns[at].key)))
}

fn row(props: &Props, number: usize) -> Html {
    let Props { table, looks, on_row, .. } = props;
    let (cells, look) = (&table.rows[number], looks.get(number).copied().unwrap_or_default());
    let (name, onclick) = (cells[0].to_string(), on_row.as_ref().map(|on_row| on_row.reform(move |_| number)));
    html! {
        <tr class={classes!(look.is_highlighted.then_some("highlighted"))} {onclick}>
            <th scope="row" title={name.clone()}>
                <div class="row-name">
                    {look.colour.map(swatch)}
                    if on_row.is_some() {
                        <button aria-pressed={look.is_highlighted.to_string()}>{row_name(&name)}</button>
                    } else {
                        <span>{row_name(&name)}</span>
                    }
                </div>
            </th>
            {for shown_columns(props).skip(1).map(|column| figure_cell(&cells[column]))}
        </tr>
    }
}
