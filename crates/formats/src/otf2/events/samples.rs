//! Sampled call stacks. They are no calls, so they get a layer of their own, where each holds until the next.

use tracedrop_model::{Layer, Sink, TrackId};

use super::Reader;

#[derive(Default)]
pub struct Stack {
    track: Option<TrackId>,
    /// The calling contexts of the latest sample, outermost first.
    contexts: Vec<u32>,
}

impl<S: Sink> Reader<'_, S> {
    pub(super) fn stack_sample(&mut self, innermost: u32) {
        let track = *self.sampled.track.get_or_insert_with(|| {
            let layer = self.sink.definitions().layers.intern(Layer { name: "samples".into(), is_default: false });
            self.sink.track(self.lane, layer)
        });
        let defined = &self.context.names.contexts;
        let chain = std::iter::successors(Some(innermost), |context| defined.get(context).map(|&(_, parent)| parent));
        // The limit ends a cycle of parents.
        let mut contexts: Vec<u32> =
            chain.take_while(|context| defined.contains_key(context)).take(defined.len()).collect();
        contexts.reverse();
        let shared = contexts.iter().zip(&self.sampled.contexts).take_while(|(new, old)| new == old).count();
        (shared..self.sampled.contexts.len()).for_each(|_| self.sink.leave_top(track, self.time));
        for &context in &contexts[shared..] {
            let region = self.region_of_context(context);
            self.sink.enter(track, self.time, region);
        }
        self.sampled.contexts = contexts;
    }

    pub(super) fn finish_samples(&mut self) {
        if let Some(track) = self.sampled.track {
            self.sampled.contexts.iter().for_each(|_| self.sink.leave_top(track, self.span.end));
        }
    }
}
