//! Telling the heap what a new object holds.

use crate::Trace;
use crate::collector::{LARGE_BUFFER, with_heap};
use crate::heap::{Object, Role};
use crate::trace::{Appraisal, Shape, appraise};

/// Nothing counts the buffers of a leaf if they are smaller than this, so they can be ten times its own size.
const NEGLIGIBLE_BUFFER: usize = 256;

/// Every constructor calls this once the value is in place. It appraises the value after the slow path of
/// allocation, whose finalizers can change what the value leads to.
#[inline(always)]
pub(super) fn enrol(object: Object, seen: Appraisal) {
    let role = match seen.shape() {
        Shape::Plain | Shape::Store => Role::Leaf,
        Shape::Frozen if with_heap(|heap| heap.may_freeze()) => Role::Frozen,
        Shape::Frozen | Shape::Mutable => Role::Watched,
        Shape::Acyclic => Role::Acyclic,
    };
    object.assign(role);
    note_size(object, seen, matches!(role, Role::Leaf | Role::Frozen));
}

/// Counts a finalizer's data as part of a live object, and says whether it can hold a handle.
pub(super) fn enrol_data(object: Object, data: &impl Trace) -> bool {
    let seen = appraise(data);
    note_size(object, seen, object.is_leaf());
    seen.may_hold_handles
}

/// Follows `enrol` for an object that had a finalizer or entries before it had its value. No frozen object
/// points at it yet, so none has to thaw.
pub(super) fn enrol_attachments(object: Object) {
    // SAFETY: no user code runs meanwhile.
    let action = unsafe { object.finalizer() };
    if action.is_some_and(|action| action.enrol_data(object))
        || object.keyed_entries().any(|entry| !entry.is(Role::Leaf))
    {
        object.watch();
    }
}

#[inline(always)]
fn note_size(object: Object, seen: Appraisal, is_leaf: bool) {
    #[cold]
    fn note_buffers(object: Object, bytes: usize) {
        // The value and a finalizer's data share the record. The next trace gives their sum.
        let recorded = object.record().map_or(0, |record| record.owned_bytes.get());
        with_heap(|heap| {
            if heap.record_buffers(object, bytes.max(recorded)).is_none() {
                heap.count_as_opaque(object);
            }
        });
    }

    // A leaf is never a candidate, so no candidate shows how it grows.
    if seen.is_opaque || seen.may_hide_size || seen.shape() == Shape::Store {
        with_heap(|heap| heap.count_as_opaque(object));
    } else if seen.may_own_more {
        with_heap(|heap| heap.note_unsized(object));
    }
    if seen.owned_bytes >= LARGE_BUFFER || is_leaf && seen.owned_bytes >= NEGLIGIBLE_BUFFER {
        note_buffers(object, seen.owned_bytes);
    }
}

/// The role that the slow path is told to expect. A thread that makes only leaves needs no collector.
#[inline]
pub(super) fn expected_role<T: Trace>(value: &T) -> Role {
    match appraise(value).may_hold_handles {
        false => Role::Leaf,
        true => Role::Watched,
    }
}
