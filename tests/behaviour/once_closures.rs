//! `once!`.

#![forbid(unsafe_code)]

use crate::support::*;
use gc::{Gc, OnceClosure, Trace, once};
use std::cell::RefCell;
use std::sync::Arc;

#[derive(Trace, Default)]
struct Request {
    then: RefCell<Option<OnceClosure<(usize,), usize>>>,
}

#[test]
fn a_cycle_through_one_is_collected_whether_it_is_called_or_not() {
    with_each_collection(|collect| {
        let token = Arc::new(());
        for is_called in [false, true] {
            let (request, unlisted) = (Gc::new(Request::default()), token.clone());
            request.then.replace(Some(once!(
                [request] | n | {
                    gc::collect();
                    n.pow(2) + Gc::strong_count(&request) + Arc::strong_count(&unlisted)
                }
            )));
            if is_called {
                assert_eq!(request.then.take().unwrap().call((3,)), 13);
            }
            drop(request);
            collect();
            assert_eq!((live(), Arc::strong_count(&token)), (0, 1));
        }
    });
}

#[test]
fn the_body_owns_its_captures() {
    let name = String::from("unlisted");
    let unwrap = once!([only = Gc::new(1), mut all = vec![0]] move || {
        all.extend(Gc::into_inner(only));
        (all, name)
    });
    assert_eq!(unwrap.call(()), (vec![0, 1], "unlisted".into()));
}

#[test]
fn takes_any_signature() {
    let text = String::from("12");
    let parse = once!([] |text: &str, (a, b): (u8, u8)| -> Option<u8> {
        Some(text.parse::<u8>().ok()? + a + b)
    });
    assert_eq!(parse.call((&text, (1, 2))), Some(15));
    let boxed: OnceClosure<(u8,), Box<dyn ToString>> = once!([] | n | Box::new(n));
    assert_eq!(boxed.call((5,)).to_string(), "5");
}

#[test]
fn a_drop_may_call_one_and_finds_dead_only_what_leads_back() {
    #[derive(Trace, Default)]
    struct Scope(RefCell<Option<OnceClosure<(), ()>>>);

    impl Drop for Scope {
        fn drop(&mut self) {
            self.0.take().unwrap().call(());
        }
    }

    with_each_collection(|collect| {
        let (scope, log) = (Gc::new(Scope::default()), Gc::new(RefCell::new(Vec::new())));
        scope.0.replace(Some(once!(
            [scope, log, other = ring(2)] || {
                log.borrow_mut()
                    .push((Gc::try_deref(&scope).is_none(), other.value));
            }
        )));
        drop(scope);
        collect();
        assert_eq!(*log.borrow(), [(true, 1)]);
    });
}

fn chain(length: usize, innermost: OnceClosure<(), ()>) -> OnceClosure<(), ()> {
    (0..length).fold(innermost, |last, _| once!([last = last], || last.call(())))
}

#[test]
fn a_long_chain_is_traced_and_dropped_on_a_small_stack() {
    on_small_stack(|| {
        let length = sized(100_000, 200);
        drop(chain(length, once!([_kept = node(1)], || {})));
        assert_eq!(live(), 0);

        let owner = Gc::new(RefCell::new(None));
        owner.replace(Some(chain(length, once!([owner], || drop(owner)))));
        drop(owner);
        assert_eq!(gc::collect().objects_freed, 1);
    });
}

#[test]
fn a_panic_deep_in_a_chain_loses_nothing() {
    let bomb = actor(|_| panic!("in a capture"));
    let inner = chain(100, once!([_kept = node(1)], || {}));
    let outer = chain(100, once!([_inner = inner, _bomb = bomb], || {}));
    assert_eq!(panic_message(|| drop(outer)), "in a capture");
    assert_eq!(live(), 0);
}
