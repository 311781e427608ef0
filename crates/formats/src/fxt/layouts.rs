//! The events whose parameters differ between StarPU's versions. A file does not say which version wrote it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::container::Event;
use crate::starpu::codes::{self, mpi, task};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Generation {
    V1_3,
    V1_4,
    Development,
}

impl Generation {
    /// Of a `START_CODELET_BODY`.
    pub fn of_body(event: Event) -> Generation {
        match event.words() {
            4 => Generation::V1_4,
            6 if event.word(5) <= Some(1) => Generation::Development,
            _ => Generation::V1_3,
        }
    }

    pub fn label(self) -> &'static str {
        ["1.3", "1.4", "development"][self as usize]
    }
}

/// Whether a `TASK_NAME` is of the oldest form, which also says if the task is left out of the graph.
pub fn has_exclusion_flag(event: Event) -> bool {
    event.words() >= 4 && event.word(2) <= Some(1) && event.word(3) <= Some(1)
}

/// Whether an `ISEND_SUBMIT_END` starts with the type of the send.
pub fn has_send_type(event: Event) -> bool {
    event.words() >= 8
}

/// Whether a `BARRIER` has room for the time at which the ranks met.
pub fn has_exact_time(event: Event) -> bool {
    event.words() >= 5
}

/// StarPU 1.3 used the code of a later event for this.
pub fn is_user_defined_start(event: Event) -> bool {
    event.code == task::CODELET_DATA_HANDLE_NUMA_ACCESS && event.words() == 1
}

pub fn name(code: u32, generation: Generation) -> Cow<'static, str> {
    match (code, generation) {
        (task::TASK_BUBBLE, Generation::Development) => "_STARPU_FUT_RECURSIVE_TASK".into(),
        _ => codes::name(code),
    }
}

/// In the form of [`codes::parameters`].
pub fn parameters(event: Event, generation: Generation) -> &'static str {
    use Generation::*;
    match (event.code, generation) {
        (task::START_CODELET_BODY, V1_3) => "job context worker node has_name $name",
        (task::START_CODELET_BODY, Development) => "job context worker node tid is_empty",
        (task::END_CODELET_BODY, Development) => "job bytes footprint worker tid is_empty $architecture",
        (task::TASK_NAME, _) if has_exclusion_flag(event) => "job tid is_excluded has_name $name",
        (task::TASK_NAME | task::MODEL_NAME, V1_3) => "job $name",
        (task::CODELET_DATA, Development) => "worker tid $shape",
        // Builds between 1.3 and 1.4 have a small node number where 1.3 has text.
        (task::HANDLE_DATA_REGISTER, V1_3) if !matches!(event.signed(3), Some(-1..=0xff)) => {
            "handle bytes home_node $shape"
        }
        (task::HANDLE_DATA_REGISTER, Development) => "handle bytes largest_bytes home_node parent_handle $shape",
        (mpi::BARRIER, _) if !has_exact_time(event) => "rank ranks run_key tid",
        (mpi::ISEND_SUBMIT_END, _) if event.words() > 8 => "type to_rank tag bytes job other_job handle priority tid",
        (mpi::ISEND_SUBMIT_END, _) if has_send_type(event) => "type to_rank tag bytes job handle priority tid",
        (mpi::IRECV_TERMINATED, _) if event.words() > 5 => "from_rank tag job other_job handle tid",
        _ if is_user_defined_start(event) => "tid",
        (code, _) => codes::parameters(code),
    }
}
