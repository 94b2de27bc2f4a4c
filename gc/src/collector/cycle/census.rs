//! A walk over every live object, for snapshots. It changes no count and no state.

use crate::collector::rc::Heap;
use crate::heap::{FieldSpan, Hiding, Life, Object, Visitor};
use std::collections::HashSet;

/// One object, and what it reported.
pub(crate) struct Seen<'a> {
    pub object: Object,
    pub edges: &'a [Object],
    pub fields: &'a [FieldSpan],
    pub hidings: &'a [Hiding],
    pub owned_bytes: usize,
}

pub(crate) struct Census {
    objects: Vec<Object>,
}

impl Census {
    /// No user code but `trace` may run until the census has been walked.
    pub fn take(heap: &Heap) -> Census {
        Census {
            objects: heap.space.live_objects().collect(),
        }
    }

    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// Traces each object once, but for a lent one that no edge reaches, which may be borrowed.
    pub fn walk(self, heap: &Heap, ignored_handle: Option<usize>, mut each: impl FnMut(Seen<'_>)) {
        let is_lent = |object: &Object| object.is(Life::Lent);
        let mut lent: HashSet<Object> = self.objects.iter().copied().filter(is_lent).collect();
        let mut work = self.objects;
        work.retain(|object| !is_lent(object));
        work.reverse();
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
            assert!(
                heap.tracing(|| visitor.gather(trace)).is_ok(),
                "there is no memory for a heap snapshot"
            );
            if !lent.is_empty() {
                work.extend(visitor.edges.iter().filter(|target| lent.remove(target)));
            }
            let Visitor {
                edges,
                fields,
                hidings,
                owned_bytes,
                ..
            } = &visitor;
            each(Seen {
                object,
                edges,
                fields,
                hidings,
                owned_bytes: *owned_bytes,
            });
        }
    }
}
