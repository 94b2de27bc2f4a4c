//! The header that precedes every value, and the pointer through which it is used.

mod any_pointer;
mod entry;
mod hiding;
mod id;
mod side;
mod state;
mod visitor;
mod vtable;
mod window;

pub(crate) use any_pointer::{AnyPointer, Erased};
pub(crate) use entry::EntryTable;
pub(crate) use hiding::{FieldName, Hiding};
pub use id::ObjectId;
pub(crate) use id::{AddressHash, AddressSet};
pub use side::RootInfo;
pub(crate) use side::{Call, Finalize, Finalizer};
pub use state::Generation;
pub(crate) use state::{
    Age, Among, Cohort, Heft, Hold, Life, Link, Placement, Role, SCRATCH_LIMIT, Sighting, Trial,
};
pub(crate) use visitor::{Access, Extent, FieldSpan, MAX_NESTING, Resume, Visitor};
pub(crate) use vtable::Vtable;
pub(crate) use window::{Cursor, Seek};

use state::State;
use std::cell::Cell;
use std::ptr::{self, NonNull};

pub(super) const HEADER_BYTES: usize = 16;

#[repr(C, align(8))]
pub(super) struct Header {
    /// What `Link` says; or, in a free slot, the next free one.
    pub link: Cell<*mut ()>,
    /// Zero in a free slot, before the first handle and after the last. A sweep holds a count of its own.
    count: Cell<u32>,
    state: Cell<State>,
}

const _: () = assert!(size_of::<Header>() <= HEADER_BYTES);

impl Header {
    #[inline(always)]
    pub fn new(link: *mut (), placement: Placement) -> Header {
        Header {
            link: Cell::new(link),
            count: Cell::new(0),
            state: Cell::new(State::new(placement)),
        }
    }
}

/// An uncounted pointer to an object of this thread's heap.
///
/// Whoever keeps one keeps its slot from being reused: with a strong or weak count, with a state in
/// which `is_held` is true, or by running no code that could free it. Every safe method relies on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Object(pub(super) NonNull<Header>);

impl Object {
    /// Fills a buffer until it is written. No method may be called on it.
    pub const DANGLING: Object = Object(NonNull::dangling());

    /// # Safety
    /// `value` must have come from [`Object::value`], and its slot must still be in use.
    #[inline(always)]
    pub unsafe fn of<T: ?Sized>(value: NonNull<T>) -> Object {
        // SAFETY: the header lies just before the value, in the same allocation.
        Object(unsafe { value.cast::<Header>().byte_sub(HEADER_BYTES) })
    }

    #[inline(always)]
    pub fn value<T>(self) -> NonNull<T> {
        // SAFETY: the block is at least as large as its header.
        unsafe { self.0.byte_add(HEADER_BYTES).cast() }
    }

    #[inline(always)]
    pub(super) fn header(&self) -> &Header {
        // SAFETY: the slot is in use, by the type's invariant, and a header is only ever shared.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub fn id(self) -> ObjectId {
        ObjectId::new(self.value::<u8>().addr())
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.header().count.get()
    }

    #[inline(always)]
    pub fn set_count(self, count: u32) {
        self.header().count.set(count);
    }

    #[inline(always)]
    pub fn increment(self) {
        let count = self.count().wrapping_add(1);
        self.set_count(count);
        if count == 0 {
            std::process::abort();
        }
    }

    /// Returns the count that is left.
    #[inline(always)]
    pub fn decrement(self) -> u32 {
        let count = self.count() - 1;
        self.set_count(count);
        count
    }

    /// The number of handles, without the count that a sweep holds.
    #[inline]
    pub fn handles(self) -> u32 {
        self.count() - u32::from(self.is(Life::Condemned))
    }

    #[inline(always)]
    pub fn vtable(self) -> &'static Vtable {
        match self.record() {
            Some(record) => record.vtable.get(),
            // SAFETY: without a record, the link is the vtable.
            None => unsafe { &*self.header().link.get().cast() },
        }
    }

    /// # Safety
    /// `vtable` must be right for the value.
    pub unsafe fn set_vtable(self, vtable: &'static Vtable) {
        match self.record() {
            Some(record) => record.vtable.set(vtable),
            None => self.header().link.set(ptr::from_ref(vtable) as *mut ()),
        }
    }

    /// Reports the handles in its finalizer's data, and in the value.
    ///
    /// # Safety
    /// The value must be initialised, not dropped, and not mutably borrowed.
    #[inline(always)]
    pub unsafe fn trace_value(self, visitor: &mut Visitor) {
        // SAFETY: the vtable is this value's, the caller vouches for the value, and `trace` changes no object.
        unsafe {
            self.finalizer().inspect(|it| it.trace_data(visitor));
            match visitor.is_for_snapshot {
                true => (self.vtable().trace_named)(self, visitor),
                false => (self.vtable().trace)(self, visitor),
            }
        }
    }

    /// # Safety
    /// The value must be initialised and out of every handle's reach, and is not to be used again.
    #[inline(always)]
    pub unsafe fn drop_value(self) {
        // SAFETY: the vtable is this value's, and the caller vouches for the value.
        unsafe { (self.vtable().drop_value)(self) }
    }

    /// Starts to load the header, and the start of the value, into the cache.
    #[inline(always)]
    pub fn prefetch_value(self) {
        self.prefetch();
        self.prefetch_at(48);
    }

    /// Starts to load the count and the state into the cache.
    #[inline(always)]
    pub fn prefetch(self) {
        self.prefetch_at(8);
    }

    #[inline(always)]
    fn prefetch_at(self, _offset: usize) {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse", not(miri)))]
        // SAFETY: SSE is present, and a prefetch accesses nothing, so the address may be anywhere.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.0.as_ptr().cast::<i8>().wrapping_add(_offset));
        }
    }
}
