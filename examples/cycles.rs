//! The same rings of nodes leak under `Rc`, and are reclaimed under `Gc`.
//!
//! `cargo run --example cycles`

#![forbid(unsafe_code)]

use gc::{Gc, Trace};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const RINGS: usize = 1000;
const NODES: usize = 2 * RINGS;

static DROPPED: AtomicUsize = AtomicUsize::new(0);

/// Counts the drop of the node that holds it.
#[derive(Trace)]
struct Witness;

impl Drop for Witness {
    fn drop(&mut self) {
        DROPPED.fetch_add(1, Relaxed);
    }
}

fn rings_on_rc() {
    struct Node {
        next: RefCell<Option<Rc<Node>>>,
        _witness: Witness,
    }

    let node = |next| Node {
        next: RefCell::new(next),
        _witness: Witness,
    };
    for _ in 0..RINGS {
        let a = Rc::new(node(None));
        let b = Rc::new(node(Some(a.clone())));
        *a.next.borrow_mut() = Some(b);
    }
}

fn rings_on_gc() {
    #[derive(Trace)]
    struct Node {
        next: RefCell<Option<Gc<Node>>>,
        _witness: Witness,
    }

    let node = |next| Node {
        next: RefCell::new(next),
        _witness: Witness,
    };
    for _ in 0..RINGS {
        let a = Gc::new(node(None));
        let b = Gc::new(node(Some(a.clone())));
        *a.next.borrow_mut() = Some(b);
    }
    // The collector runs by itself as the heap grows. This takes whatever it has not reached yet.
    gc::collect();
}

fn count_leaks(pointer: &str, make_rings: fn()) -> usize {
    make_rings();
    let dropped = DROPPED.swap(0, Relaxed);
    let leaked = NODES - dropped;
    println!("{pointer}: {NODES} nodes made, {dropped:>4} dropped, {leaked:>4} leaked");
    leaked
}

fn main() {
    assert_eq!(count_leaks("Rc", rings_on_rc), NODES);
    assert_eq!(count_leaks("Gc", rings_on_gc), 0);
}
