//! Named bars, one under the other.

use std::collections::BTreeMap;

use tracedrop_analysis::collectives::CollectiveTotals;
use tracedrop_analysis::names::Regions;
use tracedrop_analysis::profile::Profile;
use tracedrop_model::Category;

use super::Style;
use crate::picture::{Anchor, Picture, Rect, Target};
use crate::text::{fitted, text_width};
use crate::{Colour, Highlight, OUTSIDE_CALLS, units};

const ROW_HEIGHT: f32 = 19.0;
const MOST_BARS: usize = 40;

pub(super) struct Bar<'a> {
    pub name: &'a str,
    pub value: f64,
    pub figure: String,
    pub colour: Colour,
    pub is_highlighted: bool,
    pub target: Option<Target>,
}

pub(super) fn bars<'a>(bars: impl Iterator<Item = Bar<'a>>, style: &Style) -> Picture {
    let bars: Vec<Bar> = bars.take(MOST_BARS).collect();
    let widest = |width: fn(&Bar) -> f32| bars.iter().map(width).fold(0.0, f32::max);
    let names_width = widest(|bar| text_width(bar.name)).min(0.5 * style.width);
    let room = (style.width - names_width - widest(|bar| text_width(&bar.figure)) - 14.0).max(1.0);
    let most = bars.iter().map(|bar| bar.value).fold(f64::MIN_POSITIVE, f64::max);
    let mut picture = Picture::new(style.width, ROW_HEIGHT * bars.len() as f32);
    for (index, bar) in bars.into_iter().enumerate() {
        let row = Rect::new(0.0, ROW_HEIGHT * index as f32, style.width, ROW_HEIGHT);
        let length = (room * (bar.value / most) as f32).max(1.0);
        let (rect, y) = (Rect::new(names_width + 8.0, row.top + 3.0, length, ROW_HEIGHT - 6.0), row.middle().1);
        if bar.is_highlighted {
            picture.fill(row, style.theme.dimmed());
        }
        picture.text(fitted(bar.name, names_width), (names_width, y), Anchor::End, style.theme.ink());
        picture.fill(rect, bar.colour);
        picture.text(&bar.figure, (rect.right() + 6.0, y), Anchor::Start, style.theme.muted());
        picture.hit(row, format!("{}\n{}", bar.name, bar.figure), bar.target);
    }
    picture
}

fn time_bars<'a>(
    rows: impl Iterator<Item = (Regions, &'a str, Category, f64)>,
    profile: &Profile,
    style: &Style,
) -> Picture {
    let total_s = profile.total_s().max(f64::MIN_POSITIVE);
    let figure = |seconds: f64| format!("{} · {}", units::share(seconds / total_s), units::seconds(seconds));
    let is_highlighted = style.highlight.region_test();
    let bar = |(regions, name, category, seconds)| Bar {
        name,
        value: seconds,
        figure: figure(seconds),
        colour: style.theme.category(category),
        is_highlighted: is_highlighted(&regions, name, category),
        target: Some(Target::Highlight(Highlight::Regions(regions))),
    };
    let outside = (profile.outside_s > 0.0).then(|| Bar {
        name: OUTSIDE_CALLS,
        value: profile.outside_s,
        figure: figure(profile.outside_s),
        colour: style.theme.outside(),
        is_highlighted: false,
        target: None,
    });
    bars(rows.map(bar).take(MOST_BARS - 1).chain(outside), style)
}

pub fn categories(profile: &Profile, style: &Style) -> Picture {
    let rows =
        profile.categories.iter().map(|&(category, s)| (Regions::Category(category), category.label(), category, s));
    time_bars(rows, profile, style)
}

/// Exclusive time.
pub fn profile(profile: &Profile, style: &Style) -> Picture {
    let rows = profile.rows.iter().map(|row| (row.regions.clone(), row.name.as_str(), row.category, row.exclusive_s));
    time_bars(rows, profile, style)
}

pub fn collectives(operations: &[CollectiveTotals], style: &Style) -> Picture {
    let rows = operations.iter().map(|totals| Bar {
        name: &totals.name,
        value: totals.time_s,
        figure: format!("{} · {}", units::seconds(totals.time_s), units::counted(totals.calls, "call")),
        colour: style.theme.category(Category::Mpi),
        is_highlighted: false,
        target: None,
    });
    bars(rows, style)
}

pub fn record_counts(records: &BTreeMap<String, u64>, style: &Style) -> Picture {
    let rows = records.iter().map(|(name, &count)| Bar {
        name,
        value: count as f64,
        figure: units::count(count),
        colour: style.theme.neutral(),
        is_highlighted: false,
        target: Some(Target::RecordKind(name.clone())),
    });
    let mut rows: Vec<Bar> = rows.collect();
    rows.sort_by(|a, b| b.value.total_cmp(&a.value));
    bars(rows.into_iter(), style)
}
