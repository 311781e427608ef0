//! Links to a view, and the notes and tour that travel with them.

pub mod address;
mod copy;
mod editor;
mod notes;
mod tour;

use std::rc::Rc;

pub use copy::{CopyLink, Mirror};
pub use editor::GuideEditor;
pub use notes::Notes;
pub use tour::{Remark, Tour};
use tracedrop_engine::guide::Guide;
use tracedrop_engine::link::{FragmentOf, Link, LocalFile};
use yew::prelude::*;

use crate::engine::Session;
use crate::view::View;

pub enum Message {
    Edit(Guide),
    /// Opens a step of the tour, or ends it.
    Step(Option<usize>),
    Dismiss,
}

/// What a link says beside the view.
#[derive(Clone, Default, PartialEq)]
pub struct Shared {
    /// The address of the trace, unless it is local.
    pub url: Option<String>,
    /// Whether it is one of several in its files.
    pub was_chosen: bool,
    pub guide: Rc<Guide>,
    pub step: Option<usize>,
    /// The addresses of the runs beside it, and the paths of those that are local.
    pub compared: (Vec<String>, Vec<String>),
}

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub session: Session,
    pub view: Rc<View>,
    pub shared: Shared,
    pub on_share: Callback<Message>,
}

impl Props {
    /// Only what is on the screen, as a step of a tour has it. Nothing if the trace is closed first.
    fn view_link(&self) -> impl Future<Output = Option<Link>> + use<> {
        let asked = self.session.client.ask(FragmentOf(View::clone(&self.view)));
        let (compared, compared_files) = self.shared.compared.clone();
        async move {
            let view = Rc::unwrap_or_clone(asked.await?.answer.ok()?);
            Some(Link { view, compared, compared_files, ..Link::default() })
        }
    }

    fn link(&self) -> impl Future<Output = Option<Link>> + use<> {
        let (Shared { url, was_chosen, guide, step, .. }, info) = (&self.shared, &self.session.info);
        let is_edited = (&guide.notes, &guide.tour) != (&info.guide.notes, &info.guide.tour);
        let file = (url.is_none() || *was_chosen).then(|| LocalFile::of(info));
        let (view, guide, step) = (self.view_link(), is_edited.then(|| Guide::clone(guide)), *step);
        async move { Some(Link { file, guide, step, ..view.await? }) }
    }
}
