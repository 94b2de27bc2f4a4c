//! This process's memory, as Linux reports it.

use anyhow::{Context, Result};
use procfs::process::Process;

pub const MIB: f64 = 1024.0 * 1024.0;

pub fn resident_bytes() -> Result<u64> {
    let status = Process::myself()?.status()?;
    Ok(status.vmrss.context("the kernel reports no VmRSS")? * 1024)
}

pub fn peak_resident_bytes() -> Result<u64> {
    let status = Process::myself()?.status()?;
    Ok(status.vmhwm.context("the kernel reports no VmHWM")? * 1024)
}
