//! One thread's heap, and all that happens to an object between allocation and reuse.
//!
//! Each part uses only those after it: `runtime`, `plan`, `pacer` and `cycle`, `rc`.

mod cycle;
mod pacer;
mod plan;
mod rc;
mod runtime;
#[cfg(gc_verify)]
mod verify;

pub(crate) use cycle::{Census, Serial, Serials};
pub use pacer::Config;
pub(crate) use rc::LARGE_BUFFER;
pub use runtime::{CollectionKind, Report, Stats};
pub(crate) use runtime::{
    Refusal, allocate_slow, before_upgrade, free_zombie, handle_dropped, release, releasing,
    with_heap, with_runtime,
};
