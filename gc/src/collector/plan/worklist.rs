//! The objects that an incremental pass has yet to trace, a few at a time.

use crate::collector::cycle::{BATCH, Entries, Walker};
use crate::collector::rc::{Heap, SegmentedStack};
use crate::heap::{Cursor, Extent, Object, OutOfMemory};

/// An object that is too large for one slice, and is traced in windows.
struct Huge {
    object: Object,
    cursor: Cursor,
    buffers: usize,
    has_edges: bool,
}

/// What tracing has found.
pub(super) enum Found {
    /// An edge to an object that is not dead.
    Edge(Object),
    /// An object that has no edge.
    DeadEnd(Object),
}

/// The pass pins everything in it.
pub(super) struct Worklist {
    stack: SegmentedStack<Object>,
    huge: Option<Huge>,
}

impl Worklist {
    pub const fn new() -> Worklist {
        Worklist {
            stack: SegmentedStack::new(),
            huge: None,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.stack.is_empty() && self.huge.is_none()
    }

    #[inline(always)]
    pub fn push(&mut self, object: Object) -> Result<(), OutOfMemory> {
        object.prefetch_value();
        self.stack.push(object)
    }

    /// Traces a batch of objects, or a window of a huge one, and gives `follow` what it finds.
    /// It does about `budget` work at most.
    #[inline(always)]
    pub fn trace_some(
        &mut self,
        heap: &Heap,
        walker: &mut Walker,
        entries: Entries,
        budget: usize,
        mut follow: impl FnMut(&mut Worklist, Found) -> Result<(), OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        heap.tracing(|| match self.huge.take() {
            Some(huge) => (self.trace_window(heap, walker, huge, budget)?)
                .map_or(Ok(()), |object| follow(self, Found::DeadEnd(object))),
            None => self.trace_batch(heap, walker, entries, budget, &mut follow),
        })?;
        walker.refuel(budget);
        let edges = &mut walker.visitor.edges;
        walker.effort.steps += edges.len() as u64;
        (edges.iter().take(BATCH * 4)).for_each(|target| target.prefetch());
        for &target in edges.iter().filter(|target| !target.is_dead()) {
            follow(self, Found::Edge(target))?;
        }
        edges.clear();
        Ok(())
    }

    #[inline(always)]
    fn trace_batch(
        &mut self,
        heap: &Heap,
        walker: &mut Walker,
        entries: Entries,
        budget: usize,
        follow: &mut impl FnMut(&mut Worklist, Found) -> Result<(), OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        walker.refuel(budget);
        for _ in 0..BATCH.min(budget) {
            let Some(object) = self.stack.pop() else {
                break;
            };
            walker.effort.traced += 1;
            let edges = walker.visitor.edges.len();
            if !object.is_traceable() {
                // A lent key's entries are not in its value.
                walker.report_entries(object, entries)?;
            // SAFETY: checked just above.
            } else if unsafe { walker.trace(heap, object, entries) }? == Extent::Cut {
                walker.report_entries(object, entries)?;
                self.huge = Some(Huge {
                    object,
                    cursor: Cursor::default(),
                    buffers: 0,
                    has_edges: walker.visitor.edges.len() > edges,
                });
                break;
            } else if walker.visitor.edges.len() == edges {
                follow(self, Found::DeadEnd(object))?;
            }
        }
        Ok(())
    }

    /// Returns the object if that was its last window, and none had an edge.
    #[inline(never)]
    fn trace_window(
        &mut self,
        heap: &Heap,
        walker: &mut Walker,
        huge: Huge,
        budget: usize,
    ) -> Result<Option<Object>, OutOfMemory> {
        let object = huge.object;
        if !object.is_traceable() {
            return Ok(None);
        }
        // SAFETY: checked just above.
        let (next, buffers) = unsafe { walker.trace_window(object, huge.cursor, budget) }?;
        let buffers = huge.buffers.saturating_add(buffers);
        let has_edges = huge.has_edges || !walker.visitor.edges.is_empty();
        match next {
            Some(cursor) => {
                self.huge = Some(Huge {
                    object,
                    cursor,
                    buffers,
                    has_edges,
                });
            }
            None => _ = heap.record_buffers(object, buffers),
        }
        Ok((next.is_none() && !has_edges).then_some(object))
    }
}
