use tracedrop_model::{RegionId, Sink, Step, Time, TrackId};

/// A track of states, which unlike calls may replace each other and need not be ended.
pub(crate) struct StateStack {
    pub track: TrackId,
    depth: u32,
}

impl StateStack {
    pub fn new(track: TrackId) -> StateStack {
        StateStack { track, depth: 0 }
    }

    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// Starts a state inside the innermost one or, given none, ends the innermost one.
    #[inline(always)]
    pub fn push_or_pop(&mut self, time: Time, entered: Option<RegionId>, sink: &mut impl Sink) {
        self.depth = (self.depth + 2 * u32::from(entered.is_some())).saturating_sub(1);
        sink.step(self.track, Step { time, entered, left: None });
    }

    /// Ends all states and then starts `state`, if one is given.
    #[inline]
    pub fn replace(&mut self, time: Time, mut state: Option<RegionId>, sink: &mut impl Sink) {
        let mut open = 0..std::mem::replace(&mut self.depth, state.is_some().into());
        sink.steps(self.track, || {
            let entered = if open.next().is_some() { None } else { Some(state.take()?) };
            Some(Step { time, entered, left: None })
        });
    }
}
