use tracedrop_render::Highlight;
use tracedrop_render::charts::Style;
use tracedrop_render::picture::{Picture, Target};
use tracedrop_render::table::Table;
use yew::prelude::*;

use super::{Canvas, Drawing, SaveCsv, SavePicture, point_in, tooltip, use_act, use_size, use_theme, when_some};
use crate::view::Action;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub title: AttrValue,
    pub draw: Callback<Style, Picture>,
    #[prop_or_default]
    pub highlight: Highlight,
    /// Its figures, to save.
    #[prop_or_default]
    pub table: Option<Callback<(), Table>>,
    /// In place of the usual action.
    #[prop_or_default]
    pub on_target: Option<Callback<Target>>,
}

/// A chart as wide as its panel, with a title, tooltips and buttons to save it.
#[component]
pub fn Figure(Props { title, draw, highlight, table, on_target }: &Props) -> Html {
    let (node, theme, act) = (use_node_ref(), use_theme(), use_act());
    let drawing = use_size(&node).map(|size| {
        Drawing::of(draw.emit(Style { width: size.width, theme, highlight: highlight.clone() }), size.pixel_ratio)
    });
    let (own_node, picture) = (node.clone(), drawing.as_ref().map(|drawing| drawing.picture.clone()));
    let hit = move |event: &MouseEvent| picture.as_ref()?.hit_at(point_in(&own_node, event)).cloned();
    let (hovered, on_target) = (hit.clone(), on_target.clone().unwrap_or_else(|| when_some(&act, Action::of)));
    let onclick = when_some(&on_target, move |event| hit(&event)?.target);
    let onmousemove =
        move |event| hovered(&event).map_or_else(tooltip::hide, |hit| tooltip::show(&hit.tooltip, &event));
    use_effect_with((), |()| tooltip::hide);
    html! {
        <figure>
            <figcaption class="caption">
                <h2>{title}</h2>
                if let Some(table) = table {
                    <SaveCsv {title} {table} />
                }
                if let Some(drawing) = drawing.clone() {
                    <SavePicture {title} drawing={move |()| drawing.clone()} />
                }
            </figcaption>
            <div ref={node} class="chart" {onclick} {onmousemove} onmouseleave={|_| tooltip::hide()}>
                if let Some(drawing) = drawing {
                    <Canvas {drawing} label={title} />
                }
            </div>
        </figure>
    }
}
