//! What the user has picked or marked, laid over the frame so that it follows a pan at once.

use tracedrop_render::axis::Range;
use tracedrop_render::picture::{Area, Target};
use tracedrop_render::timeline::{Frame, Shows};
use tracedrop_render::units;
use yew::prelude::*;

use super::span_style;
use crate::view::{Picked, View};

/// Of the timeline's width.
const PHASE_NAME_SHARE: f64 = 0.06;

pub fn picked(view: &View, frame: &Frame, visible: Range) -> Html {
    match &view.picked {
        Some(Picked::Call(call)) => {
            let span = span_style(Range::between(call.start_s, call.start_s + call.duration_s), visible);
            let bands = frame.bands.iter().filter(|band| {
                let Shows::Calls { track, depth } = band.shows else { return false };
                (band.lane, track) == (call.id.lane, call.id.track) && depth.is_none_or(|depth| depth == call.id.depth)
            });
            let styles = bands.map(|band| format!("{span} top: {}px; height: {}px", band.top, band.bottom - band.top));
            styles.map(|style| html! { <div class="picked" {style} /> }).collect()
        }
        Some(Picked::Message(message)) => {
            let hit = frame.picture.hits.iter().find(|hit| hit.target == Some(Target::Message(*message)));
            let Some(Area::Near(from, to)) = hit.map(|hit| hit.area).filter(|_| frame.range == visible) else {
                return Html::default();
            };
            html! { <svg class="picked-message" aria-hidden="true"><path d={format!("M{} {}L{} {}", from.0, from.1, to.0, to.1)} /></svg> }
        }
        None => Html::default(),
    }
}

/// Each phase with a line at its start, as far as there is room for their names.
pub fn phases(phases: &[(u64, f64)], visible: Range) -> Html {
    let mut free_from = 0.0;
    let shown = phases.iter().filter(|&&(_, start_s)| {
        let at = visible.fraction(start_s);
        (free_from..1.0).contains(&at).then(|| free_from = at + PHASE_NAME_SHARE).is_some()
    });
    let line = |&(phase, start_s): &(u64, f64)| {
        let style = format!("left: {}%", 100.0 * visible.fraction(start_s));
        html! { <div class="phase" {style}><span>{format!("phase {phase}")}</span></div> }
    };
    shown.map(line).collect()
}

/// The marked range, with a ruler.
pub fn marked(view: &View, visible: Range) -> Option<Html> {
    let marked = view.marked?;
    Some(
        html! { <div class="marked" style={span_style(marked, visible)}><span>{units::seconds(marked.length_s())}</span></div> },
    )
}
