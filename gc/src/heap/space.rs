//! One thread's memory: pages by size class, solo objects, and the totals.

use super::block::GRAIN;
use super::chain::Chain;
use super::object::Header;
use super::page::{LARGEST_SLOT, PAGE_BYTES, Page, Role};
use super::solo::Solos;
use super::{Block, Flags, Object, Vtable};
use std::cell::Cell;
use std::ops::{Add, Sub};
use std::ptr::{self, NonNull};

const CLASSES: usize = LARGEST_SLOT / GRAIN + 1;
/// This many empty pages are kept for reuse even when few are in use.
const SPARE_PAGES: usize = 32;
const PAGES_WORTH_A_TRIM: usize = 512;

/// A number of objects and their size. Running totals wrap, and only their differences are used.
#[derive(Clone, Copy, Default)]
pub(crate) struct Amount {
    pub objects: usize,
    pub bytes: usize,
}

impl Amount {
    pub const ZERO: Amount = Amount {
        objects: 0,
        bytes: 0,
    };

    #[inline(always)]
    pub fn one(bytes: usize) -> Amount {
        Amount { objects: 1, bytes }
    }
}

impl Add for Amount {
    type Output = Amount;
    #[inline(always)]
    fn add(self, other: Amount) -> Amount {
        Amount {
            objects: self.objects.wrapping_add(other.objects),
            bytes: self.bytes.wrapping_add(other.bytes),
        }
    }
}

impl Sub for Amount {
    type Output = Amount;
    #[inline(always)]
    fn sub(self, other: Amount) -> Amount {
        Amount {
            objects: self.objects.wrapping_sub(other.objects),
            bytes: self.bytes.wrapping_sub(other.bytes),
        }
    }
}

struct Class {
    current: Cell<Option<Page>>,
    partial: Chain,
}

#[repr(C)]
pub(crate) struct Space {
    /// For each class, the slots taken from its current page and not yet handed out.
    ready: [Cell<*mut Header>; CLASSES],
    // The two totals are apart, or the compiler adds them as one vector, which is slower.
    freed_objects: Cell<usize>,
    classes: [Class; CLASSES],
    freed_bytes: Cell<usize>,
    full: Chain,
    spare: Chain,
    spare_pages: Cell<usize>,
    /// Spare ones included.
    pages: Cell<usize>,
    /// The most there have been since the system's heap was trimmed.
    most_pages: Cell<usize>,
    solos: Solos,
    solo_bytes: Cell<usize>,
}

impl Space {
    pub const fn new() -> Space {
        Space {
            ready: [const { Cell::new(ptr::null_mut()) }; CLASSES],
            freed_objects: Cell::new(0),
            freed_bytes: Cell::new(0),
            classes: [const {
                Class {
                    current: Cell::new(None),
                    partial: Chain::new(),
                }
            }; CLASSES],
            full: Chain::new(),
            spare: Chain::new(),
            spare_pages: Cell::new(0),
            pages: Cell::new(0),
            most_pages: Cell::new(0),
            solos: Solos::new(),
            solo_bytes: Cell::new(0),
        }
    }

    /// The running total of slots given back.
    #[inline]
    pub fn freed(&self) -> Amount {
        Amount {
            objects: self.freed_objects.get(),
            bytes: self.freed_bytes.get(),
        }
    }

    #[inline(always)]
    fn count_freed(&self, objects: usize, bytes: usize) {
        self.freed_objects
            .set(self.freed_objects.get().wrapping_add(objects));
        self.freed_bytes
            .set(self.freed_bytes.get().wrapping_add(bytes));
    }

    /// What is held from the system allocator for objects.
    pub fn reserved_bytes(&self) -> usize {
        self.pages.get() * PAGE_BYTES + self.solo_bytes.get()
    }

    /// Makes an object with a count of zero and no value yet, if a slot is at hand.
    #[inline(always)]
    pub fn pop(&self, block: Block, vtable: &'static Vtable, flags: Flags) -> Option<Object> {
        if !block.fits_a_page() {
            return None;
        }
        let ready = &self.ready[block.bytes() / GRAIN];
        let slot = NonNull::new(ready.get())?;
        ready.set(Object(slot).header().link.get().cast());
        // SAFETY: the slot has just left its free list.
        Some(unsafe { start_object(slot, vtable, flags) })
    }

