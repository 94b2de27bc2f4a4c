//! A `Drop` may use every handle that does not lead back to its own object.

use crate::support::*;
use gc::{Gc, Trace, Tracer};
use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Trace, Default)]
struct Pool {
    this: Link<Pool>,
    returned: RefCell<Vec<u32>>,
}

#[derive(Trace)]
struct Connection {
    peer: RefCell<Option<Gc<dyn Trace>>>,
    pool: Gc<Pool>,
    #[trace(skip)]
    closed: &'static AtomicUsize,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.pool.returned.borrow_mut().push(1);
        self.closed.fetch_add(1, Ordering::Relaxed);
    }
}

/// Hides the `Drop` of what it holds, as far as an impl can.
struct ByHand(Connection);

// SAFETY: it reports each handle of its field.
unsafe impl Trace for ByHand {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.peer.trace(tracer);
        self.0.pool.trace(tracer);
    }
}

impl AsRef<Connection> for ByHand {
    fn as_ref(&self) -> &Connection {
        &self.0
    }
}

/// Dead cycles of a connection wrapped in `W`. Every other pool is a cycle too.
fn abandon<W: AsRef<Connection> + Trace + 'static>(
    wrap: fn(Connection) -> W,
    count: usize,
    closed: &'static AtomicUsize,
) {
    for index in 0..count {
        let pool = Gc::new(Pool::default());
        if index % 2 == 1 {
            link(&pool.this, &pool);
        }
        let connection = Gc::new(wrap(Connection {
            peer: None.into(),
            pool,
            closed,
        }));
        let peer = gc::unsize!(Gc::new(connection.clone()) => dyn Trace);
        W::as_ref(&connection).peer.replace(Some(peer));
    }
}

#[test]
fn a_connection_in_a_dead_cycle_can_use_its_pool() {
    static CLOSED: AtomicUsize = AtomicUsize::new(0);
    with_each_collection(|collect| {
        for count in [1, 2, sized(10_000, 3)] {
            abandon(Box::new, count, &CLOSED);
            collect();
            abandon(ByHand, count, &CLOSED);
            collect();
            assert_eq!((CLOSED.swap(0, Ordering::Relaxed), live()), (2 * count, 0));
        }
    });
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "no thread exits")]
fn the_order_holds_in_automatic_collections_and_at_thread_exit() {
    static CLOSED: AtomicUsize = AtomicUsize::new(0);
    on_small_stack(|| {
        gc::configure(|config| config.young_bytes /= sized(1, 32));
        abandon(Box::new, sized(10_001, 31), &CLOSED);
        abandon(ByHand, sized(10_001, 31), &CLOSED);
        assert!((1..sized(20_002, 62)).contains(&CLOSED.load(Ordering::Relaxed)));
    });
    assert_eq!(CLOSED.load(Ordering::Relaxed), sized(20_002, 62));
}

#[test]
fn a_downstream_cycle_that_a_drop_stores_lives_on() {
    with_each_collection(|collect| {
        let (drops, (rescued, store)) = (Counter::default(), shared());
        let downstream = join([drops.actor(), drops.actor()]);
        link(&downstream.other, &join([drops.actor()]));
        let upstream = join([actor(move |this| {
            store.borrow_mut().push(follow(&this.other))
        })]);
        link(&upstream.other, &downstream);
        drop((upstream, downstream));
        collect();
        assert_eq!((drops.get(), live()), (0, 3));
        let downstream = rescued.take().remove(0);
        assert!(Gc::ptr_eq(
            &follow(&follow(&downstream.next).next),
            &downstream
        ));
        assert!(follow(&downstream.other).next.borrow().is_some());
        drop(downstream);
        assert_eq!(gc::collect().objects_freed, 3);
    });
}

#[test]
fn weaks_are_dead_before_the_first_drop_of_their_component() {
    with_each_collection(|collect| {
        let (weaks, seen) = shared::<gc::Weak<Actor>>();
        let drops = Counter::default();
        let actors = [(); 3].map(|()| {
            let seen = seen.clone();
            drops.actor_then(move |_| {
                assert!(seen.borrow().iter().all(|weak| weak.upgrade().is_none()))
            })
        });
        weaks.borrow_mut().extend(actors.iter().map(Gc::downgrade));
        drop(join(actors));
        collect();
        assert_eq!(drops.get(), 3);
    });
}
