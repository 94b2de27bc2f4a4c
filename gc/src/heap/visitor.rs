//! What tracing a value writes into.

use super::{Object, OutOfMemory, try_push};
use std::ops::{Deref, DerefMut, Range};

/// Gathers what values report. It only records, so one `trace` serves every phase of the collector.
pub(crate) struct Visitor {
    /// The targets of the handles reported so far.
    pub edges: Edges,
    /// The size of the buffers reported so far.
    pub owned_bytes: usize,
    /// Whether any value seen so far may run a user's `Drop`.
    pub saw_user_drop: bool,
    /// Whether any object seen so far has a finalizer.
    pub saw_finalizer: bool,
    /// Filled by named tracing only. An inner field comes before the field that holds it.
    pub fields: Vec<FieldSpan>,
    /// The address of a handle that named tracing leaves out.
    pub ignored_handle: Option<usize>,
}

impl Visitor {
    pub const fn new() -> Visitor {
        Visitor {
            edges: Edges {
                list: Vec::new(),
                incomplete: false,
            },
            owned_bytes: 0,
            saw_user_drop: false,
            saw_finalizer: false,
            fields: Vec::new(),
            ignored_handle: None,
        }
    }
}

/// The edges that one field of a derived type reported.
pub(crate) struct FieldSpan {
    pub name: &'static str,
    pub edges: Range<usize>,
}

/// A list that notes a failure to grow, since `trace` has no way to return one.
pub(crate) struct Edges {
    list: Vec<Object>,
    /// An edge was lost for want of memory, so nothing may be concluded from the list.
    incomplete: bool,
}

impl Edges {
    #[inline]
    pub fn push(&mut self, target: Object) {
        if try_push(&mut self.list, target).is_err() {
            self.incomplete = true;
        }
    }

    /// Fails, once, if an edge was lost since the last check.
    #[inline]
    pub fn check(&mut self) -> Result<(), OutOfMemory> {
        if self.incomplete {
            self.incomplete = false;
            return Err(OutOfMemory);
        }
        Ok(())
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
