//! With `--cfg gc_nightly`, handles coerce as `Rc`s do.

use crate::support::*;
use gc::{Gc, Weak};

trait Linked {
    fn advance(self: Gc<Self>) -> Gc<dyn Linked>;
    fn value(&self) -> usize;
}

impl Linked for Node {
    fn advance(self: Gc<Self>) -> Gc<dyn Linked> {
        follow::<Node>(&self.next)
    }

    fn value(&self) -> usize {
        self.value
    }
}

#[test]
fn a_handle_coerces_and_can_be_the_receiver_of_a_trait_object() {
    let start: Gc<Node> = ring(3);
    let weak: Weak<dyn Linked> = Gc::<Node>::downgrade(&start);
    let start: Gc<dyn Linked> = start;
    assert_eq!(start.advance().advance().value(), 0);
    assert_eq!(weak.upgrade().unwrap().value(), 2);
    assert_eq!(gc::collect().objects_freed, 3);

    let numbers: Gc<[u8]> = Gc::new([1, 2, 3]);
    assert_eq!(*numbers, [1, 2, 3]);
}
