//! What StarPU's events mean, in one pass over a file.

use std::collections::BTreeMap;

use tracedrop_model::{
    self as model, Counter, CounterId, CounterMode, Dependency, DependencyKind, Interval, NoticeKind, Place, Sink, Time,
};
use tracedrop_source::{Shelf, Storage};

use super::container::{Event, Events};
use super::data::Data;
use super::jobs::{Jobs, worker_type};
use super::layouts::{self, Generation};
use super::messages::{End, Messages};
use super::process::{Numbering, Process};
use super::threads::{Effect, Subject, Threads, effect_of};
use super::{Context, Part};
use crate::levels::{Change, Levels};
use crate::starpu::codes::{self, mpi, task};
use crate::starpu::states::State;
use crate::{Job, Result};

pub async fn read_events(context: &Context, job: &Job, storage: &dyn Storage, sink: &mut impl Sink) -> Result<()> {
    let (part, file) = (&context.parts[job.part], &job.files[0]);
    let (mut events, mut census) = (Events::open(file, part.block, part.block.start, storage)?, Census::default());
    if let Some(main_lane) = part.main_lane {
        let shelf = Shelf::new(storage);
        let mut reader = Reader::new(context, part, Process { sink, main_lane, part: job.part as u32 }, &shelf);
        while events.refill()? {
            reader.read_slice(&mut events, &mut census, file.name());
            reader.process.sink.advance(events.input.take_progress()).await;
        }
        reader.finish(census.times.map(|time| part.correction.apply(time))).await;
        shelf.check()?;
    } else {
        while events.refill()? {
            while let Some((event, _)) = events.next_in_slice() {
                census.count(event);
            }
            sink.advance(events.input.take_progress()).await;
        }
    }
    events.fault().into_iter().for_each(|kind| sink.notice(kind, || Place::offset(file.name(), events.offset())));
    census.report(part.generation, sink);
    Ok(())
}

/// How many events of each code there are, and when.
struct Census {
    of_starpu: Vec<u64>,
    others: BTreeMap<u32, u64>,
    user_defined_starts: u64,
    /// The least and the greatest.
    times: [u64; 2],
}

impl Default for Census {
    fn default() -> Census {
        let of_starpu = vec![0; codes::ALL.count()];
        Census { of_starpu, others: BTreeMap::new(), user_defined_starts: 0, times: [u64::MAX, 0] }
    }
}

impl Census {
    #[inline(always)]
    fn count(&mut self, event: Event) {
        self.times = [self.times[0].min(event.time), self.times[1].max(event.time)];
        match self.of_starpu.get_mut(event.code.wrapping_sub(*codes::ALL.start()) as usize) {
            _ if layouts::is_user_defined_start(event) => self.user_defined_starts += 1,
            Some(count) => *count += 1,
            None => *self.others.entry(event.code).or_default() += 1,
        }
    }

    fn report(self, generation: Generation, sink: &mut impl Sink) {
        for (code, count) in codes::ALL.zip(self.of_starpu).chain(self.others).filter(|&(_, count)| count > 0) {
            sink.count_records(&layouts::name(code, generation), count);
        }
        sink.count_records(codes::USER_DEFINED_START, self.user_defined_starts);
    }
}

struct Reader<'a, S> {
    part: &'a Part,
    files: u64,
    process: Process<'a, S>,
    threads: Threads,
    jobs: Jobs,
    data: Data,
    messages: Messages,
    levels: Levels,
    ready_tasks: CounterId,
    submitted_tasks: CounterId,
    used_memory: CounterId,
}

impl<'a, S: Sink> Reader<'a, S> {
    fn new(context: &Context, part: &'a Part, process: Process<'a, S>, shelf: &Shelf) -> Self {
        let counters = [(Counter::READY_TASKS, ""), ("Submitted tasks", ""), ("Memory in use", "B")];
        let [ready_tasks, submitted_tasks, used_memory] = counters.map(|(name, unit)| {
            let counter = Counter { name: name.into(), unit: unit.into(), mode: CounterMode::LevelUntilNext };
            process.sink.definitions().counters.intern(counter)
        });
        Reader {
            part,
            files: context.parts.len() as u64,
            threads: Threads::default(),
            jobs: Jobs::new(process.sink),
            data: Data::new(process.sink),
            messages: Messages::new(&context.parts, part),
            levels: Levels::new(shelf),
            process,
            ready_tasks,
            submitted_tasks,
            used_memory,
        }
    }

