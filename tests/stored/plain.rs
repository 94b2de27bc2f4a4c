//! Handles outside a graph, which are written as an `Rc` is.

use crate::formats::{json, size};
use crate::models::{Node, chain};
use crate::support::{assert_mentions, on_small_stack};
use gc::{Gc, Trace, Weak};
use serde::Serialize;
use std::cell::RefCell;

#[test]
fn a_plain_handle_is_its_value() {
    type Plain = (
        Gc<u8>,
        Gc<u8>,
        Gc<str>,
        Gc<[Gc<u8>]>,
        Gc<std::path::Path>,
        Weak<u8>,
        Weak<u8>,
    );
    let text = r#"[1,1,"a",[2,3],"a/b",1,null]"#;
    let mut read: Plain = serde_json::from_str(text).unwrap();
    assert!(read.5.upgrade().is_none());
    read.1 = read.0.clone();
    assert_eq!(json(&read), r#"[1,1,"a",[2,3],"a/b",null,null]"#);
}

#[test]
fn a_live_weak_is_an_error_that_names_graph() {
    let target = Gc::new(1_u8);
    let error = serde_json::to_string(&(&target, Gc::downgrade(&target))).unwrap_err();
    assert_mentions(&error.to_string(), &["Weak<u8>", "Graph", "serde(skip)"]);
}

#[test]
#[cfg_attr(miri, ignore = "it is only about size")]
fn a_long_list_is_written_and_read_up_to_the_limit_and_is_then_an_error_that_names_graph() {
    on_small_stack(|| {
        let bytes = bincode::serialize(&chain(8192, false)).unwrap();
        let copy: Gc<Node> = bincode::deserialize(&bytes).unwrap();
        assert_eq!(json(&copy).matches('[').count(), 8192);
        for length in [8193, 100_000] {
            let error = serde_json::to_string(&chain(length, false)).unwrap_err();
            assert_mentions(&error.to_string(), &["long chain", "Node", "Graph"]);
        }
    });
}

#[test]
fn a_plain_cycle_of_any_length_is_an_error() {
    on_small_stack(|| {
        for length in [1, 2, size(200_000) as u32] {
            let error = serde_json::to_string(&chain(length, true)).unwrap_err();
            assert_mentions(&error.to_string(), &["cycle", "Node", "Graph"]);
        }
        assert_eq!(json(&chain(2, false)), "[1,[0,null]]");
    });
}

#[test]
fn a_cycle_that_is_not_written_is_no_error() {
    #[derive(Trace, Serialize)]
    struct Link(Option<Gc<Link>>, #[serde(skip)] RefCell<Option<Gc<Link>>>);

    let base = Gc::new(Link(None, None.into()));
    let top = Gc::new(Link(Some(base.clone()), None.into()));
    base.1.replace(Some(top.clone()));
    assert_eq!(json(&top), "[[null]]");
}

#[test]
fn a_gc_of_a_gc_is_no_cycle() {
    assert_eq!(json(&Gc::new(Gc::new(1))), "1");
}
