//! `#[trace(unsafe(with = path))]`.

use crate::cycle::{Link, assert_traced};
use gc::{Gc, Trace, Tracer};
use petgraph::Graph;
use std::cell::RefCell;
use std::mem::ManuallyDrop;

/// # Safety
/// The graph must be a field of the value that is being traced.
unsafe fn weights<N: Trace>(graph: &Graph<N, ()>, tracer: &mut Tracer) {
    tracer.owned_bytes(1000);
    graph.node_weights().for_each(|weight| weight.trace(tracer));
}

#[derive(Trace)]
enum Shape<N> {
    Network {
        #[trace(unsafe(with = self::weights))]
        graph: Graph<N, ()>,
    },
}

fn network<N>(weight: N) -> Shape<N> {
    let mut graph = Graph::new();
    graph.add_node(weight);
    Shape::Network { graph }
}

#[test]
fn the_function_reports_the_handles_of_a_foreign_field() {
    assert_traced(|link| network(link()));
}

#[test]
fn an_object_with_such_a_field_becomes_a_candidate() {
    #[derive(Trace)]
    struct Node(RefCell<Option<Shape<Gc<Node>>>>);

    let node = Gc::new(Node(RefCell::new(None)));
    node.0.replace(Some(network(node.clone())));
    drop(node);
    assert_eq!(gc::collect().objects_freed, 1);
}

#[test]
fn snapshots_see_what_the_function_reports() {
    let target = Gc::new(0);
    let owner = Gc::new(network(target.clone()));
    let snapshot = gc::inspect::snapshot();
    assert_eq!(snapshot.object(Gc::id(&owner)).unwrap().owned_bytes(), 1000);
    assert_eq!(snapshot.object(Gc::id(&target)).unwrap().root_count(), 1);
}

#[test]
fn a_field_that_its_owner_drops_by_hand() {
    fn inner(field: &ManuallyDrop<Option<Link>>, tracer: &mut Tracer) {
        Option::trace(field, tracer);
    }
    #[derive(Trace)]
    struct Slot(#[trace(unsafe(with = inner))] ManuallyDrop<Option<Link>>);
    impl Drop for Slot {
        fn drop(&mut self) {
            self.0.take();
        }
    }

    assert_traced(|link| Slot(ManuallyDrop::new(Some(link()))));
}
