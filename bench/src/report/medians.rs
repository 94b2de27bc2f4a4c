//! Looks figures up in the results.

use crate::contenders::{Contender, Run};
use crate::suite::{Entry, Results};
use harness::memory::MIB;
use harness::process::Allocator;
use workloads::WorkloadName;

#[derive(Clone, Copy)]
pub enum Metric {
    Milliseconds,
    NanosecondsPerOperation,
    PauseMilliseconds,
    PeakMebibytes,
    LiveMebibytes,
}

impl Metric {
    fn of(self, run: &Run) -> f64 {
        match self {
            Self::Milliseconds => run.measurement.seconds * 1e3,
            Self::NanosecondsPerOperation => run.measurement.seconds_per_operation * 1e9,
            Self::PauseMilliseconds => run.measurement.worst_pause_seconds * 1e3,
            Self::PeakMebibytes => run.peak_resident_bytes as f64 / MIB,
            Self::LiveMebibytes => run.measurement.live_bytes as f64 / MIB,
        }
    }
}

impl Entry {
    pub fn median(&self, metric: Metric) -> Option<f64> {
        self.runs.median(|run| metric.of(run))
    }

    pub fn leaks(&self) -> bool {
        self.contender.is_rc() && self.workload.is_cyclic()
    }
}

impl Results {
    /// The entries of each workload in turn, with the contenders in one order.
    pub fn rows(&self) -> impl Iterator<Item = &[Entry]> {
        self.entries.chunk_by(|a, b| a.workload == b.workload)
    }

    pub fn median(
        &self,
        workload: WorkloadName,
        contender: Contender,
        metric: Metric,
    ) -> Option<f64> {
        (self.entries.iter())
            .find(|entry| entry.workload == workload && entry.contender == contender)?
            .median(metric)
    }

    /// The one to beat: `Rc` where it does not leak, and otherwise the fastest other collector.
    pub fn rival(&self, workload: WorkloadName, allocator: Allocator) -> Option<Contender> {
        (self.entries.iter())
            .filter(|entry| entry.workload == workload && entry.contender.allocator() == allocator)
            .filter(|entry| !entry.contender.is_ours())
            .filter(|entry| entry.contender.is_rc() != workload.is_cyclic())
            .filter_map(|entry| Some((entry.contender, entry.median(Metric::Milliseconds)?)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(contender, _)| contender)
    }
}
