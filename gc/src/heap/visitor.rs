//! What tracing a value writes into.

use super::{Object, OutOfMemory};
use std::ops::{Deref, DerefMut, Range};
use std::panic::Location;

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
    /// Filled by named tracing only, with each place once.
    pub hidings: Vec<Hiding>,
    /// The address of a handle that named tracing leaves out.
    pub ignored_handle: Option<usize>,
}

impl Visitor {
    pub const fn new() -> Visitor {
        Visitor {
            edges: Edges {
                list: Vec::new(),
                missed: 0,
            },
            owned_bytes: 0,
            saw_user_drop: false,
            saw_finalizer: false,
            fields: Vec::new(),
            hidings: Vec::new(),
            ignored_handle: None,
        }
    }

    /// With less room, if memory is short.
    pub fn with_room_for(edges: usize) -> Visitor {
        let mut visitor = Visitor::new();
        let _only_if_possible = visitor.edges.try_reserve(edges);
        visitor
    }

    /// Runs `trace` until all that it reports fits in `edges`.
    #[inline(always)]
    pub fn gather(&mut self, mut trace: impl FnMut(&mut Visitor)) -> Result<(), OutOfMemory> {
        let (length, owned_bytes) = (self.edges.len(), self.owned_bytes);
        loop {
            trace(self);
            if self.edges.missed == 0 {
                return Ok(());
            }
            self.owned_bytes = owned_bytes;
            self.make_room(length)?;
        }
    }

    #[cold]
    fn make_room(&mut self, length: usize) -> Result<(), OutOfMemory> {
        let Edges { list, missed } = &mut self.edges;
        let needed = list.len() - length + std::mem::take(missed);
        list.truncate(length);
        self.fields.clear();
        list.try_reserve(needed).map_err(|_| OutOfMemory)
    }
}

/// The edges that one field of a derived type reported.
pub(crate) struct FieldSpan {
    pub name: &'static str,
    pub edges: Range<usize>,
}

/// A reason why a cycle through a value might not be collected. Types are named by `type_name`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Hiding {
    /// A skipped field that is not `Send`.
    SkippedField(FieldName),
    /// A type that is skipped whole, and is not `Send`.
    SkippedType(&'static str),
    /// An `Untraced`, an `Rc`, a `dyn Any` or the like, whose contents are not `Send`.
    Opaque {
        type_name: &'static str,
        /// The nearest field of a derived type that holds it.
        holder: Option<FieldName>,
    },
    /// A type that is marked `acyclic`, and can hold a handle.
    Acyclic(&'static str),
    /// What the closure written here captures without listing it.
    #[allow(dead_code, reason = "closures do not keep their location yet")]
    Closure(&'static Location<'static>),
}

/// A field of a derived type. In an enum, `field` starts with the variant, as in `Pair.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FieldName {
    pub owner: &'static str,
    pub field: &'static str,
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
