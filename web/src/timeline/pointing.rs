//! What lies under the pointer: its tooltip, and what a click picks.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::RemoteHandle;
use tracedrop_analysis::details::Point as Spot;
use tracedrop_analysis::find::FoundCall;
use tracedrop_engine::queries::CallAt;
use tracedrop_render::axis::Range;
use tracedrop_render::picture::{Hit, Point};
use tracedrop_render::timeline::{Frame, Shows};
use tracedrop_render::units;
use yew::prelude::*;

use crate::view::{Action, Picked};
use crate::widgets::{point_in, tooltip, use_act, use_session};

pub struct Pointing {
    pub on_move: Callback<MouseEvent>,
    pub on_leave: Callback<MouseEvent>,
    pub on_tap: Callback<Point>,
    pub on_double_click: Callback<MouseEvent>,
}

enum Under {
    Nothing,
    Mark(Hit),
    Value(String),
    Calls(Spot),
}

fn under(frame: &Frame, visible: Range, (x, y): Point) -> Under {
    let time_s = visible.at(f64::from(x / frame.picture.width));
    let along = frame.range.fraction(time_s) as f32;
    if let Some(hit) = frame.picture.hit_at((along * frame.picture.width, y)) {
        return Under::Mark(hit.clone());
    }
    // The gap under a band counts as part of it.
    let Some(band) = frame.bands.iter().rfind(|band| (band.top..band.bottom + 2.0).contains(&y)) else {
        return Under::Nothing;
    };
    match &band.shows {
        &Shows::Calls { track, depth } => Under::Calls(Spot { lane: band.lane, track, depth, time_s }),
        Shows::Values { title, unit, values } => {
            let value = values.get((along * values.len() as f32) as usize).filter(|value| value.is_finite());
            value.map_or(Under::Nothing, |&value| {
                Under::Value(format!("{}\n{title}", units::amount(value.into(), unit)))
            })
        }
    }
}

fn describe(call: &FoundCall) -> String {
    let (duration, start) =
        (units::seconds(call.duration_s), units::moment(call.start_s, (call.duration_s / 10.0).max(1e-9)));
    format!("{}\n{duration} from {start}\n{} · {}", call.region.name, call.lane_name, call.region.category.label())
}

#[hook]
pub fn use_pointing(stage: &NodeRef, frame: Option<Rc<Frame>>, visible: Range) -> Pointing {
    let (client, act) = (use_session().client, use_act());
    // Dropping the handle cancels the lookup, so a late answer cannot bring a tooltip back.
    let lookup = use_mut_ref(|| None::<RemoteHandle<()>>);
    use_effect_with((), |()| tooltip::hide);
    let under = move |point| frame.as_ref().map_or(Under::Nothing, |frame| under(frame, visible, point));
    let call_at = move |spot| client.ask(CallAt(spot)).map(|answered| Option::clone(&*answered?.answer.ok()?));

    let on_move = {
        let (stage, under, call_at, lookup) = (stage.clone(), under.clone(), call_at.clone(), lookup.clone());
        Callback::from(move |event: MouseEvent| {
            lookup.take();
            match if event.buttons() == 0 { under(point_in(&stage, &event)) } else { Under::Nothing } {
                Under::Nothing => tooltip::hide(),
                Under::Mark(Hit { tooltip: text, .. }) | Under::Value(text) => tooltip::show(&text, &event),
                Under::Calls(spot) => {
                    let show = move |call: Option<_>| {
                        call.map_or_else(tooltip::hide, |call| tooltip::show(&describe(&call), &event))
                    };
                    let (work, handle) = call_at(spot).map(show).remote_handle();
                    lookup.replace(Some(handle));
                    wasm_bindgen_futures::spawn_local(work);
                }
            }
        })
    };
    let pick = Callback::from(move |(point, zooms): (Point, bool)| match under(point) {
        Under::Mark(hit) => hit.target.and_then(Action::of).into_iter().for_each(|action| act.emit(action)),
        Under::Calls(spot) => {
            let act = act.clone();
            wasm_bindgen_futures::spawn_local(call_at(spot).map(move |call| {
                act.emit(Action::Pick(call.map(Picked::Call)));
                zooms.then(|| act.emit(Action::Focus));
            }));
        }
        Under::Nothing | Under::Value(_) => act.emit(Action::Pick(None)),
    });
    let stage = stage.clone();
    Pointing {
        on_move,
        on_leave: Callback::from(move |_| {
            lookup.take();
            tooltip::hide();
        }),
        on_tap: pick.reform(|point| (point, false)),
        on_double_click: pick.reform(move |event| (point_in(&stage, &event), true)),
    }
}