    /// Like `pop`, but gets more memory if need be. `None` if the system has none.
    pub fn allocate(&self, block: Block, vtable: &'static Vtable, flags: Flags) -> Option<Object> {
        if !block.fits_a_page() {
            return self.allocate_solo(block, vtable, flags);
        }
        if self.ready[block.bytes() / GRAIN].get().is_null() {
            self.refill(block.bytes())?;
        }
        self.pop(block, vtable, flags)
    }

    pub fn allocate_solo(
        &self,
        block: Block,
        vtable: &'static Vtable,
        flags: Flags,
    ) -> Option<Object> {
        let (slot, reserved) = self.solos.allocate(block)?;
        self.solo_bytes.set(self.solo_bytes.get() + reserved);
        // SAFETY: the memory is fresh.
        Some(unsafe { start_object(slot, vtable, flags | Flags::SOLO) })
    }

    fn refill(&self, slot_bytes: usize) -> Option<()> {
        let class = &self.classes[slot_bytes / GRAIN];
        let page = match class.current.take() {
            Some(page) if page.has_room() => page,
            exhausted => {
                if let Some(page) = exhausted {
                    self.file(page);
                }
                self.next_page(class, slot_bytes)?
            }
        };
        page.set_role(Role::Current);
        class.current.set(Some(page));
        self.ready[slot_bytes / GRAIN].set(page.take_free_slots());
        Some(())
    }

    fn next_page(&self, class: &Class, slot_bytes: usize) -> Option<Page> {
        if let Some(page) = pop_page(&class.partial) {
            return Some(page);
        }
        if let Some(page) = pop_page(&self.spare) {
            self.spare_pages.set(self.spare_pages.get() - 1);
            // SAFETY: a spare page is empty, and this one has left its list.
            unsafe { page.format(slot_bytes) };
            return Some(page);
        }
        let page = Page::allocate(slot_bytes)?;
        self.pages.set(self.pages.get() + 1);
        self.most_pages
            .set(self.most_pages.get().max(self.pages.get()));
        Some(page)
    }

    fn chain_for(&self, page: Page) -> &Chain {
        match page.role() {
            Role::Partial => &self.classes[page.slot_bytes() / GRAIN].partial,
            Role::Full | Role::Current => &self.full,
        }
    }

    /// Puts a page that is in no list into the one where it belongs.
    fn file(&self, page: Page) {
        if page.is_empty() {
            // SAFETY: the page is in no list, and is deallocated only after it leaves this one.
            unsafe { self.spare.push(page.node()) };
            self.spare_pages.set(self.spare_pages.get() + 1);
            let in_use = self.pages.get() - self.spare_pages.get();
            self.keep_spare_pages(in_use.max(SPARE_PAGES));
        } else {
            page.set_role(if page.has_room() {
                Role::Partial
            } else {
                Role::Full
            });
            // SAFETY: as above.
            unsafe { self.chain_for(page).push(page.node()) };
        }
    }

    #[cold]
    #[inline(never)]
    fn refile(&self, page: Page) {
        // SAFETY: a page's role names its list, and a current page never asks to be refiled.
        unsafe { self.chain_for(page).remove(page.node()) };
        self.file(page);
    }

    fn keep_spare_pages(&self, most: usize) {
        while self.spare_pages.get() > most {
            let Some(page) = pop_page(&self.spare) else {
                break;
            };
            self.spare_pages.set(self.spare_pages.get() - 1);
            self.pages.set(self.pages.get() - 1);
            // SAFETY: a spare page is empty, and this one has left its list.
            unsafe { page.deallocate() };
        }
    }

    /// Gives all but a few spare pages back to the system. It may take long.
    pub fn shrink(&self) {
        self.keep_spare_pages(SPARE_PAGES);
        let (pages, most) = (self.pages.get(), self.most_pages.get());
        if pages < most / 4 && most - pages >= PAGES_WORTH_A_TRIM {
            self.most_pages.set(pages);
            trim_system_heap();
        }
    }

    /// Takes back the slots at hand, and gives every empty page back to the system.
    pub fn release_empty_pages(&self) {
        for (class, ready) in self.classes.iter().zip(&self.ready) {
            let Some(page) = class.current.take() else {
                continue;
            };
            while let Some(slot) = NonNull::new(ready.get()).map(Object) {
                ready.set(slot.header().link.get().cast());
                // SAFETY: the slots at hand are free ones of the current page.
                let _never_for_a_current_page = unsafe { page.give_back(slot) };
            }
            self.file(page);
        }
        self.keep_spare_pages(0);
    }

