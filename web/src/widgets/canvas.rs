use std::rc::Rc;

use js_sys::{ArrayBuffer, Uint8ClampedArray};
use tracedrop_render::Theme;
use tracedrop_render::picture::{Picture, Point};
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, Element, HtmlCanvasElement, ImageData};
use yew::prelude::*;

use super::pen::Pen;
use super::use_theme;

/// A picture with the pixels of its raster, if it has one.
#[derive(Clone)]
pub struct Drawing {
    pub picture: Rc<Picture>,
    pub pixels: Option<ArrayBuffer>,
    pub pixel_ratio: f32,
}

/// Laying a chart out again costs little; painting it again does not.
impl PartialEq for Drawing {
    fn eq(&self, other: &Drawing) -> bool {
        (&self.pixels, self.pixel_ratio, &self.picture) == (&other.pixels, other.pixel_ratio, &other.picture)
    }
}

impl Drawing {
    pub fn of(picture: Picture, pixel_ratio: f32) -> Drawing {
        Drawing { picture: Rc::new(picture), pixels: None, pixel_ratio }
    }

    pub fn paint(&self, canvas: &HtmlCanvasElement, theme: Theme) -> Result<(), JsValue> {
        let scaled = |length: f32| (length * self.pixel_ratio).round() as u32;
        let (width, height) = (scaled(self.picture.width), scaled(self.picture.height));
        if (canvas.width(), canvas.height()) != (width, height) {
            canvas.set_width(width);
            canvas.set_height(height);
        }
        let context: CanvasRenderingContext2d = canvas.get_context("2d")?.ok_or("no canvas")?.unchecked_into();
        if self.picture.raster.as_ref().is_none_or(|raster| raster.place != self.picture.bounds()) {
            context.set_fill_style_str(&theme.background().to_string());
            context.fill_rect(0.0, 0.0, width.into(), height.into());
        }
        if let Some((raster, pixels)) = self.picture.raster.as_ref().zip(self.pixels.as_ref()) {
            let image = ImageData::new_with_js_u8_clamped_array(&Uint8ClampedArray::new(pixels), raster.width as u32)?;
            context.put_image_data(&image, scaled(raster.place.left).into(), scaled(raster.place.top).into())?;
        }
        let mut pen = Pen::new(&context, self.pixel_ratio);
        self.picture.shapes.iter().try_for_each(|shape| pen.draw(shape))
    }
}

/// Where the pointer is within an element.
pub fn point_in(node: &NodeRef, event: &MouseEvent) -> Point {
    let corner = node.cast::<Element>().map(|element| element.get_bounding_client_rect());
    let (left, top) = corner.map_or((0.0, 0.0), |rect| (rect.left() as f32, rect.top() as f32));
    (event.client_x() as f32 - left, event.client_y() as f32 - top)
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub drawing: Drawing,
    /// For screen readers.
    pub label: AttrValue,
}

#[component]
pub fn Canvas(Props { drawing, label }: &Props) -> Html {
    let (canvas, theme) = (use_node_ref(), use_theme());
    use_effect_with((canvas.clone(), drawing.clone(), theme), |(canvas, drawing, theme)| {
        // A browser refuses a canvas past its size limit, which then stays blank.
        canvas.cast().and_then(|canvas| drawing.paint(&canvas, *theme).ok());
    });
    let style = format!("width: {}px; height: {}px", drawing.picture.width, drawing.picture.height);
    html! { <canvas ref={canvas} role="img" aria-label={label} {style} /> }
}
