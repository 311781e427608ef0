use tracedrop_engine::TraceInfo;
use tracedrop_render::{Theme, units};
use yew::prelude::*;

use crate::keys::Help;
use crate::open::{NamedFile, OpenButtons};
use crate::share::{self, CopyLink, GuideEditor};
use crate::view::{Action, Tab};
use crate::widgets::{save_file, use_act, use_theme};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub open: Option<share::Props>,
    pub made: Option<NamedFile>,
    pub on_switch_theme: Callback<()>,
}

#[component]
pub fn Header(Props { open, made, on_switch_theme }: &Props) -> Html {
    let (act, theme) = (use_act(), use_theme());
    let info = open.as_ref().map(|open| &open.session.info);
    html! {
        <header>
            <h1><a href="./" title="To the gallery">{"trace"}<span>{"drop"}</span></a></h1>
            if let Some(info) = info {
                <span class="trace-name" title={info.path.clone()}>{&info.path}</span>
                <span class="facts">{facts(info)}</span>
                {notices(info, &act)}
            }
            <span class="spacer" />
            if let Some(file) = made.clone() {
                <button class="primary" onclick={move |_| save_file(&file)}>{"Save this trace"}</button>
            }
            if let Some(open) = open {
                if !open.session.info.catalog.has_only_counts {
                    <GuideEditor ..open.clone() />
                }
                <CopyLink ..open.clone() />
                <OpenButtons />
            }
            <button onclick={on_switch_theme.reform(drop)}>{if theme == Theme::Light { "Dark" } else { "Light" }}</button>
            <Help />
        </header>
    }
}

fn facts(TraceInfo { format, catalog, .. }: &TraceInfo) -> String {
    if catalog.has_only_counts {
        return format.clone();
    }
    let lanes = units::counted(catalog.lanes as u64, "lane");
    if catalog.has_only_totals {
        return format!("{format} · {lanes} · totals only");
    }
    format!(
        "{format} · {lanes} · {} · {} events",
        units::seconds(catalog.duration_s),
        units::quantity(catalog.events as f64)
    )
}

fn notices(info: &TraceInfo, act: &Callback<Action>) -> Option<Html> {
    let gravest = info.catalog.notices.iter().next()?;
    let count = units::counted(info.catalog.notices.iter().count() as u64, "notice");
    let is_grave = gravest.kind.loses_data();
    Some(html! {
        <button class={classes!("notices", is_grave.then_some("grave"))} title={gravest.to_string()}
            onclick={act.reform(|_| Action::Tab(Tab::About))}>
            {if is_grave { format!("Part of this trace is missing · {count}") } else { count }}
        </button>
    })
}
