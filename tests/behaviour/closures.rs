//! `closure!`.

#![forbid(unsafe_code)]

use crate::support::*;
use gc::{Closure, Gc, Trace, closure};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

type Listener = Closure<dyn Fn(&str) -> usize>;
type Callback = Closure<dyn Fn() -> usize>;

// Otherwise a function could take its way to the captures out of its object, or to another thread.
static_assertions::assert_not_impl_any!(gc::__private::Captures<()>: Clone, Sync);

#[derive(Trace, Default)]
struct Element {
    listeners: RefCell<Vec<Listener>>,
}

#[test]
fn an_element_whose_listener_captures_it_is_collected() {
    with_each_collection(|collect| {
        let element = Gc::new(Element::default());
        let listener =
            closure!([element] |event: &str| event.len() + element.listeners.borrow().len());
        element.listeners.borrow_mut().push(listener);
        assert_eq!(element.listeners.borrow()[0]("abc"), 4);
        drop(element);
        collect();
        assert_eq!(live(), 0);
    });
}

#[test]
fn a_listener_may_remove_itself_while_it_runs() {
    let element = Gc::new(Element::default());
    element.listeners.borrow_mut().push(closure!(
        [element, kept = ring(3)] | _ | {
            element.listeners.borrow_mut().clear();
            gc::collect();
            follow(&kept.next).value
        }
    ));
    let listener = element.listeners.borrow()[0].clone();
    drop(element);
    assert_eq!(listener(""), 1);
}

#[test]
fn takes_any_signature() {
    let untraced = Box::new(2);
    let [a, b] = [1, 2].map(Gc::new);
    assert_eq!(closure!([], move || *untraced)(), 2);
    assert_eq!(
        closure!([a, b,] |x, (y, z): (i32, i32)| **a + **b + x + y + z)(1, (2, 3)),
        9
    );
    assert_eq!(closure!([] |mut x: i32| { x += 1; x })(1), 2);
    assert_eq!(closure!([] |text: &str| -> &str { &text[1..] })("ab"), "b");

    let push = closure!([a] |into: &mut Vec<i32>, extra: &[i32]| into.extend([**a, extra[0]]));
    let mut numbers = Vec::new();
    push(&mut numbers, &[5]);
    assert_eq!(numbers, [1, 5]);
    let early = closure!([] |text: &str| -> Option<u8> { Some(text.parse::<u8>().ok()? + 1) });
    assert_eq!(["1", "x"].map(&*early), [Some(2), None]);
}

#[test]
fn a_call_with_dead_captures_is_a_clear_panic() {
    #[derive(Trace, Default)]
    struct Caller(RefCell<Option<Closure<dyn Fn() -> usize>>>);

    impl Drop for Caller {
        fn drop(&mut self) {
            self.0.take().unwrap()();
        }
    }

    let caller = Gc::new(Caller::default());
    caller
        .0
        .replace(Some(closure!([caller] || Gc::strong_count(caller))));
    drop(caller);
    assert_mentions(&panic_message(gc::collect), &["dead Closure", "finalizer"]);
    assert_eq!(live(), 0);
}

/// Runs its action when it drops.
#[derive(Trace)]
#[trace(skip)]
struct Guard<F: FnMut()>(F);

impl<F: FnMut()> Drop for Guard<F> {
    fn drop(&mut self) {
        self.0();
    }
}

#[test]
fn is_two_words_and_one_small_object() {
    assert_eq!(size_of::<Option<Listener>>(), 2 * size_of::<usize>());
    let target = node(1);
    let before = gc::stats();
    let _closure = closure!([target] || target.value);
    assert_eq!(live(), before.live_objects + 1);
    assert!(gc::stats().live_bytes - before.live_bytes <= 48);
}

