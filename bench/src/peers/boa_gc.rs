//! boa_gc. Its derive forbids `Drop`, and offers `Finalize`.

use boa_gc::{Finalize, Gc, GcRefCell, Trace};
use workloads::handle_contender;
use workloads::heap::count_destructor;

handle_contender! {
    pointer: Gc,
    cell: GcRefCell,
    collect: Some(boa_gc::force_collect),
    derive_trace: true,
    objects: { #[derive(Finalize)] },
    mortal: {},
    bytes: { #[unsafe_ignore_trace] },
}

impl Finalize for Mortal {
    fn finalize(&self) {
        count_destructor();
    }
}
