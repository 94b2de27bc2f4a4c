//! What tracing a value writes into.

use super::{Object, try_push};
use std::ops::{Deref, DerefMut, Range};

/// Gathers what values report. It only records, so one `trace` serves every phase of the collector.
#[derive(Default)]
pub(crate) struct Visitor {
    /// The targets of the handles reported so far.
    pub edges: Edges,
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

/// A list that notes a failure to grow, since `trace` has no way to return one.
#[derive(Default)]
pub(crate) struct Edges {
    list: Vec<Object>,
    /// An edge was lost for want of memory, so nothing may be concluded from the list.
    pub incomplete: bool,
}

impl Edges {
    #[inline]
    pub fn push(&mut self, target: Object) {
        if try_push(&mut self.list, target).is_err() {
            self.incomplete = true;
        }
    }
}

impl Deref for Edges {
    type Target = Vec<Object>;
    #[inline]
    fn deref(&self) -> &Vec<Object> {
        &self.list
    }
}

impl DerefMut for Edges {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<Object> {
        &mut self.list
    }
}
