//! The charts of the summaries. Each takes an answer and a [`Style`], and chooses its own height.

mod bars;
mod columns;
pub(crate) mod curves;
mod flame;
mod io;
mod io_maps;
mod lanes;
mod legend;
mod matrix;
mod tasks;

pub use bars::{categories, collectives, profile, record_counts};
pub use columns::{durations, message_sizes, traffic};
pub use curves::scaling;
pub use flame::flame;
pub use io::{io_bandwidth, io_offsets, io_sizes};
pub use io_maps::{io_over_time, io_regions, io_shares};
pub use lanes::lanes;
pub use legend::{category_legend, heat_legend, legend};
pub use matrix::matrix;
pub use tasks::{kernel_colour, task_bounds, task_kernels, task_neighbourhood, task_steps};
use tracedrop_analysis::messages::{Measure, Traffic};

use crate::{Highlight, Theme, units};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Style {
    pub width: f32,
    pub theme: Theme,
    pub highlight: Highlight,
}

pub fn measure_name(measure: Measure) -> &'static str {
    match measure {
        Measure::Count => "Messages",
        Measure::Bytes => "Bytes",
        Measure::Time => "Time in flight",
        Measure::Bandwidth => "Bandwidth",
    }
}

fn measure_text(measure: Measure, value: f64) -> String {
    match measure {
        Measure::Count => units::quantity(value),
        Measure::Bytes => units::bytes(value),
        Measure::Time => units::seconds(value),
        Measure::Bandwidth => units::bandwidth(value),
    }
}

fn traffic_tooltip(title: String, traffic: &Traffic) -> String {
    let amount = format!("{}, {}", units::counted(traffic.count, "message"), units::bytes(traffic.bytes as f64));
    let speed = traffic
        .measure(Measure::Bandwidth)
        .map(|bandwidth| format!("{} in flight, {}", units::seconds(traffic.time_s), units::bandwidth(bandwidth)));
    [title, amount].into_iter().chain(speed).collect::<Vec<_>>().join("\n")
}
