//! Tracing part of a value, when its collections are too long for the visitor's *fuel*, which is
//! the number of elements that it may still walk.
//!
//! A `trace` cannot be paused, so a huge value is traced many times, each time through a *window*: the
//! collections skip to a cursor, report some elements, and skip the rest. With no window open, a
//! collection that is too long reports no element, and its buffers are estimated.

use super::visitor::{Extent, Mark, Visitor};
use crate::heap::OutOfMemory;
use std::cell::Cell;
use std::cmp::Ordering;
use std::mem;

/// A cursor can point this many collections deep. Deeper ones are walked whole.
const LEVELS: usize = 4;

/// How a collection gets to its nth element.
#[derive(Clone, Copy)]
pub(crate) enum Seek {
    Direct,
    /// By reading through a table.
    Scanning,
    /// By following pointers.
    Linked,
}

impl Seek {
    /// Skipping this many elements costs about as much as reporting one.
    fn skips_per_element(self) -> usize {
        match self {
            Seek::Direct => usize::MAX,
            Seek::Scanning => 16,
            Seek::Linked => 3,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// Numbers the collections in the value, or in one element of the collection above.
    collection: usize,
    element: usize,
}

/// Where in a value a window starts. The default is its beginning.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    path: [Place; LEVELS],
    depth: usize,
    /// The boxes and collections that the last window passed without reporting them. The next must pass
    /// about as many, so it reports that many elements too, which keeps the whole linear.
    passed: usize,
}

#[derive(Clone, Copy)]
enum Phase {
    /// What is reported now was in an earlier window.
    Seeking,
    Reporting,
    /// What has been reported since the mark belongs to a later window, which starts at the cursor.
    Stopped(Mark, Cursor),
}

pub(super) struct Window {
    phase: Phase,
    /// What the visitor held when the window opened.
    start: Mark,
    /// Where reporting is to start, and where the `trace` is now.
    target: Cursor,
    here: Cursor,
    /// The elements that it may still report.
    left: usize,
    walked: usize,
    passed: usize,
}

impl Window {
    fn enter(&mut self, cost: usize) {
        self.walked += cost;
        if !matches!(self.phase, Phase::Reporting) {
            self.passed += cost;
        }
    }
}

/// One collection's progress.
pub(crate) struct Part {
    /// The elements to pass over before the first call of `next_in_part`.
    pub skip: usize,
    taken: usize,
}

impl Visitor {
    /// Reports about `elements` elements from `cursor` on. Returns where the next window starts, if
    /// anything is left, and the number of elements walked.
    pub fn gather_window(
        &mut self,
        cursor: Cursor,
        elements: usize,
        trace: impl Fn(&mut Visitor),
    ) -> Result<(Option<Cursor>, usize), OutOfMemory> {
        let outcome = Cell::new((None, 0));
        self.gather(|visitor| {
            // With no fuel, every collection asks the window which of its elements to trace.
            visitor.fuel = 0;
            visitor.window = Some(Window {
                phase: match cursor.depth {
                    0 => Phase::Reporting,
                    _ => Phase::Seeking,
                },
                start: visitor.mark(),
                target: cursor,
                here: Cursor::default(),
                left: elements.max(cursor.passed).clamp(1, usize::MAX / 4),
                walked: 0,
                passed: 0,
            });
            trace(visitor);
            outcome.set(visitor.close_window());
        })?;
        let (next, walked) = outcome.get();
        Ok((next, walked.saturating_add(usize::MAX - self.fuel)))
    }

    fn close_window(&mut self) -> (Option<Cursor>, usize) {
        self.fuel = usize::MAX;
        let Some(window) = self.window.take() else {
            return (None, 0);
        };
        let (end, next) = match window.phase {
            Phase::Seeking => (window.start, None),
            Phase::Reporting => (self.mark(), None),
            Phase::Stopped(mark, cursor) => {
                let passed = window.passed;
                (mark, Some(Cursor { passed, ..cursor }))
            }
        };
        self.rewind(end);
        (next, window.walked)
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
        self.try_spend(elements) || self.may_walk_without_fuel(elements)
    }

    #[cold]
    fn may_walk_without_fuel(&mut self, elements: usize) -> bool {
        if let Some(window) = &mut self.window {
            window.enter(elements);
        }
        self.goes_on_without_fuel()
    }

