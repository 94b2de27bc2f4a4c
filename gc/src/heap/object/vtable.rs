//! What the collector knows of an object's type.

use super::{Object, Visitor};
use std::any::TypeId;

/// The functions of one type. Each `unsafe` one needs an intact value of that type in the object.
pub(crate) struct Vtable {
    pub trace: unsafe fn(Object, &mut Visitor),
    /// Like `trace`, and also fills `Visitor::fields`.
    pub trace_named: unsafe fn(Object, &mut Visitor),
    pub drop_value: unsafe fn(Object),
    /// Drops the value and frees the object, whose last handle has just been uncounted. Only an object
    /// whose handles point at a part of its value has this.
    pub release: Option<unsafe fn(Object)>,
    pub type_name: fn() -> &'static str,
    pub type_id: unsafe fn(Object) -> TypeId,
}
