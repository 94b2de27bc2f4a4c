//! What this library is held to.

use crate::comparison::Comparison;
use crate::suite::Series;
use clap::ValueEnum;
use harness::name;
use harness::report::number;
use programs::{Program, Shape};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Concern {
    /// A ratio that grows with the scale, or memory far over Rc's
    Cliffs,
    /// Time, pauses, and the memory of the HTML client
    Speed,
}

/// The most that `Gc`'s time over `Rc`'s may be, as a geometric mean.
pub fn mean_target(shape: Shape) -> f64 {
    match shape {
        Shape::Acyclic => 0.8,
        Shape::Cyclic => 1.5,
    }
}

/// A ratio up to this is as good as `Rc`, however it grew.
const PAR: f64 = 1.15;

fn time_target(program: Program) -> f64 {
    match (program, program.shape()) {
        (Program::ClosureMake | Program::HtmlWeak, _) => 1.0,
        (Program::HtmlStrong, _) => 1.2,
        (_, Shape::Acyclic) => PAR,
        (_, Shape::Cyclic) => 3.0,
    }
}

pub struct Miss {
    pub subject: String,
    /// A run that failed has none: it bears on all.
    concern: Option<Concern>,
    pub what: String,
}

impl Miss {
    pub fn bears_on(&self, concern: Concern) -> bool {
        self.concern.is_none_or(|own| own == concern)
    }
}

/// A figure's kind, its name, its value and the most that it may be.
type Check = (Concern, &'static str, f64, f64);

fn checks(found: &Comparison) -> Vec<Check> {
    use Concern::{Cliffs, Speed};
    let Comparison { gc, rc, .. } = found;
    let mut checks = vec![
        (
            Cliffs,
            "growth",
            found.growth(),
            f64::max(1.5, PAR / found.small_ratio),
        ),
        (
            Cliffs,
            "peak MiB",
            gc.peak_mebibytes,
            2.0 * rc.peak_mebibytes + 24.0,
        ),
        (
            Speed,
            "time / Rc's",
            found.ratio,
            time_target(found.program),
        ),
        (
            Speed,
            "pause, ms",
            gc.pause_milliseconds,
            f64::max(5.0, 0.02 * rc.milliseconds),
        ),
    ];
    if matches!(found.program, Program::HtmlWeak | Program::HtmlStrong) {
        checks.push((
            Speed,
            "memory / Rc's",
            gc.peak_mebibytes / rc.peak_mebibytes,
            1.5,
        ));
    }
    checks
}

fn judge(subject: String, (concern, figure, value, most): Check) -> Option<Miss> {
    (value > most).then(|| Miss {
        subject,
        concern: Some(concern),
        what: format!("{figure}: {}, over {}", number(value), number(most)),
    })
}

pub fn misses(series: &Series) -> Vec<Miss> {
    let mut misses = Vec::new();
    for entry in &series.entries {
        let subject = name(entry.program);
        match entry.compare() {
            Ok(found) => misses.extend(
                checks(&found)
                    .into_iter()
                    .filter_map(|check| judge(subject.clone(), check)),
            ),
            Err(failure) => misses.push(Miss {
                subject,
                concern: None,
                what: failure.to_owned(),
            }),
        }
    }
    misses.extend(Shape::value_variants().iter().filter_map(|&shape| {
        let check = (
            Concern::Speed,
            "geometric mean",
            series.geometric_mean(shape)?,
            mean_target(shape),
        );
        judge(format!("all {}", name(shape)), check)
    }));
    misses
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::{Entry, Pair};
    use against_rc::Run;
    use harness::process::{Allocator, Runs};

    /// Milliseconds, peak MiB and the longest pause.
    type Figures = [f64; 3];

    fn against_rc([milliseconds, peak_mebibytes, longest_pause_milliseconds]: Figures) -> Pair {
        let gc = Run {
            checksum: 0,
            milliseconds,
            peak_mebibytes,
            longest_pause_milliseconds,
        };
        let rc = Run {
            milliseconds: 100.0,
            peak_mebibytes: 10.0,
            ..gc
        };
        Pair {
            gc: Runs::Finished(vec![gc]),
            rc: Runs::Finished(vec![rc]),
        }
    }

    fn missed(program: Program, small_milliseconds: f64, large: Pair) -> Vec<String> {
        let small = against_rc([small_milliseconds, 1.0, 0.0]);
        let entries = vec![Entry {
            program,
            small,
            large,
        }];
        let series = Series {
            allocator: Allocator::System,
            entries,
        };
        misses(&series).into_iter().map(|miss| miss.what).collect()
    }

    #[test]
    fn growth_that_stays_under_par_is_no_miss() {
        assert!(missed(Program::Fifo, 10.0, against_rc([79.0, 44.0, 5.0])).is_empty());
    }

    #[test]
    fn each_target_can_be_missed() {
        let expected = [
            "growth: 1.60, over 1.50",
            "peak MiB: 45.0, over 44.0",
            "time / Rc's: 1.60, over 1.20",
            "pause, ms: 6.00, over 5.00",
            "memory / Rc's: 4.50, over 1.50",
            "geometric mean: 1.60, over 1.50",
        ];
        assert_eq!(
            missed(Program::HtmlStrong, 100.0, against_rc([160.0, 45.0, 6.0])),
            expected
        );
    }

    #[test]
    fn a_run_that_fails_is_a_miss() {
        let large = Pair {
            gc: Runs::TimedOut,
            ..against_rc([1.0; 3])
        };
        assert_eq!(missed(Program::Fifo, 10.0, large), ["timed out"]);
    }
}
