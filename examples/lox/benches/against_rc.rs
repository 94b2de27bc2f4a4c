//! `cargo bench -p lox`: the same VM on `Gc` and on `Rc`, a process per run, interleaved.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

const RUNS: usize = 11;
const MIB: f64 = 1024.0 * 1024.0;

/// The tests' cyclic scripts start by setting this, and run here for longer.
const ROUNDS: (&str, &str) = ("var rounds = 20;", "var rounds = 1000000;");

#[derive(Clone, Copy)]
enum Kind {
    Allocation,
    Calls,
    Cycles,
}

const SCRIPTS: [(&str, Kind); 9] = [
    ("trees", Kind::Allocation),
    ("lists", Kind::Allocation),
    ("closures", Kind::Allocation),
    ("strings", Kind::Allocation),
    ("fibonacci", Kind::Calls),
    ("methods", Kind::Calls),
    ("recursive_closure", Kind::Cycles),
    ("bound_method", Kind::Cycles),
    ("doubly_linked_list", Kind::Cycles),
];

struct Run {
    milliseconds: f64,
    peak_mebibytes: f64,
    output: String,
}

fn main() -> io::Result<()> {
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let on_gc = Path::new(env!("CARGO_BIN_EXE_lox"));
    let on_rc = build_on_rc()?;
    println!("| Script | Gc/Rc | Peak MiB, Gc/Rc |");
    println!("|---|---:|---:|");
    for (name, kind) in SCRIPTS {
        let script = tempfile::NamedTempFile::new()?;
        std::fs::write(&script, source(name, kind)?)?;
        let mut runs = [Vec::new(), Vec::new()];
        for _ in 0..RUNS {
            let (gc, rc) = (run(on_gc, script.path())?, run(&on_rc, script.path())?);
            assert_eq!(gc.output, rc.output, "{name} prints different things");
            runs[0].push(gc);
            runs[1].push(rc);
        }
        let medians = |figure| runs.each_ref().map(|runs| median(runs, figure));
        let [gc_time, rc_time] = medians(|run| run.milliseconds);
        let [gc_peak, rc_peak] = medians(|run| run.peak_mebibytes);
        let ratio = gc_time / rc_time;
        println!("| {name} | {ratio:.2} | {gc_peak:.1}/{rc_peak:.1} |");
    }
    Ok(())
}

fn build_on_rc() -> io::Result<PathBuf> {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lox-on-rc");
    let status = Command::new(env!("CARGO"))
        .args(["rustc", "--release", "--package", "lox", "--bin", "lox"])
        .arg("--target-dir")
        .arg(&target)
        .args(["--features", "no-trace", "--", "--cfg", "lox_rc"])
        .status()?;
    assert!(status.success(), "the VM does not build on Rc");
    Ok(target.join("release/lox"))
}

fn source(name: &str, kind: Kind) -> io::Result<String> {
    let directory = match kind {
        Kind::Allocation | Kind::Calls => "benches/scripts",
        Kind::Cycles => "tests/scripts/cycles",
    };
    let path = format!("{}/{directory}/{name}.lox", env!("CARGO_MANIFEST_DIR"));
    Ok(std::fs::read_to_string(path)?.replace(ROUNDS.0, ROUNDS.1))
}

fn run(binary: &Path, script: &Path) -> io::Result<Run> {
    let start = Instant::now();
    let mut child = Command::new(binary)
        .arg(script)
        .stdout(Stdio::piped())
        .spawn()?;
    let mut output = String::new();
    child
        .stdout
        .take()
        .expect("it was piped")
        .read_to_string(&mut output)?;
    let usage = child.wait4()?;
    assert!(usage.status.success(), "{} failed", binary.display());
    Ok(Run {
        milliseconds: start.elapsed().as_secs_f64() * 1e3,
        peak_mebibytes: usage.rusage.maxrss as f64 / MIB,
        output,
    })
}

fn median(runs: &[Run], figure: fn(&Run) -> f64) -> f64 {
    let mut figures: Vec<f64> = runs.iter().map(figure).collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
