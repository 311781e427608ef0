use std::rc::Rc;

use tracedrop_engine::diagnosis::Timing;
use tracedrop_engine::guide::Guide;
use tracedrop_render::axis::Range;
use yew::prelude::*;

use crate::widgets::use_session;

/// Neighbours take turns among so many heights.
const ROWS: usize = 3;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub visible: Range,
}

/// Over the timeline, while it has the times that they were pinned to.
#[component]
pub fn Notes(Props { visible }: &Props) -> Html {
    let (guide, session) = (use_context::<Rc<Guide>>().expect("the app provides it"), use_session());
    let notes = guide.notes.iter().filter(|_| session.info.timing == Timing::Recorded);
    let placed = notes.map(|note| (visible.fraction(note.at_s), note)).filter(|(at, _)| (0.0..=1.0).contains(at));
    html! {
        for (index, (at, note)) in placed.enumerate() {
            <div class={classes!("pinned-note", (at > 0.7).then_some("leftward"))} role="note"
                style={format!("left: {}%; --row: {}", 100.0 * at, index % ROWS)}>
                <span>{&note.text}</span>
            </div>
        }
    }
}
