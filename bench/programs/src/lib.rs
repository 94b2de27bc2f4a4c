//! Ordinary programs, as users of `Rc` write them.
//!
//! The module `programs` is compiled twice, with the names in `pointers` standing for this library
//! and then for `Rc`. Each program takes a [`Scale`], and gives a checksum that is the same on both.

#![allow(
    clippy::duplicate_mod,
    reason = "each program is compiled for each pointer"
)]

mod list;
mod markup;
mod pointers;
mod random;
mod scale;

pub use list::{Pointer, Program, Shape};
pub use scale::Scale;

#[path = "."]
mod on_gc {
    use crate::pointers::with_gc::*;
    pub mod programs;
}

#[path = "."]
#[allow(dead_code, reason = "some fields only keep an object alive")]
mod on_rc {
    use crate::pointers::with_rc::*;
    pub mod programs;
}
