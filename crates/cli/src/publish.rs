//! `tracedrop publish`: traces, packed into a copy of the site and listed in its gallery.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Args;
use tracedrop_engine::diagnosis::Timing;
use tracedrop_engine::gallery::{Exhibit, GALLERY_FILE, Gallery};
use tracedrop_engine::guide::Guide;
use tracedrop_engine::link::ViewOf;
use tracedrop_engine::pictures::FrameOf;
use tracedrop_engine::view::View;
use tracedrop_render::Theme;
use tracedrop_render::timeline::Surface;
use walkdir::WalkDir;

use crate::arguments::{Input, Output, Source, WrongUsage};
use crate::new_file::{NewFile, check_replaceable, unwritable};
use crate::open::{Opened, with_progress};
use crate::output::printable;
use crate::plot::{PIXEL_RATIO, png};

const TRACES: &str = "traces";
const DEMOS: &str = "demos/";
/// Tracers give these names to every run, so the folder says more.
const COMMON_NAMES: [&str; 3] = ["traces", "eztrace_log", "smpi_simgrid"];
const ENDINGS: [&str; 8] = [".gz", ".zst", ".xz", ".bz2", ".tar", ".tgz", ".zip", ".tdrop"];
/// In CSS pixels.
const THUMBNAIL_SIZE: (f32, f32) = (300.0, 90.0);

#[derive(Args)]
pub struct Publication {
    /// The traces: for each its main file, its folder, an archive of it, or a .tdrop
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// The copy of the site. If it has no index.html yet, the site is copied there first
    #[arg(long, value_name = "SITE")]
    into: PathBuf,
    /// The site to copy [default: dist/ of the checkout that this program was built in]
    #[arg(long, value_name = "FOLDER")]
    site: Option<PathBuf>,
    /// Which of several traces in a folder or archive: a piece of its path
    #[arg(long, value_name = "NAME")]
    trace: Option<String>,
    /// Take the demos out of the gallery
    #[arg(long)]
    no_demos: bool,
    /// Replace a trace of the same name
    #[arg(long)]
    force: bool,
    #[command(flatten, next_help_heading = "For a single trace")]
    single: Labels,
}

#[derive(Args, Default, PartialEq)]
struct Labels {
    /// The name of its file, without .tdrop [default: that of PATH]
    #[arg(long)]
    name: Option<String>,
    /// Its heading in the gallery
    #[arg(long)]
    title: Option<String>,
    /// One line about it
    #[arg(long)]
    description: Option<String>,
    /// Its title, notes and tour as JSON, in place of those that a .tdrop has
    #[arg(long, value_name = "FILE")]
    guide: Option<PathBuf>,
}

pub fn publish(arguments: &Publication) -> Result<()> {
    let Publication { paths, into, single, force, .. } = arguments;
    if paths.len() > 1 && *single != Labels::default() {
        bail!(WrongUsage("--name, --title, --description and --guide are for one trace at a time.".into()));
    }
    let names: Vec<String> = paths.iter().map(|path| single.name.clone().unwrap_or_else(|| name_of(path))).collect();
    let files: Vec<String> = names.iter().map(|name| format!("{TRACES}/{}.tdrop", plain(name))).collect();
    if let Some(index) = (1..files.len()).find(|&at| files[..at].iter().any(|own| own.eq_ignore_ascii_case(&files[at])))
    {
        bail!(WrongUsage(format!("Two traces would be {}. Publish one of them alone, with --name.", files[index])));
    }
    check_replaceable(&Vec::from_iter(files.iter().map(|file| into.join(file))), *force, paths)?;
    let guide = single.guide.as_deref().map(read_guide).transpose()?;
    let mut site_to_copy = site_to_copy(arguments)?;
    let mut gallery =
        read_gallery(site_to_copy.as_ref().filter(|_| !into.join(GALLERY_FILE).exists()).unwrap_or(into))?;
    gallery.traces.retain(|own| !(arguments.no_demos && own.file.starts_with(DEMOS)));

    for ((path, name), file) in paths.iter().zip(names).zip(files) {
        let opened =
            Opened::loaded(&Input::whole(Source { path: path.clone(), trace: arguments.trace.clone(), budget: None }))?;
        let mut guide = guide.clone().unwrap_or_else(|| opened.trace.guide.clone());
        guide.title = single.title.clone().unwrap_or(if guide.title.is_empty() { name } else { guide.title });
        guide.description = single.description.clone().unwrap_or(guide.description);
        site_to_copy.take().map(|site| copy_site(&site, into)).transpose()?;
        let exhibit = pack(&opened, guide, into, file, *force)?;
        println!("{}", into.join(&exhibit.file).display());
        add(&mut gallery, exhibit);
        write_gallery(&gallery, into)?;
    }
    Ok(())
}

fn name_of(path: &Path) -> String {
    let absolute = path.canonicalize().unwrap_or(path.to_owned());
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let whole = name(&absolute);
    let unpacked = ENDINGS.iter().fold(whole.as_str(), |name, ending| name.strip_suffix(ending).unwrap_or(name));
    let has_own_ending = absolute.is_file() && ENDINGS[4..].iter().all(|ending| !whole.contains(ending));
    let stem = unpacked.rsplit_once('.').filter(|_| has_own_ending).map_or(unpacked, |(stem, _)| stem);
    absolute.parent().filter(|_| has_own_ending && COMMON_NAMES.contains(&stem)).map_or(stem.to_owned(), name)
}

