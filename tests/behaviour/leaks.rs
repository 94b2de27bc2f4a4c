//! `assert_no_leaks`, and the hiding places that it and `why_alive` name.

use crate::support::*;
use gc::inspect::why_alive;
use gc::testing::assert_no_leaks;
use gc::{Closure, Gc, Root, Trace, WeakMap, closure};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// Leaves a cycle through a hidden handle, and breaks it once the report has been read.
fn report_on<T: Trace + 'static>(make: impl FnOnce() -> Gc<T>, mend: impl FnOnce(&T)) -> String {
    let weak = OnceCell::new();
    let report = panic_message(|| assert_no_leaks(|| _ = weak.set(Gc::downgrade(&make()))));
    mend(&weak.get().unwrap().upgrade().unwrap());
    report
}

#[derive(Trace, Default)]
struct Widget {
    label: Option<Gc<String>>,
    #[trace(skip)]
    parent: Link<Widget>,
    #[trace(skip)]
    _tooltip: Option<&'static str>,
}

fn own_parent() -> Gc<Widget> {
    let widget = Gc::new(Widget {
        label: Some(Gc::new("OK".into())),
        ..Widget::default()
    });
    link(&widget.parent, &widget);
    widget
}

#[derive(Trace, Default)]
struct Registry {
    shared: gc::Untraced<Rc<Link<Node>>>,
}

#[test]
fn garbage_and_older_objects_are_not_leaks() {
    let (_older, _no_pauses) = (ring(3), gc::suspend());
    let length = assert_no_leaks(|| {
        let (map, key) = (WeakMap::new(), ring(2));
        map.insert(&key, key.clone());
        assert_no_leaks(|| drop(ring(5)));
        map.len()
    });
    assert_eq!((length, live()), (1, 3));
}

#[test]
fn garbage_that_drops_and_finalizers_make_is_not_a_leak() {
    fn generations(left: usize) {
        let dying = join([actor(move |_| {
            if left > 0 {
                generations(left - 1);
            }
        })]);
        Gc::set_finalizer(&dying, |_| drop(ring(2)));
    }
    assert_no_leaks(|| generations(20));
    assert_eq!(live(), 0);
}

#[test]
fn a_new_object_in_the_place_of_an_older_one_is_a_leak() {
    let half = sized(500, 30);
    let mut kept = Vec::from_iter((0..2 * half).map(node));
    let report = panic_message(|| {
        assert_no_leaks(|| {
            kept.truncate(half);
            kept.extend((0..half).map(node));
        });
    });
    assert_eq!(
        report,
        format!("{half} objects leaked:\n  {half} × Node: 1 handle outside the heap → Node")
    );
}

#[test]
fn a_skipped_field_is_named_if_it_needs_a_drop() {
    let _older = Gc::new(Registry::default());
    assert_eq!(
        report_on(own_parent, |widget| drop(widget.parent.take())),
        "2 objects leaked:
  1 × String: 1 handle outside the heap → Widget.label → String
  1 × Widget: 1 handle outside the heap → Widget
In the leaked objects, a handle may hide in:
  Widget.parent, which is skipped
In older objects, a handle may hide in:
  Registry.shared, in its Untraced<Rc<RefCell<Option<Gc<Node>>>>>, whose contents are not traced"
    );
}

#[test]
fn a_closure_that_hides_a_handle_is_named_by_its_line() {
    #[derive(Trace, Default)]
    struct Button(RefCell<Option<Closure<dyn Fn() -> usize>>>);

    let mut line = 0;
    let make = || {
        let button = Gc::new(Button::default());
        let me = gc::Untraced(button.clone());
        line = line!() + 1;
        let on_click = closure!([me], || Gc::strong_count(me));
        button.0.replace(Some(on_click));
        button
    };
    let report = report_on(make, |button| drop(button.0.take()));
    assert_mentions(&report, &["1 × Button", &format!("at {}:{line}:", file!())]);
}

#[test]
fn a_wrong_acyclic_is_named_and_a_right_one_is_not() {
    #[derive(Trace)]
    #[trace(acyclic)]
    struct Wrong(Link<Wrong>, Gc<Right>);
    #[derive(Trace)]
    #[trace(acyclic)]
    struct Right(Gc<u8>);

    let make = || {
        let wrong = Gc::new(Wrong(None.into(), Gc::new(Right(Gc::new(0)))));
        link(&wrong.0, &wrong);
        wrong
    };
    assert_eq!(
        report_on(make, |wrong| drop(wrong.0.take())),
        "3 objects leaked:
  1 × Right: garbage that no collection has freed
  1 × Wrong: garbage that no collection has freed
  1 × u8: garbage that no collection has freed
These types are marked `#[trace(acyclic)]`, but are in a dead cycle:
  Wrong"
    );
}

