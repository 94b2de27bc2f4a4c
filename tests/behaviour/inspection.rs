//! Retention paths and snapshots.

use crate::support::*;
use gc::inspect::{Generation, Holder, snapshot, why_alive};
use gc::{ExternalBytes, Gc, Root, Trace, WeakMap};
use std::cell::RefCell;

#[derive(Trace)]
struct App {
    windows: Vec<Gc<Window>>,
}

#[derive(Trace)]
struct Window {
    history: Gc<Vec<Edit>>,
}

#[derive(Trace)]
struct Edit;

fn path<T: ?Sized>(handle: &Gc<T>) -> String {
    why_alive(handle)
        .to_string()
        .lines()
        .next()
        .unwrap()
        .to_owned()
}

#[test]
fn the_path_names_the_root_the_types_and_the_fields() {
    let history = Gc::new(vec![Edit]);
    let app = Gc::new(App {
        windows: vec![Gc::new(Window {
            history: history.clone(),
        })],
    });
    let (root, line) = (Root::named(app, "globals"), line!());
    assert_eq!(
        path(&history),
        "root \"globals\" → App.windows → Window.history → Vec<Edit>"
    );
    assert_mentions(
        &why_alive(&history).to_string(),
        &[&format!("inspection.rs:{line}")],
    );

    let (first, second) = (Root::as_gc(&root).clone(), Root::as_gc(&root).clone());
    drop(root);
    assert_eq!(why_alive(&history).holder, Holder::OutsideHandles(2));
    assert_mentions(
        &why_alive(&history).to_string(),
        &["2 handles outside", "skip", "closures"],
    );
    assert_eq!(why_alive(&first).holder, Holder::OutsideHandles(1));
    drop((first, second));
    assert_mentions(
        &why_alive(&history).to_string(),
        &["this handle → Vec<Edit>", "only"],
    );
}

#[test]
fn the_handle_passed_in_is_not_counted_wherever_it_is() {
    let cycle = ring(3);
    assert_eq!(why_alive(&cycle).holder, Holder::OnlyThisHandle);

    let field = cycle.next.borrow();
    let field = field.as_ref().unwrap();
    assert_eq!(why_alive(field).holder, Holder::OnlyThisHandle);
    let _outside = field.clone();
    assert_eq!(why_alive(field).holder, Holder::OutsideHandles(1));
}

#[test]
fn the_path_is_a_shortest_one_at_any_length() {
    on_small_stack(|| {
        let (head, tail) = list(sized(100_000, 40));
        assert_eq!(why_alive(&tail).steps.len(), sized(100_000, 40));
        assert_mentions(
            &path(&tail),
            &[&format!("({} more)", sized(100_000, 40) - 32)],
        );
        link(&follow(&head.next).other, &tail);
        assert_eq!(
            path(&tail),
            "1 handle outside the heap → Node.next → Node.other → Node"
        );
    });
}

#[test]
fn an_entry_holds_its_value_only_while_its_key_is_reachable() {
    let (map, key, value) = (WeakMap::new(), ring(1), node(0));
    map.insert(&key, value.clone());
    assert_mentions(
        &path(&value),
        &["Node.(WeakMap key) → WeakMapEntry<Gc<Node>>.value → Node"],
    );
    drop(key);
    assert_eq!(why_alive(&value).holder, Holder::OnlyThisHandle);
}

#[test]
fn edges_are_named_through_nested_fields() {
    #[derive(Trace)]
    enum Part {
        Pair(Gc<u8>, Inner),
    }

    #[derive(Trace)]
    struct Inner {
        r#type: Vec<Gc<u8>>,
        last: Gc<u8>,
    }

    let leaf = Gc::new(0);
    let inner = Inner {
        r#type: vec![leaf.clone(); 2],
        last: leaf.clone(),
    };
    let whole = Gc::new((leaf.clone(), Part::Pair(leaf.clone(), inner), leaf));
    let snapshot = snapshot();
    let edges = snapshot.object(Gc::id(&whole)).unwrap().edges();
    let names: Vec<_> = edges.map(|edge| edge.name.unwrap_or("-")).collect();
    assert_eq!(
        names,
        [
            "-",
            "Pair.0",
            "Pair.1.type",
            "Pair.1.type",
            "Pair.1.last",
            "-"
        ]
    );
}

