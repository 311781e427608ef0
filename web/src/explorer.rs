//! An open trace: the timeline, and the summaries beside it.

use std::rc::Rc;

use gloo_timers::callback::Timeout;
use js_sys::Date;
use tracedrop_analysis::Scope;
use tracedrop_analysis::names::Regions;
use tracedrop_render::Highlight;
use tracedrop_render::axis::Range;
use yew::prelude::*;

use crate::compared::Others;
use crate::keys::{action_of, use_keys};
use crate::open::LoadPart;
use crate::panels::{Dock, Panels};
use crate::timeline::{SecondTimeline, Timeline, Toolbar, timing_banner};
use crate::view::{Action, View};
use crate::widgets::{Splitter, use_act, use_session};

/// The summaries follow a single step at once. A gesture must first rest, which leaves its frames the whole worker.
const GESTURE_REST_MS: u32 = 80;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub view: Rc<View>,
    pub on_painted: Callback<(Option<Range>, u32)>,
}

#[hook]
fn use_rested(scope: Scope) -> Scope {
    let rested = use_state_eq(|| scope.clone());
    let (setter, changed_ms) = (rested.setter(), use_mut_ref(|| 0.0));
    use_effect_with(scope, move |scope| {
        let (scope, since_ms) = (scope.clone(), Date::now() - changed_ms.replace(Date::now()));
        let wait_ms = if since_ms < f64::from(2 * GESTURE_REST_MS) { GESTURE_REST_MS } else { 0 };
        let timer = Timeout::new(wait_ms, move || setter.set(scope));
        || drop(timer)
    });
    Scope::clone(&rested)
}

#[component]
pub fn Explorer(Props { view, on_painted }: &Props) -> Html {
    let act: Callback<Action> = use_act();
    use_keys(Callback::from(move |key: String| action_of(&key).map(|action| act.emit(action)).is_some()));
    let (info, others) = (use_session().info, use_context::<Others>().expect("the app provides it"));
    let (has_only_totals, banner) =
        (info.catalog.has_only_totals, timing_banner(&view.timing, &info.timing, &use_act()));
    // The summaries would hold up the first picture.
    let has_picture = use_state_eq(|| false);
    let on_painted =
        use_callback((on_painted.clone(), has_picture.setter()), |painted, (on_painted, set_has_picture)| {
            let set_has_picture = set_has_picture.clone();
            Timeout::new(0, move || set_has_picture.set(true)).forget();
            on_painted.emit(painted);
        });
    let wanted = view.scope(view.marked.or(view.range));
    let scope = use_rested(wanted.clone());
    let highlight = match (&view.overlays.highlight, view.picked_call()) {
        (Highlight::Nothing, Some(call)) => Highlight::Regions(Regions::One(call.region.id)),
        (highlight, _) => highlight.clone(),
    };
    html! {
        <main class={classes!("explorer", has_only_totals.then_some("totals"))}>
            <a class="skip" href="#summaries">{"Skip to the summaries"}</a>
            <section class="timeline" aria-label="Timeline">
                <Toolbar view={view.clone()} />
                <div>{banner}<LoadPart /></div>
                <Timeline view={view.clone()} {on_painted} />
                if let Some((number, session)) = others.sessions.first() {
                    <SecondTimeline key={*number} view={view.clone()} session={session.clone()} />
                }
            </section>
            <Splitter />
            <aside id="summaries" aria-label="Summaries" tabindex="-1" aria-busy={(scope != wanted || !*has_picture).to_string()}>
                if *has_picture {
                    <Panels scope={scope.clone()} is_marked={view.marked.is_some()} panel={view.panel.clone()} {highlight}
                        machine={view.machine()} />
                    <Dock {scope} picked={view.picked.clone()} regions={view.overlays.highlight.regions().cloned()} />
                }
            </aside>
        </main>
    }
}
