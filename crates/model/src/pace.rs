use std::cell::Cell;
use std::future::poll_fn;
use std::task::Poll;

/// Lets long work run in steps: it pauses at each [`Pace::step`], where its driver can show progress, answer
/// something more urgent, or drop it.
#[derive(Debug, Default)]
pub struct Pace {
    fraction_done: Cell<f32>,
}

impl Pace {
    pub async fn step(&self, done: usize, total: usize) {
        self.fraction_done.set(done as f32 / total.max(1) as f32);
        self.pause().await;
    }

    /// A step that leaves the progress as it is.
    pub async fn pause(&self) {
        let mut has_paused = false;
        poll_fn(|context| {
            if std::mem::replace(&mut has_paused, true) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }

    pub fn fraction_done(&self) -> f32 {
        self.fraction_done.get()
    }
}
