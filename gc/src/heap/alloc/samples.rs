//! A few objects of different ages, which stand for the rest when the heap estimates its buffers.

use super::span::Span;
use crate::heap::object::Object;
use std::cell::Cell;

/// Each is a slot in an allocated span. It may be free by now, or hold another object.
///
/// They are the last newborn to be noted, the one before it, the first since `restart`, the object whose
/// allocation brought a tick, and the last candidate.
pub(crate) struct Samples([Cell<Option<Object>>; 5]);

impl Samples {
    pub(super) const fn new() -> Samples {
        Samples([const { Cell::new(None) }; 5])
    }

    #[inline(always)]
    pub(super) fn note_candidate(&self, object: Object) {
        let [.., candidate] = &self.0;
        candidate.set(Some(object));
    }

    pub fn note_newborn(&self, object: Object) {
        let [last, previous, first, ..] = &self.0;
        previous.set(last.replace(Some(object)));
        first.set(first.get().or(Some(object)));
    }

    pub fn restart(&self) {
        let [_, _, first, ..] = &self.0;
        first.set(None);
    }

    /// A tick takes this one, and its own allocation puts the next in its place.
    #[inline(always)]
    pub fn of_tick(&self) -> &Cell<Option<Object>> {
        let [.., of_tick, _] = &self.0;
        of_tick
    }

    /// All but `of_tick`. No object may be freed while the iterator is in use.
    pub fn recent(&self) -> impl Iterator<Item = Object> {
        let [last, previous, first, _, candidate] = &self.0;
        [last, previous, first, candidate]
            .into_iter()
            .filter_map(Cell::get)
    }

    /// To be called before a span is freed.
    #[inline]
    pub(super) fn forget(&self, span: Span) {
        for place in &self.0 {
            place.set(place.get().filter(|&slot| Span::of(slot) != span));
        }
    }
}
