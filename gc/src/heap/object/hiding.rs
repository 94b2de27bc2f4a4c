//! The places where a handle may hide from tracing, as snapshots learn of them.

/// A reason why a cycle through a value might not be collected. Types are named by `type_name`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Hiding {
    /// A skipped field that needs a drop.
    SkippedField(FieldName),
    /// A type that is skipped whole, and needs a drop.
    SkippedType(&'static str),
    /// An `Untraced` or the like, whose contents need a drop.
    Opaque {
        type_name: &'static str,
        /// The nearest field of a derived type that holds it.
        holder: Option<FieldName>,
    },
    /// A type that is marked `acyclic`, and holds a handle.
    Acyclic(&'static str),
    /// The variables of the suspended future that has this name.
    Await(&'static str),
}

/// A field of a derived type. In an enum, `field` starts with the variant, as in `Pair.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FieldName {
    pub owner: &'static str,
    pub field: &'static str,
}
