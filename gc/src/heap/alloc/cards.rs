//! Where the candidates are: three queues of cards.
//!
//! A *card* is a bit in a span's header that stands for 256 bytes of it, and the spans with a card set
//! are chained together. So noting a candidate takes no memory and cannot fail. A candidate that dies
//! needs no unlisting: its card is only a hint, which a scan checks against the header.

use super::chain::Chain;
use super::samples::Samples;
use super::span::{PAGE_BYTES, Slots, Span};
use crate::heap::{Fallible, Generation, Object};
use std::cell::Cell;

const CARD_BYTES: usize = PAGE_BYTES / u64::BITS as usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Queue {
    /// Young candidates that wait for a look.
    Young,
    /// Old ones that do.
    Old,
    Parked,
}

impl Queue {
    pub const ALL: [Queue; 3] = [Queue::Young, Queue::Old, Queue::Parked];

    #[inline(always)]
    pub fn waiting(generation: Generation) -> Queue {
        match generation {
            Generation::Young => Queue::Young,
            Generation::Old => Queue::Old,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum End {
    Oldest,
    Newest,
}

pub(crate) struct Candidates {
    /// For each queue, the spans with a card set, in the order in which they got their first.
    pub(super) chains: [Chain<Span>; Queue::ALL.len()],
    lengths: [Cell<usize>; Queue::ALL.len()],
    pub samples: Samples,
}

#[inline(always)]
fn card(span: Span, object: Object) -> u64 {
    1 << (span.offset_of(object) / CARD_BYTES)
}

impl Candidates {
    pub(super) const fn new() -> Candidates {
        Candidates {
            chains: [
                Chain::new(Some(Queue::Young)),
                Chain::new(Some(Queue::Old)),
                Chain::new(Some(Queue::Parked)),
            ],
            lengths: [const { Cell::new(0) }; Queue::ALL.len()],
            samples: Samples::new(),
        }
    }

    /// The number of spans that may hold a candidate of this queue.
    #[inline]
    pub fn spans(&self, queue: Queue) -> usize {
        self.lengths[queue as usize].get()
    }

    /// Whether any candidate waits for a look.
    #[inline]
    pub fn any_waiting(&self) -> bool {
        self.spans(Queue::Young) + self.spans(Queue::Old) > 0
    }

    pub fn is_empty(&self) -> bool {
        self.spans(Queue::Parked) == 0 && !self.any_waiting()
    }

    /// Does what `enqueue` does, if the page has a card of that queue already. Says whether it did.
    ///
    /// # Safety
    /// The object must be in a page, and of this generation.
    #[inline(always)]
    pub unsafe fn try_enqueue_fast(&self, object: Object, generation: Generation) -> bool {
        // SAFETY: the caller's promise.
        let span = unsafe { Span::of_slot(object) };
        let cards = span.cards(Queue::waiting(generation));
        let has_any = cards.get() != 0;
        if has_any {
            cards.set(cards.get() | card(span, object));
            self.samples.note_candidate(object);
        }
        has_any
    }

    /// Puts a candidate in the queue where its generation waits for a look.
    #[inline]
    pub fn enqueue(&self, object: Object) {
        self.samples.note_candidate(object);
        self.insert(object, Queue::waiting(Generation::of(object)));
    }

    #[inline(always)]
    pub fn insert(&self, object: Object, queue: Queue) {
        let span = Span::of(object);
        let cards = span.cards(queue);
        if cards.replace(cards.get() | card(span, object)) == 0 {
            self.link(span, queue);
        }
    }

    #[cold]
    #[inline(never)]
    fn link(&self, span: Span, queue: Queue) {
        // SAFETY: a span with no card set is not in the chain, and `forget` comes before it is freed.
        unsafe { self.chains[queue as usize].push(span) };
        self.lengths[queue as usize].set(self.spans(queue) + 1);
    }

    /// Makes a new object's span the newest of the young queue, if it is there. Once the object is a candidate,
    /// it then need not wait behind a backlog.
    #[inline]
    pub fn bring_forward(&self, object: Object) {
        let span = Span::of(object);
        if span.cards(Queue::Young).get() != 0 {
            // SAFETY: a span with a card set is in the chain.
            unsafe { self.chains[Queue::Young as usize].renew(span) };
        }
    }

    /// Clears the cards of a span that has one set.
    fn unlink(&self, span: Span, queue: Queue) {
        span.cards(queue).set(0);
        // SAFETY: a span with a card set is in the chain.
        unsafe { self.chains[queue as usize].remove(span) };
        self.lengths[queue as usize].set(self.spans(queue) - 1);
    }

    /// To be called before a span is freed.
    #[inline]
    pub(super) fn forget(&self, span: Span) {
        for queue in Queue::ALL {
            if span.cards(queue).get() != 0 {
                self.unlink(span, queue);
            }
        }
        self.samples.forget(span);
    }

    /// Starts to read the slots that have a card in the queue's oldest span, or in its newest.
    ///
    /// # Safety
    /// No object may be freed, and none inserted in this queue, while the scan is in use. Its user takes
    /// over the duty to insert again each candidate that it passes and that stays one.
    #[inline(always)]
    pub unsafe fn scan(&self, queue: Queue, end: End) -> Option<Scan<'_>> {
        let span = match end {
            End::Oldest => self.chains[queue as usize].oldest(),
            End::Newest => self.chains[queue as usize].newest(),
        }?;
        Some(Scan {
            candidates: self,
            span,
            queue,
            cards: span.cards(queue).get(),
            slots: span.slots_in(0..0),
            read: 0,
        })
    }

    /// Gives `take` each candidate in the queue's oldest span, and clears its cards. Returns how many
    /// slots it read.
    ///
    /// # Safety
    /// As for `scan`.
    #[inline(always)]
    pub unsafe fn drain_oldest(
        &self,
        queue: Queue,
        mut take: impl FnMut(Object) -> Fallible,
    ) -> Fallible<usize> {
        // SAFETY: the caller's promise.
        let Some(mut scan) = (unsafe { self.scan(queue, End::Oldest) }) else {
            return Ok(0);
        };
        while scan.next_run().is_some() {
            (scan.slots.clone().filter(|slot| slot.is_candidate())).try_for_each(&mut take)?;
        }
        Ok(scan.finish())
    }

    /// Gives `take` each candidate in every queue, and clears the cards. Returns how many slots it read.
    ///
    /// # Safety
    /// As for `scan`.
    #[inline(always)]
    pub unsafe fn drain(&self, mut take: impl FnMut(Object) -> Fallible) -> Fallible<usize> {
        let mut read = 0;
        for queue in Queue::ALL {
            for _ in 0..self.spans(queue) {
                // SAFETY: the caller's promise.
                read += unsafe { self.drain_oldest(queue, &mut take) }?;
            }
        }
        Ok(read)
    }

    #[cfg(gc_verify)]
    pub fn contains(&self, object: Object, queue: Queue) -> bool {
        let span = Span::of(object);
        span.cards(queue).get() & card(span, object) != 0
    }
}

/// The slots of one span, free or not, that have a card of one queue. The cards stay set until `finish`
/// or `stop_before`, so a panic or an early return loses no candidate.
pub(crate) struct Scan<'a> {
    candidates: &'a Candidates,
    span: Span,
    queue: Queue,
    /// The cards after those that `slots` covers.
    cards: u64,
    slots: Slots,
    read: usize,
}

impl Scan<'_> {
    /// Moves on to the next run of cards, if there is one.
    #[inline(always)]
    fn next_run(&mut self) -> Option<()> {
        let first = (self.cards != 0).then(|| self.cards.trailing_zeros())?;
        let end = first + (self.cards >> first).trailing_ones();
        self.cards &= u64::MAX.checked_shl(end).unwrap_or(0);
        self.slots = (self.span).slots_in(first as usize * CARD_BYTES..end as usize * CARD_BYTES);
        self.read += self.slots.len();
        Some(())
    }

