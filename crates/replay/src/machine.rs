use serde::{Deserialize, Serialize};

const MIB: f64 = (1 << 20) as f64;

/// A node for each process. The default has an ideal network and a core for every thread.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub latency_s: f64,
    /// Without one, it is unlimited.
    pub bandwidth_mib_s: Option<f64>,
    /// A message of this many bytes or more waits for its receive. Without a limit, each send says whether it does.
    pub eager_limit: Option<u64>,
    /// How many times as fast as the traced processor.
    pub cpu_speed: f64,
    /// For each process.
    pub cores: Option<u32>,
}

impl Default for Machine {
    fn default() -> Machine {
        Machine { latency_s: 0.0, bandwidth_mib_s: None, eager_limit: None, cpu_speed: 1.0, cores: None }
    }
}

/// One figure of a machine. Its value is absent where the machine has no such limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Setting {
    Latency,
    Bandwidth,
    EagerLimit,
    CpuSpeed,
    Cores,
}

impl Setting {
    pub const ALL: [Setting; 5] =
        [Setting::Latency, Setting::Bandwidth, Setting::EagerLimit, Setting::CpuSpeed, Setting::Cores];

    /// Values worth trying, rising.
    pub fn steps(self) -> Vec<Option<f64>> {
        let (steps, can_be_absent): (&[f64], bool) = match self {
            Setting::Latency => (&[0.0, 1e-7, 1e-6, 3e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 1e-2], false),
            Setting::Bandwidth => (&[1.0, 4.0, 16.0, 64.0, 256.0, 1024.0, 4096.0, 16384.0, 65536.0], true),
            Setting::EagerLimit => (&[0.0, 256.0, 1024.0, 4096.0, 16384.0, 32768.0, 65536.0, MIB, 16.0 * MIB], true),
            Setting::CpuSpeed => (&[0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0], false),
            Setting::Cores => (&[1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0], true),
        };
        steps.iter().copied().map(Some).chain(can_be_absent.then_some(None)).collect()
    }
}

impl Machine {
    pub fn get(&self, setting: Setting) -> Option<f64> {
        match setting {
            Setting::Latency => Some(self.latency_s),
            Setting::Bandwidth => self.bandwidth_mib_s,
            Setting::EagerLimit => self.eager_limit.map(|bytes| bytes as f64),
            Setting::CpuSpeed => Some(self.cpu_speed),
            Setting::Cores => self.cores.map(f64::from),
        }
    }

    /// A bandwidth of 0, or 0 cores, is no limit.
    pub fn with(mut self, setting: Setting, value: Option<f64>) -> Machine {
        let positive = value.filter(|&value| value > 0.0);
        match setting {
            Setting::Latency => self.latency_s = positive.unwrap_or(0.0),
            Setting::Bandwidth => self.bandwidth_mib_s = positive,
            Setting::EagerLimit => self.eager_limit = value.map(|bytes| bytes as u64),
            Setting::CpuSpeed => self.cpu_speed = positive.unwrap_or(1.0),
            Setting::Cores => self.cores = positive.map(|cores| cores.ceil() as u32),
        }
        self
    }

    pub(crate) fn transfer_s(&self, bytes: u64) -> f64 {
        self.bandwidth_mib_s.map_or(0.0, |bandwidth| bytes as f64 / (bandwidth * MIB))
    }
}

/// Replays that differ in one setting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    pub setting: Setting,
    /// Each value with its run time, unless it leads to a deadlock.
    pub runs: Vec<(Option<f64>, Option<f64>)>,
}

impl Sweep {
    /// Over the slowest run.
    pub fn speed_up(&self, duration_s: Option<f64>) -> Option<f64> {
        let slowest_s = self.runs.iter().filter_map(|&(_, own)| own).fold(0.0, f64::max);
        duration_s.map(|duration_s| if duration_s > 0.0 { slowest_s / duration_s } else { 1.0 })
    }
}