    /// # Safety
    /// `object` must be this space's, with a count of zero and no value, and is not used again.
    #[inline]
    pub unsafe fn free(&self, object: Object) {
        // SAFETY: the caller's promise, and the flags, are what each call asks for.
        unsafe {
            if object.has(Flags::SIDE) {
                object.free_side();
            }
            if object.has(Flags::SOLO) {
                self.free_solo(object);
            } else {
                self.free_slot(object);
            }
        }
    }

    /// # Safety
    /// As for `free`; and the object must be in a page, with no side record left to free.
    #[inline(always)]
    pub unsafe fn free_slot(&self, object: Object) {
        // SAFETY: the object is in a page.
        let page = unsafe { Page::of(object) };
        self.count_freed(1, page.slot_bytes());
        // SAFETY: it is that page's slot, and the caller is done with it.
        if unsafe { page.give_back(object) } {
            self.refile(page);
        }
    }

    /// Frees the first object, and those after it that are `ready` and in the same page. Returns the
    /// rest. It touches the page's header once.
    ///
    /// # Safety
    /// As for `free_slot`, of the first and of each that is `ready`, except that it zeroes their counts.
    #[inline(never)]
    pub unsafe fn free_run<'a>(
        &self,
        objects: &'a [Object],
        ready: impl Fn(Object) -> bool,
    ) -> &'a [Object] {
        let last = objects[0];
        last.set_count(0);
        // SAFETY: it is in a page.
        let page = unsafe { Page::of(last) };
        let (mut first, mut slots) = (last, 1);
        for &object in &objects[1..] {
            if !page.contains(object) || !ready(object) {
                break;
            }
            object.set_count(0);
            object.header().link.set(first.0.as_ptr().cast());
            (first, slots) = (object, slots + 1);
        }
        self.count_freed(slots, slots * page.slot_bytes());
        // SAFETY: they are that page's slots, and the caller is done with them.
        if unsafe { page.give_back_run(first, last, slots as u32) } {
            self.refile(page);
        }
        &objects[slots..]
    }

    /// # Safety
    /// As for `free`; and the object must be solo.
    #[inline(never)]
    unsafe fn free_solo(&self, object: Object) {
        self.count_freed(1, object.bytes());
        // SAFETY: the caller's promise.
        let reserved = unsafe { self.solos.free(object) };
        self.solo_bytes.set(self.solo_bytes.get() - reserved);
    }

    /// Every object that is alive. Nothing may be allocated or freed while the iterator is in use.
    pub fn live_objects(&self) -> impl Iterator<Item = Object> {
        self.slots().filter(|object| object.is_alive())
    }

    /// Like `live_objects`, but with free slots too. Only their flags and counts may be read.
    pub fn slots(&self) -> impl Iterator<Item = Object> {
        let current = self.classes.iter().filter_map(|class| class.current.get());
        let chains = self
            .classes
            .iter()
            .map(|class| &class.partial)
            .chain([&self.full]);
        let filed = chains.flat_map(Chain::iter).map(|node| {
            // SAFETY: these chains hold pages.
            unsafe { Page::from_node(node) }
        });
        let slots = current.chain(filed).flat_map(Page::slots);
        slots.chain(self.solos.objects())
    }
}

/// glibc keeps freed memory resident unless it lies at the very top of its heap.
fn trim_system_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu", not(miri)))]
    {
        // SAFETY: this is its signature in `malloc.h`, and it has no preconditions.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

fn pop_page(chain: &Chain) -> Option<Page> {
    // SAFETY: the space's chains hold pages.
    chain.pop().map(|node| unsafe { Page::from_node(node) })
}

/// # Safety
/// `slot` must be the unused start of a block.
#[inline(always)]
unsafe fn start_object(slot: NonNull<Header>, vtable: &'static Vtable, flags: Flags) -> Object {
    // SAFETY: every block begins with room for a header.
    unsafe {
        slot.write(Header::new(
            ptr::from_ref(vtable).cast_mut().cast(),
            0,
            flags,
        ))
    };
    Object(slot)
}
