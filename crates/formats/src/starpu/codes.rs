//! StarPU's event codes, with their names and parameters.

use std::borrow::Cow;
use std::ops::RangeInclusive;

pub const ALL: RangeInclusive<u32> = 0x5100..=0x52ff;

/// The full name, or the code in hex if it has none.
pub fn name(code: u32) -> Cow<'static, str> {
    describe(code).map_or_else(|| format!("{code:#x}").into(), |(name, _)| name.into())
}

/// Their names, as StarPU 1.4 writes them. One that starts with `$` is a string, which fills the rest of the event.
pub fn parameters(code: u32) -> &'static str {
    describe(code).map_or("", |(_, parameters)| parameters)
}

/// What StarPU 1.3 calls the code of `CODELET_DATA_HANDLE_NUMA_ACCESS`.
pub const USER_DEFINED_START: &str = "_STARPU_FUT_USER_DEFINED_START";

fn describe(code: u32) -> Option<(&'static str, &'static str)> {
    task::describe(code).or_else(|| mpi::describe(code))
}

macro_rules! codes {
    ($module:ident $prefix:literal: $($code:literal $name:ident $parameters:literal)*) => {
        pub mod $module {
            $(pub const $name: u32 = $code;)*

            pub(super) fn describe(code: u32) -> Option<(&'static str, &'static str)> {
                match code {
                    $($name => Some((concat!($prefix, stringify!($name)), $parameters)),)*
                    _ => None,
                }
            }
        }
    };
}

