//! The candidate buffers: for each generation, the places where a candidate may be.
//!
//! A *card* is a bit in a span's header that stands for 256 bytes of it, and the spans with a card set
//! are chained together. So noting a candidate takes no memory and cannot fail, and a candidate that
//! dies needs no unlisting: its card is only a hint, which a scan checks against the headers.

use super::chain::{Chain, Links};
use super::span::{List, PAGE_BYTES, Round, Slots, Span};
use crate::heap::object::{Generation, Object, Trial, prefetch};
use std::cell::Cell;
use std::ptr::NonNull;

const CACHE_LINE: usize = 64;
const CARD_BYTES: usize = PAGE_BYTES / u64::BITS as usize;

impl Generation {
    #[inline(always)]
    fn list(self) -> List {
        match self {
            Generation::Young => List::Young,
            Generation::Old => List::Old,
        }
    }
}

pub(crate) struct CandidateBuffers {
    /// For each generation, the spans with a card set, in the order in which they got their first.
    spans: [Chain; 2],
    lengths: [Cell<usize>; 2],
    /// Slots where recent candidates were, for the sampler. Their spans are allocated.
    newest: Cell<Option<Object>>,
    sampled: Cell<Option<Object>>,
    round: Cell<Round>,
}

#[inline(always)]
fn card(span: Span, object: Object) -> u64 {
    1 << (span.offset_of(object) / CARD_BYTES)
}

impl CandidateBuffers {
    pub(super) const fn new() -> CandidateBuffers {
        CandidateBuffers {
            spans: [const { Chain::new() }; 2],
            lengths: [const { Cell::new(0) }; 2],
            newest: Cell::new(None),
            sampled: Cell::new(None),
            round: Cell::new(Round::FIRST),
        }
    }

    /// The number of spans that may hold a candidate of this generation.
    #[inline]
    pub fn spans(&self, generation: Generation) -> usize {
        self.lengths[generation as usize].get()
    }

    pub fn is_empty(&self) -> bool {
        self.spans(Generation::Young) + self.spans(Generation::Old) == 0
    }

    /// Notes where a candidate is. Says whether it is the first of its generation in its span.
    #[inline(always)]
    pub fn insert(&self, object: Object) -> bool {
        let (span, generation) = (Span::of(object), Generation::of(object));
        let cards = &span.header().cards[generation as usize];
        let is_first = cards.replace(cards.get() | card(span, object)) == 0;
        if is_first {
            self.link(span, generation);
        }
        is_first
    }

    /// Like `insert`, for a young object in a page. It does nothing, and returns `false`, if the object
    /// is the first in its span.
    ///
    /// # Safety
    /// The object must be in a page.
    #[inline(always)]
    pub unsafe fn try_insert_young(&self, object: Object) -> bool {
        // SAFETY: the caller's promise.
        let span = unsafe { Span::of_slot(object) };
        let cards = &span.header().cards[Generation::Young as usize];
        let has_any = cards.get() != 0;
        if has_any {
            cards.set(cards.get() | card(span, object));
        }
        has_any
    }

    #[cold]
    #[inline(never)]
    fn link(&self, span: Span, generation: Generation) {
        // SAFETY: a span with no card set is not in the chain, and `forget` comes before it is freed.
        unsafe { self.spans[generation as usize].push(span.node(generation.list())) };
        self.lengths[generation as usize].set(self.spans(generation) + 1);
    }

    /// Clears the cards of a span that has one set.
    fn unlink(&self, span: Span, generation: Generation) {
        span.header().cards[generation as usize].set(0);
        // SAFETY: a span with a card set is in the chain.
        unsafe { self.spans[generation as usize].remove(span.node(generation.list())) };
        self.lengths[generation as usize].set(self.spans(generation) - 1);
    }

    /// To be called before a span is freed.
    #[inline]
    pub(super) fn forget(&self, span: Span) {
        for generation in Generation::BOTH {
            if span.header().cards[generation as usize].get() != 0 {
                self.unlink(span, generation);
            }
        }
        for recent in [&self.newest, &self.sampled] {
            if recent.get().is_some_and(|slot| Span::of(slot) == span) {
                recent.set(None);
            }
        }
    }

