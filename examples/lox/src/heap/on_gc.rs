//! The collected heap, and the flags that control it.

use crate::error::{Error, Fault, OutOfMemory};
pub use gc::{ExternalBytes, Gc, Root, Trace, Weak};
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

#[inline]
pub fn allocate<T: Trace + 'static>(value: T) -> Result<Gc<T>, OutOfMemory> {
    Gc::try_new(value).map_err(|_| OutOfMemory)
}

/// A poll measures several objects, so one is made only when the heap may have grown by this much.
const BYTES_PER_POLL: usize = 16 * 1024;
/// A collection at the soft limit must leave this fraction of it free, or every poll would collect.
const HEADROOM: usize = 16;

/// Stops a script whose heap is over `--soft-limit`.
#[derive(Default)]
pub struct SoftLimit {
    bytes_until_poll: usize,
}

impl SoftLimit {
    /// To be called when the heap may have grown by about `bytes`.
    #[inline(always)]
    pub fn allow_for(&mut self, bytes: usize) -> Result<(), Fault> {
        match self.bytes_until_poll.checked_sub(bytes) {
            Some(left) => self.bytes_until_poll = left,
            None => self.poll()?,
        }
        Ok(())
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Fault> {
        self.bytes_until_poll = BYTES_PER_POLL;
        let Some(limit) = gc::config().soft_limit.filter(|_| gc::is_over_soft_limit()) else {
            return Ok(());
        };
        // The size includes garbage, for which the script is not to be stopped.
        gc::collect();
        gc::configure(|config| config.soft_limit = Some(limit - limit / HEADROOM));
        let is_full = gc::is_over_soft_limit();
        gc::configure(|config| config.soft_limit = Some(limit));
        if is_full {
            return Err(Fault::SoftLimit(limit));
        }
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Options {
    /// Collect at every allocation
    #[arg(long)]
    gc_stress: bool,
    /// Print the collector's statistics on standard error at exit
    #[arg(long)]
    gc_stats: bool,
    /// Stop with a runtime error if objects, strings and fields need more than this
    #[arg(long, value_name = "BYTES")]
    max_heap: Option<usize>,
    /// Refuse no allocation, but stop a script soon after the heap and its buffers pass this
    #[arg(long, value_name = "BYTES", conflicts_with = "max_heap")]
    soft_limit: Option<usize>,
    /// Write the heap as the script leaves it, for the Memory panel of Chrome DevTools
    #[arg(long, value_name = "FILE")]
    heap_snapshot: Option<PathBuf>,
}

thread_local! {
    static PEAK_BYTES: Cell<usize> = const { Cell::new(0) };
}

impl Options {
    pub fn apply(&self) {
        gc::configure(|config| {
            config.stress = self.gc_stress;
            config.max_bytes = self.max_heap;
            config.soft_limit = self.soft_limit;
        });
        if self.gc_stats {
            gc::set_collection_hook(|report: &gc::Report| {
                let before = gc::stats().live_bytes + report.bytes_freed;
                PEAK_BYTES.set(PEAK_BYTES.get().max(before));
            });
        }
    }

    pub fn write_snapshot(&self) -> Result<(), Error> {
        let Some(path) = &self.heap_snapshot else {
            return Ok(());
        };
        write_snapshot(path).map_err(|cause| Error::WriteFile(path.clone(), cause))
    }

    /// Call this once the VM is gone: what a collection then leaves has leaked.
    pub fn report_at_exit(&self) {
        if !self.gc_stats {
            return;
        }
        let stats = gc::stats();
        gc::collect();
        eprintln!("[gc] young collections: {}", stats.young_collections);
        eprintln!("[gc] full collections: {}", stats.full_collections);
        eprintln!("[gc] objects traced: {}", stats.objects_traced);
        eprintln!("[gc] total pause: {:?}", stats.total_pause);
        eprintln!("[gc] longest pause: {:?}", stats.longest_pause);
        eprintln!("[gc] most bytes at a collection: {}", PEAK_BYTES.get());
        eprintln!("[gc] objects left: {}", gc::stats().live_objects);
    }
}

fn write_snapshot(path: &Path) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    gc::collect();
    gc::inspect::snapshot().write_heapsnapshot(&mut file)?;
    file.flush()
}
