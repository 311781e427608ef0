//! The kinds of program.

use clap::ValueEnum;
use tracedrop_model::{
    Counter, CounterMode, Dependency, DependencyKind, Event, File, Id, IoKind, IoOperation, LaneId, RegionId, Sample,
    Sink, Task, TaskId, Time,
};

use crate::run::Run;

const FUNCTIONS: usize = 200;
const DEEPEST: u64 = 100_000;

#[derive(Clone, Copy, ValueEnum)]
pub enum Shape {
    /// Steps of nested calls, a halo exchange and a reduction. One rank is slow in `lookup_table`
    Bulk,
    /// A master hands out jobs
    Workers,
    /// Recursion, up to 100,000 deep
    Deep,
    /// A stencil as a graph of tasks
    Tasks,
    /// Checkpoints to a shared file
    Io,
    /// As bulk, with few calls a step, for very many lanes
    Lanes,
}

impl Shape {
    pub fn play(self, run: &mut Run, events: u64) {
        match self {
            Shape::Bulk => bulk(run, events, 40, &[1, 2, 4, 8]),
            Shape::Workers => workers(run, events),
            Shape::Deep => deep(run, events),
            Shape::Tasks => tasks(run, events),
            Shape::Io => checkpoints(run, events),
            Shape::Lanes => bulk(run, events, 4, &[1]),
        }
    }
}

fn functions(run: &mut Run) -> Vec<RegionId> {
    (0..FUNCTIONS).map(|number| run.region(&format!("kernel_{number}"))).collect()
}

/// A function that calls a few others, and those a few more, with no pattern that a processor could learn.
fn compute(run: &mut Run, rank: usize, functions: &[RegionId], levels: u32) {
    let chosen = run.random.usize(..functions.len());
    run.enter(rank, functions[chosen]);
    run.work(rank, 200 + 10 * chosen as u64);
    for _ in 0..if levels > 0 { run.random.u32(0..4) } else { 0 } {
        compute(run, rank, functions, levels - 1);
        run.work(rank, 60);
    }
    run.leave(rank);
}

fn bulk(run: &mut Run, events: u64, calls: usize, distances: &[usize]) {
    let (functions, lookup, ranks) = (functions(run), run.region("lookup_table"), run.ranks());
    let (slow, offsets) = (run.random.usize(..ranks), distances.iter().flat_map(|&own| [own, ranks - own % ranks]));
    let counter = Counter { name: "memory".into(), unit: "B".into(), mode: CounterMode::LevelUntilNext };
    let (memory, offsets) = (run.sink.definitions().counters.intern(counter), offsets.collect::<Vec<_>>());
    run.repeat(events, |run, _| {
        let mut inboxes = vec![Vec::new(); ranks];
        for rank in 0..ranks {
            for _ in 0..calls {
                compute(run, rank, &functions, 3);
                run.call(rank, lookup, if rank == slow { 9000 } else { 3000 });
            }
            let sample = Sample { time: run.now(rank), value: f64::from(run.random.u32(1 << 30..1 << 31)) };
            run.tell(rank, Event::Sample(memory, sample));
            for (&offset, tag) in offsets.iter().zip(0..) {
                let neighbour = (rank + offset) % ranks;
                inboxes[neighbour].push(run.send(rank, neighbour, tag, 1024 << tag));
                run.work(rank, 40);
            }
        }
        for (rank, inbox) in inboxes.into_iter().enumerate() {
            inbox.into_iter().for_each(|message| run.receive(rank, message));
        }
        run.reduce_all();
    });
}

fn workers(run: &mut Run, events: u64) {
    let (functions, ranks) = (functions(run), run.ranks());
    run.repeat(events, |run, job| {
        let do_job = |worker| {
            let order = run.send(0, worker, job, 256);
            run.work(0, 40);
            run.receive(worker, order);
            (0..run.random.u32(1..10)).for_each(|_| compute(run, worker, &functions, 3));
            run.send(worker, 0, job, 4096)
        };
        let mut results: Vec<_> = (1..ranks).map(do_job).collect();
        results.sort_by_key(|result| result.arrival);
        results.into_iter().for_each(|result| run.receive(0, result));
    });
}

fn deep(run: &mut Run, events: u64) {
    let (functions, depth) = (functions(run), (events / 2 / run.ranks() as u64).clamp(1, DEEPEST));
    run.repeat(events, |run, _| {
        for rank in 0..run.ranks() {
            for level in 0..depth {
                run.enter(rank, functions[level as usize % 3]);
                run.work(rank, 100);
            }
            for _ in 0..depth {
                run.leave(rank);
                run.work(rank, 50);
            }
        }
    });
}

fn tasks(run: &mut Run, events: u64) {
    let (kernels, tiles) = (["flux", "smooth", "relax"].map(|name| run.region(name)), 2 * run.ranks());
    for rank in 0..run.ranks() {
        run.sink.definitions().lanes[LaneId::from_index(rank)].worker_type = Some("CPU".into());
    }
    let id = |step: u64, tile: usize| TaskId { scope: 0, number: step * tiles as u64 + tile as u64 };
    let mut ends = vec![Time(0); tiles];
    run.repeat(events, |run, step| {
        let earlier_ends = ends.clone();
        for (tile, end) in ends.iter_mut().enumerate() {
            let (rank, region) = (tile / 2, kernels[run.random.usize(..kernels.len())]);
            for input in (tile.saturating_sub(1)..tiles.min(tile + 2)).filter(|_| step > 0) {
                run.wait(rank, earlier_ends[input]);
                let (earlier, later, kind) = (id(step - 1, input), id(step, tile), DependencyKind::Plain);
                run.tell(rank, Event::Dependency(Dependency { time: run.now(rank), earlier, later, kind }));
            }
            let span = run.call(rank, region, 70_000);
            run.tell(rank, Event::Task(Task { span, id: id(step, tile), region }));
            *end = span.end;
        }
    });
}

fn checkpoints(run: &mut Run, events: u64) {
    const BLOCKS: u64 = 32;
    const BLOCK_BYTES: u64 = 64 << 10;
    let (functions, ranks) = (functions(run), run.ranks());
    let [open, seek, write, close] = ["open", "lseek", "write", "close"].map(|name| run.region(name));
    let file =
        run.sink.definitions().files.intern(File { name: "/scratch/state.dat".into(), interface: "POSIX".into() });
    run.repeat(events, |run, step| {
        for rank in 0..ranks {
            compute(run, rank, &functions, 3);
            let mut operate = |region, kind, offset, bytes| {
                let span = run.call(rank, region, 2000 + bytes / 4);
                let operation =
                    IoOperation { span, kind, file, handle: 3, bytes, offset, is_collective: false, has_failed: false };
                run.tell(rank, Event::Io(operation));
            };
            operate(open, IoKind::Open, None, 0);
            operate(seek, IoKind::Seek, Some((step * ranks as u64 + rank as u64) * BLOCKS * BLOCK_BYTES), 0);
            (0..BLOCKS).for_each(|_| operate(write, IoKind::Write, None, BLOCK_BYTES));
            operate(close, IoKind::Close, None, 0);
        }
        run.reduce_all();
    });
}
