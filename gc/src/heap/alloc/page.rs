//! A page: an aligned run of equal slots, with a free list of its own.

use super::chain::{Links, Node};
use super::chunk::{Chunk, Chunks};
use super::span::{PAGE_BYTES, Span, SpanHeader};
use crate::heap::object::{Header, Object, Placement};
use std::cell::Cell;
use std::ptr::{self, NonNull};

pub(super) const LARGEST_SLOT: usize = 1024;
/// The alignment of slots whose size is a multiple of it.
pub(super) const SLOT_ALIGN: usize = 16;
const FIRST_SLOT: usize = 160;

/// What a page is good for, which says whether its size class has it in a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// Its size class allocates from it.
    Current,
    /// It has enough free slots to become current, and is in its class's chain.
    Partial,
    /// It has too few.
    Full,
}

#[repr(C)]
struct PageHeader {
    span: SpanHeader,
    free: Cell<*mut Header>,
    /// The slots that have a header and are not on `free`.
    used: Cell<u32>,
    /// The value to which `used` must fall before the page's status changes.
    trigger: Cell<u32>,
    status: Cell<Status>,
    links: Links<Page>,
    chunk: Chunk,
}

const _: () = assert!(size_of::<PageHeader>() <= FIRST_SLOT);

/// A pointer to an allocated page.
#[derive(Clone, Copy)]
pub(super) struct Page(NonNull<PageHeader>);

impl Node for Page {
    type List = ();

    fn links(&self, (): ()) -> &Links<Page> {
        &self.header().links
    }
}

impl Page {
    /// A current page with no slots yet.
    pub fn allocate(chunks: &Chunks, slot_bytes: usize) -> Option<Page> {
        let (place, chunk) = chunks.take_page()?;
        let header = PageHeader {
            span: SpanHeader::new(slot_bytes, 0, FIRST_SLOT),
            free: Cell::new(ptr::null_mut()),
            used: Cell::new(0),
            trigger: Cell::new(u32::MAX),
            status: Cell::new(Status::Current),
            links: Links::new(),
            chunk,
        };
        // SAFETY: the place is a whole page that nothing else uses.
        unsafe { place.cast().write(header) };
        Some(Page(place.cast()))
    }

    /// # Safety
    /// The page must hold no object, be in no chain, and not be used again.
    pub unsafe fn deallocate(self, chunks: &Chunks) {
        // SAFETY: `allocate` took the pair, and the caller is done with the page.
        unsafe { chunks.give_back(self.0.cast(), self.header().chunk) };
    }

    /// # Safety
    /// `object` must be in a page.
    #[inline(always)]
    pub unsafe fn of(object: Object) -> Page {
        // SAFETY: the caller's promise.
        Page(unsafe { Span::of_slot(object) }.0.cast())
    }

    #[inline(always)]
    pub fn span(self) -> Span {
        Span(self.0.cast())
    }

    #[inline(always)]
    fn header(&self) -> &PageHeader {
        // SAFETY: the page is allocated, and its header is only ever shared.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn contains(self, object: Object) -> bool {
        object.0.addr().get() ^ self.0.addr().get() < PAGE_BYTES
    }

    pub fn used(self) -> u32 {
        self.header().used.get()
    }

    /// The most slots that may be in use in a page that is worth allocating from.
    fn most_used_when_partial(self) -> u32 {
        let slots = self.header().span.slots.get();
        slots.saturating_sub(slots / 8 + 1)
    }

    pub fn has_room(self) -> bool {
        !self.header().free.get().is_null() && self.used() <= self.most_used_when_partial()
    }

    pub fn status(self) -> Status {
        self.header().status.get()
    }

    pub fn set_status(self, status: Status) {
        self.header().status.set(status);
        self.header().trigger.set(match status {
            Status::Current => u32::MAX,
            Status::Partial => 0,
            Status::Full => self.most_used_when_partial(),
        });
    }

    /// Hands over a list of free slots, so that allocation need not touch the page's header. It is
    /// null if the page has too few. Slots get their headers `step` bytes at a time.
    pub fn take_free_slots(self, step: usize) -> *mut Header {
        if !self.has_room() {
            return self.carve(step);
        }
        self.header().used.set(self.header().span.slots.get());
        self.header().free.replace(ptr::null_mut())
    }

    /// Gives headers to some more slots, and lists them in address order.
    fn carve(self, step: usize) -> *mut Header {
        let (slots, size) = (&self.header().span.slots, self.span().slot_bytes());
        let start = FIRST_SLOT + slots.get() as usize * size;
        let end = (start + size).next_multiple_of(step).min(PAGE_BYTES);
        let count = (end - start) / size;
        let mut next = ptr::null_mut::<Header>();
        for index in (0..count).rev() {
            let free = Header::new(next.cast(), Placement::Page);
            // SAFETY: the slot ends within the page, and nothing has used it.
            unsafe {
                next = self.0.byte_add(start + index * size).as_ptr().cast();
                next.write(free);
            }
        }
        slots.set(slots.get() + count as u32);
        self.header().used.set(self.used() + count as u32);
        next
    }

    #[inline(always)]
    pub fn changes_status_at_next_free(self) -> bool {
        self.header().used.get() - 1 == self.header().trigger.get()
    }

    /// Puts `slots` slots, which are linked from `first` to `last`, on the free list. It says whether
    /// the page's status must now change.
    ///
    /// # Safety
    /// They must be this page's, with a count of zero, and must not be used again.
    #[inline(always)]
    #[must_use]
    pub unsafe fn give_back(self, first: Object, last: Object, slots: u32) -> bool {
        let page = self.header();
        let rest = page.free.replace(first.0.as_ptr());
        last.header().link.set(rest.cast());
        let used = page.used.get() - slots;
        page.used.set(used);
        page.trigger.get().wrapping_sub(used) < slots
    }

    #[cfg(gc_verify)]
    pub fn first_free(self) -> *mut Header {
        self.header().free.get()
    }
}
