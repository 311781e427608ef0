use tracedrop_analysis::catalog::Catalog;
use tracedrop_render::tables;
use yew::prelude::*;

use crate::widgets::{SaveCsv, use_session};

pub fn notices(catalog: &Catalog) -> Html {
    html! {
        for notice in catalog.notices.iter() {
            <p class={classes!("notice", notice.kind.loses_data().then_some("grave"))}>{notice.to_string()}</p>
        }
    }
}

#[component]
pub fn AboutPanel() -> Html {
    let info = use_session().info;
    let facts = tables::about(&info.catalog, &info.format, info.input_bytes);
    let saved = facts.clone();
    html! {
        <>
            <div class="caption"><h2>{"Notices"}</h2></div>
            if info.catalog.notices.iter().next().is_none() {
                <p class="note">{"Nothing had to be repaired, skipped or guessed."}</p>
            }
            {notices(&info.catalog)}
            <div class="caption"><h2>{"About this trace"}</h2><SaveCsv title="About" table={move |()| saved.clone()} /></div>
            <dl class="facts-list">
                <dt>{"Main file"}</dt>
                <dd>{&info.path}</dd>
                for fact in facts.rows {
                    <dt>{fact[0].to_string()}</dt>
                    <dd>{fact[1].to_string()}</dd>
                }
            </dl>
        </>
    }
}