#[test]
fn takes_any_list_and_any_body() {
    #[derive(Clone, Copy)]
    struct Point(i32, i32);

    macro_rules! from_fragments {
        ($name:ident, $value:expr, $pattern:pat, $ty:ty, $body:expr) => {
            closure!([$name = $value] |$pattern: $ty| $body)
        };
    }

    let a = 1;
    let swapped = closure!([a = 2, b = a] || (*a, *b));
    assert_eq!(swapped(), (2, 1));
    let commas = closure!(
        [map = std::collections::BTreeMap::<u8, u8>::new(), sum = (1..4).fold(0, |a: usize, b| a.max(b) * 2)]
            |pair: Result<u8, u8>, std::cmp::Reverse(n): std::cmp::Reverse<usize>,| {
                map.len() + n + *sum + usize::from(pair.is_ok())
            },
    );
    assert_eq!(commas(Ok(0), std::cmp::Reverse(1)), 10);
    assert_eq!(
        from_fragments!(k, 1 + 2, Point(x, y), Point, k * x + y)(Point(2, 1)),
        7
    );
    assert_eq!(
        closure!(
            [a] || match a {
                1 => 10,
                _ => 0,
            } + 1
        )(),
        11
    );
    assert_eq!(closure!([a] || { *a })(), 1);
    assert_eq!(closure!([] |x: i32| move |y: i32| x + y)(1)(2), 3);
    let many = closure!(
        [
            a,
            b = 1,
            c = 1,
            d = 1,
            e = 1,
            f = 1,
            g = 1,
            h = 1,
            i = 1,
            j = 1,
            k = 1,
            l = 1,
            m = 1
        ] || a + b + c + d + e + f + g + h + i + j + k + l + m
    );
    assert_eq!(many(), 13);
}

#[test]
fn becomes_any_trait_object_that_the_context_asks_for() {
    trait Describe {
        fn describe(&self) -> String;
    }

    impl<F: Fn(u8) -> u8> Describe for F {
        fn describe(&self) -> String {
            format!("1 -> {}", self(1))
        }
    }

    let double: Closure<dyn Describe> = closure!([factor = 2] | n | n * *factor);
    assert_eq!(double.describe(), "1 -> 2");
}

#[test]
fn holds_unlisted_captures_of_any_size_and_alignment() {
    #[repr(align(256))]
    struct Aligned(u8);

    let (aligned, large) = (Aligned(1), [2_u8; 5000]);
    let sum = closure!(
        [small = 3_u8] || {
            let aligned = &aligned;
            assert_eq!(std::ptr::from_ref(aligned).addr() % 256, 0);
            aligned.0 + large[4999] + small
        }
    );
    gc::collect();
    assert_eq!(sum.clone()(), 6);
}

#[test]
fn a_reference_to_a_handle_is_captured_as_a_handle() {
    fn reader(target: &Gc<Node>) -> Closure<dyn Fn() -> Callback> {
        closure!([target], || closure!([target], || target.value))
    }

    let target = node(7);
    let read = reader(&target)();
    assert_eq!((read(), Gc::strong_count(&target)), (7, 2));

    let other: &'static Option<Cell<u8>> = &None;
    assert!(closure!([other], || other.is_none())());
}

#[test]
fn some_parameters_may_be_left_untyped() {
    type Measure = Closure<dyn Fn(&str, usize) -> usize>;

    let later = closure!([], |text: &str, extra| text.len() + extra);
    let later: Measure = later;
    let at_once: Measure = closure!([], |text, extra: usize| text.len() + extra);
    assert_eq!((later("ab", 1), at_once("ab", 2)), (3, 4));
}

#[test]
fn a_snapshot_has_a_row_for_each_place() {
    let first = (closure!([], || 1), line!());
    let second = (closure!([], || 2), line!());
    let table = gc::inspect::snapshot().to_string();
    let rows = [first.1, second.1].map(|line| format!("closure! at {}:{line}:", file!()));
    assert_mentions(&table, &[&rows[0], &rows[1]]);
}