#[test]
fn a_snapshot_describes_every_object_and_changes_nothing() {
    // Only a value that can come to hold a handle is ever collected, and so grows old.
    let buffers = (Vec::<u8>::with_capacity(1000), ExternalBytes::new(24));
    let old = Gc::new((buffers, std::cell::Cell::new(None::<Gc<u8>>)));
    drop(old.clone());
    gc::collect();
    let (_second_handle, garbage) = (old.clone(), Gc::id(&ring(2)));
    let stats = gc::stats();
    let snapshot = snapshot();
    assert_eq!((gc::stats(), Gc::strong_count(&old)), (stats, 2));
    assert_eq!(
        snapshot
            .objects()
            .map(|object| object.own_bytes())
            .sum::<usize>(),
        stats.live_bytes
    );

    let old = snapshot.object(Gc::id(&old)).unwrap();
    assert_eq!(
        (old.owned_bytes(), old.generation(), old.root_count()),
        (1024, Generation::Old, 2)
    );
    let garbage = snapshot.object(garbage).unwrap();
    assert_eq!(
        (
            garbage.is_reachable(),
            garbage.generation(),
            garbage.root_count()
        ),
        (false, Generation::Young, 0)
    );
    assert_eq!(gc::collect().objects_freed, 2);
}

#[test]
fn tables_show_what_is_largest_and_what_grew() {
    let gone = Gc::new(1_u8);
    let before = snapshot();
    drop(gone);
    let _kept = (ring(3), Gc::new(String::with_capacity(5000)));
    let after = snapshot();
    let rows = |table: String| {
        Vec::from_iter(
            table
                .lines()
                .skip(1)
                .map(|row| Vec::from_iter(row.split_whitespace()).join(" ")),
        )
    };
    let (string, nodes) = (
        (16 + size_of::<String>()).next_multiple_of(8),
        3 * NODE_BYTES,
    );
    assert_eq!(
        rows(after.to_string()),
        [
            format!("1 {string} 5000 String"),
            format!("3 {nodes} 0 Node"),
            format!("4 {} 5000 (total)", string + nodes)
        ]
    );
    assert_eq!(
        rows(after.since(&before).to_string()),
        [
            &format!("+1 +{} String", string + 5000),
            &format!("+3 +{nodes} Node"),
            "-1 -24 u8"
        ]
    );
}

#[test]
fn tables_and_paths_tell_types_of_one_name_apart() {
    let (before, inner) = (snapshot(), Gc::new(other::Node));
    let outer = Gc::new((inner.clone(), node(0)));
    for text in [
        snapshot().to_string(),
        snapshot().since(&before).to_string(),
    ] {
        assert_mentions(&text, &["support::Node", "other::Node", " (Gc<Node>, "]);
    }
    drop(outer);

    #[derive(Trace)]
    struct Node(Gc<other::Node>);
    let _outer = Gc::new(Node(inner.clone()));
    assert_mentions(&path(&inner), &["apart::Node.0 → ", "other::Node"]);
}

#[test]
fn it_is_safe_while_cells_are_borrowed_and_objects_lent() {
    let (borrowed, mut lent) = (Gc::new(RefCell::new(node(0))), Gc::new(node(1)));
    let (held, loan) = (borrowed.borrow_mut(), Gc::get_mut(&mut lent).unwrap());
    assert_eq!(
        snapshot()
            .objects()
            .filter(|object| object.root_count() == 1)
            .count(),
        4
    );
    assert_eq!(held.value + loan.value, 1);

    // An edge shows that the loan has ended.
    let _holder = Gc::new(lent);
    assert_eq!(
        snapshot()
            .objects()
            .map(|object| object.edges().len())
            .sum::<usize>(),
        2
    );
}

#[test]
fn it_is_safe_inside_a_collection() {
    with_each_collection(|collect| {
        let (seen, log) = shared();
        let in_finalizer = log.clone();
        let dying = join([actor(move |this| {
            log.borrow_mut().push((
                snapshot().objects().len(),
                why_alive(&follow(&this.next)).holder,
            ));
        })]);
        link(&dying.other, &join([actor(|_| {})]));
        Gc::set_finalizer_with(&dying, gc::Untraced(in_finalizer), |dying, in_finalizer| {
            in_finalizer
                .borrow_mut()
                .push((snapshot().objects().len(), why_alive(&dying).holder));
        });
        drop(dying);
        collect();
        assert_eq!(
            (seen.take(), live()),
            (vec![(2, Holder::OnlyThisHandle), (1, Holder::Dead)], 0)
        );
    });
}
