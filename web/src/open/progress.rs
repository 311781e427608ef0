use js_sys::Date;
use tracedrop_render::units;
use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Progress {
    pub activity: &'static str,
    bytes: u64,
    total_bytes: Option<u64>,
    since_ms: f64,
    /// When the activity was last heard of, or began.
    heard_ms: f64,
}

impl Progress {
    pub fn begin() -> Progress {
        Progress { activity: "Opening", bytes: 0, total_bytes: None, since_ms: Date::now(), heard_ms: Date::now() }
    }

    pub fn advanced(self, activity: &'static str, bytes: u64, total_bytes: Option<u64>) -> Progress {
        let since_ms = if activity == self.activity { self.since_ms } else { self.heard_ms };
        Progress { activity, bytes, total_bytes, since_ms, heard_ms: Date::now() }
    }

    fn text(self) -> String {
        let (activity, done) = (self.activity, units::bytes(self.bytes as f64));
        let rate = self.bytes as f64 / (self.heard_ms - self.since_ms).max(1.0) * 1000.0;
        match self.total_bytes {
            _ if self.bytes == 0 => format!("{activity}…"),
            None => format!("{activity} {done} · {}", units::bandwidth(rate)),
            Some(total) => {
                let left_s = (total.saturating_sub(self.bytes) as f64 / rate).ceil();
                format!(
                    "{activity} {done} of {} · {} · {left_s} s left",
                    units::bytes(total as f64),
                    units::bandwidth(rate)
                )
            }
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub progress: Progress,
    pub on_cancel: Callback<()>,
}

#[component]
pub fn ProgressBar(Props { progress, on_cancel }: &Props) -> Html {
    let done = progress.total_bytes.map(|total| (progress.bytes as f64 / total.max(1) as f64).to_string());
    html! {
        <section class="loading" aria-label="Loading">
            <progress aria-label={progress.activity} value={done} />
            <span>{progress.text()}</span>
            <button onclick={on_cancel.reform(drop)}>{"Cancel"}</button>
        </section>
    }
}
