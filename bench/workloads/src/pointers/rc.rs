//! `std::rc::Rc`, which leaks every cycle.

use crate::handle_contender;
use crate::heap::count_destructor;
use std::cell::RefCell;
use std::rc::Rc;

handle_contender! {
    pointer: Rc,
    cell: RefCell,
    collect: None,
    derive_trace: false,
    objects: { #[allow(dead_code, reason = "only collectors read some links")] },
    mortal: { #[allow(dead_code, reason = "only collectors read some links")] },
    bytes: {},
}

impl Drop for Mortal {
    fn drop(&mut self) {
        count_destructor();
    }
}
