//! The functions with which a program runs and watches the collector.

mod settings;

pub use settings::{SuspendGuard, config, configure, is_over_soft_limit, suspend};

use crate::collector::{Report, Stats, with_runtime};
use crate::heap::ObjectId;
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

/// Reclaims all of this thread's garbage, in one pause.
///
/// The survivors are exactly the objects that a handle outside the heap can reach. Garbage that the
/// sweep itself makes, in a `Drop` for example, goes in a later collection. Inside a collection,
/// this does nothing.
///
/// # Panics
///
/// If a `Drop`, a finalizer or a `trace` panics. Every other dead value is dropped first; after a
/// panic in `trace`, the garbage waits for the next collection.
///
/// # Examples
///
/// ```
/// use gc::{Gc, Trace};
/// use std::cell::OnceCell;
///
/// #[derive(Trace, Default)]
/// struct Node(OnceCell<Gc<Node>>);
///
/// let node = Gc::new(Node::default());
/// node.0.get_or_init(|| node.clone());
/// drop(node);
/// assert_eq!(gc::collect().objects_freed, 1);
/// ```
pub fn collect() -> Report {
    with_runtime(|runtime| runtime.collect_all())
}

/// Like [`collect`], and afterwards gives `reclaimed` the id of each object that died.
///
/// # Panics
///
/// As for [`collect`]. `reclaimed` is called before the panic resumes.
///
/// # Examples
///
/// ```
/// use gc::{Gc, Trace};
/// use std::cell::OnceCell;
///
/// #[derive(Trace, Default)]
/// struct Node(OnceCell<Gc<Node>>);
///
/// let node = Gc::new(Node::default());
/// let id = Gc::id(node.0.get_or_init(|| node.clone()));
/// drop(node);
///
/// let mut reclaimed = Vec::new();
/// gc::collect_with(|id| reclaimed.push(id));
/// assert_eq!(reclaimed, [id]);
/// ```
pub fn collect_with(reclaimed: impl FnMut(ObjectId)) -> Report {
    with_runtime(|runtime| runtime.collect_naming_deaths(reclaimed))
}

/// Reclaims the garbage among recently made objects. Its cost does not grow with the older ones.
///
/// A cycle that includes an old object, or that one points at, is left for a full collection.
/// Inside a collection, this does nothing.
///
/// # Panics
///
/// As for [`collect`].
///
/// # Examples
///
/// ```
/// use gc::{Gc, Trace};
/// use std::cell::OnceCell;
///
/// #[derive(Trace, Default)]
/// struct Node(OnceCell<Gc<Node>>);
///
/// let node = Gc::new(Node::default());
/// node.0.get_or_init(|| node.clone());
/// drop(node);
/// assert_eq!(gc::collect_young().objects_freed, 1);
/// ```
pub fn collect_young() -> Report {
    with_runtime(|runtime| runtime.collect_young())
}

/// Works on a full collection for about `time`, and says whether any of it remains.
///
/// Call it when the program is idle, and allocation will have that much less to do. It starts a
/// collection if none is under way and there may be garbage. It does at least one slice of work, and
/// can overrun by one. On a target with no clock, it does exactly one. Inside a collection, it
/// does nothing and returns `false`.
///
/// # Panics
///
/// As for [`collect`].
///
/// # Examples
///
/// ```
/// use std::time::Duration;
///
/// while gc::step(Duration::from_millis(2)) {
///     // Draw a frame.
/// }
/// ```
pub fn step(time: Duration) -> bool {
    with_runtime(|runtime| runtime.step(time))
}

/// The state of this thread's heap. It takes constant time, and may be called anywhere.
///
/// # Examples
///
/// ```
/// let before = gc::stats().live_objects;
/// let number = gc::Gc::new(7);
/// assert_eq!(gc::stats().live_objects, before + 1);
/// ```
#[must_use]
pub fn stats() -> Stats {
    with_runtime(|runtime| runtime.stats())
}

/// Has `hook` called after each of this thread's pauses, in place of any earlier hook.
///
/// It may allocate, and read [`stats`](fn@stats). It counts as being inside the collection, so
/// it cannot start another. It is dropped when the thread exits, before the last collections.
///
/// # Examples
///
/// ```
/// gc::set_collection_hook(|report| {
///     eprintln!("{:?}: {} freed in {:?}", report.kind, report.objects_freed, report.duration);
/// });
/// gc::collect();
/// ```
pub fn set_collection_hook(hook: impl FnMut(&Report) + 'static) {
    with_runtime(|runtime| runtime.replace_hook(Some(Rc::new(RefCell::new(hook)))));
}

/// Drops the hook that [`set_collection_hook`] set, if there is one.
///
/// # Examples
///
/// ```
/// gc::set_collection_hook(|_| panic!("not called"));
/// gc::remove_collection_hook();
/// gc::collect();
/// ```
pub fn remove_collection_hook() {
    with_runtime(|runtime| runtime.replace_hook(None));
}
