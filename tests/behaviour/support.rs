//! The nodes and helpers that the tests share.

#[path = "size.rs"]
mod size;

pub use size::sized;

use gc::{Gc, Trace};
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;

pub type Link<T> = RefCell<Option<Gc<T>>>;

/// A node with no `Drop`. It has two links, since with one a tail call could hide recursion.
#[derive(Trace, Default, Debug)]
pub struct Node {
    pub value: usize,
    pub next: Link<Node>,
    pub other: Link<Node>,
}

/// What the object of a `Node` takes, with its header.
pub const NODE_BYTES: usize = (16 + size_of::<Node>()).next_multiple_of(8);

/// A type with the same name as another.
pub mod other {
    #[derive(gc::Trace)]
    pub struct Node;
}

/// A name that a file has to escape.
pub const AWKWARD: &str = "\"a\\N\"\n<b>&lt;\0";

pub fn node(value: usize) -> Gc<Node> {
    Gc::new(Node {
        value,
        ..Node::default()
    })
}

pub fn link<T>(from: &Link<T>, to: &Gc<T>) {
    from.replace(Some(to.clone()));
}

pub fn follow<T>(link: &Link<T>) -> Gc<T> {
    link.borrow().clone().expect("the link is set")
}

/// Returns the head and the tail. The values count down from the head.
pub fn list(length: usize) -> (Gc<Node>, Gc<Node>) {
    let tail = node(0);
    let head = (1..length).fold(tail.clone(), |next, value| {
        Gc::new(Node {
            value,
            next: Some(next).into(),
            other: None.into(),
        })
    });
    (head, tail)
}

pub fn ring(length: usize) -> Gc<Node> {
    let (head, tail) = list(length);
    link(&tail.next, &head);
    head
}

type Action = Box<dyn FnOnce(&Actor)>;

/// A node whose `Drop` does what the test says.
#[derive(Trace)]
pub struct Actor {
    pub next: Link<Actor>,
    pub other: Link<Actor>,
    #[trace(skip)]
    action: Option<Action>,
}

impl Actor {
    pub fn new(action: impl FnOnce(&Actor) + 'static) -> Actor {
        Actor {
            next: None.into(),
            other: None.into(),
            action: Some(Box::new(action)),
        }
    }
}

impl Drop for Actor {
    fn drop(&mut self) {
        self.action.take().expect("it drops once")(self);
    }
}

pub fn actor(action: impl FnOnce(&Actor) + 'static) -> Gc<Actor> {
    Gc::new(Actor::new(action))
}

/// Links the actors into a ring, and returns the first.
pub fn join(actors: impl IntoIterator<Item = Gc<Actor>>) -> Gc<Actor> {
    let actors: Vec<_> = actors.into_iter().collect();
    for (from, to) in actors.iter().zip(actors.iter().cycle().skip(1)) {
        link(&from.next, to);
    }
    actors[0].clone()
}

#[derive(Clone, Default)]
pub struct Counter(Rc<Cell<usize>>);

impl Counter {
    pub fn get(&self) -> usize {
        self.0.get()
    }

    pub fn bump(&self) {
        self.0.set(self.get() + 1);
    }

    /// An actor that counts its drop.
    pub fn actor(&self) -> Gc<Actor> {
        self.actor_then(|_| {})
    }

    pub fn actor_then(&self, action: impl FnOnce(&Actor) + 'static) -> Gc<Actor> {
        let counter = self.clone();
        actor(move |actor| {
            counter.bump();
            action(actor);
        })
    }
}

type Shared<T> = Rc<RefCell<Vec<T>>>;

/// A list that closures can share, outside the heap.
pub fn shared<T>() -> (Shared<T>, Shared<T>) {
    let list = Rc::new(RefCell::new(Vec::new()));
    (list.clone(), list)
}

pub fn live() -> usize {
    gc::stats().live_objects
}

pub fn manual() {
    gc::configure(|config| config.automatic = false);
}

/// Runs one incremental collection to its end, a slice at a time.
pub fn collect_in_slices() {
    while gc::step(Duration::ZERO) {}
}

/// The points at which a test interrupts the collector in turn: all, or under Miri every `stride`th.
pub fn interruptions(stride: usize) -> impl Iterator<Item = usize> {
    (sized(0, stride / 2)..).step_by(sized(1, stride))
}

/// Runs `test` with each kind of collection, each time on a new heap that collects only when told.
pub fn with_each_collection(test: fn(fn())) {
    let kinds: [fn(); 4] = [
        || _ = gc::collect(),
        || _ = gc::collect_young(),
        collect_in_slices,
        || {
            gc::configure(|config| config.pause_work = 1);
            collect_in_slices();
        },
    ];
    for collect in kinds {
        on_small_stack(move || {
            manual();
            test(collect);
        });
    }
}

pub fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    // With no threads to give a new heap, an empty one on the default settings has to do.
    if cfg!(target_family = "wasm") {
        gc::remove_collection_hook();
        gc::configure(|config| *config = gc::Config::default());
        gc::collect();
        return test();
    }
    // AddressSanitizer's frames are several times as large.
    let bytes = if cfg!(gc_no_pages) {
        1024 * 1024
    } else {
        256 * 1024
    };
    on_stack_of(bytes, test);
}

pub fn on_stack_of(bytes: usize, test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(bytes)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}

#[track_caller]
pub fn panic_message<R>(action: impl FnOnce() -> R) -> String {
    // The runner for such targets counts a test that says this as skipped.
    if cfg!(panic = "abort") {
        panic!("the rest of this test needs unwinding");
    }
    let payload = catch_unwind(AssertUnwindSafe(action))
        .err()
        .expect("it panics");
    let literal = payload.downcast_ref::<&str>().map(ToString::to_string);
    literal
        .or_else(|| payload.downcast_ref::<String>().cloned())
        .expect("the payload is text")
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text:?}");
    }
}
