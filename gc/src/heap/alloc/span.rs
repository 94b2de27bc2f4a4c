//! A span is what a page and a large object have in common: a run of equal slots behind a header.

use super::chain::{Links, Node};
use super::{Amount, Queue};
use crate::heap::object::{Header, Object, Placement};
use std::cell::Cell;
use std::ptr::{self, NonNull};

pub(super) const PAGE_BYTES: usize = 16 * 1024;

#[repr(C, align(8))]
pub(super) struct SpanHeader {
    /// For the chain of each queue, and then for that of all spans.
    links: [Links<Span>; Queue::ALL.len() + 1],
    /// The slots that have a header.
    pub slots: Cell<u32>,
    /// The distance from this header to the first slot.
    first_slot: u16,
    /// For each queue, a bit for each part of the span where a candidate may start.
    cards: [Cell<u64>; Queue::ALL.len()],
    /// It comes last, to share a cache line with the page's fields that freeing a slot also uses.
    pub slot_bytes: Cell<usize>,
}

impl SpanHeader {
    #[inline]
    pub fn new(slot_bytes: usize, slots: u32, first_slot: usize) -> SpanHeader {
        SpanHeader {
            cards: Default::default(),
            slot_bytes: Cell::new(slot_bytes),
            slots: Cell::new(slots),
            first_slot: first_slot as u16,
            links: [const { Links::new() }; Queue::ALL.len() + 1],
        }
    }
}

/// A pointer to the header of an allocated page or large object, which covers the slots too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Span(pub NonNull<SpanHeader>);

impl Node for Span {
    /// `None` for the chain of all spans.
    type List = Option<Queue>;

    fn links(&self, queue: Option<Queue>) -> &Links<Span> {
        &self.header().links[queue.map_or(Queue::ALL.len(), |queue| queue as usize)]
    }
}

impl Span {
    #[inline(always)]
    pub fn of(object: Object) -> Span {
        match object.is(Placement::Page) {
            // SAFETY: checked just above.
            true => unsafe { Span::of_slot(object) },
            // SAFETY: a large object's span header lies just before its own.
            false => Span(unsafe { object.0.cast().sub(1) }),
        }
    }

    /// # Safety
    /// `object` must be in a page.
    #[inline(always)]
    pub unsafe fn of_slot(object: Object) -> Span {
        let (slot, round) = (object.0.as_ptr(), |address| address & !(PAGE_BYTES - 1));
        // The second takes fewer instructions, and the first keeps to Miri's strict provenance.
        let page = match cfg!(miri) {
            true => slot.map_addr(round).cast(),
            false => ptr::with_exposed_provenance_mut(round(slot.expose_provenance())),
        };
        // SAFETY: rounding down gives the page's own address, which is not null.
        Span(unsafe { NonNull::new_unchecked(page) })
    }

    #[inline(always)]
    pub fn header(&self) -> &SpanHeader {
        // SAFETY: the span is allocated, and its header is only ever shared.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn slot_bytes(self) -> usize {
        self.header().slot_bytes.get()
    }

    #[inline(always)]
    pub fn cards(&self, queue: Queue) -> &Cell<u64> {
        &self.header().cards[queue as usize]
    }

    /// The slots, free or not, that start within `bytes` of the span's header.
    #[inline]
    pub fn slots_in(self, bytes: std::ops::Range<usize>) -> Slots {
        let (first, size) = (self.header().first_slot as usize, self.slot_bytes());
        let end = first + self.header().slots.get() as usize * size;
        let next = first + bytes.start.saturating_sub(first).next_multiple_of(size);
        let at = |offset| self.0.as_ptr().cast::<Header>().wrapping_byte_add(offset);
        Slots {
            next: at(next.min(end)),
            end: at(end.min(bytes.end)),
            step: size,
        }
    }

    /// The distance from the span's header to one of its slots.
    pub fn offset_of(self, slot: Object) -> usize {
        slot.0.addr().get() - self.0.addr().get()
    }

    pub fn slots(self) -> Slots {
        self.slots_in(0..usize::MAX)
    }
}

/// Of a free slot, only the count, which is zero, and the state may be read. The span must not be
/// freed while this is in use.
#[derive(Clone)]
pub(super) struct Slots {
    next: *mut Header,
    end: *mut Header,
    step: usize,
}

impl Slots {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.next >= self.end
    }

    pub fn len(&self) -> usize {
        (self.end.addr().saturating_sub(self.next.addr())).div_ceil(self.step)
    }
}

impl Iterator for Slots {
    type Item = Object;

    #[inline(always)]
    fn next(&mut self) -> Option<Object> {
        let slot = self.next;
        (slot < self.end).then(|| {
            self.next = slot.wrapping_byte_add(self.step);
            // SAFETY: a slot with a header starts there.
            Object(unsafe { NonNull::new_unchecked(slot) })
        })
    }
}

impl Object {
    /// The size of the header and the value.
    #[inline]
    pub fn bytes(self) -> usize {
        Span::of(self).slot_bytes()
    }

    /// What it counts for in the accounts.
    #[inline(always)]
    pub fn amount(self) -> Amount {
        Amount::new(1, self.bytes())
    }

    /// The end of the object's block.
    #[inline]
    pub fn end(self) -> NonNull<u8> {
        // SAFETY: the block is that long.
        unsafe { self.0.byte_add(self.bytes()).cast() }
    }
}