    /// Fills `into` with the next candidates of a generation that wait for a look, as far as there are any.
    #[inline(always)]
    pub fn next_waiting<'a>(
        &mut self,
        generation: Generation,
        into: &'a mut [Object],
    ) -> &'a mut [Object] {
        let mut length = 0;
        'filling: while !self.slots.is_empty() || self.next_run().is_some() {
            // A copy stays in registers.
            let mut slots = self.slots.clone();
            while let Some(slot) = slots.next() {
                if slot.awaits_a_look(generation) {
                    into[length] = slot;
                    length += 1;
                    if length == into.len() {
                        self.slots = slots;
                        break 'filling;
                    }
                }
            }
            self.slots = slots;
        }
        &mut into[..length]
    }

    pub fn slot_bytes(&self) -> usize {
        self.span.slot_bytes()
    }

    /// Whether it has given every slot.
    #[inline(always)]
    pub fn is_through(&self) -> bool {
        self.cards == 0 && self.slots.is_empty()
    }

    /// Clears the span's cards. Returns how many slots the scan read.
    #[inline(always)]
    pub fn finish(self) -> usize {
        self.candidates.unlink(self.span, self.queue);
        self.read
    }

    /// Clears the cards before that of a slot that the scan has given.
    #[inline(always)]
    pub fn stop_before(self, slot: Object) {
        let cards = self.span.cards(self.queue);
        cards.set(cards.get() & !(card(self.span, slot) - 1));
    }
}
