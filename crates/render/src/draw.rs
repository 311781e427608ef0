//! Draws a [`Picture`] as a file, on a plotters backend.

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::picture::{Anchor, Form, Picture, Rect};
use crate::text::FONT_SIZE;
use crate::{Colour, Theme};

/// The SVG backend divides each font size by this.
const SVG_FONT_DIVISOR: f32 = 1.24;
/// Backends take whole numbers, so an SVG is drawn this much larger than it is shown.
const SVG_SCALE: f32 = 4.0;

/// Draws the shapes, not the raster. `scale` is backend pixels to a CSS pixel; backends measure fonts differently.
pub fn shapes<B: DrawingBackend>(
    picture: &Picture,
    backend: &mut B,
    scale: f32,
    font_scale: f32,
) -> Result<(), String> {
    let font = ("sans-serif", f64::from(FONT_SIZE * font_scale)).into_font();
    for shape in &picture.shapes {
        let Colour([red, green, blue, opacity]) = shape.colour;
        let colour = RGBAColor(red, green, blue, f64::from(opacity) / 255.0);
        let points: Vec<_> =
            shape.points.iter().map(|(x, y)| ((x * scale).round() as i32, (y * scale).round() as i32)).collect();
        let stroke = colour.stroke_width(scale.round().max(1.0) as u32);
        let drawn = match (&shape.form, &points[..]) {
            (Form::Box, &[from, to]) if from.0 == to.0 || from.1 == to.1 => Ok(()),
            (Form::Box, &[from, to]) => backend.draw_rect(from, to, &colour, true),
            (Form::Text(text, anchor), &[at]) => {
                let (side, turn) = match anchor {
                    Anchor::Start => (HPos::Left, FontTransform::None),
                    Anchor::Middle => (HPos::Center, FontTransform::None),
                    Anchor::End => (HPos::Right, FontTransform::None),
                    Anchor::Upright => (HPos::Center, FontTransform::Rotate270),
                };
                let style = font.transform(turn).color(&colour).pos(Pos::new(side, VPos::Center));
                // XML has no way to write a control character.
                backend.draw_text(&text.replace(char::is_control, " "), &style, at)
            }
            (Form::Line, &[from, to]) => backend.draw_line(from, to, &stroke),
            (Form::Line, _) => backend.draw_path(points, &stroke),
            _ => backend.fill_polygon(points, &colour),
        };
        drawn.map_err(|error| error.to_string())?;
    }
    Ok(())
}

/// `pixels` are RGB or RGBA, row after row.
pub fn png(pixels: &[u8], width: usize, height: usize) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(if pixels.len() == 3 * width * height { png::ColorType::Rgb } else { png::ColorType::Rgba });
    encoder.write_header()?.write_image_data(pixels)?;
    Ok(file)
}

pub fn svg(picture: &Picture, theme: Theme) -> Result<String, String> {
    let Picture { width, height, .. } = *picture;
    let mut drawing = String::new();
    let size = ((width * SVG_SCALE) as u32, (height * SVG_SCALE) as u32);
    shapes(picture, &mut SVGBackend::with_string(&mut drawing, size), SVG_SCALE, SVG_SCALE * SVG_FONT_DIVISOR)?;
    let mut image = String::new();
    if let Some(raster) = &picture.raster {
        let file = png(bytemuck::cast_slice(&raster.pixels), raster.width, raster.height).map_err(|e| e.to_string())?;
        let (Rect { left, top, width, height }, data) = (raster.place, BASE64_STANDARD.encode(file));
        image = format!(
            r#"<image x="{left}" y="{top}" width="{width}" height="{height}" preserveAspectRatio="none"
style="image-rendering:pixelated" href="data:image/png;base64,{data}"/>"#
        );
    }
    let (background, shrink) = (&theme.background().to_string()[..7], 1.0 / SVG_SCALE);
    Ok(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<rect width="100%" height="100%" fill="{background}"/>
{image}
<g transform="scale({shrink})">
{drawing}</g>
</svg>
"#
    ))
}