codes! {
    task "_STARPU_FUT_":
    0x5100 WORKER_INIT_START "kind worker device node core sync tid"
    0x5101 WORKER_INIT_END "tid worker"
    0x5102 START_CODELET_BODY "job context worker node"
    0x5103 END_CODELET_BODY "job bytes footprint worker tid $architecture"
    0x5104 JOB_PUSH "job priority tid"
    0x5105 JOB_POP "job priority tid"
    0x5106 UPDATE_TASK_CNT "unused tid"
    0x5107 START_FETCH_INPUT_ON_TID "pointer tid"
    0x5108 END_FETCH_INPUT_ON_TID "pointer tid"
    0x5109 START_PUSH_OUTPUT_ON_TID "pointer tid"
    0x5110 END_PUSH_OUTPUT_ON_TID "pointer tid"
    0x5111 TAG "tag job"
    0x5112 TAG_DEPS "waiting_tag awaited_tag"
    0x5113 TASK_DEPS "earlier_job later_job type has_label $label"
    0x5114 DATA_COPY "from_node to_node bytes"
    0x5115 WORK_STEALING "thief victim"
    0x5116 WORKER_DEINIT_START "tid"
    0x5117 WORKER_DEINIT_END "kind tid"
    0x5118 WORKER_SLEEP_START "tid"
    0x5119 WORKER_SLEEP_END "tid"
    0x511a TASK_SUBMIT "job iteration subiteration order priority type tid"
    0x511b CODELET_DATA_HANDLE "job handle bytes mode"
    0x511c MODEL_NAME "job tid $name"
    0x511d DATA_NAME "handle $name"
    0x511e DATA_COORDINATES "handle count"
    0x511f HANDLE_DATA_UNREGISTER "handle"
    0x5120 CODELET_DATA_HANDLE_NUMA_ACCESS "job buffer numa_nodes"
    0x5121 USER_DEFINED_END "tid"
    0x5122 NEW_MEM_NODE "node tid"
    0x5123 START_CALLBACK "pointer tid"
    0x5124 END_CALLBACK "pointer tid"
    0x5125 TASK_DONE "job tid"
    0x5126 TAG_DONE "tag tid has_name $name"
    0x5127 START_ALLOC "node tid bytes handle prefetch"
    0x5128 END_ALLOC "node tid handle result"
    0x5129 START_ALLOC_REUSE "node tid bytes handle prefetch"
    0x512a USED_MEM "node bytes tid"
    0x512b TASK_NAME "job tid $name"
    0x512c DATA_WONT_USE "handle order job tid"
    0x512d TASK_COLOR "job colour tid"
    0x512e DATA_DOING_WONT_USE "handle"
    0x512f TASK_LINE "job line $file"
    0x5130 END_ALLOC_REUSE "node tid handle result"
    0x5131 START_MEMRECLAIM "node prefetch tid"
    0x5132 END_MEMRECLAIM "node prefetch tid"
    0x5133 START_DRIVER_COPY "from_node to_node bytes copy prefetch handle"
    0x5134 END_DRIVER_COPY "from_node to_node bytes copy prefetch"
    0x5135 START_DRIVER_COPY_ASYNC "from_node to_node"
    0x5136 END_DRIVER_COPY_ASYNC "from_node to_node"
    0x5137 START_PROGRESS_ON_TID "node tid"
    0x5138 END_PROGRESS_ON_TID "node tid"
    0x5139 USER_EVENT "number tid"
    0x513a SET_PROFILING "is_on tid"
    0x513b TASK_WAIT_FOR_ALL ""
    0x513c EVENT "$text"
    0x513d THREAD_EVENT "tid $text"
    0x513e CODELET_DETAILS "context bytes footprint kflop tag worker job tid"
    0x513f CODELET_DATA "worker $shape"
    0x5140 LOCKING_MUTEX ""
    0x5141 MUTEX_LOCKED ""
    0x5142 UNLOCKING_MUTEX ""
    0x5143 MUTEX_UNLOCKED ""
    0x5144 TRYLOCK_MUTEX ""
    0x5145 RDLOCKING_RWLOCK ""
    0x5146 RWLOCK_RDLOCKED ""
    0x5147 WRLOCKING_RWLOCK ""
    0x5148 RWLOCK_WRLOCKED ""
    0x5149 UNLOCKING_RWLOCK ""
    0x514a RWLOCK_UNLOCKED ""
    0x514b LOCKING_SPINLOCK ""
    0x514c SPINLOCK_LOCKED ""
    0x514d UNLOCKING_SPINLOCK ""
    0x514e SPINLOCK_UNLOCKED ""
    0x514f TRYLOCK_SPINLOCK ""
    0x5150 COND_WAIT_BEGIN ""
    0x5151 COND_WAIT_END ""
    0x5152 MEMORY_FULL "bytes tid"
    0x5153 DATA_LOAD "worker bytes tid"
    0x5154 START_UNPARTITION_ON_TID "node tid handle"
    0x5155 END_UNPARTITION_ON_TID "node tid handle"
    0x5156 START_FREE "node tid bytes handle"
    0x5157 END_FREE "node tid handle"
    0x5158 START_WRITEBACK "node tid handle"
    0x5159 END_WRITEBACK "node tid handle"
    0x515a SCHED_COMPONENT_PUSH_PRIO ""
    0x515b SCHED_COMPONENT_POP_PRIO ""
    0x515c START_WRITEBACK_ASYNC "node tid"
    0x515d END_WRITEBACK_ASYNC "node tid"
    0x5160 HYPERVISOR_BEGIN "tid"
    0x5161 HYPERVISOR_END "tid"
    0x5162 BARRIER_WAIT_BEGIN ""
    0x5163 BARRIER_WAIT_END ""
    0x5164 WORKER_SCHEDULING_START "tid"
    0x5165 WORKER_SCHEDULING_END "tid"
    0x5166 WORKER_SCHEDULING_PUSH "tid"
    0x5167 WORKER_SCHEDULING_POP "tid"
    0x5168 START_EXECUTING "tid job"
    0x5169 END_EXECUTING "tid job"
    0x516a SCHED_COMPONENT_NEW ""
    0x516b SCHED_COMPONENT_CONNECT ""
    0x516c SCHED_COMPONENT_PUSH ""
    0x516d SCHED_COMPONENT_PULL ""
    0x516e TASK_SUBMIT_START "tid"
    0x516f TASK_SUBMIT_END "tid"
    0x5170 TASK_BUILD_START "tid"
    0x5171 TASK_BUILD_END "tid"
    0x5172 TASK_MPI_DECODE_START "tid"
    0x5173 TASK_MPI_DECODE_END "tid"
    0x5174 TASK_MPI_PRE_START "tid"
    0x5175 TASK_MPI_PRE_END "tid"
    0x5176 TASK_MPI_POST_START "tid"
    0x5177 TASK_MPI_POST_END "tid"
    0x5178 TASK_WAIT_START "job tid"
    0x5179 TASK_WAIT_END "tid"
    0x517a TASK_WAIT_FOR_ALL_START "tid"
    0x517b TASK_WAIT_FOR_ALL_END "tid"
    0x517c HANDLE_DATA_REGISTER "handle bytes largest_bytes home_node $shape"
    0x517e START_FETCH_INPUT "pointer worker"
    0x517f END_FETCH_INPUT "pointer worker"
    0x5180 TASK_THROTTLE_START "tid"
    0x5181 TASK_THROTTLE_END "tid"
    0x5182 DATA_STATE_INVALID "handle node"
    0x5183 DATA_STATE_OWNER "handle node"
    0x5184 DATA_STATE_SHARED "handle node"
    0x5185 DATA_REQUEST_CREATED "from_node to_node priority handle prefetch request"
    0x5186 PAPI_TASK_EVENT_VALUE "event job value"
    0x5187 TASK_EXCLUDE_FROM_DAG "job is_excluded"
    0x5188 TASK_END_DEP "job other_job"
    0x5189 TASK_BUBBLE "job is_recursive parent_job"
    0x518a START_PARALLEL_SYNC "tid job"
    0x518b END_PARALLEL_SYNC "tid job"
    0x518c TASK_RECURSIVE_SUBMIT "job level parent_job"
}

