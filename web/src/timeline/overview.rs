use std::rc::Rc;

use tracedrop_analysis::Scope;
use tracedrop_engine::pictures::OverviewOf;
use tracedrop_render::axis::Range;
use tracedrop_render::timeline::Scroll;
use yew::prelude::*;

use super::gestures::{Purpose, use_gestures};
use super::{span_style, surface};
use crate::engine::use_query;
use crate::view::{Action, whole_run};
use crate::widgets::{Canvas, Drawing, SavePicture, use_act, use_session, use_size, use_theme};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scope: Scope,
    pub visible: Range,
}

/// The whole run in a strip, with a window on the visible part.
#[component]
pub fn Overview(Props { scope, visible }: &Props) -> Html {
    let (node, theme, whole, visible) = (use_node_ref(), use_theme(), whole_run(&use_session().info.catalog), *visible);
    let size = use_size(&node);
    let asked = use_query(size.map(|size| OverviewOf(scope.clone(), surface(size, theme))));
    let centre = use_act().reform(move |(x, _): (f32, f32)| {
        let time_s = whole.at(size.map_or(0.5, |size| f64::from(x / size.width)));
        Action::Pan(visible.fraction(time_s) - 0.5)
    });
    use_gestures(&node, Purpose::Window(whole), visible, Scroll::default(), centre);
    let drawing = asked.latest.as_ref().and_then(|latest| {
        let picture = Rc::clone(latest.answer.as_ref().ok()?);
        Some(Drawing { picture, pixels: latest.pixels.clone(), pixel_ratio: latest.query.1.pixel_ratio })
    });
    html! {
        <>
            <div class="overview-name">
                <span>{"Whole run"}</span>
                if let Some(drawing) = drawing.clone() {
                    <div><SavePicture title="Overview" drawing={move |()| drawing.clone()} /></div>
                }
            </div>
            <div ref={node} class="overview" title="The share of the lanes in each category. Drag to choose what to see.">
                if let Some(drawing) = drawing {
                    <Canvas {drawing} label="The share of the lanes in each category, over the whole run" />
                }
                if visible != whole {
                    <div class="window" style={span_style(visible, whole)} />
                }
            </div>
        </>
    }
}
