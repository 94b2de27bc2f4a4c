//! The `gc` crate. Its derive forbids `Drop`, and offers `Finalize`.

#![allow(non_local_definitions, reason = "its derives expand to them")]

use gc::{Finalize, Gc, GcCell, Trace};
use workloads::handle_contender;
use workloads::heap::count_destructor;

handle_contender! {
    pointer: Gc,
    cell: GcCell,
    collect: Some(gc::force_collect),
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
