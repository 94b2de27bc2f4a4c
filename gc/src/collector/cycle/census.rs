//! A walk over every live object, for snapshots. It changes no count and no state.

use crate::collector::rc::Heap;
use crate::heap::{Life, Object, Visitor};
use std::collections::HashSet;

/// One object, and what it reported.
pub(crate) type Seen<'a> = (Object, &'a Visitor);

pub(crate) struct Census(pub Vec<Object>);

impl Census {
    /// No user code but `trace` may run until the census has been walked.
    pub fn take(heap: &Heap) -> Census {
        Census(heap.space.live_objects().collect())
    }

    /// Traces each object once. A lent one that no edge reaches may be borrowed, and so reports nothing.
    pub fn walk(self, heap: &Heap, ignored_handle: Option<usize>, mut each: impl FnMut(Seen<'_>)) {
        let is_lent = |object: &Object| object.is(Life::Lent);
        let mut lent: HashSet<Object> = self.0.iter().copied().filter(is_lent).collect();
        let mut work = Vec::from_iter(self.0.into_iter().rev().filter(|object| !is_lent(object)));
        let mut visitor = Visitor::new();
        (visitor.is_for_snapshot, visitor.ignored_handle) = (true, ignored_handle);
        while let Some(object) = work.pop() {
            visitor.edges.clear();
            visitor.fields.clear();
            visitor.hidings.clear();
            visitor.owned_bytes = 0;
            let trace = |visitor: &mut Visitor| {
                // SAFETY: it is alive. If it was lent, a shared reference to its handle has been seen.
                // And `trace` changes no object.
                unsafe {
                    object
                        .finalizer()
                        .inspect(|action| action.trace_data(visitor));
                    (object.vtable().trace_named)(object, visitor)
                }
            };
            let traced = heap.tracing(|| visitor.gather(trace));
            assert!(traced.is_ok(), "there is no memory for a heap snapshot");
            if !lent.is_empty() {
                work.extend(visitor.edges.iter().filter(|target| lent.remove(target)));
            }
            each((object, &visitor));
        }
        for object in lent {
            each((object, &Visitor::new()));
        }
    }
}
