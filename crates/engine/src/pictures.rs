//! The pictures that are painted where the blocks are.

use serde::{Deserialize, Serialize};
use tracedrop_analysis::{Result, Scope, Unavailable};
use tracedrop_model::Pace;
use tracedrop_render::axis::Range;
use tracedrop_render::picture::{Picture, Raster};
use tracedrop_render::timeline::{Arrangement, Frame, Overlays, SecondPass, Surface, frame, overview};

use crate::Trace;
use crate::queries::Query;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameOf {
    pub scope: Scope,
    pub surface: Surface,
    pub arrangement: Arrangement,
    pub overlays: Overlays,
}

impl FrameOf {
    fn needs_diagnosis(&self) -> bool {
        self.overlays.shows_waits || self.overlays.tasks.shows_critical_path
    }
}

impl Query for FrameOf {
    type Answer = Frame;
    const IS_PICTURE: bool = true;

    fn runs_while_loading(&self) -> bool {
        !self.needs_diagnosis()
    }

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Frame> {
        if trace.store.has_only_totals() {
            return Err(Unavailable::OnlyTotals);
        }
        let selection = trace.select(&self.scope)?;
        let (from_s, tick_s) = (self.scope.from_s.unwrap_or(0.0), selection.clock.seconds(1u64));
        let to_s = self.scope.to_s.unwrap_or(selection.clock.duration_s());
        let range = Range { from_s, to_s: if to_s > from_s { to_s } else { from_s + tick_s } };
        let interactions = if self.needs_diagnosis() { trace.interactions(pace).await.ok() } else { None };
        let second_pass =
            SecondPass { pairs: trace.pairs_if_matched(), tasks: trace.task_graph_if_built(), interactions };
        Ok(frame(&selection, range, self.surface, &self.arrangement, &self.overlays, second_pass))
    }

    fn raster(frame: &mut Frame) -> Option<&mut Raster> {
        frame.picture.raster.as_mut()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OverviewOf(pub Scope, pub Surface);

impl Query for OverviewOf {
    type Answer = Picture;
    const IS_PICTURE: bool = true;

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
