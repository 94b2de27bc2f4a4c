//! The argument of `Trace::trace`.

use super::Trace;
use crate::heap::{FieldSpan, Object, Visitor};

/// Receives the handles that a value reports. Pass it on to [`Trace::trace`] of each field.
#[repr(transparent)]
pub struct Tracer(Visitor);

impl Tracer {
    #[inline]
    pub(crate) fn wrap(visitor: &mut Visitor) -> &mut Tracer {
        // SAFETY: `Tracer` is a transparent wrapper of `Visitor`.
        unsafe { &mut *std::ptr::from_mut(visitor).cast() }
    }

    /// Reports one counted handle to `target`.
    #[inline]
    pub(crate) fn edge(&mut self, target: Object) {
        self.0.edges.report(target);
    }

    /// Whether this is the handle that `why_alive` was given.
    pub(crate) fn ignores(&self, handle_address: usize) -> bool {
        self.0.ignored_handle == Some(handle_address)
    }

    /// Reports memory that the value owns outside its own object.
    #[inline]
    pub(crate) fn buffer(&mut self, bytes: usize) {
        self.0.owned_bytes = self.0.owned_bytes.wrapping_add(bytes);
    }

    /// Reports that dropping the value may run a user's `Drop`.
    #[inline]
    pub(crate) fn user_drop(&mut self) {
        self.0.saw_user_drop = true;
    }

    /// Traces one part of a value, and notes whether it may have a user's `Drop`.
    #[inline]
    pub(crate) fn part<T: Trace + ?Sized>(&mut self, part: &T) {
        if part.__has_user_drop() {
            self.user_drop();
        }
        part.trace(self);
    }

    /// Traces one field for a snapshot, and labels the edges that it reports.
    pub(crate) fn named_part<T: Trace + ?Sized>(&mut self, name: &'static str, part: &T) {
        let first = self.0.edges.len();
        part.__trace_named(self);
        let edges = first..self.0.edges.len();
        if !edges.is_empty() {
            self.0.fields.push(FieldSpan { name, edges });
        }
    }
}

impl std::fmt::Debug for Tracer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tracer").finish_non_exhaustive()
    }
}
