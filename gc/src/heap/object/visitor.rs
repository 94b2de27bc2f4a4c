//! What tracing a value writes into.

use super::hiding::{FieldName, Hiding};
use super::window::Window;
use super::{AnyPointer, Object};
use crate::heap::{Fallible, OutOfMemory, push_reserved, try_push, try_reserve};
use std::mem;
use std::ops::Range;

/// Boxes and collections are traced inside one another down to this depth. Deeper ones go to a loop,
/// which traces half as many levels at a time, and puts off the rest. With a lock's own loop, the stack can
/// hold twice as many, in a debug build's large frames.
pub(crate) const MAX_NESTING: u32 = 16;

/// These are set in `Visitor::missed`, so that one word says whether all is done.
pub(super) const CUT: usize = 1 << (usize::BITS - 1);
const OUT_OF_MEMORY: usize = CUT >> 1;

/// Gathers what values report. It only records, so one `trace` serves every phase of the collector.
#[derive(Default)]
pub(crate) struct Visitor {
    /// The targets of the handles reported so far.
    pub edges: Vec<Object>,
    /// How many more there was no room for.
    pub(super) missed: usize,
    /// The size of the buffers reported so far.
    pub owned_bytes: usize,
    /// How many more elements and boxes may be walked.
    pub fuel: usize,
    /// Whether any value seen so far may run a user's `Drop`, or free something of unknown size.
    pub saw_user_drop: bool,
    /// The boxes and collections that the `trace` is inside.
    pub nesting: u32,
    /// The parts that lay too deep, each with the function that knows its type.
    put_off: Vec<(AnyPointer, Resume)>,
    /// Whether a part that lies too deep is left out, and not put off.
    pub is_shallow: bool,
    pub scope: Scope,
    pub(super) window: Option<Window>,
    /// How many more elements may end before the window must be asked whether to go on.
    pub(super) elements_left: usize,
    /// The collections that the window has seen in the current element.
    pub(super) collections: usize,
    /// The elements and boxes that an estimate of one collection's buffers may walk, if not the usual number.
    pub estimate_fuel: Option<usize>,
    /// Whether tracing is named: it then gives exact sizes, and fills the lists below.
    pub is_for_snapshot: bool,
    /// The fields that are being traced, the innermost last, each with its first edge.
    open_fields: Vec<(FieldName, usize)>,
    /// Filled by named tracing only. An inner field comes before the field that holds it.
    pub fields: Vec<FieldSpan>,
    /// Filled by named tracing only, with each place once.
    pub hidings: Vec<Hiding>,
    /// The address of a handle that named tracing leaves out.
    pub ignored_handle: Option<usize>,
}

/// How much of a value was traced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// The fuel ran out. Some edges are missing, and the size of the buffers is an estimate.
    Cut,
}

/// Traces a part of a value that was put off.
pub(crate) type Resume = unsafe fn(AnyPointer, &mut Visitor);

/// How tracing holds a lock.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Access {
    #[default]
    Shared,
    Exclusive,
}

/// What lies around the part that is being traced.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope {
    /// How the innermost lock is held. Those inside an exclusive one do not count, since no other thread
    /// can reach them until that is released. So a long chain of locks takes no recursion.
    access: Access,
    /// Whether a loop that traces what is put off is running inside that lock.
    has_loop: bool,
}

impl Visitor {
    /// One that may walk this many elements and boxes.
    #[inline]
    pub fn new(fuel: usize) -> Visitor {
        Visitor {
            fuel,
            ..Visitor::default()
        }
    }

    /// Forgets all that was reported, and whatever a `trace` that panicked left behind.
    pub fn reset(&mut self, fuel: usize) {
        self.edges = mem::replace(self, Visitor::new(fuel)).edges;
        self.edges.clear();
    }

    /// Only counts an edge that it has no room for. With no call to grow the list, most `trace`s are leaf
    /// functions, and `gather` makes the room and asks again.
    #[inline(always)]
    pub fn report(&mut self, target: Object) {
        match self.edges.len() == self.edges.capacity() {
            true => self.missed = self.missed.wrapping_add(1),
            // SAFETY: checked just above.
            false => unsafe { push_reserved(&mut self.edges, target) },
        }
    }

