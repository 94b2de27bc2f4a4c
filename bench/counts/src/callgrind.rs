//! Runs a case under callgrind, so that its count repeats from run to run.

use crate::cases::{Case, word};
use anyhow::{Context, Result, ensure};
use programs::Pointer;
use std::ffi::c_uint;
use std::fs;
use std::hint::black_box;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;

/// Valgrind counts `rep movsb` and `rep stosb` once a byte, so that one large copy would drown out
/// the rest of a case. These keep glibc from using them.
const TUNABLES: &str =
    "glibc.cpu.x86_rep_movsb_threshold=0x7fffffff:glibc.cpu.x86_rep_stosb_threshold=0x7fffffff";

/// Runs the part of a case that is counted. Callgrind finds it by its name.
#[inline(never)]
pub fn counted<T>(work: impl FnOnce() -> T) -> T {
    black_box(work())
}

const COUNTED: &str = concat!(module_path!(), "::counted");

/// Takes the place of glibc's, from which std seeds its hash tables: the library's own included.
///
/// # Safety
///
/// `buffer` must be valid for writes of `length` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, _flags: c_uint) -> isize {
    // SAFETY: the caller vouches for the buffer.
    unsafe { buffer.write_bytes(0x5a, length) };
    length as isize
}

/// Where the profiles are left.
pub fn directory() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("callgrind"))
}

/// The instructions that a case takes on `Gc`, and on `Rc`.
pub fn count(case: Case, times: NonZeroUsize) -> Result<(u64, u64)> {
    let (gc, rc) = (
        run(case, Pointer::Gc, times)?,
        run(case, Pointer::Rc, times)?,
    );
    ensure!(
        gc.checksum == rc.checksum,
        "the checksums of {} differ",
        case.name()
    );
    Ok((gc.instructions, rc.instructions))
}

struct Run {
    instructions: u64,
    checksum: u64,
}

fn run(case: Case, pointer: Pointer, times: NonZeroUsize) -> Result<Run> {
    let (name, pointer, directory) = (case.name(), word(pointer), directory()?);
    let profile = format!("{name}.{pointer}");
    fs::create_dir_all(&directory)?;
    let output = Command::new("valgrind")
        .current_dir(&directory)
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("GLIBC_TUNABLES", TUNABLES)
        .args([
            "--tool=callgrind",
            "--quiet",
            "--vgdb=no",
            "--read-inline-info=no",
        ])
        .arg(format!("--zero-before={COUNTED}"))
        .arg(format!("--dump-after={COUNTED}"))
        .arg(format!("--callgrind-out-file={profile}"))
        .arg(std::env::current_exe()?)
        .args(["single", &name, &pointer, &format!("--times={times}")])
        .output()
        .context("cannot start valgrind: is it installed?")?;
    ensure!(
        output.status.success(),
        "{name} failed on {pointer} ({}):\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );

    // The first dump is the counted part. It replaces the last, which covers the process's exit.
    let path = directory.join(&profile);
    fs::rename(directory.join(profile + ".1"), &path)
        .with_context(|| format!("callgrind did not see {name} call {COUNTED}"))?;
    let text = fs::read_to_string(&path)?;
    let total = text.lines().find_map(|line| line.strip_prefix("totals: "));
    let total = total.with_context(|| format!("{} has no total", path.display()))?;
    Ok(Run {
        instructions: total.parse()?,
        checksum: String::from_utf8(output.stdout)?.trim().parse()?,
    })
}