    #[inline(never)]
    fn read_slice(&mut self, events: &mut Events, census: &mut Census, file: &str) {
        let mut offset = events.offset();
        while let Some((event, next)) = events.next_in_slice() {
            census.count(event);
            let time = self.part.correction.apply(event.time);
            let read = match effect_of(event.code) {
                Some((effect, subject)) => self.change_state(event, time, effect, subject),
                None => self.read_other(event, time),
            };
            if read.is_none() {
                self.process.sink.notice(NoticeKind::BadRecord, || Place::offset(file, offset));
            }
            offset = next;
        }
    }

    #[inline(always)]
    fn change_state(&mut self, event: Event, time: Time, effect: Effect, subject: Subject) -> Option<()> {
        let thread = match subject {
            Subject::ThreadIn(word) => self.threads.with_id(event.word(word)?, &mut self.process),
            Subject::MpiThread => self.threads.mpi(&mut self.process),
            Subject::Tracer => self.threads.tracer(&mut self.process),
        };
        thread.apply(effect, time, self.process.sink);
        Some(())
    }

    /// None if the event lacks a parameter.
    #[inline(always)]
    fn read_other(&mut self, event: Event, time: Time) -> Option<()> {
        let Reader { process, threads, jobs, data, levels, .. } = self;
        let (word, main_lane) = (|index| event.word(index), process.main_lane);
        let text = |index| event.string(index).map(String::from_utf8_lossy);
        match event.code {
            task::WORKER_INIT_START => self.add_worker(event, time)?,
            task::WORKER_DEINIT_END => threads.with_id(word(1)?, process).end(time, process.sink),
            task::START_FETCH_INPUT => self.set_worker_state(word(1)?, State::FetchingInput, time),
            task::END_FETCH_INPUT => self.set_worker_state(word(1)?, State::Overhead, time),

            task::TASK_SUBMIT => jobs.job(word(0)?).priority = event.signed(4)?,
            task::TASK_COLOR => jobs.job(word(0)?).colour = (word(1)? as u32).to_be_bytes().last_chunk().copied(),
            task::TASK_NAME if layouts::has_exclusion_flag(event) => jobs.job(word(0)?).is_excluded |= word(2)? == 1,
            task::TASK_NAME if self.part.generation != Generation::V1_3 => jobs.name(word(0)?, event.string(2)?),
            task::TASK_EXCLUDE_FROM_DAG => jobs.job(word(0)?).is_excluded |= word(1)? != 0,
            task::START_CODELET_BODY => self.start_task(event, time)?,
            task::END_CODELET_BODY if word(5) != Some(1) => jobs.end(word(3)?, time, process),
            task::CODELET_DETAILS => jobs.describe_work(word(6)?, word(3)?, process.sink),
            task::TASK_DONE => jobs.forget(word(0)?, process.sink),

            task::TASK_DEPS => self.depend((Numbering::Job, word(0)?), (Numbering::Job, word(1)?), time),
            task::TAG => {
                self.depend((Numbering::TagReady, word(0)?), (Numbering::Job, word(1)?), time);
                self.depend((Numbering::Job, word(1)?), (Numbering::TagDone, word(0)?), time);
            }
            task::TAG_DEPS => {
                self.depend((Numbering::TagDone, word(1)?), (Numbering::TagReady, word(0)?), time);
                self.depend((Numbering::TagReady, word(0)?), (Numbering::TagDone, word(0)?), time);
            }

            task::UPDATE_TASK_CNT => levels.change(main_lane, self.submitted_tasks, time, Change::Add(1.0)),
            task::JOB_PUSH => levels.change(main_lane, self.ready_tasks, time, Change::Add(1.0)),
            task::JOB_POP => {
                levels.change(main_lane, self.ready_tasks, time, Change::Add(-1.0));
                levels.change(main_lane, self.submitted_tasks, time, Change::Add(-1.0));
            }
            task::USED_MEM => {
                let bytes = Change::Set(word(1)? as f64);
                levels.change(data.node(word(0)?, process), self.used_memory, time, bytes);
            }

            task::DATA_NAME => data.revise(word(0)?).name = Some(text(1)?.into_owned()),
            task::DATA_COORDINATES => {
                let coordinates = (2..).zip(0..word(1)?).map_while(|(index, _)| event.signed(index));
                data.revise(word(0)?).coordinates = coordinates.collect();
            }
            task::HANDLE_DATA_UNREGISTER => data.forget(word(0)?),
            task::CODELET_DATA_HANDLE => {
                if let Some(track) = jobs.track_of(word(0)?) {
                    data.describe_access(track, word(1)?, word(2)?, word(3)?, process.sink);
                }
            }
            task::START_DRIVER_COPY => data.start_copy(word(3)?, [word(0)?, word(1)?], word(2)?, time, process),
            task::END_DRIVER_COPY => data.end_copy(word(3)?, time, process.sink),

            task::EVENT => process.mark(main_lane, time, &text(0)?),
            task::USER_EVENT => {
                let lane = threads.with_id(word(1)?, process).lane;
                process.mark(lane, time, &format!("User event {}", event.signed(0)?));
            }
            task::THREAD_EVENT => {
                let lane = threads.with_id(word(0)?, process).lane;
                process.mark(lane, time, &text(1)?);
            }

            mpi::START | mpi::STOP | mpi::BARRIER | mpi::ISEND_SUBMIT_END | mpi::IRECV_TERMINATED => {
                self.read_mpi(event, time)?;
            }
            _ => {}
        }
        Some(())
    }

