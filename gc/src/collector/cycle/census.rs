//! A walk over every live object, for snapshots. It changes no count and no state.

use crate::collector::rc::Heap;
use crate::heap::{Life, Object, Visitor};
use std::collections::HashSet;

pub(crate) struct Census(pub Vec<Object>);

impl Census {
    /// No user code but `trace` may run until the census has been walked.
    pub fn take(heap: &Heap) -> Census {
        Census(heap.space.live_objects().collect())
    }

    /// Traces each object once. A lent one that no edge reaches may be borrowed, and so reports nothing.
    pub fn walk(self, heap: &Heap, ignored: Option<usize>, mut each: impl FnMut(Object, &Visitor)) {
        let is_lent = |object: &Object| object.is(Life::Lent);
        let mut lent: HashSet<Object> = self.0.iter().copied().filter(is_lent).collect();
        let mut work = Vec::from_iter(self.0.into_iter().rev().filter(|object| !is_lent(object)));
        let mut visitor = Visitor::new(usize::MAX);
        (visitor.is_for_snapshot, visitor.ignored_handle) = (true, ignored);
        while let Some(object) = work.pop() {
            visitor.edges.clear();
            visitor.fields.clear();
            visitor.hidings.clear();
            visitor.owned_bytes = 0;
            // SAFETY: it is alive. If it was lent, a shared reference to its handle has been seen.
            let traced = unsafe { heap.trace_alone(object, &mut visitor) };
            assert!(traced.is_ok(), "there is no memory for a heap snapshot");
            if !lent.is_empty() {
                work.extend(visitor.edges.iter().filter(|target| lent.remove(target)));
            }
            each(object, &visitor);
        }
        for object in lent {
            each(object, &Visitor::default());
        }
    }
}
