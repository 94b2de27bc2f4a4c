//! Which callbacks name their source line as a place where a handle may hide.

use crate::heap::{Hiding, Visitor};
use crate::{Gc, Trace, Tracer, closure, future, once};
use std::pin::Pin;
use std::task::{Context, Waker};

/// The lines that `callback`, and the objects that it points at, report.
fn lines(callback: &impl Trace) -> Vec<u32> {
    let mut visitor = Visitor::new();
    let named = |visitor: &mut Visitor| callback.__trace_named(Tracer::wrap(visitor));
    assert!(visitor.gather(named).is_ok());
    for index in 0..visitor.edges.len() {
        let object = visitor.edges[index];
        // SAFETY: `callback` holds it, so its value is intact.
        unsafe { (object.vtable().trace_named)(object, &mut visitor) };
    }
    let line = |hiding: &Hiding| match hiding {
        Hiding::Closure(place) if place.file() == file!() => place.line(),
        other => panic!("{other:?} is not a closure of this file"),
    };
    visitor.hidings.iter().map(line).collect()
}

#[test]
fn an_unlisted_handle_is_reported() {
    let [a, b, c] = [1, 2, 3].map(Gc::new);
    assert_eq!(lines(&closure!([] || *a)), [line!()]);
    assert_eq!(lines(&once!([] || *b)), [line!()]);
    assert_eq!(lines(&future!([] async { *c })), [line!()]);
}

#[test]
fn listed_handles_and_unlisted_data_are_not() {
    let (listed, data) = (Gc::new(1), 2);
    assert_eq!(lines(&closure!([listed] || **listed + data)), [0; 0]);
    assert_eq!(lines(&once!([listed] || *listed + data)), [0; 0]);
    assert_eq!(lines(&future!([listed] async { **listed + data })), [0; 0]);
}

#[test]
fn a_suspended_future_is_reported_for_its_variables() {
    let (mut task, line) = (future!([] async { std::future::pending().await }), line!());
    let mut context = Context::from_waker(Waker::noop());
    let outcome: std::task::Poll<()> = Pin::new(&mut task).poll(&mut context);
    assert!(outcome.is_pending());
    assert_eq!(lines(&task), [line]);
}
