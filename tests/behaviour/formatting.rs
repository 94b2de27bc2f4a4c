//! `Debug` shows contents, and ends.

use crate::support::*;
use gc::Gc;
use std::fmt;
use std::rc::Rc;

#[test]
fn small_acyclic_data_looks_as_it_does_in_an_rc() {
    let (gc_leaf, rc_leaf) = (Gc::new((255, "a")), Rc::new((255, "a")));
    let (gc, rc) = (Gc::new(vec![gc_leaf; 500]), Rc::new(vec![rc_leaf; 500]));
    assert_eq!(format!("{gc:?} {gc:#x?}"), format!("{rc:?} {rc:#x?}"));
}

#[test]
fn a_cycle_is_marked() {
    let text = format!("{:?}", ring(2));
    assert_mentions(&text, &["value: 1", "value: 0", "Some(<cycle>)"]);
    assert_eq!(format!("{:#?}", ring(2)).matches("<cycle>").count(), 1);
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn a_long_list_is_cut_short() {
    on_small_stack(|| {
        let (head, _) = list(1_000_000);
        for text in [format!("{head:?}"), format!("{head:#?}")] {
            assert_mentions(&text, &["value: 999999", "<too deep>"]);
            assert_eq!(text.matches("Node").count(), 64);
        }
    });
}

#[test]
fn a_graph_with_endless_paths_is_cut_short() {
    let top = (1..=60).fold(node(0), |below, value| {
        Gc::new(Node {
            value,
            next: Some(below.clone()).into(),
            other: Some(below).into(),
        })
    });
    for text in [format!("{top:?}"), format!("{top:#?}")] {
        assert_mentions(&text, &["value: 60", "value: 0", "<shown above>"]);
        assert!(text.matches("Node").count() < 1000);
    }
}

#[test]
fn a_panic_while_formatting_leaves_no_mark() {
    #[derive(gc::Trace)]
    struct Once(std::cell::Cell<bool>);

    impl fmt::Debug for Once {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            assert!(self.0.replace(true), "the first time");
            f.write_str("shown")
        }
    }

    let once = Gc::new(Gc::new(Once(false.into())));
    panic_message(|| format!("{once:?}"));
    assert_eq!(format!("{once:?}"), "shown");
}
