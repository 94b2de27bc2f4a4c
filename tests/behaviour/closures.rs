//! `closure!`.

#![forbid(unsafe_code)]

use crate::support::*;
use gc::{Closure, Gc, Trace, closure};
use std::cell::RefCell;

type Listener = Closure<dyn Fn(&str) -> usize>;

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
    let untraced = std::rc::Rc::new(2);
    let [a, b] = [1, 2].map(Gc::new);
    assert_eq!(closure!([] move || *untraced)(), 2);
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
