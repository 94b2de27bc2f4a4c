//! Times the ordinary programs on `Gc` and on `Rc`, and holds them to their targets.

use super::GC_AND_RC;
use crate::case::Case;
use crate::report::{self, Table, cell, number};
use crate::turns::{self, Allocator, Figure, Meter, ratio, take_turns, typical};
use crate::{Options, name};
use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use programs::{Program, Shape};

/// A ratio up to this is as good as `Rc`, however it grew.
const PAR: f64 = 1.15;

/// Each shape's title, and the most that the geometric mean of its ratios may be.
const SHAPES: [(Shape, &str, f64); 2] = [
    (Shape::Acyclic, "No cycles", 0.8),
    (Shape::Cyclic, "Cycles", 1.5),
];

/// One program on both pointers. A ratio is `Gc`'s time over `Rc`'s, and a pair has `Gc` first.
struct Comparison {
    program: Program,
    ratio: f64,
    /// At a tenth of the size.
    small_ratio: f64,
    mimalloc_ratio: f64,
    peak_mebibytes: [f64; 2],
    pause_milliseconds: f64,
    rc_milliseconds: f64,
}

impl Comparison {
    /// A run that fails is an error, since leaving it out would flatter the rest.
    fn measure(program: Program, options: &Options) -> Result<Comparison> {
        const TIME: Figure = |run| run.milliseconds;
        eprintln!("{}", name(&program));
        let (case, meter) = (Case::Program(program), Meter::Clock(options));
        let pair = |size, allocator| take_turns(case, size, GC_AND_RC, allocator, meter);
        let small = pair(options.size / 10.0, Allocator::System)?;
        let large = pair(options.size, Allocator::System)?;
        let on_mimalloc = pair(options.size, Allocator::Mimalloc)?;
        let peak = |runs| typical(runs, |run| run.peak_mebibytes);
        let compare = || -> Result<_, &str> {
            Ok(Comparison {
                program,
                ratio: ratio(&large, TIME)?,
                small_ratio: ratio(&small, TIME)?,
                mimalloc_ratio: ratio(&on_mimalloc, TIME)?,
                peak_mebibytes: [peak(&large[0])?, peak(&large[1])?],
                pause_milliseconds: typical(&large[0], |run| run.pause_milliseconds)?,
                rc_milliseconds: typical(&large[1], TIME)?,
            })
        };
        compare().map_err(|failure| anyhow!("{} {failure}", name(&program)))
    }

    fn row(&self) -> Vec<String> {
        vec![
            name(&self.program),
            number(self.ratio),
            number(self.mimalloc_ratio),
            cell(self.peak_mebibytes.map(Ok)),
            number(self.pause_milliseconds),
        ]
    }

    fn misses(&self) -> Vec<Vec<String>> {
        use Program::{ClosureMake, HtmlStrong, HtmlWeak};
        let most_ratio = match (self.program, self.program.shape()) {
            (ClosureMake | HtmlWeak, _) => 1.0,
            (HtmlStrong, _) => 1.2,
            (_, Shape::Acyclic) => PAR,
            (_, Shape::Cyclic) => 3.0,
        };
        let most_memory = match self.program {
            HtmlWeak | HtmlStrong => 1.5 * self.peak_mebibytes[1],
            _ => 2.0 * self.peak_mebibytes[1] + 24.0,
        };
        let targets = [
            ("ratio", self.ratio, most_ratio),
            (
                "ratio, given that at a tenth of the size",
                self.ratio,
                PAR.max(1.5 * self.small_ratio),
            ),
            ("peak MiB", self.peak_mebibytes[0], most_memory),
            (
                "pause, ms",
                self.pause_milliseconds,
                f64::max(5.0, 0.02 * self.rc_milliseconds),
            ),
        ];
        let miss = |(figure, value, most)| miss(&name(&self.program), figure, value, most);
        targets.into_iter().filter_map(miss).collect()
    }
}

fn miss(subject: &str, figure: &str, value: f64, most: f64) -> Option<Vec<String>> {
    (value > most).then(|| vec![subject.into(), figure.into(), number(value), number(most)])
}

fn geometric_mean(all: &[Comparison], figure: fn(&Comparison) -> f64) -> f64 {
    (all.iter().map(|found| figure(found).ln()).sum::<f64>() / all.len() as f64).exp()
}

pub fn run(options: &Options) -> Result<()> {
    report::check_update(options)?;
    let chosen = options.choose(Program::value_variants().iter().copied(), name)?;
    turns::build_twin()?;
    let (mut tables, mut means, mut misses, mut panels) = (vec![], vec![], vec![], vec![]);
    for (shape, title, most_mean) in SHAPES {
        let programs = chosen.iter().filter(|program| program.shape() == shape);
        let measured = programs.map(|&program| Comparison::measure(program, options));
        let mut all = measured.collect::<Result<Vec<_>>>()?;
        if all.is_empty() {
            continue;
        }
        all.sort_by(|a, b| a.ratio.total_cmp(&b.ratio));
        let header = [title, "Ratio", "mimalloc", "MiB", "Pause"];
        tables.push(Table::new(&header, all.iter().map(Comparison::row)));

        let mean = geometric_mean(&all, |found| found.ratio);
        let on_mimalloc = geometric_mean(&all, |found| found.mimalloc_ratio);
        means.push(vec![title.into(), number(mean), number(on_mimalloc)]);
        misses.extend(all.iter().flat_map(Comparison::misses));
        misses.extend(miss(title, "geometric mean", mean, most_mean));

        let bars = all
            .iter()
            .map(|found| (name(&found.program), Ok::<_, &str>(found.ratio)));
        panels.push((
            format!("{title}: mean {}", number(mean)),
            Vec::from_iter(bars),
        ));
    }
    tables.push(Table::new(&["Geometric mean", "Ratio", "mimalloc"], means));
    tables.push(Table::of_setup("programs", options)?);
    report::publish(&tables, "performance.md", options)?;
    #[cfg(feature = "timed")]
    crate::chart::draw(
        &report::chart_path("against-rc.svg", options)?,
        "Gc's time over Rc's, reclaiming included (under 1 is faster)",
        &panels,
    )?;

    let missed = misses.len();
    report::print(&[Table::new(
        &["Missed target", "Figure", "Value", "At most"],
        misses,
    )]);
    ensure!(
        !options.check || missed == 0,
        "missed {missed} of the targets"
    );
    Ok(())
}

#[test]
fn each_target_can_be_met_and_missed() {
    let misses = |ratio, peak, pause_milliseconds| {
        let found = Comparison {
            program: Program::Fifo,
            ratio,
            small_ratio: 0.1,
            mimalloc_ratio: 1.0,
            peak_mebibytes: [peak, 10.0],
            pause_milliseconds,
            rc_milliseconds: 100.0,
        };
        found.misses().len()
    };
    assert_eq!((misses(1.15, 44.0, 5.0), misses(1.16, 45.0, 5.1)), (0, 4));
}
