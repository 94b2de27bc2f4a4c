//! The search for strongly connected components: path-based (Gabow, 2000), without recursion, and resumable.

use super::{BATCH, Entries, Region};
use crate::collector::rc::{Heap, SegmentedStack};
use crate::heap::{Extent, Fallible, Hold, Object, OutOfMemory, Role, Trial, try_reserve};

/// A run of the path that is known to be strongly connected. The scratch number of each object in it is
/// a position in it.
#[derive(Clone, Copy)]
struct Run {
    start: usize,
    inner_edges: u64,
    /// The length of `edges` below those that lead out of it.
    edges_below: usize,
}

#[derive(Clone, Copy)]
pub(in crate::collector) struct Component {
    pub size: usize,
    /// The edges between its objects, when each was visited.
    pub inner_edges: u64,
    /// Whether one of its objects waits for a look. In a pass, it has then lost a handle since the pass began.
    pub was_used: bool,
}

#[derive(Default)]
pub(in crate::collector) struct Components {
    /// The incremental pass's search pins its objects, which tells them from those of a search that
    /// runs within one pause.
    pub hold: Hold,
    /// Holds the objects until the search ends. From then on, `found` does.
    objects: SegmentedStack<Object>,
    next_object: usize,
    /// Visited objects whose component is not known yet.
    path: SegmentedStack<Object>,
    runs: SegmentedStack<Run>,
    /// The edges that are yet to be followed.
    edges: SegmentedStack<Object>,
    /// The index in `path` of a finished component that is on its way to `found`.
    closing: Option<usize>,
    /// Sinks first, so popping gives sources first.
    found: SegmentedStack<Object>,
    components: SegmentedStack<Component>,
    /// How much of `found` is from earlier searches.
    found_before: usize,
}

impl Components {
    /// Takes a little working memory while there is some, for the time when there is none.
    /// Says whether there was.
    pub fn reserve(&mut self) -> bool {
        let items = Region::SMALL_GROUP;
        self.objects.reserve(items)
            & self.path.reserve(items)
            & self.edges.reserve(items)
            & self.found.reserve(items)
            & self.runs.reserve(items)
            & self.components.reserve(items)
    }

    /// Takes over an unmarked member, unless there is no memory.
    #[inline]
    pub fn add(&mut self, object: Object) -> Fallible {
        if self.objects.is_empty() {
            self.found_before = self.found.len();
        }
        self.objects.push(object)?;
        object.advance(Trial::Unvisited);
        if self.hold == Hold::Pinned {
            object.pin();
        }
        Ok(())
    }

    /// Takes over a list of members. Their components will come before any that were found earlier.
    pub fn adopt(&mut self, members: &mut Vec<Object>) -> Fallible {
        while let Some(&member) = members.last() {
            self.add(member)?;
            members.pop();
        }
        Ok(())
    }

