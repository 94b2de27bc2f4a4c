//! Unlisted and `mut` captures, and the three macros under other names.

#![forbid(unsafe_code)]

use crate::support::*;
use gc::{Closure, Gc, Trace, closure};
use std::cell::OnceCell;

#[derive(Trace, Default)]
struct Owner(OnceCell<Closure<dyn Fn(bool) -> usize>>);

#[test]
fn unlisted_captures_may_be_anything_that_is_send() {
    let (suffix, target) = (String::from("!"), node(7));
    let show: Closure<dyn Fn(&str) -> String> =
        closure!([target] | prefix | format!("{prefix}{}{suffix}", target.value));
    assert_eq!(show("n"), "n7!");
}

#[test]
fn mut_captures_keep_their_changes_and_clones_share_them() {
    let seen = vec![0];
    let record = closure!([mut seen, step = 2, mut total = 0] || {
        *total += *step;
        seen.push(*total);
        seen.clone()
    });
    record.clone()();
    assert_eq!(record(), [0, 2, 4]);
    assert_eq!(seen, [0]);
}

#[test]
fn a_cycle_that_a_call_makes_through_a_mut_capture_is_collected() {
    with_each_collection(|collect| {
        let keep = closure!([mut kept = Vec::new()] |owner: Gc<Owner>| {
            kept.push(owner);
            gc::collect();
            assert!(kept.iter().all(|owner| owner.0.get().is_some()));
        });
        let owner = Gc::new(Owner::default());
        owner
            .0
            .get_or_init(|| closure!([_keep = keep.clone()] | _ | 0));
        keep(owner);
        drop(keep);
        collect();
        assert_eq!(live(), 0);
    });
}

#[test]
fn a_call_from_inside_itself_panics_and_leaves_it_usable() {
    let owner = Gc::new(Owner::default());
    let count = owner.0.get_or_init(|| {
        closure!([owner, mut calls = 0] |again| {
            *calls += 1;
            if again { owner.0.get().unwrap()(false) } else { *calls }
        })
    });
    assert_mentions(
        &panic_message(|| count(true)),
        &["inside itself", "mut calls"],
    );
    assert_eq!(count(false), 2);
}

/// Here `gc`, `core` and `std` name something else, as do the words that the expansions use.
#[no_implicit_prelude]
#[allow(dead_code)]
mod renamed {
    mod gc {}
    mod core {}
    mod std {}
    mod facade {
        pub use ::gc::{closure as callback, future as task, once as continuation};
    }

    struct Site(u8);

    #[test]
    fn the_macros_need_no_name_in_scope() {
        let __gc_captures = 1;
        let __gc_value = 2;
        let sum = facade::callback!([mut a = Site(3).0, b = __gc_value] || {
            *a + *b + __gc_captures + Site(4).0
        });
        ::std::assert_eq!(sum(), 10);
        ::std::assert_eq!(facade::continuation!([sum] || sum()).call(()), 10);
        let mut task = facade::task!([sum] async { sum() + __gc_captures });
        ::std::assert_eq!(
            crate::futures::poll(&mut task),
            ::std::task::Poll::Ready(11)
        );
    }
}

#[test]
fn a_false_library_is_given_no_part_of_a_closure() {
    #[allow(dead_code, reason = "the expansion must not call it")]
    mod forged {
        pub use gc::{__body, __private};

        pub struct Closure<F: ?Sized>(std::marker::PhantomData<F>);

        impl<F: ?Sized> Closure<F> {
            /// With the handle, safe code could make a closure of any pointer.
            pub fn __new<Handle>(stolen: Handle, _: *const F) -> Handle {
                stolen
            }
        }
    }

    let real: Closure<dyn Fn() -> u8> = gc::__private::callback!(forged closure [n = 7] || *n);
    assert_eq!(real(), 7);
}
