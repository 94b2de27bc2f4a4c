//! The collected heap, and the flags that control it.

use crate::error::{Error, OutOfMemory};
use gc::Trace;
pub use gc::{ExternalBytes, Gc, Root, Weak};
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

#[inline]
pub fn allocate<T: Trace + 'static>(value: T) -> Result<Gc<T>, OutOfMemory> {
    Gc::try_new(value).map_err(|_| OutOfMemory)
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
