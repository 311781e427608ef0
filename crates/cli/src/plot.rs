//! `tracedrop plot`: the page's pictures, as files.

use anyhow::{Result, anyhow, bail};
use plotters::prelude::{BitMapBackend, FontStyle};
use tracedrop_analysis::Unavailable;
use tracedrop_analysis::call_tree::Direction;
use tracedrop_analysis::messages::Measure;
use tracedrop_analysis::names::Regions;
use tracedrop_analysis::profile::Grouping;
use tracedrop_engine::pictures::{FrameOf, OverviewOf};
use tracedrop_engine::queries::{CallTreeOf, CollectivesOf, DurationsOf, MessagesOf, ProfileOf, TasksOf};
use tracedrop_engine::records::CountRecords;
use tracedrop_engine::replay::SweepOf;
use tracedrop_render::axis::{AXIS_HEIGHT, Range, time_axis};
use tracedrop_render::charts::{self, Style};
use tracedrop_render::picture::Picture;
use tracedrop_render::replay::sweep_chart;
use tracedrop_render::timeline::{Arrangement, Overlays, Surface, TaskMarks, poster, poster_margins};
use tracedrop_render::{Highlight, Theme, draw};

use crate::arguments::{MessageMeasure, Plot, View, WrongUsage};
use crate::new_file::NewFile;
use crate::open::{Opened, with_progress};

pub const PIXEL_RATIO: f32 = 2.0;
/// The bitmap backend sizes a font by its line, not by its letters.
const BITMAP_FONT_SCALE: f32 = 1.12;
const OVERVIEW_HEIGHT: f32 = 160.0;

pub fn plot(arguments: &Plot) -> Result<()> {
    let output = &arguments.output.path;
    let encode = match output.extension().map(|ending| ending.to_ascii_lowercase()) {
        Some(ending) if ending == "png" => png,
        Some(ending) if ending == "svg" => svg,
        _ => bail!(WrongUsage(format!("{} must end in .png or .svg.", output.display()))),
    };
    let mut file = NewFile::create(&arguments.output, std::slice::from_ref(&arguments.input.source.path))?;
    let opened = Opened::loaded(&arguments.input)?;
    let is_over_time = matches!(arguments.view, View::Timeline | View::Overview | View::Flame | View::Traffic);
    let style = Style {
        width: arguments.width.unwrap_or(if is_over_time { 1200 } else { 640 }).into(),
        theme: if arguments.dark { Theme::Dark } else { Theme::Light },
        highlight: arguments.region.clone().map(Regions::Matching).map(Highlight::Regions).unwrap_or_default(),
    };
    let picture = picture(&opened, arguments, &style);
    opened.print_notices();
    file.write(&encode(&picture?.with_margin(), style.theme)?)?;
    file.finish()
}

fn picture(opened: &Opened, arguments: &Plot, style: &Style) -> Result<Picture> {
    let scope = || opened.scope.clone();
    let profile = || opened.ask(ProfileOf { scope: scope(), grouping: Grouping::Region, scans: false });
    let messages = || opened.ask(MessagesOf(scope()));
    let measure = match arguments.measure {
        MessageMeasure::Count => Measure::Count,
        MessageMeasure::Bytes => Measure::Bytes,
        MessageMeasure::Time => Measure::Time,
        MessageMeasure::Bandwidth => Measure::Bandwidth,
    };
    Ok(match arguments.view {
        View::Timeline => timeline(opened, arguments, style)?,
        View::Overview => overview(opened, style)?,
        View::Categories => charts::categories(&profile()?, style),
        View::Profile => charts::profile(&profile()?, style),
        View::Lanes => charts::lanes(&profile()?, style),
        View::Durations => {
            let regions = Regions::Matching(arguments.region.clone().unwrap_or_default());
            charts::durations(&opened.ask(DurationsOf(scope(), regions))?, style)
        }
        View::Flame => charts::flame(&opened.ask(CallTreeOf(scope()))?, Direction::TopDown, style),
        View::Matrix => charts::matrix(&messages()?, measure, style),
        View::Sizes => charts::message_sizes(&messages()?, measure, style),
        View::Traffic => charts::traffic(&messages()?, measure, style),
        View::Collectives => charts::collectives(&opened.ask(CollectivesOf(scope()))?, style),
        View::Bounds => charts::task_bounds(&opened.ask(TasksOf(scope()))?, style),
        View::Kernels => charts::task_kernels(&opened.ask(TasksOf(scope()))?, style),
        View::Ready => charts::task_steps(&opened.ask(TasksOf(scope()))?, style),
        View::IoBandwidth | View::IoRegions | View::IoOffsets | View::IoSizes | View::IoLanes | View::IoBins => {
            crate::io::picture(opened, arguments.view, &arguments.io, arguments.region_size, style)?
        }
        View::Sweep => {
            let (machine, setting) = (opened.replay_outcome()?.machine, arguments.sweep);
            sweep_chart(&opened.ask(SweepOf(machine, setting))?, false, machine.get(setting), style)
        }
        View::Counts => charts::record_counts(&opened.ask(CountRecords(scope()))?, style),
    })
}

