//! Draws a picture's shapes on a canvas. Setting a style costs more than drawing with it, and a frame has thousands of
//! shapes in a few styles, so each is set only when it changes.

use std::f64::consts::FRAC_PI_2;

use tracedrop_render::Colour;
use tracedrop_render::picture::{Anchor, Form, Shape};
use tracedrop_render::text::FONT_SIZE;
use wasm_bindgen::JsValue;
use web_sys::CanvasRenderingContext2d;

pub struct Pen<'a> {
    context: &'a CanvasRenderingContext2d,
    /// Device pixels to a CSS pixel.
    scale: f32,
    /// It takes a line to the middle of its pixels, where it is sharp.
    line_shift: f64,
    fill: Option<Colour>,
    stroke: Option<Colour>,
    alignment: &'static str,
}

impl<'a> Pen<'a> {
    pub fn new(context: &'a CanvasRenderingContext2d, scale: f32) -> Pen<'a> {
        let line_width = f64::from(scale.round().max(1.0));
        context.set_line_width(line_width);
        context.set_text_baseline("middle");
        context.set_font(&format!("{}px sans-serif", FONT_SIZE * scale));
        Pen { context, scale, line_shift: line_width / 2.0 % 1.0, fill: None, stroke: None, alignment: "" }
    }

    pub fn draw(&mut self, Shape { form, points, colour }: &Shape) -> Result<(), JsValue> {
        let (context, scale) = (self.context, self.scale);
        let at = |&(x, y): &(f32, f32)| (f64::from((x * scale).round()), f64::from((y * scale).round()));
        let trace = |shift: f64| {
            context.begin_path();
            points.iter().map(at).for_each(|(x, y)| context.line_to(x + shift, y + shift));
        };
        if *form == Form::Line {
            if self.stroke.replace(*colour) != Some(*colour) {
                context.set_stroke_style_str(&colour.to_string());
            }
            trace(self.line_shift);
            context.stroke();
            return Ok(());
        }
        if self.fill.replace(*colour) != Some(*colour) {
            context.set_fill_style_str(&colour.to_string());
        }
        match (form, &points[..]) {
            (Form::Text(text, anchor), [place]) => return self.write(text, *anchor, at(place)),
            (Form::Box, [from, to]) => {
                let ((left, top), (right, bottom)) = (at(from), at(to));
                context.fill_rect(left, top, right - left, bottom - top);
            }
            _ => {
                trace(0.0);
                context.fill();
            }
        }
        Ok(())
    }

    fn write(&mut self, text: &str, anchor: Anchor, (x, y): (f64, f64)) -> Result<(), JsValue> {
        let alignment = match anchor {
            Anchor::Start => "start",
            Anchor::Middle | Anchor::Upright => "center",
            Anchor::End => "end",
        };
        if std::mem::replace(&mut self.alignment, alignment) != alignment {
            self.context.set_text_align(alignment);
        }
        if anchor != Anchor::Upright {
            return self.context.fill_text(text, x, y);
        }
        self.context.translate(x, y)?;
        self.context.rotate(-FRAC_PI_2)?;
        self.context.fill_text(text, 0.0, 0.0).and(self.context.reset_transform())
    }
}
