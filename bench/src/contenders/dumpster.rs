//! dumpster's thread-local collector.

use super::handles::handle_contender;
use crate::heap::count_destructor;
use dumpster::Trace;
use dumpster::unsync::Gc;
use std::cell::RefCell;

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
