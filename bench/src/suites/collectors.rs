//! Times the workloads on this library, `Rc` and the other collectors.

use crate::case::{Case, Contender};
use crate::report::{self, Table, cell};
use crate::turns::{self, Allocator, Figure, Meter, Runs, take_turns, typical};
use crate::{Options, name};
use anyhow::{Result, ensure};
use clap::ValueEnum;
use workloads::WorkloadName::{self, *};

const COMMON: &[WorkloadName] = &[Trees, Walk, Dom, Cycles, CyclesDrop, OldHeap, Rewire];
const LARGE: &[WorkloadName] = &[Scale100k, Scale1m, Scale10m];
const BUFFERS: &[WorkloadName] = &[Buffers, BuffersFilledLater, BuffersGrownOld];

const TIME: Figure = |run| run.milliseconds;
const PEAK: Figure = |run| run.peak_mebibytes;
const PAUSE: Figure = |run| run.pause_milliseconds;

/// Each of some workloads, on each of some contenders.
struct Grid<'a> {
    contenders: &'a [Contender],
    rows: Vec<(WorkloadName, Vec<Runs>)>,
}

impl Grid<'_> {
    fn table(&self, title: &str, figures: &[Figure]) -> Table {
        let header = Vec::from_iter(
            [title.into()]
                .into_iter()
                .chain(self.contenders.iter().map(name)),
        );
        let cell = |runs| cell(figures.iter().map(|&figure| typical(runs, figure)));
        let rows = (self.rows.iter()).map(|(workload, all)| {
            [name(workload)]
                .into_iter()
                .chain(all.iter().map(cell))
                .collect()
        });
        Table::new(&header, rows)
    }

    /// It leaves out `Rc` where that leaks.
    #[cfg(feature = "timed")]
    fn draw(&self, options: &Options) -> Result<()> {
        let panel = |(workload, all): &(WorkloadName, Vec<Runs>)| {
            let bars =
                self.contenders
                    .iter()
                    .zip(all)
                    .skip(1)
                    .map(|(other, runs)| {
                        let ratio = match *other == Contender::Rc && workload.is_cyclic() {
                            true => Err("leaks"),
                            false => typical(&all[0], TIME)
                                .and_then(|ours| Ok(ours / typical(runs, TIME)?)),
                        };
                        (name(other), ratio)
                    });
            (name(workload), bars.collect())
        };
        crate::chart::draw(
            &report::chart_path("collectors.svg", options)?,
            "This library's time over each other's (under 1 is faster)",
            &Vec::from_iter(
                self.rows
                    .iter()
                    .filter(|row| row.0 != CyclesDrop)
                    .map(panel),
            ),
        )
    }
}

pub fn run(options: &Options) -> Result<()> {
    use Contender::{GcArena, Rc, Unknot};

    report::check_update(options)?;
    ensure!(options.size <= 1.0, "the workloads have no size over 1");
    let chosen = options.choose(WorkloadName::value_variants(), |workload| name(*workload))?;
    turns::build_twin()?;
    turns::enlarge_stack()?;
    let measure = |workloads: &[WorkloadName], contenders, allocator| {
        let mut rows = Vec::new();
        for &workload in workloads
            .iter()
            .filter(|workload| chosen.contains(workload))
        {
            eprintln!("{}", name(&workload));
            let (case, meter) = (Case::Workload(workload), Meter::Clock(options));
            rows.push((
                workload,
                take_turns(case, options.size, contenders, allocator, meter)?,
            ));
        }
        anyhow::Ok(Grid { contenders, rows })
    };
    let common = measure(COMMON, Contender::value_variants(), Allocator::System)?;
    let on_mimalloc = measure(COMMON, &[Unknot, Rc, GcArena], Allocator::Mimalloc)?;
    let large = measure(LARGE, &[Unknot, GcArena], Allocator::System)?;
    let buffers = measure(BUFFERS, &[Unknot, GcArena], Allocator::System)?;
    let tables = [
        common.table("Milliseconds", &[TIME]),
        on_mimalloc.table("On mimalloc", &[TIME]),
        common.table("MiB/ms", &[PEAK, PAUSE]),
        large.table(
            "ns/MiB/ms",
            &[|run| run.nanoseconds_per_operation, PEAK, PAUSE],
        ),
        buffers.table("Peak MiB", &[PEAK]),
        Table::of_setup("collectors", options)?,
    ];
    report::publish(&tables, "collectors.md", options)?;
    #[cfg(feature = "timed")]
    common.draw(options)?;
    Ok(())
}
