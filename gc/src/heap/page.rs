//! A page: an aligned run of equal slots, with a free list of its own.

use super::chain::Links;
use super::object::Header;
use super::{Flags, Object};
use std::alloc::{self, Layout};
use std::cell::Cell;
use std::num::NonZero;
use std::ptr::{self, NonNull};

const PAGE_ALIGN: usize = 32 * 1024;
/// Short of the alignment, so that an allocator with a header can lay pages end to end.
pub(super) const PAGE_BYTES: usize = PAGE_ALIGN - 16;
pub(super) const LARGEST_SLOT: usize = 512;
/// The alignment of slots whose size is a multiple of it.
pub(super) const SLOT_ALIGN: usize = 16;
const FIRST_SLOT: usize = 64;

const LAYOUT: Layout = match Layout::from_size_align(PAGE_BYTES, PAGE_ALIGN) {
    Ok(layout) => layout,
    Err(_) => unreachable!(),
};

/// Which of the space's lists a page is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Its size class allocates from it.
    Current,
    /// It has enough free slots to become current.
    Partial,
    /// It has too few.
    Full,
}

#[repr(C)]
struct PageHeader {
    links: Links,
    free: Cell<*mut Header>,
    slot_bytes: usize,
    /// The slots that are not on `free`.
    used: Cell<u32>,
    /// The value of `used` at which the page's role must change.
    trigger: Cell<u32>,
    capacity: u32,
    role: Cell<Role>,
}

const _: () = assert!(size_of::<PageHeader>() <= FIRST_SLOT);

/// A pointer to an allocated, formatted page.
#[derive(Clone, Copy)]
pub(super) struct Page(NonNull<PageHeader>);

impl Page {
    pub fn allocate(slot_bytes: usize) -> Option<Page> {
        // SAFETY: the layout is not empty.
        let page = Page(NonNull::new(unsafe { alloc::alloc(LAYOUT) })?.cast());
        // SAFETY: the memory is fresh.
        unsafe { page.format(slot_bytes) };
        Some(page)
    }

    /// Divides the page into free slots, listed in address order.
    ///
    /// # Safety
    /// The page must hold no object, and be in no list.
    pub unsafe fn format(self, slot_bytes: usize) {
        let capacity = (PAGE_BYTES - FIRST_SLOT) / slot_bytes;
        // SAFETY: the header and `capacity` slots fit in the page, and nothing else uses it.
        unsafe {
            let first = self.0.byte_add(FIRST_SLOT).cast::<Header>().as_ptr();
            let mut slot = first;
            for _ in 1..capacity {
                let next = slot.byte_add(slot_bytes);
                slot.write(Header::new(next.cast(), 0, Flags::NONE));
                slot = next;
            }
            slot.write(Header::new(ptr::null_mut(), 0, Flags::NONE));
            self.0.write(PageHeader {
                links: Links::default(),
                free: Cell::new(first),
                slot_bytes,
                used: Cell::new(0),
                trigger: Cell::new(u32::MAX),
                capacity: capacity as u32,
                role: Cell::new(Role::Current),
            });
        }
    }

    /// # Safety
    /// The page must hold no object, be in no list, and not be used again.
    pub unsafe fn deallocate(self) {
        // SAFETY: `allocate` used this layout.
        unsafe { alloc::dealloc(self.0.as_ptr().cast(), LAYOUT) };
    }

    /// # Safety
    /// `object` must be in a page.
    #[inline(always)]
    pub unsafe fn of(object: Object) -> Page {
        // SAFETY: rounding down gives the page's own address, which is not null.
        let round = |address: NonZero<usize>| unsafe {
            NonZero::new_unchecked(address.get() & !(PAGE_ALIGN - 1))
        };
        Page(object.0.map_addr(round).cast())
    }

    /// # Safety
    /// `node` must have come from [`Page::node`], of a page that is still allocated.
    pub unsafe fn from_node(node: NonNull<Links>) -> Page {
        Page(node.cast())
    }

    pub fn node(self) -> NonNull<Links> {
        self.0.cast()
    }

    #[inline(always)]
    fn header(&self) -> &PageHeader {
        // SAFETY: the page is allocated and formatted, and its header is only ever shared.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn slot_bytes(self) -> usize {
        self.header().slot_bytes
    }

    #[inline(always)]
    pub fn contains(self, object: Object) -> bool {
        object.0.addr().get() ^ self.0.addr().get() < PAGE_ALIGN
    }

    pub fn is_empty(self) -> bool {
        self.header().used.get() == 0
    }

    /// The most slots that may be in use in a page that is worth allocating from.
    fn most_used_when_partial(self) -> u32 {
        self.header().capacity - self.header().capacity / 16
    }

    pub fn has_room(self) -> bool {
        self.header().used.get() <= self.most_used_when_partial()
    }

    pub fn role(self) -> Role {
        self.header().role.get()
    }

    pub fn set_role(self, role: Role) {
        self.header().role.set(role);
        self.header().trigger.set(match role {
            Role::Current => u32::MAX,
            Role::Partial => 0,
            Role::Full => self.most_used_when_partial(),
        });
    }

    /// Hands over the whole free list, so that allocation need not touch the page's header.
    pub fn take_free_slots(self) -> *mut Header {
        self.header().used.set(self.header().capacity);
        self.header().free.replace(ptr::null_mut())
    }

    /// Puts a slot on the free list, and says whether the page's role must now change.
    ///
    /// # Safety
    /// `slot` must be one of this page's, with a count of zero, and must not be used again.
    #[inline(always)]
    #[must_use]
    pub unsafe fn give_back(self, slot: Object) -> bool {
        let page = self.header();
        slot.header()
            .link
            .set(page.free.replace(slot.0.as_ptr()).cast());
        let used = page.used.get() - 1;
        page.used.set(used);
        used == page.trigger.get()
    }

    /// Like `give_back`, for `slots` slots that are already linked from `first` to `last`.
    ///
    /// # Safety
    /// As for `give_back`, of each.
    #[must_use]
    pub unsafe fn give_back_run(self, first: Object, last: Object, slots: u32) -> bool {
        let page = self.header();
        last.header()
            .link
            .set(page.free.replace(first.0.as_ptr()).cast());
        let used = page.used.replace(page.used.get() - slots);
        (used - slots..used).contains(&page.trigger.get())
    }

    /// Every slot, free or not. A free one has a count of zero.
    pub fn slots(self) -> impl Iterator<Item = Object> {
        (0..self.header().capacity as usize).map(move |index| {
            // SAFETY: `format` laid out this many slots, and gave each a header.
            Object(unsafe {
                self.0
                    .byte_add(FIRST_SLOT + index * self.slot_bytes())
                    .cast()
            })
        })
    }
}