#[test]
fn an_object_that_an_older_one_keeps_has_its_path() {
    let cache = Root::named(node(0), "cache");
    assert_eq!(
        panic_message(|| assert_no_leaks(|| link(&cache.other, &node(1)))),
        "1 object leaked:\n  1 × Node: root \"cache\" → Node.other → Node"
    );
}

#[test]
fn it_refuses_to_run_inside_a_collection() {
    manual();
    drop(join([actor(|_| assert_no_leaks(|| ()))]));
    assert_mentions(&panic_message(gc::collect), &["inside a collection"]);
}

#[test]
fn why_alive_names_the_places_that_would_close_a_cycle_first() {
    let (_other, widget) = (Gc::new(Registry::default()), own_parent());
    let answer = why_alive(&widget).to_string();
    assert_eq!(
        Vec::from_iter(answer.lines().skip(2)),
        [
            "In what the first object reaches, where it would close a cycle, one may hide in:",
            "  Widget.parent, which is skipped",
            "In other objects, one may hide in:",
            "  Registry.shared, in its Untraced<Rc<RefCell<Option<Gc<Node>>>>>, whose contents are not traced",
        ]
    );

    let _root = Root::new(widget.clone());
    assert_eq!(why_alive(&widget).to_string().lines().count(), 2);
    widget.parent.take();
}

#[test]
fn each_kind_of_untraced_owner_is_named() {
    #[derive(Trace)]
    #[trace(skip)]
    struct Whole(#[expect(dead_code)] Gc<u8>);
    #[derive(Trace)]
    struct Holder {
        wrapped: gc::Untraced<Gc<u8>>,
        plain: gc::Untraced<u8>,
    }

    let hidden = Gc::new(0_u8);
    let _owners = (
        Gc::new(Whole(hidden.clone())),
        Gc::new_untraced([hidden.clone()]),
        Gc::new(Holder {
            wrapped: gc::Untraced(hidden.clone()),
            plain: gc::Untraced(0),
        }),
    );
    assert_eq!(
        Vec::from_iter(why_alive(&hidden).to_string().lines().skip(3)),
        [
            "  Holder.wrapped, in its Untraced<Gc<u8>>, whose contents are not traced",
            "  Whole, whose fields are all skipped",
            "  [Gc<u8>; 1], whose contents are not traced",
        ]
    );
}

#[test]
fn paths_are_grouped_with_the_commonest_first() {
    #[derive(Trace)]
    struct Table {
        shown: Gc<Node>,
        stale: Gc<Vec<Gc<Node>>>,
    }

    let mut kept = None;
    let report = panic_message(|| {
        assert_no_leaks(|| {
            let (shown, stale) = (node(0), Gc::new((1..100).map(node).collect()));
            kept = Some(Root::named(Gc::new(Table { shown, stale }), "table"));
        });
    });
    let expected = "102 objects leaked:
  99 × Node: root \"table\" → Table.stale → Vec<Gc<Node>> → Node
  1 × Vec<Gc<Node>>: root \"table\" → Table.stale → Vec<Gc<Node>>
  1 × Table: root \"table\" → Table
  1 × Node: root \"table\" → Table.shown → Node";
    assert_eq!(report, expected);
}

#[test]
fn a_long_list_is_one_path_and_rare_paths_are_summed_up() {
    let mut kept = Vec::new();
    let report = panic_message(|| {
        assert_no_leaks(|| {
            kept.push(Root::named(list(100).0, "list"));
            kept.extend((0..10).map(|number| Root::named(node(0), format!("row {number}"))));
        });
    });
    let lines: Vec<_> = report.lines().collect();
    assert_eq!(lines[1], "  99 × Node: root \"list\" → Node.next → Node");
    assert_eq!(lines[5..], ["  8 × Node: by 8 other paths"]);
}

#[test]
fn a_snapshot_says_why_an_object_is_alive_without_a_handle() {
    let _no_pauses = gc::suspend();
    let (widget, garbage) = (own_parent(), Gc::id(&ring(2)));
    let (label, weak) = (
        Gc::id(widget.label.as_ref().unwrap()),
        Gc::downgrade(&widget),
    );
    drop(widget);
    let snapshot = gc::inspect::snapshot();
    weak.upgrade().unwrap().parent.take();

    let path = "1 handle outside the heap → Widget.label → String";
    let answer = snapshot.why_alive(label).unwrap().to_string();
    assert_mentions(&answer, &[path, "Widget.parent, which is skipped"]);
    assert_eq!(
        snapshot.why_alive(garbage).unwrap().holder,
        gc::inspect::Holder::Garbage
    );
    assert_eq!(snapshot.why_alive(gc::Weak::<u8>::new().id()), None);
}