codes! {
    mpi "_STARPU_MPI_FUT_":
    0x5201 START "rank ranks tid"
    0x5202 STOP "rank ranks tid"
    0x5203 BARRIER "rank ranks run_key exact_time tid"
    0x5204 ISEND_SUBMIT_BEGIN "to_rank tag unused tid"
    0x5205 ISEND_SUBMIT_END "to_rank tag bytes job tid handle"
    0x5206 IRECV_SUBMIT_BEGIN "peer tag tid"
    0x5207 IRECV_SUBMIT_END "peer tag tid"
    0x5208 ISEND_COMPLETE_BEGIN "to_rank tag unused tid"
    0x5209 ISEND_COMPLETE_END "to_rank tag unused tid"
    0x520a IRECV_COMPLETE_BEGIN "peer tag tid"
    0x520b IRECV_COMPLETE_END "peer tag tid"
    0x520c SLEEP_BEGIN "tid"
    0x520d SLEEP_END "tid"
    0x520e DTESTING_BEGIN "tid"
    0x520f DTESTING_END "tid"
    0x5210 UTESTING_BEGIN "peer tag tid"
    0x5211 UTESTING_END "peer tag tid"
    0x5212 UWAIT_BEGIN "peer tag tid"
    0x5213 UWAIT_END "peer tag tid"
    0x5214 POLLING_BEGIN "tid"
    0x5215 POLLING_END "tid"
    0x5216 DRIVER_RUN_BEGIN "tid"
    0x5217 DRIVER_RUN_END "tid"
    0x5218 DATA_SET_TAG "handle tag tid"
    0x5219 IRECV_NUMA_NODE ""
    0x521a DATA_SET_RANK "handle owner tid"
    0x521b IRECV_TERMINATED "from_rank tag job tid handle"
    0x521c ISEND_TERMINATED "peer tag tid"
    0x521d TESTING_DETACHED_BEGIN "tid"
    0x521e TESTING_DETACHED_END "tid"
    0x521f TEST_BEGIN "peer tag tid"
    0x5220 TEST_END "peer tag tid"
    0x5221 ISEND_NUMA_NODE ""
    0x5222 CHECKPOINT_BEGIN "instance domain tid"
    0x5223 CHECKPOINT_END "instance domain tid"
}