    /// Says whether a window is open. If none is, the value is cut short here.
    #[cold]
    pub fn goes_on_without_fuel(&mut self) -> bool {
        if self.window.is_none() {
            self.extent = Extent::Cut;
            self.leave_unfinished();
        }
        self.window.is_some()
    }

    /// Runs `trace` on parts that were put off, which no window splits, while a window may be open.
    pub(super) fn outside_window(&mut self, trace: impl FnOnce(&mut Visitor)) {
        let Some(mut window) = self.window.take() else {
            return trace(self);
        };
        if let Phase::Stopped(mark, _) = window.phase {
            self.rewind(mark);
        }
        let run = mem::take(&mut self.run);
        self.fuel = usize::MAX;
        trace(self);
        window.enter(usize::MAX - self.fuel);
        if let Phase::Stopped(mark, _) = &mut window.phase {
            *mark = self.mark();
        }
        (self.window, self.run, self.fuel) = (Some(window), run, 0);
    }

    /// Starts on a collection, with a window open.
    pub fn begin_part(&mut self, length: usize, seek: Seek) -> Part {
        let mut part = Part { skip: 0, taken: 0 };
        self.end_run();
        let Some(window) = &mut self.window else {
            return part;
        };
        window.enter(1);
        let level = window.here.depth;
        window.here.depth += 1;
        match (window.phase, window.here.path.get(level)) {
            (Phase::Stopped(..), _) => part.skip = length,
            (Phase::Seeking, Some(here)) => {
                let target = window.target.path[level];
                let order = here.collection.cmp(&target.collection);
                part.skip = match order {
                    Ordering::Less => length,
                    Ordering::Equal => target.element.min(length),
                    Ordering::Greater => 0,
                };
                if order.is_eq() {
                    // A longer window keeps the skipping in proportion to the reporting.
                    let cost = part.skip / seek.skips_per_element();
                    window.left = window.left.max(cost);
                    window.walked += cost;
                }
                if order.is_gt() || order.is_eq() && level + 1 == window.target.depth {
                    self.start_reporting();
                }
            }
            _ => {}
        }
        part
    }

    fn start_reporting(&mut self) {
        if let Some(window) = &mut self.window {
            window.phase = Phase::Reporting;
            let start = window.start;
            self.rewind(start);
        }
    }

    /// Says whether to trace the collection's next element.
    #[inline(always)]
    pub fn next_in_part(&mut self, part: &mut Part) -> bool {
        match self.run.checked_sub(1) {
            Some(left) => self.run = left,
            None => return self.next_outside_a_run(part),
        }
        true
    }

    /// A *run* is the elements that are charged to the window in advance, so that `next_in_part` need only
    /// count down. This refunds those that were not traced.
    fn end_run(&mut self) {
        let unused = mem::take(&mut self.run);
        if let Some(window) = self.window.as_mut().filter(|_| unused > 0) {
            window.here.path[window.here.depth - 1].element -= unused;
            window.left += unused;
            window.walked -= unused;
        }
    }

    fn next_outside_a_run(&mut self, part: &mut Part) -> bool {
        let mark = self.mark();
        let Some(window) = &mut self.window else {
            return false;
        };
        let level = window.here.depth - 1;
        part.taken += 1;
        window.walked += 1;
        if let Some(below) = window.here.path.get_mut(level + 1) {
            below.collection = 0;
        }
        let Some(here) = window.here.path.get_mut(level) else {
            return true;
        };
        here.element = match part.taken {
            1 => part.skip,
            _ => here.element + 1,
        };
        match window.phase {
            Phase::Stopped(..) => return false,
            // The element that the cursor pointed into has changed since the last window.
            Phase::Seeking if part.taken > 1 => self.start_reporting(),
            Phase::Seeking => {}
            Phase::Reporting if window.left == 0 => {
                window.phase = Phase::Stopped(mark, window.here);
                return false;
            }
            Phase::Reporting => {
                self.run = mem::take(&mut window.left) - 1;
                here.element += self.run;
                window.walked += self.run;
            }
        }
        true
    }

    pub fn end_part(&mut self) {
        self.end_run();
        if let Some(window) = &mut self.window {
            window.here.depth -= 1;
            if let Some(here) = window.here.path.get_mut(window.here.depth) {
                here.collection += 1;
            }
        }
    }
}
