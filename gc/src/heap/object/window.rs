//! Tracing part of a value, when its collections are too long for the visitor's *fuel*, which is
//! the number of elements that it may still walk.
//!
//! A `trace` cannot be paused, so a huge value is traced many times, each time through a *window*: the
//! collections skip to a cursor, report some elements, and skip the rest. With no window open, a
//! collection that is too long reports no element, and its buffers are estimated.

use super::Object;
use super::visitor::{CUT, Visitor};
use crate::heap::Fallible;
use std::mem;

/// A cursor can point this many collections deep. Deeper ones are walked whole.
const LEVELS: usize = 4;

/// How a collection gets to its nth element, and how many it can skip for the cost of reporting one.
#[derive(Clone, Copy)]
pub(crate) enum Seek {
    Direct = i32::MAX as isize,
    /// By reading through a table.
    Scanning = 16,
    /// By following pointers.
    Linked = 3,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    /// Numbers the collections in the value, or in one element of the collection above.
    collection: usize,
    pub element: usize,
}

/// The element after which a window starts. The default is the beginning of the value.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    path: [Place; LEVELS],
    depth: usize,
    /// The boxes and collections that the last window passed without reporting them. The next must pass
    /// about as many, so it reports that many elements too, which keeps the whole linear.
    passed: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    /// What is reported now was in an earlier window.
    #[default]
    Seeking,
    Reporting,
    /// What is reported now belongs to a later window.
    Stopped,
}

#[derive(Default)]
pub(super) struct Window {
    phase: Phase,
    /// How many of the visitor's edges are to be kept, while it is not reporting.
    kept: usize,
    /// Where this window starts, or, once it has stopped, where the next one does.
    cursor: Cursor,
    /// The collections that the `trace` is inside.
    depth: usize,
    /// The elements to report.
    size: usize,
    /// It includes `Visitor::elements_left`, so that an element need only count that down.
    walked: usize,
}

impl Window {
    /// Drops the edges that an earlier window reported, and returns the number of elements to report.
    fn start_reporting(&mut self, edges: &mut Vec<Object>) -> usize {
        edges.truncate(self.kept);
        self.phase = Phase::Reporting;
        self.walked += self.size;
        self.size
    }
}

impl Visitor {
    /// Reports about `elements` elements from `cursor` on. Returns where the next window starts, if
    /// anything is left, and the number of elements walked. What it adds to `owned_bytes` means nothing.
    pub fn gather_window(
        &mut self,
        cursor: Cursor,
        elements: usize,
        trace: impl Fn(&mut Visitor),
    ) -> Fallible<(Option<Cursor>, usize)> {
        // With no fuel, every collection asks the window which of its elements to trace.
        self.fuel = 0;
        let outcome = self.gather(|visitor| {
            let window = visitor.window.insert(Window {
                kept: visitor.edges.len(),
                cursor,
                size: elements.max(cursor.passed).clamp(1, usize::MAX / 4),
                ..Window::default()
            });
            window.cursor.passed = 0;
            (visitor.elements_left, visitor.collections) = (1, 0);
            if cursor.depth == 0 {
                visitor.elements_left = window.start_reporting(&mut visitor.edges);
            }
            trace(visitor);
        });
        self.fuel = usize::MAX;
        let window = self.window.take().unwrap_or_default();
        if window.phase != Phase::Reporting {
            self.edges.truncate(window.kept);
        }
        let next = (window.phase == Phase::Stopped).then_some(window.cursor);
        outcome.map(|_| (next, window.walked + 1 - self.elements_left))
    }

    /// Takes the fuel for some elements, if there is enough.
    #[inline(always)]
    pub fn try_spend(&mut self, elements: usize) -> bool {
        let left = self.fuel.checked_sub(elements);
        left.inspect(|&left| self.fuel = left).is_some()
    }

    /// Says whether to walk a part that cannot be split, such as a box, and costs this many elements.
    #[inline(always)]
    pub fn may_walk(&mut self, elements: usize) -> bool {
        self.try_spend(elements) || self.charge_window(elements)
    }

    /// Says whether a window is open, and charges it. If none is, the value is cut short here.
    #[cold]
    pub fn charge_window(&mut self, elements: usize) -> bool {
        let Some(window) = &mut self.window else {
            self.missed |= CUT;
            return false;
        };
        window.walked += elements;
        if window.phase != Phase::Reporting {
            window.cursor.passed += elements;
        }
        true
    }

    /// Runs `trace` on a part that no window splits, unless it lies outside the one that is open.
    pub(super) fn unsplit(&mut self, trace: impl FnOnce(&mut Visitor)) {
        let Some(mut window) = self.window.take() else {
            return trace(self);
        };
        if window.phase == Phase::Reporting {
            self.fuel = usize::MAX;
            trace(self);
            window.walked += usize::MAX - self.fuel;
        }
        (self.window, self.fuel) = (Some(window), 0);
    }

    /// Starts on a collection, with a window open. Returns the first element to trace, which may be its end.
    pub fn begin_collection(&mut self, length: usize, seek: Seek) -> Place {
        let mut place = Place::default();
        let Some(window) = &mut self.window else {
            return place;
        };
        let level = window.depth;
        window.depth += 1;
        place.collection = mem::take(&mut self.collections);
        place.element = match window.phase {
            Phase::Reporting => 0,
            Phase::Seeking if place.collection == window.cursor.path[level].collection => {
                let is_innermost = window.depth == window.cursor.depth;
                let target = window.cursor.path[level].element + usize::from(is_innermost);
                // A longer window keeps the skipping in proportion to the reporting.
                let cost = target.min(length) / seek as usize;
                window.size = window.size.max(cost);
                window.walked += cost;
                if is_innermost || target >= length {
                    self.elements_left = window.start_reporting(&mut self.edges);
                }
                target
            }
            Phase::Seeking | Phase::Stopped => length,
        };
        place
    }

    /// Says whether to trace the element after this one.
    #[inline(always)]
    pub fn end_element(&mut self, place: Place) -> bool {
        self.collections = 0;
        self.elements_left -= 1;
        self.elements_left > 0 || self.ask_window(place)
    }

    /// `end_element`, for one that is the last to report, or is not reported.
    #[cold]
    fn ask_window(&mut self, place: Place) -> bool {
        let Some(window) = &mut self.window else {
            return false;
        };
        (self.elements_left, window.walked) = (1, window.walked + 1);
        match window.phase {
            // The element that the cursor pointed into has changed since the last window.
            Phase::Seeking => self.elements_left = window.start_reporting(&mut self.edges),
            Phase::Reporting if window.depth <= LEVELS => {
                (window.phase, window.kept) = (Phase::Stopped, self.edges.len());
                window.cursor.depth = window.depth;
            }
            Phase::Reporting | Phase::Stopped => {}
        }
        // Each collection around the last element adds its own place, as the `trace` leaves it.
        if window.phase == Phase::Stopped {
            window.cursor.path[window.depth - 1] = place;
        }
        window.phase != Phase::Stopped
    }

    pub fn end_collection(&mut self, place: Place) {
        if let Some(window) = &mut self.window {
            (window.depth, self.collections) = (window.depth - 1, place.collection + 1);
        }
    }
}