    #[inline(never)]
    fn read_mpi(&mut self, event: Event, time: Time) -> Option<()> {
        let Reader { process, threads, messages, .. } = self;
        let word = |index| event.word(index);
        match event.code {
            mpi::START => {
                let ranks = word(1)?;
                messages.rank = word(0)?;
                threads.announce_mpi(word(2)?, process);
                if process.part == 0 && self.files < ranks {
                    let place = || Place(format!("only {} of the run's {ranks} ranks can be read", self.files));
                    process.sink.notice(NoticeKind::MissingFile, place);
                }
            }
            mpi::STOP => threads.mpi(process).end(time, process.sink),
            mpi::BARRIER => messages.run_key = word(2)? as u32,
            mpi::ISEND_SUBMIT_END => {
                let at = usize::from(layouts::has_send_type(event));
                let (peer, tag, bytes, job) = (word(at)?, word(at + 1)?, word(at + 2)?, event.signed(at + 3)?);
                messages.add(End { is_send: true, peer, tag, bytes, job }, time, process);
                threads.mpi(process).apply(Effect::Replace(State::Processing), time, process.sink);
            }
            _ => {
                let (peer, tag, job) = (word(0)?, word(1)?, event.signed(2)?);
                messages.add(End { is_send: false, peer, tag, bytes: 0, job }, time, process);
            }
        }
        Some(())
    }

    #[cold]
    fn add_worker(&mut self, event: Event, time: Time) -> Option<()> {
        let (kind, number, thread) =
            (worker_type(event.word(0)?, self.part.first_worker_kind), event.word(1)?, event.word(6)?);
        let worker = self.jobs.add_worker(number, kind, event.word(2)?, &mut self.process);
        worker.thread = Some(thread);
        self.threads.announce_worker(thread, worker.lane, self.process.sink);
        self.set_worker_state(number, State::Initializing, time);
        Some(())
    }

    fn set_worker_state(&mut self, worker: u64, state: State, time: Time) {
        if let Some(thread) = self.jobs.worker(worker, &mut self.process).thread {
            self.threads.with_id(thread, &mut self.process).apply(Effect::Replace(state), time, self.process.sink);
        }
    }

    fn start_task(&mut self, event: Event, time: Time) -> Option<()> {
        let (job, worker) = (event.word(0)?, event.word(2)?);
        match Generation::of_body(event) {
            Generation::Development if event.word(5) == Some(1) => return Some(()),
            Generation::V1_3 if event.word(4)? != 0 => self.jobs.name(job, event.string(5)?),
            _ => {}
        }
        self.jobs.start(job, worker, time, &mut self.process);
        Some(())
    }

    fn depend(&mut self, earlier: (Numbering, u64), later: (Numbering, u64), time: Time) {
        let [earlier, later] = [earlier, later].map(|(numbering, number)| self.process.task_id(numbering, number));
        let dependency = Dependency { time, earlier, later, kind: DependencyKind::Plain };
        self.process.sink.event(self.process.main_lane, model::Event::Dependency(dependency));
    }

    async fn finish(mut self, [first, last]: [Time; 2]) {
        let (span, sink) = (Interval::new(first, last), self.process.sink);
        self.levels.finish(sink).await;
        self.threads.finish(span.end, sink);
        self.jobs.finish(span.end, sink);
        self.data.finish(sink);
        sink.extend_span(span);
    }
}
