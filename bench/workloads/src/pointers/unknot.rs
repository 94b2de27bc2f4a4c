//! This library.

use crate::handle_contender;
use crate::heap::count_destructor;
use std::cell::RefCell;
use unknot::{Gc, Trace};

handle_contender! {
    pointer: Gc,
    cell: RefCell,
    collect: Some(|| _ = unknot::collect()),
    derive_trace: true,
    objects: { #[trace(crate = unknot)] },
    mortal: { #[trace(crate = unknot)] },
    bytes: {},
}

impl Drop for Mortal {
    fn drop(&mut self) {
        count_destructor();
    }
}
