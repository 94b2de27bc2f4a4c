//! Frozen objects, and the one way in which they can come to be on a cycle.
//!
//! A cycle needs a link that was set after its object was made. So an object that cannot change, and that
//! points only at leaves and other such objects, is on no cycle and leads to none. Collections pass over it.

use super::Heap;
use crate::heap::{Object, Role};

impl Heap {
    #[inline(always)]
    pub fn may_freeze(&self) -> bool {
        !self.has_thawed.get()
    }

    /// Gives one handle to an object at count zero, whose value is intact.
    pub fn revive(&self, object: Object) {
        debug_assert_eq!(object.count(), 0);
        object.set_count(1);
        object.end_loan();
        // At count zero, collections and thaws passed over it. Dropping the new handle makes it a candidate again.
        object.withdraw();
        if object.is(Role::Frozen) && !self.may_freeze() {
            object.watch();
        }
    }

    /// A live object is to get an edge that its type does not show, which may close a cycle through it.
    pub fn watch(&self, object: Object) {
        // Any frozen object may lead to a leaf, and nothing says which do. So all are thawed, and since that
        // takes a walk over the heap, none is frozen again.
        if object.is_leaf() && !self.has_thawed.replace(true) {
            let frozen = self.space.live_objects().filter(|it| it.is(Role::Frozen));
            frozen.for_each(Object::watch);
        }
        object.watch();
    }
}
