//! Telling the heap what a new object holds.

use crate::Trace;
use crate::collector::{LARGE_BUFFER, with_heap};
use crate::heap::{Object, Role};
use crate::trace::{Appraisal, Shape, appraise};

/// Nothing counts the buffers of a leaf if they are smaller than this, so they can be ten times its own size.
const NEGLIGIBLE_BUFFER: usize = 256;

/// Every constructor calls this once the value is in place, and so after the slow path of allocation, whose
/// finalizers can change what the value leads to.
#[inline(always)]
pub(super) fn enrol<T: Trace + ?Sized>(object: Object, value: &T) {
    enrol_as(object, appraise(value));
}

/// `enrol`, for a value that was appraised just before it was moved in. The optimiser knows more of it
/// there, such as that a new cell is not borrowed.
#[inline(always)]
pub(super) fn enrol_as(object: Object, seen: Appraisal) {
    #[cold]
    fn note_buffers(object: Object, bytes: usize) {
        with_heap(|heap| {
            if heap.record_buffers(object, bytes).is_none() {
                heap.count_as_opaque(object);
            }
        });
    }

    let role = match seen.shape {
        Shape::Plain | Shape::Store => Role::Leaf,
        Shape::Frozen if with_heap(|heap| heap.may_freeze()) => Role::Frozen,
        Shape::Frozen | Shape::Mutable => Role::Watched,
        Shape::Acyclic => Role::Acyclic,
    };
    object.assign(role);
    // A leaf is never a candidate, so no candidate shows how it grows.
    if seen.may_hide_size || seen.shape == Shape::Store {
        with_heap(|heap| heap.count_as_opaque(object));
    } else if seen.may_own_more {
        with_heap(|heap| heap.note_unsized(false));
    }
    let is_leaf = matches!(role, Role::Leaf | Role::Frozen);
    if seen.owned_bytes
        >= if is_leaf {
            NEGLIGIBLE_BUFFER
        } else {
            LARGE_BUFFER
        }
    {
        note_buffers(object, seen.owned_bytes);
    }
}

/// The role that the slow path is told to expect. A thread that makes only leaves needs no collector.
#[inline]
pub(super) fn expected_role<T: Trace>(value: &T) -> Role {
    match appraise(value).shape {
        Shape::Plain | Shape::Store => Role::Leaf,
        Shape::Frozen | Shape::Acyclic | Shape::Mutable => Role::Watched,
    }
}
