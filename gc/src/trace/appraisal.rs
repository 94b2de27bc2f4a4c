//! A short look at a value, to learn its shape and the size of its buffers.
//!
//! Every new object gets one. So does a collection that tracing has no need, or no fuel, to walk.

use super::{Facts, Trace, Walk};
use crate::heap::Object;

/// The elements and boxes that the appraisal of a new value may walk.
const FUEL: usize = 64;
/// The elements that stand for a collection that is not walked whole.
const SAMPLES: usize = 4;

/// Whether a value can be on a cycle, and whether its size can change. All but `Plain` and `Store`,
/// which speak of the type, hold only until the value is lent out as `&mut`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Its type can hold no handle, and all its buffers were seen.
    Plain,
    /// Its type can hold no handle, but its buffers were not all seen, or can grow.
    Store,
    /// All of it was seen, and nothing that matters can change. Its handles lead to no cycle.
    Frozen,
    /// Its type is marked `acyclic`, and may hold handles.
    Acyclic,
    Mutable,
}

/// It calls no code of a user's, and folds to a few instructions for most types.
#[inline(always)]
pub(crate) fn appraise<T: Trace + ?Sized>(value: &T) -> Appraisal {
    let mut seen = Appraisal {
        fuel: FUEL,
        ..Appraisal::default()
    };
    Walk::Appraise(&mut seen).inner(value);
    seen
}

/// What the collector has to know of a value, as far as it has been walked.
#[derive(Clone, Copy, Default)]
pub struct Appraisal {
    /// The size of its buffers. It is an estimate where a collection was too long to walk.
    pub(crate) owned_bytes: usize,
    pub(super) fuel: usize,
    /// This one speaks of every value of the type.
    pub(crate) may_hold_handles: bool,
    may_reach_cycle: bool,
    /// Whether its buffers can grow, or were not all seen.
    pub(crate) may_own_more: bool,
    /// Whether a part that was not walked may come to own memory that no walk will measure.
    pub(crate) may_hide_size: bool,
    /// Whether dropping what the walk saw may run a user's `Drop`, or free something of unknown size.
    pub(crate) is_opaque: bool,
    pub(super) is_acyclic: bool,
    /// Whether the part that is being walked can be changed through a shared reference.
    pub(super) is_in_cell: bool,
    /// Whether this serves a `trace`, and so may call one that was written by hand.
    pub(super) may_trace: bool,
}

impl Appraisal {
    #[inline(always)]
    pub(crate) fn shape(self) -> Shape {
        match (self.may_hold_handles, self.may_own_more) {
            (false, false) => Shape::Plain,
            (false, true) => Shape::Store,
            _ if self.is_acyclic => Shape::Acyclic,
            (true, false) if !self.may_reach_cycle => Shape::Frozen,
            _ => Shape::Mutable,
        }
    }

    /// Notes what another value of the same type could hold here.
    #[inline]
    pub(super) fn could_hold(&mut self, facts: Facts) {
        self.may_hold_handles |= facts.has(Facts::HANDLES);
        if self.is_in_cell {
            self.pass_over(facts);
        }
    }

    /// Notes a part that is not walked.
    #[inline]
    pub(super) fn pass_over(&mut self, facts: Facts) {
        self.may_hold_handles |= facts.has(Facts::HANDLES);
        self.may_reach_cycle |= facts.has(Facts::HANDLES);
        self.may_own_more |= facts.has(Facts::BUFFERS);
        // A type that cannot be asked says that it may hold anything, which is too often wrong to act on.
        self.may_hide_size |= facts.has(Facts::OPAQUE) && facts != Facts::ANY;
    }

    /// Notes a collection whose elements have these facts. Tracing only estimates one that holds no handle.
    #[inline]
    pub(super) fn collection(&mut self, facts: Facts, length: usize) {
        self.could_hold(facts);
        let is_estimated = facts.has(Facts::BUFFERS) && !facts.has(Facts::HANDLES);
        self.may_hide_size |= is_estimated && (self.is_in_cell || length > self.fuel);
    }

    #[inline]
    pub(super) fn handle(&mut self, target: Object) {
        self.could_hold(Facts::HANDLES);
        // A value can be frozen only if its handles lead to no cycle.
        self.may_reach_cycle = self.may_reach_cycle || !target.is_leaf() || target.is_dead();
    }

    /// Whether a walk over elements with these facts could tell anything new.
    #[inline]
    pub(super) fn is_curious(&self, facts: Facts) -> bool {
        facts.has(Facts::BUFFERS | Facts::OPAQUE) || !self.may_reach_cycle
    }

    /// Takes the fuel for some elements, if there is enough.
    #[inline]
    pub(super) fn try_spend(&mut self, elements: usize) -> bool {
        let is_enough = elements <= self.fuel;
        self.fuel -= if is_enough { elements } else { 0 };
        is_enough
    }

    /// Walks the first few items, and takes the others to be like them.
    #[inline(never)]
    pub(super) fn estimate<I: ExactSizeIterator>(
        fuel: usize,
        may_trace: bool,
        mut items: I,
        walk_item: impl Fn(&mut Walk<'_>, I::Item),
    ) -> Appraisal {
        let length = items.len();
        let samples = length.min(SAMPLES).min(fuel);
        let mut seen = Appraisal::default();
        // No handle need be looked at.
        (seen.fuel, seen.may_trace, seen.may_reach_cycle) = (fuel - samples, may_trace, true);
        let mut largest = 0;
        for _ in 0..samples {
            let Some(item) = items.next() else { break };
            let before = seen.owned_bytes;
            walk_item(&mut Walk::Appraise(&mut seen), item);
            largest = largest.max(seen.owned_bytes.wrapping_sub(before));
        }
        if length > samples && samples > 1 {
            // One outsized element must not be multiplied.
            let typical = seen.owned_bytes.saturating_sub(largest) / (samples - 1);
            let rest = typical.saturating_mul(length - samples);
            seen.owned_bytes = seen.owned_bytes.saturating_add(rest);
        }
        seen
    }
}

#[cfg(test)]
mod tests;
