//! A few objects of different ages, which stand for the rest when the heap looks for buffers that have grown.

use super::span::Span;
use crate::heap::object::Object;
use std::cell::Cell;

/// Each is a slot in an allocated span. It may be free by now, or hold another object.
pub(crate) struct Samples {
    candidate: Cell<Option<Object>>,
    /// The last newborn to be noted, the one before it, and the first since `restart`.
    newborns: [Cell<Option<Object>>; 3],
}

impl Samples {
    pub(super) const fn new() -> Samples {
        Samples {
            candidate: Cell::new(None),
            newborns: [const { Cell::new(None) }; 3],
        }
    }

    #[inline(always)]
    pub(super) fn note_candidate(&self, object: Object) {
        self.candidate.set(Some(object));
    }

    pub fn note_newborn(&self, object: Object) {
        let [last, previous, first] = &self.newborns;
        previous.set(last.replace(Some(object)));
        first.set(first.get().or(Some(object)));
    }

    pub fn restart(&self) {
        self.newborns[2].set(None);
    }

    fn places(&self) -> impl Iterator<Item = &Cell<Option<Object>>> {
        self.newborns.iter().chain([&self.candidate])
    }

    /// No object may be freed while the iterator is in use.
    pub fn iter(&self) -> impl Iterator<Item = Object> {
        self.places().filter_map(Cell::get)
    }

    /// To be called before a span is freed.
    #[inline]
    pub(super) fn forget(&self, span: Span) {
        for place in self.places() {
            place.set(place.get().filter(|&slot| Span::of(slot) != span));
        }
    }
}