/// What is safe in a path and in an address.
fn plain(name: &str) -> String {
    let plain = name.replace(|own: char| !own.is_alphanumeric() && !"._-".contains(own), "-");
    Some(plain.trim_start_matches(['.', '_', '-'])).filter(|plain| !plain.is_empty()).unwrap_or("trace").to_owned()
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    anyhow!("{} cannot be read: {cause}", path.display())
}

fn read_guide(path: &Path) -> Result<Guide> {
    let json = fs::read(path).map_err(|cause| unreadable(path, cause))?;
    serde_json::from_slice(&json).map_err(|cause| unreadable(path, cause))
}

/// A site has tracedrop's service worker, which tells it from any other page that the folder may hold.
fn is_site(folder: &Path) -> bool {
    ["index.html", "boot.js", "service-worker.js"].iter().all(|file| folder.join(file).is_file())
}

fn site_to_copy(Publication { into, site, .. }: &Publication) -> Result<Option<PathBuf>> {
    if is_site(into) {
        return Ok(None);
    }
    if into.join("index.html").exists() {
        bail!(WrongUsage(format!("{} holds another site. Choose a folder of its own for this one.", into.display())));
    }
    let built = || Some(std::env::current_exe().ok()?.ancestors().nth(3)?.join("dist"));
    let advice = "Unpack the archive of `./dev package` there, or name a copy of the site with --site.";
    let missing =
        || WrongUsage(format!("{} is no copy of the site. {advice}", site.as_ref().unwrap_or(into).display()));
    Ok(Some(site.clone().or_else(built).filter(|site| is_site(site)).ok_or_else(missing)?))
}

/// Leaves the files that are there as they are. The page comes last, so that a copy that has it is complete.
fn copy_site(site: &Path, into: &Path) -> Result<()> {
    let entries = WalkDir::new(site).sort_by_key(|entry| entry.file_name() == "index.html").into_iter();
    for entry in entries.collect::<Result<Vec<_>, _>>()? {
        let copy = into.join(entry.path().strip_prefix(site)?);
        let copied = match entry.file_type() {
            _ if copy.exists() => Ok(()),
            kind if kind.is_dir() => fs::create_dir_all(&copy),
            _ => fs::copy(entry.path(), &copy).map(drop),
        };
        copied.map_err(|cause| unwritable(&copy, cause))?;
    }
    Ok(())
}

fn read_gallery(site: &Path) -> Result<Gallery> {
    let path = site.join(GALLERY_FILE);
    match fs::read_to_string(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Gallery::default()),
        json => Gallery::parse(&json.map_err(|cause| unreadable(&path, cause))?).map_err(Error::msg),
    }
}

fn write_gallery(gallery: &Gallery, site: &Path) -> Result<()> {
    let output = Output { path: site.join(GALLERY_FILE), force: true };
    let mut file = NewFile::create(&output, &[])?;
    file.write(format!("{}\n", serde_json::to_string_pretty(gallery)?).as_bytes())?;
    file.finish()
}

/// In the place of its earlier version, or else before the demos.
fn add(Gallery { traces, .. }: &mut Gallery, exhibit: Exhibit) {
    let before_demos = traces.iter().position(|own| own.file.starts_with(DEMOS)).unwrap_or(traces.len());
    match traces.iter_mut().find(|own| own.file == exhibit.file) {
        Some(earlier) => *earlier = exhibit,
        None => traces.insert(before_demos, exhibit),
    }
}

fn pack(opened: &Opened, guide: Guide, site: &Path, file: String, force: bool) -> Result<Exhibit> {
    let (views, output) = (tour_views(opened, &guide)?, Output { path: site.join(&file), force });
    fs::create_dir_all(site.join(TRACES)).map_err(|cause| unwritable(&output.path, cause))?;
    let mut packed = NewFile::create(&output, opened.inputs())?;
    with_progress(&opened.trace, async |pace| opened.trace.pack(&guide, packed.stream(), pace).await)?
        .map_err(|cause| unwritable(&output.path, cause))?;
    packed.finish()?;
    opened.print_notices();
    let first = views.into_iter().next().filter(|view| view.timing == Timing::Recorded).unwrap_or_default();
    let [light, dark] = [Theme::Light, Theme::Dark].map(|theme| thumbnail(opened, &first, theme));
    let (Guide { title, description, origin, tour, .. }, bytes) = (guide, output.path.metadata()?.len());
    Ok(Exhibit {
        file,
        bytes,
        title,
        description,
        origin,
        steps: tour.len(),
        thumbnails: light.zip(dark).map(Into::into),
    })
}

/// Says which steps do not fit the trace.
fn tour_views(opened: &Opened, guide: &Guide) -> Result<Vec<View>> {
    let mut views = Vec::new();
    for (step, number) in guide.tour.iter().zip(1..) {
        let followed = opened.ask(ViewOf { fragment: step.view.clone(), timing: Timing::Recorded })?;
        for key in followed.left_out {
            eprintln!("notice: In step {number} of the tour, `{}` does not fit the trace.", printable(&key));
        }
        views.push(followed.view);
    }
    Ok(views)
}

/// None for a trace without a timeline.
fn thumbnail(opened: &Opened, view: &View, theme: Theme) -> Option<String> {
    let (width, height) = THUMBNAIL_SIZE;
    let surface = Surface { width, height, pixel_ratio: PIXEL_RATIO, theme };
    let frame =
        FrameOf { scope: view.scope(view.range), surface, overlays: view.overlays.clone(), ..FrameOf::default() };
    let frame = opened.ask(frame).ok().filter(|frame| !frame.bands.is_empty())?;
    Some(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png(&frame.picture, theme).ok()?)))
}
