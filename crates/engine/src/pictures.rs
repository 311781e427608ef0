//! The pictures that are painted where the blocks are.

use serde::{Deserialize, Serialize};
use tracedrop_analysis::{Result, Scope, Unavailable};
use tracedrop_model::Pace;
use tracedrop_render::axis::Range;
use tracedrop_render::picture::{Picture, Raster};
use tracedrop_render::timeline::{Arrangement, Frame, Overlays, Surface, frame, overview};

use crate::Trace;
use crate::queries::Query;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameOf {
    pub scope: Scope,
    pub surface: Surface,
    pub arrangement: Arrangement,
    pub overlays: Overlays,
}

impl Query for FrameOf {
    type Answer = Frame;

    fn runs_while_loading(&self) -> bool {
        true
    }

    async fn answer(&self, trace: &Trace, _: &Pace) -> Result<Frame> {
        if trace.store.has_only_totals() {
            return Err(Unavailable::OnlyTotals);
        }
        let selection = trace.select(&self.scope)?;
        let (from_s, tick_s) = (self.scope.from_s.unwrap_or(0.0), selection.clock.seconds(1u64));
        let to_s = self.scope.to_s.unwrap_or(selection.clock.duration_s());
        let range = Range { from_s, to_s: if to_s > from_s { to_s } else { from_s + tick_s } };
        let (pairs, tasks) = (trace.pairs_if_matched(), trace.task_graph_if_built());
        Ok(frame(&selection, range, self.surface, &self.arrangement, &self.overlays, pairs, tasks))
    }

    fn raster(frame: &mut Frame) -> Option<&mut Raster> {
        frame.picture.raster.as_mut()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OverviewOf(pub Scope, pub Surface);

impl Query for OverviewOf {
    type Answer = Picture;

    fn runs_while_loading(&self) -> bool {
        true
    }

    async fn answer(&self, trace: &Trace, _: &Pace) -> Result<Picture> {
        Ok(overview(&trace.select(&self.0)?, self.1))
    }

    fn raster(picture: &mut Picture) -> Option<&mut Raster> {
        picture.raster.as_mut()
    }
}