    /// Runs `trace`, and runs it again if `edges` was too short.
    #[inline]
    pub fn gather(&mut self, trace: impl Fn(&mut Visitor)) -> Fallible<Extent> {
        let (edges, owned_bytes) = (self.edges.len(), self.owned_bytes);
        trace(self);
        match self.is_finished() {
            true => Ok(Extent::Whole),
            false => self.finish(edges, owned_bytes, &trace),
        }
    }

    /// Whether the `trace` that has just run reported all that it had.
    #[inline(always)]
    pub fn is_finished(&self) -> bool {
        self.missed == 0
    }

    /// The rest of `gather`, for a `trace` that began with this many edges and bytes reported.
    #[cold]
    pub fn finish(
        &mut self,
        edges: usize,
        owned_bytes: usize,
        trace: &dyn Fn(&mut Visitor),
    ) -> Fallible<Extent> {
        loop {
            let missed = match mem::take(&mut self.missed) {
                0 => return Ok(Extent::Whole),
                CUT => return Ok(Extent::Cut),
                flags if flags & OUT_OF_MEMORY != 0 => return Err(OutOfMemory),
                missed => missed & !CUT,
            };
            let needed = self.edges.capacity() - edges + missed;
            self.edges.truncate(edges);
            self.owned_bytes = owned_bytes;
            self.fields.clear();
            try_reserve(&mut self.edges, needed)?;
            trace(self);
        }
    }

    /// Has a part that lies too deep traced by a loop, before the lock around it is released. It starts
    /// the loop if none is running.
    ///
    /// # Safety
    /// `trace` must take `pointer`, and the part must stay where it is, unchanged, until then.
    #[cold]
    pub unsafe fn put_off(&mut self, pointer: AnyPointer, trace: Resume) {
        if self.is_shallow {
            return;
        }
        let part = (pointer, trace);
        if !self.scope.has_loop {
            self.unsplit(|visitor| visitor.trace_in_loop(part));
        } else if try_push(&mut self.put_off, part).is_err() {
            self.missed |= OUT_OF_MEMORY;
        }
    }

    /// Traces a part, and all that it puts off.
    #[inline(never)]
    fn trace_in_loop(&mut self, first: (AnyPointer, Resume)) {
        let (of_outer_loops, mut next) = (self.put_off.len(), Some(first));
        (self.scope.has_loop, self.nesting) = (true, MAX_NESTING / 2);
        while let Some((pointer, trace)) = next.take() {
            // SAFETY: it is part of the value being traced, which nothing has changed since.
            unsafe { trace(pointer, self) };
            if self.put_off.len() > of_outer_loops {
                next = self.put_off.pop();
            }
        }
        (self.scope.has_loop, self.nesting) = (false, MAX_NESTING);
    }

    /// Notes that tracing has taken a lock. Another thread may change what is behind it once it is
    /// released, so that is not left to a loop outside. Returns the scope to go back to.
    pub fn lock(&mut self, access: Access) -> Scope {
        let outside = self.scope;
        if outside.access == Access::Shared {
            (self.scope.access, self.scope.has_loop) = (access, false);
        }
        outside
    }

    /// Begins on a field of a derived type, for a snapshot.
    #[inline(never)]
    pub fn open_field(&mut self, owner: fn() -> &'static str, field: &'static str) {
        let (owner, first) = (owner(), self.edges.len());
        self.open_fields.push((FieldName { owner, field }, first));
    }

    /// Labels the edges that the innermost open field has reported.
    pub fn close_field(&mut self) {
        if let Some((FieldName { field: name, .. }, first)) = self.open_fields.pop() {
            let edges = first..self.edges.len();
            self.fields
                .extend((!edges.is_empty()).then_some(FieldSpan { name, edges }));
        }
    }

    /// The innermost open field.
    pub fn holder(&self) -> Option<FieldName> {
        self.open_fields.last().map(|&(name, _)| name)
    }

    /// Tells a snapshot of a place where a handle may hide.
    pub fn may_hide(&mut self, place: Hiding) {
        if !self.hidings.contains(&place) {
            self.hidings.push(place);
        }
    }
}

/// The edges that one field of a derived type reported.
pub(crate) struct FieldSpan {
    pub name: &'static str,
    pub edges: Range<usize>,
}
