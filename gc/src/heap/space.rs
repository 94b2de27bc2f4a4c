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
            solos: Solos::new(),
            solo_bytes: Cell::new(0),
        }
    }

    /// The running total of slots given back.
    #[inline]
    pub fn freed(&self) -> Amount {
        Amount { objects: self.freed_objects.get(), bytes: self.freed_bytes.get() }
    }

    #[inline(always)]
    fn count_freed(&self, objects: usize, bytes: usize) {
        self.freed_objects.set(self.freed_objects.get().wrapping_add(objects));
        self.freed_bytes.set(self.freed_bytes.get().wrapping_add(bytes));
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

    /// Gives all but a few spare pages back to the system.
    pub fn release_most_spare_pages(&self) {
        self.keep_spare_pages(SPARE_PAGES);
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

    pub fn free_run(&self) -> FreeRun<'_> {
        FreeRun { space: self, run: None }
    }

    #[inline(never)]
    fn give_back_run(&self, page: Page, first: Object, last: Object, slots: u32) {
        self.count_freed(slots as usize, slots as usize * page.slot_bytes());
        // SAFETY: a run is made of that page's slots, which `FreeRun::free_slot` was given.
        if unsafe { page.give_back_run(first, last, slots) } {
            self.refile(page);
        }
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
        let current = self.classes.iter().filter_map(|class| class.current.get());
        let chains = self
            .classes
            .iter()
            .map(|class| &class.partial)
            .chain([&self.full]);
        // SAFETY: these chains hold pages.
        let filed = chains
            .flat_map(Chain::iter)
            .map(|node| unsafe { Page::from_node(node) });
        let slots = current.chain(filed).flat_map(Page::slots);
        slots
            .chain(self.solos.objects())
            .filter(|object| object.is_alive())
    }
}

/// Frees many slots, and touches a page's header once for each run of them that it holds.
pub(crate) struct FreeRun<'a> {
    space: &'a Space,
    /// The page, the first and last slots in the order of their links, and their number.
    run: Option<(Page, Object, Object, u32)>,
}

impl FreeRun<'_> {
    /// # Safety
    /// As for `Space::free_slot`.
    #[inline(always)]
    pub unsafe fn free_slot(&mut self, object: Object) {
        // SAFETY: the object is in a page.
        let page = unsafe { Page::of(object) };
        match &mut self.run {
            Some((same, first, _, slots)) if *same == page => {
                object.header().link.set(first.0.as_ptr().cast());
                (*first, *slots) = (object, *slots + 1);
            }
            _ => {
                self.flush();
                self.run = Some((page, object, object, 1));
            }
        }
    }

    #[inline(always)]
    fn flush(&mut self) {
        if let Some((page, first, last, slots)) = self.run.take() {
            self.space.give_back_run(page, first, last, slots);
        }
    }
}

impl Drop for FreeRun<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.flush();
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
