//! dumpster's thread-local collector.

use dumpster::Trace;
use dumpster::unsync::Gc;
use std::cell::RefCell;
use workloads::handle_contender;
use workloads::heap::count_destructor;

handle_contender! {
    pointer: Gc,
    cell: RefCell,
    collect: Some(dumpster::unsync::collect),
    derive_trace: true,
    objects: {},
    mortal: {},
    bytes: {},
}

impl Drop for Mortal {
    fn drop(&mut self) {
        count_destructor();
    }
}
