//! OTF2's enumerations, and what the model makes of them.

use tracedrop_model::{Category, CollectiveKind};

pub const MPI: u8 = 4;
pub const GROUP_OF_REGIONS: u8 = 2;

#[rustfmt::skip]
pub const PARADIGMS: &[&str] = &[
    "unknown", "user", "compiler", "OpenMP", "MPI", "CUDA", "measurement system", "Pthread", "HMPP", "OmpSs",
    "hardware", "GASPI", "UPC", "SHMEM", "Windows thread", "Qt thread", "ACE thread", "TBB thread", "OpenACC",
    "OpenCL", "MTAPI", "sampling", "none", "HIP", "Kokkos", "OpenMP target",
];

#[rustfmt::skip]
pub const ROLES: &[&str] = &[
    "unknown", "function", "wrapper", "loop", "code", "parallel", "sections", "section", "workshare", "single",
    "single body", "master", "critical", "critical body", "atomic", "barrier", "implicit barrier", "flush", "ordered",
    "ordered body", "task", "task create", "task wait", "one-to-all", "all-to-one", "all-to-all", "other collective",
    "file I/O", "point-to-point", "RMA", "data transfer", "artificial", "thread create", "thread wait", "untied task",
    "allocate", "deallocate", "reallocate", "file metadata", "cancel", "kernel",
];

#[rustfmt::skip]
pub const COLLECTIVES: &[&str] = &[
    "Barrier", "Bcast", "Gather", "Gatherv", "Scatter", "Scatterv", "Allgather", "Allgatherv", "Alltoall",
    "Alltoallv", "Alltoallw", "Allreduce", "Reduce", "Reduce_scatter", "Scan", "Exscan", "Reduce_scatter_block",
    "Create handle", "Destroy handle", "Allocate", "Deallocate", "Create handle and allocate",
    "Destroy handle and deallocate",
];

pub fn collective_kind(op: u64) -> CollectiveKind {
    match op {
        0 => CollectiveKind::Barrier,
        1 | 4 | 5 => CollectiveKind::OneToAll,
        2 | 3 | 12 => CollectiveKind::AllToOne,
        6..=11 | 13 | 16 => CollectiveKind::AllToAll,
        14 | 15 => CollectiveKind::Scan,
        _ => CollectiveKind::Other,
    }
}

/// The paradigm and role that a region of the oldest format has instead of its one type.
pub fn from_old_region_type(old_type: u64) -> (&'static str, &'static str) {
    match old_type {
        5..=21 | 33..=35 => ("OpenMP", "unknown"),
        22..=26 => ("MPI", "unknown"),
        _ => ("unknown", "unknown"),
    }
}

pub fn category(paradigm: &str, role: &str, name: &str) -> Category {
    let by_name = Category::of_name(name);
    match (paradigm, role) {
        // Score-P's region from MPI_Init to MPI_Finalize: its own time is the program's.
        ("MPI", "artificial") => Category::Compute,
        ("MPI", _) => Category::Mpi,
        ("measurement system", _) => Category::Tracer,
        (_, "file I/O" | "file metadata") if by_name == Category::Posix => Category::Posix,
        (_, "file I/O" | "file metadata") => Category::Io,
        (_, "kernel") => Category::Gpu,
        ("CUDA" | "HIP" | "OpenCL", "function") if by_name != Category::Runtime => Category::Gpu,
        ("CUDA" | "HIP" | "OpenCL", "artificial") if name.contains("IDLE") => Category::Idle,
        ("CUDA" | "HIP" | "OpenCL" | "OpenACC" | "OpenMP target" | "GASPI" | "UPC" | "SHMEM", _) => Category::Runtime,
        // These constructs enclose the user's own code; the others of a threading model wait or manage.
        (_, "parallel" | "loop" | "sections" | "section" | "workshare" | "master" | "task" | "untied task") => by_name,
        (_, "single body" | "critical body" | "ordered body") => by_name,
        ("OpenMP", "unknown") if !name.contains("barrier") => by_name,
        ("OpenMP" | "OmpSs" | "MTAPI", _) => Category::Threading,
        _ if paradigm.ends_with("thread") => Category::Threading,
        ("compiler", _) if by_name != Category::Mpi => Category::Compute,
        _ => by_name,
    }
}
