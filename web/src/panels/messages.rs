use std::rc::Rc;

use tracedrop_analysis::messages::{Measure, Messages};
use tracedrop_engine::queries::{CollectivesOf, MessagesOf};
use tracedrop_render::{Highlight, charts, tables, units};
use yew::prelude::*;

use super::{Props, with};
use crate::engine::use_query;
use crate::view::Action;
use crate::widgets::{DataTable, Figure, RowLook, segments, use_act};

const MEASURES: [(Measure, &str); 4] =
    [(Measure::Count, "Count"), (Measure::Bytes, "Bytes"), (Measure::Time, "Time"), (Measure::Bandwidth, "Bandwidth")];
const BYTES_COLUMN: usize = 3;

#[component]
pub fn MessagesPanel(Props { scope, panel, highlight, .. }: &Props) -> Html {
    let act = use_act();
    let messages =
        use_query(Some(MessagesOf(scope.clone()))).view(|own| point_to_point(own, panel.measure, highlight, &act));
    let collectives = use_query(Some(CollectivesOf(scope.clone()))).view(|operations| {
        html! {
            <>
                <Figure title="Time in collective operations" draw={with(operations, |own, style| charts::collectives(own, &style))} />
                <DataTable title="Collective operations" table={Rc::new(tables::collectives(operations))} />
            </>
        }
    });
    html! { <>{messages}{collectives}</> }
}

fn point_to_point(messages: &Rc<Messages>, measure: Measure, highlight: &Highlight, act: &Callback<Action>) -> Html {
    let pairs: Vec<Highlight> =
        messages.cells().map(|(sender, receiver, _)| Highlight::pair(messages, sender, receiver)).collect();
    let looks: Vec<_> = pairs.iter().map(|pair| RowLook { colour: None, is_highlighted: pair == highlight }).collect();
    let on_row = act.reform(move |row: usize| Action::ToggleHighlight(pairs[row].clone()));
    let (count, bytes) = (units::counted(messages.total.count, "message"), units::bytes(messages.total.bytes as f64));
    html! {
        <>
            <div class="caption">
                <span class="total">{format!("{count}, {bytes}")}</span>
                {segments("Measure", &MEASURES, measure, act.reform(Action::Measure))}
            </div>
            <Figure title="Who sends to whom" highlight={highlight.clone()}
                draw={with(messages, move |own, style| charts::matrix(own, measure, &style))} />
            <Figure title="Message sizes" table={with(messages, |own, ()| tables::message_sizes(own))}
                draw={with(messages, move |own, style| charts::message_sizes(own, measure, &style))} />
            <Figure title="Traffic over time" table={with(messages, |own, ()| tables::messages_over_time(own))}
                draw={with(messages, move |own, style| charts::traffic(own, measure, &style))} />
            <DataTable title="Senders and receivers" table={Rc::new(tables::message_pairs(messages))} sorted_by={BYTES_COLUMN}
                first_rows=10 {looks} {on_row} />
        </>
    }
}
