//! Checks the invariants of pages, free lists and cards. `docs/internals.md` numbers them.

use super::block::GRAIN;
use super::page::{Page, Status};
use super::space::CLASSES;
use super::span::Span;
use super::{Queue, Space};
use crate::heap::object::{Header, Object, Placement};
use crate::heap::{AddressSet, Invariant};
use std::ptr::NonNull;

/// Checks the slots of a free list, adds them to `free`, and returns their number.
fn free_list(first: *mut Header, page: Page, free: &mut AddressSet) -> u32 {
    let (mut next, mut length) = (first, 0);
    while let Some(slot) = NonNull::new(next).map(Object) {
        let is_right = page.contains(slot) && slot.count() == 0 && free.insert(slot.id());
        Invariant::FreeLists.check(is_right, slot);
        (next, length) = (slot.header().link.get().cast(), length + 1);
    }
    length
}

impl Space {
    /// Returns every slot that is in use.
    pub fn verify(&self) -> Vec<Object> {
        let mut in_use = Vec::new();
        let (mut carded, mut partial) = ([0; Queue::ALL.len()], 0);
        for span in self.spans.iter() {
            let mut free = AddressSet::default();
            if let Some(first) = span.slots().next().filter(|slot| slot.is(Placement::Page)) {
                // SAFETY: checked just above.
                let page = unsafe { Page::of(first) };
                self.verify_page(page, first, &mut free);
                partial += usize::from(page.status() == Status::Partial);
            }
            in_use.extend(span.slots().filter(|slot| !free.contains(&slot.id())));
            for queue in Queue::ALL {
                carded[queue as usize] += usize::from(span.cards(queue).get() != 0);
            }
        }
        let chained = (0..CLASSES).flat_map(|class| self.classes[class].partial.iter());
        Invariant::PageStatus.check(chained.count() == partial, "a chain of pages");
        for queue in Queue::ALL {
            let has_card = |span: &Span| span.cards(queue).get() != 0;
            let chain = &self.candidates.chains[queue as usize];
            let lengths = [
                chain.iter().count(),
                chain.iter().filter(has_card).count(),
                self.candidates.spans(queue),
            ];
            Invariant::CardChains.check(lengths == [carded[queue as usize]; 3], queue);
        }
        in_use
    }

    /// A fault for the verifier's tests: the object's page, which must have room, says that it is full.
    #[cfg(all(test, unix, not(any(miri, gc_no_pages))))]
    pub fn plant_wrong_status(&self, object: Object) {
        assert!(object.is(Placement::Page));
        // SAFETY: checked just above.
        unsafe { Page::of(object) }.set_status(Status::Full);
    }

    /// Another: the object's span has a card, and is not in that queue's chain.
    #[cfg(all(test, unix, not(any(miri, gc_no_pages))))]
    pub fn plant_stray_card(&self, object: Object) {
        Span::of(object).cards(Queue::Parked).set(1);
    }

    fn verify_page(&self, page: Page, first: Object, free: &mut AddressSet) {
        let class = page.span().slot_bytes() / GRAIN;
        let slots = page.span().header().slots.get();
        let listed = free_list(page.first_free(), page, free);
        Invariant::FreeLists.check(page.used() + listed == slots, first);
        let current = self.classes[class].current.get();
        let is_current = current.is_some_and(|current| current.span() == page.span());
        if is_current {
            free_list(self.ready[class].get(), page, free);
        }
        let is_right = match page.status() {
            Status::Current => is_current,
            Status::Partial => !is_current && page.used() > 0 && page.has_room(),
            Status::Full => !is_current && !page.has_room(),
        };
        Invariant::PageStatus.check(is_right, first);
    }
}