#[test]
fn captures_drop_with_the_last_clone_and_the_listed_ones_in_order() {
    let (log, order) = shared();
    let logged = |name| {
        let log = log.clone();
        Guard(move || log.borrow_mut().push(name))
    };
    let token = Arc::new(());
    let unlisted = token.clone();
    let first = closure!([_a = logged("a"), _b = logged("b")], || Arc::strong_count(
        &unlisted
    ));
    let second = first.clone();
    drop(first);
    assert_eq!((order.borrow().len(), second()), (0, 2));
    drop(second);
    assert_eq!(
        (order.take(), Arc::strong_count(&token)),
        (vec!["a", "b"], 1)
    );
}

#[test]
fn the_temporaries_of_the_list_end_before_the_collector_runs() {
    let cell = Rc::new(RefCell::new(1));
    let writer = cell.clone();
    let garbage = join([actor(move |_| *writer.borrow_mut() += 1)]);
    gc::configure(|config| config.stress = true);
    drop(garbage);
    assert_eq!(closure!([seen = *cell.borrow()] || *seen)(), 1);
    assert_eq!(*cell.borrow(), 2);
}

#[derive(Trace, Default)]
struct Owner {
    this: Link<Owner>,
    callback: RefCell<Option<Callback>>,
    #[trace(skip)]
    on_drop: Option<Box<dyn Fn(Callback)>>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.on_drop.take().unwrap()(self.callback.take().unwrap());
    }
}

fn owner(on_drop: impl Fn(Callback) + 'static) -> Gc<Owner> {
    let mut owner = Owner::default();
    owner.on_drop = Some(Box::new(on_drop));
    let owner = Gc::new(owner);
    link(&owner.this, &owner);
    owner
}

#[test]
fn a_drop_in_a_cycle_may_call_a_closure_that_does_not_lead_back() {
    with_each_collection(|collect| {
        let (results, seen) = shared();
        let owner = owner(move |callback| results.borrow_mut().push(callback()));
        owner
            .callback
            .replace(Some(closure!([ring = ring(3)] || ring.value)));
        drop(owner);
        collect();
        assert_eq!(*seen.borrow(), [2]);
    });
}

#[test]
fn a_dead_closure_may_be_kept_cloned_and_dropped() {
    with_each_collection(|collect| {
        let (keeper, kept) = shared();
        let owner = owner(move |callback| keeper.borrow_mut().push(callback));
        let token = Arc::new(());
        let unlisted = token.clone();
        let callback = closure!([owner] || Gc::strong_count(owner) + Arc::strong_count(&unlisted));
        owner.callback.replace(Some(callback));
        drop(owner);
        collect();
        assert_eq!((live(), Arc::strong_count(&token)), (0, 1));

        let dead = kept.take().remove(0);
        assert_mentions(&panic_message(|| dead() + 1), &["dead Closure"]);
        drop(dead.clone());
        drop(dead);
        assert_eq!(Arc::strong_count(&token), 1);
    });
}

#[test]
fn a_closure_that_captures_itself_is_collected_with_its_unlisted_captures() {
    type Recursive = Closure<dyn Fn(Option<Listener>)>;

    with_each_collection(|collect| {
        let token = Arc::new(());
        let unlisted = token.clone();
        let keep: Recursive = closure!(
            [kept = RefCell::new(None)] | other | {
                assert_eq!(Arc::strong_count(&unlisted), 2);
                kept.replace(other);
            }
        );
        keep(Some(closure!([_keep = keep.clone()] | _ | 0)));
        drop(keep);
        collect();
        assert_eq!((live(), Arc::strong_count(&token)), (0, 1));
    });
}

#[test]
fn a_long_chain_of_wrappers_drops_on_a_small_stack() {
    on_small_stack(|| {
        let innermost: Listener = closure!([] | text | text.len());
        let wrap = |inner: Listener, _| closure!([inner] |text: &str| inner(text));
        drop((0..sized(100_000, 100)).fold(innermost, wrap));
        assert_eq!(live(), 0);
    });
}

#[test]
#[deny(unused_variables)]
fn a_capture_that_the_body_never_uses_is_kept_alive_with_no_warning() {
    let kept = Gc::new(0);
    let function = closure!([kept] || 7);
    assert_eq!((function(), Gc::strong_count(&kept)), (7, 2));
}
