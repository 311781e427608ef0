//! Brings the page to the view that a link or a step of a tour names.

use std::rc::Rc;

use tracedrop_engine::guide::Guide;
use tracedrop_engine::link::{Followed, Link, ViewOf};
use yew::Callback;

use crate::engine::Session;
use crate::share::Shared;
use crate::view::View;

/// With the query that it answers.
pub type Answer = (ViewOf, Result<Followed, String>);

#[derive(Default)]
pub struct Following {
    /// The fragment whose view is not yet shown.
    wanted: Option<String>,
    is_asking: bool,
    /// What could not be done.
    pub remark: Option<String>,
}

impl Following {
    pub fn is_done(&self) -> bool {
        self.wanted.is_none()
    }

    /// Takes the link's notes and tour, and returns the link whose view will follow: itself, or that of its step.
    pub fn start(&mut self, mut link: Link, shared: &mut Shared) -> Result<Link, String> {
        if let Some(Guide { notes, tour, .. }) = link.guide.take() {
            shared.guide = Rc::new(Guide { notes, tour, ..Guide::clone(&shared.guide) });
        }
        shared.step = link.step.filter(|&step| step < shared.guide.tour.len());
        if let Some(step) = shared.step.filter(|_| link.starts_tour) {
            link = Link::parse(&shared.guide.tour[step].view)?.unwrap_or_default();
        }
        (self.wanted, self.remark) = (Some(link.view.clone()), None);
        Ok(link)
    }

    /// To be called while the trace has the times that the view asks for.
    pub fn ask(&mut self, session: &Session, on_answer: Callback<Answer>) {
        let Some(fragment) = self.wanted.clone().filter(|_| !self.is_asking) else { return };
        let asked = session.client.ask(ViewOf { fragment, timing: session.info.timing.clone() });
        self.is_asking = true;
        wasm_bindgen_futures::spawn_local(async move {
            asked.await.into_iter().for_each(|own| on_answer.emit((own.query, own.answer.map(Rc::unwrap_or_clone))));
        });
    }

    /// A view on other times is asked for again once the trace has them, since only then can its pick be found.
    pub fn take(&mut self, (query, answer): Answer) -> Option<View> {
        self.is_asking = false;
        let wanted = self.wanted.take_if(|wanted| *wanted == query.fragment)?;
        let Followed { view, left_out } = answer.map_err(|reason| self.remark = Some(reason)).ok()?;
        self.wanted = (view.timing != query.timing).then_some(wanted);
        if !left_out.is_empty() {
            let keys = Vec::from_iter(left_out).join(", ");
            self.remark = Some(format!("Some of this link does not fit the trace, and is left out: {keys}."));
        }
        Some(view)
    }
}