    /// Starts to read the candidates in the generation's oldest span.
    ///
    /// # Safety
    /// No object may be freed, and none inserted in this generation, while the scan is in use. Its
    /// user takes over the duty to insert again each candidate that it gets and that stays one.
    #[inline(always)]
    pub unsafe fn scan_oldest(&self, generation: Generation) -> Option<Scan<'_>> {
        let node = self.spans[generation as usize].oldest()?;
        // SAFETY: that chain holds spans.
        let span = unsafe { Span::from_node(node, generation.list()) };
        self.prefetch_after(node, generation);
        Some(Scan {
            buffers: self,
            span,
            generation,
            cards: span.header().cards[generation as usize].get(),
            slots: span.slots_in(0..0),
            read: 0,
        })
    }

    /// Scattered candidates each miss the cache. This starts to load the first few in the next span, and
    /// the header of the one after.
    #[inline(always)]
    fn prefetch_after(&self, node: NonNull<Links>, generation: Generation) {
        let chain = &self.spans[generation as usize];
        // SAFETY: both nodes are in that chain, which holds spans.
        let (next, after) = unsafe {
            let Some(next) = chain.after(node) else {
                return;
            };
            (Span::from_node(next, generation.list()), chain.after(next))
        };
        after.inspect(|&after| (0..2).for_each(|line| prefetch(after, line * CACHE_LINE)));
        let mut cards = next.header().cards[generation as usize].get();
        // The processor finds a dense run by itself.
        if cards.count_ones() > 16 {
            return;
        }
        while cards != 0 {
            let card = cards.trailing_zeros() as usize * CARD_BYTES;
            (card..card + CARD_BYTES)
                .step_by(CACHE_LINE)
                .for_each(|at| prefetch(next.0, at));
            cards &= cards - 1;
        }
    }

    pub fn start_round(&self) {
        self.round.set(self.round.get().next());
    }

    pub(super) fn note_filling(&self, span: Span) {
        span.header().filled_in.set(self.round.get());
    }

    /// Whether the oldest young span has been given new objects since the round started.
    pub fn is_oldest_refilled(&self) -> bool {
        let oldest = self.spans[Generation::Young as usize].oldest();
        // SAFETY: that chain holds spans.
        let span = oldest.map(|node| unsafe { Span::from_node(node, List::Young) });
        span.is_some_and(|span| span.header().filled_in.get() == self.round.get())
    }

    /// Makes the generation's oldest span its newest.
    pub fn postpone_oldest(&self, generation: Generation) {
        self.spans[generation as usize].rotate();
    }

    #[inline(always)]
    pub fn note_newest(&self, object: Object) {
        self.newest.set(Some(object));
    }

    /// One of the old candidates, from either end of their buffer. Each `turn` gives another.
    pub fn pick_old(&self, turn: u32) -> Option<Object> {
        let chain = &self.spans[Generation::Old as usize];
        // SAFETY: that chain holds spans.
        let span_of = |node| unsafe { Span::from_node(node, List::Old) };
        // A large object offers no choice within its span, so the choice is among the first few.
        let is_large = |node: &_| span_of(*node).header().slots.get() == 1;
        let oldest = || {
            chain
                .iter()
                .take_while(is_large)
                .take(1 + (turn >> 27) as usize)
                .last()
        };
        let span = span_of(match turn % 2 {
            0 => chain.newest(),
            _ => oldest().or(chain.oldest()),
        }?);
        let cards = span.header().cards[Generation::Old as usize].get();
        let from = turn >> (u32::BITS - u64::BITS.ilog2());
        let card = ((cards.rotate_right(from).trailing_zeros() + from) % u64::BITS) as usize;
        let slots = || span.slots_in(card * CARD_BYTES..(card + 1) * CARD_BYTES);
        let skipped = (turn as usize / 2) % (CARD_BYTES / span.slot_bytes() + 1);
        (slots().skip(skipped).chain(slots())).find(|slot| slot.is_candidate())
    }

    /// The slot of the newest candidate since the last call, and the one that the last call gave.
    /// Either may be free by now, or hold another object.
    pub fn take_recent(&self) -> [Option<Object>; 2] {
        let newest = self.newest.take();
        [newest, self.sampled.replace(newest)]
    }

    #[cfg(gc_verify)]
    pub fn contains(&self, object: Object) -> bool {
        let span = Span::of(object);
        span.header().cards[Generation::of(object) as usize].get() & card(span, object) != 0
    }

    #[cfg(gc_verify)]
    pub(super) fn chained(&self, generation: Generation) -> impl Iterator<Item = Span> {
        let nodes = self.spans[generation as usize].iter();
        // SAFETY: that chain holds spans.
        nodes.map(move |node| unsafe { Span::from_node(node, generation.list()) })
    }
}

/// The candidates of one generation in one span. Their cards stay set until `finish` or `stop_before`,
/// so a panic or an early return loses none.
pub(crate) struct Scan<'a> {
    buffers: &'a CandidateBuffers,
    span: Span,
    generation: Generation,
    /// The cards after those that `slots` covers.
    cards: u64,
    slots: Slots,
    read: usize,
}

impl Scan<'_> {
    pub fn slot_bytes(&self) -> usize {
        self.span.slot_bytes()
    }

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

    #[inline(always)]
    fn next_where(&mut self, is_wanted: impl Fn(Object) -> bool) -> Option<Object> {
        loop {
            let Some(slot) = self.slots.next() else {
                self.next_run()?;
                continue;
            };
            if is_wanted(slot) & slot.has_candidate_state(self.generation) && slot.count() != 0 {
                return Some(slot);
            }
        }
    }

    /// The next candidate that no collection has reached.
    #[inline(always)]
    pub fn next_idle(&mut self) -> Option<Object> {
        self.next_where(|slot| slot.is(Trial::Idle))
    }

    /// Clears the span's cards. Returns how many slots the scan read.
    #[inline(always)]
    pub fn finish(self) -> usize {
        self.buffers.unlink(self.span, self.generation);
        self.read
    }

    /// Like `finish`, for young candidates that have all become old.
    pub fn finish_as_old(self) -> usize {
        let [young, old] = &self.span.header().cards;
        if old.replace(old.get() | young.get()) == 0 {
            self.buffers.link(self.span, Generation::Old);
        }
        self.finish()
    }

    /// Clears the cards before that of a candidate that the scan has given.
    #[inline(always)]
    pub fn stop_before(self, candidate: Object) {
        let cards = &self.span.header().cards[self.generation as usize];
        cards.set(cards.get() & !(card(self.span, candidate) - 1));
    }
}

impl Iterator for Scan<'_> {
    type Item = Object;

    #[inline(always)]
    fn next(&mut self) -> Option<Object> {
        self.next_where(|_| true)
    }
}
