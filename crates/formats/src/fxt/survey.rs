//! What has to be known of a file before its events are read. It lies near the file's two ends.

use tracedrop_source::{Entry, Storage};

use super::container::{Event, EventBlock, Events};
use super::layouts::{Generation, has_exact_time};
use crate::Result;
use crate::starpu::codes::{self, mpi, task};

pub const NEW_CPU_KIND: u64 = 0x100;
const OLD_CPU_KIND: u64 = 0x101;
/// How far to look for a task's start when it could tell only 1.4 from later versions, which are read alike.
const PATIENCE_BYTES: u64 = 4 << 20;
const TAIL_BYTES: u64 = 256 << 10;

#[derive(Clone, Copy)]
pub struct Barrier {
    pub time: u64,
    /// Equal on all ranks of one run.
    pub run_key: u64,
    /// Versions that write an exact time have a second barrier at the end of the run.
    has_sequel: bool,
}

impl Barrier {
    fn of(event: Event) -> Option<Barrier> {
        let exact_time = event.word(3).filter(|&time| has_exact_time(event) && time != 0);
        let barrier = Barrier {
            time: exact_time.unwrap_or(event.time),
            run_key: event.word(2)?,
            has_sequel: has_exact_time(event),
        };
        (event.code == mpi::BARRIER).then_some(barrier)
    }
}

#[derive(Default)]
pub struct Survey {
    pub first_time: Option<u64>,
    pub is_of_starpu: bool,
    pub rank: Option<u64>,
    /// The first two.
    pub barriers: Vec<Barrier>,
    first_body: Option<Generation>,
    has_new_cpu_kind: bool,
}

impl Survey {
    pub fn of(file: &Entry, block: EventBlock, needs_barriers: bool, storage: &dyn Storage) -> Result<Survey> {
        let (mut survey, mut events) = (Survey::default(), Events::open(file, block, block.start, storage)?);
        let mut has_tried_tail = false;
        while events.refill()? {
            while let Some((event, _)) = events.next_in_slice() {
                survey.look_at(event);
            }
            if needs_barriers && survey.lacks_second_barrier() && !std::mem::replace(&mut has_tried_tail, true) {
                survey.barriers.extend(survey.barrier_in_tail(file, block, events.offset(), storage)?);
            }
            let has_barriers = !survey.barriers.is_empty() && !survey.lacks_second_barrier();
            let has_version =
                survey.first_body.is_some() || survey.has_new_cpu_kind && events.offset() > PATIENCE_BYTES;
            if has_version && (has_barriers || !needs_barriers) {
                break;
            }
        }
        Ok(survey)
    }

    pub fn generation(&self) -> Generation {
        self.first_body.unwrap_or(if self.has_new_cpu_kind { Generation::V1_4 } else { Generation::V1_3 })
    }

    pub fn first_worker_kind(&self) -> u64 {
        if self.has_new_cpu_kind || self.generation() != Generation::V1_3 { NEW_CPU_KIND } else { OLD_CPU_KIND }
    }

    fn lacks_second_barrier(&self) -> bool {
        matches!(self.barriers[..], [Barrier { has_sequel: true, .. }])
    }

    fn look_at(&mut self, event: Event) {
        self.first_time.get_or_insert(event.time);
        self.is_of_starpu |= codes::ALL.contains(&event.code);
        match event.code {
            task::START_CODELET_BODY => drop(self.first_body.get_or_insert(Generation::of_body(event))),
            task::WORKER_INIT_START => self.has_new_cpu_kind |= event.word(0) == Some(NEW_CPU_KIND),
            mpi::START | mpi::BARRIER => {
                self.rank = self.rank.or(event.word(0));
                self.barriers.extend(Barrier::of(event).filter(|_| self.barriers.len() < 2));
            }
            _ => {}
        }
    }

    /// Events cannot be told apart from the back, so each place is tried for one with this run's key and rank.
    /// That spares reading the whole file twice.
    fn barrier_in_tail(
        &self,
        file: &Entry,
        block: EventBlock,
        from: u64,
        storage: &dyn Storage,
    ) -> Result<Option<Barrier>> {
        let mut tail = Vec::new();
        if file.codecs.is_empty() {
            let mut input = file.open_at(storage, from.max(file.stored_len.saturating_sub(TAIL_BYTES)))?;
            tail.resize(TAIL_BYTES as usize, 0);
            let len = input.fill(&mut tail)?;
            tail.truncate(len);
        }
        let events = (0..tail.len()).rev().filter_map(|at| Some(block.coding.event(&tail[at..])?.0));
        let mut barriers =
            events.filter(|event| event.code == mpi::BARRIER && event.word(0) == self.rank).filter_map(Barrier::of);
        Ok(barriers.find(|barrier| barrier.run_key == self.barriers[0].run_key))
    }
}
