//! A document tree with parent pointers, and listeners that capture their nodes. It needs no `Weak`.
//!
//! `cargo run --example dom`

#![forbid(unsafe_code)]

use gc::{Closure, Gc, Trace, closure};
use std::cell::{Cell, RefCell};

struct Click {
    target: Gc<Element>,
}

type Listener = Closure<dyn Fn(&Click)>;

#[derive(Trace, Default)]
struct Element {
    tag: &'static str,
    text: RefCell<String>,
    parent: RefCell<Option<Gc<Element>>>,
    children: RefCell<Vec<Gc<Element>>>,
    listeners: RefCell<Vec<Listener>>,
}

impl Element {
    fn new(tag: &'static str) -> Gc<Element> {
        Gc::new(Element {
            tag,
            ..Element::default()
        })
    }

    fn on_click(&self, listener: Listener) {
        self.listeners.borrow_mut().push(listener);
    }

    fn html(&self) -> String {
        let children: String = self.children.borrow().iter().map(|c| c.html()).collect();
        format!("<{0}>{1}{children}</{0}>", self.tag, self.text.borrow())
    }
}

fn append(parent: &Gc<Element>, tag: &'static str) -> Gc<Element> {
    let child = Element::new(tag);
    child.parent.replace(Some(parent.clone()));
    parent.children.borrow_mut().push(child.clone());
    child
}

fn detach(child: &Gc<Element>) {
    if let Some(parent) = child.parent.take() {
        let mut siblings = parent.children.borrow_mut();
        siblings.retain(|sibling| !Gc::ptr_eq(sibling, child));
    }
}

/// The event bubbles from its target to the top, along the path that it had at the start.
fn click(target: Gc<Element>) {
    let parent = |element: &Gc<Element>| element.parent.borrow().clone();
    let path: Vec<_> = std::iter::successors(Some(target.clone()), parent).collect();
    let event = Click { target };
    for element in path {
        let listeners = element.listeners.borrow().clone();
        listeners.iter().for_each(|listener| listener(&event));
    }
}

fn main() {
    let body = Element::new("body");
    body.on_click(closure!([body, clicks = Cell::new(0)], |event| {
        clicks.set(clicks.get() + 1);
        body.text.replace(format!(
            "click {} was on a {}",
            clicks.get(),
            event.target.tag
        ));
    }));

    let dialog = append(&body, "dialog");
    let close = append(&dialog, "button");
    close.on_click(closure!([dialog], |_| detach(dialog)));
    drop(dialog);
    println!("{}", body.html());

    click(close);
    println!("{}", body.html());
    assert_eq!(body.html(), "<body>click 1 was on a button</body>");

    // The dialog, its button and the captures of the button's listener now hold only one another.
    let freed = gc::collect().objects_freed;
    println!("closing the dialog freed {freed} objects");
    assert_eq!(freed, 3);

    drop(body);
    let freed = gc::collect().objects_freed;
    println!("dropping the body freed the other {freed}");
    assert_eq!(gc::stats().live_objects, 0);
}