fn timeline(opened: &Opened, arguments: &Plot, style: &Style) -> Result<Picture> {
    let (counters, margins) = (&opened.trace.store.definitions.counters, poster_margins());
    let find_counter = |name: &String| {
        let known = counters.iter().map(|(_, counter)| counter.name.as_str());
        counters.find(name).ok_or_else(|| Unavailable::unknown_name("counter", name, known))
    };
    let heat_map = arguments.counter.as_ref().map(find_counter).transpose()?;
    let (width, height) = (style.width - margins.0, f32::from(arguments.height) - margins.1);
    let expanded = opened.trace.order().iter().copied().filter(|_| arguments.expand).collect();
    with_progress(&opened.trace, async |pace| opened.trace.pairs(pace).await)?;
    with_progress(&opened.trace, async |pace| opened.trace.task_graph(pace).await)?;
    let tasks = TaskMarks { shows_critical_path: arguments.critical_path, ..TaskMarks::default() };
    let frame = opened.ask(FrameOf {
        scope: opened.scope.clone(),
        surface: Surface { width, height, pixel_ratio: PIXEL_RATIO, theme: style.theme },
        arrangement: Arrangement { expanded, ..Arrangement::default() },
        overlays: Overlays {
            highlight: style.highlight.clone(),
            heat_map,
            tasks,
            shows_waits: arguments.waits,
            ..Overlays::default()
        },
    })?;
    if frame.scroll.last_first_row > 0 {
        eprintln!("notice: Some rows do not fit. Choose fewer with --lanes, or a greater --height.");
    }
    Ok(poster(frame, style.theme))
}

fn overview(opened: &Opened, style: &Style) -> Result<Picture> {
    let Style { width, theme, .. } = *style;
    let surface = Surface { width, height: OVERVIEW_HEIGHT, pixel_ratio: PIXEL_RATIO, theme };
    let profile = opened.ask(ProfileOf { scope: opened.scope.clone(), grouping: Grouping::Category, scans: false })?;
    let legend = charts::category_legend(profile.categories.iter().map(|&(category, _)| category), width, theme);
    let mut picture = Picture::new(width, AXIS_HEIGHT + OVERVIEW_HEIGHT + legend.height);
    picture.place(time_axis(Range::of(&opened.trace.select(&opened.scope)?), width, theme), (0.0, 0.0));
    picture.place(opened.ask(OverviewOf(opened.scope.clone(), surface))?, (0.0, AXIS_HEIGHT));
    picture.place(legend, (0.0, AXIS_HEIGHT + OVERVIEW_HEIGHT));
    Ok(picture)
}

fn svg(picture: &Picture, theme: Theme) -> Result<Vec<u8>> {
    Ok(draw::svg(picture, theme).map_err(anyhow::Error::msg)?.into_bytes())
}

pub fn png(picture: &Picture, theme: Theme) -> Result<Vec<u8>> {
    plotters::style::register_font("sans-serif", FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| anyhow!("The built-in font cannot be read."))?;
    let scaled = |length: f32| (length * PIXEL_RATIO).round() as usize;
    let (width, height) = (scaled(picture.width), scaled(picture.height));
    let mut rgb = theme.background().0[..3].repeat(width * height);
    if let Some(raster) = &picture.raster {
        let rows = rgb.chunks_exact_mut(3 * width).skip(scaled(raster.place.top));
        for (row, pixels) in rows.zip(raster.pixels.chunks_exact(raster.width)) {
            let row = row.as_chunks_mut::<3>().0.iter_mut().skip(scaled(raster.place.left));
            row.zip(pixels).for_each(|(rgb, pixel)| rgb.copy_from_slice(&pixel.to_ne_bytes()[..3]));
        }
    }
    let mut backend = BitMapBackend::with_buffer(&mut rgb, (width as u32, height as u32));
    draw::shapes(picture, &mut backend, PIXEL_RATIO, PIXEL_RATIO * BITMAP_FONT_SCALE).map_err(anyhow::Error::msg)?;
    drop(backend);
    Ok(draw::png(&rgb, width, height)?)
}
