use std::fmt;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use tracedrop_analysis::{LaneFilter, Scope};
use tracedrop_formats::Phases;
use tracedrop_render::replay::{parse_setting, setting_name};
use tracedrop_render::units::{parse_bytes, parse_region, parse_seconds};
use tracedrop_replay::{Machine, Setting};

use crate::io::{IoArguments, IoOptions};
use crate::publish::Publication;

const MACHINE: &str = "The machine of a replay";

/// Explores HPC execution traces.
#[derive(Parser)]
#[command(name = "tracedrop", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Where the time went, with totals of messages and I/O
    Summary(Report),
    /// How many records of each kind the trace holds
    Counts(Report),
    /// Every record with its fields, under the format's own names
    Dump {
        #[command(flatten)]
        report: Report,
        /// Only the records of this kind, as `counts` names it
        #[arg(long, value_name = "NAME")]
        kind: Option<String>,
    },
    /// Times, calls and their spread over lanes
    Profile {
        #[command(flatten)]
        report: Report,
        #[arg(long, value_enum, default_value = "region")]
        by: ProfileBy,
    },
    /// Each lane's time by category
    Lanes(Report),
    /// Time by call path
    Tree {
        #[command(flatten)]
        report: Report,
        /// Start from where the time is spent, and list who calls that
        #[arg(long)]
        bottom_up: bool,
        /// How many levels to list
        #[arg(long, default_value_t = 32)]
        depth: usize,
    },
    /// A histogram of how long some functions' calls last
    Durations {
        #[command(flatten)]
        report: Report,
        /// A piece of their name, or a regular expression
        pattern: String,
    },
    /// The calls of some functions, in order of time
    Find {
        #[command(flatten)]
        report: Report,
        /// A piece of their name, or a regular expression
        pattern: String,
        /// Only the longest call
        #[arg(long, conflicts_with = "limit")]
        longest: bool,
        /// How many calls to list
        #[arg(long, default_value_t = 20)]
        limit: usize,
    },
    /// Point-to-point messages
    Messages {
        #[command(flatten)]
        report: Report,
        #[arg(long, value_enum, default_value = "pair")]
        by: MessagesBy,
    },
    /// Collective operations
    Collectives(Report),
    /// Tasks by kernel and worker, outliers, and the bounds of the run time
    Tasks {
        #[command(flatten)]
        report: Report,
        /// Only this table, with all its rows
        #[arg(long, value_enum)]
        by: Option<TasksBy>,
    },
    /// I/O by interface, file, time window and file region, and what slows it
    Io(IoArguments),
    /// The trace's creator, clock and sizes
    About(Report),
    /// Why the run is slow: findings, efficiencies, waits and the critical path
    Diagnose {
        #[command(flatten)]
        report: Report,
        /// Only this table
        #[arg(long, value_enum)]
        by: Option<DiagnosisBy>,
    },
    /// The differences between two runs, and how several scale
    Compare(Comparison),
    /// The run time on another machine, or with a function made faster
    Replay {
        #[command(flatten)]
        report: Report,
        /// List the run time against this setting: latency, bandwidth, eager-limit, cpu-speed or cores
        #[arg(long, value_name = "SETTING", value_parser = parse_setting_name)]
        sweep: Option<Setting>,
        /// Make these functions of a timed trace faster, as in solve=2
        #[arg(long, value_name = "PATTERN=FACTOR", value_parser = parse_faster, conflicts_with = "sweep")]
        faster: Option<(String, f64)>,
    },
    /// Write the trace in the format of OUT's ending: .tdrop, .otf2, .otf, .paje, .prv, .json or .parquet
    Convert(Conversion),
    /// Write a part of the trace, in any format of `convert`; or some phases of a Dimemas trace as a .trf
    Cut(Cutting),
    /// Write a Dimemas task trace as a .trf with a thread for each task
    Translate(Rewriting),
    /// Draw a view as PNG or SVG, by the ending of OUT
    Plot(Plot),
    /// Pack traces into a copy of the site, and list them in its gallery
    Publish(Publication),
    /// Print a script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DiagnosisBy {
    /// Waits by kind
    Kind,
    /// Waits by call path
    Site,
    /// Waits by lane
    Lane,
    /// Who waits for whom
    Cause,
    /// The functions on the critical path
    Path,
}

