//! Checks for a program's own tests.

#![forbid(unsafe_code)]

use crate::collector::with_runtime;
use crate::inspect::snapshot;

/// `Drop`s and finalizers may make garbage without end. What is left after this many collections
/// counts as leaked.
const MOST_COLLECTIONS: usize = 256;

/// Runs `test`, and checks that every object that it made on this thread can then be freed.
///
/// It collects before and after, even if automatic collection is off or suspended. Objects that were
/// made earlier are not checked. It returns what `test` does, so a new object in that counts as leaked.
///
/// # Panics
///
/// If an object survives. The message groups the survivors by type and by the path that keeps them
/// alive, the commonest first. Then it names each field and closure in the heap in which a handle may
/// hide, and each type that is wrongly marked `#[trace(acyclic)]`.
///
/// It also panics inside a collection, where it cannot start another, and as [`collect`](crate::collect) does.
///
/// # Examples
///
/// ```
/// use gc::{Gc, Trace, testing::assert_no_leaks};
/// use std::cell::OnceCell;
///
/// #[derive(Trace, Default)]
/// struct Node(OnceCell<Gc<Node>>);
///
/// assert_no_leaks(|| {
///     let node = Gc::new(Node::default());
///     node.0.get_or_init(|| node.clone());
/// });
/// ```
#[track_caller]
pub fn assert_no_leaks<R>(test: impl FnOnce() -> R) -> R {
    assert!(
        !with_runtime(|runtime| runtime.is_collecting()),
        "`assert_no_leaks` was called inside a collection, where it cannot start another"
    );
    collect_until_nothing_dies();
    let first_new = with_runtime(|runtime| runtime.with_serials(|serials| serials.next));
    let result = test();
    collect_until_nothing_dies();
    if let Some(leaks) = snapshot().leaks_since(first_new) {
        panic!("{leaks}");
    }
    result
}

fn collect_until_nothing_dies() {
    for _ in 0..MOST_COLLECTIONS {
        let report = crate::collect();
        if report.objects_traced == 0 && report.objects_freed == 0 {
            break;
        }
    }
}
