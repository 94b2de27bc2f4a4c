//! Memory: object headers, vtables and pages. Only this layer knows the header's bits.

mod visitor;

pub(crate) use visitor::{FieldSpan, Visitor};

#[derive(Clone, Copy)]
pub(crate) struct Object(std::ptr::NonNull<u8>);
