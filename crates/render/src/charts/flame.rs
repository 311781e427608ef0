//! The call tree as boxes: each as wide as its time, under the box that it branches from.

use tracedrop_analysis::call_tree::{Branch, CallTree, Direction};
use tracedrop_analysis::names::Regions;

use super::Style;
use crate::picture::{Picture, Rect, Target};
use crate::{Highlight, units};

const LEVEL_HEIGHT: f32 = 17.0;
const MOST_LEVELS: usize = 200;

pub fn flame(tree: &CallTree, direction: Direction, style: &Style) -> Picture {
    let (mut picture, total_s) = (Picture::new(style.width, 0.0), tree.total_s().max(f64::MIN_POSITIVE));
    let is_highlighted = style.highlight.region_test();
    let mut pending: Vec<(usize, f32, Vec<Branch>)> = vec![(0, 0.0, tree.roots(direction))];
    while let Some((level, mut left, branches)) = pending.pop() {
        for branch in branches {
            let (region, share) = (branch.region, branch.cost_s() / total_s);
            let slot = Rect::new(left, LEVEL_HEIGHT * level as f32, style.width * share as f32, LEVEL_HEIGHT);
            left = slot.right();
            if slot.width < 0.25 {
                continue;
            }
            let rect = Rect { width: slot.width - (slot.width / 4.0).min(1.0), height: LEVEL_HEIGHT - 1.0, ..slot };
            let (regions, colour) = (Regions::One(region.id), style.theme.region(region.id, region.category));
            picture.height = picture.height.max(slot.bottom());
            picture.fill(rect, colour);
            picture.label(&region.name, rect, colour.readable());
            if is_highlighted(&regions, &region.name, region.category) {
                picture.outline(rect, style.theme.ink());
            }
            let (time, calls) = (units::seconds(branch.cost_s()), units::counted(branch.calls, "call"));
            let tooltip = format!("{}\n{time} ({}), {calls}", region.name, units::share(share));
            picture.hit(slot, tooltip, Some(Target::Highlight(Highlight::Regions(regions))));
            if level + 1 < MOST_LEVELS {
                pending.push((level + 1, slot.left, tree.children(&branch)));
            }
        }
    }
    picture
}
