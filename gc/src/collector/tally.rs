//! Counting the edges into an object, and telling from that whether it is a root.

use crate::heap::{Flags, Object, OutOfMemory, SCRATCH_LIMIT, Visitor, try_push};

/// Edge counts live in scratch numbers. This holds the carry.
pub(super) struct Tally {
    /// An object for each time that its number wrapped.
    wraps: Vec<Object>,
}

impl Tally {
    pub const fn new() -> Tally {
        Tally { wraps: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.wraps.clear();
    }

    #[inline(always)]
    pub fn add_edge(&mut self, target: Object) -> Result<(), OutOfMemory> {
        if target.bump_scratch() {
            return self.carry(target);
        }
        Ok(())
    }

    #[cold]
    fn carry(&mut self, target: Object) -> Result<(), OutOfMemory> {
        try_push(&mut self.wraps, target)
    }

    #[inline]
    pub fn edges(&self, object: Object) -> u64 {
        let mut edges = u64::from(object.scratch());
        if object.count() >= SCRATCH_LIMIT {
            let wraps = self
                .wraps
                .iter()
                .filter(|&&wrapped| wrapped == object)
                .count();
            edges += wraps as u64 * u64::from(SCRATCH_LIMIT);
        }
        edges
    }
}

/// Whether something that was not counted holds the object.
///
/// A `WeakMap` entry needs both its owners, so one uncounted edge does not make it a root.
#[inline]
pub(super) fn is_root(object: Object, counted_edges: u64) -> bool {
    if object.is_entry() {
        object.count() > 2 || counted_edges == 0
    } else {
        u64::from(object.count()) > counted_edges
    }
}

/// Follows an edge from a marked object, and says whether the target is now known to be alive.
#[inline]
pub(super) fn reach(target: Object) -> bool {
    if !target.is_entry() {
        return true;
    }
    let unmarked_owners = target.scratch().saturating_sub(1);
    target.set_scratch(unmarked_owners);
    unmarked_owners == 0
}

/// Adds the object's edges to the visitor's: its value's handles, and the entries whose key it is.
///
/// An object that a `Root` holds reports none. All that it reaches is alive, and looks like a root.
///
/// # Safety
/// The value must be initialised, not dropped, and not mutably borrowed.
#[inline(always)]
pub(super) unsafe fn trace(object: Object, visitor: &mut Visitor) -> Result<(), OutOfMemory> {
    // SAFETY: the caller's promise.
    visitor.gather(|visitor| unsafe { report(object, visitor) })
}

/// Like `trace`, for use inside `Visitor::gather`.
///
/// # Safety
/// As for `trace`.
#[inline(always)]
pub(super) unsafe fn report(object: Object, visitor: &mut Visitor) {
    /// # Safety
    /// As for `trace`.
    #[cold]
    unsafe fn report_with_side(object: Object, visitor: &mut Visitor) {
        if report_side(object, visitor) {
            // SAFETY: the caller's promise.
            unsafe { object.trace_value(visitor) };
        }
    }

    // SAFETY: the caller's promise.
    unsafe {
        match object.has(Flags::SIDE) {
            true => report_with_side(object, visitor),
            false => object.trace_value(visitor),
        }
    }
}

/// Says whether the value is to be traced too.
fn report_side(object: Object, visitor: &mut Visitor) -> bool {
    let Some(rare) = object.rare() else {
        return true;
    };
    if !rare.roots.is_empty() {
        return false;
    }
    visitor.saw_finalizer |= rare.finalizer.is_some();
    rare.entries
        .iter()
        .for_each(|&entry| visitor.edges.report(entry));
    true
}
