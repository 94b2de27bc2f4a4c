//! The argument of `Trace::trace`.

use super::Trace;
use crate::heap::{FieldName, FieldSpan, Hiding, Object, Visitor};

/// Receives the handles that a value reports. Pass it on to [`Trace::trace`] of each field.
#[repr(transparent)]
pub struct Tracer(Visitor);

impl Tracer {
    /// Reports memory that the value owns outside its own object, from an impl written by hand.
    ///
    /// The collector then runs sooner where garbage holds much of it, and snapshots count it. Leave
    /// out the buffers of parts that you trace, which report their own. A wrong size is never unsafe.
    ///
    /// The collector learns of the size only when it traces the value. To charge the heap at once,
    /// use [`ExternalBytes`](crate::ExternalBytes).
    ///
    /// # Examples
    ///
    /// ```
    /// use gc::{Gc, Trace, Tracer};
    ///
    /// struct Image(Box<[u8]>);
    ///
    /// // SAFETY: it reports no handle.
    /// unsafe impl Trace for Image {
    ///     fn trace(&self, tracer: &mut Tracer) {
    ///         tracer.owned_bytes(self.0.len());
    ///     }
    /// }
    ///
    /// let image = Gc::new(Image(vec![0; 4096].into()));
    /// let snapshot = gc::inspect::snapshot();
    /// assert_eq!(snapshot.object(Gc::id(&image)).unwrap().owned_bytes(), 4096);
    /// ```
    #[inline]
    pub fn owned_bytes(&mut self, bytes: usize) {
        self.buffer(bytes);
    }

    #[inline]
    pub(crate) fn wrap(visitor: &mut Visitor) -> &mut Tracer {
        // SAFETY: `Tracer` is a transparent wrapper of `Visitor`.
        unsafe { &mut *std::ptr::from_mut(visitor).cast() }
    }

    #[inline(always)]
    pub(super) fn visitor(&mut self) -> &mut Visitor {
        &mut self.0
    }

    /// Reports to a snapshot that an `Owner` does not show its contents, which are a `T`.
    pub(crate) fn opaque<Owner: ?Sized, T: ?Sized>(&mut self) {
        if !super::type_tests::is_send::<T>() {
            self.may_hide(Hiding::Opaque {
                type_name: std::any::type_name::<Owner>(),
                holder: None,
            });
        }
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

    /// Reports a place where a handle may hide. Only named tracing calls it.
    pub(crate) fn may_hide(&mut self, place: Hiding) {
        if !self.0.hidings.contains(&place) {
            self.0.hidings.push(place);
        }
    }

    /// Runs `trace`, and gives `field` as the holder of the opaque values in it that have none.
    pub(super) fn held_by(&mut self, field: FieldName, trace: impl FnOnce(&mut Tracer)) {
        let outside = std::mem::take(&mut self.0.hidings);
        trace(self);
        for mut place in std::mem::replace(&mut self.0.hidings, outside) {
            if let Hiding::Opaque { holder, .. } = &mut place {
                holder.get_or_insert(field);
            }
            self.may_hide(place);
        }
    }
}

impl std::fmt::Debug for Tracer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tracer").finish_non_exhaustive()
    }
}
