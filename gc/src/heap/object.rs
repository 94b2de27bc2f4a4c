//! The header that precedes every value, and the pointer through which it is used.

use super::state::State;
use super::{Flags, ObjectId, Side, Visitor, Vtable, page, solo};
use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::{self, NonNull};

pub(super) const HEADER_BYTES: usize = 16;

#[repr(C, align(8))]
pub(super) struct Header {
    /// The vtable; the side record, under `Flags::SIDE`; or, in a free slot, the next free one.
    pub link: Cell<*mut ()>,
    /// Zero in a free slot, and while the value is uninitialised, queued or dropping.
    count: Cell<u32>,
    state: Cell<State>,
}

const _: () = assert!(size_of::<Header>() <= HEADER_BYTES);

impl Header {
    #[inline(always)]
    pub fn new(link: *mut (), count: u32, flags: Flags) -> Header {
        Header {
            link: Cell::new(link),
            count: Cell::new(count),
            state: Cell::new(State::new(flags)),
        }
    }
}

/// An uncounted pointer to an object of this thread's heap.
///
/// Whoever keeps one keeps its slot from being reused: with a strong or weak count, with one of
/// `Flags::PINS`, or by running no code that could free it. Every safe method relies on that.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Object(pub(super) NonNull<Header>);

impl Object {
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

    /// Returns the new count.
    #[inline(always)]
    pub fn increment(self) -> u32 {
        let count = self.count().wrapping_add(1);
        self.set_count(count);
        if count == 0 {
            std::process::abort();
        }
        count
    }

    /// Returns the count that is left.
    #[inline(always)]
    pub fn decrement(self) -> u32 {
        let count = self.count() - 1;
        self.set_count(count);
        count
    }

    /// The number of handles, without the count that a sweep holds on its batch.
    #[inline]
    pub fn handles(self) -> u32 {
        self.count() - u32::from(self.is_doomed())
    }

    /// Whether it is in the batch that a sweep is dropping, or is about to.
    #[inline]
    pub fn is_doomed(self) -> bool {
        self.has(Flags::DEAD) && self.has(Flags::MEMBER)
    }

    #[inline(always)]
    pub fn flags(self) -> Flags {
        self.header().state.get().flags()
    }

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub fn has(self, flags: Flags) -> bool {
        self.flags().has(flags)
    }

    #[inline(always)]
    pub fn change(self, clear: Flags, set: Flags) {
        let state = &self.header().state;
        state.set(state.get().change(clear, set));
    }

    #[inline(always)]
    pub fn set(self, flags: Flags) {
        self.change(Flags::NONE, flags);
    }

    #[inline(always)]
    pub fn clear(self, flags: Flags) {
        self.change(flags, Flags::NONE);
    }

    #[inline(always)]
    pub fn scratch(self) -> u32 {
        self.header().state.get().scratch()
    }

    /// Stores `scratch` modulo `SCRATCH_LIMIT`.
    #[inline(always)]
    pub fn set_scratch(self, scratch: u32) {
        let state = &self.header().state;
        state.set(state.get().with_scratch(scratch));
    }

    /// `change` and `set_scratch` in one write.
    #[inline(always)]
    pub fn restate(self, clear: Flags, set: Flags, scratch: u32) {
        let state = &self.header().state;
        state.set(state.get().change(clear, set).with_scratch(scratch));
    }

    /// Adds one to the scratch number, and says whether it wrapped to zero.
    #[inline(always)]
    #[must_use]
    pub fn bump_scratch(self) -> bool {
        let (state, wrapped) = self.header().state.get().bump_scratch();
        self.header().state.set(state);
        wrapped
    }

    /// Whether the value is initialised, and has not begun to die.
    #[inline(always)]
    pub fn is_alive(self) -> bool {
        self.count() != 0 && !self.has(Flags::DEAD)
    }

    /// Whether the collector may take a shared reference to the value.
    #[inline(always)]
    pub fn is_traceable(self) -> bool {
        self.count() != 0 && !self.has(Flags::DEAD | Flags::LENT)
    }

    /// The size of the header and the value.
    #[inline]
    pub fn bytes(self) -> usize {
        if self.has(Flags::SOLO) {
            // SAFETY: the flag says how the object was allocated.
            unsafe { solo::bytes_of(self) }
        } else {
            // SAFETY: as above.
            unsafe { page::Page::of(self) }.slot_bytes()
        }
    }

    /// The end of the object's block.
    #[inline]
    pub fn end(self) -> NonNull<u8> {
        // SAFETY: the block is that long.
        unsafe { self.0.byte_add(self.bytes()).cast() }
    }

    #[inline]
    pub fn vtable(self) -> &'static Vtable {
        match self.side() {
            Some(side) => side.vtable.get(),
            // SAFETY: without a side record, the link is the vtable.
            None => unsafe { &*self.header().link.get().cast() },
        }
    }

    /// # Safety
    /// `vtable` must be right for the value.
    pub unsafe fn set_vtable(self, vtable: &'static Vtable) {
        match self.side() {
            Some(side) => side.vtable.set(vtable),
            None => self
                .header()
                .link
                .set(ptr::from_ref(vtable).cast_mut().cast()),
        }
    }

    #[inline(always)]
    pub fn side(&self) -> Option<&Side> {
        self.has(Flags::SIDE).then(|| {
            // SAFETY: under this flag the link is a side record, which lasts as long as the slot.
            unsafe { &*self.header().link.get().cast() }
        })
    }

    /// The side record, made if need be. `None` if there is no memory for it.
    pub fn try_make_side(&self) -> Option<&Side> {
        if !self.has(Flags::SIDE) {
            // SAFETY: `Side` is not zero-sized.
            let side = NonNull::new(unsafe { alloc::alloc(Layout::new::<Side>()) })?;
            // SAFETY: the memory is fresh, and laid out for a `Side`.
            unsafe { side.cast().write(Side::new(self.vtable())) };
            self.header().link.set(side.as_ptr().cast());
            self.set(Flags::SIDE);
        }
        self.side()
    }

    #[inline]
    pub fn make_side(&self) -> &Side {
        self.side()
            .or_else(|| self.try_make_side())
            .unwrap_or_else(|| alloc::handle_alloc_error(Layout::new::<Side>()))
    }

    /// # Safety
    /// The object must have a side record, and must not be used again but to free its slot.
    pub(super) unsafe fn free_side(self) {
        // SAFETY: `try_make_side` allocated it with the layout that `Box` uses.
        drop(unsafe { Box::from_raw(self.header().link.get().cast::<Side>()) });
    }

    #[inline]
    pub fn weak_count(self) -> u32 {
        self.side().map_or(0, Side::weak_count)
    }

    /// Reports the handles in the value.
    ///
    /// # Safety
    /// The value must be initialised, not dropped, and not mutably borrowed.
    #[inline(always)]
    pub unsafe fn trace_value(self, visitor: &mut Visitor) {
        // SAFETY: the vtable is this value's, and the caller vouches for the value.
        unsafe { (self.vtable().trace)(self, visitor) }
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
        self.prefetch_at(40);
    }

    /// Starts to load the count and the flags into the cache.
    #[inline(always)]
    pub fn prefetch(self) {
        self.prefetch_at(8);
    }

    #[inline(always)]
    fn prefetch_at(self, _offset: usize) {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse", not(miri)))]
        // SAFETY: SSE is present, and a prefetch accesses nothing.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.0.as_ptr().cast::<i8>().wrapping_add(_offset));
        }
    }
}
