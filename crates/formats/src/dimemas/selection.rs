//! The records of one process that lie in a range of phases, with its tasks numbered from 1 again.

use serde::{Deserialize, Serialize};

use super::syntax::Data;

// The event types of a task trace.
pub const PRIORITY: u64 = 6999;
pub const TASK: u64 = 7001;
pub const RUNTIME: u64 = 7004;
pub const PHASE: u64 = 7005;
pub const BARRIER: u64 = 7006;
pub const DEPENDENCY: u64 = 7007;

/// From the start of one phase to the start of another. Either end may be open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Phases {
    pub begin: Option<u64>,
    pub end: Option<u64>,
}

pub(super) struct Selection {
    phases: Phases,
    is_inside: bool,
    first_task: Option<i64>,
    /// The new number of the task that is running.
    task: Option<u32>,
}

impl Selection {
    pub fn new(phases: Phases) -> Selection {
        Selection { phases, is_inside: phases.begin.is_none_or(|begin| begin == 0), first_task: None, task: None }
    }

    /// The record as it is to be written, and the task that it belongs to.
    pub fn take(&mut self, mut data: Data) -> Option<(Data, Option<u32>)> {
        if let Some((PHASE, phase @ 1..)) = data.event() {
            let phase = Some(phase as u64);
            self.is_inside = phase == self.phases.begin || self.is_inside && phase != self.phases.end;
        }
        match data.event() {
            _ if !self.is_inside => return None,
            Some((TASK, 0)) => return Some((data, self.task.take())),
            Some((TASK, number)) => {
                data.fields[1] = number.wrapping_sub(*self.first_task.get_or_insert(number)).wrapping_add(1);
                self.task = Some(data.fields[1] as u32);
            }
            Some((DEPENDENCY, number)) => {
                data.fields[1] = number.wrapping_sub(self.first_task.filter(|&first| first <= number)?).wrapping_add(1);
            }
            _ => {}
        }
        Some((data, self.task))
    }
}
