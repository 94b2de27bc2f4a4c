//! The functions with which a program runs and watches the collector.

use super::pause::{Hook, Stopwatch};
use super::{CollectionKind, Report, with_heap};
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
    with_heap(|heap| heap.collect_all().resume())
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
    with_heap(|heap| {
        if heap.is_collecting() {
            return Report::empty(CollectionKind::Full);
        }
        heap.ledger.naming.set(true);
        let outcome = heap.collect_all();
        heap.ledger.deaths.take().into_iter().for_each(reclaimed);
        outcome.resume()
    })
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
    with_heap(|heap| {
        let outcome = heap.pause(CollectionKind::Young, None, |collector| {
            collector.restart_round(heap);
            collector.run_young(heap, usize::MAX)
        });
        outcome.resume()
    })
}

/// Works on a full collection for about `time`, and says whether any of it remains.
///
/// Call it when the program is idle, and allocation will have that much less to do. It starts a
/// collection if none is under way and there may be garbage. It does at least one slice of work, and
/// can overrun by one. Inside a collection, it does nothing and returns `false`.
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
    with_heap(|heap| {
        if heap.is_collecting() || !heap.has_work() {
            return false;
        }
        let stopwatch = Stopwatch::start();
        let budget = heap.config.get().slice_work();
        let outcome = heap.pause(CollectionKind::Incremental, Some(budget), |collector| {
            if collector.pass.is_none() && collector.any_suspects(heap) {
                collector.start_pass(heap);
            }
            loop {
                if heap.drain_backlog() {
                    if collector.pass.is_none() {
                        return Ok(());
                    }
                    collector.run_slice(heap, budget)?;
                }
                if stopwatch.elapsed().is_none_or(|elapsed| elapsed >= time) {
                    return Ok(());
                }
                heap.releases.quota.set(Some(budget));
            }
        });
        outcome.resume();
        heap.collector.borrow().pass.is_some() || heap.releases.has_backlog()
    })
}

/// Has `hook` called after each of this thread's pauses, in place of any earlier hook.
///
/// It may allocate, and read [`stats`](crate::stats). It counts as being inside the collection, so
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
    replace_hook(Some(Rc::new(RefCell::new(hook))));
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
    replace_hook(None);
}

fn replace_hook(hook: Option<Hook>) {
    with_heap(|heap| {
        heap.arm_exit_guard();
        drop(heap.hook.replace(hook));
    });
}
