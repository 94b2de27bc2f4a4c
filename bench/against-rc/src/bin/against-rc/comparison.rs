//! Medians, ratios and means.

use crate::suite::{Entry, Pair, Series};
use against_rc::Run;
use harness::process::{Runs, median};
use programs::{Program, Shape};

pub struct Medians {
    pub milliseconds: f64,
    pub peak_mebibytes: f64,
    pub pause_milliseconds: f64,
}

/// How a run failed.
pub type Failure = &'static str;

impl Medians {
    fn of(runs: &Runs<Run>) -> Result<Self, Failure> {
        let median = |figure: fn(&Run) -> f64| runs.median(figure).ok_or(runs.failure());
        Ok(Self {
            milliseconds: median(|run| run.milliseconds)?,
            peak_mebibytes: median(|run| run.peak_mebibytes)?,
            pause_milliseconds: median(|run| run.longest_pause_milliseconds)?,
        })
    }
}

/// One program on both pointers. A ratio is `Gc`'s time over `Rc`'s.
pub struct Comparison {
    pub program: Program,
    pub small_ratio: f64,
    pub ratio: f64,
    pub gc: Medians,
    pub rc: Medians,
}

impl Comparison {
    pub fn growth(&self) -> f64 {
        self.ratio / self.small_ratio
    }
}

impl Pair {
    /// Each run is compared with its neighbour, which found the machine in much the same state.
    fn ratio(&self) -> Result<f64, Failure> {
        let pairs = match (&self.gc, &self.rc) {
            (Runs::Finished(gc), Runs::Finished(rc)) => gc.iter().zip(rc),
            (Runs::Finished(_), failed) | (failed, _) => return Err(failed.failure()),
        };
        let ratios = pairs.map(|(gc, rc)| gc.milliseconds / rc.milliseconds);
        median(ratios).ok_or("no runs")
    }
}

impl Entry {
    pub fn compare(&self) -> Result<Comparison, Failure> {
        Ok(Comparison {
            program: self.program,
            small_ratio: self.small.ratio()?,
            ratio: self.large.ratio()?,
            gc: Medians::of(&self.large.gc)?,
            rc: Medians::of(&self.large.rc)?,
        })
    }
}

impl Series {
    pub fn of_shape(&self, shape: Shape) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .filter(move |entry| entry.program.shape() == shape)
    }

    /// The programs of one shape, best first. There are none if one failed, which would flatter
    /// the rest.
    pub fn ranking(&self, shape: Shape) -> Vec<Comparison> {
        let all: Result<Vec<_>, _> = self.of_shape(shape).map(Entry::compare).collect();
        let mut all = all.unwrap_or_default();
        all.sort_by(|a, b| a.ratio.total_cmp(&b.ratio));
        all
    }

    pub fn geometric_mean(&self, shape: Shape) -> Option<f64> {
        let all = self.ranking(shape);
        let logarithms: f64 = all.iter().map(|found| found.ratio.ln()).sum();
        (!all.is_empty()).then(|| (logarithms / all.len() as f64).exp())
    }
}
