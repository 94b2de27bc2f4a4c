//! Counting instructions under callgrind, so that a count repeats from run to run.

use anyhow::{Context, Result};
use std::ffi::c_uint;
use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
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

/// Takes the place of glibc's, from which std seeds its hash tables, so that every run does the same work.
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

/// Where the profile of this name is left.
pub fn profile(name: &str) -> Result<PathBuf> {
    let directory = std::env::current_exe()?.with_file_name("callgrind");
    fs::create_dir_all(&directory)?;
    Ok(directory.join(name))
}

/// Runs the command that is appended to it.
pub fn command(profile: &Path) -> Command {
    let mut command = Command::new("valgrind");
    command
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
        .arg(format!("--callgrind-out-file={}", profile.display()));
    command
}

/// The instructions of the counted part, once the command has run.
pub fn instructions(profile: &Path) -> Result<f64> {
    // The first dump is the counted part. It replaces the last, which covers the process's exit.
    fs::rename(format!("{}.1", profile.display()), profile)
        .with_context(|| format!("callgrind saw no call of {COUNTED}"))?;
    let text = fs::read_to_string(profile)?;
    let total = text.lines().find_map(|line| line.strip_prefix("totals: "));
    Ok(total
        .with_context(|| format!("{} has no total", profile.display()))?
        .parse()?)
}
