use tracedrop_model::Category;

use crate::picture::{Anchor, Picture, Rect};
use crate::text::text_width;
use crate::{Colour, Theme};

pub(crate) const LEGEND_HEIGHT: f32 = 20.0;

pub fn category_legend(categories: impl IntoIterator<Item = Category>, width: f32, theme: Theme) -> Picture {
    legend(categories.into_iter().map(|category| (category.label(), theme.category(category))), width, theme)
}

pub fn legend<'a>(entries: impl Iterator<Item = (&'a str, Colour)>, width: f32, theme: Theme) -> Picture {
    let (mut picture, mut x) = (Picture::new(width, LEGEND_HEIGHT), 0.0);
    for (name, colour) in entries {
        let entry_width = text_width(name) + 26.0;
        if x > 0.0 && x + entry_width > width {
            (x, picture.height) = (0.0, picture.height + LEGEND_HEIGHT);
        }
        let y = picture.height - LEGEND_HEIGHT / 2.0;
        picture.fill(Rect::around((x + 5.0, y), 5.0), colour);
        picture.text(name, (x + 15.0, y), Anchor::Start, theme.ink());
        x += entry_width;
    }
    picture
}

pub fn heat_legend(title: &str, [least, most]: [String; 2], width: f32, theme: Theme) -> Picture {
    const STEPS: u8 = 32;
    let (mut picture, y) = (Picture::new(width, LEGEND_HEIGHT), LEGEND_HEIGHT / 2.0);
    let left = text_width(title) + text_width(&least) + 16.0;
    let step_width = ((width - left - text_width(&most) - 8.0) / f32::from(STEPS)).clamp(1.0, 5.0);
    picture.text(title, (0.0, y), Anchor::Start, theme.ink());
    picture.text(least, (left - 5.0, y), Anchor::End, theme.muted());
    for step in 0..STEPS {
        let rect = Rect::new(left + step_width * f32::from(step), y - 5.0, step_width, 10.0);
        picture.fill(rect, theme.heat(f64::from(step) / f64::from(STEPS - 1)));
    }
    picture.text(most, (left + step_width * f32::from(STEPS) + 5.0, y), Anchor::Start, theme.muted());
    picture
}
