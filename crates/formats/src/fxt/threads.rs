//! What the runtime does on each thread. Starts and ends are not balanced, so most states replace the one before.

use rustc_hash::FxHashMap;
use tracedrop_model::{Id, LaneId, Layer, RegionId, Sink, Time};

use super::process::Process;
use crate::starpu::codes::{mpi, task};
use crate::starpu::states::State;
use crate::state_stack::StateStack;

const FLUSH_START: u32 = 0xfff5;
const FLUSH_END: u32 = 0xfff4;

#[derive(Clone, Copy)]
pub enum Effect {
    Replace(State),
    Push(State),
    Pop,
}

/// How an event names its thread.
#[derive(Clone, Copy)]
pub enum Subject {
    /// The word that holds its id.
    ThreadIn(usize),
    MpiThread,
    Tracer,
}

/// For the events that do nothing but change a state.
#[inline(always)]
pub fn effect_of(code: u32) -> Option<(Effect, Subject)> {
    use {Effect::*, State::*, Subject::*, task::*};
    Some(match code {
        WORKER_DEINIT_START => (Replace(Deinitializing), ThreadIn(0)),
        WORKER_SLEEP_START => (Replace(Sleeping), ThreadIn(0)),
        WORKER_SCHEDULING_START => (Replace(Scheduling), ThreadIn(0)),
        START_FETCH_INPUT_ON_TID => (Replace(FetchingInput), ThreadIn(1)),
        START_PUSH_OUTPUT_ON_TID => (Replace(PushingOutput), ThreadIn(1)),
        START_PROGRESS_ON_TID => (Replace(Progressing), ThreadIn(1)),
        START_UNPARTITION_ON_TID => (Replace(Unpartitioning), ThreadIn(1)),
        START_EXECUTING => (Replace(Executing), ThreadIn(0)),
        WORKER_INIT_END | WORKER_SLEEP_END | WORKER_SCHEDULING_END | END_EXECUTING => (Replace(Overhead), ThreadIn(0)),
        END_FETCH_INPUT_ON_TID | END_PUSH_OUTPUT_ON_TID | END_PROGRESS_ON_TID | END_UNPARTITION_ON_TID => {
            (Replace(Overhead), ThreadIn(1))
        }
        WORKER_SCHEDULING_PUSH => (Push(Scheduling), ThreadIn(0)),
        START_CALLBACK => (Push(Callback), ThreadIn(1)),
        HYPERVISOR_BEGIN => (Push(Hypervisor), ThreadIn(0)),
        START_PARALLEL_SYNC => (Push(ParallelSync), ThreadIn(0)),
        TASK_SUBMIT_START => (Push(Submitting), ThreadIn(0)),
        TASK_BUILD_START => (Push(Building), ThreadIn(0)),
        TASK_THROTTLE_START => (Push(Throttling), ThreadIn(0)),
        TASK_WAIT_START => (Push(Waiting), ThreadIn(1)),
        TASK_WAIT_FOR_ALL_START => (Push(WaitingAll), ThreadIn(0)),
        TASK_MPI_DECODE_START => (Push(Decoding), ThreadIn(0)),
        TASK_MPI_PRE_START => (Push(Preparing), ThreadIn(0)),
        TASK_MPI_POST_START => (Push(PostProcessing), ThreadIn(0)),
        END_CALLBACK => (Pop, ThreadIn(1)),
        WORKER_SCHEDULING_POP
        | HYPERVISOR_END
        | END_PARALLEL_SYNC
        | TASK_SUBMIT_END
        | TASK_BUILD_END
        | TASK_THROTTLE_END
        | TASK_WAIT_END
        | TASK_WAIT_FOR_ALL_END
        | TASK_MPI_DECODE_END
        | TASK_MPI_PRE_END
        | TASK_MPI_POST_END => (Pop, ThreadIn(0)),
        mpi::SLEEP_BEGIN => (Replace(Sleeping), MpiThread),
        mpi::POLLING_BEGIN | mpi::SLEEP_END => (Replace(Polling), MpiThread),
        mpi::ISEND_SUBMIT_BEGIN => (Replace(SendSubmitted), MpiThread),
        mpi::IRECV_SUBMIT_BEGIN => (Replace(ReceiveSubmitted), MpiThread),
        mpi::ISEND_COMPLETE_BEGIN => (Replace(SendCompleted), MpiThread),
        mpi::IRECV_COMPLETE_BEGIN => (Replace(ReceiveCompleted), MpiThread),
        mpi::IRECV_SUBMIT_END | mpi::ISEND_COMPLETE_END | mpi::IRECV_COMPLETE_END | mpi::POLLING_END => {
            (Replace(Processing), MpiThread)
        }
        FLUSH_START => (Push(Flushing), Tracer),
        FLUSH_END => (Pop, Tracer),
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Worker,
    Mpi,
    /// Its states are only pushed and popped: nothing would end one that replaced another.
    Application,
}

pub struct Thread {
    pub lane: LaneId,
    role: Role,
    states: StateStack,
    /// The state under all pushed ones.
    base: Option<State>,
    latest: Time,
}

impl Thread {
    fn new(lane: LaneId, role: Role, sink: &mut impl Sink) -> Thread {
        let layer = sink.definitions().layers.intern(Layer { name: "runtime".into(), is_default: false });
        Thread { lane, role, states: StateStack::new(sink.track(lane, layer)), base: None, latest: Time::MIN }
    }

    #[inline(always)]
    pub fn apply(&mut self, effect: Effect, time: Time, sink: &mut impl Sink) {
        let region = |state: State| Some(RegionId::from_index(state as usize));
        let has_pushed = self.states.depth() > self.base.is_some().into();
        // Other threads may speak of this one, with times that they took a moment earlier.
        self.latest = self.latest.max(time);
        match effect {
            Effect::Replace(_) if self.role == Role::Application => {}
            Effect::Replace(state) if self.base == Some(state) && !has_pushed => {}
            Effect::Replace(state) => {
                self.base = Some(state);
                self.states.replace(self.latest, region(state), sink);
            }
            Effect::Push(state) => self.states.push_or_pop(self.latest, region(state), sink),
            Effect::Pop if has_pushed => self.states.push_or_pop(self.latest, None, sink),
            Effect::Pop => {}
        }
    }

    pub fn end(&mut self, time: Time, sink: &mut impl Sink) {
        self.base = None;
        self.states.replace(self.latest.max(time), None, sink);
    }
}

#[derive(Default)]
pub struct Threads {
    all: Vec<Thread>,
    by_id: FxHashMap<u64, usize>,
    /// Events come in runs from one thread.
    recent: Option<(u64, usize)>,
    mpi: Option<usize>,
    tracer: Option<usize>,
}

impl Threads {
    fn add(&mut self, lane: LaneId, role: Role, sink: &mut impl Sink) -> usize {
        self.all.push(Thread::new(lane, role, sink));
        self.all.len() - 1
    }

    /// A thread that drives several workers shows on the lane of the first.
    pub fn announce_worker(&mut self, id: u64, lane: LaneId, sink: &mut impl Sink) {
        if self.by_id.get(&id).is_none_or(|&index| self.all[index].role != Role::Worker) {
            let index = self.all.iter().position(|thread| thread.lane == lane);
            let index = index.unwrap_or_else(|| self.add(lane, Role::Worker, sink));
            self.identify(id, index);
        }
    }

    pub fn announce_mpi(&mut self, id: u64, process: &mut Process<impl Sink>) {
        let index = self.mpi_index(process);
        self.identify(id, index);
    }

    fn identify(&mut self, id: u64, index: usize) {
        self.by_id.insert(id, index);
        self.recent = None;
    }

    fn mpi_index(&mut self, process: &mut Process<impl Sink>) -> usize {
        let index = self.mpi.unwrap_or_else(|| self.add(process.main_lane, Role::Mpi, process.sink));
        *self.mpi.insert(index)
    }

    pub fn mpi(&mut self, process: &mut Process<impl Sink>) -> &mut Thread {
        let index = self.mpi_index(process);
        &mut self.all[index]
    }

    pub fn tracer(&mut self, process: &mut Process<impl Sink>) -> &mut Thread {
        let index = self.tracer.unwrap_or_else(|| {
            let lane = process.add_lane("tracer".into(), "tracer".into(), None);
            self.add(lane, Role::Application, process.sink)
        });
        &mut self.all[*self.tracer.insert(index)]
    }

    /// One that was never announced is the application's.
    #[inline(always)]
    pub fn with_id(&mut self, id: u64, process: &mut Process<impl Sink>) -> &mut Thread {
        let index = match self.recent {
            Some((recent, index)) if recent == id => index,
            _ => self.by_id.get(&id).copied().unwrap_or_else(|| self.add_application_thread(id, process)),
        };
        self.recent = Some((id, index));
        &mut self.all[index]
    }

    #[cold]
    fn add_application_thread(&mut self, id: u64, process: &mut Process<impl Sink>) -> usize {
        let lane = process.add_lane(format!("thread {id}"), format!("thread {id}"), None);
        let index = self.add(lane, Role::Application, process.sink);
        self.identify(id, index);
        index
    }

    pub fn finish(&mut self, end: Time, sink: &mut impl Sink) {
        self.all.iter_mut().for_each(|thread| thread.end(end, sink));
    }
}
