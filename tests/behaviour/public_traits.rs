//! The traits of the public types, on which generic and unsafe code relies.

use crate::support::{Link, link};
use gc::inspect::{Diff, Edge, Holder, Retention, RootInfo, Step, TypeChange, TypeTotal};
use gc::{CollectionKind, Config, Gc, ObjectId, Report, Root, Stats, Trace};
use static_assertions::assert_impl_all;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::marker::PhantomPinned;

assert_impl_all!(Gc<PhantomPinned>: Unpin);
assert_impl_all!(gc::Weak<PhantomPinned>: Unpin);
assert_impl_all!(gc::Closure<dyn Fn()>: Unpin);
assert_impl_all!(Diff: Default, Hash, Send, Sync);
assert_impl_all!(Edge<'static>: Hash, Send, Sync);
assert_impl_all!(Holder: Hash, Send, Sync);
assert_impl_all!(Retention: Hash, Send, Sync);
assert_impl_all!(RootInfo: Hash, Send, Sync);
assert_impl_all!(Step: Hash, Send, Sync);
assert_impl_all!(TypeChange: Hash, Send, Sync);
assert_impl_all!(TypeTotal: Hash, Send, Sync);
#[cfg(feature = "serde")]
assert_impl_all!(gc::serde::Graph<u8>: Hash, Ord);

#[test]
fn ids_and_reports_can_be_traced_fields() {
    #[derive(Trace, Default)]
    struct Monitor {
        names: HashMap<ObjectId, String>,
        last: Option<(Config, Stats, Report, CollectionKind)>,
        this: Link<Monitor>,
    }

    let monitor = Gc::new(Monitor::default());
    link(&monitor.this, &monitor);
    drop(monitor);
    assert_eq!(gc::collect().objects_freed, 1);
}

#[test]
fn a_root_stands_for_its_value_as_a_handle_does() {
    let root = |text: &str| Root::<str>::new(Gc::from(text));
    let (a, b) = (root("a"), Root::named(Gc::from("b"), "second"));
    assert!(a == root("a") && a < b);
    assert_eq!(format!("{a:>2}"), " a");
    assert_eq!(format!("{a:p}"), format!("{:p}", *Root::as_gc(&a)));
    assert_eq!(a.as_ref(), "a");
    assert!(HashSet::from([a.clone()]).contains("a"));
    assert!(BTreeSet::from([a, b]).contains("b"));
}

#[test]
fn the_iterators_of_a_snapshot_can_be_cloned_and_reversed() {
    let pair = Gc::new([Gc::new(1), Gc::new(2)]);
    let snapshot = gc::inspect::snapshot();
    let objects = snapshot.objects();
    assert_eq!(objects.clone().rev().count(), objects.len());
    let edges = snapshot.object(Gc::id(&pair)).unwrap().edges();
    let targets: Vec<_> = edges.clone().rev().map(|edge| edge.target).collect();
    assert_eq!(targets, [Gc::id(&pair[1]), Gc::id(&pair[0])]);
}
