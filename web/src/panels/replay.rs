//! The machine that a trace without times is replayed on, and how the run time depends on it.

use std::rc::Rc;

use tracedrop_engine::diagnosis::Timing;
use tracedrop_engine::replay::SweepOf;
use tracedrop_render::replay::{parse_setting, setting_name, setting_text, sweep_chart, sweep_table};
use tracedrop_render::table::Cell;
use tracedrop_render::units;
use tracedrop_replay::{Machine, Setting};
use yew::prelude::*;

use super::rewrite::Rewriting;
use super::{Props, with};
use crate::engine::use_query;
use crate::view::Action;
use crate::widgets::{DataTable, Figure, checked_input, menu, segments, typed, use_act, use_session, when_some};

const FIGURES: [(bool, &str); 2] = [(false, "Run time"), (true, "Speed-up")];

fn explanation(setting: Setting) -> &'static str {
    match setting {
        Setting::Latency => "What it costs to send or receive a message, however small",
        Setting::Bandwidth => "How fast the bytes of a message travel between processes",
        Setting::EagerLimit => "A message of this size or more is not sent before its receive is posted",
        Setting::CpuSpeed => "How many times as fast as the traced processor",
        Setting::Cores => "How many threads of one process can run at once",
    }
}

/// A box for any value, and a slider for the usual ones.
pub fn control(
    setting: Setting,
    name: Option<&'static str>,
    value: Option<f64>,
    act: &Callback<(Setting, Option<f64>)>,
) -> Html {
    let (name, steps) = (name.unwrap_or(setting_name(setting)), setting.steps());
    let (text, last) = (setting_text(setting, value), steps.len() - 1);
    let position = steps.iter().position(|step| step.unwrap_or(f64::INFINITY) >= value.unwrap_or(f64::INFINITY));
    let slide =
        when_some(act, move |event: InputEvent| Some((setting, *steps.get(typed(&event).parse::<usize>().ok()?)?)));
    let set = move |text: &str| parse_setting(setting, text).map(|value| (setting, value));
    html! {
        <div class="setting" title={explanation(setting)}>
            {checked_input(name, "", text.clone(), set, act)}
            <input type="range" aria-label={format!("{name}, in steps")} aria-valuetext={text} min="0"
                max={last.to_string()} value={position.unwrap_or(last).to_string()} oninput={slide} />
        </div>
    }
}

#[component]
pub fn ReplayPanel(Props { machine, .. }: &Props) -> Html {
    let (act, info, machine) = (use_act(), use_session().info, *machine);
    let outcome = info.replay.clone().unwrap_or_default();
    let swept = use_state(|| if outcome.has_threads { Setting::Cores } else { Setting::Bandwidth });
    let shows_speed_up = use_state(|| outcome.has_threads);
    let (setting, is_speed_up) = (*swept, *shows_speed_up);
    let settings = Setting::ALL.map(|own| (own, format!("Against {}", setting_name(own).to_lowercase())));
    let sweep = use_query(Some(SweepOf(outcome.machine.with(setting, None), setting))).view(|sweep| {
        let draw = with(sweep, move |own, style| sweep_chart(own, is_speed_up, machine.get(own.setting), &style));
        html! {
            <>
                <Figure title={if is_speed_up { "Speed-up over the slowest" } else { "Run time" }} {draw} />
                <DataTable title="Replays" table={Rc::new(sweep_table(sweep))} />
            </>
        }
    });
    html! {
        <>
            <div class="caption">
                <h2>{"Machine"}</h2>
                <button disabled={machine == Machine::default()} onclick={act.reform(|_| Action::Retime(Timing::Recorded))}>{"Reset"}</button>
            </div>
            {for Setting::ALL.map(|setting| control(setting, None, machine.get(setting), &act.reform(|(setting, value)| Action::Set(setting, value))))}
            <div aria-busy={(machine != outcome.machine).to_string()}>
                if let Some(waits) = &outcome.deadlock {
                    <p class="notice grave">{format!("Deadlock: {waits}.")}</p>
                } else {
                    <dl class="facts-list outcome">
                        <dt>{"Run time"}</dt>
                        <dd>{units::seconds(outcome.duration_s)}</dd>
                        <dt>{"Speed-up"}</dt>
                        <dd>{format!("{} over one core that does all the work", Cell::Factor(outcome.speed_up()))}</dd>
                    </dl>
                }
            </div>
            if outcome.has_serial_tasks || !outcome.phases.is_empty() {
                <Rewriting />
            }
            <div class="caption">
                <span>{menu("Setting to vary", settings.into(), &setting, Callback::from(move |own| swept.set(own)))}</span>
                {segments("Figure", &FIGURES, is_speed_up, Callback::from(move |own| shows_speed_up.set(own)))}
            </div>
            {sweep}
        </>
    }
}
