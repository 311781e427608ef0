//! Tables and pictures as files.

use gloo::file::{Blob, ObjectUrl};
use gloo::utils::document;
use gloo_timers::callback::Timeout;
use js_sys::Uint32Array;
use tracedrop_render::picture::Picture;
use tracedrop_render::table::Table;
use tracedrop_render::{Theme, draw};
use wasm_bindgen::prelude::*;
use web_sys::{HtmlAnchorElement, HtmlCanvasElement};
use yew::prelude::*;

use super::{Drawing, use_theme};
use crate::open::NamedFile;

/// The download has long begun by then.
const KEEP_URL_MS: u32 = 60_000;

fn file_name(title: &str, ending: &str) -> String {
    format!("{}.{ending}", title.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-"))
}

/// The name of a trace's file, up to its first ending.
pub fn file_stem(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().and_then(|name| name.split('.').find(|word| !word.is_empty())).unwrap_or("trace")
}

fn download(name: &str, content: impl Into<ObjectUrl>) -> Result<(), JsValue> {
    let (link, url): (HtmlAnchorElement, ObjectUrl) =
        (document().create_element("a")?.unchecked_into(), content.into());
    link.set_href(&url);
    link.set_download(name);
    link.click();
    Timeout::new(KEEP_URL_MS, move || drop(url)).forget();
    Ok(())
}

pub fn save_file(file: &NamedFile) {
    download(&file.path, file.blob.clone()).unwrap_or_else(|thrown| web_sys::console::error_1(&thrown));
}

fn save_png(title: &str, drawing: &Drawing, theme: Theme) -> Result<(), JsValue> {
    let (canvas, name): (HtmlCanvasElement, _) =
        (document().create_element("canvas")?.unchecked_into(), file_name(title, "png"));
    drawing.paint(&canvas, theme)?;
    canvas.to_blob(Closure::once_into_js(move |blob: web_sys::Blob| download(&name, blob)).unchecked_ref())
}

fn save_svg(title: &str, drawing: &Drawing, theme: Theme) -> Result<(), JsValue> {
    let mut picture = Picture::clone(&drawing.picture);
    if let Some((raster, pixels)) = picture.raster.as_mut().zip(drawing.pixels.as_ref()) {
        raster.pixels = Uint32Array::new(pixels).to_vec();
    }
    download(
        &file_name(title, "svg"),
        Blob::new_with_options(draw::svg(&picture, theme)?.as_str(), Some("image/svg+xml")),
    )
}

fn save_csv(title: &str, table: &Table) -> Result<(), JsValue> {
    let mut csv = Vec::new();
    table.write_csv(&mut csv).map_err(|error| error.to_string())?;
    download(&file_name(title, "csv"), Blob::new_with_options(csv.as_slice(), Some("text/csv")))
}

fn save_button(title: &AttrValue, format: &'static str, save: impl Fn(&str) -> Result<(), JsValue> + 'static) -> Html {
    let (label, title) = (format!("Save {title} as {format}"), title.clone());
    let onclick = move |_| save(&title).unwrap_or_else(|thrown| web_sys::console::error_1(&thrown));
    html! { <button class="save" aria-label={label.clone()} title={label} {onclick}>{format}</button> }
}

#[derive(PartialEq, Properties)]
pub struct PictureProps {
    pub title: AttrValue,
    pub drawing: Callback<(), Drawing>,
}

#[component]
pub fn SavePicture(PictureProps { title, drawing }: &PictureProps) -> Html {
    let theme = use_theme();
    let button = |format, save: fn(&str, &Drawing, Theme) -> Result<(), JsValue>| {
        let drawing = drawing.clone();
        save_button(title, format, move |title| {
            let drawing = drawing.emit(());
            save(title, &Drawing { picture: Picture::clone(&drawing.picture).with_margin().into(), ..drawing }, theme)
        })
    };
    html! { <>{button("PNG", save_png)}{button("SVG", save_svg)}</> }
}

#[derive(PartialEq, Properties)]
pub struct CsvProps {
    pub title: AttrValue,
    pub table: Callback<(), Table>,
}

#[component]
pub fn SaveCsv(CsvProps { title, table }: &CsvProps) -> Html {
    let table = table.clone();
    save_button(title, "CSV", move |title| save_csv(title, &table.emit(())))
}
