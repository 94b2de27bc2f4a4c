//! What tracing a value writes into.

use super::Object;
use std::ops::Range;

/// Gathers what values report. It only records, so one `trace` serves every phase of the collector.
#[derive(Default)]
pub(crate) struct Visitor {
    /// The targets of the handles reported so far.
    pub edges: Vec<Object>,
    /// The size of the buffers reported so far.
    pub owned_bytes: usize,
    /// Whether any value seen so far may run a user's `Drop`.
    pub saw_user_drop: bool,
    /// Filled by named tracing only. An inner field comes before the field that holds it.
    pub fields: Vec<FieldSpan>,
}

/// The edges that one field of a derived type reported.
pub(crate) struct FieldSpan {
    pub name: &'static str,
    pub edges: Range<usize>,
}
