//! rust-cc. Its derive forbids `Drop`, and offers `Finalize`.

use rust_cc::{Cc, Finalize, Trace};
use std::cell::RefCell;
use workloads::handle_contender;
use workloads::heap::count_destructor;

handle_contender! {
    pointer: Cc,
    cell: RefCell,
    collect: Some(rust_cc::collect_cycles),
    derive_trace: true,
    objects: { #[derive(Finalize)] },
    mortal: {},
    bytes: { #[rust_cc(ignore)] },
}

impl Finalize for Mortal {
    fn finalize(&self) {
        count_destructor();
    }
}
