//! One thread's memory: pages by size class, and large objects.

use super::block::GRAIN;
use super::cards::Candidates;
use super::chain::Chain;
use super::chunk::Chunks;
use super::large::LargeObjects;
use super::page::{LARGEST_SLOT, Page, Status};
use super::span::{PAGE_BYTES, Span};
use super::table::Table;
use super::{Amount, Block, Reuse};
use crate::heap::object::{Header, Link, Object, Placement, Vtable};
use std::cell::Cell;
use std::ptr::{self, NonNull};

/// A size class holds the objects of one size.
pub(super) const CLASSES: usize = LARGEST_SLOT / GRAIN + 1;
/// A class gets its first page after this many objects, so that a thread with few pays for few.
const OBJECTS_BEFORE_A_PAGE: u8 = 16;

pub(super) struct Class {
    /// The page that it allocates from.
    pub current: Cell<Option<Page>>,
    /// The pages that have room, and may become current.
    pub partial: Chain<Page>,
    made_without_a_page: Cell<u8>,
}

impl Class {
    const fn new() -> Class {
        Class {
            current: Cell::new(None),
            partial: Chain::new(()),
            made_without_a_page: Cell::new(0),
        }
    }
}

pub(crate) struct Space {
    /// For each class, the slots taken from its current page and not yet handed out.
    pub(super) ready: Table<Cell<*mut Header>, CLASSES>,
    pub candidates: Candidates,
    pub reuse: Cell<Reuse>,
    pub(super) classes: Table<Class, CLASSES>,
    /// Every page that is in use, and every large object, cached ones too.
    pub(super) spans: Chain<Span>,
    /// How far `next_in_rotation` has come in the oldest span.
    rotation: Cell<usize>,
    pub chunks: Chunks,
    large: LargeObjects,
}

impl Space {
    pub const fn new() -> Space {
        Space {
            ready: Table::new([const { Cell::new(ptr::null_mut()) }; CLASSES]),
            candidates: Candidates::new(),
            reuse: Cell::new(Reuse::Allowed),
            classes: Table::new([const { Class::new() }; CLASSES]),
            spans: Chain::new(None),
            rotation: Cell::new(0),
            chunks: Chunks::new(),
            large: LargeObjects::new(),
        }
    }

    /// What is held from the system allocator for objects.
    pub fn reserved_bytes(&self) -> usize {
        self.chunks.bytes() + self.large.bytes()
    }

    /// Takes a slot from `ready`, if it has one of this size.
    #[inline(always)]
    pub fn pop(&self, block: Block) -> Option<FreeSlot> {
        if !block.fits_a_page() {
            return None;
        }
        let ready = &self.ready[block.bytes() / GRAIN];
        let slot = NonNull::new(ready.get())?;
        ready.set(Object(slot).header().link.get().cast());
        Some(FreeSlot(slot, Placement::Page))
    }

    /// Whether an object of this size is among the thread's first few.
    #[inline]
    pub fn is_new_size(&self, block: Block) -> bool {
        self.class(block.bytes()).made_without_a_page.get() < OBJECTS_BEFORE_A_PAGE
    }

    /// The last class also stands for the sizes that fit no page.
    #[inline]
    fn class(&self, bytes: usize) -> &Class {
        &self.classes[(bytes / GRAIN).min(CLASSES - 1)]
    }

    /// Makes an object with a count of zero and no value yet. `None` if the system has no memory.
    #[inline]
    pub fn allocate(&self, block: Block, vtable: &'static Vtable) -> Option<Object> {
        if self.is_new_size(block) {
            let made = &self.class(block.bytes()).made_without_a_page;
            made.set(made.get() + 1);
        } else if self.may_use_a_page(block) {
            return self.allocate_in_page(block, vtable);
        }
        let span = self.large.allocate(block, self.reuse.get(), &self.spans)?;
        // SAFETY: its one slot follows its header.
        Some(FreeSlot(unsafe { span.0.add(1) }.cast(), Placement::Large).start(vtable))
    }

    #[inline]
    fn may_use_a_page(&self, block: Block) -> bool {
        block.fits_a_page() && self.reuse.get() == Reuse::Allowed
    }

    /// Like `allocate`, but only ever in a page, even for one of the first few objects of its size.
    pub fn allocate_in_page(&self, block: Block, vtable: &'static Vtable) -> Option<Object> {
        let class = self.may_use_a_page(block).then(|| block.bytes() / GRAIN)?;
        if self.ready[class].get().is_null() {
            self.refill(class)?;
        }
        Some(self.pop(block)?.start(vtable))
    }

    /// Puts free slots in `ready` for this class. `None` if the system has no memory.
    fn refill(&self, index: usize) -> Option<()> {
        let class = &self.classes[index];
        // A size's first page may stay mostly untouched. Once it has filled one, more will follow.
        let mut step = PAGE_BYTES / 4;
        loop {
            if let Some(page) = class.current.get() {
                let slots = page.take_free_slots(step);
                if !slots.is_null() {
                    self.ready[index].set(slots);
                    return Some(());
                }
                class.current.set(None);
                self.file(page);
                step = PAGE_BYTES;
            }
            let page = class.partial.pop().or_else(|| {
                let page = Page::allocate(&self.chunks, index * GRAIN)?;
                // SAFETY: the page is new, and leaves the chain in `file`.
                unsafe { self.spans.push(page.span()) };
                Some(page)
            })?;
            page.set_status(Status::Current);
            class.current.set(Some(page));
        }
    }

    fn partial_chain(&self, page: Page) -> &Chain<Page> {
        &self.class(page.span().slot_bytes()).partial
    }

