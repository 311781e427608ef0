use std::ops::ControlFlow;

use std::pin::Pin;

use serde::{Deserialize, Serialize};
use tracedrop_model::{Definitions, LaneId, NoticeKind, Notices, Pace, Sink};
use tracedrop_source::{Ending, Entry, Storage};

use crate::{
    Bookmark, RecordVisitor, Result, Script, chrome, darshan, dimemas, fxt, otf, otf2, paje, paraver, sddf, starpu,
};

/// A trace whose definitions are read, and whose events are still to be.
pub struct Plan {
    pub definitions: Definitions,
    pub context: Context,
    /// Together they hold every record, definitions first.
    pub jobs: Vec<Job>,
    pub notices: Notices,
}

/// A part of a trace that can be read by itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub files: Vec<Entry>,
    /// The lanes that its records are about. Empty where that is not known beforehand.
    pub lanes: Vec<LaneId>,
    /// Which of the [`Context`]'s parts this is.
    pub(crate) part: usize,
}

impl Job {
    pub fn stored_bytes(&self) -> u64 {
        self.files.iter().map(|file| file.stored_len).sum()
    }
}

/// What a format's reader has to know beyond the model's definitions. Each worker gets a copy.
#[derive(Serialize, Deserialize)]
pub enum Context {
    Otf(Box<otf::Context>),
    Otf2(Box<otf2::Context>),
    Paje(paje::Context),
    Fxt(fxt::Context),
    StarPuCounts,
    Paraver(Box<paraver::Context>),
    Dimemas(Box<dimemas::Context>),
    Sddf,
    Darshan(Box<darshan::Context>),
    Chrome(chrome::Context),
    Packed,
}

/// Keeps each reader a function of its own, so that a browser compiles only the one in use.
#[inline(never)]
fn apart<'a, T>(reading: impl Future<Output = T> + 'a) -> Pin<Box<dyn Future<Output = T> + 'a>> {
    std::hint::black_box(Box::pin(reading))
}

impl Context {
    pub async fn read_events(&self, job: &Job, storage: &dyn Storage, sink: &mut impl Sink) -> Result<()> {
        match self {
            Context::Otf(context) => apart(otf::read_events(context, job, storage, sink)).await,
            Context::Otf2(context) => apart(otf2::read_events(context, job, storage, sink)).await,
            Context::Paje(context) => apart(paje::read_events(context, job, storage, sink)).await,
            Context::Fxt(context) => apart(fxt::read_events(context, job, storage, sink)).await,
            Context::StarPuCounts => apart(starpu::counts::read_events(job, storage, sink)).await,
            Context::Paraver(context) => apart(paraver::read_events(context, job, storage, sink)).await,
            Context::Sddf => apart(sddf::read_events(job, storage, sink)).await,
            Context::Darshan(context) => apart(darshan::read_events(context, job, storage, sink)).await,
            Context::Chrome(context) => apart(chrome::read_events(context, job, storage, sink)).await,
            Context::Dimemas(_) => unreachable!("its events come from a replay of its script"),
            Context::Packed => unreachable!("it has no jobs"),
        }
    }
}

impl Plan {
    /// Reads all of a trace that has no times, whose jobs give only records. `progress` hears of the bytes read.
    pub fn read_script(&self, storage: &dyn Storage, progress: &mut dyn FnMut(u64)) -> Result<Option<Script>> {
        let Context::Dimemas(context) = &self.context else { return Ok(None) };
        Script::read(context, &self.jobs[0].files[0], storage, progress).map(Some)
    }

    /// Shows `visitor` the records of `job` that follow `from`, until it breaks off. `definitions` are the plan's,
    /// with what loading has added to them.
    pub async fn read_records(
        &self,
        definitions: &Definitions,
        job: &Job,
        from: Bookmark,
        storage: &dyn Storage,
        visitor: &mut dyn RecordVisitor,
        pace: &Pace,
    ) -> Result<ControlFlow<()>> {
        let reading = Reading { definitions, job, from, storage, visitor, pace };
        match &self.context {
            Context::Otf(context) => apart(otf::read_records(context, reading)).await,
            Context::Otf2(context) => apart(otf2::read_records(context, reading)).await,
            Context::Paje(context) => apart(paje::read_records(context, reading)).await,
            Context::Fxt(context) => apart(fxt::read_records(context, reading)).await,
            Context::StarPuCounts => starpu::counts::read_records(reading),
            Context::Paraver(context) => apart(paraver::read_records(context, reading)).await,
            Context::Dimemas(context) => apart(dimemas::read_records(context, reading)).await,
            Context::Chrome(_) => apart(chrome::read_records(reading)).await,
            Context::Sddf => apart(sddf::read_records(reading)).await,
            Context::Darshan(context) => apart(darshan::read_records(context, reading)).await,
            Context::Packed => unreachable!("it has no jobs"),
        }
    }
}

/// The arguments of [`Plan::read_records`].
pub(crate) struct Reading<'a> {
    pub definitions: &'a Definitions,
    pub job: &'a Job,
    pub from: Bookmark,
    pub storage: &'a dyn Storage,
    pub visitor: &'a mut dyn RecordVisitor,
    pub pace: &'a Pace,
}

pub(crate) fn notice_for(ending: Ending) -> Option<NoticeKind> {
    match ending {
        Ending::Whole => None,
        Ending::CutShort => Some(NoticeKind::CutShort),
        Ending::Damaged => Some(NoticeKind::DamagedFile),
    }
}