    /// Searches until the walker's work reaches `limit`, and says whether the search has ended.
    pub fn search(&mut self, heap: &Heap, region: &mut Region, limit: u64) -> Fallible<bool> {
        region.walker.refuel(region.walker.work_until(limit));
        heap.tracing(|| {
            while region.walker.work() < limit {
                region.walker.step(1);
                if !region.huge.is_empty() {
                    // The last object's edges must all be known before any is followed.
                    region.trace_window(region.walker.work_until(limit).max(1))?;
                    self.take_edges(region, usize::MAX)?;
                } else if let Some(start) = self.closing {
                    self.close_some(start, region)?;
                } else if let Some(run) = self.runs.top() {
                    self.advance(heap, run, region)?;
                } else if let Some(object) = self.objects.get(self.next_object) {
                    self.next_object += 1;
                    if object.is(Trial::Unvisited) {
                        self.visit(heap, object, region)?;
                    }
                } else {
                    self.objects.clear();
                    self.next_object = 0;
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    #[inline(always)]
    fn visit(&mut self, heap: &Heap, object: Object, region: &mut Region) -> Fallible {
        if object.is_traceable() {
            region.walker.traced += 1;
            // SAFETY: checked just above.
            if unsafe { region.walker.trace(heap, object, Entries::All) }? == Extent::Cut {
                region.trace_in_windows(object, Entries::All)?;
            }
        }
        let own = Run {
            start: self.path.len(),
            inner_edges: 0,
            edges_below: self.edges.len(),
        };
        let last_start = self.runs.top().map_or(own.start, |run| run.start);
        let edges_back = self.take_edges(region, last_start)?;
        let position = match self.runs.top_mut().filter(|_| edges_back > 0) {
            Some(run) => {
                // The edge that led here is inside the run too.
                run.inner_edges += edges_back + 1;
                run.start
            }
            None => self.runs.push(own).map(|()| own.start)?,
        };
        object.advance(Trial::OnPath);
        (region.scratch).set(object, u32::try_from(position).map_err(|_| OutOfMemory)?)?;
        self.path.push(object)
    }

    /// Keeps the reported edges that are yet to be followed. Those that lead back to the path, at `from` or
    /// later, need no following, and it returns their number.
    #[inline(always)]
    fn take_edges(&mut self, region: &mut Region, from: usize) -> Fallible<u64> {
        region.walker.step(region.walker.visitor.edges.len());
        let mut edges_back = 0;
        while let Some(target) = region.walker.visitor.edges.pop() {
            if !target.is(self.hold) {
            } else if target.is(Trial::OnPath) && region.scratch.get(target) as usize >= from {
                edges_back += 1;
            } else if target.is(Trial::Unvisited) || target.is(Trial::OnPath) {
                target.prefetch_value();
                self.edges.push(target)?;
            }
        }
        Ok(edges_back)
    }

    /// Follows one edge from the last run, or closes it.
    #[inline(always)]
    fn advance(&mut self, heap: &Heap, run: Run, region: &mut Region) -> Fallible {
        let Some(target) = (self.edges.top()).filter(|_| self.edges.len() > run.edges_below) else {
            self.runs.pop();
            self.closing = Some(run.start);
            return self.components.push(Component {
                size: self.path.len() - run.start,
                inner_edges: run.inner_edges,
                was_used: false,
            });
        };
        if target.is(Trial::OnPath) && run.start > region.scratch.get(target) as usize {
            // One run a step, so that closing a long ring can span slices.
            self.runs.pop();
            self.add_inner_edges(run.inner_edges + 1);
            return Ok(());
        }
        self.edges.pop();
        if target.is(Trial::Unvisited) {
            return self.visit(heap, target, region);
        }
        self.add_inner_edges(u64::from(target.is(Trial::OnPath)));
        Ok(())
    }

    #[inline(always)]
    fn add_inner_edges(&mut self, edges: u64) {
        if let Some(run) = self.runs.top_mut() {
            run.inner_edges += edges;
        }
    }

    #[inline(always)]
    fn close_some(&mut self, start: usize, region: &mut Region) -> Fallible {
        let objects = (self.path.len() - start).min(BATCH);
        let mut was_used = false;
        for object in self.path.drain().take(objects) {
            was_used |= object.is(Role::Candidate);
            object.advance(Trial::Placed);
            self.found.push(object)?;
        }
        if let Some(component) = self.components.top_mut() {
            component.was_used |= was_used;
        }
        region.walker.step(objects);
        if self.path.len() == start {
            self.closing = None;
        }
        Ok(())
    }

    /// The number of components that wait.
    pub fn len(&self) -> usize {
        self.components.len()
    }

    /// The next component: one that no other points at.
    pub fn next(&self) -> Option<Component> {
        self.components.top()
    }

    /// Hands over an object of the next component, with no pin, and says whether it was the last.
    #[inline]
    pub fn take_one(&mut self) -> Option<(Object, bool)> {
        let next = self.components.top_mut()?;
        next.size -= 1;
        let is_last = next.size == 0;
        if is_last {
            self.components.pop();
        }
        (self.found.peek_near(BATCH / 2)).inspect(|ahead| ahead.prefetch());
        let object = self.found.pop()?;
        if self.hold == Hold::Pinned {
            object.unpin();
        }
        Some((object, is_last))
    }

    /// Hands over the next component, and says whether there was one.
    pub fn take_next(&mut self, into: &mut Vec<Object>) -> Fallible<bool> {
        let Some(Component { size, .. }) = self.next() else {
            return Ok(false);
        };
        try_reserve(into, size)?;
        into.extend((0..size).filter_map(|_| Some(self.take_one()?.0)));
        Ok(true)
    }

    /// Makes a candidate of every object that it still holds.
    pub fn abandon(&mut self, heap: &Heap) {
        if !self.objects.is_empty() {
            while self.found.len() > self.found_before {
                self.found.pop();
            }
        }
        for object in self.objects.drain().chain(self.found.drain()) {
            // SAFETY: each is in one of these two lists, once, and the others are cleared below.
            unsafe { heap.unpin_and_let_go(object) };
        }
        self.path.clear();
        self.runs.clear();
        self.edges.clear();
        self.components.clear();
        (self.next_object, self.closing) = (0, None);
    }

    #[cfg(gc_verify)]
    pub fn held(&self) -> impl Iterator<Item = Object> {
        self.objects.iter().chain(self.found.iter())
    }
}