#[derive(Args)]
pub struct Comparison {
    #[command(flatten)]
    pub report: Report,
    /// The run to compare it with, and any more for the scaling table
    #[arg(required = true)]
    pub others: Vec<PathBuf>,
    /// The problem grows with the number of processes
    #[arg(long)]
    pub weak: bool,
}

fn parse_faster(text: &str) -> Result<(String, f64), String> {
    let (pattern, factor) = text.rsplit_once('=').ok_or("name the functions and a factor, as in solve=2")?;
    Ok((pattern.into(), parse_setting(Setting::CpuSpeed, factor)?.unwrap_or(1.0)))
}

#[derive(Args)]
pub struct Output {
    /// The file to write
    #[arg(short = 'o', long = "output", id = "output", value_name = "OUT")]
    pub path: PathBuf,
    /// Replace OUT if it exists
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct Conversion {
    #[command(flatten)]
    pub input: Input,
    /// Leave out the calls of these functions: a piece of their name, or a regular expression
    #[arg(long, value_name = "PATTERN", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub drop: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Cutting {
    #[command(flatten)]
    pub conversion: Conversion,
    #[command(flatten)]
    pub phases: PhaseOption,
}

#[derive(Args)]
pub struct PhaseOption {
    /// From the start of one phase of a Dimemas trace to the start of another; either may be left out
    #[arg(long, value_name = "BEGIN:END", value_parser = parse_phases, allow_hyphen_values = true)]
    pub phases: Option<Phases>,
}

#[derive(Args)]
pub struct Rewriting {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub phases: PhaseOption,
    #[command(flatten)]
    pub output: Output,
}

fn parse_phases(text: &str) -> Result<Phases, String> {
    let phase = |text: &str| if text.trim().is_empty() { Some(None) } else { text.trim().parse().ok().map(Some) };
    match text.split_once(':').and_then(|(begin, end)| phase(begin).zip(phase(end))) {
        Some((begin, Some(end))) if end <= begin.unwrap_or(0) => Err("END must be a later phase than BEGIN".into()),
        Some((begin, end)) => Ok(Phases { begin, end }),
        None => Err("phases are numbers from 0, as in 2:4, 2: or :4".into()),
    }
}

fn parse_setting_name(text: &str) -> Result<Setting, String> {
    let names = Setting::ALL.map(|setting| setting_name(setting).to_lowercase().replace(' ', "-"));
    let position = names.iter().position(|name| name == text);
    position.map(|position| Setting::ALL[position]).ok_or_else(|| format!("the settings are {}", names.join(", ")))
}

#[derive(Args, Default)]
pub struct MachineOptions {
    /// [default: 0]
    #[arg(long, value_name = "TIME", help_heading = MACHINE)]
    latency: Option<String>,
    /// 0 is unlimited [default: 0]
    #[arg(long, value_name = "MIB_PER_S", help_heading = MACHINE)]
    bandwidth: Option<String>,
    /// A message of this size or more waits for its receive [default: as each send says]
    #[arg(long, value_name = "SIZE", help_heading = MACHINE)]
    eager_limit: Option<String>,
    /// How many times as fast as the traced processor [default: 1]
    #[arg(long, value_name = "FACTOR", help_heading = MACHINE)]
    cpu_speed: Option<String>,
    /// For each process [default: one for every thread]
    #[arg(long, value_name = "N", help_heading = MACHINE)]
    cores: Option<String>,
}

impl MachineOptions {
    /// None if no option is given.
    pub fn machine(&self) -> Result<Option<Machine>, WrongUsage> {
        let texts = [&self.latency, &self.bandwidth, &self.eager_limit, &self.cpu_speed, &self.cores];
        let mut given =
            Setting::ALL.into_iter().zip(texts).filter_map(|(setting, text)| Some((setting, text.as_ref()?)));
        given.try_fold(None, |machine: Option<Machine>, (setting, text)| {
            let wrong = |hint| WrongUsage(format!("{} cannot be '{text}': {hint}", setting_name(setting)));
            Ok(Some(machine.unwrap_or_default().with(setting, parse_setting(setting, text).map_err(wrong)?)))
        })
    }
}

#[derive(Args)]
pub struct Plot {
    #[command(flatten)]
    pub input: Input,
    #[arg(long, value_enum, default_value = "timeline")]
    pub view: View,
    #[command(flatten)]
    pub output: Output,
    /// A PNG has twice as many pixels [default: 1200 for views over time, else 640]
    #[arg(long, value_parser = clap::value_parser!(u16).range(300..=8000))]
    pub width: Option<u16>,
    /// Of the timeline; charts choose their own
    #[arg(long, default_value_t = 800, value_parser = clap::value_parser!(u16).range(100..=8000))]
    pub height: u16,
    #[arg(long)]
    pub dark: bool,
    /// The functions to highlight, or to count in `durations`: a piece of their name, or a regular expression
    #[arg(long, value_name = "PATTERN", required_if_eq("view", "durations"))]
    pub region: Option<String>,
    /// Show this counter in the timeline, as a heat map
    #[arg(long, value_name = "NAME")]
    pub counter: Option<String>,
    /// Show each lane's call stack and counters in the timeline
    #[arg(long)]
    pub expand: bool,
    /// Shade the waits in the timeline
    #[arg(long)]
    pub waits: bool,
    /// Show the critical path in the timeline
    #[arg(long)]
    pub critical_path: bool,
    /// The setting that `sweep` varies
    #[arg(long, value_name = "SETTING", value_parser = parse_setting_name, default_value = "cores")]
    pub sweep: Setting,
    /// What the message views show
    #[arg(long, value_enum, default_value = "bytes")]
    pub measure: MessageMeasure,
    #[command(flatten)]
    pub io: IoOptions,
    /// The size of a file region in `io-regions`
    #[arg(long, value_name = "SIZE", value_parser = parse_region, help_heading = "I/O")]
    pub region_size: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum View {
    Timeline,
    Overview,
    Categories,
    Profile,
    Lanes,
    Durations,
    Flame,
    Matrix,
    Sizes,
    Traffic,
    Collectives,
    Bounds,
    Kernels,
    Ready,
    IoBandwidth,
    IoRegions,
    IoOffsets,
    IoSizes,
    IoLanes,
    IoBins,
    Counts,
    Sweep,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum MessageMeasure {
    Count,
    Bytes,
    Time,
    Bandwidth,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ProfileBy {
    Region,
    Group,
    Category,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum MessagesBy {
    Pair,
    Size,
    Time,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum TasksBy {
    Kernel,
    Worker,
    Process,
    Outlier,
    /// The tasks of the critical path
    Path,
    /// The stretches with fewer ready tasks than workers
    Shortage,
    Time,
}

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    pub input: Input,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
}

#[derive(Args)]
pub struct Source {
    /// A trace's main file, any other of its files, its folder, or an archive of it
    pub path: PathBuf,
    /// Which of several traces in a folder or archive: a piece of its path
    #[arg(long, value_name = "NAME")]
    pub trace: Option<String>,
    /// The memory for the trace's events. The rest goes to a temporary file
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    pub budget: Option<f64>,
}

#[derive(Args)]
pub struct Input {
    #[command(flatten)]
    pub source: Source,
    /// Start here: seconds from the first event, or with a unit (1.5ms)
    #[arg(long, value_name = "TIME", value_parser = parse_seconds)]
    from: Option<f64>,
    /// End here
    #[arg(long, value_name = "TIME", value_parser = parse_seconds)]
    to: Option<f64>,
    /// Only these lanes: positions (0-3,8), or a piece of their name, or a regular expression
    #[arg(long)]
    lanes: Option<String>,
    /// Use this layer in place of the default ones
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    #[command(flatten)]
    pub machine: MachineOptions,
}

impl Input {
    pub fn whole(source: Source) -> Input {
        Input { source, from: None, to: None, lanes: None, layer: None, machine: MachineOptions::default() }
    }

    /// Finds wrong usage before any file is read.
    pub fn check(&self) -> Result<(), WrongUsage> {
        self.scope().and(self.machine.machine()).map(drop)
    }

    pub fn scope(&self) -> Result<Scope, WrongUsage> {
        if self.to.is_some_and(|to| to <= self.from.unwrap_or(0.0)) {
            return Err(WrongUsage("--to must be later than --from".into()));
        }
        let lanes = LaneFilter { pattern: self.lanes.clone().unwrap_or_default(), ..LaneFilter::default() };
        Ok(Scope { from_s: self.from, to_s: self.to, lanes, layer: self.layer.clone() })
    }
}

/// Ends the program with status 2.
#[derive(Debug)]
pub struct WrongUsage(pub String);

impl fmt::Display for WrongUsage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for WrongUsage {}