    /// Frees a page, or makes it partial or full. It must be neither current nor in its class's chain.
    fn file(&self, page: Page) {
        if page.used() == 0 {
            self.candidates.forget(page.span());
            // SAFETY: it holds no object, and is in no other chain than this one.
            unsafe {
                self.spans.remove(page.span());
                page.deallocate(&self.chunks);
            }
        } else if page.has_room() {
            page.set_status(Status::Partial);
            // SAFETY: it is in no such chain, and `refile` takes it out before it is freed.
            unsafe { self.partial_chain(page).push(page) };
        } else {
            page.set_status(Status::Full);
        }
    }

    #[cold]
    #[inline(never)]
    fn refile(&self, page: Page) {
        if page.status() == Status::Partial {
            // SAFETY: its status says that it is there.
            unsafe { self.partial_chain(page).remove(page) };
        }
        self.file(page);
    }

    /// Returns the slots in `ready` to their pages, and gives all the memory that it can back to the system.
    pub fn release_spare_memory(&self) {
        for index in 0..CLASSES {
            let (class, ready) = (&self.classes[index], &self.ready[index]);
            let Some(page) = class.current.take() else {
                continue;
            };
            while let Some(slot) = NonNull::new(ready.get()).map(Object) {
                ready.set(slot.header().link.get().cast());
                // SAFETY: the slots in `ready` are free ones of the current page.
                let _never_for_a_current_page = unsafe { page.give_back(slot, slot, 1) };
            }
            self.file(page);
        }
        self.chunks.keep_empty(0);
        self.large.empty_cache(&self.spans);
    }

    /// # Safety
    /// `object` must be this space's, with a count of zero and no value, and is not used again.
    #[inline]
    pub unsafe fn free(&self, object: Object) {
        // SAFETY: the caller's promise, and the state, are what each call asks for.
        unsafe {
            if !object.is(Link::Vtable) {
                object.free_record();
            }
            match object.is(Placement::Page) {
                true => _ = self.free_run(&[object], |_| false),
                false => self.free_large(object),
            }
        }
    }

    /// Frees the object and returns its size, unless its page would have to change lists.
    ///
    /// # Safety
    /// As for `free`; and the object must be in a page, with no record left to free.
    #[inline(always)]
    pub unsafe fn try_free_slot(&self, object: Object) -> Option<Amount> {
        // SAFETY: the object is in a page.
        let page = unsafe { Page::of(object) };
        if page.changes_status_at_next_free() {
            return None;
        }
        // SAFETY: it is that page's slot, and the caller is done with it.
        let _never = unsafe { page.give_back(object, object, 1) };
        Some(Amount::new(1, page.span().slot_bytes()))
    }

    /// Frees the first object, and those after it that pass `is_plain` and are in the same page, touching the
    /// page's header once. Returns what it freed.
    ///
    /// # Safety
    /// As for `try_free_slot`, of the first and of each that passes, except that it zeroes their counts.
    #[inline(always)]
    pub unsafe fn free_run(&self, objects: &[Object], is_plain: impl Fn(Object) -> bool) -> Amount {
        let last = objects[0];
        last.set_count(0);
        // SAFETY: it is in a page.
        let page = unsafe { Page::of(last) };
        let (mut first, mut slots) = (last, 1);
        for &object in &objects[1..] {
            if !page.contains(object) || !is_plain(object) {
                break;
            }
            object.set_count(0);
            object.header().link.set(first.0.as_ptr().cast());
            (first, slots) = (object, slots + 1);
        }
        let bytes = slots * page.span().slot_bytes();
        // SAFETY: they are that page's slots, and the caller is done with them.
        if unsafe { page.give_back(first, last, slots as u32) } {
            self.refile(page);
        }
        Amount::new(slots, bytes)
    }

    /// # Safety
    /// As for `free`; and the object must be large.
    #[inline(never)]
    unsafe fn free_large(&self, object: Object) {
        let span = Span::of(object);
        self.candidates.forget(span);
        // SAFETY: the caller's promise, and it has left the other chains.
        unsafe { self.large.free(span, self.reuse.get(), &self.spans) };
    }

    /// Every object that is alive. Nothing may be allocated or freed while the iterator is in use.
    pub fn live_objects(&self) -> impl Iterator<Item = Object> {
        self.slots().filter(|object| object.is_alive())
    }

    /// Like `live_objects`, but with free slots too. Only their states and counts may be read.
    pub fn slots(&self) -> impl Iterator<Item = Object> {
        self.spans.iter().flat_map(Span::slots)
    }

    /// The next slot on a round of the heap that never ends, or `None` between two spans. The heap may
    /// change between calls. The slot may be free.
    pub fn next_in_rotation(&self) -> Option<Object> {
        let span = self.spans.oldest()?;
        let slot = span.slots_in(self.rotation.get()..usize::MAX).next();
        (self.rotation).set(slot.map_or(0, |slot| span.offset_of(slot) + 1));
        if slot.is_none() {
            // SAFETY: it has just come from that chain.
            unsafe { self.spans.renew(span) };
        }
        slot
    }
}

/// The start of a block that nothing uses.
pub(crate) struct FreeSlot(NonNull<Header>, Placement);

impl FreeSlot {
    /// Makes it an object with a count of zero and no value yet.
    #[inline(always)]
    pub fn start(self, vtable: &'static Vtable) -> Object {
        // SAFETY: every block begins with room for a header.
        unsafe { (self.0).write(Header::new(ptr::from_ref(vtable) as *mut (), self.1)) };
        Object(self.0)
    }
}
