//! The timeline, with its overview, axis, lane names and legend. The worker paints the frames; while one is on its
//! way, the last is shifted and stretched into place.

mod beside;
mod gestures;
mod labels;
mod legend;
mod marks;
mod overview;
mod pacing;
mod pointing;
mod toolbar;

use std::rc::Rc;

pub use beside::{SecondTimeline, timing_banner};
pub use toolbar::Toolbar;
use tracedrop_engine::pictures::FrameOf;
use tracedrop_render::Theme;
use tracedrop_render::axis::{Range, time_axis};
use tracedrop_render::timeline::{Frame, Surface};
use yew::prelude::*;

use self::gestures::{Purpose, use_gestures};
use self::labels::Labels;
use self::legend::Legend;
use self::overview::Overview;
use self::pacing::use_paced;
use self::pointing::use_pointing;
use crate::engine::use_query;
use crate::share::Notes;
use crate::view::{Action, View};
use crate::widgets::{Canvas, Drawing, Size, typed, use_act, use_session, use_size, use_theme, when_some};

fn surface(Size { width, height, pixel_ratio }: Size, theme: Theme) -> Surface {
    Surface { width, height, pixel_ratio, theme }
}

/// The CSS that puts `range` in its place within `visible`. Browsers cannot lay out what lies very far away.
fn span_style(range: Range, visible: Range) -> String {
    let [left, right] = [range.from_s, range.to_s].map(|time_s| 100.0 * visible.fraction(time_s).clamp(-0.1, 1.1));
    format!("left: {left}%; width: {}%;", right - left)
}

/// A frame, compared by identity.
#[derive(Clone)]
struct Shown {
    frame: Rc<Frame>,
    drawing: Drawing,
}

impl PartialEq for Shown {
    fn eq(&self, other: &Shown) -> bool {
        Rc::ptr_eq(&self.frame, &other.frame)
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub view: Rc<View>,
    pub on_painted: Callback<(Option<Range>, u32)>,
}

#[component]
pub fn Timeline(Props { view, on_painted }: &Props) -> Html {
    let (session, theme, act) = (use_session(), use_theme(), use_act());
    let (stage, axis, marks_ranges) = (use_node_ref(), use_node_ref(), use_state(|| false));
    let (size, visible) = (use_size(&stage), view.visible(&session.info.catalog));
    let (wanted_range, frame_ms) = (view.asked_range(&session.info.catalog), use_mut_ref(|| 0.0));
    let range = use_paced(wanted_range, *frame_ms.borrow());
    let asked = use_query(size.map(|size| FrameOf {
        scope: view.scope(range),
        surface: surface(size, theme),
        arrangement: view.arrangement.clone(),
        overlays: view.overlays(&session.info.catalog),
    }));
    frame_ms.replace(asked.took_ms);
    let shown = use_memo(asked.latest.as_ref().map(Rc::as_ptr), |_| {
        let latest = asked.latest.as_ref()?;
        let (frame, pixel_ratio) = (latest.answer.clone().ok()?, latest.query.surface.pixel_ratio);
        let drawing = Drawing { picture: Rc::new(frame.picture.clone()), pixels: latest.pixels.clone(), pixel_ratio };
        Some(Shown { frame, drawing })
    });
    let painted =
        (asked.is_current && range == wanted_range && asked.latest.is_some()).then_some((view.range, session.revision));
    use_effect_with((painted, on_painted.clone()), |(painted, on_painted)| {
        painted.iter().for_each(|&painted| on_painted.emit(painted));
    });

    let frame = Option::as_ref(&shown).map(|shown| shown.frame.clone());
    let scroll = frame.as_ref().map(|frame| frame.scroll).unwrap_or_default();
    let pointing = use_pointing(&stage, frame.clone(), visible);
    let purpose = if *marks_ranges { Purpose::Mark } else { Purpose::Pan };
    use_gestures(&stage, purpose, visible, scroll, pointing.on_tap);
    use_gestures(&axis, Purpose::Mark, visible, scroll, act.reform(|_| Action::Mark(None)));
    let ticks = use_memo((visible, size, theme), |&(visible, size, theme)| {
        size.map(|size| Drawing::of(time_axis(visible, size.width, theme), size.pixel_ratio))
    });
    let on_scroll =
        when_some(&act, |event: InputEvent| Some(Action::Scroll { first_row: typed(&event).parse().ok()? }));

    html! {
        <div class="timeline-grid" style={format!("--name-length: {}", session.info.catalog.longest_lane_name)}>
            <Overview scope={view.scope(None)} {visible} />
            {drag_mode(&marks_ranges)}
            <div ref={axis} class="axis" title="Drag to mark a range">
                if let Some(drawing) = Option::clone(&ticks) {
                    <Canvas {drawing} label={format!("Time axis, {}", visible.label())} />
                }
            </div>
            <Labels rows={frame.as_ref().map(|frame| frame.rows.clone()).unwrap_or_default()} {scroll}
                arrangement={view.arrangement.clone()} highlight={view.overlays.highlight.clone()} />
            <div ref={stage} class={classes!("stage", marks_ranges.then_some("marking"))} onmousemove={pointing.on_move}
                onmouseleave={pointing.on_leave} ondblclick={pointing.on_double_click}>
                if let Some(Shown { frame, drawing }) = &*shown {
                    <div class="frame" style={stretch(frame.range, visible)}>
                        <Canvas drawing={drawing.clone()} label="What each lane does over time. The summaries give the figures." />
                    </div>
                    {marks::picked(view, frame, visible)}
                    {session.info.replay.as_ref().map(|outcome| marks::phases(&outcome.phases, visible))}
                    {marks::marked(view, visible)}
                    <Notes {visible} />
                }
                if let Some(Err(reason)) = asked.latest.as_ref().map(|latest| &latest.answer) {
                    <p class="note">{reason}</p>
                }
            </div>
            if scroll.last_first_row > 0 {
                <input class="lane-scroll" type="range" aria-label="Scroll the lanes" min="0"
                    max={scroll.last_first_row.to_string()} value={scroll.first_row.to_string()} oninput={on_scroll} />
            }
            if let Some(shown) = Option::clone(&shown) {
                <Legend {shown} highlight={view.overlays.highlight.clone()} />
            }
        </div>
    }
}

fn stretch(painted: Range, visible: Range) -> Option<String> {
    let (shift, scale) = (100.0 * visible.fraction(painted.from_s), painted.length_s() / visible.length_s());
    (painted != visible && scale < 100.0 && shift.abs() < 1e4)
        .then(|| format!("transform: translateX({shift}%) scaleX({scale})"))
}

fn drag_mode(marks_ranges: &UseStateHandle<bool>) -> Html {
    let setter = marks_ranges.setter();
    let options = [(false, "Pan"), (true, "Mark")];
    let choice =
        crate::widgets::segments("Dragging", &options, **marks_ranges, Callback::from(move |own| setter.set(own)));
    html! { <div class="drag-mode" title="What dragging in the timeline does">{choice}</div> }
}
