//! `future!`.

#![forbid(unsafe_code)]
#![allow(
    clippy::await_holding_refcell_ref,
    reason = "that is what must be safe"
)]

use crate::support::*;
use gc::{Gc, Trace, TracedFuture, Untraced, future};
use std::cell::{Cell, RefCell};
use std::future::{pending, poll_fn};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

static_assertions::assert_impl_all!(TracedFuture<std::marker::PhantomPinned>: Unpin, Trace);
static_assertions::assert_not_impl_any!(TracedFuture<u8>: Send, Sync);

pub fn poll<T>(future: &mut TracedFuture<T>) -> Poll<T> {
    Pin::new(future).poll(&mut Context::from_waker(Waker::noop()))
}

async fn pause() {
    let mut paused = false;
    poll_fn(|_| match std::mem::replace(&mut paused, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
    .await;
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

#[derive(Trace, Default)]
struct Host {
    task: RefCell<Option<TracedFuture<()>>>,
    peers: RefCell<Vec<Gc<Host>>>,
    #[trace(skip)]
    dropped: Rc<Cell<bool>>,
}

impl Drop for Host {
    fn drop(&mut self) {
        self.dropped.set(true);
    }
}

impl Host {
    fn start(&self, mut task: TracedFuture<()>) {
        assert!(poll(&mut task).is_pending());
        self.task.replace(Some(task));
    }
}

#[test]
fn a_cycle_through_one_is_collected_after_any_number_of_polls() {
    with_each_collection(|collect| {
        let token = Rc::new(());
        for polls in 0..4 {
            let (host, unlisted) = (Gc::new(Host::default()), token.clone());
            let mut task = future!([host, unlisted = unlisted], async {
                pause().await;
                gc::collect();
                pause().await;
                assert!(!host.dropped.get() && Rc::strong_count(unlisted) == 2);
            });
            for done in 1..=polls {
                assert_eq!(poll(&mut task).is_ready(), done == 3);
            }
            host.task.replace(Some(task));
            drop(host);
            collect();
            assert_eq!((live(), Rc::strong_count(&token)), (0, 1));
        }
    });
}

/// Each body holds a `Ref` and a reference into every host, and reads them as it drops.
fn watchers(count: usize, intact: &Counter) -> Gc<Host> {
    let hosts = Vec::from_iter((0..count).map(|_| Gc::new(Host::default())));
    for host in &hosts {
        host.peers.replace(hosts.clone());
        let intact = intact.clone();
        host.start(
            future!([host = host.clone(), beyond = Gc::new(Host::default()), intact = Untraced(intact)] async {
                let peers = host.peers.borrow();
                let seen = Vec::from_iter(peers.iter().chain([beyond]).map(|peer| &**peer));
                let flags = Vec::from_iter(seen.iter().map(|host| host.dropped.clone()));
                let _reader = OnDrop(|| {
                    assert!(flags.iter().all(|dropped| !dropped.get()));
                    assert!(seen.iter().all(|host| !host.dropped.get()));
                    intact.bump();
                });
                pending::<()>().await;
            }),
        );
    }
    hosts[0].clone()
}

#[test]
fn a_suspended_body_drops_before_all_that_it_borrows() {
    with_each_collection(|collect| {
        let intact = Counter::default();
        let first = watchers(5, &intact);
        collect();
        assert_eq!(intact.get(), 0);
        drop(first);
        collect();
        collect();
        assert_eq!(intact.get(), 5);
        gc::collect();
        assert_eq!(live(), 0);
    });
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "no thread exits")]
fn thread_exit_cancels_a_suspended_body_first_too() {
    let (sender, receiver) = std::sync::mpsc::channel();
    on_small_stack(move || {
        let host = Gc::new(Host::default());
        let dropped = host.dropped.clone();
        host.start(future!([host, dropped], async {
            let _peers = host.peers.borrow();
            let _reporter = OnDrop(|| sender.send(dropped.get()).unwrap());
            pending::<()>().await;
        }));
    });
    assert_eq!(receiver.try_recv(), Ok(false));
}

#[test]
fn a_body_that_is_being_cancelled_may_poll_and_drop_its_own_future_and_revive_its_owner() {
    let (keeper, kept) = shared();
    let host = Gc::new(Host::default());
    host.start(future!([host, keeper = Untraced(keeper)], async {
        let _meddler = OnDrop(|| {
            let mut task = host.task.take().unwrap();
            assert_mentions(&panic_message(|| poll(&mut task)), &["cancelled"]);
            drop(task);
            keeper.borrow_mut().push(host.clone());
        });
        pending::<()>().await;
    }));
    drop(host);
    gc::collect();
    assert!(!kept.borrow()[0].dropped.get());
    assert_eq!(live(), 1);
}

#[test]
fn a_future_that_a_finalizer_starts_is_cancelled_before_its_cycle_dies() {
    let (log, seen) = shared();
    let host = Gc::new(Host::default());
    let dropped = host.dropped.clone();
    host.task.replace(Some(future!([host, log, dropped], async {
        let _peers = host.peers.borrow();
        let _reporter = OnDrop(|| log.borrow_mut().push(dropped.get()));
        pending::<()>().await;
    })));
    Gc::set_finalizer(&host, |host| host.start(host.task.take().unwrap()));
    drop(host);
    gc::collect();
    gc::collect();
    assert_eq!((seen.take(), live()), (vec![false], 0));
}

#[test]
fn polling_a_dead_future_is_a_clear_panic() {
    #[derive(Trace, Default)]
    struct Poller(RefCell<Option<TracedFuture<usize>>>);

    impl Drop for Poller {
        fn drop(&mut self) {
            _ = poll(&mut self.0.take().unwrap());
        }
    }

    let poller = Gc::new(Poller::default());
    poller
        .0
        .replace(Some(future!([poller] async { Gc::strong_count(poller) })));
    drop(poller);
    assert_mentions(&panic_message(gc::collect), &["dead TracedFuture"]);
    assert_eq!(live(), 0);
}

#[test]
fn a_panic_while_a_body_is_cancelled_loses_nothing() {
    let host = Gc::new(Host::default());
    host.start(future!([host] async {
        let _peers = host.peers.borrow();
        let _bomb = OnDrop(|| panic!("in a local"));
        pending::<()>().await;
    }));
    drop(host);
    assert_eq!(panic_message(gc::collect), "in a local");
    assert_eq!(live(), 0);
}

#[test]
fn dropping_a_future_drops_its_body_and_then_its_captures() {
    let (log, order) = shared();
    let (first, second) = (log.clone(), log);
    let mut task = future!(
        [
            _held = actor(move |_| second.borrow_mut().push("capture")),
            first
        ],
        async {
            let _local = OnDrop(|| first.borrow_mut().push("local"));
            pending::<()>().await;
        }
    );
    assert!(poll(&mut task).is_pending());
    drop(task);
    assert_eq!((order.take(), live()), (vec!["local", "capture"], 0));
}

#[test]
fn completion_releases_the_captures() {
    let text = String::from("40");
    let mut task: TracedFuture<Result<usize, Box<dyn std::error::Error>>> = future!([two = node(2)] async move {
        let inner = future!([two = two.clone()] async { two.value });
        Ok(text.parse::<usize>()? + inner.await)
    });
    assert!(matches!(poll(&mut task), Poll::Ready(Ok(42))));
    assert_eq!(live(), 0);
    assert_mentions(&panic_message(|| poll(&mut task)), &["completed"]);
}

#[test]
fn a_handle_that_the_body_owns_across_an_await_is_a_root() {
    let host = Gc::new(Host::default());
    host.start(future!([host] async {
        let owned = host.clone();
        pending::<()>().await;
        drop(owned);
    }));
    let weak = Gc::downgrade(&host);
    drop(host);
    assert_eq!(gc::collect().objects_freed, 0);
    drop(weak.upgrade().unwrap().task.take());
    assert_eq!(live(), 0);
}

#[test]
fn a_leak_through_a_variable_is_blamed_on_the_await() {
    let (mut weak, mut line) = (gc::Weak::new(), 0);
    let leak = || {
        let host = Gc::new(Host::default());
        weak = Gc::downgrade(&host);
        line = line!() + 1;
        host.start(future!([host], async {
            let _child = Gc::new(host.clone());
            pending::<()>().await;
        }));
    };
    let report = panic_message(|| gc::testing::assert_no_leaks(leak));
    let place = format!("the future! at {}:{line}:", file!());
    assert_mentions(&report, &[&place, "a variable kept across an await"]);
    assert!(!report.contains("finalizer"), "{report}");
    drop(weak.upgrade().unwrap().task.take());
}
