use std::rc::Rc;

use tracedrop_analysis::profile::{Grouping, LaneTime};
use tracedrop_engine::queries::ProfileOf;
use tracedrop_render::{Highlight, charts, tables};
use yew::prelude::*;

use super::{Props, with};
use crate::engine::use_query;
use crate::view::Action;
use crate::widgets::{DataTable, Figure, RowLook, use_act};

#[component]
pub fn LanesPanel(Props { scope, highlight, .. }: &Props) -> Html {
    let act = use_act();
    use_query(Some(ProfileOf { scope: scope.clone(), grouping: Grouping::Category, scans: false })).view(|profile| {
        if profile.lanes.is_empty() {
            return html! { <p class="note">{"None of the selected lanes has calls."}</p> };
        }
        let look = |own: &LaneTime| RowLook { colour: None, is_highlighted: highlight.has_lane(own.lane) };
        let own = profile.clone();
        let on_row = act.reform(move |row: usize| Action::ToggleHighlight(Highlight::Lanes(vec![own.lanes[row].lane])));
        html! {
            <>
                <Figure title="Time by lane" highlight={highlight.clone()} draw={with(profile, |own, style| charts::lanes(own, &style))} />
                <DataTable title="Lanes" table={Rc::new(tables::lanes(profile))} {on_row}
                    looks={profile.lanes.iter().map(look).collect::<Vec<_>>()} />
            </>
        }
    })
}
