//! Workers, and the jobs that run on them.

use rustc_hash::FxHashMap;
use tracedrop_model::{
    AttributeValue, Category, Colouring, Event, Interval, LaneId, Layer, NoticeKind, Place, Region, RegionId, Sink,
    Task, TextId, Time, TrackId,
};

use super::process::{Numbering, Process};
use super::survey::NEW_CPU_KIND;

const OLD_KINDS: [&str; 6] = ["CPU", "CUDA", "OpenCL", "MIC", "SCC", "MPI"];
const NEW_KINDS: [&str; 9] = ["CPU", "CUDA", "OpenCL", "worker", "FPGA", "MPI", "TCPIP", "HIP", "SYCL"];
const UNNAMED: &[u8] = b"unknown";

/// `first` is the number of the CPU kind.
pub fn worker_type(kind: u64, first: u64) -> &'static str {
    let kinds: &[&str] = if first == NEW_CPU_KIND { &NEW_KINDS } else { &OLD_KINDS };
    (first..).zip(kinds).find(|&(number, _)| number == kind).map_or("worker", |(_, name)| name)
}

pub struct Worker {
    pub lane: LaneId,
    pub thread: Option<u64>,
    track: TrackId,
    running: Option<(u64, Task)>,
}

/// What is known of a job until it is done.
#[derive(Default)]
pub struct Job {
    pub colour: Option<[u8; 3]>,
    pub priority: i64,
    /// StarPU's own tasks are left out of the graph, and may say so only after they ran.
    pub is_excluded: bool,
    name: Option<usize>,
    track: Option<TrackId>,
    ran: Option<(LaneId, Task)>,
}

impl Job {
    fn emit(&mut self, sink: &mut impl Sink) {
        if let Some((lane, task)) = self.ran.take().filter(|_| !self.is_excluded) {
            sink.event(lane, Event::Task(task));
        }
    }
}

pub struct Jobs {
    workers: FxHashMap<u64, Worker>,
    /// How many workers each device has, by its name.
    streams: FxHashMap<String, u32>,
    jobs: FxHashMap<u64, Job>,
    names: FxHashMap<Box<[u8]>, usize>,
    /// A name becomes a region when it first runs.
    codelets: Vec<(String, Option<RegionId>)>,
    job_key: TextId,
    priority_key: TextId,
    work_key: TextId,
}

impl Jobs {
    pub fn new(sink: &mut impl Sink) -> Jobs {
        let [job_key, priority_key, work_key] = ["job", "priority", "kflop"].map(|key| sink.definitions().text(key));
        let (workers, streams, jobs, names, codelets) = Default::default();
        Jobs { workers, streams, jobs, names, codelets, job_key, priority_key, work_key }
    }

    pub fn add_worker(
        &mut self,
        number: u64,
        kind: &str,
        device: u64,
        process: &mut Process<impl Sink>,
    ) -> &mut Worker {
        self.workers.entry(number).or_insert_with(|| {
            let device = format!("{kind}{device}");
            let stream = self.streams.entry(device.clone()).and_modify(|last| *last += 1).or_default();
            let name = if *stream == 0 { device } else { format!("{device}_{stream}") };
            let lane = process.add_lane(format!("worker {number}"), name, Some(kind));
            let layer = process.sink.definitions().layers.intern(Layer { name: "tasks".into(), is_default: true });
            Worker { lane, thread: None, track: process.sink.track(lane, layer), running: None }
        })
    }

    pub fn worker(&mut self, number: u64, process: &mut Process<impl Sink>) -> &mut Worker {
        if !self.workers.contains_key(&number) {
            process.sink.notice(NoticeKind::Undefined, || Place(format!("worker {number}")));
        }
        self.add_worker(number, "worker", number, process)
    }

    #[inline]
    pub fn job(&mut self, number: u64) -> &mut Job {
        self.jobs.entry(number).or_default()
    }

    /// The first name stands.
    pub fn name(&mut self, job: u64, name: &[u8]) {
        if !name.is_empty() && self.job(job).name.is_none() {
            self.job(job).name = Some(self.codelet(name));
        }
    }

    fn codelet(&mut self, name: &[u8]) -> usize {
        self.names.get(name).copied().unwrap_or_else(|| {
            self.names.insert(name.into(), self.codelets.len());
            self.codelets.push((String::from_utf8_lossy(name).into_owned(), None));
            self.codelets.len() - 1
        })
    }

    /// The track on which the job is running.
    pub fn track_of(&self, job: u64) -> Option<TrackId> {
        self.jobs.get(&job)?.track
    }

    pub fn start(&mut self, number: u64, worker: u64, time: Time, process: &mut Process<impl Sink>) {
        let Worker { track, running, .. } = *self.worker(worker, process);
        if running.is_some() {
            process.sink.close_all(track, time);
            self.record_run(worker, time, process.sink);
        }
        let job = self.job(number);
        job.track = Some(track);
        let (name, colour, priority) = (job.name, job.colour, job.priority);
        let codelet = name.unwrap_or_else(|| self.codelet(UNNAMED));
        let (name, region) = &mut self.codelets[codelet];
        let region = *region.get_or_insert_with(|| {
            let (name, group, colouring) =
                (name.clone(), "Tasks".into(), colour.map_or(Colouring::Distinct, Colouring::Own));
            let region = Region { name, group, category: Category::Compute, source: None, colouring };
            process.sink.definitions().regions.intern(region)
        });
        process.sink.enter(track, time, region);
        process.sink.describe_call(track, self.job_key, AttributeValue::Unsigned(number));
        if priority != 0 {
            process.sink.describe_call(track, self.priority_key, AttributeValue::Signed(priority));
        }
        let task = Task { span: Interval::at(time), id: process.task_id(Numbering::Job, number), region };
        self.worker(worker, process).running = Some((number, task));
    }

    pub fn describe_work(&self, job: u64, kiloflop: u64, sink: &mut impl Sink) {
        if let Some(track) = self.track_of(job).filter(|_| kiloflop > 0) {
            sink.describe_call(track, self.work_key, AttributeValue::Unsigned(kiloflop));
        }
    }

    pub fn end(&mut self, worker: u64, time: Time, process: &mut Process<impl Sink>) {
        let track = self.worker(worker, process).track;
        process.sink.leave_top(track, time);
        self.record_run(worker, time, process.sink);
    }

    fn record_run(&mut self, worker: u64, end: Time, sink: &mut impl Sink) -> Option<()> {
        let worker = self.workers.get_mut(&worker)?;
        let (number, task) = worker.running.take()?;
        let job = self.jobs.entry(number).or_default();
        job.emit(sink);
        (job.track, job.ran) = (None, Some((worker.lane, Task { span: Interval::new(task.span.start, end), ..task })));
        Some(())
    }

    pub fn forget(&mut self, job: u64, sink: &mut impl Sink) {
        self.jobs.remove(&job).iter_mut().for_each(|job| job.emit(sink));
    }

    pub fn finish(mut self, end: Time, sink: &mut impl Sink) {
        let workers: Vec<_> = self.workers.iter().map(|(&number, worker)| (number, worker.track)).collect();
        for (number, track) in workers {
            sink.close_all(track, end);
            self.record_run(number, end, sink);
        }
        self.jobs.values_mut().for_each(|job| job.emit(sink));
    }
}
