//! The places where a handle may hide from tracing, as snapshots learn of them.

use std::panic::Location;

/// A reason why a cycle through a value might not be collected. Types are named by `type_name`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Hiding {
    /// A skipped field that is not `Send`.
    SkippedField(FieldName),
    /// A type that is skipped whole, and is not `Send`.
    SkippedType(&'static str),
    /// An `Untraced`, an `Rc`, a `dyn Any` or the like, whose contents are not `Send`.
    Opaque {
        type_name: &'static str,
        /// The nearest field of a derived type that holds it.
        holder: Option<FieldName>,
    },
    /// A type that is marked `acyclic`, and can hold a handle.
    Acyclic(&'static str),
    /// What the closure written here captures without listing it.
    Closure(&'static Location<'static>),
    /// What the finalizer of an object of this type captures.
    Finalizer(&'static str),
}

/// A field of a derived type. In an enum, `field` starts with the variant, as in `Pair.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FieldName {
    pub owner: &'static str,
    pub field: &'static str,
}
