//! The states of StarPU's threads, under the names that its converter gives them.

use tracedrop_model::Category;

macro_rules! states {
    ($($category:ident: $($state:ident $name:literal),*;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum State {
            $($($state,)*)*
        }

        /// In the order of [`State`].
        pub const STATES: &[(&str, Category)] = &[$($(($name, Category::$category),)*)*];
    };
}

states! {
    Compute: Executing "Executing";
    Idle: Sleeping "Sleeping", Waiting "Waiting task", WaitingAll "Waiting all tasks";
    Runtime: Initializing "Initializing", Deinitializing "Deinitializing", Overhead "Overhead",
        Scheduling "Scheduling", FetchingInput "FetchingInput", PushingOutput "PushingOutput",
        Progressing "Progressing", Unpartitioning "Unpartitioning", Callback "Callback", Hypervisor "Hypervisor",
        ParallelSync "Parallel sync", Building "Building task", Submitting "Submitting task",
        Throttling "Throttling task submission", Decoding "Decoding task for MPI",
        Preparing "Preparing task for MPI", PostProcessing "Post-processing task for MPI";
    Mpi: Processing "Processing", Polling "Polling", SendSubmitted "SendSubmitted",
        ReceiveSubmitted "ReceiveSubmitted", SendCompleted "SendCompleted", ReceiveCompleted "ReceiveCompleted";
    Tracer: Flushing "FxT buffer flush";
}

/// None for any other name, such as a task's.
pub fn category_of(name: &str) -> Option<Category> {
    STATES.iter().find(|&&(own, _)| own == name).map(|&(_, category)| category)
}
