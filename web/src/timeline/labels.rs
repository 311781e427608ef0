//! The names of the rows, with the buttons that arrange them.

use tracedrop_render::timeline::{Arrangement, Row, RowKind, Scroll};
use tracedrop_render::{Highlight, units};
use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::gestures::{use_events, wheel_pixels};
use crate::view::{Action, TALLEST_LANE};
use crate::widgets::{use_act, when_some};

const READABLE_HEIGHT: f32 = 18.0;
/// The name of a tall call stack stays near its top.
const TALLEST_LABEL: f32 = 88.0;

pub fn resize_lanes(scroll: Scroll, factor: f32) -> Action {
    Action::SizeLanes { least_height: (scroll.lane_height * factor).min(TALLEST_LANE), reveal: None }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub rows: Vec<Row>,
    pub scroll: Scroll,
    pub arrangement: Arrangement,
    pub highlight: Highlight,
}

#[component]
pub fn Labels(props: &Props) -> Html {
    let (act, node, scroll) = (use_act(), use_node_ref(), props.scroll);
    let on_wheel = when_some(&act, move |event: Event| {
        event.prevent_default();
        let (wheel, down) = (event.unchecked_ref::<WheelEvent>(), wheel_pixels(event.unchecked_ref()).1 as f32);
        if wheel.ctrl_key() {
            return Some(resize_lanes(scroll, (-0.01 * down).clamp(-0.4, 0.4).exp()));
        }
        let rows = (down.abs() / scroll.lane_height).ceil().copysign(down) as isize;
        (scroll.last_first_row > 0)
            .then_some(Action::Scroll { first_row: scroll.first_row.saturating_add_signed(rows) })
    });
    use_events(&node, &["wheel"], on_wheel);
    html! { <ul ref={node} class="labels" aria-label="Lanes">{for props.rows.iter().map(|row| label(row, props, &act))}</ul> }
}

fn label(row: &Row, Props { arrangement, highlight, .. }: &Props, act: &Callback<Action>) -> Html {
    let (name, on) = (&row.label, |action: Action| act.reform(move |_: MouseEvent| action.clone()));
    let content = match row.kind {
        RowKind::Lane(lane) => html! {
            <>
                <button class="twist" aria-label={format!("Call stack and counters of {name}")} title="Call stack and counters"
                    aria-expanded={arrangement.expanded.contains(&lane).to_string()} onclick={on(Action::ToggleStack(lane))} />
                <button class="name" title={name.clone()} aria-pressed={highlight.has_lane(lane).to_string()}
                    onclick={on(Action::ToggleHighlight(Highlight::Lanes(vec![lane])))}>{name}</button>
                <button class="tool" aria-label={format!("Pin {name}")} onclick={on(Action::TogglePin(lane))}
                    aria-pressed={arrangement.pinned.contains(&lane).to_string()}>{"pin"}</button>
                <button class="tool" aria-label={format!("Hide {name}")} onclick={on(Action::Hide(lane))}>{"hide"}</button>
            </>
        },
        RowKind::Crowd { first, lanes } => html! {
            <button class="name crowd" title={format!("{} from {name} on; click to enlarge", units::counted(lanes as u64, "lane"))}
                onclick={on(Action::SizeLanes { least_height: READABLE_HEIGHT, reveal: Some(first) })}>{name}</button>
        },
        RowKind::Group { ref path, lanes, is_folded } => html! {
            <button class="name twist" title={path.join(" / ")} aria-expanded={(!is_folded).to_string()}
                onclick={on(Action::ToggleGroup(path.clone()))}>{name}<small>{format!(" ({lanes})")}</small></button>
        },
        RowKind::Stack { .. } => html! { <span class="name part" title={name.clone()}>{name}</span> },
        RowKind::Counter { counter, .. } => html! {
            <button class="name part" title={format!("{name}; click for a heat map over all lanes")}
                onclick={on(Action::HeatMap(Some(counter)))}>{name}</button>
        },
    };
    let style =
        format!("top: {}px; height: {}px; padding-left: {}px", row.top, row.height.min(TALLEST_LABEL), 8 * row.indent);
    html! { <li {style}>{content}</li> }
}
