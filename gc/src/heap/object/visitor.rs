//! What tracing a value writes into.

use super::hiding::{FieldName, Hiding};
use super::window::Window;
use super::{AnyPointer, Object};
use crate::heap::{OutOfMemory, try_push, try_reserve};
use std::mem;
use std::ops::{Deref, DerefMut, Range};

/// Boxes and collections are traced inside one another down to this depth. Deeper ones are put off.
const MAX_DEPTH: u32 = 32;

/// The elements and boxes that an estimate of one collection's buffers may walk.
const ESTIMATE_FUEL: usize = 20;

/// Set in `Edges::missed` when something was cut or put off, so that one word says whether all is done.
const UNFINISHED: usize = 1 << (usize::BITS - 1);

/// Gathers what values report. It only records, so one `trace` serves every phase of the collector.
pub(crate) struct Visitor {
    /// The targets of the handles reported so far.
    pub edges: Edges,
    /// The size of the buffers reported so far.
    pub owned_bytes: usize,
    /// How many more elements and boxes may be walked.
    pub fuel: usize,
    /// Whether any value seen so far may run a user's `Drop`, or free something of unknown size.
    pub saw_user_drop: bool,
    pub(super) extent: Extent,
    pub levels_left: u32,
    put_off: Vec<PutOff>,
    /// Whether a part that lies too deep is left out, and not put off.
    pub is_shallow: bool,
    locks: Locks,
    is_out_of_memory: bool,
    pub(super) window: Option<Window>,
    /// How many more elements the window has booked in advance, unless one holds a collection.
    pub(super) run: usize,
    pub estimate_fuel: usize,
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

/// A part of the value being traced that lay too deep. `trace` knows the type of the pointer.
struct PutOff {
    pointer: AnyPointer,
    trace: unsafe fn(AnyPointer, &mut Visitor),
    /// `Locks::depth`, where it was found.
    lock_depth: u32,
}

/// How tracing holds a lock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Shared,
    Exclusive,
}

/// The locks that tracing is inside. Those inside an exclusive one do not count, since no other thread
/// can reach them until that is released. So a long chain of locks takes no recursion.
#[derive(Clone, Copy)]
pub(crate) struct Locks {
    depth: u32,
    innermost: Access,
}

/// How much has been reported.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    edges: usize,
    owned_bytes: usize,
    put_off: usize,
}

impl Visitor {
    #[inline]
    pub const fn new() -> Visitor {
        Visitor {
            edges: Edges {
                list: Vec::new(),
                missed: 0,
            },
            owned_bytes: 0,
            fuel: usize::MAX,
            saw_user_drop: false,
            extent: Extent::Whole,
            levels_left: MAX_DEPTH,
            put_off: Vec::new(),
            is_shallow: false,
            locks: Locks {
                depth: 0,
                innermost: Access::Shared,
            },
            is_out_of_memory: false,
            window: None,
            run: 0,
            estimate_fuel: ESTIMATE_FUEL,
            is_for_snapshot: false,
            open_fields: Vec::new(),
            fields: Vec::new(),
            hidings: Vec::new(),
            ignored_handle: None,
        }
    }

    /// One that only adds up buffers, and walks about this many elements and boxes.
    pub fn shallow(fuel: usize) -> Visitor {
        let mut visitor = Visitor::new();
        (visitor.fuel, visitor.estimate_fuel, visitor.is_shallow) = (fuel, fuel, true);
        visitor
    }

    /// Forgets all that was reported, and whatever a `trace` that panicked left behind.
    pub fn reset(&mut self) {
        let mut list = mem::take(&mut self.edges.list);
        list.clear();
        *self = Visitor::new();
        self.edges.list = list;
    }

    /// Runs `trace`, and then the parts that it put off. It runs them again if `edges` was too short.
    #[inline]
    pub fn gather(&mut self, trace: impl Fn(&mut Visitor)) -> Result<Extent, OutOfMemory> {
        let (edges, owned_bytes) = (self.edges.len(), self.owned_bytes);
        trace(self);
        match self.is_finished() {
            true => Ok(Extent::Whole),
            false => self.finish(edges, owned_bytes, &trace),
        }
    }

    /// Whether the `trace` that has just run reported all that it had, with nothing put off.
    #[inline(always)]
    pub fn is_finished(&self) -> bool {
        self.edges.missed == 0
    }

