use serde::{Deserialize, Serialize};

/// What kind of work a region is. Colour follows category in every view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Compute,
    Mpi,
    Threading,
    Io,
    Posix,
    Gpu,
    Runtime,
    Idle,
    Tracer,
}

const POSIX_CALLS: &str = "aio_read aio_write close creat dup dup2 dup3 fclose fcntl fdatasync fdopen fflush fgetc \
    fgets flock fopen fprintf fputc fputs fread freopen fscanf fseek fseeko fsetpos fstat fsync ftell ftruncate \
    fwrite getc gets lockf lseek lstat mkdir open openat pread preadv putc puts pwrite pwritev read readv rename \
    rewind stat sync unlink write writev";

const NAME_PREFIXES: [(Category, &[&str]); 5] = [
    (Category::Mpi, &["MPI_", "PMPI_", "mpi_"]),
    (Category::Threading, &["pthread_", "omp_", "GOMP_", "__kmpc_", "sem_wait", "sem_post", "OpenMP "]),
    (Category::Io, &["H5", "nc_", "ncmpi_", "nf_", "nf90_", "adios_", "adios2_"]),
    (Category::Runtime, &["shmem_", "gaspi_"]),
    (Category::Tracer, &["EZTrace ", "MEASUREMENT OFF", "TRACE BUFFER FLUSH"]),
];

/// These go on in camel case (`cudaMalloc`), which tells them from words such as `cube`.
const ACCELERATOR_API_PREFIXES: [&str; 4] = ["cuda", "cu", "hip", "cl"];

/// Words in a function group's name. The first match decides.
const GROUP_WORDS: [(Category, &[&str]); 9] = [
    (Category::Mpi, &["MPI"]),
    (Category::Compute, &["APPLICATION", "PREG", "LOOP"]),
    (Category::Idle, &["IDLE"]),
    (Category::Posix, &["POSIX", "LIBC", "I/O", "STDIO"]),
    (Category::Io, &["IO", "HDF5", "NETCDF", "ADIOS"]),
    (Category::Threading, &["OMP", "OPENMP", "PTHREAD", "PTHREADS", "THREADING"]),
    (Category::Tracer, &["VT", "TRACER"]),
    (Category::Gpu, &["KERNEL"]),
    (Category::Runtime, &["CUDA", "CUDART", "CUDRV", "OPENCL", "SHMEM", "RUNTIME"]),
];

impl Category {
    pub const COUNT: usize = 9;
    pub const ALL: [Category; Category::COUNT] = {
        use Category::*;
        [Compute, Mpi, Threading, Io, Posix, Gpu, Runtime, Idle, Tracer]
    };

    /// The name in JSON and in options.
    pub fn key(self) -> &'static str {
        ["compute", "mpi", "threading", "io", "posix", "gpu", "runtime", "idle", "tracer"][self as usize]
    }

    /// The name for people.
    pub fn label(self) -> &'static str {
        ["Computation", "MPI", "Threading", "I/O library", "POSIX I/O", "GPU", "Runtime", "Idle", "Tracer"]
            [self as usize]
    }

    /// The function group in which a new trace puts a function of this category, and from which [`Category::of`]
    /// tells the category again.
    pub fn group(self, name: &str) -> &'static str {
        match self {
            Category::Compute if Category::of_name(name) != self => "Application",
            _ => ["other", "MPI", "Threading", "IO", "POSIX", "Kernel", "Runtime", "Idle", "Tracer"][self as usize],
        }
    }

    /// The trace's own word, the function group, comes first; the function's name second.
    pub fn of(group: &str, name: &str) -> Category {
        let group = group.to_ascii_uppercase();
        let words = || group.split(|c: char| !c.is_ascii_alphanumeric() && c != '/');
        let by_group = GROUP_WORDS.iter().find(|(_, known)| words().any(|word| known.contains(&word)));
        by_group.map_or_else(|| Category::of_name(name), |&(category, _)| category)
    }

    pub fn of_name(name: &str) -> Category {
        let by_prefix = NAME_PREFIXES.iter().find(|(_, prefixes)| prefixes.iter().any(|p| name.starts_with(p)));
        let is_api_call = |prefix: &&str| {
            name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()))
        };
        let call = name.trim_end_matches("()").trim_end_matches("64");
        match by_prefix {
            Some(&(category, _)) => category,
            None if ACCELERATOR_API_PREFIXES.iter().any(is_api_call) => Category::Runtime,
            None if POSIX_CALLS.split(' ').any(|known| known == call) => Category::Posix,
            None => Category::Compute,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Category::{self, *};

    #[test]
    fn the_group_decides_before_the_name() {
        for (group, name, category) in [
            ("Application", "read", Compute),
            ("LIBC-I/O", "anything", Posix),
            ("MPI I/O", "x", Mpi),
            ("COMPILER", "solve", Compute),
            ("OMP-PREG", "!$omp parallel", Compute),
            ("OMP-SYNC", "!$omp barrier", Threading),
            ("VT_API", "flush", Tracer),
            ("all", "MPI_Send", Mpi),
            ("", "pwrite64", Posix),
            ("", "cudaMalloc", Runtime),
            ("", "cube_root", Compute),
        ] {
            assert_eq!(Category::of(group, name), category, "{group} {name}");
        }
    }
}
