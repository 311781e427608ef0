use std::rc::Rc;

use tracedrop_analysis::profile::{Grouping, ProfileRow};
use tracedrop_engine::queries::ProfileOf;
use tracedrop_render::{Highlight, charts, tables};
use yew::prelude::*;

use super::{Props, with};
use crate::engine::use_query;
use crate::view::Action;
use crate::widgets::{DataTable, Figure, RowLook, segments, use_act, use_theme};

const GROUPINGS: [(Grouping, &str); 3] =
    [(Grouping::Region, "Function"), (Grouping::Group, "Group"), (Grouping::Category, "Category")];

/// The table has more columns than a panel has room for.
#[derive(Clone, Copy, PartialEq)]
enum Figures {
    Totals,
    Calls,
    Lanes,
}

const FIGURES: [(Figures, &str); 3] =
    [(Figures::Totals, "Totals"), (Figures::Calls, "Per call"), (Figures::Lanes, "Per lane")];

impl Figures {
    fn columns(self) -> &'static [&'static str] {
        match self {
            Figures::Totals => &["exclusive_s", "share", "inclusive_s", "calls"],
            Figures::Calls => &["calls", "mean_s", "min_s", "max_s"],
            Figures::Lanes => &["lane_min_s", "lane_mean_s", "lane_max_s", "busiest_lane"],
        }
    }
}

#[component]
pub fn ProfilePanel(Props { scope, panel, highlight, .. }: &Props) -> Html {
    let (act, theme, grouping) = (use_act(), use_theme(), panel.grouping);
    let figures = use_state(|| Figures::Totals);
    let (figures, set_figures) = (*figures, Callback::from(move |own| figures.set(own)));
    let query = |scans| ProfileOf { scope: scope.clone(), grouping, scans };
    // The inclusive times of groups take a scan, which the other figures do not wait for.
    let (quick, scanned) =
        (use_query(Some(query(false))), use_query((grouping != Grouping::Region).then(|| query(true))));
    let asked = if scanned.is_current && scanned.answer().is_some() { scanned } else { quick };
    asked.view(|profile| {
        if profile.rows.is_empty() {
            return html! { <p class="note">{"There are no calls in the selected time and lanes."}</p> };
        }
        let is_highlighted = highlight.region_test();
        let look = |row: &ProfileRow| RowLook {
            colour: Some(theme.category(row.category)),
            is_highlighted: is_highlighted(&row.regions, &row.name, row.category),
        };
        let own = profile.clone();
        let on_row = act.reform(move |row: usize| Action::ToggleHighlight(Highlight::Regions(own.rows[row].regions.clone())));
        html! {
            <>
                <Figure title="Time by category" highlight={highlight.clone()} table={with(profile, |own, ()| tables::categories(own))}
                    draw={with(profile, |own, style| charts::categories(own, &style))} />
                <DataTable title="Profile" table={Rc::new(tables::profile(profile))} {on_row} columns={figures.columns()}
                    looks={profile.rows.iter().map(look).collect::<Vec<_>>()}>
                    <div class="choices">
                        {segments("Rows", &GROUPINGS, grouping, act.reform(Action::Group))}
                        {segments("Columns", &FIGURES, figures, set_figures)}
                    </div>
                </DataTable>
                <p class="note">
                    {"Times are summed over lanes. Exclusive time leaves out the functions that one calls; inclusive time has them."}
                </p>
            </>
        }
    })
}