    /// The rest of `gather`, for a `trace` that began with this many edges and bytes reported.
    #[cold]
    pub fn finish(
        &mut self,
        edges: usize,
        owned_bytes: usize,
        trace: &dyn Fn(&mut Visitor),
    ) -> Result<Extent, OutOfMemory> {
        loop {
            self.trace_put_off(0);
            let extent = mem::replace(&mut self.extent, Extent::Whole);
            let missed = mem::take(&mut self.edges.missed) & !UNFINISHED;
            if mem::take(&mut self.is_out_of_memory) {
                return Err(OutOfMemory);
            }
            if missed == 0 {
                return Ok(extent);
            }
            let needed = self.edges.capacity() - edges + missed;
            self.edges.truncate(edges);
            self.owned_bytes = owned_bytes;
            self.fields.clear();
            try_reserve(&mut self.edges, needed)?;
            trace(self);
        }
    }

    pub(super) fn leave_unfinished(&mut self) {
        self.edges.missed |= UNFINISHED;
    }

    /// Has a part traced later: before the lock around it is released, or else once the `trace` that is
    /// running has returned.
    ///
    /// # Safety
    /// The part must stay where it is, unchanged, until then.
    #[cold]
    pub unsafe fn put_off(
        &mut self,
        pointer: AnyPointer,
        trace: unsafe fn(AnyPointer, &mut Visitor),
    ) {
        if !self.is_shallow {
            self.leave_unfinished();
            let part = PutOff {
                pointer,
                trace,
                lock_depth: self.locks.depth,
            };
            self.is_out_of_memory |= try_push(&mut self.put_off, part).is_err();
        }
    }

    fn has_put_off(&self, lock_depth: u32) -> bool {
        (self.put_off.last()).is_some_and(|part| part.lock_depth >= lock_depth)
    }

    /// Traces the parts that were put off inside at least this many locks.
    fn trace_put_off(&mut self, lock_depth: u32) {
        while self.has_put_off(lock_depth) {
            if let Some(part) = self.put_off.pop() {
                // SAFETY: it is part of the value being traced, which nothing has changed since.
                unsafe { (part.trace)(part.pointer, self) };
            }
        }
    }

    /// Notes that tracing has taken a lock. The result goes to `unlock`, before the lock is released.
    pub fn lock(&mut self, access: Access) -> Locks {
        let outside = self.locks;
        if outside.innermost == Access::Shared {
            self.locks = Locks {
                depth: outside.depth + 1,
                innermost: access,
            };
        }
        outside
    }

    /// Traces what was put off behind the lock, which another thread may change once it is released.
    pub fn unlock(&mut self, outside: Locks) {
        let depth = outside.depth + 1;
        if self.locks.depth == depth && self.has_put_off(depth) {
            self.outside_window(|visitor| visitor.trace_put_off(depth));
        }
        self.locks = outside;
    }

    /// Begins on a field of a derived type, for a snapshot.
    pub fn open_field(&mut self, name: FieldName) {
        self.open_fields.push((name, self.edges.len()));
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

    pub(super) fn mark(&self) -> Mark {
        Mark {
            edges: self.edges.len(),
            owned_bytes: self.owned_bytes,
            put_off: self.put_off.len(),
        }
    }

    /// Forgets what has been reported since `mark`.
    pub(super) fn rewind(&mut self, mark: Mark) {
        self.edges.truncate(mark.edges);
        self.owned_bytes = mark.owned_bytes;
        self.put_off.truncate(mark.put_off);
    }
}

/// The edges that one field of a derived type reported.
pub(crate) struct FieldSpan {
    pub name: &'static str,
    pub edges: Range<usize>,
}

/// A list that only counts what it has no room for. With no call to grow it, most `trace`s are leaf
/// functions, and `Visitor::gather` makes the room and asks again.
pub(crate) struct Edges {
    list: Vec<Object>,
    missed: usize,
}

impl Edges {
    #[inline(always)]
    pub fn report(&mut self, target: Object) {
        let length = self.list.len();
        if length == self.list.capacity() {
            self.missed = self.missed.wrapping_add(1);
        } else {
            // SAFETY: there is room for one more, which is written before the length covers it.
            unsafe {
                self.list.as_mut_ptr().add(length).write(target);
                self.list.set_len(length + 1);
            }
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
