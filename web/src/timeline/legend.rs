use tracedrop_analysis::names::Regions;
use tracedrop_render::charts::heat_legend;
use tracedrop_render::timeline::{Frame, poster};
use tracedrop_render::{Highlight, OUTSIDE_CALLS, units};
use yew::prelude::*;

use super::Shown;
use super::labels::resize_lanes;
use crate::view::Action;
use crate::widgets::{Canvas, Drawing, SavePicture, swatch, use_act, use_theme};

const HEAT_LEGEND_WIDTH: f32 = 460.0;
const LANE_STEP: f32 = 1.6;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub(super) shown: Shown,
    pub highlight: Highlight,
}

#[component]
pub fn Legend(Props { shown, highlight }: &Props) -> Html {
    let (act, theme, Shown { frame, drawing }) = (use_act(), use_theme(), shown.clone());
    let entry = |regions, colour, name: &str| {
        let own = Highlight::Regions(regions);
        html! {
            <button class="entry" aria-pressed={(own == *highlight).to_string()}
                onclick={act.reform(move |_| Action::ToggleHighlight(own.clone()))}>
                {swatch(colour)}{name}
            </button>
        }
    };
    let heat = frame.heat_scale.clone().map(|(title, ends)| {
        let label = format!("{title}, from {} to {}", ends[0], ends[1]);
        html! { <Canvas drawing={Drawing::of(heat_legend(&title, ends, HEAT_LEGEND_WIDTH, theme), drawing.pixel_ratio)} {label} /> }
    });
    let (scroll, saved) = (frame.scroll, frame.clone());
    let whole_picture = move |()| Drawing { picture: poster(Frame::clone(&saved), theme).into(), ..drawing.clone() };
    html! {
        <div class="legend">
            <div class="lane-size" role="group" aria-label="Height of the lanes">
                <button aria-label="Thinner lanes" title="Thinner lanes" onclick={act.reform(move |_| resize_lanes(scroll, 1.0 / LANE_STEP))}>{"−"}</button>
                <button aria-label="Taller lanes" title="Taller lanes" onclick={act.reform(move |_| resize_lanes(scroll, LANE_STEP))}>{"+"}</button>
                <button onclick={act.reform(move |_| resize_lanes(scroll, 0.0))}>{"Fit lanes"}</button>
            </div>
            {heat}
            {for frame.regions.iter().map(|(region, colour)| entry(Regions::One(region.id), *colour, &region.name))}
            {for frame.categories.iter().map(|&own| entry(Regions::Category(own), theme.category(own), own.label()))}
            if frame.has_waits {
                <span class="entry" title="The part of an MPI call before its partner arrives">{swatch(theme.waiting())}{"Waiting"}</span>
            }
            if frame.has_outliers {
                <span class="entry" title="Unusually long for its kernel and type of worker">{"◆ Outlier"}</span>
            }
            if frame.has_time_outside_calls {
                <span class="entry" title="The trace records no call here">{swatch(theme.outside())}{OUTSIDE_CALLS}</span>
            }
            if *highlight != Highlight::Nothing {
                <button onclick={act.reform(|_| Action::Highlight(Highlight::Nothing))}>{"Clear highlight"}</button>
            }
            <span class="spacer" />
            if frame.message_stride > 1 {
                <span class="facts">{format!("Arrows: 1 message in {}", units::count(frame.message_stride))}</span>
            }
            <SavePicture title="Timeline" drawing={whole_picture} />
        </div>
    }
}
