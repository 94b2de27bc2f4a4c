//! The objects that an incremental pass has yet to trace, a few at a time.

use crate::collector::cycle::{BATCH, Entries, Scope, Walker};
use crate::collector::rc::{Heap, SegmentedStack};
use crate::heap::{Cursor, Extent, Object, OutOfMemory, Trial};

/// An object that is too large for one slice, and is traced in windows.
struct Huge {
    object: Object,
    cursor: Cursor,
    buffers: usize,
    /// Whether it is being counted, and no edge so far may lead to a cycle.
    is_dead_end: bool,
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

    /// Traces a batch of objects, or a window of a huge one, and gives `follow` each edge to an object
    /// that is not dead. It does about `budget` work at most.
    ///
    /// An object that is being counted, and turns out to lead to no cycle, is marked.
    #[inline(always)]
    pub fn trace_some(
        &mut self,
        heap: &Heap,
        walker: &mut Walker,
        entries: Entries,
        budget: usize,
        mut follow: impl FnMut(&mut Worklist, Object) -> Result<(), OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        walker.refuel(budget);
        let end = walker.effort.traced + BATCH.min(budget) as u64;
        heap.tracing(|| {
            // Along a chain, each round has one object.
            loop {
                match self.huge.take() {
                    Some(huge) => self.trace_window(heap, walker, huge, budget),
                    None => self.trace_batch(heap, walker, entries, budget),
                }?;
                let edges = &mut walker.visitor.edges;
                walker.effort.steps += edges.len() as u64;
                let is_narrow = edges.len() < BATCH;
                if is_narrow {
                    self.follow_each(edges, &mut follow)?;
                } else {
                    for run in edges.chunks(4 * BATCH) {
                        run.iter().for_each(|target| target.prefetch());
                        self.follow_each(run, &mut follow)?;
                    }
                }
                edges.clear();
                let has_more = !self.stack.is_empty() && self.huge.is_none();
                if !(is_narrow && has_more && walker.effort.traced < end) {
                    return Ok(());
                }
            }
        })
    }

    #[inline(always)]
    fn follow_each(
        &mut self,
        edges: &[Object],
        follow: &mut impl FnMut(&mut Worklist, Object) -> Result<(), OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        let mut alive = edges.iter().filter(|target| !target.is_dead());
        alive.try_for_each(|&target| follow(self, target))
    }

    #[inline(always)]
    fn trace_batch(
        &mut self,
        heap: &Heap,
        walker: &mut Walker,
        entries: Entries,
        budget: usize,
    ) -> Result<(), OutOfMemory> {
        for _ in 0..BATCH.min(budget) {
            let Some(object) = self.stack.pop() else {
                break;
            };
            walker.effort.traced += 1;
            let edges = walker.visitor.edges.len();
            let is_dead_end =
                |walker: &Walker| walker.visitor.edges.len() == edges && object.is(Trial::Counted);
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
                    is_dead_end: is_dead_end(walker),
                });
                break;
            } else if is_dead_end(walker) {
                object.advance(Trial::Marked);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn trace_window(
        &mut self,
        heap: &Heap,
        walker: &mut Walker,
        mut huge: Huge,
        budget: usize,
    ) -> Result<(), OutOfMemory> {
        let object = huge.object;
        if !object.is_traceable() {
            return Ok(());
        }
        // SAFETY: checked just above.
        let (next, buffers) = unsafe { walker.trace_window(object, huge.cursor, budget) }?;
        walker.refuel(budget);
        huge.buffers = huge.buffers.saturating_add(buffers);
        huge.is_dead_end = huge.is_dead_end && drop_dead_ends(heap, walker)?;
        match next {
            Some(cursor) => self.huge = Some(Huge { cursor, ..huge }),
            None => {
                heap.record_buffers(object, huge.buffers);
                if huge.is_dead_end {
                    object.advance(Trial::Marked);
                }
            }
        }
        Ok(())
    }
}

/// Takes the edges that lead to no cycle off the end of the list, and says whether that was all. A huge
/// container often holds plain records, which then need no state, no list and no marking.
fn drop_dead_ends(heap: &Heap, walker: &mut Walker) -> Result<bool, OutOfMemory> {
    while let Some(&target) = walker.visitor.edges.last() {
        let edges = walker.visitor.edges.len();
        (walker.visitor.edges.get(edges.wrapping_sub(BATCH)))
            .inspect(|ahead| ahead.prefetch_value());
        if !Scope::Uncounted.is_dead_end(target) {
            // With one handle it is met once, so nothing need remember that it has been traced.
            if !(target.count() == 1 && target.is_traceable() && target.is(Trial::Idle)) {
                return Ok(false);
            }
            // SAFETY: checked just above.
            let extent = unsafe { walker.trace(heap, target, Entries::All) }?;
            walker.effort.traced += 1;
            walker.effort.survivors += 1;
            let own = &walker.visitor.edges[edges..];
            let is_dead_end = own.iter().all(|&next| Scope::Uncounted.is_dead_end(next));
            walker.visitor.edges.truncate(edges);
            if extent == Extent::Cut || !is_dead_end {
                return Ok(false);
            }
        }
        walker.visitor.edges.pop();
        walker.step(1);
    }
    Ok(true)
}
