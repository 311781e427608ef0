//! Traces that have no times of their own, and get them from a machine that the user chooses.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tracedrop_analysis::{Result, Unavailable};
use tracedrop_formats::Script;
use tracedrop_ingest::Ingest;
use tracedrop_model::Pace;
use tracedrop_replay::{Machine, Operation, Setting, Sweep, replay};
use tracedrop_store::Store;

use crate::Trace;
use crate::queries::Query;

pub struct Replay {
    script: Rc<Script>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub machine: Machine,
    pub duration_s: f64,
    /// The sum of all bursts, which one core would need.
    pub work_s: f64,
    /// Who waits for what, if the run cannot end.
    pub deadlock: Option<String>,
    /// The number and the start of each, by time.
    pub phases: Vec<(u64, f64)>,
    pub has_threads: bool,
    pub has_serial_tasks: bool,
}

impl Outcome {
    /// Over one core that does all the work.
    pub fn speed_up(&self) -> f64 {
        if self.duration_s > 0.0 { self.work_s / self.duration_s } else { 1.0 }
    }
}

impl Trace {
    /// Reads and replays a trace that has no times, after which it has no jobs. Any other is left as it is.
    /// `progress` hears how many bytes are read so far.
    pub fn replay_if_untimed(
        &mut self,
        machine: Machine,
        mut progress: impl FnMut(u64),
    ) -> tracedrop_formats::Result<()> {
        let mut bytes = 0;
        let script = self.plan.read_script(&*self.storage, &mut |more| {
            bytes += more;
            progress(bytes);
        })?;
        script.into_iter().for_each(|script| *self = self.replayed(script.into(), machine));
        Ok(())
    }

    /// The same trace on another machine, if it is one that is replayed.
    pub fn on(&self, machine: Machine) -> Option<Trace> {
        Some(self.replayed(self.replay.as_ref()?.script.clone(), machine))
    }

    fn replayed(&self, script: Rc<Script>, machine: Machine) -> Trace {
        let (schedule, mut batches) = (replay(&script.program, &machine), Vec::new());
        let definitions = script.definitions(&schedule);
        let mut sink = Ingest::new(definitions.clone(), &mut batches);
        script.tell(&schedule, &mut sink);
        pollster::block_on(sink.finish_job());
        let mut trace = self.with_store(Store::new(definitions), None);
        trace.store.findings.notices.merge(&self.plan.notices);
        batches.into_iter().for_each(|batch| trace.append(0, batch));

        let (threads, burst_s) =
            (
                &script.program.threads,
                |own: &Operation| if let Operation::Burst { seconds } = own { *seconds } else { 0.0 },
            );
        let outcome = Outcome {
            machine,
            duration_s: schedule.duration_s,
            work_s: threads.iter().flat_map(|thread| &thread.operations).map(burst_s).sum::<f64>() / machine.cpu_speed,
            deadlock: script.deadlock(&schedule),
            phases: script.phases(&schedule),
            has_threads: trace.store.definitions.lanes.iter().any(|(_, lane)| lane.main_lane.is_some()),
            has_serial_tasks: script.has_serial_tasks,
        };
        trace.replay = Some(Replay { script, outcome });
        trace
    }
}

/// The run time at each step of one setting, with the others as they are in the machine.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepOf(pub Machine, pub Setting);

impl Query for SweepOf {
    type Answer = Sweep;

    async fn answer(&self, trace: &Trace, pace: &Pace) -> Result<Sweep> {
        let program = &trace.replay.as_ref().ok_or(Unavailable::NotRecorded("program to replay"))?.script.program;
        let (SweepOf(machine, setting), mut runs) = (*self, Vec::new());
        let steps = setting.steps();
        for &value in &steps {
            pace.step(runs.len(), steps.len()).await;
            let schedule = replay(program, &machine.with(setting, value));
            runs.push((value, schedule.stuck.is_empty().then_some(schedule.duration_s)));
        }
        Ok(Sweep { setting, runs })
    }
}
