//! The same names on `Rc`, which leaks cycles and has nothing to configure.

use crate::error::{Error, Fault, OutOfMemory};
pub use no_trace::Trace;
pub use std::rc::{Rc as Gc, Weak};

#[inline]
pub fn allocate<T>(value: T) -> Result<Gc<T>, OutOfMemory> {
    Ok(Gc::new(value))
}

pub struct Root<T>(Gc<T>);

impl<T> Root<T> {
    pub fn named(object: Gc<T>, _name: &str) -> Self {
        Self(object)
    }
}

impl<T> std::ops::Deref for Root<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub struct ExternalBytes;

impl ExternalBytes {
    pub fn new(_bytes: usize) -> Self {
        Self
    }
}

#[derive(Default)]
pub struct SoftLimit {}

impl SoftLimit {
    pub fn allow_for(&mut self, _bytes: usize) -> Result<(), Fault> {
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Options {}

impl Options {
    pub fn apply(&self) {}

    pub fn write_snapshot(&self) -> Result<(), Error> {
        Ok(())
    }

    pub fn report_at_exit(&self) {}
}
